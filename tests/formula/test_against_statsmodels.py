"""Coefficients, errors, predictions and intervals are those of statsmodels and patsy."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import arfflin
from arfflin import Dataset


def table(seed, rows=150):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": random.uniform(1, 9, rows),
            "b": random.uniform(2, 5, rows),
            "k": random.choice([2.0, 4.0, 10.0], rows),
            "f": pd.Categorical(random.choice(list("pqr"), rows)),
            "g": pd.Categorical(random.choice(["no", "yes"], rows)),
            "h": pd.Categorical(random.choice(list("uv"), rows)),
        }
    )
    noise = random.normal(0, 0.1, rows)
    return frame.assign(y=np.exp(2 + 0.1 * frame.a * (frame.g == "yes") + 0.2 * frame.b + noise))


TRAIN = table(0)
NEW = table(1, 60).query("1.5 < a < 8.5 and 2.2 < b < 4.8").drop(columns="y")
BY_NAME = {
    "a + b + f": None,
    "a * g": None,
    "a * b * f": None,
    "f * g * h": None,
    "(a + b + f)^2": "(a + b + f)**2",
    "(a + f + g)^3 - a:f:g": "(a + f + g)**3 - a:f:g",
    "a:f": None,
    "a + a:f": None,
    "f / a": None,
    "f + a %in% f": "f + a:f",
    "f + f:g": None,
    "a:b + a:f": None,
    "a * f - 1": None,
    "0 + f + g": None,
    "-1 + a + f:g": None,
    "a + 0": None,
    ". - k - h": "a + b + f + g",
    "(. - k - h - f)^2": "(a + b + g)**2",
    "1": None,
    "factor(k) * a": "C(k) * a",
    "C(k) + g": None,
    'relevel(f, ref="q") * a': 'C(f, Treatment("q")) * a',
    "C(f, Treatment('r')) + g": None,
    "relevel(factor(k), ref=4)": "C(k, Treatment(4.0))",
}
BY_POSITION = {
    "log(a) + sqrt(b) + log1p(k)": "np.log(a) + np.sqrt(b) + np.log1p(k)",
    "log2(a) + log10(b) + log(k, 3)": "np.log2(a) + np.log10(b) + I(np.log(k) / np.log(3))",
    "exp(b / 4) + abs(a - 5)": "np.exp(b / 4) + np.abs(a - 5)",
    "a + I(a^2) + I(a/b) + I(2 * b^3 - a)": "a + I(a**2) + I(a/b) + I(2 * b**3 - a)",
    "I(-a^2 + b) + I(a > 4)": "I(-a**2 + b) + I(1.0 * (a > 4))",
    "scale(a) + scale(log(b))": "standardize(a, ddof=1) + standardize(np.log(b), ddof=1)",
    "poly(a, 3)": "poly(a, 3)",
    "poly(log(a), degree=2) + b": "poly(np.log(a), 2) + b",
    "poly(a, 2, raw=TRUE)": "a + I(a**2)",
    "bs(a)": "bs(a, df=3)",
    "bs(a, 6) + bs(b, df=4, degree=2)": "bs(a, df=6) + bs(b, df=4, degree=2)",
    "bs(a, knots=c(3, 6))": "bs(a, knots=[3, 6])",
}
SAME_SPAN = {
    "f:g": "f:g",
    "f:g + f:h": "f:g + f:h",
    "a:f + a:g": "a:f + a:g",
    "poly(a, 2) * f": "poly(a, 2) * f",
    "bs(a, df=4):g + g": "bs(a, df=4):g + g",
    "f + a:f:g": "f + a:f:g",
}


def poly(x, degree):
    """R's definition: the QR factor of the training rows' powers, with a positive diagonal."""
    logged = np.max(x) < 3
    train = np.log(TRAIN.a) if logged else TRAIN.a
    r = np.linalg.qr(np.vander(train, degree + 1, increasing=True))[1]
    r *= np.sign(r.diagonal())[:, None]
    return (np.vander(x, degree + 1, increasing=True) @ np.linalg.inv(r))[:, 1:]


def our_name(name):
    """Turn patsy's `a:C(k)[T.4.0]` into the set of `a` and `k=4`."""
    parts = pd.Series(name.split(":")).str.replace(r"^C\((\w).*\)\[", r"\1[", regex=True)
    return frozenset(parts.str.replace(r"\[(?:T\.)?(\w+)(?:\.0)?\]", r"=\1", regex=True))


def assert_same_intervals(model, theirs, inverse=lambda z: z):
    wanted = inverse(theirs.get_prediction(NEW).summary_frame(alpha=0.1).drop(columns="mean_se"))
    got = np.column_stack([model.predict(NEW), model.intervals(NEW, 0.9)])
    np.testing.assert_allclose(got, np.broadcast_to(wanted, got.shape), rtol=1e-8)


def fitted(formula, data=TRAIN):
    return arfflin.learner("LeastSquares", formula=formula).fit(data)


@pytest.mark.slow
@pytest.mark.parametrize("right", BY_NAME)
def test_each_term_has_the_name_estimate_and_error_of_statsmodels(right):
    model, theirs = fitted(f"y ~ {right}"), smf.ols(f"y ~ {BY_NAME[right] or right}", TRAIN).fit()
    tests = model.significance()
    got = {frozenset(name.split(":")): row for name, row in tests.coefficients.items()}
    got |= {frozenset(["Intercept"]): tests.intercept} if tests.intercept else {}
    assert set(got) == set(map(our_name, theirs.params.index))
    for name, estimate in theirs.params.items():
        row = got[our_name(name)]
        assert (row.estimate, row.standard_error) == pytest.approx((estimate, theirs.bse[name]))
    assert_same_intervals(model, theirs)


