"""Contingency tables of all the predictors against one column, stacked in one array."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.cut_points import mdl_cuts
from arfflin.data.dataset import Dataset
from arfflin.numerics.information import x_log_x

CELLS_AT_ONCE = 100_000
SMALL = 1e-6
"""Weka takes a number that is smaller than this for 0."""


class Codes:
    """Some columns as labels. Each has a slot for every label, and a last one for missing values.

    Attributes:
        sizes, firsts, lasts: Each column's number of slots, its first and its last, (columns,).
        owners: The column of each slot, of shape (slots,).
    """

    def __init__(self, data: Dataset, indices: Sequence[int], cuts: dict[int, Any]) -> None:
        """`cuts` has the cut points of each numeric column, or None to tell 0 from the rest."""
        self.sizes = np.array(
            [_slot_count(data, index, cuts) for index in indices], dtype=np.intp, ndmin=1
        )
        self.lasts = self.sizes.cumsum() - 1
        self.firsts = self.lasts - self.sizes + 1
        self.owners = np.repeat(np.arange(len(indices)), self.sizes)
        self._length, self._is_sparse = len(data), data.is_sparse
        if data.is_sparse:
            self._stored = data.values[:, np.asarray(indices, dtype=np.intp)]
            self._usual = np.zeros(len(indices), dtype=np.intp)
            self._code_sparse([cuts.get(index, ()) for index in indices])
        else:
            kind = np.min_scalar_type(self.sizes.max(initial=1))
            self._codes = np.empty((len(indices), len(data)), dtype=kind)
            for row, index, size in zip(self._codes, indices, self.sizes, strict=True):
                row[:] = _coded(data.column(index), cuts.get(index, ()), size - 1)

    @classmethod
    def of(cls, data: Dataset, as_weka: bool, binarize: bool = False) -> "Codes":
        """Return the predictors of `data`, with numbers cut by the class or else at 0."""
        numeric = [index for index in data.predictor_places if data.attributes[index].is_number]
        if binarize:
            return cls(data, data.predictor_places, dict.fromkeys(numeric))
        cuts = mdl_cuts(data, numeric, better_encoding=True, as_weka=as_weka)
        return cls(data, data.predictor_places, dict(zip(numeric, cuts, strict=True)))

    def _code_sparse(self, cuts: list[Any]) -> None:
        """Replace each stored cell by its slot, and note the label of the cells that are 0."""
        ends, values = self._stored.indptr.tolist(), self._stored.data
        columns = np.repeat(np.arange(len(cuts)), np.diff(ends))
        is_whole = np.array([isinstance(points, tuple) for points in cuts], dtype=bool)
        codes = np.where(is_whole[columns], values, 0)
        for column, points in enumerate(cuts):
            if points is None or len(points):
                stored = slice(ends[column], ends[column + 1])
                codes[stored] = _coded(values[stored], points, 0)
                self._usual[column] = 0 if points is None else points.searchsorted(0)
        codes = np.where(np.isnan(values), self.sizes[columns] - 1, codes).astype(np.intp)
        self._slots = codes + self.firsts[columns]

    def column(self, number: int) -> Integers:
        """Return the labels (rows,) of one column, in which its last slot stands for missing."""
        if not self._is_sparse:
            return self._codes[number].astype(np.intp)
        stored = slice(*self._stored.indptr[number : number + 2])
        codes = np.full(self._length, self._usual[number])
        codes[self._stored.indices[stored]] = self._slots[stored] - self.firsts[number]
        return codes

    def tables(self, other: Integers, size: int, weights: Floats) -> Floats:
        """Return the sums (slots, size) of `weights` by each column's label and by `other`."""
        totals = np.bincount(other, weights, size).astype(float)
        if self._is_sparse:
            return self._sparse_tables(other, totals, weights)
        tables = np.zeros((len(self.owners), size))
        tables[self.firsts[~self._varies]] = totals
        varying = np.flatnonzero(self._varies)
        step = max(1, CELLS_AT_ONCE // max(self._length, 1))
        plain = bool((weights == 1).all())
        for start in range(0, len(varying), step):
            block = varying[start : start + step]
            first, end = self.firsts[block[0]], self.lasts[block[-1]] + 1
            cells = self._codes[block] + (self.firsts[block, None] - first)
            cells *= size
            cells += other
            repeated = None if plain else np.tile(weights, len(block))
            sums = np.bincount(cells.ravel(), repeated, (end - first) * size)
            tables[first:end] += sums.reshape(-1, size)
        return tables

    @cached_property
    def _varies(self) -> Any:
        return self._codes.any(axis=1)

    @cached_property
    def _indicators(self) -> Any:
        """A matrix (slots, rows) with a 1 for each stored cell that differs from a cell of 0."""
        from scipy import sparse

        differs = self._slots != (self.firsts + self._usual)[self.owners[self._slots]]
        cells = (self._slots[differs], self._stored.indices[differs])
        return sparse.csr_array((np.ones(differs.sum()), cells), (len(self.owners), self._length))

    def _sparse_tables(self, other: Integers, totals: Floats, weights: Floats) -> Floats:
        tables = label_sums(self._indicators, other, len(totals), weights)
        rest = totals - self.by_column(tables)
        tables[self.firsts + self._usual] = np.where(abs(rest) > 1e-12 * abs(totals), rest, 0)
        return tables

    def by_column(self, values: Floats) -> Floats:
        """Return each column's sum of `values` (slots, ...), of shape (columns, ...)."""
        return np.add.reduceat(values, self.firsts) if len(values) else values

    def sum_in_order(self, values: Floats) -> Floats:
        """Return each column's sum of all `values` (slots, terms), added one by one.

        Merits that tie but for rounding then rank as they do in Weka.
        """
        owners = np.repeat(self.owners, values.shape[1])
        return np.bincount(owners, values.ravel(), len(self.sizes)).astype(float)


def label_sums(matrix: Any, labels: Integers, size: int, weights: Floats) -> Floats:
    """Return the weighted sums (columns, size) of `matrix` (columns, rows) by the rows' labels."""
    if size <= 16:
        return np.asarray(matrix @ ((labels[:, None] == np.arange(size)) * weights[:, None]))
    from scipy import sparse

    rows = len(labels)
    sums = matrix @ sparse.csr_array((weights, labels, np.arange(rows + 1)), (rows, size))
    return sums.toarray() if sparse.issparse(sums) else sums


def _slot_count(data: Dataset, index: int, cuts: dict[int, Any]) -> int:
    if index not in cuts:
        return max(len(data.attributes[index].labels), 1) + 1
    return 3 if cuts[index] is None else len(cuts[index]) + 2


def _coded(values: Floats, cuts: Any, missing: int) -> Any:
    """`cuts` is an array of cut points, None to tell 0 from the rest, or () for labels."""
    if cuts is None:
        codes = values != 0
    else:
        codes = values if isinstance(cuts, tuple) else cuts.searchsorted(values)
    return np.where(np.isnan(values), missing, codes)


def class_tables(codes: Codes, data: Dataset) -> Floats:
    """Return the tables (slots, classes + 1) against the class, whose last column is missing."""
    count = len(data.target.labels)
    return codes.tables(np.where(data.y < 0, count, data.y), count + 1, data.weights)


def spread_missing(codes: Codes, tables: Floats, complete_only: bool = False) -> Floats:
    """Return `tables` with the missing row and column of each shared out among the other cells.

    The shares follow the labels' totals, which count `complete_only` rows, or else all.
    """
    missing_row, missing_column = tables[codes.lasts], tables[:, -1].copy()
    if not (missing_row.any() or missing_column.any()):
        return tables
    known, owners = tables.copy(), codes.owners
    known[codes.lasts], known[:, -1], missing_column[codes.lasts] = 0, 0, 0
    rows, columns = known.sum(axis=1), codes.by_column(known)
    total = codes.by_column(rows)
    if not complete_only:
        rows = rows + missing_column
        columns[:, :-1] += missing_row[:, :-1]
    row_total, column_total = codes.by_column(rows), columns.sum(axis=1)
    can_spread = (row_total > 0) & (column_total > 0)
    both = missing_row[:, -1].copy()
    missing_row[:, -1] = 0
    terms = [
        ratio(rows, row_total[owners])[:, None] * missing_row[owners],
        ratio(columns, column_total[:, None])[owners] * missing_column[:, None],
        ratio(known, total[owners, None]) * both[owners, None],
    ]
    spread = known + sum(terms) if complete_only else sum(terms, known)
    return np.where(can_spread[owners, None], spread, tables)


def ratio(above: Any, below: Any) -> Floats:
    """Return `above / below`, or 0 where `below` is 0."""
    return np.asarray(above / np.where(below == 0, np.inf, below))


def entropies(codes: Codes, tables: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each table's mutual information, and the entropies of its rows and of its columns.

    They are in nats times the table's weight, each of shape (columns,).
    """
    columns = codes.by_column(tables)
    whole = x_log_x(columns.cumsum(axis=1)[:, -1])
    rows = codes.sum_in_order(x_log_x(tables.cumsum(axis=1)[:, -1:]))
    of_columns = whole - x_log_x(columns).cumsum(axis=1)[:, -1]
    return of_columns - (rows - codes.sum_in_order(x_log_x(tables))), whole - rows, of_columns


def symmetrical_uncertainties(codes: Codes, tables: Floats) -> Floats:
    """Return twice each table's mutual information over its two entropies, (columns,)."""
    shared, rows, columns = entropies(codes, tables)
    return np.where(np.minimum(rows, columns) < SMALL, 0, 2 * ratio(shared, rows + columns))
