"""Cutting numbers where the class changes, by the description length of Fayyad and Irani (1993).

Each column is sorted once. Then all the intervals of many columns are split together, level by
level, from running sums of the class weights.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.departures import record_departure
from arfflin.data.dataset import Dataset
from arfflin.numerics.information import x_log_x
from arfflin.numerics.sparse_cells import Cells, sparse_cells

CELLS_AT_ONCE = 200_000
UNLABELLED = "rows without a class were left out of the cuts, and not counted as the first class"
_TINY = np.finfo(float).tiny


class _Running(NamedTuple):
    """Running totals at each place where a column begins, ends or may best be cut.

    Attributes:
        places: The number of sorted cells before each, of shape (places,).
        weights: The weight of each class in those cells, of shape (classes, places).
        choices: The number of rows, or else of distinct values, in them, of shape (places,).
    """

    places: Integers
    weights: Floats
    choices: Floats


def mdl_cuts(
    data: Dataset,
    indices: Sequence[int],
    *,
    better_encoding: bool = False,
    kononenko: bool = False,
    as_weka: bool = False,
) -> list[Floats]:
    """Return the sorted cut points of each numeric column at `indices`, for a nominal class.

    With `better_encoding`, a cut is charged as a choice among distinct values and not among rows.
    `kononenko` takes Kononenko's criterion. Rows without a class are left out, or `as_weka` count
    as the first class.
    """
    if len(indices) and (data.y < 0).any():
        if as_weka:
            data = data.with_columns({data.class_index: [(data.target, np.maximum(data.y, 0.0))]})
        else:
            record_departure(UNLABELLED)
    data, cuts = data.labelled(), list[Floats]()
    if not len(data):
        return [np.zeros(0) for _ in indices]
    for block in _blocks(data, np.asarray(indices, dtype=np.intp)):
        cells = _sorted_sparse(data, block) if data.is_sparse else _sorted_dense(data, block)
        running = _running_totals(cells, len(data.target.labels), better_encoding)
        ends = running.places.searchsorted(cells.columns.searchsorted(np.arange(len(block) + 1)))
        places = running.places[_split(running, ends[:-1], ends[1:], kononenko)]
        below, above = cells.values[places - 1], cells.values[places]
        middles = below / 2 + above / 2
        middles = np.where(middles < above, middles, below)  # Neighbouring floats have no middle.
        cuts += np.split(middles, cells.columns[places].searchsorted(np.arange(1, len(block))))
    return cuts


def _blocks(data: Dataset, indices: Integers) -> Iterator[Integers]:
    """Yield runs of `indices` whose cells fit in the processor's cache."""
    sizes = np.full(len(indices), len(data))
    if data.is_sparse:
        sizes = np.diff(data.values.indptr)[indices] + len(data.target.labels)
    starts = np.flatnonzero(np.diff(sizes.cumsum() // CELLS_AT_ONCE)) + 1
    yield from np.split(indices, starts) if len(indices) else ()


def _sorted_dense(data: Dataset, indices: Integers) -> Cells:
    block = data.matrix(indices).T
    # Without NaN, which sorts last, numpy sorts several times as fast.
    missing = np.isnan(block)
    order = np.argsort(np.where(missing, np.inf, block) if missing.any() else block)
    values, rows = np.take_along_axis(block, order, axis=1).ravel(), order.ravel()
    columns = np.repeat(np.arange(len(indices)), len(data))
    if missing.any():
        known = ~np.isnan(values)
        columns, values, rows = columns[known], values[known], rows[known]
    weights = data.weights[rows] if data.is_weighted else np.ones(len(rows))
    return Cells(columns, values, data.y[rows], weights, None)


def _sorted_sparse(data: Dataset, indices: Integers) -> Cells:
    cells = sparse_cells(data.values[:, indices], data.y, data.weights, len(data.target.labels))
    order = np.lexsort((cells.values, cells.columns))
    return Cells._make(np.asarray(field)[order] for field in cells)


def _running_totals(cells: Cells, class_count: int, counts_values: bool) -> _Running:
    """No best cut lies between two values whose rows all have one class, so those are joined."""
    count = len(cells.values)
    is_new_column = np.r_[True, cells.columns[1:] != cells.columns[:-1]][:count]
    starts = np.flatnonzero(is_new_column | np.r_[True, cells.values[1:] != cells.values[:-1]])
    changes = np.r_[0, (cells.classes[1:] != cells.classes[:-1]).cumsum()]
    is_kept = is_new_column[starts]
    is_kept[1:] |= changes[np.r_[starts[2:], count] - 1] != changes[starts[:-1]]
    places = np.r_[starts[is_kept], count]
    slots = np.repeat(np.arange(1, len(places)), np.diff(places))
    slots += cells.classes.astype(np.intp) * len(places)
    weights = np.bincount(slots, cells.weights, class_count * len(places))
    if counts_values:
        choices = np.r_[np.flatnonzero(is_kept), len(starts)]
    else:
        choices = places if cells.rows is None else np.r_[0, cells.rows.cumsum()][places]
    return _Running(places, weights.reshape(class_count, -1).cumsum(axis=1), choices)


def _split(running: _Running, lows: Integers, highs: Integers, kononenko: bool) -> Integers:
    """Return the sorted places, as indices into `running`, that cut the intervals between these."""
    found = [np.zeros(0, dtype=np.intp)]
    while (is_open := highs - lows > 1).any():
        lows, highs = lows[is_open], highs[is_open]
        best = _best_places(running.weights, lows, highs)
        left = running.weights[:, best] - running.weights[:, lows]
        right = running.weights[:, highs] - running.weights[:, best]
        cost = np.log(running.choices[highs] - running.choices[lows] - 1)
        gain = _information(left + right) - _information(left) - _information(right)
        saving = _kononenko_saving(left, right) if kononenko else gain - _class_cost(left, right)
        pays = (gain > 1e-12 * (left + right).sum(axis=0)) & (saving > cost + 1e-10)
        found.append(best[pays])
        lows, highs = np.r_[lows[pays], best[pays]], np.r_[best[pays], highs[pays]]
    return np.sort(np.concatenate(found))


def _best_places(weights: Floats, lows: Integers, highs: Integers) -> Integers:
    """Return the first place of least class entropy strictly inside each interval."""
    sizes = highs - lows - 1
    firsts = sizes.cumsum() - sizes
    places = np.arange(sizes.sum()) + np.repeat(lows + 1 - firsts, sizes)
    # Rounding decides between cuts that mirror each other, so the terms are added in Weka's order.
    sums, totals = np.zeros(len(places)), np.zeros(len(places))
    for ends in (lows, highs):
        side = np.zeros(len(places))
        for row in weights:
            counts = np.abs(row[places] - np.repeat(row[ends], sizes))
            sums += x_log_x(counts)
            side += counts
        sums -= x_log_x(side)
        totals += side
    entropies = -sums / (np.where(totals > 0, totals, 1) * math.log(2))
    least = np.flatnonzero(entropies == np.repeat(np.minimum.reduceat(entropies, firsts), sizes))
    return places[least[least.searchsorted(firsts)]]


def _information(counts: Floats) -> Floats:
    """Return the class entropy in nats times the weight, of `counts` (classes, intervals)."""
    return x_log_x(counts.sum(axis=0)) - x_log_x(counts).sum(axis=0)


def _class_cost(left: Floats, right: Floats) -> Floats:
    """Return Fayyad and Irani's cost, in nats, of telling which classes lie on each side."""

    def code_book(counts: Floats) -> Floats:
        entropy = _information(counts) / np.maximum(counts.sum(axis=0), _TINY)
        return (counts > 0).sum(axis=0) * entropy

    present = np.maximum((left + right > 0).sum(axis=0), 1)
    choices = present * math.log(3) + np.log1p(-2 * 3.0**-present)
    return choices - code_book(left + right) + code_book(left) + code_book(right)


def _kononenko_saving(left: Floats, right: Floats) -> Floats:
    """Return by how many nats a cut shortens Kononenko's code for the classes."""
    from scipy.special import gammaln

    present = np.maximum((left + right > 0).sum(axis=0), 1)

    def length(counts: Floats) -> Floats:
        orders = gammaln(counts.sum(axis=0) + present) - gammaln(present)
        return orders - gammaln(counts + 1).sum(axis=0)

    return length(left + right) - length(left) - length(right)
