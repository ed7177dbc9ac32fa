"""Small numerical helpers that keep to the range of a double, or to the order of Weka's sums."""

import math
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers


def ratio(numerator: Any, denominator: Any) -> Any:
    """Division in which 0/0 is quietly NaN, the mark of an undefined figure."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(numerator, denominator)


def column_norms(matrix: Floats) -> Floats:
    """The length of each column, without overflow in the squares."""
    return np.hypot.reduce(matrix, axis=0, initial=0.0)


def binary_unit(values: Floats, smallest: float = 2.0**-200, largest: float = 2.0**200) -> float:
    """Return a power of two by which to divide `values`, so that their squares stay in range.

    It is 1 where their greatest magnitude is between the limits. Dividing by it changes no digit.
    """
    size = max(float(values.max(initial=0)), -float(values.min(initial=0)))
    if smallest <= size <= largest or not 0 < size < math.inf:
        return 1.0
    return math.ldexp(0.5, math.frexp(size)[1])


def root_mean_square(values: Floats, weights: Floats) -> float:
    """Return the root of the weighted mean square, even where a double cannot hold the squares."""
    unit = binary_unit(values)
    return unit * float(np.average(np.square(values / unit), weights=weights)) ** 0.5


def ordered_sum(values: Floats) -> float:
    """The sum taken left to right, as Weka takes it, for figures printed at full precision."""
    return float(np.cumsum(values)[-1]) if len(values) else 0.0


def stable_argmin(values: Floats, tolerance: float = 1e-9) -> int:
    """The first place that holds the minimum, where rounding noise does not break a tie."""
    smallest = values.min()
    return int(np.argmax(values <= smallest + tolerance * abs(smallest)))


def bincount_from(start: float, indices: Integers, weights: Floats, count: int) -> Floats:
    """Like `bincount`, with each sum begun at `start`. Weka adds in that order, which decides
    which chances are exactly tied."""
    terms = np.r_[np.full(count, start), weights]
    return np.asarray(np.bincount(np.r_[np.arange(count), indices], terms), dtype=float)


def variance_divisor(weight: float) -> float:
    """W - 1, as in Weka, unless weights that sum to 1 or less would make that meaningless."""
    return weight - 1 if weight > 1 + 1e-9 else weight


def weighted_deviation(centred: Floats, weights: Floats) -> Any:
    """Of each column."""
    return column_norms((centred.T * np.sqrt(weights)).T) / np.sqrt(variance_divisor(weights.sum()))
