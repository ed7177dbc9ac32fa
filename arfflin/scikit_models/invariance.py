"""Which changes of its data leave an estimator's method as it is, in exact arithmetic."""

from enum import Enum, auto
from typing import Any


class Freedom(Enum):
    """What may be changed about a column without changing the method."""

    NONE = auto()
    ORIGIN = auto()
    UNIT = auto()
    """The unit, and the origin too."""
    ORDER = auto()
    """Anything that keeps the values in order."""


_TREES = ("DecisionTree", "ExtraTree", "RandomForest", "GradientBoosting")
_FREE_OF_UNITS = ("LinearRegression", "TheilSen", "RANSAC", "GaussianNB", "QuadraticDiscriminant")
_FREE_OF_ORIGIN = ("MLP", "NearestCentroid", "LabelPropagation", "LabelSpreading")
_WITH_LINK = ("Poisson", "Gamma", "Tweedie")
_WRAPPERS = ("AdaBoost", "Bagging", "RANSAC")


def predictor_freedom(estimator: Any) -> Freedom:
    """Return what may be changed about each predictor. Any doubt gives `Freedom.NONE`."""
    if _is(estimator, "TransformedTargetRegressor"):
        inner = estimator.regressor
        return Freedom.UNIT if inner is None else predictor_freedom(inner)
    if standardises(estimator):
        is_ordinal = len(estimator) == 2 and predictor_freedom(estimator[1]) is Freedom.ORDER
        return Freedom.ORDER if is_ordinal else Freedom.UNIT
    if _is(estimator, *_WRAPPERS) and estimator.estimator is not None:
        return predictor_freedom(estimator.estimator)
    if _is(estimator, *_TREES, "AdaBoost", "Bagging"):
        return Freedom.ORDER if getattr(estimator, "init", None) is None else Freedom.NONE
    if not getattr(estimator, "fit_intercept", True):
        return Freedom.NONE
    if _is(estimator, *_FREE_OF_UNITS) and not getattr(estimator, "reg_param", 0):
        return Freedom.UNIT
    has_intercept = _is(estimator, "") and hasattr(estimator, "fit_intercept")
    is_machine = _is(estimator, "SV", "NuSV") and estimator.kernel in ("rbf", "linear")
    is_free = has_intercept or is_machine or _is(estimator, *_FREE_OF_ORIGIN)
    return Freedom.ORIGIN if is_free else Freedom.NONE


def target_freedom(estimator: Any) -> Freedom:
    """Return what may be changed about a numeric class."""
    if _is(estimator, "TransformedTargetRegressor"):
        return Freedom.UNIT if _is_standard_scaler(estimator.transformer) else Freedom.NONE
    if standardises(estimator) and len(estimator) == 2:
        return target_freedom(estimator[1])
    if _is(estimator, *_WRAPPERS) and estimator.estimator is not None:
        return target_freedom(estimator.estimator)
    if _is(estimator, "Pipeline", *_WITH_LINK) or getattr(estimator, "criterion", "") == "poisson":
        return Freedom.NONE
    by_predictors = {Freedom.NONE: Freedom.NONE, Freedom.ORDER: Freedom.UNIT}
    return by_predictors.get(predictor_freedom(estimator), Freedom.ORIGIN)


def standardises(estimator: Any) -> bool:
    """Tell whether `estimator` is a pipeline that starts by standardising its inputs."""
    return _is(estimator, "Pipeline") and _is_standard_scaler(estimator.steps[0][1])


def _is_standard_scaler(step: Any) -> bool:
    return _is(step, "StandardScaler") and step.with_mean and step.with_std


def _is(estimator: Any, *starts: str) -> bool:
    """Tell whether it is of one of scikit-learn's own classes, whose name starts in such a way."""
    kind = type(estimator)
    return kind.__module__.startswith("sklearn.") and kind.__name__.startswith(starts)
