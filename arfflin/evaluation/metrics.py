"""The sums behind the built-in measures of a numeric class.

All are weighted and pooled over folds. An undefined value is NaN.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.core.predictions import Predictions
from arfflin.numerics.scaling import binary_unit, ratio


class _Moments(NamedTuple):
    """The weighted mean magnitude and mean square of some values, in a unit that holds both."""

    absolute: float
    square: float
    exponent: int = 0
    """The unit is 2 to this power, which is 0 for ordinary data."""


def _ldexp(value: float, exponent: int) -> float:
    """Return value * 2**exponent, which is infinite or 0 where a double cannot hold it."""
    try:
        return math.ldexp(value, exponent)
    except OverflowError:
        return math.copysign(math.inf, value)


def _is_in_range(mean_square: float) -> bool:
    """Tell whether no square that matters can have overflowed or underflowed."""
    return bool(2.0**-600 < mean_square < 2.0**600)


class RegressionMetrics:
    """Squares are taken as they are, and again in another unit only if they left the range."""

    def __init__(self, labelled: Predictions) -> None:
        self.labelled, self.instances = labelled, float(labelled.weights.sum())

    def _mean(self, values: Floats) -> float:
        return float(self.labelled.weights @ values) / self.instances if self.instances else np.nan

    def _rescaled(self, values: Floats) -> tuple[Floats, int]:
        """Return the values in a power of two, and its exponent. Weightless rows become 0."""
        values = np.where(self.labelled.weights > 0, values, 0)
        unit = binary_unit(values)
        return values / unit, math.frexp(unit)[1] - 1

    def _moments_of(self, values: Floats, exponent: int = 0) -> _Moments:
        """Overwrite `values`, which saves a copy of every row."""
        absolute = self._mean(np.abs(values, out=values))
        return _Moments(absolute, self._mean(np.square(values, out=values)), exponent)

    @np.errstate(over="ignore", under="ignore", invalid="ignore")
    def _error_moments(self, predicted: Floats) -> _Moments:
        actual = self.labelled.actual
        moments = self._moments_of(predicted - actual)
        if _is_in_range(moments.square):
            return moments
        # Even a difference can overflow, but not that of the halves.
        halvings = 0 if moments.square < 1 else 1
        errors, exponent = self._rescaled(predicted / 2**halvings - actual / 2**halvings)
        return self._moments_of(errors, exponent + halvings)

    @cached_property
    def _model_moments(self) -> _Moments:
        return self._error_moments(self.labelled.predicted)

    @cached_property
    def _baseline_moments(self) -> _Moments:
        return self._error_moments(self.labelled.baselines[self.labelled.folds])

    @property
    def mae(self) -> float:
        return _ldexp(self._model_moments.absolute, self._model_moments.exponent)

    @property
    def mse(self) -> float:
        return _ldexp(self._model_moments.square, 2 * self._model_moments.exponent)

    @property
    def rmse(self) -> float:
        return _ldexp(self._model_moments.square**0.5, self._model_moments.exponent)

    @property
    def relative_absolute_error(self) -> float:
        own, baseline = self._model_moments, self._baseline_moments
        return _ldexp(ratio(own.absolute, baseline.absolute), own.exponent - baseline.exponent)

    @property
    def root_relative_squared_error(self) -> float:
        own, baseline = self._model_moments, self._baseline_moments
        root = float(ratio(own.square, baseline.square)) ** 0.5
        return _ldexp(root, own.exponent - baseline.exponent)

    @np.errstate(over="ignore", under="ignore", invalid="ignore")
    def _centred(self, values: Floats) -> tuple[Floats, float, int]:
        """Return the centred values and their variance, with the exponent of their unit."""
        if not len(values) or values.min() == values.max():
            return np.zeros(len(values)), 0.0, 0  # Their mean could differ in its last bit.
        centred, exponent = values - self._mean(values), 0
        variance = self._mean(centred * centred)
        if not _is_in_range(variance):
            values, exponent = self._rescaled(values)
            centred = values - self._mean(values)
            variance = self._mean(centred * centred)
        return centred, variance, exponent

    @cached_property
    def _centred_actual(self) -> tuple[Floats, float, int]:
        return self._centred(self.labelled.actual)

    @cached_property
    def r2(self) -> float:
        _, variance, exponent = self._centred_actual
        if not variance > 0:
            return np.nan
        errors = self._model_moments
        return 1 - _ldexp(errors.square / variance, 2 * (errors.exponent - exponent))

    @cached_property
    def correlation(self) -> float:
        actual, actual_variance, _ = self._centred_actual
        predicted, predicted_variance, _ = self._centred(self.labelled.predicted)
        scale = actual_variance**0.5 * predicted_variance**0.5
        return float(np.clip(self._mean(actual * predicted) / scale, -1, 1)) if scale else 0.0
