"""Multinomial logistic regression by Newton's method, or a cheaper one. The last class scores 0.

The cheaper one is L-BFGS (Nocedal, 1980).
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dependence import Dependence
from arfflin.numerics.quasi_newton import Point, Preconditioner, descend, line_search

MAX_STEPS = 500
MAX_NEWTON_PARAMETERS = 1500
"""With more, the Hessian is too large, and a quasi-Newton method takes over."""
MAX_BLOCK_COLUMNS = 150
"""With more, even one class's part of the Hessian is too dear for a preconditioner."""
FIRM_RIDGE = 1e-5
"""Under a larger penalty no coefficient runs far, so a search without Hessians soon ends."""
CACHED_CELLS = 100_000
"""A block of rows with this many cells stays in the processor's cache."""
SAMPLED_ROWS_A_PARAMETER = 100
MANY_CLASSES = 8
TOLERANCE = 1e-16
"""A quasi-Newton search ends when it expects to gain less than this share of the loss."""


def _shifted(scores: Floats) -> Floats:
    """Return `scores` (classes - 1, rows) and the last class's 0, less each row's greatest."""
    full = np.zeros((len(scores) + 1, scores.shape[1]))
    full[:-1] = scores
    full -= full.max(axis=0)
    return full


def log_probabilities(scores: Floats) -> Floats:
    """Return the log softmax, of shape (rows, classes), of `scores` (rows, classes - 1)."""
    full = _shifted(scores.T)  # numpy is much faster along long rows than along short ones.
    full -= np.log(np.exp(full).sum(axis=0))
    return full.T


