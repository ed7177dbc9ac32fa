"""Minimising a convex function by L-BFGS (Nocedal, 1980), from a cheap estimate of its Hessian."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats

Objective = Callable[[Floats], tuple[float, Floats]]
"""It gives the loss at a point, and the gradient there."""
Preconditioner = Callable[[Floats], Floats]
"""It multiplies a vector by an estimate of the inverse Hessian."""

MEMORY = 10
LOSS_NOISE = 1e-13
"""A gain below this share of the loss may be hidden by rounding."""


@dataclass(frozen=True)
class Point:
    """A point `at`, of shape (parameters,), with its `loss` and its `gradient`."""

    at: Floats
    loss: float
    gradient: Floats

    @classmethod
    def of(cls, objective: Objective, at: Floats) -> "Point":
        """Return the point `at` of `objective`."""
        return cls(at, *objective(at))


def line_search(objective: Objective, point: Point, step: Floats) -> Point | None:
    """Return the point after `step` downhill, halved until it gains, or None if it never does."""
    decrement = float(point.gradient @ step)
    for size in 0.5 ** np.arange(40):
        new = Point.of(objective, point.at - size * step)
        if new.loss < point.loss - 1e-4 * size * decrement:
            return new
        if decrement < LOSS_NOISE * point.loss and abs(new.gradient @ step) < decrement:
            return new
    return None


def descend(
    objective: Objective, start: Floats, precondition_at: Callable[[Floats], Preconditioner]
) -> Iterator[tuple[Point, Floats]]:
    """Yield each point from `start` on, with the step that is to be subtracted from it next.

    The preconditioner is renewed at ever longer intervals. The points end when no step gains.
    """
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=MEMORY)
    point, count, renewal, scale = Point.of(objective, start), 0, 0, 1.0
    while True:
        if count == renewal:
            precondition, renewal = precondition_at(point.at), max(count + 1, 3 * count)
        if history:
            _, change, curvature = history[-1]
            scale = curvature / float(change @ precondition(change))
        step = _step(point.gradient, history, precondition, scale)
        yield point, step
        if (new := line_search(objective, point, step)) is None:
            return
        move, change = new.at - point.at, new.gradient - point.gradient
        if (curvature := float(move @ change)) > 0:
            history.append((move, change, curvature))
        point, count = new, count + 1


def _step(
    gradient: Floats,
    history: deque[tuple[Floats, Floats, float]],
    precondition: Preconditioner,
    scale: float,
) -> Floats:
    """Return the inverse Hessian times `gradient`, by the two-loop recursion."""
    rest, shares = gradient.copy(), []
    for move, change, curvature in reversed(history):
        shares.append(move @ rest / curvature)
        rest -= shares[-1] * change
    step = scale * precondition(rest)
    for (move, change, curvature), share in zip(history, reversed(shares), strict=True):
        step += (share - change @ step / curvature) * move
    return step
