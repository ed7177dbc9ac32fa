"""What the models of all scikit-learn estimators share."""

from dataclasses import field
from typing import Any

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.scikit_models.conditioning import Conditioning
from arfflin.scikit_models.learned import learned_text


class DescribedModel(Model):
    """What is kept of every fit by scikit-learn, however the model predicts."""

    description: str
    classes: tuple[int, ...]
    """The indices of the labels that had training rows."""
    warnings: tuple[str, ...] = ()
    learned: dict[str, Any] = field(default_factory=dict)
    """The chosen parameters, coefficients and importances, where the estimator has any."""
    conditioning: Conditioning = field(default_factory=Conditioning)

    def inputs(self, data: Dataset) -> Floats:
        """Return the predictors as the estimator was given them, of shape (rows, predictors)."""
        if max(self.conditioning.columns, default=-1) >= len(data.predictors):
            self.require_fitting(data, is_as_wide=False)
        return self.conditioning.inputs(data.X)

    def class_indices(self) -> tuple[int, ...]:
        """Return `classes`, or raise `ValueError` unless they are indices in ascending order."""
        indices = sorted({index for index in self.classes if type(index) is int and index >= 0})
        if tuple(indices) != self.classes:
            raise ValueError("the classes are not the indices of labels")
        return self.classes

    def require_fitting(self, data: Dataset, is_as_wide: bool) -> None:
        """Raise `DataError` unless the model `is_as_wide` as `data`, and has its kind of class."""
        labels = len(data.target.labels)
        if not is_as_wide or bool(labels) != bool(self.classes) or self.classes[-1:] >= (labels,):
            raise DataError("the model's arrays do not fit its attributes; fit the model again")

    def notes(self) -> list[str]:
        """Return the warnings that scikit-learn gave while fitting."""
        return [f"scikit-learn warns: {warning}" for warning in self.warnings]

    def details(self) -> dict[str, Any]:
        """Return the estimator's description and what it learned, for JSON."""
        return {"estimator": self.description} | self.learned

    def __str__(self) -> str:
        return "\n\n".join(["scikit-learn model", self.description, *learned_text(self.learned)])
