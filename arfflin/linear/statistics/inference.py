"""The covariance and goodness of fit of a linear model. An undefined statistic is NaN."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import quote_list
from arfflin.common.records import Record
from arfflin.data.history import History
from arfflin.linear.statistics.errors import StandardErrors
from arfflin.linear.statistics.families import Family
from arfflin.numerics.scaling import binary_unit, column_norms

PERFECT_FIT = 1e-12
"""Residuals below this fraction of the response are rounding noise."""
FILLED = "missing values were filled with means, and count as if they were known"
SELECTED = "the attributes were selected on the same rows, which makes p too small"
SHRUNK = "the ridge shrinks the coefficients toward 0"

Products = Mapping[str, tuple[str, ...]]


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
        errors: The kind of the standard errors.
        robust_cov_factor: A factor of their covariance, with 1 + terms rows, unless classical.
        absorbed: If the terms give some groups or times a mean of their own, a random mix of how
            those means move the parameters, of shape (1 + terms,). The residuals of such a group
            sum to 0, so a coefficient that it moves has no clustered error.
        not_computed: The reason why `cov_factor` was not computed and is NaN, or "".
        withheld: The reason why any tests of this fit would mislead, or "".
        log_weight: The sum of the logarithms of the weights, or NaN if it is not known.
        products: By the name of a formula's column, the variables of the term that it is of.
        deviance_gains: What each term lowers the deviance by, if that was found by refitting.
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
    errors: StandardErrors = StandardErrors()
    robust_cov_factor: Floats | None = None
    absorbed: Floats | None = None
    not_computed: str = ""
    withheld: str = ""
    log_weight: float = math.nan
    products: Products = dataclasses.field(default_factory=dict)
    deviance_gains: Mapping[str, float] | None = None

    def changed(self, **fields: Any) -> Self:
        """Return a copy with other values in some fields, without computing `cov_factor`."""
        return type(self)(**vars(self) | fields)

    def after(self, history: History) -> Self:
        """Return it with what follows from all that filters and wrappers did to the rows."""
        caveats = [SELECTED] * history.is_selected + [FILLED] * bool(history.filled)
        withheld = self.withheld
        if history.is_resampled or history.is_reweighted:
            done = "resampled" if history.is_resampled else "reweighted"
            withheld = f"the training rows were {done}, so they are no sample of the population"
        elif history.is_mostly_filled:
            lacking = f"most rows lack a value of {quote_list(history.filled)}, which was filled in"
            withheld = f"{lacking}; --incomplete drop fits the complete rows"
        return self.changed(
            caveats=tuple(dict.fromkeys([*self.caveats, *caveats])), withheld=withheld
        )

    @property
    def all_caveats(self) -> tuple[str, ...]:
        """The caveats of the fit, and those of its kind of standard errors."""
        return self.caveats + self.errors.caveats

    @property
    def family(self) -> Family | None:
        """The distribution of the class and its link, or None for least squares."""
        return None

    @property
    def tests_by_likelihood(self) -> bool:
        """Whether terms are tested by the likelihood ratio, and not from the covariance."""
        return False

    @property
    def test_df(self) -> float:
        """The degrees of freedom of the tests, one fewer than any groups or times."""
        if self.errors.kind == "cluster":
            return max(self.errors.units - 1, 0)
        return min(self.residual_df, (self.errors.units or self.rows + 1) - 1)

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
    def scale(self) -> float:
        """The factor that classical standard errors have over those of `cov_factor`."""
        return self.residual_deviation

    @property
    def dispersion(self) -> float:
        """The residual variance."""
        return self.residual_deviation * self.residual_deviation

    @property
    def deviance(self) -> float:
        """The weighted residual sum of squares."""
        return self.residual_norm * self.residual_norm

    @property
    def null_deviance(self) -> float:
        """The deviance of the model without slopes."""
        return self.total_norm * self.total_norm

    @property
    def log_likelihood(self) -> float:
        """The log-likelihood under normal errors, whose variances the weights divide."""
        if self.is_perfect:
            return math.nan
        log_variance = 2 * math.log(self.residual_norm) - math.log(self.rows)
        return (self.log_weight - self.rows * (math.log(2 * math.pi) + 1 + log_variance)) / 2

    @property
    def parameters(self) -> int:
        """The number of parameters that AIC and BIC charge for, which includes the variance."""
        return self.rank + 1

    @property
    def aic(self) -> float:
        """Akaike's information criterion."""
        return 2 * self.parameters - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """Schwarz's Bayesian information criterion."""
        return math.log(self.rows) * self.parameters - 2 * self.log_likelihood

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
        if self.is_perfect or self.withheld or not (self.residual_df and self.model_df):
            return np.nan
        explained = (self.total_norm / self.residual_norm) ** 2 - 1
        return explained * self.residual_df / self.model_df

    @property
    def why_undefined(self) -> str:
        """The reason why there are no standard errors, or "" if there are some."""
        if not self.residual_df:
            return "there are no more rows than parameters, so no residual degrees of freedom"
        if self.withheld or self.not_computed:
            return self.withheld or self.not_computed
        if self.errors.units == 1:
            return f"all the rows have one {self.errors.role}"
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
        return self.bread * self.scale

    @property
    def bread(self) -> Floats:
        """`cov_factor` without the null space, of shape (1 + terms, rank)."""
        return self.cov_factor[:, : self.rank]

    def per_coefficient(self, factor: Floats) -> Floats:
        """Convert the rows of a covariance factor to the slopes and then the plain intercept."""
        blocks = factor.reshape(-1, 1 + len(self.centre), factor.shape[1])
        intercepts = np.r_[1, -self.centre] @ blocks
        return np.concatenate([blocks[:, 1:], intercepts[:, None]], axis=1).reshape(factor.shape)

    def centred(self, terms: Floats) -> Floats:
        """Return X, of shape (rows, 1 + terms), for `terms` of shape (rows, terms)."""
        return np.column_stack([np.ones(len(terms)), terms - self.centre])

    def whitened(self, terms: Floats, weights: Floats) -> Floats:
        """Return weighted rows, of shape (rows, rank), in the basis that makes X orthonormal.

        `terms` has shape (rows, terms) and `weights` has shape (rows,).
        """
        return self.centred(terms) @ self.bread * np.sqrt(weights)[:, None]

    def fitted_standard_errors(self, terms: Floats) -> Floats:
        """Return the standard errors (rows,) of the fitted values at `terms` (rows, terms)."""
        unit = binary_unit(np.nan_to_num(self.error_cov_factor))
        return unit * np.linalg.norm(self.centred(terms) @ (self.error_cov_factor / unit), axis=1)


def is_estimable(rows: Floats, rank: int) -> Mask:
    """Tell which combinations of coefficients the data decides, from their `rows` of a factor.

    The coefficients of linearly dependent columns, and unbounded ones, reach into its null space.
    """
    return ~(column_norms(rows[:, rank:].T) > 0.01 * column_norms(rows[:, :rank].T))


def one_minus_leverage(whitened: Floats) -> Floats:
    """Return 1 minus the leverage, of shape (rows,), for `whitened` of shape (rows, rank).

    It is NaN for a row whose leverage is 1.
    """
    complement = 1 - np.einsum("ij,ij->i", whitened, whitened)
    return np.where(complement > 1e-10, complement, np.nan)
