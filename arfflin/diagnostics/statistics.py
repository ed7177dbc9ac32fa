"""The statistics behind the diagnostics. An undefined figure is NaN."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from arfflin.common.arrays import Floats, norms, ratio
from arfflin.diagnostics.fit import Fit

SINGULAR = 1e-13


@dataclass(frozen=True)
class Test:
    statistic: float = np.nan
    p: float = np.nan


def _factor(fit: Fit, centre: bool) -> Floats:
    """R of the weighted design. Centred, it has no column of ones."""
    inference, root = fit.model.inference, np.sqrt(fit.weights)[:, None]
    columns = fit.terms - inference.centre if centre else fit.terms
    if inference.has_intercept and not centre:
        columns = np.column_stack([np.ones(len(root)), columns])
    return np.asarray(np.linalg.qr(columns * root, mode="r"))


def variance_inflation(fit: Fit) -> Floats:
    """1 / (1 − R²) of each term on the others; about 0 where the model has no intercept."""
    if not fit.terms.shape[1]:
        return np.zeros(0)
    factor = _factor(fit, centre=True)
    _, lengths, directions = np.linalg.svd(factor / norms(factor))
    lengths = np.r_[lengths, np.zeros(len(directions) - len(lengths))]
    is_null = lengths < SINGULAR
    inflation = np.square(directions[~is_null] / lengths[~is_null, None]).sum(axis=0)
    return np.where(norms(directions[is_null]) > 1e-6, np.nan, inflation)


def condition_numbers(fit: Fit) -> tuple[float, float]:
    """Of the design as it is, and with its columns scaled to one length."""
    factor = _factor(fit, centre=False)
    if not factor.size or len(factor) < factor.shape[1]:
        return np.nan, np.nan
    scaled = float(np.linalg.cond(factor / norms(factor)))
    return (float(np.linalg.cond(factor)), scaled) if scaled < 1 / SINGULAR else (np.nan, np.nan)


def jarque_bera(residuals: Floats) -> tuple[Test, float, float]:
    """The test, the skewness and the kurtosis."""
    scaled = ratio(residuals - residuals.mean(), residuals.std())
    squares = scaled * scaled
    skewness, kurtosis = (
        float(squares @ scaled) / len(scaled),
        float(squares @ squares) / len(scaled),
    )
    statistic = len(scaled) / 6 * (skewness**2 + (kurtosis - 3) ** 2 / 4)
    return Test(statistic, float(special.chdtrc(2, statistic))), skewness, kurtosis


def breusch_pagan(fit: Fit) -> Test:
    """Koenker's form, which needs no normal residuals: n·R² of their squares on the terms."""
    squares = np.square(fit.scaled_residuals)
    spread, terms = squares - squares.mean(), fit.terms - fit.terms.mean(axis=0)
    terms = terms[:, np.ptp(fit.terms, axis=0) > 0]
    if not terms.shape[1] or norms(spread) <= 1e-12 * norms(squares):
        return Test()
    terms /= norms(terms)
    slopes, _, rank, _ = np.linalg.lstsq(terms, spread, rcond=SINGULAR)
    statistic = len(squares) * float(norms(terms @ slopes) / norms(spread)) ** 2
    return Test(statistic, float(special.chdtrc(rank, statistic)))


def durbin_watson(residuals: Floats) -> float:
    return float(ratio(norms(np.diff(residuals)), norms(residuals))) ** 2
