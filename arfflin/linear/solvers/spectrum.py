"""The decomposition of the columns along their principal axes, and the ridge that follows from it.

A method keeps some share of the response along each axis, so a whole path costs little more than
one fit. A path is an array of fitted values along the axes, of shape (rank, points).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.problem import Problem
from arfflin.linear.designs.terms import NUMBER
from arfflin.linear.solvers.iterative import (
    generalised_errors,
    held_out_losses,
    solve_sparse,
)
from arfflin.linear.solvers.tuning import GENERALISED, Choice, Curve, choose, log_grid
from arfflin.linear.solvers.wide import EXACT_ROWS, has_few_rows, solve_few_rows

GRAM_NOISE, SVD_NOISE = 1e-13, 1e-28
"""Eigenvalues below this fraction of the largest are rounding noise, by either method."""


@dataclass(frozen=True)
class Spectrum:
    """The singular value decomposition of a matrix (k, columns), without its null space.

    Attributes:
        matrix: The matrix.
        values: The squared singular values, falling, of shape (rank,).
        left: The left singular vectors, of shape (k, rank).
        right: The right ones, of shape (columns, rank), or None if they were not needed.
    """

    matrix: Floats | Centred
    values: Floats
    left: Floats
    right: Floats | None

    @classmethod
    def of(cls, matrix: Floats, is_scaled: bool = True, size: float = 0.0) -> "Spectrum":
        """Decompose `matrix`, from its smaller Gram matrix if its columns are on one scale.

        `size` is the largest eigenvalue of any matrix that this one was computed from.
        """
        if not is_scaled:
            left, singular, right = np.linalg.svd(matrix, full_matrices=False)
            kept = singular**2 > SVD_NOISE * max(size, singular.max(initial=0) ** 2)
            return cls(matrix, singular[kept] ** 2, left[:, kept], right[kept].T)
        is_wide = len(matrix) <= matrix.shape[1]
        values, vectors = eigenpairs(matrix @ matrix.T if is_wide else matrix.T @ matrix, size)
        if is_wide:
            return cls(matrix, values, vectors, None)
        return cls(matrix, values, matrix @ (vectors / np.sqrt(values)), vectors)

    @property
    def scores(self) -> Floats:
        """The rows along the principal axes, of shape (k, rank)."""
        return np.asarray(self.left * np.sqrt(self.values))

    def from_axes(self, coordinates: Floats) -> Floats:
        """Return vectors (columns, n), given their `coordinates` (rank, n) along the axes."""
        if self.right is not None:
            return self.right @ coordinates
        return self.matrix.T @ (self.left / np.sqrt(self.values) @ coordinates)

    def to_axes(self, vectors: Floats) -> Floats:
        """Return the coordinates (rank, n) of `vectors` (columns, n) along the axes."""
        if self.right is not None:
            return self.right.T @ vectors
        return np.asarray((self.left / np.sqrt(self.values)).T @ (self.matrix @ vectors))

    def slopes(self, path: Floats) -> Floats:
        """Return the slopes (columns, points) that give the fitted values `path` (rank, points)."""
        return self.from_axes(path / np.sqrt(self.values)[:, None])

    def residual_squares(self, response: Floats, path: Floats) -> Floats:
        """Return the residual sums of squares (points,) of `response` (k,) along `path`."""
        along = response @ self.left
        outside = np.square(response - self.left @ along).sum()
        return np.asarray(outside + np.square(along[:, None] - path).sum(axis=0))


def eigenpairs(gram: Floats, size: float = 0.0) -> tuple[Floats, Floats]:
    """Return the falling eigenvalues of `gram` that are not noise, and their vectors."""
    values, vectors = np.linalg.eigh(gram)
    order = np.flatnonzero(values > GRAM_NOISE * values.max(initial=size))[::-1]
    return values[order], vectors[:, order]


Method = Callable[[Floats, Floats, Any], tuple[Floats, Floats]]
"""Takes the eigenvalues and the response along the axes, both (rank,), and an option's values
(points,). Returns the path and its degrees of freedom (points,)."""


def error_curve(problem: Problem, spectrum: Spectrum, method: Method, settings: Any) -> Curve:
    """Return the errors of `method` at `settings` (points,), by the inner folds or else by GCV."""
    if problem.folds is None:
        path, df = method(spectrum.values, problem.response @ spectrum.left, settings)
        return Curve.generalised(problem, spectrum.residual_squares(problem.response, path), df)
    losses = np.empty((len(problem.ones), len(settings)))
    for fold in problem.split(spectrum.scores):
        inner = Spectrum.of(fold.matrix, problem.is_standardised, spectrum.values[0])
        slopes = inner.slopes(method(inner.values, fold.response @ inner.left, settings)[0])
        losses[fold.is_tested] = (fold.test_response[:, None] - fold.test_matrix @ slopes) ** 2
    return Curve.of_losses(problem, losses)


def _shrink(values: Floats, along: Floats, ridges: Floats) -> tuple[Floats, Floats]:
    """The `Method` of ridge regression."""
    shares = values[:, None] / (values[:, None] + ridges)
    return shares * along[:, None], shares.sum(axis=0)


def fit_ridge(problem: Problem, ridge: float | None) -> Choice:
    """Minimise Σw·residual² + ridge·Σβ², under the best ridge if `ridge` is None."""
    if isinstance(problem.matrix, Centred):
        return _sparse_ridge(problem, problem.matrix, ridge)
    if ridge and has_few_rows(problem.matrix):
        return Choice(solve_few_rows(problem.matrix, problem.response[:, None], ridge)[:, 0], ridge)
    return _ridge_along_axes(problem, Spectrum.of(problem.matrix, problem.is_standardised), ridge)


def _sparse_ridge(problem: Problem, matrix: Centred, ridge: float | None) -> Choice:
    """Do as `fit_ridge` for a sparse `matrix`. A given `ridge` must be above 0."""
    response = problem.response[:, None]
    if ridge:
        return Choice(solve_sparse(matrix, response, ridge)[:, 0], ridge)
    if not matrix.shape[1]:
        return Choice(np.zeros(0), 0.0)
    if problem.role or (problem.rows > EXACT_ROWS and (problem.columns.labels != NUMBER).any()):
        return _ridge_by_folds(problem, matrix)
    if problem.rows <= EXACT_ROWS:
        return _ridge_along_axes(problem, Spectrum(matrix, *eigenpairs(matrix.gram()), None), None)
    typical = float(np.square(matrix.norms()).sum()) / min(matrix.shape)
    ridges = log_grid(1e4 * typical, 1e-6 * typical, 5)
    errors, krylov = generalised_errors(matrix, response, ridges)
    curve = Curve(errors, errors * np.sqrt(2 / problem.rows), GENERALISED)
    # The path is as far as the Lanczos steps got, and only the chosen ridge is solved in full.
    path = krylov.slopes(ridges)
    best = curve.chosen(problem)
    path[:, best] = solve_sparse(matrix, response, ridges[best])[:, 0]
    return choose(problem, "ridge", ridges, curve, lambda points: path[:, points])


def _ridge_by_folds(problem: Problem, matrix: Centred) -> Choice:
    """Choose by the inner folds, since GCV takes no account of rare labels, nor of groups."""
    ridges = log_grid(100 * problem.weight, 0.01 * problem.weight / problem.rows, 4)
    losses = np.zeros((problem.rows, len(ridges)), order="F")
    for fold in problem.split(matrix):
        losses[fold.is_tested], path = held_out_losses(fold, ridges)
    curve = Curve.of_losses(problem, losses)
    # The path to draw is the last fold's, and only the chosen ridge is solved for all the rows.
    best = curve.chosen(problem)
    path[:, best] = solve_sparse(matrix, problem.response[:, None], ridges[best])[:, 0]
    return choose(problem, "ridge", ridges, curve, lambda points: path[:, points])


def _ridge_along_axes(problem: Problem, spectrum: Spectrum, ridge: float | None) -> Choice:
    values, along = spectrum.values, problem.response @ spectrum.left
    if ridge is not None or not len(values):
        path = _shrink(values, along, np.array([ridge or 0.0]))[0]
        return Choice(spectrum.slopes(path)[:, 0], ridge or 0.0)
    ridges = log_grid(1e3 * values[0], min(1e-3 * values[-1], 1e-6 * values[0]), 5)
    if problem.has_rows and not problem.role:
        curve = _leave_one_out(problem, spectrum.left, along, ridges / (values[:, None] + ridges))
    else:
        curve = error_curve(problem, spectrum, _shrink, ridges)
    path = _shrink(values, along, ridges)[0]
    return choose(problem, "ridge", ridges, curve, lambda points: spectrum.slopes(path[:, points]))


def _leave_one_out(problem: Problem, left: Floats, along: Floats, removed: Floats) -> Curve:
    """Return the exact curve, given the share (rank, points) of each axis that a ridge removes."""
    squares = left**2
    free = 1 - problem.ones**2 / problem.weight - squares.sum(axis=1)
    # Least squares fits some rows exactly, and their rounding errors would swamp a small ridge.
    is_free = free > 1e-7
    outside = (problem.response - left @ along) * is_free
    residuals = outside[:, None] + left @ (removed * along[:, None])
    complements = np.maximum((free * is_free)[:, None] + squares @ removed, 1e-100)
    return Curve.of_losses(problem, (residuals / complements) ** 2, "leave-one-out")
