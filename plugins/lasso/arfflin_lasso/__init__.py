"""Lasso regression for arfflin."""

import numpy as np

from arfflin import Dataset, Equation, Learner, option, register

MAX_SWEEPS = 20_000
TOLERANCE = 1e-11


@register
class Lasso(Learner):
    """Least squares with a penalty on absolute coefficients, which sets some to exactly 0.

    It minimises half the mean squared error plus alpha·Σ|β|. Attributes are not rescaled.
    """

    targets = {"numeric"}
    handles = {"weights"}

    alpha: float = option("-A", "The weight of the penalty.", default=1.0, minimum=0)

    def fit(self, data: Dataset) -> Equation:
        shares = data.weights / data.weights.sum()
        centre, level = shares @ data.X, shares @ data.y
        centred = (data.X - centre) * (np.ptp(data.X, axis=0) > 0)
        weighted = centred.T * shares
        slopes = self._descend(weighted @ centred, weighted @ (data.y - level))
        return Equation.of(data, slopes, level - centre @ slopes, title="Lasso")

    def _descend(self, covariance: np.ndarray, with_target: np.ndarray) -> np.ndarray:
        """Coordinate descent: each slope in turn takes its best value, given the others."""
        slopes, variances = np.zeros(len(with_target)), covariance.diagonal()
        for _ in range(MAX_SWEEPS):
            before = slopes.copy()
            for index in np.flatnonzero(variances):
                slopes[index] = 0
                pull = with_target[index] - covariance[index] @ slopes
                slopes[index] = (pull - np.clip(pull, -self.alpha, self.alpha)) / variances[index]
            change, size = np.hypot.reduce([slopes - before, slopes] * np.sqrt(variances), axis=1)
            if change <= TOLERANCE * size:
                break
        return slopes
