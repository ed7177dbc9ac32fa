"""Tails and quantiles of the normal, t, F and chi-squared distributions.

Importing scipy.special takes longer than all the rest of a small run's work, so a few values are
computed here. Many values, or degrees of freedom at which digits would be lost, go to scipy.
"""

import functools
import itertools
import math
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import UsageError

MAX_DF = 2_000_000
"""The relative error of the continued fraction is about 1e-16 times the degrees of freedom."""
MAX_CHI_SQUARED_DF = 1_000
FEW_T_VALUES = 1_000
FEW_NORMAL_VALUES = 10_000


def _special() -> Any:
    from scipy import special

    return special


def normal_cdf(z: Floats) -> Floats:
    """Return the standard normal probability below each of `z`, in the same shape."""
    if z.size > FEW_NORMAL_VALUES:
        return np.asarray(_special().ndtr(z))
    sizes = (np.abs(z) * math.sqrt(0.5)).ravel().tolist()
    tails = np.fromiter(map(math.erfc, sizes), float, z.size).reshape(z.shape) / 2
    return np.where(z > 0, 1 - tails, tails)


def normal_quantiles(probabilities: Floats) -> Floats:
    """Return the standard normal quantiles of `probabilities` (values,), which lie in (0, 1)."""
    from statistics import NormalDist

    return np.array(list(map(NormalDist().inv_cdf, probabilities.tolist())))


def critical_t(confidence: float, df: float = math.inf) -> float:
    """Return the quantile of Student's t, or of the normal, for a two-sided interval."""
    if not 0 < confidence < 1:
        raise UsageError(
            f"a level of confidence lies between 0 and 1, as 0.95 does; not {confidence:g}"
        )
    upper = (1 + confidence) / 2
    return float(
        normal_quantiles(np.array([upper]))[0] if df == math.inf else t_quantile(upper, df)
    )


def t_p_values(t: Floats, df: float) -> Floats:
    """Return the two-sided p-values of `t` (values,) under Student's distribution."""
    if df == math.inf:
        return 2 * normal_cdf(-np.abs(t))
    if len(t) > FEW_T_VALUES or df >= MAX_DF or np.fmax.reduce(np.abs(t), initial=0) > 1e100:
        return np.asarray(2 * _special().stdtr(df, -np.abs(t)))
    return np.array([f_tail(value * value, 1, df) for value in t.tolist()])


@functools.lru_cache(maxsize=256)
def t_quantile(probability: float, df: float) -> float:
    """Return the quantile of Student's distribution for a `probability` of at least a half."""
    if df <= 0:
        return math.nan
    if df > MAX_DF or not 0.6 < probability < 1:
        return float(_special().stdtrit(df, probability))
    # The tail is convex, so Newton's steps rise to the quantile and never pass it.
    t, log_scale = 0.0, _log_beta(df / 2, 0.5) + math.log(df) / 2
    while True:
        density = math.exp(-(df + 1) / 2 * math.log1p(t * t / df) - log_scale)
        step = (f_tail(t * t, 1, df) / 2 - (1 - probability)) / density
        t += step
        if step <= 1e-9 * t:
            return t


def f_tail(f: float, df: int, residual_df: float) -> float:
    """Return the probability that F with these degrees of freedom exceeds `f`."""
    if min(df, residual_df) <= 0 or math.isnan(f):
        return math.nan
    if df + residual_df > MAX_DF:
        return float(_special().fdtrc(df, residual_df, max(f, 0.0)))
    odds = float(f) * (df / residual_df)
    if not 0 < odds < math.inf:
        return float(odds <= 0)
    a, b = residual_df / 2, df / 2
    x, rest = 1 / (1 + odds), odds / (1 + odds)
    front = math.exp(b * math.log(rest) - a * math.log1p(odds) - _log_beta(a, b))
    if x < (a + 1) / (a + b + 2):
        return front * _beta_fraction(a, b, x) / a
    return 1 - front * _beta_fraction(b, a, rest) / b


def chi_squared_tail(statistic: float, df: int) -> float:
    """Return the probability that chi-squared with `df` degrees of freedom exceeds `statistic`."""
    if math.isnan(statistic):
        return math.nan
    if not (0 < df <= MAX_CHI_SQUARED_DF and 0 < statistic / 2 < math.inf):
        return float(_special().chdtrc(df, statistic))
    # Each two degrees of freedom add one Poisson term to the tail.
    half = statistic / 2
    powers = (df / 2 - step for step in range(1, df // 2 + 1))
    terms = (math.exp(k * math.log(half) - half - math.lgamma(k + 1)) for k in powers)
    return min(math.fsum(terms) + df % 2 * math.erfc(math.sqrt(half)), 1.0)


def _log_beta(a: float, b: float) -> float:
    small, large = sorted((a, b))
    if large < 100:
        return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    # Stirling's series gives the difference of two large log-gammas without cancellation.
    total = a + b
    rise = (large - 0.5) * math.log1p(small / large) + small * (math.log(total) - 1)
    return math.lgamma(small) - rise - _stirling_rest(total) + _stirling_rest(large)


def _stirling_rest(x: float) -> float:
    return 1 / (12 * x) - 1 / (360 * x**3) + 1 / (1260 * x**5)


def _beta_fraction(a: float, b: float, x: float) -> float:
    """Return the continued fraction of the incomplete beta function, after Lentz (1976)."""
    upper, lower = 1.0, 1 / (1 - (a + b) * x / (a + 1))
    value = lower
    for m in itertools.count(1):
        even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
        odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
        for term in (even, odd):
            upper, lower = 1 + term / upper or 1e-300, 1 / (1 + term * lower or 1e-300)
            value *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return value
