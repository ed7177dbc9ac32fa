"""Quantile regression: `arfflin run QuantileRegression -t datasets/cpu.arff -Q 0.9`."""

import numpy as np

from arfflin import DataError, Dataset, Equation, Learner, UsageError, option, register


@register
class QuantileRegression(Learner):
    """A linear model of one quantile of the class, by default its median.

    It minimises the weighted sum of q·r over positive residuals r, and (q − 1)·r over the others.
    """

    targets = {"numeric"}
    handles = {"weights"}

    quantile: float = option("-Q", "Which quantile to predict, between 0 and 1.", default=0.5)

    def validate(self) -> None:
        if not 0 < self.quantile < 1:
            raise UsageError(f"-Q lies between 0 and 1, as 0.9 does; not {self.quantile:g}")

    def fit(self, data: Dataset) -> Equation:
        # The solver's tolerances are absolute, so every column gets an ordinary size.
        centre, spans = data.X.mean(axis=0), np.ptp(data.X, axis=0)
        spans = np.where(spans > 0, spans, np.inf)
        design = np.column_stack([np.ones(len(data)), (data.X - centre) / spans])
        median = float(np.median(data.y))
        deviations = np.abs(data.y - median)
        unit = float(np.median(deviations) or deviations.max() or 1)
        solution = unit * self._solve(design, (data.y - median) / unit, data.weights)
        slopes = solution[1:] / spans
        intercept = median + solution[0] - centre @ slopes
        return Equation.of(data, slopes, intercept, f"Quantile regression at {self.quantile:g}")

    def _solve(self, design: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the coefficients, of shape (columns,), as the multipliers of the dual program.

        The dual has one constraint for each column, where the primal has one for each row.
        """
        from scipy.optimize import linprog  # Listing the learners need not wait for scipy.

        bounds = np.outer(weights / weights.mean(), [self.quantile - 1, self.quantile])
        zeros = np.zeros(design.shape[1])
        dual = linprog(-y, A_eq=design.T, b_eq=zeros, bounds=bounds, method="highs-ipm")
        if not dual.success:
            raise DataError(f"the linear program was not solved: {dual.message}")
        return -np.asarray(dual.eqlin.marginals)
