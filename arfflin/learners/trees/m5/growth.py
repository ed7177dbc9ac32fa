"""Growing M5's tree, a whole level at a time, on columns that are sorted once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arfflin import Floats, Integers, Mask

TOLERANCE = 1e-6
"""Weka takes values, and gains, that are closer than this for equal."""
LEAST_SPREAD = 0.05
"""A node whose class has less than this share of the root's standard deviation is a leaf."""
_BLOCK_CELLS = 2**15
"""So many cells are searched at once, which keeps them in the cache."""


@dataclass(frozen=True)
class Growth:
    """An unpruned tree, with its nodes level after level. The arrays have the shape (nodes,).

    Attributes:
        feature, threshold: The column that a node tests, or -1 at a leaf, and the value.
        left, right: The children of a split.
        start, size: Where the node's rows begin in `rows`, and how many it has.
        rows: The training rows' indices from the leftmost leaf to the rightmost, of shape (rows,).
        levels: For each level but the last, the indices of its splits.
    """

    feature: Integers
    threshold: Floats
    left: Integers
    right: Integers
    start: Integers
    size: Integers
    rows: Integers
    levels: list[Integers]


def grow(
    columns: Floats, y: Floats, weights: Floats | None, least_rows: float, tolerances: Floats
) -> Growth:
    """Return the tree of the class `y` (rows,) on `columns` (p, rows), which have no gaps.

    A node needs `least_rows` to be split. No threshold lies between two values that differ by less
    than their column's entry in `tolerances` (p,). Any `weights` (rows,) act on the gains.
    """
    # The last row of `order` is for no column, and keeps each node's rows in their given order.
    order = np.vstack([np.argsort(columns, axis=1), np.arange(len(y))])
    rows, least_variance = np.arange(len(y)), LEAST_SPREAD**2 * y.var()
    starts, sizes, count = np.array([0]), np.array([len(y)]), 1
    parts, levels = [], list[Integers]()
    is_open = (sizes >= max(least_rows, 4)) & (len(columns) > 0)
    while is_open.any():
        search = _Level(order, y, weights, sizes[is_open])
        feature, threshold, left_sizes = search.best(columns, tolerances)
        found = feature >= 0
        splits = np.flatnonzero(is_open)[found]
        level = _leaves(starts, sizes)
        children = count + np.arange(2 * len(splits)).reshape(2, -1)
        for array, values in zip(
            level, (feature[found], threshold[found], *children), strict=False
        ):
            array[splits] = values
        parts.append(level)
        levels.append(count - len(sizes) + splits)

        sides = _sides(order, sizes[is_open], feature, left_sizes, len(y))
        left_sizes, count = left_sizes[found], count + 2 * len(splits)
        starts = np.r_[starts[splits], starts[splits] + left_sizes]
        sizes = np.r_[left_sizes, sizes[splits] - left_sizes]
        members = _partition(order[-1:], sides)[0]
        rows[np.arange(len(members)) + (starts - _begins(sizes)).repeat(sizes)] = members
        is_open = (sizes >= max(least_rows, 4)) & (_variances(y[members], sizes) >= least_variance)
        sides[members[~is_open.repeat(sizes)]] = 0
        order = _partition(order, sides)
    parts.append(_leaves(starts, sizes))
    feature, threshold, left, right, starts, sizes = map(np.concatenate, zip(*parts, strict=True))
    return Growth(feature, threshold, left, right, starts, sizes, rows, levels)


def _leaves(starts: Integers, sizes: Integers) -> list[np.ndarray]:
    """Return the first six arrays of a `Growth` for nodes that are not split."""
    feature, left, right = np.full((3, len(sizes)), -1)
    return [feature, np.zeros(len(sizes)), left, right, starts, sizes]


def _begins(sizes: Integers) -> Integers:
    return sizes.cumsum() - sizes


def _variances(values: Floats, sizes: Integers) -> Floats:
    """Return the variance of each run of `values`."""
    centred = values - (np.add.reduceat(values, _begins(sizes)) / sizes).repeat(sizes)
    return np.asarray(np.add.reduceat(centred * centred, _begins(sizes)) / sizes)


def _sides(
    order: Integers, sizes: Integers, feature: Integers, left_sizes: Integers, count: int
) -> np.ndarray:
    """Return for each of `count` rows 1 if it goes left, 2 if it goes right, or 0 in a leaf."""
    places, sides = np.arange(order.shape[1]), np.zeros(count, dtype=np.int8)
    is_right = places >= (_begins(sizes) + left_sizes).repeat(sizes)
    tested = feature.repeat(sizes)
    sides[order[tested, places]] = (1 + is_right) * (tested >= 0)
    return sides


def _partition(order: Integers, sides: np.ndarray) -> Integers:
    """Return each line of `order` with the rows that go left, and then those that go right."""
    cells, own = order.ravel(), sides.take(order).ravel()
    return np.hstack([cells.compress(own == side).reshape(len(order), -1) for side in (1, 2)])


