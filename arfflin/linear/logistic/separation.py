"""Detecting separation in logistic regression, and choosing a ridge that remedies it.

Complete and partial separation are as Albert and Anderson (1984) define them.
"""

from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.linear.logistic.softmax import TOLERANCE, Softmax, log_probabilities

RIDGES = (10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001)
"""The ridges to try in turn, on standardised columns and for rows of weight 1."""
HELD_OUT_EVERY = 4


def separated_fraction(problem: Softmax, coefficients: Floats) -> float:
    """Return the largest fraction of two classes' rows that the fit separates perfectly.

    `coefficients`, of shape (classes - 1, columns), are the optimum under a negligible ridge. The
    fraction is 1 under complete separation, small where a rare label has one class only, and 0
    where the likelihood has a finite maximum.
    """
    sizes = np.bincount(problem.classes, problem.weights, problem.class_count)
    if np.count_nonzero(sizes) < 2:
        return 0.0
    # A sample's Hessian is near enough to show that no margin comes close to diverging.
    if problem.sample and np.abs(_push(problem.sample, coefficients)).sum() < 1e-7:
        return 0.0
    unbounded = _unbounded_margins(problem, coefficients)
    if not unbounded.any():
        return 0.0
    weights = [np.bincount(problem.classes, problem.weights * c, len(sizes)) for c in unbounded.T]
    separated, present = np.array(weights), np.ix_(sizes > 0, sizes > 0)
    return float(((separated + separated.T)[present] / np.add.outer(sizes, sizes)[present]).max())


def limiting_probabilities(problem: Softmax, coefficients: Floats) -> Floats:
    """Return the probabilities (rows, classes) once the unbounded coefficients are infinite."""
    probabilities = problem.probabilities(coefficients)
    probabilities[_unbounded_margins(problem, coefficients)] = 0
    totals = probabilities.sum(axis=1, keepdims=True)
    return np.divide(probabilities, totals, out=probabilities, where=totals > 0)


def _unbounded_margins(problem: Softmax, coefficients: Floats) -> Mask:
    """Return whether each row's margin over each class diverges, of shape (rows, classes).

    Such a margin grows under a tiny push toward larger slopes, since the likelihood is flat there.
    """
    if problem.is_large:  # Without a Hessian, a huge margin is the only sign.
        return _margins(problem, coefficients) > np.log(1e7)
    return _margins(problem, _push(problem, coefficients)) > 0.01


def _push(problem: Softmax, coefficients: Floats) -> Floats:
    """Return how far a tiny push toward larger slopes moves the coefficients, in their shape."""
    perturbation = 2e-8 * problem.weights.mean() * coefficients * (np.arange(problem.shape[1]) > 0)
    step = problem.solve_damped(problem.hessian(coefficients.ravel()), perturbation.ravel())
    return step.reshape(problem.shape)


def _margins(problem: Softmax, coefficients: Floats) -> Floats:
    """Return the score of each row's own class minus that of each class, as (rows, classes)."""
    scores = np.vstack([problem.scores(coefficients).T, np.zeros(len(problem.classes))])
    return np.asarray(scores[problem.classes, np.arange(len(problem.classes))] - scores).T


def choose_ridge(
    problem: Softmax, unit_penalties: Floats, unit: float | None = None
) -> tuple[float, Floats]:
    """Find the ridge with the least log-loss on left-out rows, and the coefficients under it.

    `unit_penalties`, of shape (columns,), are the penalties under a ridge of 1. The search goes
    from large ridges to small ones, and ends once two in a row bring no gain. The ridges are
    multiples of `unit`, which by default makes the median penalty 1.
    """
    is_large = problem.is_large
    fitted = _without_held_out(problem) if is_large else problem
    scale = problem.weights[problem.weights > 0].mean() * (
        unit or 1 / np.median(unit_penalties[1:])
    )
    losses: list[float] = []
    path: list[tuple[float, Floats]] = []
    for ridge in (float(f"{relative * scale:.1g}") for relative in RIDGES):
        fitted = replace(fitted, penalties=ridge * unit_penalties)
        start = path[-1][1] if path else None
        coefficients = fitted.solve(start=start, tolerance=1e-7 if is_large else TOLERANCE)
        path.append((ridge, coefficients))
        if is_large:
            losses.append(_log_loss(problem, problem.scores(coefficients), fitted.weights == 0))
        else:
            losses.append(_log_loss(problem, _left_out_scores(fitted, coefficients), np.True_))
        if np.argmin(losses) < len(losses) - 2:
            break
    ridge, coefficients = path[int(np.argmin(losses))]
    return ridge, replace(problem, penalties=ridge * unit_penalties).solve(start=coefficients)


def _without_held_out(problem: Softmax) -> Softmax:
    """Return the problem in which every fourth row of each class has a weight of 0."""
    rank = np.argsort(np.argsort(problem.classes, kind="stable"))
    return replace(problem, weights=problem.weights * (rank % HELD_OUT_EVERY > 0))


def _log_loss(problem: Softmax, scores: Floats, rows: Mask | np.bool_) -> float:
    """Return the weighted log-loss of `scores` (rows, classes - 1) over the mask `rows`.

    A class's only row is not counted, since no model can predict it once it is left out.
    """
    logs = np.take_along_axis(log_probabilities(scores), problem.classes[:, None], axis=1)[:, 0]
    counted = rows & (np.bincount(problem.classes)[problem.classes] > 1)
    return float(np.nan_to_num(-problem.weights[counted] @ logs[counted], nan=np.inf))


def _left_out_scores(problem: Softmax, coefficients: Floats) -> Floats:
    """Return approximate leave-one-out scores, of shape (rows, classes - 1).

    Each row's scores are those after one Newton step on the problem without that row, as in
    Pregibon (1981).
    """
    (count, width), design = problem.shape, problem.design
    inverse = problem.solve_damped(problem.hessian(coefficients.ravel()), np.eye(count * width))
    blocks = inverse.reshape(count, width, count * width)
    # variances[i] is the covariance of row i's scores, and curvatures[i] its part of the Hessian.
    variances = np.stack(
        [(design @ block).reshape(-1, count, width) @ design[:, :, None] for block in blocks],
        axis=1,
    )[..., 0]
    scores, weights = design @ coefficients.T, problem.weights[:, None, None]
    probabilities = np.exp(log_probabilities(scores))[:, :-1, None]
    curvatures = weights * probabilities * (np.eye(count) - probabilities.transpose(0, 2, 1))
    gradients = weights * (probabilities - np.eye(count + 1)[problem.classes, :-1, None])
    steps = np.linalg.solve((1 + 1e-9) * np.eye(count) - curvatures @ variances, gradients)
    return scores + (variances @ steps)[..., 0]
