"""Weka's AdditiveRegression, after Friedman's gradient boosting (2001)."""

from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Model, full_precision, option, record_departure, register
from arfflin.learners.meta.boosting import (
    NEGLIGIBLE,
    Booster,
    iterations_option,
    require_kind,
    with_response,
)
from arfflin.numerics.scaling import ordered_sum


class AdditiveModel(Model):
    """A constant plus a sum of regressions.

    Attributes:
        start: The prediction before any regression.
        base_name: The name of the regressions' learner.
        members: The regressions, each of the residuals that those before it left.
        shrinkage: What each regression's prediction is multiplied by.
    """

    start: float
    base_name: str
    members: tuple[Model, ...]
    shrinkage: float

    def predict(self, data: Dataset) -> Floats:
        """Return numbers of shape (rows,)."""
        data = with_response(data, np.zeros(len(data)))
        steps = (self.shrinkage * member.predict(data) for member in self.members)
        return sum(steps, np.full(len(data), self.start))

    def details(self) -> dict[str, Any]:
        """Return the constant and the number of regressions for JSON."""
        return {"initial_prediction": self.start, "iterations": len(self.members)}

    def __str__(self) -> str:
        parts = [f"\nModel number {index}\n\n{m}\n" for index, m in enumerate(self.members)]
        return (
            f"Additive Regression\n\nInitial prediction: {full_precision(self.start)}\n\n"
            f"Base classifier {self.base_name}\n\n{len(parts)} models generated.\n{''.join(parts)}"
        )


@register
class AdditiveRegression(Booster):
    """A sum of regressions, each fitted to the residuals of those before it."""

    weka_name = "weka.classifiers.meta.AdditiveRegression"
    targets = {"numeric"}

    shrinkage: float = option(
        "-S",
        "The shrinkage, or learning rate, which scales each model's prediction.",
        default=1.0,
        minimum=0,
    )
    absolute_error: bool = option(
        "-A",
        "Start from the median, and use the absolute error to decide when to stop.",
        default=False,
    )
    iterations: int = iterations_option()

    def validate(self) -> None:
        """Refuse a base learner that cannot predict numbers."""
        require_kind(self.base, "numeric")

    def fit(self, data: Dataset) -> AdditiveModel:
        """Add regressions until the error stops falling, or for all the iterations."""
        data, members = data.labelled(), list[Model]()
        start = self._start(data)
        residuals = data.y - start
        error = self._error(residuals, data.weights)
        # Weka's threshold is in the class's units, so it ends the fit of a small class at once.
        threshold = NEGLIGIBLE if self.as_weka else NEGLIGIBLE * min(error, 1)
        while len(members) < self.iterations:
            rows = with_response(data, residuals)
            members.append(self.base.fit(rows))
            residuals = residuals - self.shrinkage * members[-1].predict(rows)
            before, error = error, self._error(residuals, data.weights)
            if before - error <= threshold:
                break
            if before - error < NEGLIGIBLE and len(members) < self.iterations:
                record_departure("boosting went on, as the error is small only in its units")
        return AdditiveModel(
            start=start,
            base_name=self.base.weka_name or type(self.base).__name__,
            members=tuple(members),
            shrinkage=self.shrinkage,
        )

    def _start(self, data: Dataset) -> float:
        if self.absolute_error:
            return float(np.sort(data.y)[max(len(data) // 2 - 1, 0)])
        return ordered_sum(data.y * data.weights) / ordered_sum(data.weights)

    @np.errstate(over="ignore")
    def _error(self, residuals: Floats, weights: Floats) -> float:
        return float(weights @ (np.abs(residuals) if self.absolute_error else residuals**2))
