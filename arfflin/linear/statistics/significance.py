"""Tests and intervals of a linear fit's coefficients. An undefined statistic is NaN."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import UsageError
from arfflin.linear.statistics.inference import Inference
from arfflin.numerics.distributions import f_tail, t_p_values, t_quantile
from arfflin.numerics.scaling import column_norms, ratio

NOT_ESTIMABLE = "some columns follow from others, so their coefficients cannot be told apart"


@dataclass(frozen=True)
class Estimate:
    """One row of a coefficient table.

    Attributes:
        estimate: The coefficient.
        standard_error: Its standard error.
        t, p: The statistic and two-sided p-value of the test that it is 0.
        lower, upper: The ends of its confidence interval.
    """

    estimate: float
    standard_error: float
    t: float
    p: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Significance:
    """A coefficient table with the overall statistics, like R's `summary.lm`.

    Attributes:
        coefficients: The estimate of each slope, by the name of its term.
        intercept: The estimate of the intercept, or None if the model has none.
        confidence: The level of the intervals, such as 0.95.
        robust: Whether the standard errors are HC3.
        residual_deviation: The residual standard error.
        residual_df, model_df: The degrees of freedom of the residuals and of the slopes.
        r2, adjusted_r2: R², plain and adjusted for the number of parameters.
        f, f_p: The statistic and p-value of the test that every slope is 0.
        caveats: The reasons why the errors, p-values and intervals are only approximate.
        undefined_because: The reason why some statistics are NaN, or "".
    """

    coefficients: dict[str, Estimate]
    intercept: Estimate | None
    confidence: float
    robust: bool
    residual_deviation: float
    residual_df: int
    model_df: int
    r2: float
    adjusted_r2: float
    f: float
    f_p: float
    caveats: tuple[str, ...]
    undefined_because: str

    @property
    def exact(self) -> bool:
        """Whether the tests are exact under independent normal errors of equal variance."""
        return not self.caveats and not self.robust

    def as_dict(self) -> dict[str, Any]:
        """Return the table as plain values, under the keys of the JSON report."""
        items = asdict(self).items()
        return {key.replace("_df", "_freedom"): value for key, value in items} | {
            "exact": self.exact
        }


def interval_caveats(caveats: tuple[str, ...]) -> str:
    """Return a fit's `caveats`, which are worded for its tests, as they bear on its intervals."""
    return "; ".join(caveats).replace("makes p too small", "makes them too narrow")


def critical_t(confidence: float, df: int) -> float:
    """Return the quantile of Student's t with `df` degrees of freedom for a two-sided interval."""
    return t_quantile(_upper_probability(confidence), df)


def critical_z(confidence: float) -> float:
    """Return the quantile of the standard normal distribution for a two-sided interval."""
    from statistics import NormalDist

    return NormalDist().inv_cdf(_upper_probability(confidence))


def _upper_probability(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise UsageError(
            f"a level of confidence lies between 0 and 1, as 0.95 does; not {confidence:g}"
        )
    return (1 + confidence) / 2


def significance(
    coefficients: dict[str, float], intercept: float, inference: Inference, confidence: float
) -> Significance:
    """Return the coefficient table of a fit, with intervals at the level `confidence`.

    `coefficients` holds the slopes by name, in the order of the terms of `inference`.
    """
    df, errors = inference.residual_df, inference.standard_errors
    estimates = np.array([*coefficients.values(), intercept])
    t, margins = ratio(estimates, errors), errors * critical_t(confidence, df)
    columns = (
        estimates,
        errors,
        t,
        t_p_values(t, df),
        estimates - margins,
        estimates + margins,
    )
    *rows, last = (Estimate(*row) for row in np.transpose(columns).tolist())
    robust = inference.robust_cov_factor is not None
    f = _wald_f(estimates[:-1], inference) if robust else inference.f_statistic
    return Significance(
        coefficients=dict(zip(coefficients, rows, strict=True)),
        intercept=last if inference.has_intercept else None,
        confidence=confidence,
        robust=robust,
        residual_deviation=inference.residual_deviation,
        residual_df=df,
        model_df=inference.model_df,
        r2=inference.r2,
        adjusted_r2=inference.adjusted_r2,
        f=f,
        f_p=f_tail(f, inference.model_df, df),
        caveats=inference.caveats,
        undefined_because=inference.why_undefined
        or ("" if inference.is_estimable.all() else NOT_ESTIMABLE),
    )


def _wald_f(slopes: Floats, inference: Inference) -> float:
    """Return the Wald F of the test that all `slopes` are 0, from the robust covariance."""
    factor = inference.error_cov_factor[1:]
    if not len(slopes) or not np.isfinite(factor).all():
        return np.nan
    scale = column_norms(factor.T)
    whitened = np.linalg.lstsq(factor / scale[:, None], slopes / scale)[0]
    return float(whitened @ whitened) / inference.model_df
