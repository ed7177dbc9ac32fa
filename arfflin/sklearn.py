"""arfflin's learners as scikit-learn estimators."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from arfflin.core.learner import Learner
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset
from arfflin.scikit_models.coefficients import class_coefficients, regression_coefficients

MAX_REPEATED_CELLS = 10_000_000


class _Wrapper:
    """`learner` is a learner, or its name and flags. Its option `ridge` is `learner__ridge`."""

    learner: Any

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return `learner`, and with `deep` each of its options too."""
        try:
            options = Learner.from_spec(self.learner).option_values() if deep else {}
        except ValueError:  # scikit-learn wants a wrong parameter reported by fit, not before.
            options = {}
        return {"learner": self.learner} | {f"learner__{k}": v for k, v in options.items()}

    def set_params(self, **parameters: Any) -> Self:
        """Change the learner or its options, and return self."""
        self.learner = parameters.pop("learner", self.learner)
        current = self.get_params()
        changes = {
            name.removeprefix("learner__"): value
            for name, value in parameters.items()
            if name not in current or current[name] != value
        }
        if changes:
            self.learner = Learner.from_spec(self.learner).with_options(**changes)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = True
        # Any learner can be wrapped, ZeroR among them, so no score can be promised.
        (tags.classifier_tags or tags.regressor_tags).poor_score = True
        return tags

    def _validated(self, X: Any, y: Any) -> tuple[Dataset, Any]:
        if _has_labels(X):
            validate_data(self, X, y, skip_check_array=True)
            y = column_or_1d(check_array(y, ensure_2d=False, dtype=None), warn=True)
            return Dataset.from_pandas(X), y
        X, y = validate_data(self, X, y, ensure_all_finite="allow-nan", dtype=np.float64)
        return Dataset.from_columns(self._attributes(X), X.T), y

    def _attributes(self, X: Any) -> tuple[Attribute, ...]:
        names = getattr(self, "feature_names_in_", [f"x{n + 1}" for n in range(X.shape[1])])
        return _numeric_attributes(tuple(names))

    def _fit(
        self, predictors: Dataset, labels: tuple[str, ...], y: Any, sample_weight: Any, weights: Any
    ) -> Self:
        name = unique_name("class", set(predictors.names))
        target = Attribute(name, Kind.NOMINAL if labels else Kind.NUMERIC, labels)
        columns = [*predictors.values.T, y]
        data = Dataset.from_columns([*predictors.attributes, target], columns, weights=weights)
        if sample_weight is not None:
            if weights is not None:
                raise ValueError("give sample_weight or weights, but not both")
            data = _weighted(data, sample_weight)
        self.model_ = Learner.from_spec(self.learner).fit(data)
        coefficients = class_coefficients if labels else regression_coefficients
        self._coefficients = coefficients(self.model_, data)
        return self

    @property
    def coef_(self) -> Any:
        """The slopes of a linear model, of shape (features,) or (classes, features).

        Two classes have one row. A column that the model dropped has the slope 0.
        """
        return self._linear()[0]

    @property
    def intercept_(self) -> Any:
        """The intercept of a linear model: a number, or one for each row of `coef_`."""
        return self._linear()[1]

    def _linear(self) -> Any:
        check_is_fitted(self)
        if self._coefficients is None:
            raise AttributeError(f"the model of {self.learner} is not linear in the input columns")
        return self._coefficients

    def _predictions(self, X: Any) -> Any:
        check_is_fitted(self)
        if _has_labels(X):
            validate_data(self, X, reset=False, skip_check_array=True)
            return self.model_.predict(Dataset.from_pandas(X))
        X = validate_data(self, X, reset=False, ensure_all_finite="allow-nan", dtype=np.float64)
        return self.model_.predict(self._with_unknown_class(X))

    def _with_unknown_class(self, X: Any) -> Dataset:
        """Return `X` (rows, features) with a class, so that its columns need no matching."""
        attributes = (*self._attributes(X), self.model_.schema.target)
        return Dataset.from_columns(attributes, [*X.T, np.full(len(X), np.nan)])


@lru_cache(maxsize=4)
def _numeric_attributes(names: tuple[str, ...]) -> tuple[Attribute, ...]:
    """Return the same objects for the same names, which a model's schema then knows at once."""
    return tuple(map(Attribute, names))


def _weighted(data: Dataset, sample_weight: Any) -> Dataset:
    """Return `data` with scikit-learn's weights, by which a whole number repeats its row."""
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (len(data),) or weights.min() < 0 or not weights.any():
        raise ValueError("sample_weight needs one weight a row, none negative and not all zero")
    if (weights % 1).any() or weights.sum() * len(data.attributes) > MAX_REPEATED_CELLS:
        return replace(data, weights=weights.copy())
    return data.take(np.repeat(np.arange(len(data)), weights.astype(int)))


def _has_labels(X: Any) -> bool:
    """Tell whether `X` is a DataFrame with columns that are not numbers, which stay nominal."""
    return hasattr(X, "iloc") and X.ndim == 2 and any(t.kind not in "biuf" for t in X.dtypes)


class ArfflinRegressor(_Wrapper, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A learner for a numeric class. The fitted arfflin model is `model_`."""

    def __init__(self, learner: Any = "LinearRegression") -> None:
        self.learner = learner

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, weights: Any = None) -> Self:
        """Fit to `X`, of shape (rows, features), and `y`, of shape (rows,), and return self.

        Whole numbers in `sample_weight` repeat their rows. `weights` are Weka's, and never do.
        """
        predictors, y = self._validated(X, y)
        return self._fit(predictors, (), np.asarray(y, dtype=float), sample_weight, weights)

    def predict(self, X: Any) -> Any:
        """Return the predictions for `X`, of shape (rows,)."""
        return self._predictions(X)


class ArfflinClassifier(_Wrapper, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A learner for a nominal class. The fitted arfflin model is `model_`."""

    def __init__(self, learner: Any = "LinearRegressionClassifier") -> None:
        self.learner = learner

    def fit(self, X: Any, y: Any, sample_weight: Any = None, *, weights: Any = None) -> Self:
        """Fit to `X`, of shape (rows, features), and `y`, of shape (rows,), and return self.

        Whole numbers in `sample_weight` repeat their rows. `weights` are Weka's, and never do.
        """
        predictors, y = self._validated(X, y)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return self._fit(predictors, tuple(map(str, self.classes_)), codes, sample_weight, weights)

    def predict_proba(self, X: Any) -> Any:
        """Return probabilities of shape (rows, classes), equal for an unclassified row."""
        probabilities = self._predictions(X)
        probabilities[~probabilities.any(axis=1)] = 1 / len(self.classes_)
        return probabilities

    def predict(self, X: Any) -> Any:
        """Return the likeliest class of each row of `X`, of shape (rows,)."""
        chosen = self.predict_proba(X).argmax(axis=1)
        return self.classes_[chosen]
