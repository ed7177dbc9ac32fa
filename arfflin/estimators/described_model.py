"""What the models of all scikit-learn estimators share."""

from typing import Any

from arfflin.core.model import Model


class DescribedModel(Model):
    """What is kept of every fit by scikit-learn, however the model predicts."""

    description: str
    classes: tuple[int, ...]
    """The indices of the labels that had training rows."""
    warnings: tuple[str, ...] = ()

    def notes(self) -> list[str]:
        """Return the warnings that scikit-learn gave while fitting."""
        return [f"scikit-learn warns: {warning}" for warning in self.warnings]

    def details(self) -> dict[str, Any]:
        """Return the estimator's description, for JSON."""
        return {"estimator": self.description}

    def __str__(self) -> str:
        return f"scikit-learn model\n\n{self.description}"
