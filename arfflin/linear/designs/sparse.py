"""The columns of sparse rows, or of rows with many labels, at a cost that follows their cells."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.centred import Centred, by_cell, by_column
from arfflin.linear.designs.design import Outline
from arfflin.linear.designs.terms import NUMBER, Terms, sparse_terms
from arfflin.linear.summaries.held import HeldRows
from arfflin.linear.summaries.inner_folds import row_hashes
from arfflin.linear.summaries.layout import MANY_LABELS, label_codes
from arfflin.linear.summaries.summary import AnySummary
from arfflin.numerics.scaling import variance_divisor


def centred_columns(rows: Dataset, owners: Integers, labels: Any) -> tuple[Centred, Floats, Mask]:
    """Return columns of `rows`, which all have weight, times the roots of the weights.

    Each is the attribute of `owners` (columns,), in increasing order, or the indicator of its label
    of `labels`. The other results are their means, which replace missing values, and whether any
    value was missing. A constant column is exactly 0.
    """
    from scipy import sparse

    counts = np.bincount(owners, labels != NUMBER, len(rows.attributes))
    coded = np.flatnonzero(counts > MANY_LABELS * rows.is_sparse)
    bounds = [0, *owners.searchsorted(np.c_[coded, coded + 1]).ravel().tolist(), len(owners)]
    parts = [
        (_indicators if number % 2 else _stored_columns)(rows, owners[a:b], labels[a:b])
        for number, (a, b) in enumerate(itertools.pairwise(bounds))
        if a < b or len(bounds) == 2
    ]
    if len(parts) == 1:
        return parts[0]
    matrices, means, is_filled = zip(*parts, strict=True)
    left = np.column_stack([matrices[0].ones, *(matrix.left[:, 1:] for matrix in matrices)])
    right, start, gaps = np.zeros((len(owners), left.shape[1])), 0, itertools.count(1)
    for matrix in matrices:
        own = [0, *itertools.islice(gaps, matrix.right.shape[1] - 1)]
        right[start : (start := start + len(matrix.right)), own] = matrix.right
    stored = sparse.hstack([matrix.stored for matrix in matrices], format="csc")
    return Centred(stored, left, right), np.concatenate(means), np.concatenate(is_filled)


def _indicators(rows: Dataset, owners: Integers, labels: Integers) -> tuple[Centred, Floats, Mask]:
    """Return `centred_columns` of one attribute's `labels`, from one cell for each row."""
    from scipy import sparse

    count, roots = len(rows.attributes[owners[0]].labels), np.sqrt(rows.weights)
    codes = label_codes(rows.column(int(owners[0])), count).astype(np.int32)
    totals = np.bincount(codes, rows.weights, count + 1)
    varies = np.count_nonzero(totals[:-1]) > 1
    shares = totals[labels] / (totals[:-1].sum() or 1)
    starts = np.arange(len(rows) + 1, dtype=np.int32)
    stored = sparse.csr_array((roots * varies, codes, starts), (len(rows), count + 1)).tocsc()
    left, right = roots[:, None], (shares * varies)[:, None]
    if has_gaps := bool(totals[-1]):
        left, right = np.c_[left, roots * (codes == count)], np.c_[right, -right]
    return Centred(stored[:, labels], left, right), shares, np.full(len(labels), has_gaps)


def _stored_columns(rows: Dataset, owners: Integers, labels: Any) -> tuple[Centred, Floats, Mask]:
    """Return `centred_columns` of numbers, and of the few labels of attributes in sparse rows."""
    stored = sparse_terms(rows, owners, labels, np.full(len(owners), np.nan))
    cells, is_missing, weights = stored.data, np.isnan(stored.data), rows.weights
    # A column without zeros, such as a date, is moved to 0, since centring would cost its digits.
    offsets: Floats = np.zeros(len(owners))
    if (is_full := np.diff(stored.indptr) == len(rows)).any():
        lowest = by_column(np.fmin, stored, cells)
        offsets = np.where(is_full, np.nan_to_num(lowest), 0)
        cells -= by_cell(stored, offsets)
    cell_weights, missing = weights[stored.indices], offsets * 0
    if is_missing.any():
        cells[is_missing], missing = 0, by_column(np.add, stored, cell_weights * is_missing)
    known, sums = weights.sum() - missing, by_column(np.add, stored, cell_weights * cells)
    means = np.divide(sums, known, out=np.zeros_like(sums), where=sums != 0)
    if missing.any():
        cells[is_missing] = by_cell(stored, means)[is_missing]
    stored.data = cells * np.sqrt(cell_weights)
    stored.eliminate_zeros()
    if stored.nnz < 2**31:  # Shorter indices make every product faster.
        stored.indices, stored.indptr = (
            stored.indices.astype(np.int32),
            stored.indptr.astype(np.int32),
        )
    return (
        Centred(stored, np.sqrt(weights)[:, None], means[:, None]),
        means + offsets + (labels == 0),
        missing > 0,
    )


def weighted_rows(summary: AnySummary, merge_copies: bool = False) -> Dataset:
    """Return the sparse rows of `summary` that have weight.

    With `merge_copies`, equal rows become one with the sum of their weights, so that none is tested
    on a model of its twin. They are then in an order that does not depend on the one they had.
    Rows of groups or times stay apart.
    """
    assert isinstance(summary, HeldRows)
    rows = summary.weighted
    if not merge_copies or rows.dependence:
        return rows
    hashes = row_hashes(rows, np.flatnonzero(summary.layout.widths).tolist())
    _, firsts, copies = np.unique(hashes, return_index=True, return_inverse=True)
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
        matrix = self.matrix.shifted(-self.means)
        if not with_ones:
            return matrix
        from scipy import sparse

        stored = sparse.hstack([sparse.csc_array((len(matrix.left), 1)), matrix.stored], "csc")
        right = np.vstack([-np.eye(matrix.right.shape[1])[0], matrix.right])
        return Centred(stored, matrix.left, right)
