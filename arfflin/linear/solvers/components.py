"""Principal components and partial least squares, as paths along the axes of `spectrum.py`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.problem import Problem
from arfflin.linear.solvers.spectrum import Method, Spectrum, eigenpairs, error_curve
from arfflin.linear.solvers.tuning import Choice, Curve, choose
from arfflin.linear.summaries.layout import HELD_ROWS

TIED = 1e-9
MAX_COUNTS = 200
"""The folds of a sparse matrix test at most so many numbers of principal components."""


def principal_components(values: Floats, along: Floats, counts: Integers) -> tuple[Floats, Any]:
    """The `Method` that keeps the first axes whole.

    Axes of equal variance have no order, so they are kept or left together.
    """
    kept = _with_ties(values, counts)
    return along[:, None] * (np.arange(len(values))[:, None] < kept), kept


def _with_ties(values: Floats, counts: Integers) -> Integers:
    """Return `counts` (points,) of the falling `values`, raised to take in any that are tied."""
    is_new = np.diff(values, prepend=np.inf) < -TIED * values
    return np.maximum.accumulate(np.arange(len(values)) * is_new).searchsorted(counts)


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


def _fit_dense(problem: Problem, method: Method, count: int | None, most: int) -> Choice:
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


def fit_pcr(problem: Problem, count: int | None) -> Choice:
    """Regress on `count` principal components, or on the best number if that is None."""
    if not isinstance(problem.matrix, Centred):
        return _fit_dense(problem, principal_components, count, problem.rows)
    values, path, explained = _sparse_pcr(problem.matrix, problem.response)
    rank = len(values)
    if count is not None or not rank:
        count = min(count or 0, rank)
        return Choice(path[:, count], count)
    if problem.role or problem.rows <= max(HELD_ROWS, 2 * len(path)):
        counts = np.unique(np.geomspace(1, rank + 1, MAX_COUNTS).round().astype(np.intp)) - 1
        curve = _sparse_curve(problem, lambda x, y: _sparse_pcr(x, y)[1], counts)
    else:  # Each fold would cost another decomposition.
        counts = np.arange(rank + 1)
        squares = np.maximum(problem.response @ problem.response - explained, 0)
        curve = Curve.generalised(problem, squares, _with_ties(values, counts).astype(float))
    return choose(problem, "components", counts, curve, lambda at: path[:, counts[at]])


def fit_pls(problem: Problem, count: int | None, most: int) -> Choice:
    """Regress on `count` components of PLS, or on the best number up to `most` if that is None."""
    if not isinstance(problem.matrix, Centred):
        return _fit_dense(problem, partial_least_squares, count, most)
    path = _sparse_pls(problem.matrix, problem.response, most if count is None else count)
    counts = np.arange(path.shape[1])
    if count is not None or len(counts) == 1:
        return Choice(path[:, -1], int(counts[-1]))
    curve = _sparse_curve(problem, lambda x, y: _sparse_pls(x, y, most), counts)
    return choose(problem, "components", counts, curve, lambda at: path[:, at])


def _sparse_curve(
    problem: Problem, path_of: Callable[[Centred, Floats], Floats], counts: Integers
) -> Curve:
    """Return the errors of the inner folds at `counts` (points,).

    `path_of` gives the slopes of a matrix and a response under 0, 1, 2... components, as columns.
    """
    losses = np.zeros((problem.rows, len(counts)))
    for fold in problem.split(problem.matrix):
        path = path_of(fold.matrix, fold.response)
        slopes = path[:, np.minimum(counts, path.shape[1] - 1)]
        losses[fold.is_tested] = (fold.test_response[:, None] - fold.test_matrix @ slopes) ** 2
    return Curve.of_losses(problem, losses)


def _sparse_pcr(matrix: Centred, response: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the eigenvalues (rank,), and what 0 to all of their components give.

    That is the slopes (columns, rank + 1), and the explained sums of squares (rank + 1,).
    """
    if matrix.shape[0] < matrix.shape[1]:
        values, left = eigenpairs(matrix.gram())
        axes = matrix.T @ (left / np.sqrt(values))
    else:
        values, axes = eigenpairs(matrix.T.gram())
    products = (matrix.T @ response) @ axes
    path = np.zeros((len(axes), len(values) + 1))
    np.cumsum(axes * (products / values), axis=1, out=path[:, 1:])
    kept = _with_ties(values, np.arange(len(values) + 1))
    return values, path[:, kept], np.r_[0, np.cumsum(products**2 / values)][kept]


def _sparse_pls(matrix: Centred, response: Floats, most: int) -> Floats:
    """Return the slopes (columns, 1 + found) under 0 to `most` components, or as many as exist.

    They are the steps of conjugate gradients toward least squares. Each gradient is made orthogonal
    to the earlier ones again, or rounding would bring the same components back.
    """
    transpose, most = matrix.T, min(most, *matrix.shape)
    basis, path = np.zeros((most, matrix.shape[1])), [np.zeros(matrix.shape[1])]
    residual, direction, previous = response, path[0], np.inf
    noise = 1e-13 * np.linalg.norm(response) * matrix.norms().max(initial=0)
    for found in range(most):
        gradient = transpose @ residual
        for _ in range(2):
            gradient -= (basis[:found] @ gradient) @ basis[:found]
        if (size := float(np.linalg.norm(gradient))) <= noise:
            break
        basis[found] = gradient / size
        direction, previous = gradient + (size / previous) ** 2 * direction, size
        score = matrix @ direction
        step = score @ residual / (score @ score)
        path.append(path[-1] + step * direction)
        residual = residual - step * score
    return np.column_stack(path)
