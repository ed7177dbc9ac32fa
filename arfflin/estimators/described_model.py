"""What the models of all scikit-learn estimators share."""

from dataclasses import field
from typing import Any

from arfflin.core.model import Model
from arfflin.estimators.learned import learned_text


class DescribedModel(Model):
    """What is kept of every fit by scikit-learn, however the model predicts."""

    description: str
    classes: tuple[int, ...]
    """The indices of the labels that had training rows."""
    warnings: tuple[str, ...] = ()
    learned: dict[str, Any] = field(default_factory=dict)
    """The chosen parameters, coefficients and importances, where the estimator has any."""

    def notes(self) -> list[str]:
        """Return the warnings that scikit-learn gave while fitting."""
        return [f"scikit-learn warns: {warning}" for warning in self.warnings]

    def details(self) -> dict[str, Any]:
        """Return the estimator's description and what it learned, for JSON."""
        return {"estimator": self.description} | self.learned

    def __str__(self) -> str:
        return "\n\n".join(["scikit-learn model", self.description, *learned_text(self.learned)])
