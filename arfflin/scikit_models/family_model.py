"""The model of a built-in family, which loads and predicts without scikit-learn."""

from dataclasses import field
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats, require_array
from arfflin.common.records import Record
from arfflin.data.dataset import Dataset
from arfflin.scikit_models import predictors
from arfflin.scikit_models.described_model import DescribedModel
from arfflin.scikit_models.trees import Trees
from arfflin.storage.scikit_arrays import plain_fields

_PREDICTORS = tuple(predictors.Predictor.__subclasses__())
_RECORDS: dict[str, type[Record]] = {"Trees": Trees} | {kind.__name__: kind for kind in _PREDICTORS}


class FamilyModel(DescribedModel):
    """A model that standardises its inputs and hands them to a `Predictor`."""

    predictor: predictors.Predictor | None = None
    """None where the training rows have only one class."""
    input_mean: Floats = field(default_factory=lambda: np.zeros(0))
    input_scale: Floats = field(default_factory=lambda: np.zeros(0))
    """These two standardise the inputs, and are of shape (inputs,)."""
    target_mean: float = 0.0
    target_scale: float = 1.0
    """These two bring a numeric prediction back to the units of the class."""

    @classmethod
    def of(cls, family: str, estimator: Any, **fields: Any) -> Self:
        """Copy the arrays out of the estimator that the named family has fitted."""
        return cls(**fields, **plain_fields(family, estimator, _record))

    def predict(self, data: Dataset) -> Floats:
        """Return numbers of shape (rows,), or probabilities of shape (rows, labels)."""
        X, labels = self.inputs(data), len(data.target.labels)
        self.require_fitting(data, self.predictor is None or self.input_mean.shape == X.shape[1:])
        if not labels:
            predicted = self._outputs(X)[:, 0] * self.target_scale + self.target_mean
            return self.conditioning.outputs(predicted)
        probabilities = np.zeros((len(data), labels))
        probabilities[:, self.classes] = self._outputs(X)
        return probabilities

    def _outputs(self, X: Floats) -> Floats:
        """Return the predictor's answers, of shape (rows, max(classes, 1))."""
        outputs = np.ones((len(X), max(len(self.classes), 1)))
        if self.predictor is not None:
            step = self.predictor.block_rows()
            for start in range(0, len(X), step):
                block = (X[start : start + step] - self.input_mean) / self.input_scale
                outputs[start : start + step] = self.predictor.predict(block, len(self.classes))
        return outputs

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the model from stored fields, and check its arrays."""
        model = cls(**fields)
        model._validate()
        return model

    def _validate(self) -> None:
        """Raise `ValueError` for values that no fit gives, since a file may hold anything."""
        indices = self.class_indices()
        if (self.predictor is None) != (len(indices) == 1):
            raise ValueError("the classes do not fit the predictor")
        require_array(np.array([self.target_mean, self.target_scale]), "f", 2)
        if self.predictor is None:
            return
        (width,) = require_array(self.input_mean, "f", None)
        require_array(self.input_scale, "f", width)
        if not isinstance(self.predictor, _PREDICTORS):
            raise ValueError("the predictor is of no known kind")
        if not width or not np.all(self.input_scale):
            raise ValueError("the inputs cannot be standardised")
        self.predictor.validate(width, len(indices))


def _record(name: str, fields: dict[str, Any]) -> Record:
    return _RECORDS[name](**fields)
