"""Ordinary least squares and ridge regression, solved by QR decomposition."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.linear.designs.design import Design, Outline
from arfflin.linear.statistics.inference import Inference
from arfflin.numerics.scaling import column_norms

INPUT_PRECISION = 1e-13
"""A column depends on earlier ones if errors of this relative size in the data explain the rest.
It allows for numbers saved with 15 digits, and is far below what NIST's Filip problem needs."""
SLIGHT = 0.1
"""A column differs only slightly from earlier ones if they leave less than this share of it."""


@dataclass(frozen=True)
class Solution:
    """The result of fitting a `Design`.

    Attributes:
        columns: The indices of the design's terms that have a coefficient, of shape (kept,).
        coefficients: The slopes of those terms, of shape (kept,).
        intercept: The fitted value where every term is 0.
        inference: The covariance and goodness of fit.
    """

    columns: Integers
    coefficients: Floats
    intercept: float
    inference: Inference


@dataclass(frozen=True)
class Penalty:
    """The settings of a least-squares fit.

    Attributes:
        ridge: The weight of the sum of squared coefficients in the loss.
        intercept: Whether to fit an intercept.
        penalize_intercept: Whether the ridge shrinks the intercept too.
    """

    ridge: float = 0.0
    intercept: bool = True
    penalize_intercept: bool = False


def without_covariance(
    design: Outline,
    columns: Integers,
    slopes: Floats,
    intercept: float,
    errors: tuple[Floats, Floats],
    reason: str,
    has_intercept: bool = True,
) -> Solution:
    """Return a solution that has no standard errors, for the `reason` given.

    `errors` are the weighted residuals, and the weighted response that they are part of.
    """
    inference = Inference(
        rows=design.summary.weighted_rows,
        weight=design.summary.weight,
        rank=len(columns) + has_intercept,
        has_intercept=has_intercept,
        centre=design.means[columns] * has_intercept,
        cov_factor=np.full((len(columns) + 1, 1), np.nan),
        residual_norm=float(column_norms(errors[0])),
        total_norm=float(column_norms(errors[1])),
        not_computed=reason,
    )
    return Solution(columns, slopes, float(intercept), inference)


def solve(design: Design, penalty: Penalty) -> Solution:
    """Return the solution that minimises Σw·residual² + ridge·Σβ² for `design`.

    Columns that depend linearly on earlier ones are left out.
    """
    centre = design.means * penalty.intercept
    response_centre = design.response_mean * penalty.intercept
    matrix = np.column_stack([design.ones, design.matrix])
    uncentred = matrix + np.outer(design.ones, np.r_[0, design.means])
    response = design.response + design.ones * (design.response_mean - response_centre)
    data_rows = len(matrix)

    if not penalty.intercept:
        matrix = uncentred * np.r_[0, np.ones(len(centre))]  # A column of zeros is never kept.
    if penalty.ridge:
        penalty_rows, penalty_response = _penalty_rows(penalty, centre, response_centre)
        matrix, response = np.vstack([matrix, penalty_rows]), np.r_[response, penalty_response]
    else:
        matrix[:, 1 + design.stand_in_references] = 0

    kept: Integers = np.flatnonzero(matrix.any(axis=0))
    magnitudes = column_norms(uncentred)
    r, along = triangular(matrix[:, kept], response)
    if (cov_factor := clear_inverse(r, magnitudes[kept])) is None:
        kept = independent_columns(matrix, magnitudes)
        r, along = triangular(matrix[:, kept], response)
    if not penalty.ridge and len(spurious := _told_apart_by_filling(design, uncentred, kept, r)):
        kept, cov_factor = np.setdiff1d(kept, spurious), None
        r, along = triangular(matrix[:, kept], response)
    parameters = np.linalg.solve(r, along)
    residuals = (response - matrix[:, kept] @ parameters)[:data_rows]

    cov_factor = np.linalg.inv(r) if cov_factor is None else cov_factor
    if not penalty.intercept:
        kept, parameters = np.r_[0, kept], np.r_[0, parameters]
        cov_factor = np.vstack([np.zeros(len(r)), cov_factor])
    columns = kept[1:] - 1
    inference = Inference(
        rows=design.summary.weighted_rows,
        weight=design.summary.weight,
        rank=len(r),
        has_intercept=penalty.intercept,
        centre=centre[columns],
        cov_factor=cov_factor,
        residual_norm=float(column_norms(residuals)),
        total_norm=float(column_norms(response[penalty.intercept : data_rows])),
    )
    intercept = response_centre + parameters[0] - centre[columns] @ parameters[1:]
    return Solution(columns, parameters[1:], float(intercept), inference)