@pytest.mark.slow
@pytest.mark.parametrize("right", BY_POSITION)
def test_each_function_gives_the_estimates_of_statsmodels(right):
    model, theirs = fitted(f"y ~ {right}"), smf.ols(f"y ~ {BY_POSITION[right]}", TRAIN).fit()
    rows = [model.significance().intercept, *model.significance().coefficients.values()]
    np.testing.assert_allclose([row.estimate for row in rows], theirs.params, rtol=1e-7)
    np.testing.assert_allclose([row.standard_error for row in rows], theirs.bse, rtol=1e-7)
    assert_same_intervals(model, theirs)


@pytest.mark.parametrize("right", SAME_SPAN)
def test_where_r_and_patsy_code_differently_the_fit_is_the_same(right):
    assert_same_intervals(fitted(f"y ~ {right}"), smf.ols(f"y ~ {SAME_SPAN[right]}", TRAIN).fit())


@pytest.mark.parametrize(
    ("left", "forward", "inverse"),
    [
        ("log(y)", np.log, np.exp),
        ("log1p(y)", np.log1p, np.expm1),
        ("log2(y)", np.log2, np.exp2),
        ("log10(y + 3)", lambda y: np.log10(y + 3), lambda z: 10**z - 3),
        ("sqrt(y)", np.sqrt, np.square),
        ("I(y^0.25)", lambda y: y**0.25, lambda z: z**4),
        ("y / 1000", lambda y: y / 1000, lambda z: z * 1000),
        (
            "scale(y)",
            lambda y: (y - y.mean()) / y.std(),
            lambda z: z * TRAIN.y.std() + TRAIN.y.mean(),
        ),
        ("1/y", lambda y: 1 / y, lambda z: (1 / z).iloc[:, [0, 2, 1, 4, 3]]),
    ],
)
def test_a_function_of_the_class_is_undone_for_predictions_only(left, forward, inverse):
    model = fitted(f"{left} ~ a * g + b")
    theirs = smf.ols("z ~ a * g + b", TRAIN.assign(z=forward(TRAIN.y))).fit()
    assert model.coefficients["a:g=yes"] == pytest.approx(theirs.params["a:g[T.yes]"])
    assert_same_intervals(model, theirs, inverse)


def test_an_interval_of_a_reciprocal_that_includes_zero_has_no_upper_end():
    data = pd.DataFrame({"x": [1, 2, 3, 4, 5.0], "y": 1 / np.array([5, 3, 4, 1, 0.5])})
    model = fitted("1/y ~ x", data)
    ends = model.intervals(data).iloc[-1]
    assert ends["prediction_lower"] < model.predict(data).iloc[-1]
    assert ends["prediction_upper"] == np.inf


def test_row_weights_give_weighted_least_squares():
    weights = np.random.default_rng(2).uniform(0.2, 3, len(TRAIN))
    model = fitted("log(y) ~ a * f", Dataset.from_pandas(TRAIN, weights=weights))
    theirs = smf.wls("np.log(y) ~ a * f", TRAIN, weights=weights).fit()
    row = model.significance().coefficients["a:f=r"]
    wanted = theirs.params["a:f[T.r]"], theirs.bse["a:f[T.r]"]
    assert (row.estimate, row.standard_error) == pytest.approx(wanted)


def test_diagnostics_are_on_the_transformed_scale():
    result = arfflin.evaluate("LeastSquares", TRAIN, formula="log(y) ~ a * g + b")
    found, theirs = arfflin.diagnose(result), smf.ols("np.log(y) ~ a * g + b", TRAIN).fit()
    np.testing.assert_allclose(found.fit.cooks_distance, theirs.get_influence().cooks_distance[0])
    assert found.durbin_watson == pytest.approx(sm.stats.durbin_watson(theirs.resid))
    assert "on the scale of log(y)" in str(found)
    errors = np.exp(theirs.fittedvalues) - TRAIN.y
    assert result.evaluations["training"].mse == pytest.approx(np.mean(errors**2))


def test_each_fold_has_its_own_knots():
    result = arfflin.evaluate("LeastSquares", TRAIN, formula="log(y) ~ bs(a, df=6) + g", folds=3)
    predictions = result.main.predictions
    for fold in range(3):
        train, test = TRAIN[predictions.folds != fold], TRAIN[predictions.folds == fold]
        theirs = smf.ols("np.log(y) ~ bs(a, df=6) + g", train).fit()
        wanted = np.exp(theirs.predict(test.assign(a=test.a.clip(train.a.min(), train.a.max()))))
        np.testing.assert_allclose(predictions.predicted[predictions.folds == fold], wanted)


def test_logistic_regression_with_an_interaction():
    model = arfflin.learner("Logistic -R 0", formula="h ~ log(a) * f").fit(TRAIN)
    theirs = smf.logit("z ~ np.log(a) * f", TRAIN.assign(z=1.0 * (TRAIN.h == "v"))).fit(disp=0)
    np.testing.assert_allclose(model.predict(NEW).iloc[:, 1], theirs.predict(NEW), atol=1e-6)
