"""Sparse rows as a centred matrix that is never made dense."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.design import Outline
from arfflin.linear.designs.terms import NUMBER, Terms, sparse_terms
from arfflin.linear.summaries.held import HeldRows
from arfflin.linear.summaries.summary import AnySummary
from arfflin.numerics.scaling import variance_divisor

FEW_VECTORS = 3
"""So few vectors are multiplied faster one by one than together."""


@dataclass(frozen=True)
class Centred:
    """The matrix `stored` - `left`·`right`ᵀ, which multiplies as an array does.

    Attributes:
        stored: A scipy sparse array of shape (n, m).
        left, right: Vectors of shapes (n,) and (m,): the roots of the weights, and the means.
    """

    stored: Any
    left: Floats
    right: Floats

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.left), len(self.right)

    @property
    def T(self) -> "Centred":
        """The transpose."""
        return Centred(self.stored.T, self.right, self.left)

    def __matmul__(self, dense: Floats) -> Floats:
        if dense.ndim == 2 and 1 < dense.shape[1] <= FEW_VECTORS:
            return np.transpose([self @ vector for vector in dense.T])
        product: Floats = self.stored @ dense
        product -= np.multiply.outer(self.left, self.right @ dense)
        return product

    def gram(self) -> Floats:
        """Return the products of the rows with each other, of shape (n, n)."""
        shift = self.stored @ self.right - self.left * (self.right @ self.right) / 2
        cross = np.outer(shift, self.left)
        return np.asarray((self.stored @ self.stored.T).toarray() - cross - cross.T)

    def norms(self) -> Floats:
        """Return the norm of each column, of shape (m,). `stored` must be a CSC array."""
        with np.errstate(all="ignore"):
            whole = _by_column(np.add, self.stored, np.square(self.stored.data))
            cross = self.right * (
                2 * (self.left @ self.stored) - self.right * (self.left @ self.left)
            )
            squares = whole - cross
        is_empty = (np.diff(self.stored.indptr) == 0) & (self.right == 0)
        is_safe = (squares > 1e-3 * whole) & (squares > 1e-200) & (squares < 1e200)
        norms = np.sqrt(np.where(is_safe, squares, 0))
        if len(delicate := np.flatnonzero(~is_safe & ~is_empty)):
            norms[delicate] = self.scaled(delicate, np.ones(len(delicate)))._exact_norms()
        return norms

    def _exact_norms(self) -> Floats:
        """Return `norms` with no cancellation, and no squares that leave the range of a double."""
        stored, left = self.stored, self.left[self.stored.indices]
        cells = np.abs(stored.data - left * _by_cell(stored, self.right))
        units = np.maximum(_by_column(np.maximum, stored, cells), np.abs(self.right))
        units[units == 0] = 1
        is_full = np.diff(stored.indptr) == len(self.left)
        absent = np.maximum(self.left @ self.left - _by_column(np.add, stored, left**2), 0)
        squares = _by_column(np.add, stored, np.square(cells / _by_cell(stored, units)))
        return np.asarray(units * np.sqrt(squares + absent * ~is_full * (self.right / units) ** 2))

    def scaled(self, columns: Integers, scales: Floats) -> "Centred":
        """Return the `columns`, divided by their `scales`."""
        stored = self.stored[:, columns]
        stored.data = stored.data / _by_cell(stored, scales)
        return Centred(stored, self.left, self.right[columns] / scales)


def _by_cell(stored: Any, values: Any) -> Any:
    """Return the value of its column for each cell of the CSC array `stored`."""
    return np.repeat(values, np.diff(stored.indptr))


def _by_column(operation: Any, stored: Any, cells: Floats) -> Floats:
    """Reduce `cells` over each column of the CSC array `stored`. A column without any gives 0."""
    has_cells = np.diff(stored.indptr) > 0
    reduced = np.zeros(len(has_cells))
    reduced[has_cells] = operation.reduceat(cells, stored.indptr[:-1][has_cells])
    return reduced


def centred_columns(rows: Dataset, owners: Integers, labels: Any) -> tuple[Centred, Floats, Mask]:
    """Return columns of sparse `rows`, which all have weight, times the roots of the weights.

    Each is the attribute of `owners` (columns,), or the indicator of its label of `labels`. The
    other results are their means, which replace missing values, and whether any value was missing.
    A constant column is exactly 0.
    """
    stored = sparse_terms(rows, owners, labels, np.full(len(owners), np.nan))
    cells, is_missing, weights = stored.data, np.isnan(stored.data), rows.weights
    # A column without zeros, such as a date, is moved to 0, since centring would cost its digits.
    offsets: Floats = np.zeros(len(owners))
    if (is_full := np.diff(stored.indptr) == len(rows)).any():
        lowest = _by_column(np.fmin, stored, cells)
        offsets = np.where(is_full, np.nan_to_num(lowest), 0)
        cells -= _by_cell(stored, offsets)
    cell_weights, missing = weights[stored.indices], offsets * 0
    if is_missing.any():
        cells[is_missing], missing = 0, _by_column(np.add, stored, cell_weights * is_missing)
    known, sums = weights.sum() - missing, _by_column(np.add, stored, cell_weights * cells)
    means = np.divide(sums, known, out=np.zeros_like(sums), where=sums != 0)
    if missing.any():
        cells[is_missing] = _by_cell(stored, means)[is_missing]
    stored.data = cells * np.sqrt(cell_weights)
    stored.eliminate_zeros()
    if stored.nnz < 2**31:  # Shorter indices make every product faster.
        stored.indices, stored.indptr = (
            stored.indices.astype(np.int32),
            stored.indptr.astype(np.int32),
        )
    return Centred(stored, np.sqrt(weights), means), means + offsets + (labels == 0), missing > 0


def weighted_rows(summary: AnySummary, merge_copies: bool = False) -> Dataset:
    """Return the sparse rows of `summary` that have weight.

    With `merge_copies`, equal rows become one with the sum of their weights, so that none is tested
    on a model of its twin. They are then in an order that does not depend on the one they had.
    """
    assert isinstance(summary, HeldRows)
    rows = summary.weighted
    if not merge_copies:
        return rows
    keys = rows.values.copy()
    # The whole numbers wrap around, so a row's sum is a hash that no scale or rounding affects.
    bits = np.fmin(keys.data + 0.0, np.inf).view(np.int64)
    keys.data = bits ^ (bits >> 32)
    multipliers = np.random.default_rng(0).integers(2**62, size=keys.shape[1]) * 2 + 1
    _, firsts, copies = np.unique(
        keys @ (multipliers * (summary.layout.widths > 0)), return_index=True, return_inverse=True
    )
    return replace(rows.take(firsts), weights=np.bincount(copies, rows.weights).astype(float))


def centred_responses(rows: Dataset, labels: Sequence[int]) -> tuple[Floats, Floats]:
    """Return the centred, weighted class (rows, labels) of `rows`, and its means (labels,).

    A nominal class gives the indicator of each of `labels`.
    """
    values = rows.column(rows.class_index)[:, None]
    values = 1.0 * (values == np.array(labels)) if rows.target.is_nominal else values
    means = values[0] + np.average(values - values[0], axis=0, weights=rows.weights)
    return (values - means) * np.sqrt(rows.weights)[:, None], means


@dataclass(frozen=True)
class SparseDesign(Outline):
    """The terms of sparse rows, with an indicator for each label after the first.

    Attributes:
        matrix: The centred terms in the weighted rows, of shape (rows, terms).
        response: The centred response in those rows, of shape (rows,).
    """

    matrix: Centred
    response: Floats

    @classmethod
    def of(
        cls, summaries: Sequence[AnySummary], has_intercept: bool = True, merge_copies: bool = False
    ) -> list["SparseDesign"]:
        """Return the design of each of `summaries`, which differ only in their response."""
        layout, weight = summaries[0].layout, summaries[0].weight
        rows, sources = (
            weighted_rows(summaries[0], merge_copies),
            layout.term_columns(has_intercept),
        )
        owners = layout.owners[sources]
        labels = np.where(layout.is_indicator, layout.positions, NUMBER)[sources]
        matrix, means, is_filled = centred_columns(rows, owners, labels)
        deviations = matrix.norms() / np.sqrt(variance_divisor(weight))
        terms = Terms(layout.attributes, owners, labels, np.ones_like(owners), means, deviations)
        responses, levels = centred_responses(rows, [summary.label for summary in summaries])
        return [
            cls(
                summary,
                terms,
                deviations == 0,
                is_filled,
                level,
                not response.any(),
                matrix,
                response,
            )
            for summary, response, level in zip(
                summaries, responses.T, levels.tolist(), strict=True
            )
        ]

    def uncentred(self, with_ones: bool) -> Centred:
        """Return the terms as they are, after the intercept's column if `with_ones` is set."""
        stored, left, right = self.matrix.stored, self.matrix.left, self.matrix.right - self.means
        if not with_ones:
            return Centred(stored, left, right)
        from scipy import sparse

        empty = sparse.csc_array((len(left), 1))
        return Centred(sparse.hstack([empty, stored], format="csc"), left, np.r_[-1, right])
