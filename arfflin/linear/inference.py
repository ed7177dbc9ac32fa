"""What a linear fit knows of its own uncertainty. An undefined figure is NaN."""

import numpy as np

from arfflin.common.arrays import Floats, norms
from arfflin.common.records import Record

PERFECT_FIT = 1e-12
"""Residuals below this share of the response are rounding noise."""


class Inference(Record):
    rows: int
    rank: int
    """How many parameters were estimated, the intercept among them."""
    has_intercept: bool
    centre: Floats
    spread: Floats
    """T such that T·Tᵀ inverts XᵀWX (plus any ridge), where X is [1, terms - centre]."""
    residual_norm: float
    total_norm: float
    """The response's length about its mean, or about 0 without an intercept."""

    @property
    def residual_freedom(self) -> int:
        return max(self.rows - self.rank, 0)

    @property
    def model_freedom(self) -> int:
        return self.rank - self.has_intercept

    @property
    def is_perfect(self) -> bool:
        return self.residual_norm <= PERFECT_FIT * self.total_norm

    @property
    def is_identified(self) -> bool:
        """Whether the data tells every coefficient apart."""
        return self.model_freedom == len(self.centre)

    @property
    def residual_deviation(self) -> float:
        if not self.residual_freedom:
            return np.nan
        return 0.0 if self.is_perfect else self.residual_norm / self.residual_freedom**0.5

    @property
    def r2(self) -> float:
        return 1 - (self.residual_norm / self.total_norm) ** 2 if self.total_norm else np.nan

    @property
    def adjusted_r2(self) -> float:
        if not self.residual_freedom:
            return np.nan
        return 1 - (1 - self.r2) * (self.rows - self.has_intercept) / self.residual_freedom

    @property
    def f_statistic(self) -> float:
        if self.is_perfect or not (self.residual_freedom and self.model_freedom):
            return np.nan
        explained = (self.total_norm / self.residual_norm) ** 2 - 1
        return explained * self.residual_freedom / self.model_freedom

    @property
    def standard_errors(self) -> Floats:
        """For each coefficient, and last for the intercept."""
        at_origin = np.r_[1, -self.centre] @ self.spread
        lengths = norms(np.vstack([self.spread[1:], at_origin]).T)
        return lengths * (self.residual_deviation if self.is_identified else np.nan)
