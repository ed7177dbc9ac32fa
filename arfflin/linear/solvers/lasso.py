"""The lasso and the elastic net, solved exactly by an active set that follows the path.

A sparse matrix takes the solver of `proximal.py` along the same path.
"""

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.problem import Fold, Problem
from arfflin.linear.solvers.proximal import (
    DAMPING,
    NO_CONVERGENCE,
    TOLERANCE,
    ProximalGradient,
    violations,
)
from arfflin.linear.solvers.tuning import Choice, Curve, choose, log_grid

PER_DECADE = 12
WIDE_RANGE, TALL_RANGE = 1e-3, 1e-6
"""The smallest penalty that is tried, as a fraction of the one that leaves no term."""


class ActiveSet:
    """A solver of ½·mean squared error + l1·Σ|β| + ½·l2·Σβ², which starts from its last answer.

    With the signs of the slopes fixed the problem is linear. A step goes toward that solution
    until a slope reaches 0, and then columns whose gradient exceeds l1 join. The loss never rises.
    """

    def __init__(self, matrix: Floats, response: Floats, weight: float) -> None:
        """Take the centred, weighted `matrix` (k, columns) and `response` (k,) of some `weight`."""
        self._matrix = np.asfortranarray(matrix / np.sqrt(weight))
        response = response / np.sqrt(weight)
        self._gram = self._matrix.T @ self._matrix if len(matrix) >= matrix.shape[1] else None
        self._variances = np.einsum("ij,ij->j", self._matrix, self._matrix)
        self._slack = TOLERANCE * np.sqrt(self._variances) * np.linalg.norm(response)
        self._covariances = response @ self._matrix
        self._gradient = self._covariances
        self._slopes = np.zeros(matrix.shape[1])

    @property
    def largest_penalty(self) -> float:
        """The least l1 under which every slope is 0."""
        sizes = np.abs(self._covariances)
        return float(sizes[sizes > self._slack].max(initial=0))

    def solve(self, l1: float, l2: float) -> Floats:
        """Return the slopes, of shape (columns,)."""
        slopes = self._slopes
        for _ in range(1000 + 10 * min(self._matrix.shape)):
            pull, signs = self._gradient - l2 * slopes, np.sign(slopes)
            excess = violations(slopes, pull, l1) - self._slack
            if excess.max() <= 0:
                return slopes.copy()
            active, joining = np.flatnonzero(signs), np.flatnonzero((excess > 0) & (signs == 0))
            if len(joining) > (room := 4 + len(active) // 4):
                joining = joining[np.argsort(-excess[joining], kind="stable")[:room]]
            signs[joining] = np.sign(pull[joining])
            active = np.concatenate([active, joining])
            self._descend(active, signs[active], (pull - l1 * signs)[active], l2)
            if self._gram is None:
                explained = (self._matrix[:, active] @ slopes[active]) @ self._matrix
            else:
                explained = self._gram @ slopes
            self._gradient = self._covariances - explained
        raise DataError(NO_CONVERGENCE)

    approach = solve  # Its steps are exact, so a rough answer would cost no less.

    def _descend(self, active: Integers, signs: Floats, pull: Floats, l2: float) -> None:
        """Move the `active` slopes, whose net gradient is `pull`, to their best with `signs`."""
        diagonal, slopes = l2 + DAMPING * self._variances[active], self._slopes[active]
        system = _System(self._matrix, self._gram, active, diagonal, is_ridged=l2 > 0)
        free = np.arange(len(active))
        while len(free):
            step = system.solve(free, pull[free])
            crossing = np.flatnonzero((slopes[free] + step) * signs[free] < 0)
            if not len(crossing):
                slopes[free] += step
                break
            shares = -slopes[free[crossing]] / step[crossing]
            share = shares.min()
            slopes[free] += share * step
            pull = pull * (1 - share)
            stopped = crossing[shares <= share * (1 + 1e-9)]
            slopes[free[stopped]] = 0
            free = np.delete(free, stopped)
        self._slopes[active] = slopes


class _System:
    """The equations (XᵀX + diagonal)·step = pull of the active columns, or of some of them."""

    def __init__(
        self,
        matrix: Floats,
        gram: Floats | None,
        active: Integers,
        diagonal: Floats,
        is_ridged: bool,
    ) -> None:
        self._diagonal = diagonal
        # An elastic net can have far more terms than rows, and is then solved through the rows.
        self._by_rows = is_ridged and len(active) > 2 * len(matrix)
        if self._by_rows:
            self._array = matrix[:, active]
            return
        if gram is None:
            columns = matrix[:, active]
            self._array = columns.T @ columns
        else:
            self._array = gram[active][:, active]
        self._array.flat[:: len(active) + 1] += diagonal

    def solve(self, free: Integers, pull: Floats) -> Floats:
        """Return the step of the columns at the indices `free`. Both have the shape (free,)."""
        if not self._by_rows:
            is_whole = len(free) == len(self._array)
            return np.linalg.solve(self._array if is_whole else self._array[free][:, free], pull)
        columns, diagonal = self._array[:, free], self._diagonal[free]
        scaled = columns / diagonal
        dual = np.linalg.solve(scaled @ columns.T + np.eye(len(columns)), scaled @ pull)
        return pull / diagonal - dual @ scaled


def _solver(rows: Problem | Fold) -> ActiveSet | ProximalGradient:
    kind = ProximalGradient if isinstance(rows.matrix, Centred) else ActiveSet
    return kind(rows.matrix, rows.response, rows.weight)


def fit_lasso(problem: Problem, penalty: float | None, l1_ratio: float) -> Choice:
    """Return the elastic net under `penalty`, or under the best one if that is None.

    On standardised columns, the ridge part is divided by the deviation of the response, so that
    the mix does not depend on the units of the class.
    """
    solver = _solver(problem)
    if not solver.largest_penalty:
        return Choice(np.zeros(len(problem.scales)), penalty or 0.0)
    deviation = problem.unit * float(np.linalg.norm(problem.response)) / problem.weight**0.5
    l1, l2 = l1_ratio / problem.unit, (1 - l1_ratio) / (deviation if problem.is_standardised else 1)
    top = solver.largest_penalty / l1
    if penalty is not None:
        for value in log_grid(top, max(penalty, top * 1e-9), 4)[:-1]:
            solver.approach(l1 * value, l2 * value)
        return Choice(solver.solve(l1 * penalty, l2 * penalty), penalty)

    is_wide = problem.rows <= len(problem.scales)
    bottom = top * l1_ratio * (WIDE_RANGE if is_wide else TALL_RANGE)
    if not problem.is_standardised:  # The columns with the smallest units come in last.
        bottom *= problem.columns.deviations.min() / problem.columns.deviations.max()
    values = log_grid(top, bottom, PER_DECADE)
    if problem.folds is None:
        path = np.column_stack([solver.solve(l1 * value, l2 * value) for value in values])
        squares = np.square(problem.response[:, None] - problem.matrix @ path).sum(axis=0)
        curve = Curve.generalised(problem, squares, np.count_nonzero(path, axis=0))
    else:
        curve, path = _cross_validate(problem, l1 * values, l2 * values)
        values, best = values[: len(curve.errors)], curve.chosen(problem)
        if isinstance(solver, ProximalGradient):
            # The path to draw is the last fold's, and only the chosen penalty gets all the rows.
            solver.slopes = path[:, best]
            path[:, best] = solver.solve(l1 * values[best], l2 * values[best])
        else:
            path = np.column_stack([solver.solve(l1 * value, l2 * value) for value in values])
    return choose(problem, "penalty", values, curve, lambda points: path[:, points])


def _cross_validate(problem: Problem, l1: Floats, l2: Floats) -> tuple[Curve, Floats]:
    """Return the curve along the penalties (points,), up to where it has clearly turned up.

    The other result is the last fold's slopes that far, of shape (columns, points).
    """
    folds = [
        (_solver(fold), np.flatnonzero(fold.is_tested), fold.test_matrix, fold.test_response)
        for fold in problem.split(problem.matrix)
    ]
    losses, totals, path = np.zeros((len(problem.ones), len(l1)), order="F"), [], []
    for point, penalties in enumerate(zip(l1, l2, strict=True)):
        for solver, tested, matrix, response in folds:
            slopes = solver.approach(*penalties)
            losses[tested, point] = (response - matrix @ slopes) ** 2
        path.append(slopes)
        totals.append(losses[:, point].sum())
        best = int(np.argmin(totals))
        if point >= max(best + PER_DECADE, 2 * PER_DECADE):
            rises = problem.independent_sums(losses[:, point] - losses[:, best])
            if rises.sum() > rises.std() * np.sqrt(len(rises)):
                break
    return Curve.of_losses(problem, losses[:, : point + 1]), np.column_stack(path)
