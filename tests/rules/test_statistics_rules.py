"""Rules for the tests of every learner that has some, alone and inside wrappers."""

import numpy as np
import pandas as pd
import pytest

import arfflin
from arfflin import Learner, options_of

TESTED = [
    name
    for name in Learner.registry.names()
    if "anova" in {spec.name for spec in options_of(Learner.registry.find(name))}
]
SITES = 40


def panel(name, rows=400):
    """Rows of one site are nearly copies, so that they say far less than their number suggests."""
    random = np.random.default_rng(3)
    site = np.arange(rows) * SITES // rows
    x, z, noise = random.normal(size=(3, SITES))[:, site] + random.normal(size=(3, rows)) / 10
    y = x + noise
    is_labels = "numeric" not in arfflin.learner(name).target_kinds()
    y = np.where(y > 0.5, "yes", "no") if is_labels else np.exp(1 + y / 2)
    return pd.DataFrame({"site": site, "x": x, "z": z, "y": y})


def fitted(learner, frame, **how):
    return arfflin.evaluate(learner, frame, cross_validate=False, **how).model


def error_of_x(model):
    return model.summary().coefficients.loc["x", "standard_error"]


def test_the_rules_reach_each_family():
    assert {"LeastSquares", "LinearRegression", "Logistic", "GLM"} <= set(TESTED)


@pytest.mark.parametrize("wrapper", ["{}", "FilteredClassifier -F Center -W {}", "formula"])
@pytest.mark.parametrize(("role", "kind"), [("group", "cluster"), ("time", "newey-west")])
@pytest.mark.parametrize("name", TESTED)
def test_groups_and_times_widen_the_errors_unasked(name, role, kind, wrapper, tmp_path):
    frame = panel(name)
    learner = f"{name} --formula 'y ~ x + z'" if wrapper == "formula" else wrapper.format(name)
    result = arfflin.evaluate(
        learner, frame.sample(frac=1, random_state=1), folds=3, **{role: "site"}
    )
    result.model.save(tmp_path / "model.json")
    model = arfflin.load_model(tmp_path / "model.json")
    assert (model.summary().errors.kind, model.summary().exact) == (kind, False)
    assert error_of_x(model) > 1.8 * error_of_x(fitted(learner, frame.drop(columns="site")))
    assert error_of_x(model) == pytest.approx(error_of_x(fitted(learner, frame, **{role: "site"})))


@pytest.mark.parametrize("name", TESTED)
def test_intervals_use_the_same_errors(name):
    frame = panel(name)
    models = fitted(name, frame, group="site"), fitted(name, frame.drop(columns="site"))
    ends = [model.intervals(frame) for model in models]
    wide, narrow = (np.median(end["confidence_upper"] - end["confidence_lower"]) for end in ends)
    assert wide > 1.8 * narrow


@pytest.mark.parametrize("name", TESTED)
def test_classical_errors_of_grouped_rows_are_marked(name):
    model = fitted(f"{name} --errors classical", panel(name), group="site")
    assert "count as independent" in " ".join(model.text().split())
    assert not model.details()["inference"]["exact"]


@pytest.mark.parametrize(
    "wrapper",
    [
        "AttributeSelectedClassifier -W {} -- --anova",
        "FilteredClassifier -F AttributeSelection -W {} -- --anova",
        "CVParameterSelection -X 3 -P 'decimals 3,4' -W {} -- --anova",
        "FilteredClassifier -F ReplaceMissingValues -W {} -- --anova",
    ],
)
@pytest.mark.parametrize("name", TESTED)
def test_selecting_or_filling_in_a_wrapper_marks_the_tests(name, wrapper):
    frame = panel(name).drop(columns="site")
    frame.loc[::9, "x"] = np.nan if "Missing" in wrapper else frame["x"]
    result = arfflin.evaluate(wrapper.format(name), frame, folds=3)
    reason = "missing values were filled" if "Missing" in wrapper else "selected on the same rows"
    assert reason in " ".join(result.model.details()["inference"]["caveats"])
    assert "p*" in result.model.text()


@pytest.mark.parametrize("recipe", ["Resample -Z 500", "ClassBalancer"])
@pytest.mark.parametrize("name", TESTED)
def test_resampled_or_reweighted_rows_give_no_tests(name, recipe):
    learner = f"FilteredClassifier -F '{recipe}' -W {name} -- --anova --hypothesis 'x = 1'"
    frame = panel(name).drop(columns="site")
    model = fitted(learner, frame)
    summary = model.summary()
    for table in (summary.coefficients, summary.anova(), summary.test()):
        assert len(table)
        assert table["p"].isna().all()
    assert np.isnan(summary.f_p)
    assert "There are no tests because" in model.text()
    assert np.isnan(model.intervals(frame)["confidence_lower"]).all()


@pytest.mark.parametrize(
    "name", sorted(set(TESTED) - {"LinearRegression", "SimpleLinearRegression"})
)
def test_a_dependent_column_is_dropped_and_named(name):
    frame = panel(name).drop(columns="site")
    result = arfflin.evaluate(name, frame.assign(sum=frame.x - 2 * frame.z), target="y", folds=3)
    assert any(note.startswith("dropped 'sum'") for note in result.notes)
    expected = fitted(name, frame).summary().coefficients
    pd.testing.assert_frame_equal(result.summary().coefficients, expected, rtol=1e-6)


@pytest.mark.parametrize("name", TESTED)
def test_the_table_gives_the_slope_of_a_date_per_day(name):
    frame = panel(name)[["x", "y"]]
    frame["x"] = (100 * frame["x"]).round()
    dated = frame.assign(x=pd.Timestamp("1970-01-01") + pd.to_timedelta(frame["x"], unit="D"))
    found, expected = (fitted(name, rows).summary().coefficients for rows in (dated, frame))
    pd.testing.assert_frame_equal(found, expected, rtol=1e-6)


@pytest.mark.parametrize("labels", [3, 40])
@pytest.mark.parametrize("name", ["LeastSquares", "GLM", "Logistic"])
def test_the_reference_is_the_first_label_that_has_a_complete_row(name, labels):
    frame = panel(name).assign(site=[f"s{row % labels:02}" for row in range(400)])
    frame.loc[frame.site == "s00", "x"] = np.nan
    result = arfflin.evaluate(
        f"{name} --anova", frame, formula="y ~ x + site", cross_validate=False
    )
    terms = result.summary().coefficients.index.tolist()
    assert terms == ["x", *(f"site=s{label:02}" for label in range(2, labels)), "(intercept)"]
    assert not [note for note in result.notes if "follows from" in note]


@pytest.mark.parametrize("name", TESTED)
def test_predict_writes_the_intervals_that_python_gives(name, cli):
    frame = panel(name).drop(columns="site")
    frame.to_csv("d.csv", index=False)
    cli(f"run {name} -t d.csv -no-cv -d m.json")
    cli("predict -l m.json -T d.csv --interval 0.9 -o out.csv")
    expected = arfflin.load_model("m.json").intervals(frame, 0.9)
    pd.testing.assert_frame_equal(
        pd.read_csv("out.csv")[expected.columns], expected, check_dtype=False
    )
