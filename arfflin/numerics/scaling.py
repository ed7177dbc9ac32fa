"""Small numerical helpers that keep to the range of a double, or to the order of Weka's sums."""

import math
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers


def ratio(numerator: Any, denominator: Any) -> Any:
    """Divide element by element, where 0/0 gives NaN without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(numerator, denominator)


def column_norms(matrix: Floats) -> Floats:
    """Return the Euclidean norms (columns,) of `matrix` (rows, columns), without overflow."""
    if matrix.ndim != 2 or matrix.size < 1_000:
        return np.hypot.reduce(matrix, axis=0, initial=0.0)
    norms = np.sqrt(np.einsum("ij,ij->j", matrix, matrix))
    is_extreme = ~((norms > 1e-100) & (norms < 1e100))
    norms[is_extreme] = np.hypot.reduce(matrix[:, is_extreme], axis=0, initial=0.0)
    return np.asarray(norms)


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
    """Return the sum of a vector from left to right, which matches Weka's to the last digit."""
    return float(np.cumsum(values)[-1]) if len(values) else 0.0


def stable_argmin(values: Floats, tolerance: float = 1e-9) -> int:
    """Return the first index at which a vector is within a relative `tolerance` of its minimum."""
    smallest = values[values.argmin()]
    return int((values <= smallest + tolerance * abs(smallest)).argmax())


def bincount_from(start: Any, indices: Integers, weights: Floats, count: int) -> Floats:
    """Return the sums of `weights` by index, of shape (count,), each begun at `start`.

    `indices` and `weights` have shape (rows,). Weka adds in this order, which decides which
    probabilities are exactly tied.
    """
    terms = np.r_[np.full(count, start), weights]
    return np.asarray(np.bincount(np.r_[np.arange(count), indices], terms), dtype=float)


def deviation_of_scaled(scaled: Floats, weight: float) -> Any:
    """Return the standard deviation of a vector, or of each column of a matrix.

    The rows of `scaled` are centred and multiplied by the roots of their weights, whose sum is
    `weight`. The variance is divided by `weight` - 1, as in Weka, or by `weight` if that is at
    most 1.
    """
    return column_norms(scaled) / np.sqrt(variance_divisor(weight))


def variance_divisor(weight: float) -> float:
    """Return what `deviation_of_scaled` divides the variance by."""
    return weight - 1 if weight > 1 + 1e-9 else weight


def weighted_deviation(centred: Floats, weights: Floats) -> Any:
    """Return the weighted standard deviation of a centred vector, or of each centred column.

    `centred` has shape (rows,) or (rows, columns), and `weights` has shape (rows,).
    """
    return deviation_of_scaled((centred.T * np.sqrt(weights)).T, weights.sum())
