"""Multinomial logistic regression by Newton's method. The last class scores 0."""

import itertools
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers

MAX_STEPS = 500
MAX_NEWTON_PARAMETERS = 1500
"""With more, the Hessian is too large, and a quasi-Newton method takes over."""


def log_probabilities(scores: Floats) -> Floats:
    """Return the log softmax, of shape (rows, classes), of `scores` (rows, classes - 1)."""
    full = np.column_stack([scores, np.zeros(len(scores))])
    full -= full.max(axis=1, keepdims=True)
    return full - np.log(np.exp(full).sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Softmax:
    """The problem of minimising the weighted negative log-likelihood plus Σ penalty·β².

    Methods that take `flat` expect the raveled coefficients, of shape (parameters,).

    Attributes:
        design: The design matrix, of shape (rows, columns), whose first column is ones.
        classes: The index of each row's class, of shape (rows,).
        class_count: The number of classes.
        weights: The weight of each row, of shape (rows,).
        penalties: The ridge of each column, of shape (columns,).
    """

    design: Floats
    classes: Integers
    class_count: int
    weights: Floats
    penalties: Floats

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the coefficients, which is (classes - 1, columns)."""
        return self.class_count - 1, self.design.shape[1]

    def loss_and_gradient(self, flat: Floats) -> tuple[float, Floats]:
        """Return the penalised loss at `flat` and its gradient, of shape (parameters,)."""
        parameters, rows = flat.reshape(self.shape), np.arange(len(self.classes))
        logs = log_probabilities(self.design @ parameters.T)
        errors = np.exp(logs)
        errors[rows, self.classes] = np.expm1(logs[rows, self.classes])
        loss = (self.penalties * parameters**2).sum() - self.weights @ logs[rows, self.classes]
        gradient = (errors[:, :-1].T * self.weights) @ self.design + 2 * self.penalties * parameters
        return float(loss), gradient.ravel()

    def probabilities(self, flat: Floats) -> Floats:
        """Return the class probabilities at `flat`, of shape (rows, classes)."""
        return np.exp(log_probabilities(self.design @ flat.reshape(self.shape).T))

    def information(self, probabilities: Floats) -> Floats:
        """Return the Hessian without the penalty, from `probabilities` (rows, classes)."""
        count, width = self.shape
        blocks = np.empty((count, width, count, width))
        for a, b in itertools.combinations_with_replacement(range(count), 2):
            variances = self.weights * probabilities[:, a] * ((a == b) - probabilities[:, b])
            blocks[a, :, b] = blocks[b, :, a] = (self.design.T * variances) @ self.design
        return blocks.reshape(count * width, -1)

    def penalty_hessian(self) -> Floats:
        """Return the Hessian of the penalty, of shape (parameters, parameters)."""
        return np.diag(np.tile(2 * self.penalties, self.shape[0]))

    def hessian(self, flat: Floats) -> Floats:
        """Return the Hessian of the loss at `flat`, of shape (parameters, parameters)."""
        return self.information(self.probabilities(flat)) + self.penalty_hessian()

    def solve(self, max_steps: int | None = None, start: Floats | None = None) -> Floats:
        """Return the best coefficients (classes - 1, columns), searching from `start` or 0."""
        flat: Floats = (np.zeros(self.shape) if start is None else start).ravel()
        if len(flat) > MAX_NEWTON_PARAMETERS:
            from scipy.optimize import minimize

            limits = {"maxiter": max_steps or 20 * MAX_STEPS, "ftol": 1e-15, "gtol": 1e-9}
            flat = minimize(
                self.loss_and_gradient, flat, jac=True, method="L-BFGS-B", options=limits
            ).x
        elif len(flat):
            flat = self._newton(flat, MAX_STEPS if max_steps is None else max_steps)
        return flat.reshape(self.shape)

    def _newton(self, flat: Floats, max_steps: int) -> Floats:
        """Return the coefficients after Newton steps from `flat`, with a backtracking search."""
        loss, gradient = self.loss_and_gradient(flat)
        for _ in range(max_steps):
            step = self.solve_damped(self.hessian(flat), gradient)
            decrement = float(gradient @ step)
            if decrement <= 1e-13 * (loss + 1e-3 * self.weights.mean()):
                return flat - step if decrement > 0 else flat
            for step_size in 0.5 ** np.arange(40):
                new_loss, new_gradient = self.loss_and_gradient(flat - step_size * step)
                if new_loss < loss - 1e-4 * step_size * decrement:
                    break
            else:
                break
            flat, loss, gradient = flat - step_size * step, new_loss, new_gradient
        return flat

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
