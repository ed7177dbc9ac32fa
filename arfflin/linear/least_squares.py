"""The textbook estimator, solved by QR."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.linear.design import Design
from arfflin.linear.inference import Inference
from arfflin.linear.numerics import column_norms

INPUT_PRECISION = 1e-13
"""A column depends on earlier ones if errors of this relative size in the data explain the rest.
It allows for numbers saved with 15 digits, and is far below what NIST's Filip problem needs."""


@dataclass(frozen=True)
class Solution:
    columns: Integers
    """The places, among the design's terms, of those that have a coefficient."""
    coefficients: Floats
    intercept: float
    inference: Inference


@dataclass(frozen=True)
class Penalty:
    """What the estimator asks besides small residuals."""

    ridge: float = 0.0
    intercept: bool = True
    penalize_intercept: bool = False


def solve(design: Design, penalty: Penalty) -> Solution:
    """Minimise Σw·residual² + ridge·Σβ², without the columns that depend on earlier ones."""
    centre = design.means * penalty.intercept
    level = design.response_mean * penalty.intercept
    matrix = np.column_stack([design.ones, design.matrix])
    uncentred = matrix + np.outer(design.ones, np.r_[0, design.means])
    response = design.response + design.ones * (design.response_mean - level)
    data_rows = len(matrix)

    if not penalty.intercept:
        matrix = uncentred * np.r_[0, np.ones(len(centre))]  # A column of zeros is never kept.
    if penalty.ridge:
        extra, wanted = _penalty_rows(penalty, centre, level)
        matrix, response = np.vstack([matrix, extra]), np.r_[response, wanted]

    kept = _independent_columns(matrix, column_norms(uncentred))
    orthogonal, triangle = np.linalg.qr(matrix[:, kept])
    solved = np.linalg.solve(triangle, orthogonal.T @ response)
    residuals = (response - matrix[:, kept] @ solved)[:data_rows]

    cov_factor = np.linalg.inv(triangle)
    if not penalty.intercept:
        kept, solved = np.r_[0, kept], np.r_[0, solved]
        cov_factor = np.vstack([np.zeros(len(triangle)), cov_factor])
    columns = kept[1:] - 1
    inference = Inference(
        rows=design.summary.weighted_rows,
        weight=design.summary.weight,
        rank=len(triangle),
        has_intercept=penalty.intercept,
        centre=centre[columns],
        cov_factor=cov_factor,
        residual_norm=float(column_norms(residuals)),
        total_norm=float(column_norms(response[penalty.intercept : data_rows])),
    )
    intercept = level + solved[0] - centre[columns] @ solved[1:]
    return Solution(columns, solved[1:], float(intercept), inference)


def _penalty_rows(penalty: Penalty, centre: Floats, level: float) -> tuple[Floats, Floats]:
    """Extra rows whose squared residuals are the ridge penalty."""
    rows, wanted = np.eye(len(centre) + 1), np.zeros(len(centre) + 1)
    if penalty.penalize_intercept:  # The first unknown is the height at the centre, not at 0.
        rows[0, 1:], wanted[0] = -centre, -level
    else:
        rows[0, 0] = 0
    return rows * np.sqrt(penalty.ridge), wanted * np.sqrt(penalty.ridge)


def _independent_columns(matrix: Floats, magnitudes: Floats) -> Integers:
    """Walk the columns in order, keeping those that add a direction. `magnitudes` are their
    lengths before centring, which is what rounding errors in the data are relative to."""
    filled = np.flatnonzero(matrix.any(axis=0))
    if _are_clearly_independent(matrix[:, filled], magnitudes[filled]):
        return filled
    room = min(matrix.shape)
    basis = np.zeros((room, len(matrix)))
    recipes = np.zeros((room, room))  # Row i makes basis vector i from the kept columns.
    kept: list[int] = []
    for index, column in enumerate(matrix.T):
        found = len(kept)
        if found == room:
            break
        shares = basis[:found] @ column
        rest = column - shares @ basis[:found]
        rest -= (basis[:found] @ rest) @ basis[:found]
        combination = shares @ recipes[:found, :found]
        noise = magnitudes[index] + np.abs(combination) @ magnitudes[kept]
        length = column_norms(rest)
        if length > INPUT_PRECISION * noise:
            basis[found] = rest / length
            recipes[found, :found], recipes[found, found] = -combination / length, 1 / length
            kept.append(index)
    return np.array(kept, dtype=np.intp)


def _are_clearly_independent(matrix: Floats, magnitudes: Floats) -> bool:
    """The same test for all columns at once, with room to spare. It is the usual case."""
    triangle: Any = np.linalg.qr(matrix, mode="r")
    if (
        len(triangle) < len(magnitudes)
        or (np.abs(triangle.diagonal()) <= INPUT_PRECISION * magnitudes).any()
    ):
        return False
    return bool((magnitudes @ np.abs(np.linalg.inv(triangle)) < 0.01 / INPUT_PRECISION).all())
