"""Hypotheses as people write them, and standard errors on streams and in awkward cases."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import ROOT

import arfflin

CLINICS = pd.read_csv(ROOT / "datasets" / "clinics.csv")
FORMULA = "score ~ log(age) + dose * ward"


def summary(learner, formula, frame=CLINICS, **how):
    return arfflin.evaluate(learner, frame, formula=formula, cross_validate=False, **how).summary()


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("dose", "dose = 0"),
        ("log(age) = 2 * dose", "np.log(age) = 2 * dose"),
        ("log( age ) / 2 == dose - 1e-1", "np.log(age) / 2 = dose - 0.1"),
        ("ward=b = ward=c = 0", "ward[T.b] = 0, ward[T.c] = 0"),
        ("ward", "ward[T.b] = 0, ward[T.c] = 0"),
        ("wardb = -wardc", "ward[T.b] = -ward[T.c]"),
        ("`dose:ward=b` + dose = 1; (Intercept) = 3", "dose:ward[T.b] + dose = 1, Intercept = 3"),
        ("dose:ward = 0", "dose:ward[T.b] = 0, dose:ward[T.c] = 0"),
        ("dose = 1, 2 * dose = 2", "dose = 1"),
    ],
)
def test_spellings(ours, theirs):
    expected = smf.ols(FORMULA.replace("log", "np.log"), CLINICS).fit().f_test(theirs)
    [found] = summary("LeastSquares", FORMULA).test(ours).itertuples()
    assert found.df == expected.df_num
    assert (found.statistic, found.p) == pytest.approx((expected.fvalue, expected.pvalue))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dosse = 1", "no coefficient 'dosse'; did you mean 'dose'"),
        ("dose * dose = 1", "not linear"),
        ("1 / dose = 1", "not linear"),
        ("dose / 0 = 1", "not linear"),
        ("1 = 1", "not linear"),
        ("dose > 0", "not linear"),
        ("", "not linear"),
        ("_7 = 1", "not linear"),
        ("__import__('os')", "no coefficient"),
        ("dose = 1, dose = 2", "contradicts itself"),
    ],
)
@pytest.mark.parametrize("learner", ["LeastSquares", "GLM"])
def test_a_wrong_hypothesis_is_refused_at_the_fit(learner, text, cause):
    with pytest.raises(arfflin.UsageError, match=cause):
        arfflin.learner(learner, formula=FORMULA, hypothesis=text).fit(CLINICS)


@pytest.mark.parametrize("flags", ["--group clinic", "--time week", "--errors newey-west"])
def test_a_stream_has_the_errors_of_the_same_rows_in_memory(cli, flags):
    rows = pd.concat([CLINICS.assign(score=CLINICS.score + copy % 3) for copy in range(40)])
    rows.to_csv("d.csv", index=False)
    line = f"run LeastSquares -t d.csv --formula '{FORMULA}' {flags} -no-cv --format json"
    streamed, held = (cli(f"{line} {how}").json["model"]["inference"] for how in ("--stream", ""))
    assert streamed["coefficients"]["dose"] == pytest.approx(held["coefficients"]["dose"])
    assert streamed["overall"] == pytest.approx(held["overall"])


def test_clustered_tests_have_one_degree_of_freedom_fewer_than_groups():
    how = {"groups": CLINICS.clinic.factorize()[0]}
    theirs = smf.ols("score ~ dose", CLINICS).fit(cov_type="cluster", cov_kwds=how, use_t=True)
    ours = summary("LeastSquares", "score ~ dose", group="clinic").coefficients.loc["dose"]
    expected = [theirs.pvalues["dose"], *theirs.conf_int().loc["dose"]]
    assert ours[["p", "lower", "upper"]].tolist() == pytest.approx(expected)


def test_rows_of_one_time_get_the_errors_of_driscoll_and_kraay():
    frame = CLINICS.assign(week=CLINICS.week % 40)
    how = {"time": frame.week.to_numpy(), "maxlags": 3, "use_correction": "hac"}
    theirs = smf.ols("score ~ dose", frame).fit(cov_type="hac-groupsum", cov_kwds=how)
    ours = summary("LeastSquares", "score ~ dose", frame, time="week").coefficients
    assert ours.loc["dose", "standard_error"] == pytest.approx(theirs.bse["dose"])


def test_several_classes_have_clustered_errors_and_joint_tests():
    X, y = sm.add_constant(CLINICS[["age", "dose"]]), CLINICS.ward.map({"c": 0, "a": 1, "b": 2})
    fit, groups = sm.MNLogit(y, X).fit(disp=0), CLINICS.clinic.to_numpy()
    scores = (
        pd.DataFrame(fit.model.score_obs(fit.params.to_numpy().ravel("F"))).groupby(groups).sum()
    )
    expected = np.linalg.norm(scores.to_numpy() @ fit.cov_params().to_numpy(), axis=0)
    ours = summary("Logistic", "ward ~ age + dose", group="clinic").coefficients
    assert ours.loc[("b", "dose"), "standard_error"] == pytest.approx(
        expected[5] * (32 / 31) ** 0.5
    )
    without = sm.MNLogit(y, X.drop(columns="age")).fit(disp=0)
    found = summary("Logistic --anova", "ward ~ age + dose")
    assert found.anova().loc["age", ["df", "statistic"]].tolist() == pytest.approx(
        [2, 2 * (fit.llf - without.llf)]
    )
    assert found.aic == pytest.approx(fit.aic)


@pytest.mark.parametrize("learner", ["LeastSquares", "GLM"])
def test_what_rests_on_the_mean_of_one_group_gets_no_clustered_error(learner):
    frame = CLINICS.assign(treated=CLINICS.clinic.factorize()[0] % 2)
    found = summary(learner, "cost ~ dose + treated + clinic", frame, group="clinic")
    errors = found.coefficients["standard_error"]
    assert errors.dropna().index.tolist() == ["dose"]
    assert "a single group" in found.undefined_because


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--errors cluster", "name their column with --group"),
        ("--errors newey-west --group clinic", "give --time"),
        ("--errors classical --robust", "leave one out"),
    ],
)
def test_errors_that_the_rows_cannot_have(cli, flags, cause):
    CLINICS.to_csv("d.csv", index=False)
    assert cause in cli(f"run LeastSquares -t d.csv --formula 'score ~ dose' {flags}").error


def test_shrunk_estimates_get_no_p_values_and_no_advice_that_is_refused(cli):
    out = cli("run Lasso -t datasets/cpu.arff --diagnostics -no-cv").out
    assert "There are no tests because" in out
    assert "Std. error" not in out
    assert "spread changes" in out
    assert "--robust" not in out


def test_residuals_have_the_index_of_the_rows_that_were_fitted():
    frame = CLINICS.set_index(CLINICS.week.map("w{}".format))
    frame.loc[frame.index[::7], "dose"] = np.nan
    result = arfflin.evaluate("LeastSquares", frame, formula="log(score) ~ dose")
    expected = smf.ols("np.log(score) ~ dose", frame).fit().resid
    for found in (arfflin.residuals(result), arfflin.residuals(result.model, frame)):
        pd.testing.assert_series_equal(found["residual"], expected, check_names=False)
