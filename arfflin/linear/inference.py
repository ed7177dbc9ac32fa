"""What a linear fit knows of its own uncertainty. An undefined figure is NaN."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.records import Record
from arfflin.linear.numerics import binary_unit, column_norms

PERFECT_FIT = 1e-12
"""Residuals below this share of the response are rounding noise."""


class Inference(
    Record, stored_fields={"cov_factor": "spread", "robust_cov_factor": "robust_spread"}
):
    rows: int
    """Those that have a class and a weight above 0."""
    weight: float
    rank: int
    """How many parameters were estimated, the intercept among them."""
    has_intercept: bool
    centre: Floats
    cov_factor: Floats
    """T such that T·Tᵀ inverts XᵀWX (plus any ridge), where X is [1, terms - centre]."""
    residual_norm: float
    total_norm: float
    """The response's length about its mean, or about 0 without an intercept."""
    noise_norm: float = 0.0
    """The residuals that the mere rounding of the data could cause."""
    caveats: tuple[str, ...] = ()
    """Why tests that assume a plain least-squares fit are only approximate for this one."""
    robust_cov_factor: Floats | None = None
    """A root of the HC3 covariance of the same parameters, where that was asked for."""

    @property
    def residual_df(self) -> int:
        return max(self.rows - self.rank, 0)

    @property
    def model_df(self) -> int:
        return self.rank - self.has_intercept

    @property
    def is_perfect(self) -> bool:
        return self.residual_norm <= max(PERFECT_FIT * self.total_norm, self.noise_norm)

    @property
    def is_estimable(self) -> Mask:
        """Whether the data decides each coefficient, and last the intercept.

        It does not decide those of columns that follow from one another. The columns of
        `cov_factor` beyond `rank` are the directions that it leaves open.
        """
        rows = _per_coefficient(self.cov_factor, self.centre)
        return ~(column_norms(rows[:, self.rank :].T) > 0.01 * column_norms(rows[:, : self.rank].T))

    @property
    def dependent_columns(self) -> list[int]:
        """The indices of the terms that follow from the terms before them."""
        lengths = column_norms(self.cov_factor[1:, : self.rank].T)
        directions, found = self.cov_factor[1:, self.rank :] / lengths[:, None], []
        while directions.shape[1]:
            index = int(
                np.flatnonzero(column_norms(directions.T) > 1e-6 * np.abs(directions).max())[-1]
            )
            pivot = int(np.abs(directions[index]).argmax())
            shares = directions[index] / directions[index, pivot]
            directions = np.delete(directions - np.outer(directions[:, pivot], shares), pivot, 1)
            found.append(index)
        return sorted(found)

    @property
    def residual_deviation(self) -> float:
        if not self.residual_df:
            return np.nan
        return 0.0 if self.is_perfect else self.residual_norm / self.residual_df**0.5

    @property
    def r2(self) -> float:
        return 1 - (self.residual_norm / self.total_norm) ** 2 if self.total_norm else np.nan

    @property
    def adjusted_r2(self) -> float:
        if not self.residual_df:
            return np.nan
        return 1 - (1 - self.r2) * (self.rows - self.has_intercept) / self.residual_df

    @property
    def f_statistic(self) -> float:
        if self.is_perfect or not (self.residual_df and self.model_df):
            return np.nan
        explained = (self.total_norm / self.residual_norm) ** 2 - 1
        return explained * self.residual_df / self.model_df

    @property
    def why_undefined(self) -> str:
        """Why there are no standard errors, if there are none."""
        if not self.residual_df:
            return "there are no more rows than parameters, so no residual degrees of freedom"
        if self.is_perfect:
            return "the fit is perfect, so there is no error to estimate"
        if self.robust_cov_factor is not None and np.isnan(self.robust_cov_factor).any():
            return "a row is fitted exactly (its leverage is 1), which HC3 cannot allow for"
        return ""

    @property
    def error_cov_factor(self) -> Floats:
        """A root of the covariance of [the height at the centre, the slopes]."""
        if self.why_undefined:
            return self.cov_factor * np.nan
        if self.robust_cov_factor is not None:
            return self.robust_cov_factor
        return self.cov_factor[:, : self.rank] * self.residual_deviation

    @property
    def standard_errors(self) -> Floats:
        """For each coefficient, and last for the intercept."""
        errors = column_norms(_per_coefficient(self.error_cov_factor, self.centre).T)
        return np.where(self.is_estimable, errors, np.nan)

    def _centred(self, terms: Floats) -> Floats:
        return np.column_stack([np.ones(len(terms)), terms - self.centre])

    def whitened(self, terms: Floats, weights: Floats) -> Floats:
        """Rows of the design in a basis where its columns are orthonormal."""
        return self._centred(terms) @ self.cov_factor[:, : self.rank] * np.sqrt(weights)[:, None]

    def mean_errors(self, terms: Floats) -> Floats:
        """The standard error of the fitted value at each row of `terms`."""
        unit = binary_unit(np.nan_to_num(self.error_cov_factor))
        return unit * np.linalg.norm(self._centred(terms) @ (self.error_cov_factor / unit), axis=1)

    def hc3_factor(self, terms: Floats, weights: Floats, residuals: Floats) -> Any:
        """What some rows add to the robust covariance. It is NaN if one has the leverage 1."""
        basis = self.whitened(terms, weights)
        scaled = basis * (residuals * np.sqrt(weights) / unexplained_share(basis))[:, None]
        return scaled[:1] * np.nan if np.isnan(scaled).any() else np.linalg.qr(scaled, mode="r")

    def with_hc3(self, factors: Iterable[Floats]) -> "Inference":
        stacked = np.vstack(list(factors))
        if np.isnan(stacked).any():
            return self.changed(robust_cov_factor=self.cov_factor * np.nan)
        return self.changed(
            robust_cov_factor=self.cov_factor[:, : self.rank]
            @ np.transpose(np.linalg.qr(stacked, mode="r"))
        )


def _per_coefficient(root: Floats, centre: Floats) -> Floats:
    """The rows of a covariance's root for each slope, and last for the intercept."""
    return np.vstack([root[1:], np.r_[1, -centre] @ root])


def unexplained_share(whitened: Floats) -> Floats:
    """1 minus each row's leverage, or NaN for a row that the model must fit exactly."""
    share = 1 - np.einsum("ij,ij->i", whitened, whitened)
    return np.where(share > 1e-10, share, np.nan)
