"""The indicator-matrix classifier as courses teach it."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.dataset import Dataset
from arfflin.learners.indicator_model import IndicatorModel, clipped_and_normalised
from arfflin.learners.least_squares import LeastSquaresOptions
from arfflin.learners.linear_model import LinearModel
from arfflin.linear.summary import Summary
from arfflin.plugin.register import register


class LinearClassifierModel(IndicatorModel):
    regressions: tuple[LinearModel, ...]

    def predict(self, data: Dataset) -> Floats:
        values = self.fitted_indicators(data)
        probabilities = clipped_and_normalised(values)
        # The largest value wins before clipping, so where clipping made a tie, or left nothing,
        # the winner is lifted just enough to stay the first largest.
        winners = values.argmax(axis=1)
        probabilities[~probabilities.any(axis=1)] = 1 / len(self.labels)
        rows = np.flatnonzero(probabilities.argmax(axis=1) != winners)
        probabilities[rows, winners[rows]] = np.nextafter(probabilities[rows].max(axis=1), 1)
        return probabilities

    def details(self) -> dict[str, Any]:
        second = self.regressions[1].details() if len(self.labels) == 2 else {}
        return second | super().details()

    def __str__(self) -> str:
        if len(self.labels) == 2:
            first, second = self.labels
            coding = f"{first} is coded 0 and {second} is coded 1."
            parts = [coding, self.regressions[1].equation()]
        else:
            parts = ["The class with the largest fitted value wins."]
            for label, regression in zip(self.labels, self.regressions, strict=True):
                parts.append(regression.equation(f"[{regression.target} = {label}]"))
        return "\n\n".join(["Linear Regression Classifier", *parts])


@register
class LinearRegressionClassifier(LeastSquaresOptions):
    """Least squares on a 0/1 indicator of each class; the largest fitted value wins."""

    targets = {"nominal"}

    def fit_summary(self, summary: Summary) -> LinearClassifierModel:
        labels = summary.layout.target.labels
        if len(labels) == 2:
            second = self.regression(summary.for_label(1))
            return LinearClassifierModel(labels=labels, regressions=(second.complement(), second))
        regressions = (self.regression(summary.for_label(place)) for place in range(len(labels)))
        return LinearClassifierModel(labels=labels, regressions=tuple(regressions))
