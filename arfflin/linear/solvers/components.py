"""Principal components and partial least squares, as paths along the axes of `spectrum.py`."""

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.linear.designs.problem import Problem
from arfflin.linear.solvers.spectrum import Method, Spectrum, error_curve
from arfflin.linear.solvers.tuning import Choice, choose

TIED = 1e-9


def principal_components(values: Floats, along: Floats, counts: Integers) -> tuple[Floats, Floats]:
    """The `Method` that keeps the first axes whole.

    Axes of equal variance have no order, so they are kept or left together.
    """
    is_new = np.diff(values, prepend=np.inf) < -TIED * values
    first_tied = np.maximum.accumulate(np.arange(len(values)) * is_new)
    kept = first_tied[:, None] < counts
    return along[:, None] * kept, kept.sum(axis=0)


def partial_least_squares(values: Floats, along: Floats, counts: Integers) -> tuple[Floats, Floats]:
    """The `Method` that projects the response on the Krylov spaces of XXᵀ."""
    most = min(int(counts.max()), len(values))
    basis, path = np.zeros((most, len(values))), np.zeros((most + 1, len(values)))
    found, relative = 0, values / values.max(initial=0)
    while found < most:
        residual = along - path[found]
        if np.linalg.norm(residual) <= 1e-12 * np.linalg.norm(along):
            break
        score = relative * residual
        for _ in range(2):
            score -= (basis[:found] @ score) @ basis[:found]
        basis[found] = score / np.linalg.norm(score)
        path[found + 1] = path[found] + basis[found] * (basis[found] @ residual)
        found += 1
    # The components follow the response, so each costs more than one degree of freedom. With the
    # share q of each axis left in the residuals, their Jacobian is (I - 2·TTᵀ)·diag(q).
    is_clear = np.abs(along) > 1e-9 * np.linalg.norm(along)
    left_over = 1 - np.divide(path[1:], along, out=np.zeros_like(basis), where=is_clear)
    df = len(values) - (left_over * (1 - 2 * np.cumsum(basis**2, axis=0))).sum(axis=1)
    df = np.maximum.accumulate(np.r_[0, np.clip(df, np.arange(1, most + 1), len(values))])
    reached = np.minimum(counts, found)
    return path[reached].T, df[reached]


def fit_components(problem: Problem, method: Method, count: int | None, most: int) -> Choice:
    """Regress on `count` components, or on the best number up to `most` if that is None."""
    spectrum = Spectrum.of(problem.matrix, problem.is_standardised)
    along = problem.response @ spectrum.left
    rank = len(along)
    if count is not None or not rank:
        count = min(count or 0, rank)
        path = method(spectrum.values, along, np.array([count]))[0]
        return Choice(spectrum.slopes(path)[:, 0], count)
    counts = np.arange(min(most, rank) + 1)
    path = method(spectrum.values, along, counts)[0]
    curve = error_curve(problem, spectrum, method, counts)
    return choose(problem, "components", counts, curve, lambda at: spectrum.slopes(path[:, at]))
