"""Array types and small array helpers."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

AnyArray = TypeVar("AnyArray", bound=NDArray[Any])


def read_only(array: AnyArray) -> AnyArray:
    view = array.view()
    view.flags.writeable = False
    return view


def ratio(numerator: Any, denominator: Any) -> Any:
    """Division in which 0/0 is quietly NaN, the mark of an undefined figure."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(numerator, denominator)


def norms(matrix: Floats) -> Floats:
    """The length of each column, without overflow in the squares."""
    return np.hypot.reduce(matrix, axis=0, initial=0.0)


def ordered_sum(values: Floats) -> float:
    """The sum taken left to right, as Weka takes it, for figures printed at full precision."""
    return float(np.cumsum(values)[-1]) if len(values) else 0.0


def first_smallest(values: Floats, tolerance: float = 1e-9) -> int:
    """The first place that holds the minimum, where rounding noise does not break a tie."""
    smallest = values.min()
    return int(np.argmax(values <= smallest + tolerance * abs(smallest)))


def tally_from(start: float, places: Integers, weights: Floats, count: int) -> Floats:
    """Like `bincount`, with each sum begun at `start`. Weka adds in that order, which decides
    which chances are exactly tied."""
    terms = np.r_[np.full(count, start), weights]
    return np.asarray(np.bincount(np.r_[np.arange(count), places], terms), dtype=float)


def variance_divisor(weight: float) -> float:
    """W - 1, as in Weka, unless weights that sum to 1 or less would make that meaningless."""
    return weight - 1 if weight > 1 + 1e-9 else weight


def weighted_deviation(centred: Floats, weights: Floats) -> Any:
    """Of each column."""
    return norms((centred.T * np.sqrt(weights)).T) / np.sqrt(variance_divisor(weights.sum()))
