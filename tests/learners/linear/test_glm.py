"""GLM's safe defaults and refusals. Its figures are held to R's in linear/test_against_r.py."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import arfflin


def counts(seed, rows=300):
    """Negative binomial counts, whose log mean is 1.5 + 0.5 x."""
    random = np.random.default_rng(seed)
    x = random.normal(size=rows)
    y = random.poisson(np.exp(1.5 + 0.5 * x) * random.gamma(1.5, 1 / 1.5, rows))
    return pd.DataFrame({"x": x, "g": random.choice(list("abc"), rows), "y": y})


def test_the_default_intervals_cover_the_slope_of_overdispersed_counts():
    def coverage(learner):
        rows = (learner.fit(counts(seed)).summary().coefficients.loc["x"] for seed in range(100))
        return np.mean([row.lower < 0.5 < row.upper for row in rows])

    assert coverage(arfflin.learner("GLM")) >= 0.9
    assert coverage(arfflin.learner("GLM --errors classical")) < 0.7


def test_a_row_with_a_label_of_its_own_leaves_quasi_poisson_errors():
    frame = counts(1)
    frame.loc[frame.y.idxmax(), "g"] = "d"
    summary = arfflin.learner("GLM").fit(frame).summary()
    theirs = smf.glm("y ~ x + g", frame, family=sm.families.Poisson()).fit(scale="X2")
    assert summary.errors.kind == "quasi"
    assert summary.coefficients.loc["x", "standard_error"] == pytest.approx(theirs.bse["x"], 1e-5)


@pytest.mark.parametrize("errors", [None, "classical"])
def test_a_label_with_only_zeros_gets_no_test_and_leaves_the_others_theirs(errors):
    frame = counts(2)
    frame.loc[5:9, ["g", "y"]] = "d", 0
    model = arfflin.learner("GLM", errors=errors).fit(frame)
    table = model.summary().coefficients
    without = arfflin.learner("GLM", errors=errors).fit(frame[frame.g != "d"]).summary()
    assert np.isnan(table.loc["g=d", "p"])
    pd.testing.assert_frame_equal(table.drop("g=d"), without.coefficients, rtol=1e-5)
    upper = np.asarray(model.intervals(frame)["confidence_upper"])
    assert np.isnan(upper).nonzero()[0].tolist() == [5, 6, 7, 8, 9]


@pytest.mark.parametrize("family", ["poisson", "gamma"])
def test_prediction_intervals_cover_new_rows(family):
    frame = counts(3, rows=8000)
    if family == "gamma":
        frame["y"] = np.exp(frame.x) * np.random.default_rng(3).gamma(2, size=len(frame))
    ends = arfflin.learner("GLM", family=family).fit(frame[:2000]).intervals(frame[2000:], 0.9)
    is_inside = frame.y[2000:].between(ends["prediction_lower"], ends["prediction_upper"])
    assert 0.885 < is_inside.mean() < (0.915 if family == "gamma" else 0.96)


@pytest.mark.parametrize(
    "family", [sm.families.Poisson(), sm.families.Gamma(sm.families.links.Log())]
)
@pytest.mark.parametrize(("rows", "labels"), [(30_000, 3), (3000, 150)])
def test_many_rows_or_labels_give_the_same_optimum(family, rows, labels):
    frame = counts(4, rows).assign(g=[f"g{row % labels:03}" for row in range(rows)])
    frame["y"] += 1
    model = arfflin.learner("GLM --errors classical", family=type(family).__name__.lower()).fit(
        frame
    )
    theirs = smf.glm("y ~ g + x", frame, family=family).fit(tol=1e-12)
    assert np.asarray(model.predict(frame)) == pytest.approx(theirs.predict())
    assert model.summary().coefficients.loc["x", "standard_error"] == pytest.approx(theirs.bse["x"])


@pytest.mark.parametrize(
    ("flags", "value", "remedy"),
    [("", -1, "use LeastSquares"), ("--family gamma", 0, "--family poisson, which allows 0")],
)
def test_a_class_that_the_family_cannot_have(cli, write, flags, value, remedy):
    write("d.csv", f"x,y\n1,2\n2,{value}\n4,5\n")
    error = cli(f"run GLM -t d.csv {flags}").error
    assert f"data row 2 is {value}" in error
    assert remedy in error
