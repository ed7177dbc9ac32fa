"""Weka's elimination, which drops constant and collinear columns and then uses AIC.

The criterion is Akaike's (1974), and the M5 method is that of Wang and Witten (1997). `batch.py`
has the same rules for many small problems, and says why; a change here must be made there too.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import UsageError
from arfflin.linear.designs.design import Design
from arfflin.linear.elimination.grouped import GroupedFit, residual_function
from arfflin.linear.solvers.grouped import GroupedDesign
from arfflin.linear.solvers.least_squares import Solution, without_covariance
from arfflin.linear.solvers.ridge import DroppableFit, RidgeFit, WideFit
from arfflin.linear.solvers.wide import NO_ROWS_LEFT, has_few_rows
from arfflin.linear.statistics.inference import Inference
from arfflin.linear.summaries.layout import MAX_WIDTH
from arfflin.numerics.distributions import f_tail
from arfflin.numerics.scaling import column_norms, deviation_of_scaled, stable_argmin

AnyDesign = Design | GroupedDesign

COLLINEAR_LIMIT = 1.5
"""A standardised coefficient above this marks a column as collinear."""

HARMFUL_RATIO, HARMFUL_P = 1.1, 0.001
"""Dropping those columns clearly hurts if it raises the estimated error on new rows by this factor,
and an F test gives a p-value below this one."""
ERROR_FLOOR = 1e-26
"""Errors below this fraction of the total are a perfect fit, and equal."""


class Method(IntEnum):
    """How backward elimination picks a column, numbered as in Weka.

    `M5` tries the smallest standardised coefficient, `GREEDY` tries the column whose removal adds
    the least error, and `NONE` keeps all columns.
    """

    M5 = 0
    NONE = 1
    GREEDY = 2


@dataclass(frozen=True)
class Elimination:
    """A fit after variable selection.

    Attributes:
        solution: The fit of the columns that were kept.
        collinear: The indices of the design's terms that were dropped as collinear.
        unhelpful: The indices of those that were dropped by AIC.
    """

    solution: Solution
    collinear: Integers
    unhelpful: Integers


def select(design: AnyDesign, ridge: float, method: Method, drop_collinear: bool) -> Elimination:
    """Choose columns of `design` by `method`, and return their ridge fit and the dropped ones."""
    varying = np.flatnonzero(~design.is_constant)
    if design.response_is_constant:
        # A class that is 0 throughout fits with no error at all, so Weka finds nothing to drop.
        kept, dropped = np.split(varying, [len(varying) if design.response_mean == 0 else 0])
        return Elimination(solve_ridge(design, kept, ridge), varying[:0], dropped)
    fit = _standardised_fit(design, varying, ridge, method is Method.GREEDY)
    independent = _without_collinear(design, varying, fit) if drop_collinear else fit
    chosen = independent
    if method is not Method.NONE:
        chosen = _eliminate_by_aic(design, varying, independent, method)
    return Elimination(
        solve_ridge(design, varying[chosen.kept], ridge, fit if chosen is fit else None),
        collinear=varying[~independent.kept],
        unhelpful=varying[independent.kept & ~chosen.kept],
    )


def _response_scale(design: AnyDesign) -> float:
    """Return the standard deviation of the response, or 1 if that is 0."""
    design = design.inner if isinstance(design, GroupedDesign) else design
    return float(deviation_of_scaled(design.response[1:], design.summary.weight)) or 1.0


def _standardised_fit(
    design: AnyDesign, columns: Integers, ridge: float, is_greedy: bool = False
) -> DroppableFit:
    """Return the ridge fit of the standardised response on the standardised `columns`."""
    if isinstance(design, GroupedDesign):
        return GroupedFit.solve(design, columns, _response_scale(design))
    matrix = design.matrix[1:, columns] / design.deviations[columns]
    if is_greedy and len(columns) > MAX_WIDTH:
        raise UsageError(f"greedy selection takes at most {MAX_WIDTH:,} columns; use -S 0 or -S 1")
    kind = WideFit if has_few_rows(matrix) and not is_greedy else RidgeFit
    return kind.solve(matrix, design.response[1:] / _response_scale(design), ridge)


def solve_ridge(
    design: AnyDesign, columns: Integers, ridge: float, fit: DroppableFit | None = None
) -> Solution:
    """Return Weka's ridge fit of the terms at the indices `columns`, in their own units.

    `fit` is their standardised fit, if the caller already has it.
    """
    if isinstance(design, GroupedDesign):
        return design.solve_ordered(columns)
    fit = fit or _standardised_fit(design, columns, ridge)
    deviations, means = design.deviations[columns], design.means[columns]
    coefficients = fit.coefficients * _response_scale(design) / deviations + 0.0  # Not -0.
    residuals = design.response[1:] - design.matrix[1:, columns] @ coefficients
    intercept = float(design.response_mean - means @ coefficients)
    if not isinstance(fit, RidgeFit):
        errors = residuals, design.response[1:]
        return without_covariance(design, columns, coefficients, intercept, errors, NO_ROWS_LEFT)
    cov_factor = np.zeros((len(columns) + 1, len(columns) + 1))
    cov_factor[0, 0] = 1 / np.sqrt(design.summary.weight)
    cov_factor[1:, 1:] = fit.plain_cov_factor / deviations[:, None]
    inference = Inference(
        rows=design.summary.weighted_rows,
        weight=design.summary.weight,
        rank=fit.rank + 1,
        has_intercept=True,
        centre=means,
        cov_factor=cov_factor,
        residual_norm=float(column_norms(residuals)),
        total_norm=float(column_norms(design.response[1:])),
    )
    return Solution(columns, coefficients, intercept, inference)


def _first_twin(design: AnyDesign, columns: Integers, fit: DroppableFit, chosen: int) -> int:
    """Return the first kept column that equals the `chosen` one, through labels without rows.

    Their coefficients are equal on paper, so rounding must not decide which is dropped.
    """
    owners, means, term, first = design.table.owners, design.means, columns[chosen], chosen
    for other in range(chosen - 1, -1, -1):
        if means[columns[other]] != means[term] or owners[columns[other]] != owners[term]:
            break
        first = other if fit.kept[other] and owners[term] in design.table.orders else first
    return first


def _without_collinear(design: AnyDesign, columns: Integers, fit: DroppableFit) -> DroppableFit:
    """Drop the column with the largest coefficient until none exceeds `COLLINEAR_LIMIT`."""
    while np.abs(fit.coefficients).max(initial=0) > COLLINEAR_LIMIT:
        fit = fit.without(
            _first_twin(design, columns, fit, stable_argmin(-np.abs(fit.coefficients)))
        )
    return fit


def _eliminate_by_aic(
    design: AnyDesign, columns: Integers, fit: DroppableFit, method: Method
) -> DroppableFit:
    """Drop one column after another from `fit`, as long as Weka's AIC improves."""
    errors = _error_function(design, columns)
    full_error = errors(fit.coefficients)
    df = design.summary.rows - fit.kept.sum() - 1
    score = float(df)
    while len(kept := fit.kept.nonzero()[0]):
        if method is Method.M5:
            weakest = stable_argmin(np.abs(fit.coefficients[kept]))
        else:
            assert isinstance(fit, RidgeFit)
            weakest = stable_argmin(errors(fit.coefficients_without_each()) * np.sign(df))
        smaller = fit.without(_first_twin(design, columns, fit, kept[weakest]))
        smaller_score = errors(smaller.coefficients) / full_error * df
        if smaller_score - 2 >= score:  # Each column costs 2.
            break
        fit, score = smaller, smaller_score
    return fit


