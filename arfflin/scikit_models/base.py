"""A scikit-learn estimator behind arfflin's interface."""

import importlib.util
import re
import sys
import warnings
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.collector import collection_paused
from arfflin.common.errors import DataError, UsageError
from arfflin.common.records import fields_of
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.scikit_models import storage
from arfflin.scikit_models.cart import CartModel
from arfflin.scikit_models.conditioning import Conditioning
from arfflin.scikit_models.described_model import DescribedModel
from arfflin.scikit_models.family_model import FamilyModel
from arfflin.scikit_models.interruptible import interruptibly
from arfflin.scikit_models.learned import in_data_units, learned_by

SPARSE_WIDTH = 100


class ScikitModel(DescribedModel):
    """A model that predicts with a fitted scikit-learn estimator."""

    estimator: Any
    """None where the training rows have only one class, which most estimators refuse."""

    def predict(self, data: Dataset) -> Floats:
        """Return numbers or label indices of shape (rows,), or probabilities (rows, labels)."""
        X = self.inputs(data)
        if not data.target.is_nominal:
            return self.conditioning.outputs(np.ravel(interruptibly(self.estimator.predict, X)))
        probabilities = np.zeros((len(data), len(data.target.labels)))
        if self.estimator is None:
            probabilities[:, self.classes] = 1
        elif hasattr(self.estimator, "predict_proba"):
            probabilities[:, self.classes] = interruptibly(self.estimator.predict_proba, X)
            if hasattr(self.estimator, "threshold") or hasattr(self.estimator, "best_threshold_"):
                # Its choice is not the likeliest class.
                return interruptibly(self.estimator.predict, X)
        else:
            return interruptibly(self.estimator.predict, X)
        return probabilities

    def as_arrays(self, family: str) -> FamilyModel | CartModel:
        """Return this model as plain arrays, given the name of the built-in family that it is."""
        if family == "CART" and self.estimator is not None:
            return CartModel.of(**fields_of(self))
        return FamilyModel.of(family, **fields_of(self))

    def to_stored(self) -> dict[str, Any]:
        """Return the fields, with the estimator packed by skops."""
        return fields_of(self) | {"estimator": storage.packed(self.estimator)}

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the model from stored fields, if its estimator is safe to load."""
        ScikitLearner.require_extra()
        return cls(**fields | {"estimator": storage.unpacked(fields["estimator"])})


class ScikitLearner(Learner):
    """Write `build`, and the fitting, weights, seeding and saving are done for you."""

    targets = {"numeric", "nominal"}
    is_thread_safe = False  # scikit-learn's warnings are caught for the whole process.

    @staticmethod
    def require_extra() -> None:
        """Raise `UsageError`, with the remedy, unless scikit-learn and skops are installed."""
        if not all(map(importlib.util.find_spec, ("sklearn", "skops"))):
            remedy = 'pip install "arfflin[sklearn]"'
            raise UsageError(f"this learner needs scikit-learn and skops: {remedy}")

    @staticmethod
    def _import_library() -> None:
        """Import scikit-learn ahead of a fit, more quickly than a plain import does."""
        if "sklearn" not in sys.modules:
            with collection_paused():
                importlib.import_module("sklearn")

    def build(self, nominal: bool) -> Any:
        """Return a new estimator, for a nominal class or for a numeric one."""
        raise NotImplementedError

    def sample_weights(self, data: Dataset) -> Any:
        """Return the weights to give to the estimator, of shape (rows,)."""
        return data.weights.copy()

    def describe(self, estimator: Any, data: Dataset) -> str:
        """Return the text of an estimator that was fitted on `data`."""
        return repr(estimator)

    @staticmethod
    def describe_tree(pipeline: Any, data: Dataset) -> str:
        """Return the top of a decision tree behind a `StandardScaler`, in the units of `data`."""
        classes = tuple(np.ravel(getattr(pipeline, "classes_", ())).tolist())
        conditioning = Conditioning.of(pipeline, data, data.X)
        return CartModel.of(pipeline, conditioning, description="", classes=classes).outline(data)

    def require(self, data: Dataset) -> None:
        """Raise an error if scikit-learn is lacking, or if `data` has no predictor."""
        self.require_extra()
        if len(data.attributes) < 2:
            raise DataError("scikit-learn needs an attribute besides the class", data.source)

    def uses(self, ability: str) -> bool:
        """Tell whether it takes account of an ability. For "weights", the estimator decides."""
        if ability != "weights":
            return super().uses(ability)
        return _weights_keyword(self.build(self.target_kinds()[0] == "nominal")) is not None

    def fit(self, data: Dataset) -> Model:
        """Return the model of a new estimator, fitted on `data`."""
        self._import_library()
        return self.fit_estimator(self.build(data.target.is_nominal), data)

    def fit_estimator(self, estimator: Any, data: Dataset) -> ScikitModel:
        """Seed `estimator`, fit it on the prepared `data`, and return its model."""
        data = data.take(data.weights > 0) if data.is_weighted else data
        estimator = _seeded(estimator)
        classes = tuple(np.unique(data.y).tolist()) if data.target.is_nominal else ()
        if len(classes) == 1:
            return ScikitModel(description=repr(estimator), estimator=None, classes=classes)
        X, given = _inputs(estimator, data), data
        if conditioning := Conditioning.of(estimator, data, X):
            given = conditioning.training_rows(data)
            X = _inputs(estimator, given)
        self._adapt(estimator, given, conditioning.target_line[1])
        warned, learned = self._fit(estimator, X, given)
        return ScikitModel(
            description="\n\n".join(
                [*conditioning.sentences(data), self.describe(estimator, data)]
            ),
            estimator=estimator,
            classes=classes,
            warnings=warned,
            learned=in_data_units(learned, conditioning) if conditioning else learned,
            conditioning=conditioning,
        )

    def _adapt(self, estimator: Any, given: Dataset, unit: float) -> None:
        """Convert a tree's limits on variance for the rows `given`, whose class is in `unit`s."""
        for name, value in estimator.get_params().items() if unit != 1 else ():
            if name.endswith(("ccp_alpha", "min_impurity_decrease")):
                estimator.set_params(**{name: min(value / unit / unit, sys.float_info.max)})

    def _fit(self, estimator: Any, X: Any, data: Dataset) -> tuple[tuple[str, ...], dict[str, Any]]:
        """Fit `estimator` to the predictors `X`, and return its warnings and what it learned."""
        keyword = _weights_keyword(estimator) if data.is_weighted else None
        weights = {keyword: self.sample_weights(data)} if keyword else {}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for about_code in (FutureWarning, DeprecationWarning):  # They say nothing of the fit.
                warnings.simplefilter("ignore", about_code)
            try:
                interruptibly(estimator.fit, X, data.y.copy(), **weights)
            except ValueError as error:  # scikit-learn's way to refuse data or parameters.
                raise DataError(f"{type(self).__name__}: {' '.join(str(error).split())}") from error
            lines = [str(warning.message).partition("\n")[0] for warning in caught]
            learned = learned_by(estimator, data)
        # A search repeats one warning for each candidate, with other numbers in it.
        told = {re.sub(r"[-+.e\d]*\d", "", line): line for line in lines}
        return tuple(told.values()), learned


def _inputs(estimator: Any, data: Dataset) -> Any:
    """Return a copy of the predictors, sparse if they are so and `estimator` takes that."""
    from sklearn.utils import get_tags

    is_wide = data.is_sparse and len(data.attributes) > SPARSE_WIDTH and data.values.nnz < 2**31
    if not (
        is_wide and hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.sparse
    ):
        return data.X.copy()
    cells = data.values[:, data.predictor_places].tocsr()
    cells.indices, cells.indptr = cells.indices.astype(np.int32), cells.indptr.astype(np.int32)
    return cells


def _seeded(estimator: Any) -> Any:
    parameters = estimator.get_params().items()
    unseeded = [
        name for name, value in parameters if name.endswith("random_state") and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unseeded, 1))


def _weights_keyword(estimator: Any) -> str | None:
    """Return the name by which `fit` takes row weights, through any pipeline or search."""
    from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
    from sklearn.utils.validation import has_fit_parameter

    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        inner = _weights_keyword(last)
        return inner and f"{name}__{inner}"
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return _weights_keyword(estimator.estimator)
    if getattr(estimator, "regressor", None) is not None:
        return _weights_keyword(estimator.regressor)
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None
