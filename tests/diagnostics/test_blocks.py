"""Diagnostics of more rows than one block holds, and of degenerate designs."""

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan

import arfflin


def diagnosed(learner, X, y, weights=None):
    data = arfflin.Dataset.from_numpy(X, y, weights=weights)
    return arfflin.diagnose(arfflin.learner(learner).fit(data), data)


@pytest.mark.slow
@pytest.mark.parametrize("is_weighted", [False, True])
def test_many_rows_give_the_textbook_statistics(is_weighted):
    random, rows = np.random.default_rng(1), 125_003
    X = random.normal(size=(rows, 3)) @ random.normal(size=(3, 3)) + 5
    y = X.sum(axis=1) + random.normal(size=rows) * (1 + X[:, 0] / 100)
    weights = random.uniform(1, 3, rows) if is_weighted else np.ones(rows)
    ours, theirs = (
        diagnosed("LeastSquares", X, y, weights),
        sm.WLS(y, sm.add_constant(X), weights).fit(),
    )
    covariance = np.cov(X.T, aweights=weights)
    leverage = np.square(np.linalg.qr(theirs.model.wexog)[0]).sum(axis=1)
    cooks = theirs.wresid**2 * leverage / (1 - leverage) ** 2
    statistic, p, *_ = het_breuschpagan(theirs.wresid, theirs.model.exog)
    inflation = np.diag(np.linalg.inv(covariance)) * np.diag(covariance)
    assert list(ours.vif.values()) == pytest.approx(inflation, rel=1e-8)
    assert ours.condition_number == pytest.approx(theirs.condition_number, rel=1e-8)
    assert (ours.breusch_pagan.statistic, ours.breusch_pagan.p) == pytest.approx((statistic, p))
    np.testing.assert_allclose(ours.fit.leverage, leverage, rtol=1e-8)
    assert [row.row - 1 for row in ours.influential] == np.argsort(-cooks)[:5].tolist()


def test_a_constant_term_of_a_ridge_has_no_inflation():
    X = np.column_stack([np.arange(12.0) ** 2, np.full(12, 0.1)])
    inflation = diagnosed("LeastSquares -R 1", X, np.arange(12.0)).vif
    assert inflation["x1"] == pytest.approx(1) and np.isnan(inflation["x2"])
