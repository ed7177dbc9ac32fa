"""Huber regression: `arfflin run Huber --plugin plugins/huber.py -t datasets/cpu.arff`."""

import numpy as np

from arfflin import Dataset, Equation, Learner, option, register

MAX_ROUNDS = 2000
TOLERANCE = 1e-11


@register
class Huber(Learner):
    """Regression that outliers cannot drag: large residuals count linearly, not squared.

    It minimises the sum of w·(s + s·H(r/s)) over the coefficients and the scale s together,
    where H(z) is z² up to epsilon and straight beyond it.
    """

    targets = {"numeric"}
    handles = {"weights"}

    epsilon: float = option(
        "-E", "Residuals beyond this many scales are outliers.", default=1.35, minimum=1
    )

    def fit(self, data: Dataset) -> Equation:
        centre, spans = data.X.mean(axis=0), np.ptp(data.X, axis=0)
        spans = np.where(spans > 0, spans, np.inf)
        design = np.column_stack([np.ones(len(data)), (data.X - centre) / spans])
        unit = np.ldexp(0.5, np.frexp(np.abs(data.y).max())[1])  # Keeps the squares in range.
        solution = unit * self._reweighted(design, data.y / unit, data.weights)
        slopes = solution[1:] / spans
        return Equation.of(data, slopes, solution[0] - centre @ slopes, title="Huber regression")

    def _reweighted(self, design: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each round solves least squares with the outliers' weights turned down."""
        trust, fitted, y_range = np.ones(len(y)), np.zeros(len(y)), float(np.ptp(y))
        for _ in range(MAX_ROUNDS):
            root = np.sqrt(weights * trust)
            solution = np.linalg.lstsq(design * root[:, None], y * root)[0]
            previous, fitted = fitted, design @ solution
            residuals = np.abs(y - fitted)
            limit = self.epsilon * self._scale(residuals, weights)
            if min(limit, np.abs(fitted - previous).max()) <= TOLERANCE * y_range or not y_range:
                break
            trust = limit / np.maximum(residuals, limit)
        return np.asarray(solution)

    def _scale(self, residuals: np.ndarray, weights: np.ndarray) -> float:
        """Return the best s for these residuals, at which min(r/s, epsilon)² averages 1."""
        scale = float(np.sqrt(np.average(residuals**2, weights=weights)))
        for _ in range(len(residuals)):  # The outliers only grow in number, until they settle.
            outliers = residuals > self.epsilon * scale
            room = weights.sum() - self.epsilon**2 * weights[outliers].sum()
            inside = weights[~outliers] @ residuals[~outliers] ** 2
            previous, scale = scale, float(np.sqrt(inside / room)) if room > 0 else 0.0
            if scale >= previous or not scale:
                break
        return scale
