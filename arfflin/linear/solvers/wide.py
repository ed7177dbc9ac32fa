"""Ridge regression through the rows, for data that is wide or sparse. No p × p matrix is made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.design import Design
from arfflin.linear.designs.sparse import SparseDesign
from arfflin.linear.solvers.iterative import generalised_errors, solve_sparse
from arfflin.linear.solvers.least_squares import Penalty, Solution, triangular, without_covariance
from arfflin.linear.solvers.tuning import GENERALISED
from arfflin.linear.summaries.counts import count_scales
from arfflin.linear.summaries.factor import WIDE
from arfflin.numerics.scaling import column_norms, variance_divisor

LEAVE_ONE_OUT = "leave-one-out"
EXACT_ROWS = 1_000
"""Of more sparse rows than this, the leave-one-out error is estimated and not computed."""
GRAM_CONDITION = 1e6
"""Up to this condition number, the rows' products with each other keep enough digits."""
NO_ROWS_LEFT = "there are more columns than rows"
KEPT_SPARSE = "the rows were kept sparse"
MANY_LABELS_HELD = "there are too many labels to compute them quickly"
RELATIVE_RIDGES = np.logspace(3, -6, 37)
"""The ridges to try, as multiples of the mean eigenvalue. The first of equal errors wins."""


def has_few_rows(matrix: Floats) -> bool:
    """Tell whether `matrix` (k, columns) is so wide that it is best solved through its rows."""
    return matrix.shape[1] > max(len(matrix), WIDE)


def solve_few_rows(matrix: Floats, responses: Floats, ridge: float) -> Floats:
    """Return the slopes (columns, n) of `responses` (k, n) on a wide `matrix`, under `ridge`."""
    with np.errstate(all="ignore"):
        gram = matrix @ matrix.T + ridge * np.eye(len(matrix))
        size = np.linalg.norm(gram)
    if size < GRAM_CONDITION * ridge or (
        1e-100 < size < 1e100 and size < GRAM_CONDITION * np.linalg.eigvalsh(gram)[0]
    ):
        return np.asarray(matrix.T @ np.linalg.solve(gram, responses))
    # With the largest columns first, QR keeps the digits of the smallest too.
    order = np.argsort(-column_norms(matrix))
    basis, lower = np.linalg.qr(matrix.T[order])
    stacked = np.vstack([lower.T, np.sqrt(ridge) * np.eye(len(matrix))])
    along = [np.linalg.solve(*triangular(stacked, np.r_[y, y * 0])) for y in responses.T]
    return np.asarray((basis @ np.transpose(along))[np.argsort(order)])


def solve_through_rows(
    designs: Sequence[Design] | Sequence[SparseDesign], penalty: Penalty
) -> list[Solution]:
    """Return what `solve` does for each of `designs`, but no covariance.

    The designs share their terms and differ in the response. Dense ones need a ridge above 0.
    """
    first, is_centred = designs[0], penalty.intercept and not penalty.penalize_intercept
    centred = np.column_stack([design.response for design in designs])
    levels = np.array([design.response_mean for design in designs])
    matrix: Any = first.matrix
    if isinstance(first, SparseDesign):
        ones, solve = first.matrix.ones, solve_sparse
        reason = MANY_LABELS_HELD if first.summary.layout.has_many_labels else KEPT_SPARSE
        matrix = matrix if is_centred else first.uncentred(penalty.intercept)
    else:
        ones, solve, reason = first.ones, solve_few_rows, NO_ROWS_LEFT  # type: ignore[assignment]
        if is_centred:
            matrix, centred = matrix[1:], centred[1:]
        else:
            matrix = np.column_stack([ones, matrix + np.outer(ones, first.means)])
            matrix = matrix[:, not penalty.intercept :]
    responses = centred if is_centred else centred + np.outer(ones, levels)
    found = solve(matrix, responses, penalty.ridge)
    if is_centred and not penalty.ridge:
        found = _without_cancelling(matrix, responses, found)
    slopes, residuals = found[penalty.penalize_intercept :], responses - matrix @ found
    intercepts = levels - first.means @ slopes if is_centred else found[0] * penalty.intercept
    totals, columns = centred if penalty.intercept else responses, np.arange(len(slopes))
    return [
        without_covariance(
            design, columns, own, intercept, (left, total), reason, penalty.intercept
        )
        for design, own, intercept, left, total in zip(
            designs, slopes.T, intercepts.tolist(), residuals.T, totals.T, strict=True
        )
    ]


def _without_cancelling(matrix: Centred, responses: Floats, slopes: Floats) -> Floats:
    """Return `slopes` (columns, n), or tamer ones if they lean on how missing labels were filled.

    Two labels that share their only row differ just by the small shares in such cells. Fitting
    that difference gives huge slopes that cancel, until a new row has one label alone.
    """
    if matrix.left.shape[1] == 1:
        return slopes
    tame, norms = solve_sparse(matrix.without_gaps(), responses, 0), matrix.norms()[:, None]
    return np.where(column_norms(slopes * norms) > 1.1 * column_norms(tame * norms), tame, slopes)


def solve_standardised(design: SparseDesign, ridge: float) -> Solution:
    """Return the ridge regression on the standardised terms of `design` that vary."""
    columns = np.flatnonzero(~design.is_constant)
    matrix = design.matrix.scaled(columns, design.deviations[columns])
    found = solve_sparse(matrix, design.response[:, None], ridge)[:, 0]
    slopes, errors = (
        found / design.deviations[columns],
        (design.response - matrix @ found, design.response),
    )
    intercept = float(design.response_mean - design.means[columns] @ slopes)
    return without_covariance(design, columns, slopes, intercept, errors, KEPT_SPARSE)


