"""Weka's order of a nominal attribute's labels, ties included."""

from collections.abc import Sequence

import numpy as np

from arfflin.common.arrays import Floats


def order_by_mean(sums: Floats, weights: Floats) -> list[int]:
    """Return the indices of the labels, in ascending order of their mean target.

    `sums` of the target and `weights` have shape (labels,). A label without rows takes the overall
    mean.
    """
    overall = sums.sum() / weights.sum() if weights.any() else 0.0
    means = np.divide(sums, weights, out=np.full(len(sums), overall), where=weights > 0)
    return quicksort_order(_ranks(means))


def _ranks(means: Floats) -> list[int]:
    """Return the dense rank of each mean. Means that differ only by rounding are tied."""
    order = np.argsort(means)
    ascending = means[order]
    rises = np.diff(ascending, prepend=ascending[:1]) > 1e-14 * np.abs(ascending)
    ranks = np.empty(len(means), dtype=int)
    ranks[order] = np.cumsum(rises)
    return ranks.tolist()


def quicksort_order(values: Sequence[float]) -> list[int]:
    """Return the indices that sort `values`, as Weka does.

    This median-of-three quicksort (Hoare, 1962; Singleton, 1969) is not stable, and its order of
    ties decides a model's columns.
    """
    keys, order = list(values), list(range(len(values)))

    def swap(a: int, b: int) -> None:
        order[a], order[b] = order[b], order[a]
        keys[a], keys[b] = keys[b], keys[a]

    def arrange(a: int, b: int) -> None:
        if keys[a] > keys[b]:
            swap(a, b)

    pending = [(0, len(keys) - 1)]
    while pending:
        first, last = pending.pop()
        if last - first == 1:
            arrange(first, last)
        elif last > first:
            middle = (first + last) // 2
            for pair in ((first, middle), (first, last), (middle, last)):
                arrange(*pair)
            if last - first > 2:
                swap(middle, last - 1)
                left, right = _advance(keys, first, last - 1, keys[last - 1])
                while left < right:
                    swap(left, right)
                    left, right = _advance(keys, left, right, keys[last - 1])
                swap(left, last - 1)
                pending += [(first, left - 1), (left + 1, last)]
    return order


def _advance(keys: list[float], left: int, right: int, pivot: float) -> tuple[int, int]:
    """Move both indices inward, to the next keys that are not strictly on their side of `pivot`."""
    left, right = left + 1, right - 1
    while keys[left] < pivot:
        left += 1
    while keys[right] > pivot:
        right -= 1
    return left, right
