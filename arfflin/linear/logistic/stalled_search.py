"""The point at which a plain BFGS search stalls, which is near the one where Weka's stops.

On separable classes the loss is flat long before the ridge's optimum, so the path decides the
model. The search is the textbook one, with backtracking. scipy's takes longer steps, and ends far
from Weka's.
"""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.logistic.softmax import Softmax
from arfflin.numerics.quasi_newton import Point

LEAST_GAIN = 1e-9
"""The search ends at a smaller fall in the loss. Of the powers of ten, this came nearest Weka."""
MAX_STEPS, MAX_TRIALS = 5000, 60


def stalling_point(problem: Softmax) -> Floats:
    """Return the coefficients (classes - 1, columns), searching from the classes' log odds."""
    counts = np.bincount(problem.classes, minlength=problem.class_count) + 1
    start = np.zeros(problem.shape)
    start[:, 0] = np.log(counts[:-1] / counts[-1])
    point, inverse = Point.of(problem.loss_and_gradient, start.ravel()), _first_inverse(problem)
    for _ in range(MAX_STEPS):
        last, point = point, _backtracked(problem, point, inverse @ point.gradient)
        if last.loss - point.loss < LEAST_GAIN:
            break
        move, change = point.at - last.at, point.gradient - last.gradient
        if (curvature := move @ change) > 0:
            implied = inverse @ change / curvature
            other = (1 + change @ implied) / (2 * curvature) * move - implied
            inverse += np.column_stack([move, other]) @ np.vstack([other, move])
    return point.at.reshape(problem.shape)


def _first_inverse(problem: Softmax) -> Floats:
    """Return the identity of centred columns, so that uncentred sparse ones take the same path."""
    count, width = problem.shape
    uncentring = np.eye(width)
    uncentring[0, 1:] = -(problem.weights @ problem.design)[1:] / problem.weights.sum()
    return np.asarray(np.kron(np.eye(count), uncentring @ uncentring.T), float)


def _backtracked(problem: Softmax, point: Point, step: Floats) -> Point:
    """Return the point after `step` downhill, shortened to a parabola's minimum until it gains."""
    size, decrement = 1.0, float(point.gradient @ step)
    for _ in range(MAX_TRIALS if decrement > 0 else 0):
        new = Point.of(problem.loss_and_gradient, point.at - size * step)
        expected = size * decrement
        if new.loss <= point.loss - 1e-4 * expected:
            return new
        size *= min(max(0.1, expected / (2 * (new.loss - point.loss + expected))), 0.5)
    return point