@dataclass(frozen=True)
class _Kernel:
    """The eigendecomposition of XXᵀ, in the k directions orthogonal to the intercept.

    Attributes:
        values: The eigenvalues, of shape (k,).
        vectors: The eigenvectors, of shape (rows, k).
    """

    values: Floats
    vectors: Floats

    @classmethod
    def of(cls, gram: Floats, ones: Floats | None) -> "_Kernel":
        """Decompose `gram` (rows, rows), given the intercept's column (rows,) or None."""
        if ones is not None:  # This makes the intercept's direction the last eigenvector.
            gram += np.outer(ones, ones) * (2 * gram.trace() / (ones @ ones))
        values, vectors = np.linalg.eigh(gram)
        kept = slice(None if ones is None else -1)
        return cls(np.maximum(values[kept], 0), vectors[:, kept])

    def dual(self, responses: Floats, ridge: float) -> Floats:
        """Return (XXᵀ + ridge·I)⁻¹Y, of the shape (rows, responses) of `responses`.

        The residuals are `ridge` times the result.
        """
        return self.vectors @ (self.vectors.T @ responses / (self.values + ridge)[:, None])

    def best_ridge(self, responses: Floats) -> float:
        """Return the ridge with the least leave-one-out error."""
        ridges = _ridges_around(self.values.mean())
        responses, squares = responses / (np.abs(responses).max() or 1), self.vectors**2
        errors = [
            np.square(self.dual(responses, ridge).T / (squares @ (1 / (self.values + ridge)))).sum()
            for ridge in ridges
        ]
        return ridges[int(np.argmin(errors))]


def _ridges_around(eigenvalue: float) -> list[float]:
    """Return the ridges to try for a mean `eigenvalue`, rounded to print exactly."""
    return [float(f"{ridge:.2g}") for ridge in RELATIVE_RIDGES * eigenvalue]


def _tuned(
    matrix: Floats | Centred, responses: Floats, ones: Floats | None
) -> tuple[float, str, Floats]:
    """Return the best ridge, its method, and the slopes (columns, n) of `responses` (rows, n).

    `ones` is the intercept's column (rows,), or None.
    """
    if not matrix.shape[1]:
        return 1.0, LEAVE_ONE_OUT, responses[:0]
    if isinstance(matrix, Centred) and len(responses) > EXACT_ROWS:
        ridges = _ridges_around(np.square(matrix.norms()).sum() / min(matrix.shape))
        scaled = responses / (np.abs(responses).max() or 1)
        errors = generalised_errors(matrix, scaled, np.array(ridges), ones is not None)[0]
        ridge = ridges[int(errors.argmin())]
        return ridge, GENERALISED, solve_sparse(matrix, responses, ridge)
    kernel = _Kernel.of(matrix.gram() if isinstance(matrix, Centred) else matrix @ matrix.T, ones)
    ridge = kernel.best_ridge(responses)
    return ridge, LEAVE_ONE_OUT, matrix.T @ kernel.dual(responses, ridge)


def solve_wide(
    designs: Sequence[Design] | Sequence[SparseDesign], has_intercept: bool, as_counts: bool = False
) -> tuple[float, str, list[Solution]]:
    """Fit ridge regressions on standardised columns, with one ridge for all of `designs`.

    The designs share their terms and differ in the response. Returns the ridge, the name of the
    method that chose it, and a solution for each design. `as_counts` scales columns as counts.
    """
    first, levels = designs[0], np.array([design.response_mean for design in designs])
    weight, scales = first.summary.weight, first.deviations
    if as_counts:
        scales = count_scales(first.means, scales)
    if not has_intercept:  # The scale is then about 0.
        scales = np.hypot(scales, first.means * np.sqrt(weight / variance_divisor(weight)))
    columns = np.flatnonzero(scales)
    scales, centre = scales[columns], first.means[columns] * has_intercept
    matrix: Floats | Centred
    if isinstance(first, SparseDesign):
        matrix = (first.matrix if has_intercept else first.uncentred(False)).scaled(columns, scales)
        ones, responses = matrix.ones, np.column_stack([design.response for design in designs])
        reason = KEPT_SPARSE
    else:
        rows, reason = first.summary.few_rows, NO_ROWS_LEFT
        assert rows is not None
        ones, matrix = rows[:, 0], first.project(rows)[0][:, columns]
        responses = np.column_stack(
            [d.project_response(rows) for d in designs if isinstance(d, Design)]
        )
        matrix = (
            matrix if has_intercept else matrix + np.outer(ones, first.means[columns])
        ) / scales
    responses = responses + np.outer(ones, levels * (not has_intercept))
    ridge, method, found = _tuned(matrix, responses, ones if has_intercept else None)
    slopes, residuals = found.T / scales, responses - matrix @ found
    intercepts = levels * has_intercept - slopes @ centre
    return (
        ridge,
        method,
        [
            without_covariance(
                design, columns, own, intercept, (left, total), reason, has_intercept
            )
            for design, own, intercept, left, total in zip(
                designs, slopes, intercepts, residuals.T, responses.T, strict=True
            )
        ],
    )
