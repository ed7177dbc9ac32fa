"""Our own tails and quantiles equal scipy's."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from arfflin.numerics import distributions

DEGREES = [1, 2, 3, 7, 30, 199, 200, 201, 5_000, 999_979, 50_000_000]
ODD = [0.0, np.inf, np.nan]
# With one degree of freedom the quantile is a tangent, which older scipy misses in the 11th digit.
needs_exact_scipy = pytest.mark.skipif(
    abs(special.stdtrit(1, 0.975) / np.tan(0.475 * np.pi) - 1) > 1e-13,
    reason="this scipy has too few digits to be the reference",
)


def tolerance(df):
    return 1e-12 + 2e-15 * df


@pytest.mark.parametrize("df", DEGREES)
def test_t_p_values(df):
    t = np.r_[np.geomspace(1e-6, 30, 200), -2.5, 0.0, np.nan]
    for values in (t, np.array([1e30, 1e160, -np.inf]), np.tile(t, 6)):
        expected = 2 * special.stdtr(df, -np.abs(values))
        assert_allclose(distributions.t_p_values(values, df), expected, 1e-10 + tolerance(df))


@needs_exact_scipy
@pytest.mark.parametrize("df", [0, *DEGREES])
def test_t_quantiles(df):
    levels = [0.5, 0.55, 0.61, 0.9, 0.975, 0.9995, 1 - 1e-9, 1]
    found = [distributions.t_quantile(level, df) for level in levels]
    assert_allclose(found, special.stdtrit(df, levels), tolerance(df))


@needs_exact_scipy
def test_f_tails():
    values = [*np.geomspace(1e-4, 1e4, 60), 0.99, 1, 1.01, *ODD]
    for df, residual_df in itertools.product([0, 1, 2, 21, 400, 5_000], [0, *DEGREES]):
        found = [distributions.f_tail(f, df, residual_df) for f in values]
        expected = special.fdtrc(df, residual_df, values)
        assert_allclose(found, expected, tolerance(10 * df + residual_df), atol=1e-250)


@pytest.mark.parametrize("df", [1, 2, 3, 20, 301, 1_000, 5_000])
def test_chi_squared_tails(df):
    values = [*np.geomspace(1e-6, 1e5, 200), df, *ODD]
    found = [distributions.chi_squared_tail(value, df) for value in values]
    assert_allclose(found, special.chdtrc(df, values), 1e-11, atol=1e-290)


@pytest.mark.parametrize("count", [500, 20_000])
def test_the_normal_distribution(count):
    z = np.r_[np.linspace(-37, 9, count), np.nan, -np.inf].reshape(-1, 2)
    assert_allclose(distributions.normal_cdf(z), special.ndtr(z), 1e-12)
    levels = np.linspace(1e-9, 1 - 1e-9, count)
    assert_allclose(distributions.normal_quantiles(levels), special.ndtri(levels), 1e-13)
