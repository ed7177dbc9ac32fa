"""Any of scikit-learn's estimators, by its full name or as an object."""

import ast
import importlib
import re
from typing import Any

from arfflin import (
    DataError,
    Dataset,
    ScikitLearner,
    UsageError,
    did_you_mean,
    option,
    quote,
    register,
)

_NAME = re.compile(r"(sklearn\.[a-z][a-z_]*)\.([A-Z]\w*)")


@register
class Sklearn(ScikitLearner):
    """Any scikit-learn estimator, as in `arfflin run sklearn.linear_model.Ridge --alpha 2`."""

    example = "-E sklearn.linear_model.Ridge"
    exemptions = {"units": "the estimator is the user's, and its penalty or distance has units"}

    estimator: Any = option(
        "-E", "the estimator's full name, as in sklearn.svm.SVR.", metavar="NAME"
    )
    parameter: tuple[str, ...] = option(
        "-P",
        "Set a parameter of the estimator. --NAME VALUE means the same.",
        default=(),
        metavar="NAME=VALUE",
        collects=True,
    )

    def __post_init__(self) -> None:
        # A regressor has no positive class, but may have a parameter of that name.
        if self.positive is not None and self.target_kinds() == ["numeric"]:
            object.__setattr__(self, "parameter", (*self.parameter, f"positive={self.positive}"))
            object.__setattr__(self, "positive", None)
        super().__post_init__()

    def build(self, nominal: bool) -> Any:
        """Return a new estimator with the given parameters, whatever the kind of class."""
        self.require_extra()
        from sklearn.base import clone

        is_name = isinstance(self.estimator, str)
        estimator = _named(self.estimator) if is_name else clone(self.estimator)
        parameters = dict(map(_parameter, self.parameter))
        for name in parameters.keys() - (known := estimator.get_params().keys()):
            remedy = did_you_mean(name, known, f"it has {', '.join(known)}")
            raise UsageError(f"{type(estimator).__name__} has no parameter {name!r}{remedy}")
        return estimator.set_params(**parameters)

    def target_kinds(self) -> list[str]:
        """Return ["nominal"] for a classifier, and ["numeric"] for a regressor."""
        estimator = self.build(nominal=False)
        from sklearn.base import is_classifier, is_regressor

        if not (is_classifier(estimator) or is_regressor(estimator)):
            raise UsageError(f"{type(estimator).__name__} is neither a classifier nor a regressor")
        return ["nominal" if is_classifier(estimator) else "numeric"]

    def require(self, data: Dataset) -> None:
        """Raise `DataError` if the estimator is for the other kind of class."""
        super().require(data)
        if data.target.is_nominal != (self.target_kinds() == ["nominal"]):
            wanted = "classifier" if data.target.is_nominal else "regressor"
            cause = f"the class {quote(data.target.name)} is {data.target.kind}"
            raise DataError(f"{cause}; choose a scikit-learn {wanted}", data.source)


def _named(name: str) -> Any:
    """Only scikit-learn's public modules are imported, whatever the name says."""
    import sklearn

    parts = _NAME.fullmatch(name)
    is_public = parts is not None and parts[1].partition(".")[2] in sklearn.__all__
    try:
        kind = (
            getattr(importlib.import_module(parts[1]), parts[2], None)
            if parts and is_public
            else None
        )
    except ImportError:
        kind = None
    if not (isinstance(kind, type) and issubclass(kind, sklearn.base.BaseEstimator)):
        raise UsageError(f"scikit-learn has no estimator {name!r}; write one as sklearn.svm.SVR")
    try:
        return kind()
    except TypeError:
        raise UsageError(f"{name} is built from other estimators; do that in a plugin") from None


def _parameter(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError):
        return name, value
