"""The covariance and goodness of fit of a linear model. An undefined statistic is NaN."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.records import Record
from arfflin.numerics.scaling import binary_unit, column_norms

PERFECT_FIT = 1e-12
"""Residuals below this fraction of the response are rounding noise."""


class _Deferred:
    """A field that may be given as a function, which is called when the field is first read."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, record: object, value: Any) -> None:
        vars(record)[self._name] = value

    def __get__(self, record: object, owner: type) -> Any:
        if record is None:
            raise AttributeError(self._name)  # So the field has no default.
        if callable(value := vars(record)[self._name]):
            value = vars(record)[self._name] = value()
        return value


class Inference(
    Record, stored_fields={"cov_factor": "spread", "robust_cov_factor": "robust_spread"}
):
    """What standard errors, tests and intervals need to know of a linear fit.

    The parameters are the centred intercept, which is the fitted value at `centre`, and then the
    slopes. X is the matrix [1, terms - centre], and W holds the weights.

    Attributes:
        rows: The number of rows that have a target and a weight above 0.
        weight: The sum of their weights.
        rank: The number of estimated parameters, including the intercept.
        has_intercept: Whether an intercept was estimated.
        centre: The values subtracted from the terms, of shape (terms,).
        cov_factor: A matrix T of shape (1 + terms, k) such that T·Tᵀ inverts XᵀWX, plus any ridge.
            Its columns beyond `rank` span the null space of X. It may be given as a function,
            since the model of a fold never needs it.
        residual_norm: The root of the weighted residual sum of squares.
        total_norm: The root of the total sum of squares, about 0 if there is no intercept.
        noise_norm: The residual norm that the rounding of the data alone could cause.
        caveats: The reasons why tests that assume ordinary least squares are approximate.
        robust_cov_factor: A factor of the HC3 covariance, with 1 + terms rows, or None.
        not_computed: The reason why `cov_factor` was not computed and is NaN, or "".
    """

    rows: int
    weight: float
    rank: int
    has_intercept: bool
    centre: Floats
    cov_factor: Floats = _Deferred()  # type: ignore[assignment]
    residual_norm: float
    total_norm: float
    noise_norm: float = 0.0
    caveats: tuple[str, ...] = ()
    robust_cov_factor: Floats | None = None
    not_computed: str = ""

    def changed(self, **fields: Any) -> Self:
        """Return a copy with other values in some fields, without computing `cov_factor`."""
        return type(self)(**vars(self) | fields)

    @property
    def residual_df(self) -> int:
        """The residual degrees of freedom."""
        return max(self.rows - self.rank, 0)

    @property
    def model_df(self) -> int:
        """The model's degrees of freedom, which do not count the intercept."""
        return self.rank - self.has_intercept

    @property
    def is_perfect(self) -> bool:
        """Whether the residuals are no larger than rounding noise."""
        return self.residual_norm <= max(PERFECT_FIT * self.total_norm, self.noise_norm)

    @property
    def is_estimable(self) -> Mask:
        """Whether each slope, and last the intercept, is estimable, of shape (terms + 1,).

        The coefficients of linearly dependent columns are not.
        """
        rows = _per_coefficient(self.cov_factor, self.centre)
        return ~(column_norms(rows[:, self.rank :].T) > 0.01 * column_norms(rows[:, : self.rank].T))

    @property
    def dependent_columns(self) -> list[int]:
        """The indices of the terms that are linear combinations of the terms before them."""
        norms = column_norms(self.cov_factor[1:, : self.rank].T)
        null_space, dependent = self.cov_factor[1:, self.rank :] / norms[:, None], []
        while null_space.shape[1]:
            index = int(
                np.flatnonzero(column_norms(null_space.T) > 1e-6 * np.abs(null_space).max())[-1]
            )
            pivot = int(np.abs(null_space[index]).argmax())
            ratios = null_space[index] / null_space[index, pivot]
            null_space = np.delete(null_space - np.outer(null_space[:, pivot], ratios), pivot, 1)
            dependent.append(index)
        return sorted(dependent)

    @property
    def residual_deviation(self) -> float:
        """The residual standard error, which R calls sigma."""
        if not self.residual_df:
            return np.nan
        return 0.0 if self.is_perfect else self.residual_norm / self.residual_df**0.5

    @property
    def r2(self) -> float:
        """The coefficient of determination, R²."""
        return 1 - (self.residual_norm / self.total_norm) ** 2 if self.total_norm else np.nan

    @property
    def adjusted_r2(self) -> float:
        """R², adjusted for the number of parameters."""
        if not self.residual_df:
            return np.nan
        return 1 - (1 - self.r2) * (self.rows - self.has_intercept) / self.residual_df

    @property
    def f_statistic(self) -> float:
        """The F statistic of the test that every slope is 0."""
        if self.is_perfect or not (self.residual_df and self.model_df):
            return np.nan
        explained = (self.total_norm / self.residual_norm) ** 2 - 1
        return explained * self.residual_df / self.model_df

    @property
    def why_undefined(self) -> str:
        """The reason why there are no standard errors, or "" if there are some."""
        if not self.residual_df:
            return "there are no more rows than parameters, so no residual degrees of freedom"
        if self.not_computed:
            return self.not_computed
        if self.is_perfect:
            return "the fit is perfect, so there is no error to estimate"
        if self.robust_cov_factor is not None and np.isnan(self.robust_cov_factor).any():
            return "a row is fitted exactly (its leverage is 1), which HC3 cannot allow for"
        return ""

    @property
    def error_cov_factor(self) -> Floats:
        """A factor T of the parameters' covariance T·Tᵀ, of shape (1 + terms, k)."""
        if self.why_undefined:
            return self.cov_factor * np.nan
        if self.robust_cov_factor is not None:
            return self.robust_cov_factor
        return self.cov_factor[:, : self.rank] * self.residual_deviation

    @property
    def standard_errors(self) -> Floats:
        """The standard error of each slope, and last of the intercept, of shape (terms + 1,)."""
        errors = column_norms(_per_coefficient(self.error_cov_factor, self.centre).T)
        return np.where(self.is_estimable, errors, np.nan)

    def _centred(self, terms: Floats) -> Floats:
        """Return X, of shape (rows, 1 + terms), for `terms` of shape (rows, terms)."""
        return np.column_stack([np.ones(len(terms)), terms - self.centre])

    def whitened(self, terms: Floats, weights: Floats) -> Floats:
        """Return weighted rows, of shape (rows, rank), in the basis that makes X orthonormal.

        `terms` has shape (rows, terms) and `weights` has shape (rows,).
        """
        return self._centred(terms) @ self.cov_factor[:, : self.rank] * np.sqrt(weights)[:, None]

    def fitted_standard_errors(self, terms: Floats) -> Floats:
        """Return the standard errors (rows,) of the fitted values at `terms` (rows, terms)."""
        unit = binary_unit(np.nan_to_num(self.error_cov_factor))
        return unit * np.linalg.norm(self._centred(terms) @ (self.error_cov_factor / unit), axis=1)

    def hc3_factor(self, terms: Floats, weights: Floats, residuals: Floats) -> Any:
        """Return the R factor, of shape (k, rank), of a block's part of the HC3 covariance.

        `terms` has shape (rows, terms), and `weights` and `residuals` have shape (rows,). The
        result is NaN if any row has a leverage of 1.
        """
        basis = self.whitened(terms, weights)
        scaled = basis * (residuals * np.sqrt(weights) / one_minus_leverage(basis))[:, None]
        return scaled[:1] * np.nan if np.isnan(scaled).any() else np.linalg.qr(scaled, mode="r")

    def with_hc3(self, factors: Iterable[Floats]) -> "Inference":
        """Return a copy with the HC3 covariance, given the `hc3_factor` of every block of rows."""
        stacked = np.vstack(list(factors))
        if np.isnan(stacked).any():
            return self.changed(robust_cov_factor=self.cov_factor * np.nan)
        r = np.linalg.qr(stacked, mode="r")
        return self.changed(robust_cov_factor=self.cov_factor[:, : self.rank] @ np.transpose(r))


def _per_coefficient(factor: Floats, centre: Floats) -> Floats:
    """Convert a covariance factor (1 + terms, k) to the slopes and then the plain intercept."""
    return np.vstack([factor[1:], np.r_[1, -centre] @ factor])


def one_minus_leverage(whitened: Floats) -> Floats:
    """Return 1 minus the leverage, of shape (rows,), for `whitened` of shape (rows, rank).

    It is NaN for a row whose leverage is 1.
    """
    complement = 1 - np.einsum("ij,ij->i", whitened, whitened)
    return np.where(complement > 1e-10, complement, np.nan)