def _told_apart_by_filling(
    design: Design, uncentred: Floats, kept: Integers, r: Floats
) -> Integers:
    """Return those of the `kept` columns that follow from earlier ones but for the filled values.

    Two labels that share their only row differ just by the small means that fill their missing
    cells. Fitting that difference gives huge coefficients that cancel, until a new row has one
    label alone. `r` is the factor of the kept columns of `uncentred` (k, 1 + terms).
    """
    is_slight = np.abs(r.diagonal()) < SLIGHT * column_norms(r)
    if (
        not is_slight.any()
        or not (missing := design.missing_indicators(design.summary.factor)).size
    ):
        return kept[:0]
    columns = np.column_stack([missing, uncentred[:, kept]])
    independent = independent_columns(columns, column_norms(columns)) - missing.shape[1]
    is_slight[independent[independent >= 0]] = False
    return kept[is_slight]


def _penalty_rows(
    penalty: Penalty, centre: Floats, response_centre: float
) -> tuple[Floats, Floats]:
    """Return rows (p, p) and their response (p,) whose squared residuals are the ridge penalty.

    p counts the intercept and the terms.
    """
    rows, response = np.eye(len(centre) + 1), np.zeros(len(centre) + 1)
    if penalty.penalize_intercept:  # The first parameter is the centred intercept.
        rows[0, 1:], response[0] = -centre, -response_centre
    else:
        rows[0, 0] = 0
    return rows * np.sqrt(penalty.ridge), response * np.sqrt(penalty.ridge)


def independent_columns(matrix: Floats, magnitudes: Floats) -> Integers:
    """Return the indices of the columns of `matrix` that do not depend on earlier ones.

    It uses Gram-Schmidt orthogonalisation. `magnitudes`, of shape (columns,), are the norms before
    centring, to which the rounding errors in the data are relative.
    """
    max_rank = min(matrix.shape)
    basis = np.zeros((max_rank, len(matrix)))
    r_inverse = np.zeros((max_rank, max_rank))  # Row i makes basis vector i from the kept columns.
    kept: list[int] = []
    for index, column in enumerate(matrix.T):
        rank = len(kept)
        if rank == max_rank:
            break
        projection = basis[:rank] @ column
        residual = column - projection @ basis[:rank]
        residual -= (basis[:rank] @ residual) @ basis[:rank]
        combination = projection @ r_inverse[:rank, :rank]
        noise = magnitudes[index] + np.abs(combination) @ magnitudes[kept]
        norm = column_norms(residual)
        if norm > INPUT_PRECISION * noise:
            basis[rank] = residual / norm
            r_inverse[rank, :rank], r_inverse[rank, rank] = -combination / norm, 1 / norm
            kept.append(index)
    return np.array(kept, dtype=np.intp)


def triangular(matrix: Floats, response: Floats) -> tuple[Floats, Floats]:
    """Return R and Qᵀ·`response`, where Q·R is `matrix` (k, p). Q itself is never made."""
    both: Any = np.linalg.qr(np.column_stack([matrix, response]), mode="r")[: matrix.shape[1]]
    return both[:, :-1], both[:, -1]


def clear_inverse(r: Floats, magnitudes: Floats) -> Floats | None:
    """Return the inverse of the factor `r`, if its columns are independent by a wide margin.

    That is the usual case, which then needs no `independent_columns`.
    """
    if len(r) < len(magnitudes) or (np.abs(r.diagonal()) <= INPUT_PRECISION * magnitudes).any():
        return None
    inverse = np.linalg.inv(r)
    return inverse if (magnitudes @ np.abs(inverse) < 0.01 / INPUT_PRECISION).all() else None
