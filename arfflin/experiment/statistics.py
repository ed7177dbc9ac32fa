"""The tests by which learners are compared."""

import math
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.numerics.distributions import chi_squared_tail, normal_cdf, t_p_values, t_quantile
from arfflin.numerics.scaling import binary_unit


@dataclass(frozen=True)
class Difference:
    """The result of a paired test of two learners.

    Attributes:
        mean: The mean difference of their scores.
        lower, upper: The ends of its confidence interval.
        p: The two-sided p-value of the test that it is 0.
    """

    mean: float
    lower: float
    upper: float
    p: float


def mean_and_deviation(values: Floats) -> tuple[float, float]:
    """Return the mean and the sample standard deviation, for values of any magnitude."""
    unit = binary_unit(values)
    with np.errstate(invalid="ignore"):  # An infinite value leaves the deviation undefined.
        deviation = float((values / unit).std(ddof=1)) if len(values) > 1 else math.nan
        return unit * float((values / unit).mean()), unit * deviation


def corrected_t_test(differences: Floats, test_ratio: float, level: float) -> Difference:
    """Return Nadeau and Bengio's corrected resampled t-test of `differences` (folds,).

    `test_ratio` is the ratio of test rows to training rows. `level` is the significance level.
    """
    count, unit = len(differences), binary_unit(differences)
    mean, deviation = mean_and_deviation(differences)
    if math.isnan(deviation):
        return Difference(mean, math.nan, math.nan, math.nan)
    error = unit * math.sqrt((1 / count + test_ratio) * (differences / unit).var(ddof=1))
    if not error:
        return Difference(mean, mean, mean, float(mean == 0))
    margin = error * t_quantile(1 - level / 2, count - 1)
    p = float(t_p_values(np.array([mean / error]), count - 1)[0])
    return Difference(mean, mean - margin, mean + margin, p)


def holm(p_values: Floats) -> Floats:
    """Return Holm's adjustment of `p_values`, of the same shape (tests,)."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def ranks(scores: Floats) -> Floats:
    """Return the ranks within each row of `scores` (datasets, learners), 1 for the largest.

    Scores that are equal but for rounding get their average rank.
    """
    differences = scores[:, None, :] - scores[:, :, None]
    is_tie = np.abs(differences) <= 1e-9 * np.abs(scores).max(axis=1)[:, None, None]
    return np.asarray(((differences > 0) & ~is_tie).sum(axis=2) + (is_tie.sum(axis=2) + 1) / 2)


def friedman(ranked: Floats) -> tuple[float, float]:
    """Return Friedman's tie-corrected chi-squared and p-value for ranks (datasets, learners)."""
    datasets, learners = ranked.shape
    centred = ranked - (learners + 1) / 2
    if datasets < 2 or not centred.any():
        return math.nan, math.nan
    statistic = (learners - 1) * np.square(centred.sum(axis=0)).sum() / np.square(centred).sum()
    return float(statistic), chi_squared_tail(float(statistic), learners - 1)


def critical_difference(learners: int, datasets: int, level: float) -> float:
    """Return Nemenyi's least difference of two average ranks that is significant at `level`."""
    return _range_quantile(learners, 1 - level) * math.sqrt(
        learners * (learners + 1) / (12 * datasets)
    )


def _range_quantile(count: int, probability: float) -> float:
    """Return a quantile of the range of `count` standard normal variables, by bisection.

    scipy.stats has this distribution, but is too slow to import.
    """
    lowest, step = np.linspace(-9, 9, 1801, retstep=True)
    density = count * np.exp(-(lowest**2) / 2) / math.sqrt(2 * math.pi) * step
    below, low, high = normal_cdf(lowest), 0.0, 20.0
    while high - low > 1e-10:
        width = (low + high) / 2
        within = density @ (normal_cdf(lowest + width) - below) ** (count - 1)
        low, high = (width, high) if within < probability else (low, width)
    return low