class _Level:
    """The nodes that may be split. In each line of `order`, they are runs of the given `sizes`."""

    def __init__(self, order: Integers, y: Floats, weights: Floats | None, sizes: Integers) -> None:
        self.order, self.sizes, self.begins = order[:-1], sizes, _begins(sizes)
        self.node = np.arange(len(sizes)).repeat(sizes)
        rows, counts = order[-1], sizes[self.node]
        # Less a value of its own node, a class keeps its digits, and whole numbers stay exact.
        own = y[rows] - y[rows[self.begins]][self.node]
        self.y, self.weights = np.zeros(len(y)), weights
        self.y[rows] = own
        mass = np.ones(len(rows)) if weights is None else weights[rows]
        self.totals = np.add.reduceat([mass, mass * own, mass * own * own], self.begins, axis=1)
        self.left = np.arange(1.0, len(rows) + 1) - self.begins[self.node]
        # Each side has over a fifth of the rows, which also bounds the depth.
        self.is_allowed = np.minimum(self.left, counts - self.left) > np.maximum(counts // 5, 1)
        self.spread = _spread(self.totals[0], self.totals[1], self.totals[2], 0)

    def best(self, columns: Floats, tolerances: Floats) -> tuple[Integers, Floats, Integers]:
        """Return each node's best column or else -1, its threshold, and the rows on the left."""
        maxima, places = map(np.vstack, zip(*self._search(columns, tolerances), strict=True))
        nodes, top = np.arange(len(self.sizes)), maxima.max(axis=0)
        feature = (maxima >= top - TOLERANCE).argmax(axis=0)
        place = places[feature, nodes]
        low, high = (columns[feature, self.order[feature, place + step]] for step in (0, 1))
        middle = low / 2 + high / 2
        threshold = np.where(middle < high, middle, low)
        return np.where(top > -np.inf, feature, -1), threshold, place - self.begins + 1

    def _search(self, columns: Floats, tolerances: Floats) -> Iterator[tuple[Floats, Integers]]:
        """Yield the best gain, and the first place that has it, each of shape (columns, nodes)."""
        width = self.order.shape[1]
        step = max(_BLOCK_CELLS // width, 1)
        for first in range(0, len(columns), step):
            block = slice(first, first + step)
            order = self.order[block]
            values = columns[block].take(order + columns.shape[1] * np.arange(len(order))[:, None])
            is_cut: Mask = np.zeros(order.shape, dtype=bool)
            with np.errstate(over="ignore"):
                np.greater_equal(np.diff(values), tolerances[block, None], out=is_cut[:, :-1])
            gains = self._gains(order, np.flatnonzero(is_cut & self.is_allowed))
            maxima = np.maximum.reduceat(gains, self.begins, axis=1)
            hits = np.flatnonzero(gains == maxima.repeat(self.sizes, axis=1))
            lines = width * np.arange(len(order))[:, None]
            yield maxima, hits[hits.searchsorted(self.begins + lines)] - lines

    def _gains(self, order: Integers, cuts: Integers) -> Floats:
        """Return the gains of cutting after the flat indices `cuts`, in the shape of `order`."""
        places = cuts % order.shape[1]
        node, values = self.node.take(places), self.y.take(order)
        if self.weights is None:
            left, weighted = self.left.take(places), values
        else:
            mass = self.weights.take(order)
            weighted, left = mass * values, self._running(mass, self.totals[0]).take(cuts)
        squares = self._running(weighted * values, self.totals[2]).take(cuts)
        sums = self._running(weighted, self.totals[1]).take(cuts)
        weight, total, total_squares = (totals.take(node) for totals in self.totals)
        right, noise = weight - left, 1e-13 * total_squares
        found = self.spread.take(node) - left / weight * _spread(left, sums, squares, noise)
        found -= right / weight * _spread(right, total - sums, total_squares - squares, noise)
        gains = np.full(order.size, -np.inf)
        gains[cuts] = found
        return gains.reshape(order.shape)

    def _running(self, values: Floats, totals: Floats) -> Floats:
        """Overwrite `values` with their running sums in each node, but for a node's last place."""
        ends = self.begins + self.sizes - 1
        values[:, ends] -= totals  # Each node starts near 0, so a large one costs the next nothing.
        np.cumsum(values, axis=1, out=values)
        values[:, self.sizes[0] :] -= values[:, ends[:-1]].repeat(self.sizes[1:], axis=1)
        return values


def _spread(weight: Floats, sums: Floats, squares: Floats, noise: Floats | int) -> Floats:
    """Return the fifth root of the variance. It would magnify `noise`, which counts as 0."""
    scatter = np.abs(weight * squares - sums * sums)
    scatter *= scatter > noise * weight
    return np.asarray((scatter / np.maximum(weight * weight, 1e-300)) ** 0.2)