@dataclass(frozen=True)
class Softmax:
    """The problem of minimising the weighted negative log-likelihood plus Σ penalty·β².

    Methods that take `flat` expect the raveled coefficients, of shape (parameters,).

    Attributes:
        design: The design matrix, of shape (rows, columns), whose first column is ones. It may be
            a scipy CSC array.
        classes: The index of each row's class, of shape (rows,).
        class_count: The number of classes.
        weights: The weight of each row, of shape (rows,).
        penalties: The ridge of each column, of shape (columns,).
        dependence: The rows' groups or times, which decide what is held out to choose a ridge.
    """

    design: Any
    classes: Integers
    class_count: int
    weights: Floats
    penalties: Floats
    dependence: Dependence | None = None

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the coefficients, which is (classes - 1, columns)."""
        return self.class_count - 1, self.design.shape[1]

    @property
    def is_sparse(self) -> bool:
        """Whether the design is a scipy sparse array."""
        return not isinstance(self.design, np.ndarray)

    @property
    def is_large(self) -> bool:
        """Whether there are too many parameters for a Hessian, or it is quicker to do without."""
        is_wide = self.shape[0] * self.shape[1] > MAX_NEWTON_PARAMETERS
        return is_wide or (self.is_sparse and self.has_firm_ridge)

    @property
    def has_firm_ridge(self) -> bool:
        """Whether the penalties keep every slope from running far."""
        return bool((self.penalties[1:] > FIRM_RIDGE * self.weights.mean()).all())

    def with_ridge(self, ridge: float) -> "Softmax":
        """Return the problem with its penalties multiplied by `ridge`."""
        return replace(self, penalties=ridge * self.penalties)

    def on_columns(self, columns: Integers) -> "Softmax":
        """Return the problem of only some of the design's `columns`, of which the first is 0."""
        return replace(self, design=self.design[:, columns], penalties=self.penalties[columns])

    def deviance(self, coefficients: Floats) -> float:
        """Return twice the loss without the penalty, at `coefficients` (classes - 1, columns)."""
        return 2 * self.with_ridge(0).loss_and_gradient(coefficients.ravel())[0]

    def _blocks(self, cells_a_row: int) -> Iterator[tuple[slice, Any]]:
        """Yield slices of the rows, each with its part of the design, as (columns, rows)."""
        if self.is_sparse:
            yield slice(None), self.design.T
            return
        step = max(CACHED_CELLS // cells_a_row, 512)
        for start in range(0, len(self.classes), step):
            yield slice(start, start + step), self.design[start : start + step].T

    def loss_and_gradient(self, flat: Floats) -> tuple[float, Floats]:
        """Return the penalised loss at `flat` and its gradient, of shape (parameters,)."""
        parameters = flat.reshape(self.shape)
        gradient = 2 * self.penalties * parameters
        loss = np.vdot(gradient, parameters) / 2
        for rows, columns in self._blocks(self.class_count + self.shape[1]):
            errors, weights = _shifted(parameters @ columns), self.weights[rows]
            cells = errors.reshape(-1)
            own = self.classes[rows].astype(np.intp) * len(weights) + np.arange(len(weights))
            own_scores = cells[own]
            np.exp(errors, out=errors)
            own_odds = cells[own]
            cells[own] = 0  # The others' sum keeps the digits that 1 - probability would lose.
            others = errors.sum(axis=0)
            cells[own] = -others
            loss += weights @ (np.log1p(others + (own_odds - 1)) - own_scores)
            errors *= weights / (others + own_odds)
            gradient += errors[:-1] @ columns.T
        return float(loss), gradient.ravel()

    def scores(self, flat: Floats) -> Floats:
        """Return the log odds at `flat`, of shape (rows, classes - 1)."""
        return np.asarray(flat.reshape(self.shape) @ self.design.T).T

    def probabilities(self, flat: Floats) -> Floats:
        """Return the class probabilities at `flat`, of shape (rows, classes)."""
        odds = np.exp(_shifted(self.scores(flat).T))
        return np.asarray(odds / odds.sum(axis=0)).T

    def information(self, probabilities: Floats) -> Floats:
        """Return the Hessian without the penalty, from `probabilities` (rows, classes)."""
        (count, width), shares = self.shape, probabilities.T[:-1]
        if self.is_sparse:
            return self._sparse_information(shares)
        total = np.zeros((count * width, count * width))
        for rows, columns in self._blocks(count * width) if count > 1 else ():
            spread = (shares[:, rows] * np.sqrt(self.weights[rows]))[:, None] * columns
            spread = spread.reshape(count * width, -1)
            total -= spread @ spread.T
        each = np.arange(count)
        total.reshape(count, width, count, width)[each, :, each] = self._class_blocks(shares)
        return total

    def _sparse_information(self, shares: Floats) -> Floats:
        """Return `information` of a sparse design, from `shares` (classes - 1, rows)."""
        count, width = self.shape
        total, rows = np.zeros((count, width, count, width)), self.design.tocsr()
        for i, j in itertools.combinations_with_replacement(range(count), 2):
            covariances = self.weights * shares[i] * ((i == j) - shares[j])
            block = self.design.T @ rows.multiply(covariances[:, None])
            total[i, :, j] = total[j, :, i] = block.toarray()
        return total.reshape(count * width, -1)

    def _class_blocks(self, shares: Floats) -> Floats:
        """Return the information (classes, columns, columns) of `shares` (classes, rows) alone."""
        width = self.shape[1]
        blocks, has_more_classes = np.zeros((len(shares), width, width)), len(shares) > width
        for rows, columns in self._blocks(width**2 + len(shares) if has_more_classes else width):
            variances = self.weights[rows] * shares[:, rows] * (1 - shares[:, rows])
            if has_more_classes:  # All of them share the products of the columns.
                products = (columns[:, None] * columns).reshape(width**2, -1)
                blocks += (variances @ products.T).reshape(blocks.shape)
                continue
            for block, root in zip(blocks, np.sqrt(variances), strict=True):
                scaled = columns * root
                block += scaled @ scaled.T
        return blocks

    def penalty_hessian(self) -> Floats:
        """Return the Hessian of the penalty, of shape (parameters, parameters)."""
        return np.diag(np.tile(2 * self.penalties, self.shape[0]))

    def hessian(self, flat: Floats) -> Floats:
        """Return the Hessian of the loss at `flat`, of shape (parameters, parameters)."""
        return self.information(self.probabilities(flat)) + self.penalty_hessian()

    def solve(self, max_steps: int | None = None, start: Floats | None = None) -> Floats:
        """Return the best coefficients (classes - 1, columns), searching from `start` or 0."""
        if self.is_large:
            return self.search(start, max_steps or 20 * MAX_STEPS, TOLERANCE)
        flat: Floats = (np.zeros(self.shape) if start is None else start).ravel()
        if len(flat):
            quick = self._without_hessians(flat) if max_steps is None else None
            steps = MAX_STEPS if max_steps is None else max_steps
            flat = self._newton(flat, steps) if quick is None else quick
        return flat.reshape(self.shape)

    def search(self, start: Floats | None, steps: int, tolerance: float) -> Floats:
        """Like `solve`, with no Hessian, until the gain is below `tolerance` times the loss."""
        flat = (np.zeros(self.shape) if start is None else start).ravel()
        return self._descend(flat, self._by_class, steps, tolerance)[0].reshape(self.shape)

    @cached_property
    def sample(self) -> "Softmax | None":
        """Nearly the same problem on far fewer rows, or None if there are too few to choose from.

        Outlying rows and rare classes are likelier to be in it, and have less weight for that.
        """
        size = max(SAMPLED_ROWS_A_PARAMETER * self.shape[0] * self.shape[1], 4000)
        if self.is_large or self.is_sparse or len(self.classes) < 4 * size:
            return None
        leverages = self.weights * np.einsum("ij,ij->i", self.design, self.design)
        totals = np.bincount(self.classes, leverages)
        per_leverage = size / 2 / totals.sum() + size / 2 / len(totals) / np.maximum(totals, 1e-300)
        chances = np.minimum(leverages * per_leverage[self.classes], 1)
        rows = np.flatnonzero(np.random.default_rng(1).random(len(chances)) < chances)
        design, weights = self.design.T[:, rows].T, self.weights[rows] / chances[rows]
        return replace(self, design=design, classes=self.classes[rows], weights=weights)

    def _without_hessians(self, flat: Floats) -> Floats | None:
        """Return the optimum, if Hessians of all rows are dear and it is soon found without."""
        if sample := self.sample:
            # A ridge keeps the start near, where the sample is separable and all the rows are not.
            steadied = replace(sample, penalties=self.penalties + 0.01 * sample.weights.mean())
            start = steadied._descend(flat, steadied._by_hessian, 30, 1e-5)[0]
            flat, is_found = self._descend(start, sample._by_hessian, 25, TOLERANCE)
        elif self.class_count >= MANY_CLASSES and len(self.classes) * len(flat) ** 2 > 2e8:
            flat, is_found = self._descend(flat, self._by_class, len(flat) // 4, TOLERANCE)
        else:
            return None
        return flat if is_found else self._newton(flat, MAX_STEPS)

    def _descend(
        self, flat: Floats, guide: Callable[[Floats], Preconditioner], steps: int, tolerance: float
    ) -> tuple[Floats, bool]:
        """Return the point after quasi-Newton `steps` from `flat`, and whether it is the best."""
        for point, step in itertools.islice(
            descend(self.loss_and_gradient, flat, guide), steps + 1
        ):
            flat = point.at
            if self._is_negligible(point, step, tolerance):
                return flat - step, True
        return flat, False

    def _is_negligible(self, point: Point, step: Floats, tolerance: float) -> bool:
        return bool(point.gradient @ step <= tolerance * (point.loss + 1e-3 * self.weights.mean()))

    def _by_hessian(self, flat: Floats) -> Preconditioner:
        """Return the preconditioner that is this problem's own Hessian at `flat`."""
        hessian = self.hessian(flat)
        return lambda vector: self.solve_damped(hessian, vector)

    def _by_class(self, flat: Floats) -> Preconditioner:
        """Return a preconditioner that takes each class alone, even the last.

        A step for the last class is one in the opposite direction for all the others.
        """
        shares = self.probabilities(flat).T
        is_narrow = not self.is_sparse and self.shape[1] <= MAX_BLOCK_COLUMNS
        shares = shares[:1] if self.class_count == 2 else shares
        solve = self._block_solver(shares) if is_narrow else self._diagonal_solver(shares)

        def precondition(vector: Floats) -> Floats:
            parts = vector.reshape(self.shape)
            if self.class_count == 2:
                return solve(parts).ravel()
            steps = solve(np.vstack([parts, parts.sum(axis=0)]))
            return np.asarray(steps[:-1] + steps[-1]).ravel()

        return precondition

    def _ridges(self, count: int) -> Floats:
        """Return the curvature (classes, columns) that the penalty adds to a step for one class."""
        ridges = np.tile(2 * self.penalties, (count, 1))
        ridges[-1] *= self.shape[0]
        return np.asarray(ridges + 1e-13 * self.weights.sum())

    def _block_solver(self, shares: Floats) -> Preconditioner:
        """Return what divides (classes, columns) by each class's block of the Hessian."""
        ridges = self._ridges(len(shares))[:, None] * np.eye(self.shape[1])
        inverses = np.linalg.inv(self._class_blocks(shares) + ridges)
        return lambda parts: (inverses @ parts[:, :, None])[:, :, 0]

    def _diagonal_solver(self, shares: Floats) -> Preconditioner:
        """Like `_block_solver`, as if the columns were uncorrelated once they are centred."""
        variances = self.weights * shares * (1 - shares)
        sums, squares = variances @ self.design, variances @ self.design**2
        ridges = self._ridges(len(shares))
        means = sums / (sums[:, :1] + ridges[:, :1])
        means[:, 0] = 0
        curvatures = np.maximum(squares - means * sums, 0) + ridges
        # Unequal scales would lead wide data out of the span of its rows, where the optimum is.
        if self.shape[1] > len(self.classes):
            typical = (curvatures - ridges)[:, 1:].mean(axis=1, keepdims=True)
            curvatures[:, 1:] = typical + ridges[:, 1:]

        def solve(parts: Floats) -> Floats:
            steps = (parts - means * parts[:, :1]) / curvatures
            steps[:, 0] -= np.einsum("ij,ij->i", means, steps)
            return np.asarray(steps)

        return solve

    def _newton(self, flat: Floats, max_steps: int) -> Floats:
        """Return the coefficients after Newton steps from `flat`, with a backtracking search."""
        point = Point.of(self.loss_and_gradient, flat)
        for _ in range(max_steps):
            step = self.solve_damped(self.hessian(point.at), point.gradient)
            if self._is_negligible(point, step, 1e-13):
                return point.at - step if point.gradient @ step > 0 else point.at
            if (new := line_search(self.loss_and_gradient, point, step)) is None:
                break
            point = new
        return point.at

    def solve_damped(self, hessian: Floats, vector: Floats) -> Floats:
        """Solve `hessian`·x = `vector` for x, which has the shape of `vector`.

        Slight damping keeps x near 0 in the directions where the Hessian is singular.
        """
        damping = 1e-13 * hessian.diagonal() + 1e-18 * self.weights.sum()
        return np.linalg.solve(hessian + np.diag(damping), vector)

    def is_optimum(self, parameters: Floats) -> bool:
        """Return whether the gradient vanishes at `parameters` (classes - 1, columns)."""
        gradient = self.loss_and_gradient(parameters.ravel())[1]
        return bool(np.abs(gradient).max(initial=0) < 1e-7 * self.weights.sum())
