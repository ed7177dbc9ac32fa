import itertools

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson, jarque_bera
from support import random_data

import arfflin


def close(expected):
    return pytest.approx(expected, rel=1e-8, abs=0)


class Case:
    """One problem, fitted by both. statsmodels' design has the intercept last, as our table has."""

    def __init__(self, weighted, intercept):
        self.data, self.intercept = random_data(5, weighted=weighted), intercept
        self.data = self.data if intercept else self.data.select([0, 1, 2, 4])
        labels = self.data.column("d") == [[1], [2]] if intercept else []
        self.terms = np.column_stack([self.data.X[:, :3], *labels])
        self.X = sm.add_constant(self.terms, prepend=False) if intercept else self.terms
        self.theirs = sm.WLS(self.data.y, self.X, self.data.weights).fit(method="qr")

    def ours(self, **options):
        return arfflin.learner("LeastSquares", intercept=self.intercept, **options).fit(self.data)


@pytest.fixture(params=list(itertools.product([False, True], repeat=2)), ids=str)
def case(request):
    return Case(*request.param)


@pytest.mark.parametrize("robust", [False, True])
def test_the_coefficient_table(case, robust):
    theirs = case.theirs.get_robustcov_results("HC3") if robust else case.theirs
    table = case.ours(robust=robust, confidence=0.9).significance()
    rows = [*table.coefficients.values(), *[table.intercept] * case.intercept]
    assert [row.estimate for row in rows] == close(theirs.params)
    assert [row.standard_error for row in rows] == close(theirs.bse)
    assert [row.t for row in rows] == close(theirs.tvalues)
    assert [row.p for row in rows] == close(theirs.pvalues)
    assert np.array([(row.lower, row.upper) for row in rows]) == close(theirs.conf_int(0.1))
    assert (table.r2, table.adjusted_r2) == close((theirs.rsquared, theirs.rsquared_adj))
    assert (table.f, table.f_p) == close((theirs.fvalue, float(theirs.f_pvalue)))
    assert table.residual_deviation == close(theirs.scale**0.5)
    assert table.exact is not robust


def test_intervals_from_a_saved_model(case, tmp_path):
    case.ours().save(tmp_path / "m.json")
    ours = arfflin.load_model(tmp_path / "m.json").intervals(case.data, 0.9)
    theirs = case.theirs.get_prediction(case.X, weights=case.data.weights).summary_frame(0.1)
    for our_name, their_name in (("confidence", "mean"), ("prediction", "obs")):
        for end in ("lower", "upper"):
            assert ours[f"{our_name}_{end}"] == close(theirs[f"{their_name}_ci_{end}"].to_numpy())


def test_residual_tests(case):
    found, residuals = arfflin.diagnose(case.ours(), case.data), case.theirs.wresid
    normality = (found.jarque_bera.statistic, found.jarque_bera.p, found.skewness, found.kurtosis)
    assert normality == close(tuple(jarque_bera(residuals))[:4])
    spread = tuple(het_breuschpagan(residuals, sm.add_constant(case.terms)))[:2]
    assert (found.breusch_pagan.statistic, found.breusch_pagan.p) == close(spread)
    assert found.durbin_watson == close(durbin_watson(residuals))
    assert found.condition_number == close(np.linalg.cond(case.theirs.model.wexog))


def test_variance_inflation(case):
    others = (np.delete(case.X, place, axis=1) for place in range(case.terms.shape[1]))
    fits = [
        sm.WLS(y, X, case.data.weights).fit("qr") for y, X in zip(case.terms.T, others, strict=True)
    ]
    found = arfflin.diagnose(case.ours(), case.data)
    assert list(found.vif.values()) == close([1 / (1 - fit.rsquared) for fit in fits])


def test_influence_and_leave_one_out(case):
    model = case.theirs.model
    theirs = sm.OLS(model.wendog, model.wexog).fit().get_influence()
    found = arfflin.diagnose(case.ours(), case.data)
    assert found.fit.leverage == close(theirs.hat_matrix_diag)
    assert found.fit.studentised == close(theirs.resid_studentized_external)
    assert found.fit.cooks_distance == close(theirs.cooks_distance[0])
    assert found.influential[0].row == theirs.cooks_distance[0].argmax() + 1
    assert found.leave_one_out_mse == close(theirs.ess_press / case.data.weights.sum())
