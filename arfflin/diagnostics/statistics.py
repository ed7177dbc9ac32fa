"""The statistics behind the diagnostics. An undefined one is NaN.

The tests are those of Jarque and Bera (1980), Breusch and Pagan (1979), Durbin and Watson (1950)
and Hosmer and Lemeshow (1980). The condition number of unit-length columns is that of Belsley, Kuh
and Welsch (1980).
"""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.diagnostics.fit import Fit
from arfflin.linear.statistics.families import Binomial
from arfflin.numerics.distributions import chi_squared_tail
from arfflin.numerics.scaling import column_norms, ratio

SINGULAR = 1e-13


@dataclass(frozen=True)
class Test:
    """A test's statistic and its p-value, which are both NaN if the test is undefined."""

    statistic: float = np.nan
    p: float = np.nan


def _unit_columns(factor: Floats) -> Floats:
    """Return `factor` with columns of length 1. A column of zeros stays as it is."""
    norms = column_norms(factor)
    return factor / np.where(norms > 0, norms, 1)


def variance_inflation(fit: Fit) -> Floats:
    """Return 1 / (1 − R²) of each term on the others, of shape (terms,).

    R² is centred wherever the model holds a constant: an intercept, or terms that add up to one,
    as a full set of indicators does. Only for a fit through the origin is it taken about 0.
    """
    inference = fit.inference
    if not fit.terms.shape[1]:
        return np.zeros(0)
    if inference.has_intercept or len(members := _terms_of_constant(fit)) < 2:
        return _inflation(fit.factor_about(fit.means * inference.has_intercept))
    factor, (first, second) = fit.factor[:, 1:], members[:2]
    # The same model with an intercept has the first member as its reference, and no term for it.
    # That member's own VIF comes from making the second the reference.
    own = _inflation(np.delete(factor, second, axis=1))[first]
    return np.insert(_inflation(np.delete(factor, first, axis=1)), first, own)


def _terms_of_constant(fit: Fit) -> Integers:
    """Return the indices of the terms that combine to a constant, or none if no terms do."""
    factor = np.column_stack([fit.factor_about(0), fit.factor[:, 0]])
    factor = _unit_columns(factor)
    terms, constant = factor[:, :-1], factor[:, -1]
    coefficients = np.linalg.lstsq(terms, constant, rcond=SINGULAR)[0]
    is_exact = column_norms(constant - terms @ coefficients) < 1e-10
    return np.flatnonzero(is_exact & (np.abs(coefficients) > 1e-6))


def _inflation(factor: Floats) -> Floats:
    """Return each column's inflation, which is NaN for one that follows exactly from others."""
    _, singular_values, vt = np.linalg.svd(_unit_columns(factor))
    singular_values = np.r_[singular_values, np.zeros(len(vt) - len(singular_values))]
    is_null = singular_values < SINGULAR
    inflation = np.square(vt[~is_null] / singular_values[~is_null, None]).sum(axis=0)
    return np.where(column_norms(vt[is_null]) > 1e-6, np.nan, inflation)


def condition_numbers(fit: Fit) -> tuple[float, float]:
    """Return the design matrix's condition number, as it is and with unit-length columns."""
    ones = [fit.factor[:, 0]] if fit.inference.has_intercept else []
    factor = np.column_stack([*ones, fit.factor_about(0)])
    if not factor.size or len(factor) < factor.shape[1]:
        return np.nan, np.nan
    scaled = float(np.linalg.cond(_unit_columns(factor)))
    return (float(np.linalg.cond(factor)), scaled) if scaled < 1 / SINGULAR else (np.nan, np.nan)


def jarque_bera(residuals: Floats) -> tuple[Test, float, float]:
    """Return the normality test, the skewness and the kurtosis of `residuals` (rows,)."""
    scaled = ratio(residuals - residuals.mean(), residuals.std())
    squares = scaled * scaled
    skewness, kurtosis = (
        float(squares @ scaled) / len(scaled),
        float(squares @ squares) / len(scaled),
    )
    statistic = len(scaled) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return Test(statistic, chi_squared_tail(statistic, 2)), skewness, kurtosis


def breusch_pagan(fit: Fit) -> Test:
    """Return the test that the residuals of `fit` have constant variance.

    Koenker's form (1981) needs no normal residuals: it is n·R² of their squares on the terms.
    """
    squares = np.square(fit.scaled_residuals)
    centred, varies = squares - squares.mean(), np.ptp(fit.terms, axis=0) > 0
    if not varies.any() or np.linalg.norm(centred) <= 1e-12 * np.linalg.norm(squares):
        return Test()
    # Without its first row and column, the factor is that of the columns about their means.
    factor = fit.factor_with_squares[1:, 1:]
    terms, centred = factor[:, :-1][:, varies], factor[:, -1]
    terms = _unit_columns(terms)
    slopes, _, rank, _ = np.linalg.lstsq(terms, centred, rcond=SINGULAR)
    statistic = len(squares) * float(column_norms(terms @ slopes) / column_norms(centred)) ** 2
    return Test(statistic, chi_squared_tail(statistic, int(rank)))


def durbin_watson(fit: Fit) -> tuple[float, int]:
    """Return the Durbin-Watson statistic, and the length of the series that it is of.

    Rows that have a time are put in its order, and those of one time are taken together.
    """
    residuals, dependence = fit.scaled_residuals, fit.view.data.dependence
    if dependence and dependence.is_time:
        times = dependence.take(fit.indices).ranks
        residuals = np.bincount(times, residuals) / np.sqrt(np.bincount(times))
    changes = np.square(np.diff(residuals)).sum() if len(residuals) > 1 else np.nan
    return float(ratio(changes, np.square(residuals).sum())), len(residuals)


def overdispersion(fit: Fit) -> Test:
    """Return Pearson's dispersion of counts, with the p-value of the test that it is at most 1."""
    dispersion, df = fit.inference.dispersion, fit.inference.residual_df
    return Test(dispersion, chi_squared_tail(dispersion * df, df))


def hosmer_lemeshow(fit: Fit, groups: int = 10) -> Test:
    """Return the test that probabilities are right, in bins between their quantiles."""
    expected, weights = Binomial().mean(fit.fitted), fit.view.data.weights[fit.indices]
    cuts = np.unique(np.quantile(expected, np.arange(1, groups) / groups))
    bins = np.unique(cuts.searchsorted(expected), return_inverse=True)[1]
    sizes, means, found = (np.bincount(bins, weights * v) for v in (1, expected, fit.y))
    if len(sizes) < 3:
        return Test()
    statistic = float(np.nansum(ratio(np.square(found - means), means * (1 - means / sizes))))
    return Test(statistic, chi_squared_tail(statistic, len(sizes) - 2))
