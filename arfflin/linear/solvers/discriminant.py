"""Linear discriminant analysis, with a covariance that may be shrunk toward the identity."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.problem import Problem
from arfflin.linear.solvers.iterative import solve_sparse
from arfflin.linear.solvers.spectrum import Spectrum
from arfflin.linear.solvers.tuning import Curve, TuningPath
from arfflin.linear.summaries.layout import HELD_ROWS
from arfflin.numerics.information import softmax

SHRINKAGES = np.array([1, 0.9, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01, 0.003, 0.001, 0])
AMPLE_ROWS = 10
"""A factor of so many rows for each column needs no shrinkage."""
LEAST_SHRINKAGE = 1e-7
"""A sparse matrix is shrunk by this much at least, as its labels make the covariance singular."""


@dataclass(frozen=True)
class NormalClasses:
    """Normal distributions that share one covariance.

    Attributes:
        shares: The classes' shares of the weight, of shape (classes,).
        means: Their means, of shape (columns, classes).
        within: The spectrum of the covariance within the classes.
        along: The means along its axes, of shape (rank, classes).
        outside: The rest of the means, of shape (columns, classes).
        variance: The mean variance of a column within the classes.
    """

    shares: Floats
    means: Floats
    within: Spectrum
    along: Floats
    outside: Floats
    variance: float

    @classmethod
    def of(cls, matrix: Floats, classes: Floats, width: int) -> "NormalClasses":
        """Fit the weighted `matrix` (k, n) and indicators `classes` (k, classes).

        The matrix holds `width` standardised columns, or a rotation of them.
        """
        sizes = np.square(classes).sum(axis=0)
        means = matrix.T @ classes / np.where(sizes > 0, sizes, 1)
        within = Spectrum.of((matrix - classes @ means.T) / np.sqrt(sizes.sum()), size=1.0)
        along = within.to_axes(means)
        variance = float(within.values.sum()) / max(width, 1) or 1.0
        outside = means - within.from_axes(along)
        return cls(sizes / sizes.sum(), means, within, along, outside, variance)

    def discriminants(self, shrinkage: float) -> tuple[Floats, Floats]:
        """Return the slopes (columns, classes) and offsets (classes,) of the log probabilities.

        Without shrinkage, directions that do not vary within the classes are left out.
        """
        floor = shrinkage * self.variance
        variances = (1 - shrinkage) * self.within.values + floor
        slopes = self.within.from_axes(self.along / variances[:, None])
        if shrinkage:
            slopes += self.outside / floor
        return slopes, _offsets(self.shares, self.means, slopes)


class SparseClasses:
    """The same as `NormalClasses` for a sparse matrix, whose covariance is never formed."""

    def __init__(self, matrix: Centred, classes: Floats) -> None:
        """Fit the weighted `matrix` (k, columns) and indicators `classes` (k, classes)."""
        sizes = np.square(classes).sum(axis=0)
        self._matrix, self._weight = matrix, sizes.sum()
        self._responses = classes / np.where(sizes > 0, sizes, 1)
        self.shares, self.means = sizes / sizes.sum(), matrix.T @ self._responses
        total = np.square(matrix.norms()).sum() / self._weight
        within = total - np.square(self.means).sum(axis=0) @ self.shares
        self.variance = within / matrix.shape[1] if within > 1e-12 * total else 1.0

    def discriminants(self, shrinkage: float) -> tuple[Floats, Floats]:
        """Return the slopes (columns, classes) and offsets (classes,) of the log probabilities.

        A ridge regression of the classes inverts the total covariance, and Woodbury's identity
        then takes away the part between the classes.
        """
        if shrinkage == 1 or not len(self.means):
            slopes = self.means / self.variance
            return slopes, _offsets(self.shares, self.means, slopes)
        ridge = max(shrinkage, LEAST_SHRINKAGE) * self.variance / (1 - shrinkage)
        # The means sum to 0 by their shares, so the largest class follows from the others.
        largest = self.shares.argmax()
        others = np.flatnonzero(np.arange(len(self.shares)) != largest)
        total = np.zeros_like(self.means)
        if len(others):
            responses = self._responses[:, others] * self._weight
            total[:, others] = solve_sparse(self._matrix, responses, ridge * self._weight)
        total[:, largest] = -total @ self.shares / self.shares[largest]
        between = self.shares[:, None] * (self.means.T @ total)
        slopes = total @ np.linalg.inv(np.eye(len(between)) - between) / (1 - shrinkage)
        return slopes, _offsets(self.shares, self.means, slopes)


Classes = NormalClasses | SparseClasses


def _offsets(shares: Floats, means: Floats, slopes: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(shares) - (means * slopes).sum(axis=0) / 2)


def fit_classes(matrix: Floats | Centred, classes: Floats, width: int) -> Classes:
    """Fit the weighted `matrix` (k, n) of `width` columns, and indicators `classes`."""
    if isinstance(matrix, Centred):
        return SparseClasses(matrix, classes)
    return NormalClasses.of(matrix, classes, width)


def choose_shrinkage(problem: Problem, fitted: Classes) -> tuple[float, TuningPath | None]:
    """Return a shrinkage for the classes `fitted` to `problem`, and any curve that it came from.

    It is 0, as in the textbook, unless the best value beats that by a standard error.
    """
    width = len(problem.scales)
    if not width or np.count_nonzero(fitted.shares) < 2:
        return 0.0, None
    is_dense = isinstance(fitted, NormalClasses)
    if isinstance(fitted, NormalClasses) and not problem.has_rows:
        return _oracle_shrinkage(problem, fitted), None
    if not is_dense and not problem.role and problem.rows >= max(AMPLE_ROWS * width, HELD_ROWS):
        return 0.0, None
    is_wide = problem.rows - np.count_nonzero(fitted.shares) <= width
    values = SHRINKAGES[:-1] if is_wide else SHRINKAGES
    losses = np.zeros((problem.rows, len(values)))
    matrix = Spectrum.of(problem.matrix).scores if is_wide and is_dense else problem.matrix
    for fold in problem.split(matrix):
        inner = fit_classes(fold.matrix, problem.classes[fold.is_trained], width)
        roots, actual = problem.ones[fold.is_tested, None], problem.classes[fold.is_tested]
        for point, (slopes, offsets) in enumerate(map(inner.discriminants, values)):
            predicted = softmax(fold.test_matrix @ slopes / roots + offsets)
            losses[fold.is_tested, point] = np.square(roots * predicted - actual).sum(axis=1)
    curve = Curve.of_losses(problem, losses)
    best = curve.best
    if not is_wide and curve.errors[-1] <= curve.errors[best] + curve.standard_errors[best] + 1e-6:
        best = -1
    return float(values[best]), TuningPath(
        parameter="shrinkage",
        values=values,
        chosen=float(values[best]),
        terms=(),
        coefficients=np.zeros((len(values), 0)),
        errors=curve.errors,
        standard_errors=curve.standard_errors,
        measure="Brier score",
        method=curve.method,
    )


def _oracle_shrinkage(problem: Problem, fitted: NormalClasses) -> float:
    """Return the oracle approximating shrinkage (OAS), which needs no rows, or 0 for ample rows."""
    values, width = fitted.within.values, len(problem.scales)
    if problem.rows >= AMPLE_ROWS * width:
        return 0.0
    squares, trace = float(values @ values), float(values.sum())
    spread = (problem.rows + 1) * (squares - trace**2 / width)
    return float(f"{min((squares + trace**2) / spread, 1):.2g}") if spread > 0 else 1.0
