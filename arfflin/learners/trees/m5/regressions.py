"""The linear regression at each split of M5's tree, from summaries that merge toward the root."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arfflin import Floats, Integers, Mask, record_departure
from arfflin.learners.linear.linear_regression import WEKA_RIDGE
from arfflin.learners.trees.m5.growth import Growth
from arfflin.linear.elimination.batch import Problems, Rules, select_each
from arfflin.numerics.scaling import column_norms

KEEPING_ROWS = 100
"""Smaller nodes below the root drop collinear columns. Of thousands, some would pass by chance."""
KEPT_COLLINEAR = "collinear attributes were kept in an equation, since dropping them clearly hurts"
_BATCH_CELLS = 2**20


@dataclass(frozen=True)
class Regressions:
    """A model for each node.

    Attributes:
        equations: The intercept and a slope for each column, of shape (nodes, 1 + p).
        errors: The weighted sum of squared errors in the node's rows, of shape (nodes,).
        weights: The weight of those rows, of shape (nodes,).
    """

    equations: Floats
    errors: Floats
    weights: Floats


def node_means(growth: Growth, y: Floats, weights: Floats) -> Regressions:
    """Return the mean class of each node, as equations without slopes."""
    y, weights, leaves = y[growth.rows], weights[growth.rows], np.flatnonzero(growth.feature < 0)
    leaves = leaves[growth.start[leaves].argsort()]
    starts, sizes = growth.start[leaves], growth.size[leaves]
    totals, means, errors = np.zeros((3, len(growth.size)))
    totals[leaves] = np.add.reduceat(weights, starts)
    shifted = y - y[starts].repeat(sizes)
    means[leaves] = y[starts] + np.add.reduceat(weights * shifted, starts) / totals[leaves]
    errors[leaves] = np.add.reduceat(weights * (y - means[leaves].repeat(sizes)) ** 2, starts)
    for nodes in reversed(growth.levels):
        left, right = growth.left[nodes], growth.right[nodes]
        totals[nodes] = totals[left] + totals[right]
        step, share = means[right] - means[left], totals[right] / totals[nodes]
        means[nodes] = means[left] + share * step
        errors[nodes] = errors[left] + errors[right] + step * step * share * totals[left]
    return Regressions(means[:, None], errors, totals)


def node_regressions(
    growth: Growth, columns: Floats, used: Integers, y: Floats, weights: Floats, as_weka: bool
) -> Regressions:
    """Return each split's regression on the columns that are tested in its subtree.

    A leaf has its mean. The slopes are those of the `used` ones among `columns` (p, rows).
    """
    means, tested = node_means(growth, y, weights), tested_below(growth, used)
    table = np.vstack([np.ones(len(y)), columns[used], y]).T[growth.rows]
    centre = np.r_[0, table[:, 1:].mean(axis=0)]
    table -= centre
    units = np.r_[1, column_norms(table[:, 1:-1]), 1]  # They keep all squares in range.
    table /= units
    is_weighted = bool((weights != 1).any())
    summaries = _Summaries(growth, table * np.sqrt(weights[growth.rows, None]))
    plain = _Summaries(growth, table) if is_weighted else None
    equations, errors = np.zeros((len(tested), 1 + len(used))), means.errors.copy()
    for nodes in _batches(tested.sum(axis=1), summaries.size):
        own = 1 + tested[nodes].nonzero()[1].reshape(len(nodes), -1)
        wanted = np.column_stack([np.zeros_like(nodes), own, np.full_like(nodes, len(used) + 1)])
        unweighted = plain.take(nodes, wanted) if plain else None
        rows = growth.size[nodes]
        may_keep = (rows >= min(KEEPING_ROWS, len(y))) & (not as_weka)
        problems = Problems(summaries.take(nodes, wanted), unweighted, rows, weighted_rows=rows)
        equations[nodes[:, None], wanted[:, :-1]], errors[nodes], has_kept = select_each(
            problems, Rules(WEKA_RIDGE), may_keep
        )
        if has_kept.any():
            record_departure(KEPT_COLLINEAR)
    equations /= units[:-1]
    equations[:, 0] += centre[-1] - equations @ centre[:-1]
    is_flat = ~equations[:, 1:].any(axis=1)
    equations[is_flat, 0] = means.equations[is_flat, 0]
    return Regressions(equations, errors, means.weights)


def tested_below(growth: Growth, used: Integers) -> Mask:
    """Return which of the `used` columns each subtree tests, of shape (nodes, used)."""
    tested = growth.feature[:, None] == used
    for nodes in reversed(growth.levels):
        tested[nodes] |= tested[growth.left[nodes]] | tested[growth.right[nodes]]
    return np.asarray(tested)


def _batches(widths: Integers, heights: Integers) -> Iterator[Integers]:
    """Yield groups of splits whose problems have one width, and heights within a factor of four."""
    splits = np.flatnonzero(widths)
    keys = widths[splits] * 32 + np.frexp(heights[splits])[1] // 2
    order = keys.argsort(kind="stable")
    for group in np.split(splits[order], np.flatnonzero(np.diff(keys[order])) + 1):
        if len(group):
            cells = len(group) * heights[group].max() * widths[group[0]]
            yield from np.array_split(group, min(1 + cells // _BATCH_CELLS, len(group)))


class _Summaries:
    """For each node, a few rows with the same cross-products as its rows of `table`.

    A small node has those rows themselves. A larger one has the QR factor of its children's.
    """

    def __init__(self, growth: Growth, table: Floats) -> None:
        width = table.shape[1]
        large = np.flatnonzero((growth.size > max(64, 4 * width)) & (growth.feature >= 0))
        self.start, self.size = growth.start.copy(), growth.size.copy()
        self.start[large], self.size[large] = len(table) + width * np.arange(len(large)), width
        # The last row stays 0, and pads the shorter summaries of a batch.
        self.rows = np.vstack([table, np.zeros((len(large) * width + 1, width))])
        for node in large[::-1].tolist():
            both = np.vstack([self._of(growth.left[node]), self._of(growth.right[node])])
            self._of(node)[:] = np.linalg.qr(both, mode="r")

    def _of(self, node: int) -> Floats:
        return self.rows[self.start[node] : self.start[node] + self.size[node]]

    def take(self, nodes: Integers, columns: Integers) -> Floats:
        """Return the `columns` (nodes, p) of each node's summary, of shape (nodes, k, p)."""
        places = np.arange(self.size[nodes].max())
        rows = np.where(places < self.size[nodes, None], self.start[nodes, None] + places, -1)
        return self.rows[rows[:, :, None], columns[:, None]]
