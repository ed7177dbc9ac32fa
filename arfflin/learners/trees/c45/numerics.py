"""Entropy, and choosing the best of many values as Weka does."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin import Floats, Integers

TOLERANCE = 1e-6
"""Weka takes numbers that are this close as equal."""
_MARGIN = 100 * TOLERANCE
"""A value so far below the greatest has no bearing on which one `first_best` ends with."""


def xlogx(x: NDArray[Any]) -> Floats:
    """Return x log2(x) for each element, or 0 where x is next to nothing.

    Unlike `x_log_x`, it has the base and the tolerance on which Weka's C4.5 decides ties.
    """
    return x * np.log2(np.where(x < TOLERANCE, 1.0, x))


def information(counts: NDArray[Any]) -> Floats:
    """Return the entropy in bits times the weight, for `counts` of shape (classes, sets)."""
    return xlogx(counts.sum(axis=0)) - xlogx(counts).sum(axis=0)


def run_starts(keys: NDArray[Any]) -> Integers:
    """Return the index at which each run of equal `keys` (n,) begins."""
    is_new = np.empty(len(keys), dtype=bool)
    is_new[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    return is_new.nonzero()[0]


def run_lengths(starts: Integers, total: int) -> Integers:
    """Return the lengths of the runs that begin at `starts`, and cover `total` elements."""
    lengths = np.empty_like(starts)
    lengths[:-1], lengths[-1:] = starts[1:], total
    return lengths - starts


def ranges(starts: Integers, lengths: Integers) -> Integers:
    """Return `arange(start, start + length)` for each pair, joined."""
    offsets = (starts - lengths.cumsum() + lengths).repeat(lengths)
    return offsets + np.arange(len(offsets))


def first_best(values: Floats, starts: Integers, lengths: Integers) -> Integers:
    """Return the index of the best value in each run that has one above 0.

    The best is what a scan from the left ends with, if it starts from 0 and only moves on to a
    value that is greater by more than `TOLERANCE`.
    """
    floors = np.maximum(np.maximum.reduceat(values, starts) - _MARGIN, TOLERANCE)
    rivals = (values > floors.repeat(lengths)).nonzero()[0]
    runs = starts.searchsorted(rivals, side="right")
    if not np.count_nonzero(runs[1:] == runs[:-1]):  # Mostly, no run has a close contest.
        return rivals
    best = np.full(len(starts) + 1, -1)
    while len(rivals):
        firsts = run_starts(runs)
        best[runs[firsts]] = rivals[firsts]
        is_better = values[rivals] - values[best[runs]] > TOLERANCE
        rivals, runs = rivals[is_better], runs[is_better]
    return best[best >= 0]


def majority(counts: Floats) -> Integers:
    """Return the first of the heaviest classes, for `counts` of shape (sets, classes)."""
    return (counts >= counts.max(axis=1, keepdims=True) - TOLERANCE).argmax(axis=1)
