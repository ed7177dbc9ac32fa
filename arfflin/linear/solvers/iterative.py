"""Ridge regression of sparse rows, by methods that only multiply vectors by them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.problem import Fold

TOLERANCE = 1e-11
"""The equations are solved to this fraction of their right-hand side."""
MAX_STEPS = 20_000
LEAST_RIDGE = 1e-12
"""On columns of norm 1, this keeps rounding errors from growing where columns are dependent."""
UNEVEN = 1e10
"""Beside a column whose square is this many ridges, a sum over columns would lose the others."""
FIRST_DEPTH, MAX_DEPTH = 8, 300
SIGNS, MAX_PROBES = 5_000, 16
"""The fewer the rows or columns, the more vectors of signs it takes to estimate a trace."""
SETTLED = 1e-4
"""An estimate of the least error is final once more steps change it by less than this share."""
ROUGHLY = 1e-3
"""The same for an error on held-out rows, which is itself less sure."""


def solve_sparse(matrix: Centred, responses: Floats, ridge: float) -> Floats:
    """Return the slopes (columns, n) of `responses` (rows, n) on `matrix`.

    Without a `ridge`, columns that follow from each other share their effect.
    """
    (rows, columns), transpose = matrix.shape, matrix.T
    units = np.abs(responses).max(axis=0, initial=1e-300)
    responses, norms = responses / units, matrix.norms()
    if rows < columns and norms.max() < np.sqrt(UNEVEN * ridge):
        dual = _conjugate_gradients(lambda v: matrix @ (transpose @ v) + ridge * v, responses)
        return np.asarray(transpose @ dual * units)
    scales = np.hypot(norms, np.sqrt(ridge))[:, None]
    scales[scales == 0] = np.inf
    penalties = np.square(np.sqrt(ridge) / scales) if ridge else LEAST_RIDGE

    def normal(vectors: Floats) -> Floats:
        return transpose @ (matrix @ (vectors / scales)) / scales + penalties * vectors

    return np.asarray(_conjugate_gradients(normal, transpose @ responses / scales) / scales * units)


def _dots(first: Floats, second: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", first, second))


def _conjugate_gradients(multiply: Callable[[Floats], Floats], targets: Floats) -> Floats:
    """Solve a positive definite system for each column of `targets` (m, n), all at once."""
    solution, residuals, directions = np.zeros_like(targets), targets.copy(), targets
    squares = _dots(residuals, residuals)
    limits = TOLERANCE**2 * squares
    for _ in range(MAX_STEPS):
        if not (is_open := squares > limits).any():
            return solution
        images = multiply(directions)
        steps = squares * is_open / np.where(is_open, _dots(directions, images), 1)
        solution += steps * directions
        residuals -= steps * images
        previous, squares = np.where(is_open, squares, np.inf), _dots(residuals, residuals)
        directions = residuals + squares / previous * directions
    raise DataError("the regression did not converge; give a larger ridge with -R")


@dataclass(frozen=True)
class Krylov:
    """What some steps of the Lanczos method, from n vectors, tell of the matrix XXᵀ.

    Attributes:
        values: The estimates of its eigenvalues, of shape (n, steps).
        vectors: Their eigenvectors in the basis of the steps, of shape (n, steps, steps).
        norms: The norms of the first vectors, of shape (n,).
        basis: Xᵀ times the basis of the first of those, as a vector (columns,) for each step.
    """

    values: Floats
    vectors: Floats
    norms: Floats
    basis: Sequence[Floats]

    def form(self, ridges: Floats, power: int) -> Floats:
        """Return vᵀ(ridge / (XXᵀ + ridge))^power v for each first vector v, as (n, ridges)."""
        weights = np.square(self.vectors[:, 0] * self.norms[:, None])
        shares = ridges / (self.values[:, :, None] + ridges)
        return np.asarray(np.einsum("ns,nsr->nr", weights, shares**power))

    def slopes(self, ridges: Floats) -> Floats:
        """Return the slopes (columns, ridges) for the very first vector as the response."""
        along = self.norms[0] * self.vectors[0, 0, :, None] / (self.values[0, :, None] + ridges)
        return np.asarray(np.transpose(self.basis) @ (self.vectors[0] @ along))


def _lanczos(matrix: Centred, starts: Floats) -> Iterator[Krylov]:
    """Yield ever deeper decompositions from the vectors `starts` (rows, n)."""
    norms, transpose = np.sqrt(_dots(starts, starts)), matrix.T
    current, previous = starts / np.where(norms, norms, 1), starts * 0
    basis, diagonal, beside, due = [], [], [norms * 0], FIRST_DEPTH
    for depth in range(1, MAX_DEPTH + 1):
        products = transpose @ current
        basis.append(products[:, 0].copy())
        following = matrix @ products - beside[-1] * previous
        diagonal.append(_dots(following, current))
        following -= diagonal[-1] * current
        if depth >= due:
            lower, steps = np.zeros((len(norms), depth, depth)), np.arange(depth)
            lower[:, steps, steps] = np.transpose(diagonal)
            lower[:, steps[1:], steps[:-1]] = np.transpose(beside[1:])
            values, vectors = np.linalg.eigh(lower)
            yield Krylov(np.maximum(values, 0), vectors, norms, basis[:])
            due = min(depth + max(3, depth // 4), MAX_DEPTH)
        beside.append(np.sqrt(_dots(following, following)))
        previous, current = current, following / np.where(beside[-1], beside[-1], 1)


def held_out_losses(fold: Fold, ridges: Floats) -> tuple[Floats, Floats]:
    """Return the squared errors (test rows, ridges) and the slopes (columns, ridges) of a `fold`.

    One run of the Lanczos method gives the slopes under every ridge. It ends once the least error
    has settled, so ridges far below the best look a little better than they are.
    """
    last = np.full(len(ridges), np.inf)
    for krylov in _lanczos(fold.matrix, fold.response[:, None]):
        slopes = krylov.slopes(ridges)
        losses = (fold.test_response[:, None] - fold.test_matrix @ slopes) ** 2
        errors = losses.sum(axis=0)
        if (np.abs(errors - last) <= ROUGHLY * errors)[: int(errors.argmin()) + 2].all():
            break
        last = errors
    return losses, slopes


def generalised_errors(
    matrix: Centred, responses: Floats, ridges: Floats, has_intercept: bool = True
) -> tuple[Floats, Krylov]:
    """Return the generalised cross-validation error (ridges,), summed over `responses` (rows, n).

    One run of the Lanczos method gives the residuals under every ridge, and one from fixed vectors
    of random signs gives the degrees of freedom, as in Hutchinson's estimate of a trace.
    """
    rows, ones = len(responses), matrix.ones
    probes = min(-(-SIGNS // min(matrix.shape)), MAX_PROBES)
    signs = np.random.default_rng(0).choice([-1.0, 1.0], (rows, probes))
    signs -= has_intercept * np.outer(ones, ones @ signs) / (ones @ ones)
    last = np.full(len(ridges), np.inf)
    for krylov in _lanczos(matrix, np.column_stack([responses, signs])):
        free = krylov.form(ridges, 1)[-probes:].mean(axis=0) / rows
        errors = krylov.form(ridges, 2)[:-probes].sum(axis=0) / (ones @ ones) / free**2
        near = slice(int(errors.argmin()) + 2)
        if (np.abs(errors - last) <= SETTLED * errors)[near].all():
            break
        last = errors
    return errors, krylov