def _error_function(design: AnyDesign, columns: Integers) -> Callable[[Floats], Any]:
    """Return a function from standardised coefficients to the unweighted sum of squared errors.

    Unless the design is grouped, it also takes several fits (columns, fits), and returns (fits,).
    """
    scale = _response_scale(design)
    if isinstance(design, GroupedDesign):
        residuals = residual_function(design, columns, scale)
    else:
        matrix, response = design.unweighted()
        matrix, response = matrix[:, columns] / design.deviations[columns], response / scale

        def residuals(coefficients: Floats) -> Floats:
            return response - (matrix @ coefficients).T

    floor = ERROR_FLOOR * np.square(residuals(np.zeros(len(columns)))).sum()
    return lambda coefficients: np.maximum(np.square(residuals(coefficients)).sum(axis=-1), floor)


def dropping_collinear_hurts(design: AnyDesign, selection: Elimination, ridge: float) -> bool:
    """Return whether dropping the collinear columns made the model clearly worse.

    The model of `selection` is compared with that of all columns, by generalised cross-validation
    and by an F test.
    """
    if not len(selection.collinear):
        return False
    small = selection.solution.inference
    full = solve_ridge(design, np.flatnonzero(~design.is_constant), ridge).inference
    return not small.is_perfect and is_clearly_worse(
        small.residual_norm, small.residual_df, full.residual_norm, full.residual_df
    )


def is_clearly_worse(small_norm: float, small_df: int, full_norm: float, full_df: int) -> bool:
    """Compare two nested models by the norms of their residuals and their degrees of freedom."""
    if not full_df or small_norm / small_df <= HARMFUL_RATIO * full_norm / full_df:
        return False
    extra_df = max(small_df - full_df, 1)
    excess = small_norm / full_norm if full_norm else np.inf
    return f_tail((excess * excess - 1) * full_df / extra_df, extra_df, full_df) < HARMFUL_P
