"""The training rows with each value replaced by its rank, and their class counts at nodes."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfflin import Dataset, Floats, Integers
from arfflin.learners.trees.c45.numerics import ranges, run_lengths, run_starts, xlogx

_BLOCK_COUNTS = 100_000
"""Columns are tallied in blocks of about so many class counts, which stay in the cache."""


class Parts(NamedTuple):
    """Rows at nodes, each of shape (parts,). A row that lacks a tested value has several parts."""

    rows: Integers
    nodes: Integers
    weights: Floats

    def take(self, chosen: Any) -> "Parts":
        """Return the parts that indices, a mask or a slice choose."""
        return Parts(self.rows[chosen], self.nodes[chosen], self.weights[chosen])


class Tally(NamedTuple):
    """The class counts of each bin that occurs at each node, in the order of nodes and bins."""

    nodes: Integers
    bins: Integers
    counts: NDArray[Any]
    """Of shape (classes, pairs). They are integers if all weights are 1."""
    sizes: Integers
    """The number of rows."""

    def take(self, chosen: Integers) -> "Tally":
        """Return the pairs at the indices `chosen`."""
        counts = self.counts.take(chosen, axis=1)
        return Tally(self.nodes[chosen], self.bins[chosen], counts, self.sizes[chosen])


class RankedValues:
    """Every distinct value of every predictor is a bin, and so are a predictor's missing values.

    Bins are numbered by column, nominal columns first, and then by value.

    Attributes:
        features: The dataset's index of each column, of shape (columns,).
        offsets: The first bin of each column, and then the number of bins: (columns + 1,).
        column, value: Each bin's column and its value, which is NaN if missing: (bins,).
    """

    def __init__(self, data: Dataset) -> None:
        self.data, self.y, self.classes = data, data.y, len(data.target.labels)
        self.label_counts = np.array([len(attribute.labels) for attribute in data.attributes])
        predictors = np.array(data.predictor_places, dtype=np.intp)
        is_nominal = self.label_counts[predictors] > 0
        self.features = np.concatenate([predictors[is_nominal], predictors[~is_nominal]])
        self.nominal_count = int(is_nominal.sum())
        self.column, self.value = self._rank()
        self.offsets = self.column.searchsorted(np.arange(len(self.features) + 1))
        self.cells_per_row = self._cells.size / len(data)
        self.has_missing = bool(np.isnan(self.value).any())

    @staticmethod
    def of(data: Dataset) -> "RankedValues":
        """Return the bins of `data`, which stays sparse if it is so."""
        return SparseBins(data) if data.is_sparse else RankedValues(data)

    def with_classes(self, y: Integers, count: int) -> "RankedValues":
        """Return the same bins, to be tallied by `count` other classes `y`, of shape (rows,)."""
        other = copy.copy(self)
        other.y, other.classes = y, count
        return other

    def _rank(self) -> tuple[Integers, Floats]:
        """Number the cells, and return each bin's column and value."""
        self._cells: Integers = np.empty((len(self.features), len(self.data)), dtype=np.int32)
        values, count = [], 0
        for cells, feature in zip(self._cells, self.features.tolist(), strict=True):
            distinct, ranks = np.unique(self.data.column(feature), return_inverse=True)
            cells[:] = ranks + count
            values.append(distinct)
            count += len(distinct)
        column = np.arange(len(values)).repeat([len(distinct) for distinct in values])
        return column, np.concatenate([np.zeros(0), *values])

    def values_at(self, rows: Integers, features: Integers) -> Floats:
        """Return the dataset's cell for each pair of `rows` and `features`."""
        return self.data.values[rows, features]

    def last_up_to(self, columns: Integers, values: Floats) -> Integers:
        """Return the last bin of each of `columns` that is not above its one of `values`."""
        return self._sorted_bins.searchsorted(_pairs(columns, values), side="right") - 1

    @cached_property
    def _sorted_bins(self) -> NDArray[np.complex128]:
        return _pairs(self.column, self.value)

    def xlogx(self, counts: NDArray[Any]) -> Floats:
        """Return x log2(x) of class counts, from a table if they are integers."""
        return self._xlogx.take(counts) if counts.dtype.kind == "i" else xlogx(counts)

    @cached_property
    def _xlogx(self) -> Floats:
        return xlogx(np.arange(len(self.data) + 1))

    def tallies(self, parts: Parts, totals: Floats) -> Iterator[tuple[bool, Tally]]:
        """Yield, for each block of columns, whether they are nominal, and their tally.

        The parts' nodes index `totals`, the class counts, of shape (nodes, classes).
        """
        step = max(1, _BLOCK_COUNTS // (len(parts.rows) * self.classes))
        y = self.y[parts.rows]
        weights = None if (parts.weights == 1).all() else parts.weights
        for first, end in (0, self.nominal_count), (self.nominal_count, len(self.features)):
            for start in range(first, end, step):
                stop = min(start + step, end)
                bins = self._cells[start:stop].take(parts.rows, axis=1)
                span = range(self.offsets[start], self.offsets[stop])
                tally = self._tally(parts.nodes, bins, y, weights, len(totals), span)
                yield start < self.nominal_count, tally

    def _tally(
        self,
        nodes: Integers,
        bins: Integers,
        y: Integers,
        weights: Floats | None,
        node_count: int,
        span: range,
    ) -> Tally:
        """Count `bins`, all in `span`, whose last axis is that of `nodes`, `y` and `weights`."""
        shift = (len(span) - 1).bit_length()
        starts, size = (nodes << shift) - span.start, node_count << shift
        count = _count_in_table if size * self.classes <= 4 * bins.size else _count_by_sorting
        keys, counts, sizes = count(starts, bins, y, weights, size, self.classes)
        return Tally(keys >> shift, (keys & ((1 << shift) - 1)) + span.start, counts, sizes)


def _count_in_table(
    starts: Integers, bins: Integers, y: Integers, weights: Floats | None, size: int, classes: int
) -> tuple[Integers, NDArray[Any], Integers]:
    """Return the distinct keys `starts + bins`, all below `size`, their counts and their sizes."""
    cells = (bins + (starts + y * size)).ravel()
    table: NDArray[Any] = np.bincount(cells, minlength=classes * size).reshape(classes, size)
    sizes = table.sum(axis=0)
    keys = sizes.nonzero()[0]
    if weights is not None:
        spread = np.broadcast_to(weights, bins.shape).ravel()
        table = np.bincount(cells, spread, classes * size).reshape(classes, size)
    return keys, table.take(keys, axis=1), sizes[keys]


def _count_by_sorting(
    starts: Integers, bins: Integers, y: Integers, weights: Floats | None, size: int, classes: int
) -> tuple[Integers, NDArray[Any], Integers]:
    """Do what `_count_in_table` does, where most of that table would be empty."""
    # The low bits carry the class or the part along, as sorting is far faster than `argsort`.
    shift = ((classes if weights is None else len(y)) - 1).bit_length()
    kind = np.int32 if size << shift < 2**31 else np.int64
    carried = y if weights is None else np.arange(len(y))
    packed = np.left_shift(bins, shift, dtype=kind)
    packed += ((starts << shift) + carried).astype(kind)  # Any overflow on the way cancels.
    packed = packed.ravel()
    packed.sort()
    keys, carried = packed >> shift, (packed & ((1 << shift) - 1)).astype(np.intp)
    firsts = run_starts(keys)
    sizes = run_lengths(firsts, len(keys))
    cells = (carried if weights is None else y.take(carried)) * len(firsts)
    cells += np.arange(len(firsts)).repeat(sizes)
    spread = None if weights is None else weights.take(carried)
    counts = np.bincount(cells, spread, classes * len(firsts)).reshape(classes, -1)
    return keys.take(firsts).astype(np.intp), counts, sizes


def _pairs(columns: Integers, values: Floats) -> NDArray[np.complex128]:
    """Return complex numbers, which numpy orders by column and then by value, missing ones last."""
    pairs = columns.astype(complex)
    pairs.imag = np.where(np.isnan(values), np.inf, values)
    return pairs


class SparseBins(RankedValues):
    """Only the cells that are not 0 are ranked and counted. The counts of 0 are what remains."""

    def _rank(self) -> tuple[Integers, Floats]:
        cells = self.data.values[:, self.features].tocsr()
        cells.eliminate_zeros()
        width = len(self.features)
        pairs = _pairs(np.r_[cells.indices, :width], np.r_[cells.data, np.zeros(width)])
        distinct, bins = np.unique(pairs, return_inverse=True)
        self._cells, self._zero_bins = bins[: cells.nnz], bins[cells.nnz :]
        self._row_starts, self._row_sizes = cells.indptr[:-1], np.diff(cells.indptr)
        rows = np.arange(len(self.data)).repeat(self._row_sizes)
        self._keys = rows * len(self.label_counts) + self.features[cells.indices]
        order = self._keys.argsort()
        self._keys, self._values = np.r_[-1, self._keys[order]], np.r_[0.0, cells.data[order]]
        return distinct.real.astype(np.intp), np.where(np.isinf(distinct), np.nan, distinct.imag)

    def values_at(self, rows: Integers, features: Integers) -> Floats:
        keys = rows * len(self.label_counts) + features  # scipy's own indexing is slow to start.
        found = self._keys.searchsorted(keys, side="right") - 1
        return np.where(self._keys[found] == keys, self._values[found], 0)

    def tallies(self, parts: Parts, totals: Floats) -> Iterator[tuple[bool, Tally]]:
        sizes = self._row_sizes[parts.rows]
        bins = self._cells[ranges(self._row_starts[parts.rows], sizes)]
        if not len(bins):
            return
        nodes, y = parts.nodes.repeat(sizes), self.y[parts.rows].repeat(sizes)
        weights = None if (parts.weights == 1).all() else parts.weights.repeat(sizes)
        tally = self._tally(nodes, bins, y, weights, len(totals), range(len(self.value)))
        tally = self._with_zeros(tally, totals, np.bincount(parts.nodes))
        is_nominal = tally.bins < self.offsets[self.nominal_count]
        for kind in True, False:
            if len(chosen := (is_nominal == kind).nonzero()[0]):
                yield kind, tally.take(chosen)

    def _with_zeros(self, tally: Tally, totals: Floats, sizes: Integers) -> Tally:
        """Add the bin of 0 to each column at each node. A column of only zeros is no use there."""
        columns = self.column[tally.bins]
        starts = run_starts(tally.nodes * len(self.features) + columns)
        nodes = tally.nodes[starts]
        counts = totals.T.astype(tally.counts.dtype).take(nodes, axis=1)
        counts -= np.add.reduceat(tally.counts, starts, axis=1)
        rest = sizes[nodes] - np.add.reduceat(tally.sizes, starts)
        zeros = Tally(nodes, self._zero_bins[columns[starts]], counts, rest).take(rest.nonzero()[0])
        both = Tally(*(np.concatenate(pair, axis=-1) for pair in zip(tally, zeros, strict=True)))
        return both.take((both.nodes * len(self.value) + both.bins).argsort(kind="stable"))
