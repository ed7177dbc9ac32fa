"""Least squares with more columns than rows: a ridge that is chosen by leave-one-out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.design import Design
from arfflin.linear.inference import Inference
from arfflin.linear.least_squares import Solution
from arfflin.linear.numerics import column_norms, deviation_of_scaled
from arfflin.linear.summary import Summary

MIN_ROWS = 3
"""With two rows, leaving one out gives the same error under every ridge."""
RELATIVE_RIDGES = np.logspace(3, -6, 37)
"""The ridges to try, as multiples of the mean eigenvalue. The first of equal errors wins."""


def is_wide(summary: Summary, has_intercept: bool = True) -> bool:
    """Return whether a linear model of the summary would have more coefficients than rows.

    Constant attributes do not count. Labels without a row do, as each fold has other such labels,
    unless the columns that really vary are fewer than half of the rows.
    """
    layout, rows = summary.layout, summary.weighted_rows
    if summary.few_rows is None or rows < MIN_ROWS:
        return False
    columns = varying = 0
    for index, (attribute, span) in enumerate(zip(layout.attributes, layout.spans, strict=True)):
        if attribute.is_nominal:
            count = int(np.count_nonzero(summary.known_weight[span])) - 1
        else:
            count = int(np.sum(summary.minimum[span] < summary.maximum[span]))
        if count > 0 and index != layout.target_index:
            columns += len(attribute.labels) - 1 if attribute.is_nominal else count
            varying += count
    return columns + has_intercept > rows and 2 * varying > rows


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
    def of(cls, matrix: Floats, ones: Floats | None) -> "_Kernel":
        """Decompose `matrix` (rows, columns), given the intercept's column (rows,) or None."""
        gram = matrix @ matrix.T
        if ones is not None:  # This makes the intercept's direction the last eigenvector.
            gram += np.outer(ones, ones) * (2 * gram.trace() / (ones @ ones))
        values, vectors = np.linalg.eigh(gram)
        kept = slice(None if ones is None else -1)
        return cls(np.maximum(values[kept], 0), vectors[:, kept])

    def dual(self, responses: Floats, ridge: float) -> Floats:
        """Return (XXᵀ + ridge·I)⁻¹Y, of the shape (rows, responses) of `responses`.

        The residuals are `ridge` times the result.
        """
        return self.vectors / (self.values + ridge) @ (self.vectors.T @ responses)

    def best_ridge(self, responses: Floats) -> float:
        """Return the ridge with the least leave-one-out error, rounded to print exactly."""
        ridges = [float(f"{ridge:.2g}") for ridge in RELATIVE_RIDGES * self.values.mean()]
        responses, squares = responses / (np.abs(responses).max() or 1), self.vectors**2
        errors = [
            np.square(self.dual(responses, ridge).T / (squares @ (1 / (self.values + ridge)))).sum()
            for ridge in ridges
        ]
        return ridges[int(np.argmin(errors))]


def solve_wide(designs: Sequence[Design], has_intercept: bool) -> tuple[float, list[Solution]]:
    """Fit ridge regressions on standardised columns, with one ridge for all of `designs`.

    The designs share their terms and differ in the response. Returns the ridge and a solution for
    each design.
    """
    first = designs[0]
    rows = first.summary.few_rows
    assert rows is not None
    ones, matrix = rows[:, 0], first.project(rows)[0]
    responses = np.column_stack([design.project(rows)[1] for design in designs])
    if not has_intercept:
        matrix = matrix + np.outer(ones, first.means)
        responses = responses + np.outer(ones, [design.response_mean for design in designs])
    scales = deviation_of_scaled(matrix, first.summary.weight)
    columns = np.flatnonzero(scales)
    matrix = matrix[:, columns] / scales[columns]
    kernel = _Kernel.of(matrix, ones if has_intercept else None)
    ridge = kernel.best_ridge(responses)
    dual = kernel.dual(responses, ridge)
    centre, solutions = first.means[columns] * has_intercept, []
    for design, dual_coef, response in zip(designs, dual.T, responses.T, strict=True):
        slopes = dual_coef @ matrix / scales[columns]
        inference = Inference(
            rows=len(rows),
            weight=first.summary.weight,
            rank=len(rows),
            has_intercept=has_intercept,
            centre=centre,
            cov_factor=np.full((len(columns) + 1, 1), np.nan),  # No row is left to estimate errors.
            residual_norm=float(column_norms(ridge * dual_coef)),
            total_norm=float(column_norms(response)),
        )
        intercept = design.response_mean * has_intercept - centre @ slopes
        solutions.append(Solution(columns, slopes, float(intercept), inference))
    return ridge, solutions
