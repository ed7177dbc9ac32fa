"""Error curves along a path of models, and the record of the choice that was made from one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.records import Record
from arfflin.linear.designs.problem import Problem
from arfflin.numerics.scaling import stable_argmin

MAX_POINTS, MAX_TERMS = 80, 20
"""A path is stored with at most so many values and terms."""
GENERALISED = "generalised cross-validation"
NOISE = 1e-18
"""Squared errors below this fraction of the largest are all as good as 0."""


class TuningPath(Record):
    """The values that a learner tried for one of its options, from the simplest model on.

    Attributes:
        parameter: The name of the option.
        values: Its values, of shape (points,).
        chosen: The value that the model has.
        terms: The names of the terms that matter most.
        coefficients: Their slopes times their standard deviations, of shape (points, terms).
        errors, standard_errors: The estimated error on new rows, each of shape (points,).
        measure: What the errors are.
        method: How they were estimated.
        is_logarithmic: Whether the values are evenly spaced in their logarithms.
        prefers_simple: Whether the choice is by the one-standard-error rule.
    """

    parameter: str
    values: Floats | Integers
    chosen: float
    terms: tuple[str, ...]
    coefficients: Floats
    errors: Floats
    standard_errors: Floats
    measure: str
    method: str
    is_logarithmic: bool = False
    prefers_simple: bool = False

    def as_dict(self) -> dict[str, Any]:
        """Return the error curve for JSON."""
        return {
            "parameter": self.parameter,
            "chosen": self.chosen,
            "method": self.method,
            "one_standard_error": self.prefers_simple,
            "measure": self.measure,
            "values": self.values.tolist(),
            "errors": self.errors.tolist(),
            "standard_errors": self.standard_errors.tolist(),
        }


@dataclass(frozen=True)
class Curve:
    """Estimated mean squared errors and their standard errors, each of shape (points,)."""

    errors: Floats
    standard_errors: Floats
    method: str

    @classmethod
    def of_losses(cls, problem: Problem, losses: Floats, method: str = "") -> "Curve":
        """Return the curve of each held-out row's weighted loss, of shape (rows, points).

        `method` names the way in which the rows were held out, unless that is by the inner folds.
        """
        if problem.prefers_simple and not method:
            return cls._of_folds(problem, losses)
        losses, weights = map(problem.independent_sums, (losses, problem.ones**2))
        errors = losses.sum(axis=0) / weights.sum()
        deviations = (losses - np.outer(weights, errors)) / (errors.max() or 1)
        spread = np.linalg.norm(deviations / weights.sum(), axis=0) * errors.max()
        spread *= np.sqrt(len(losses) / max(len(losses) - 1, 1))
        return cls(errors, spread, method or problem.method)

    @classmethod
    def _of_folds(cls, problem: Problem, losses: Floats) -> "Curve":
        """Return the curve with glmnet's standard errors, from the spread of the folds' errors.

        Unlike the spread of single rows, that holds for rows that depend on each other.
        """
        assert problem.folds is not None
        folds = np.unique(problem.folds[problem.folds >= problem.untested])
        members = problem.folds == folds[:, None]
        weights = members @ problem.ones**2
        means = members @ losses / weights[:, None]
        errors = np.average(means, axis=0, weights=weights)
        variances = np.average((means - errors) ** 2, axis=0, weights=weights)
        return cls(errors, np.sqrt(variances / max(len(folds) - 1, 1)), problem.method)

    @classmethod
    def generalised(cls, problem: Problem, squares: Floats, df: Floats) -> "Curve":
        """Return the GCV curve, from residual sums of `squares` and the slopes' `df` (points,).

        Its standard errors are those of normal residuals.
        """
        left = np.maximum(problem.rows - 1 - df, 1e-9) / problem.rows
        errors = squares / problem.weight / left**2
        return cls(errors, errors * np.sqrt(2 / problem.rows), GENERALISED)

    @property
    def best(self) -> int:
        """The index of the least error. Of equal errors the first wins."""
        return stable_argmin(np.maximum(self.errors, NOISE * self.errors.max()))

    def chosen(self, problem: Problem) -> int:
        """Return the index of the value that `problem` asks for. The simplest model is first."""
        best = self.best
        if not problem.prefers_simple:
            return best
        return int(np.argmax(self.errors <= self.errors[best] + self.standard_errors[best]))


@dataclass(frozen=True)
class Choice:
    """The `slopes` (columns,) for a problem's scaled columns, at the `value` of an option."""

    slopes: Floats
    value: float
    path: TuningPath | None = None


def choose(
    problem: Problem,
    parameter: str,
    values: Floats | Integers,
    curve: Curve,
    slopes_at: Callable[[Integers], Floats],
) -> Choice:
    """Return the best of `values` (points,) by `curve`, with a bounded record of the path.

    `slopes_at` gives the slopes, of shape (columns, indices), at some indices of `values`.
    """
    best = curve.chosen(problem)
    points = np.arange(len(values))
    if len(points) > MAX_POINTS:
        points = np.linspace(0, len(values) - 1, MAX_POINTS).round().astype(np.intp)
        points[np.abs(points - best).argmin()] = best
    slopes, position = slopes_at(points), int(np.searchsorted(points, best))
    sizes = problem.columns.deviations / problem.scales
    # Terms that are 0 in the chosen model are ranked by the path's end.
    importance = (np.abs(slopes[:, position]) + 1e-9 * np.abs(slopes[:, -1])) * sizes
    terms = np.argsort(-importance, kind="stable")[: min(MAX_TERMS, np.count_nonzero(importance))]
    rmse = np.sqrt(curve.errors[points])
    path = TuningPath(
        parameter=parameter,
        values=values[points],
        chosen=values[best].item(),
        terms=tuple(problem.columns.names[index] for index in terms),
        coefficients=slopes[terms].T * sizes[terms] * problem.unit,
        errors=rmse * problem.unit,
        standard_errors=curve.standard_errors[points] / np.where(rmse, 2 * rmse, 1) * problem.unit,
        measure="root mean squared error",
        method=curve.method,
        is_logarithmic=values.dtype.kind == "f",
        prefers_simple=problem.prefers_simple,
    )
    return Choice(slopes[:, position], path.chosen, path)


def log_grid(high: float, low: float, per_decade: int) -> Floats:
    """Return falling values that cover `high` to `low`, rounded so that they print exactly.

    They are taken from one fixed scale, so that rounding in the limits does not move them.
    """
    top, bottom = np.log10([high, low]) * per_decade + 1e-6
    steps = np.arange(np.ceil(top), np.floor(bottom) - 1, -1)
    return np.array([float(f"{value:.2g}") for value in 10 ** (steps / per_decade)])
