"""The figures that every evaluation has, and those of a numeric class.

All are weighted and pooled over folds. An undefined figure is NaN.
"""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from arfflin.common.arrays import Floats, ratio
from arfflin.evaluation.predictions import Predictions


class Metrics:
    """Figures are worked out when first asked for. Percentages are fractions here."""

    FIGURES: ClassVar[tuple[str, ...]] = (
        "mse", "rmse", "mae", "relative_absolute_error", "root_relative_squared_error",
        "instances", "unlabelled_instances",
    )  # fmt: skip

    def __init__(self, predictions: Predictions) -> None:
        self.predictions = predictions
        known = ~np.isnan(predictions.actual)
        self.labelled = predictions.take(known)
        self.instances = float(self.labelled.weights.sum())
        self.unlabelled_instances = float(predictions.weights[~known].sum())

    @cached_property
    def _errors(self) -> tuple[float, float]:
        """The mean absolute and the mean squared error."""
        raise NotImplementedError

    @cached_property
    def _baseline_errors(self) -> tuple[float, float]:
        raise NotImplementedError

    @property
    def has_baseline(self) -> bool:
        return not np.isnan(self.predictions.baselines).all()

    @property
    def mae(self) -> float:
        return self._errors[0]

    @property
    def mse(self) -> float:
        return self._errors[1]

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    @property
    def relative_absolute_error(self) -> float:
        return float(ratio(self.mae, self._baseline_errors[0]))

    @property
    def root_relative_squared_error(self) -> float:
        return float(ratio(self.mse, self._baseline_errors[1])) ** 0.5

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.FIGURES}


class RegressionMetrics(Metrics):
    FIGURES = ("r2", "correlation", *Metrics.FIGURES)

    def _mean(self, values: Floats) -> float:
        return float(ratio(self.labelled.weights @ values, self.instances))

    def _mean_errors(self, predicted: Floats) -> tuple[float, float]:
        errors = predicted - self.labelled.actual
        absolute = self._mean(np.abs(errors, out=errors))
        return absolute, self._mean(np.square(errors, out=errors))

    @cached_property
    def _errors(self) -> tuple[float, float]:
        return self._mean_errors(self.labelled.predicted)

    @cached_property
    def _baseline_errors(self) -> tuple[float, float]:
        return self._mean_errors(self.labelled.baselines[self.labelled.folds])

    def _centred(self, values: Floats) -> Floats:
        """Exactly 0 for constant values, whose average could differ in its last bit."""
        if not len(values) or values.min() == values.max():
            return np.zeros(len(values))
        return values - self._mean(values)

    @cached_property
    def r2(self) -> float:
        variance = self._mean(np.square(self._centred(self.labelled.actual)))
        return 1 - self.mse / variance if variance > 0 else np.nan

    @cached_property
    def correlation(self) -> float:
        actual, predicted = map(self._centred, (self.labelled.actual, self.labelled.predicted))
        scale = self._mean(actual * actual) ** 0.5 * self._mean(predicted * predicted) ** 0.5
        return float(np.clip(self._mean(actual * predicted) / scale, -1, 1)) if scale else 0.0
