"""A generalised linear model with a log link, by Newton's method with a line search."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.statistics.families import LogLink
from arfflin.numerics.quasi_newton import Point, line_search

MAX_STEPS = 100
TOLERANCE = 1e-10
"""Once a step would gain less than this share of the loss, it is the last, and doubles digits."""
CACHED_CELLS = 100_000
SAMPLED_ROWS_A_COLUMN = 1_000


def weighted_gram(design: Any, weights: Floats) -> Floats:
    """Return XᵀWX for a dense or sparse `design` (rows, columns) and `weights` (rows,)."""
    if not isinstance(design, np.ndarray):
        return np.asarray((design.T @ design.tocsr().multiply(weights[:, None])).toarray())
    roots, step = np.sqrt(weights), max(CACHED_CELLS // design.shape[1], 2048)
    total = np.zeros((design.shape[1], design.shape[1]))
    for start in range(0, len(weights), step):
        scaled = design[start : start + step].T * roots[start : start + step]
        total += scaled @ scaled.T
    return total


@dataclass(frozen=True)
class LogLinear:
    """The problem of minimising the deviance of `y` under the mean exp(design·β + offset).

    Attributes:
        family: The distribution of `y`.
        design: Independent columns, of shape (rows, columns), of which the first is ones. It may
            be a scipy CSC array.
        y, weights, offset: One value for each row, of shape (rows,).
    """

    family: LogLink
    design: Any
    y: Floats
    weights: Floats
    offset: Floats

    def on_columns(self, columns: Integers) -> "LogLinear":
        """Return the problem of only some of the design's `columns`."""
        is_all = len(columns) == self.design.shape[1]
        return self if is_all else replace(self, design=self.design[:, columns])

    def _eta(self, coefficients: Floats) -> Floats:
        return np.asarray(self.design @ coefficients + self.offset)

    def deviance(self, coefficients: Floats) -> float:
        """Return the deviance at `coefficients`, of shape (columns,)."""
        return float(self.weights @ self.family.deviances(self.y, self._eta(coefficients)))

    @np.errstate(over="ignore", invalid="ignore")  # A step that goes too far is halved.
    def _loss_and_gradient(self, coefficients: Floats) -> tuple[float, Floats]:
        eta = self._eta(coefficients)
        slopes = self.weights * self.family.derivatives(self.y, eta)[0]
        return float(self.weights @ self.family.deviances(self.y, eta)) / 2, slopes @ self.design

    def _newton_step(self, point: Point) -> Floats:
        curvatures = self.family.derivatives(self.y, self._eta(point.at))[1]
        hessian = weighted_gram(self.design, self.weights * curvatures)
        damping = 1e-14 * hessian.diagonal() + 1e-20 * hessian[0, 0]
        return np.linalg.solve(hessian + np.diag(damping), point.gradient)

    def solve(self, max_steps: int = MAX_STEPS) -> Floats:
        """Return the best coefficients, of shape (columns,)."""
        point = min((Point.of(self._loss_and_gradient, at) for at in self._starts()), key=_loss)
        floor = 1e-12 * point.loss
        for _ in range(max_steps):
            step = self._newton_step(point)
            if point.gradient @ step <= TOLERANCE * (point.loss + floor):
                return point.at - step
            if (new := line_search(self._loss_and_gradient, point, step)) is None:
                break
            point = new
        return point.at

    def _starts(self) -> list[Floats]:
        """Return the mean rate alone and, if the rows are many, a few steps on a sample of them."""
        highest = self.offset.max()
        rate = self.weights @ self.y / (self.weights @ np.exp(self.offset - highest))
        rows, columns = self.design.shape
        starts = [np.r_[np.log(rate or 1e-20) - highest, np.zeros(columns - 1)]]
        every = rows // (SAMPLED_ROWS_A_COLUMN * columns)
        if every > 4 and isinstance(self.design, np.ndarray):
            arrays = self.design, self.y, self.weights, self.offset
            sample = LogLinear(self.family, *(array[::every].copy() for array in arrays))
            starts += [sample.solve(5)] if sample.weights.any() else []
        return starts

    def information(self, coefficients: Floats) -> Floats:
        """Return the expected information (columns, columns) at the best `coefficients`."""
        weights = self.weights * self.family.working(self.y, self._eta(coefficients))[0]
        return weighted_gram(self.design, weights * ~self._is_unbounded(coefficients))

    def _is_unbounded(self, coefficients: Floats) -> Mask:
        """Return the rows whose mean falls toward 0 without end, as for a label with only zeros."""
        if self.y.all():
            return np.zeros(len(self.y), dtype=bool)
        step = self._newton_step(Point.of(self._loss_and_gradient, coefficients))
        return np.asarray((self.design @ step > 0.1) & (self.y == 0))


def _loss(point: Point) -> float:
    return point.loss if np.isfinite(point.loss) else np.inf
