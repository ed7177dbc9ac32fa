"""Choosing the ridge of a logistic regression, and telling whether it needs one, by log-loss.

The loss is that of approximate leave-one-out, or of held-out rows where there is no Hessian.
"""

from dataclasses import dataclass, replace

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.linear.logistic.softmax import Softmax, log_probabilities
from arfflin.linear.summaries.inner_folds import dependent_folds

RIDGES = (10, 3, 1, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003, 0.0001)
"""The ridges to try in turn, on standardised columns and for rows of weight 1."""
LARGER_RIDGES = (30, 100, 300, 1000)
"""These are tried if the first of the others is the best."""
HELD_OUT_EVERY = 4
TRIAL_STEPS, TRIAL_TOLERANCE = 100, 1e-5
"""A fit without Hessians ends early if it only serves to compare ridges."""
CLEARLY = 0.9
"""A ridge is clearly better if its log-loss is below this share of the plain fit's."""
MIN_ROWS = 30
"""Fewer rows cannot show that, and are mostly exercises whose answer is the plain fit."""


@dataclass(frozen=True)
class Trial:
    """A `ridge`, its `coefficients` (classes - 1, columns), and their `loss` on left-out rows."""

    ridge: float
    coefficients: Floats
    loss: float

    @classmethod
    def of(cls, unit: Softmax, ridge: float, start: Floats | None) -> "Trial":
        """Try `ridge` on `unit`, the problem under a ridge of 1, searching from `start`."""
        problem = unit.with_ridge(ridge)
        if not _holds_out(unit):
            coefficients = problem.solve(start=start)
            return cls(ridge, coefficients, _leave_one_out_loss(problem, coefficients))
        is_held = _held_out(unit)
        fitted = replace(problem, weights=problem.weights * ~is_held)
        coefficients = fitted.search(start, TRIAL_STEPS, TRIAL_TOLERANCE)
        return cls(ridge, coefficients, _log_loss(unit, unit.scores(coefficients), is_held))


def _holds_out(problem: Softmax) -> bool:
    """Tell whether leave-one-out, which needs a Hessian and dense rows, is out of reach."""
    return problem.is_large or problem.is_sparse


def _held_out(problem: Softmax) -> Mask:
    """Return the rows (rows,) to test on: some groups, the last times, or each class's share."""
    dependence = problem.dependence
    if dependence and (folds := dependent_folds(dependence)) is not None:
        return np.asarray(
            folds == folds.max() if dependence.is_time else folds % HELD_OUT_EVERY == 1
        )
    is_held = np.zeros(len(problem.classes), dtype=bool)
    # Short integers sort several times faster.
    is_held[np.argsort(problem.classes.astype(np.int16), kind="stable")[::HELD_OUT_EVERY]] = True
    return is_held


def choose_ridge(unit: Softmax, scale: float = 1.0) -> Trial:
    """Find the ridge with the least log-loss on left-out rows, among multiples of `scale`.

    `unit` is the problem under a ridge of 1. The search in each direction ends once two ridges in a
    row bring no gain, or one where fits are dear.
    """
    scale *= unit.weights[unit.weights > 0].mean()
    patience = 1 if _holds_out(unit) else 2

    def best_along(relatives: tuple[float, ...], path: list[Trial]) -> Trial:
        for relative in relatives:
            start = path[-1].coefficients if path else None
            path.append(Trial.of(unit, float(f"{relative * scale:.1g}"), start))
            if np.argmin([trial.loss for trial in path]) < len(path) - patience:
                break
        return min(path, key=lambda trial: trial.loss)

    smaller: list[Trial] = []
    best = best_along(RIDGES, smaller)
    return best_along(LARGER_RIDGES, [best]) if best is smaller[0] else best


def better_ridge(unit: Softmax, plain: Softmax, coefficients: Floats) -> Trial | None:
    """Return a ridge for `unit` if it is clearly better than `plain`, with these `coefficients`.

    The two problems differ only in their penalties, which are negligible in `plain`.
    """
    if np.count_nonzero(plain.weights) < MIN_ROWS or not coefficients[:, 1:].size:
        return None
    # No ridge does better on left-out rows than the plain fit does on its own. By Akaike's
    # estimate, the plain fit loses about 1 more for each parameter, and 3 leaves a margin.
    own = plain.loss_and_gradient(coefficients.ravel())[0]
    if own > CLEARLY * (own + 3 * coefficients.size):
        return None
    if not _holds_out(unit):
        rival = _leave_one_out_loss(plain, coefficients)
        if own > CLEARLY * rival:
            return None
    best = choose_ridge(unit)
    if _holds_out(unit):
        rival = Trial.of(unit, 0.0, best.coefficients).loss
    return best if best.loss < CLEARLY * rival else None


def _leave_one_out_loss(problem: Softmax, coefficients: Floats) -> float:
    return _log_loss(problem, _left_out_scores(problem, coefficients), np.True_)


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
