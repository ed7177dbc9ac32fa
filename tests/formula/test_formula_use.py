"""A formula with every kind of learner, data and command."""

import io
import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import BayesianRidge
from support import QUANTILE, ROOT, dataset

import arfflin
from arfflin import DataError, Dataset, Learner, UsageError

HOMES = dataset("homes.csv", target="price")
FRAME = pd.read_csv(ROOT / "datasets" / "homes.csv")
RUN = "run LeastSquares -t datasets/homes.csv"
FORMULA = "log(price) ~ log(area) + rooms * district"


def fitted(formula, data=HOMES, learner="LeastSquares"):
    return arfflin.learner(learner, formula=formula).fit(data)


def table(text):
    return pd.read_csv(io.StringIO(text))


@pytest.mark.slow
@pytest.mark.parametrize("name", Learner.registry.names())
def test_every_learner_fits_the_columns_that_one_would_make_by_hand(name, tmp_path):
    learner = arfflin.learner(f"{name} {Learner.registry.find(name).example}")
    rows = FRAME.head(60)
    if name == "VotedPerceptron":  # It takes only two classes.
        rows = rows[rows.district.isin(rows.district.unique()[:2])]
    by_hand = pd.DataFrame({"a": np.log(rows.area), "b": rows.rooms * rows.age * 1.0})
    is_numeric = "numeric" in learner.target_kinds()
    left, y = ("log(price)", np.log(rows.price)) if is_numeric else ("district", rows.district)
    wanted = learner.fit(by_hand.assign(y=y)).predict(by_hand)
    learner.with_options(formula=f"{left} ~ log(area) + rooms:age").fit(rows).save(tmp_path / "m")
    got = arfflin.load_model(tmp_path / "m").predict(rows[["age", "rooms", "area"]])
    if name != "CVParameterSelection":  # It chooses by the error in the class's own units.
        np.testing.assert_allclose(got, np.exp(wanted) if is_numeric else wanted, rtol=1e-6)
    assert got.shape == wanted.shape


def test_a_scikit_learn_estimator():
    result = arfflin.evaluate(BayesianRidge(), FRAME, formula="log(price) ~ log(area)", folds=2)
    x = np.log(FRAME[["area"]])
    wanted = np.exp(BayesianRidge().fit(x, np.log(FRAME.price)).predict(x))
    np.testing.assert_allclose(result.model.predict(FRAME), wanted)


def test_a_plugin(cli, write):
    write("quantile.py", QUANTILE)
    line = "run Quantile --plugin quantile.py -t datasets/homes.csv --formula 'log(price) ~ 1'"
    value = cli(f"{line} --format json").json["model"]["value"]
    assert value == pytest.approx(np.log(FRAME.price).median())


def test_a_plugin_keeps_an_option_of_its_own_that_is_called_formula():
    class Length(Learner):
        targets = {"numeric"}
        formula: str = arfflin.option("", "Any text.", default="H2O")

        def fit(self, data):
            return arfflin.Equation.of(data, np.zeros(data.X.shape[1]), len(self.formula), "Length")

    assert set(Length().fit(HOMES).predict(HOMES)) == {3}


def test_the_dot_alone_changes_nothing():
    for name in ("LinearRegression", "DecisionStump", "IBk"):
        plain, dotted = (arfflin.evaluate(name, HOMES, formula=f) for f in (None, "price ~ ."))
        assert dotted.rmse == pytest.approx(plain.rmse, rel=1e-9)


@pytest.mark.slow
def test_the_left_side_names_the_class(cli):
    document = cli(f"{RUN} --formula '{FORMULA}' --format json").json
    assert (document["data"]["class"], document["notes"]) == ("price", [])
    assert cli(f"{RUN} --formula '{FORMULA}' -c 2").status == 0
    assert "the class is 'area'" in cli(f"{RUN} --formula '{FORMULA}' -c area").error
    assert cli(f"{RUN} --formula '~ age' -c area --format json").json["data"]["class"] == "area"
    with pytest.raises(DataError, match="the formula predicts 'price'"):
        arfflin.evaluate("ZeroR", FRAME, target="area", formula=FORMULA)


def test_an_identifier_is_used_where_it_is_named_but_not_through_the_dot():
    assert "listing_id" not in fitted("price ~ .").coefficients
    assert "listing_id" in fitted("price ~ . + listing_id").coefficients
    crossed = fitted("price ~ . + listing_id:age")
    assert [name for name in crossed.coefficients if "listing" in name] == ["age:listing_id"]
    assert crossed.schema.identifiers == ()
    assert fitted("price ~ . - age").schema.identifiers == ("listing_id",)
    notes = arfflin.evaluate("LeastSquares", HOMES, formula="price ~ . - age").notes
    assert [note.split(" as ")[0] for note in notes] == ["left out 'listing_id'"]


def test_a_column_that_is_marked_as_no_predictor_is_used_where_it_is_named():
    data = HOMES.with_roles({"district": arfflin.Role.IDENTIFIER})
    named = arfflin.evaluate("LeastSquares", data, formula="price ~ area + district")
    assert named.rmse == arfflin.evaluate("LeastSquares", HOMES, formula="~ area + district").rmse
    assert "district=suburb" not in fitted("price ~ .", data).coefficients


def test_one_formula_leaves_no_mark_for_the_next_learner():
    data = arfflin.evaluate("ZeroR", HOMES, formula="price ~ age").data
    assert "area" in arfflin.learner("LeastSquares").fit(data).coefficients


def test_unused_columns_may_hold_anything():
    frame = FRAME.assign(age=np.inf)
    result = arfflin.evaluate("LeastSquares", frame, formula="price ~ area", test=frame)
    assert result.rmse == pytest.approx(result.evaluations["training"].rmse)
    narrow = arfflin.evaluate(result.learner, frame, test=frame[["area", "price"]])
    assert narrow.rmse == result.rmse


def test_a_missing_value_is_filled_before_it_is_multiplied():
    model = fitted("price ~ area * district")
    rows = pd.DataFrame({"area": [np.nan, FRAME.area.mean()], "district": "harbour"})
    assert model.predict(rows)[0] == pytest.approx(model.predict(rows)[1])
    only_crossed = fitted("price ~ area:district")
    assert np.isnan(only_crossed.intervals(rows)["prediction_lower"]).tolist() == [True, False]
    holed = FRAME.assign(area=FRAME.area.where(FRAME.index > 3))
    filling = arfflin.learner("LeastSquares", formula="price ~ area:district", incomplete="fill")
    assert "means stand in for missing 'area'" in filling.fit(holed).text()


@pytest.mark.parametrize("term", ["poly(age, 2)", "bs(age)", "I(age^0 + age)", "I(age > 9)"])
def test_a_function_of_a_missing_value_is_missing(term):
    predicted = fitted(f"price ~ {term}").predict(pd.DataFrame({"age": [np.nan]}))
    assert predicted[0] == pytest.approx(FRAME.price.mean())


def test_an_unseen_number_of_a_factor_counts_as_missing_and_is_named_once(caplog):
    model = arfflin.evaluate("LeastSquares", HOMES, formula="price ~ factor(rooms)").model
    assert caplog.messages == []
    assert model.predict(pd.DataFrame({"rooms": [2.5]}))[0] == pytest.approx(FRAME.price.mean())
    assert [("unseen in training ('2.5')" in message) for message in caplog.messages] == [True]


def test_a_label_without_training_rows_is_not_the_reference():
    rows = HOMES.take(HOMES.cells("district") != "centre")
    found = fitted("price ~ area * district", rows).coefficients
    assert list(found) == ["area", "district=harbour", "area:district=harbour"]


def test_dates_and_text(write):
    lines = [f"2024-01-0{1 + n % 3},t{n % 2},{5 * (n % 3) + n % 2}" for n in range(12)]
    data = arfflin.load(write("d.csv", "\n".join(["day,note,y", *lines])), string="note")
    assert fitted("y ~ factor(day) + note", data).coefficients == pytest.approx(
        {"day=2024-01-02": 5, "day=2024-01-03": 10, "note=t1": 1}
    )
    by_day = fitted("y ~ I(day / 86400000) + note", data).coefficients
    assert by_day["I(day/86400000)"] == pytest.approx(5)
    curved = fitted("y ~ poly(day, 2) * note", data)
    np.testing.assert_allclose(curved.predict(data), data.y, atol=1e-9)


def test_sparse_rows_give_the_same_model():
    formula = "log(price) ~ . + log1p(garden) * district"
    thin = replace(HOMES, values=sparse.csc_array(HOMES.values))
    assert fitted(formula, thin).coefficients == pytest.approx(fitted(formula).coefficients)
    assert fitted(formula, thin).view(thin).data.is_sparse


@pytest.mark.parametrize(
    "learner",
    [
        "LeastSquares",
        "CVParameterSelection -P 'R 0,1' -W LeastSquares --",
        "FilteredClassifier -F 'Remove -R age' -W LeastSquares --",
    ],
)
@pytest.mark.parametrize("column", ["price", "area"])
def test_a_logarithm_of_zero_names_the_row_of_the_file(cli, learner, column):
    frame = FRAME.assign(price=FRAME.price.where(FRAME.index != 5))
    frame.loc[122, column] = 0
    frame.to_csv("zero.csv", index=False)
    name, _, flags = learner.partition(" ")
    error = cli(f"run {name} -t zero.csv {flags} --formula '{FORMULA}'").error
    assert f"log({column}) has no finite value in data row 123, where {column} is 0" in error


@pytest.mark.slow
def test_the_row_is_right_among_many_blocks():
    x = np.ones(2_000_000)
    x[1_900_000] = -4
    with pytest.raises(DataError, match="data row 1900001, where area is -4; correct it"):
        fitted("price ~ sqrt(area)").predict(Dataset.from_columns([arfflin.Attribute("area")], [x]))


def test_no_intercept_reaches_an_inner_learner_or_is_refused():
    model = fitted(
        "price ~ district - 1", learner="FilteredClassifier -F Standardize -W LeastSquares"
    )
    assert model.details()["intercept"] == 0
    assert len(fitted("price ~ area * district", learner="LeastSquares --no-intercept").terms) == 6
    with pytest.raises(UsageError, match="IBk cannot go without an intercept"):
        fitted("price ~ area - 1", learner="IBk")


def test_tuning_fits_the_formula_in_its_own_folds_and_scores_in_the_class_units():
    seen = []

    class Spy(arfflin.Measure):
        targets, higher_is_better = {"numeric"}, False

        def score(self, predictions):
            seen.append(predictions)
            return 0.0

    formula = "log(price) ~ bs(area, df=5)"
    spec = "CVParameterSelection -P 'R 0,1' -X 3 -W LeastSquares"
    model = arfflin.learner(spec, measure=Spy, formula=formula).fit(HOMES)
    wanted = arfflin.evaluate("LeastSquares", HOMES, formula=formula, folds=3).main.predictions
    np.testing.assert_allclose(seen[0].predicted, wanted.predicted)
    assert "The model is of log(price)." in model.text()
    rows = FRAME[["area"]]
    np.testing.assert_allclose(*(m.intervals(rows) for m in (model, fitted(formula))))


def test_tuning_can_choose_among_formulas():
    spec = "CVParameterSelection -P 'formula price~age,log(price)~log(area)' -W LeastSquares"
    model = arfflin.learner(spec, formula="price ~ age").fit(HOMES)
    assert model.chosen == {"formula": "log(price)~log(area)"}
    np.testing.assert_allclose(model.predict(FRAME), fitted("log(price)~log(area)").predict(FRAME))


def test_the_notes_of_a_classifier_see_the_formula_s_columns():
    data = dataset("exercises/masking.csv")
    formula = f"~ scale({data.names[0]}) + scale({data.names[1]})"
    notes = arfflin.evaluate("LinearRegressionClassifier", data, formula=formula).notes
    assert any("masked" in note for note in notes)


@pytest.mark.slow
def test_a_saved_model_needs_neither_unused_columns_nor_the_parser(cli, write):
    report = cli(f"{RUN} --formula '{FORMULA}' -d m.json --format json").json
    tested = cli("run -l m.json -T datasets/homes.csv --format json").json
    assert tested["evaluations"]["test"]["rmse"] == report["evaluations"]["training"]["rmse"]
    assert tested["notes"] == []
    write("new.csv", "district,rooms,area\nharbour,3,70\n")
    code = (
        "import sys; from arfflin.cli.main import main\n"
        "try: main('predict -l m.json -T new.csv --interval 0.9'.split())\n"
        "finally: assert 'lark' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    wanted = fitted(FORMULA).predict(pd.read_csv("new.csv"))
    np.testing.assert_allclose(table(done.stdout).predicted, wanted)
    write("zero.csv", "district,rooms,area\nharbour,3,70\nharbour,3,0\n")
    for flag in ("", "--stream"):
        assert "in data row 2," in cli(f"predict -l m.json -T zero.csv {flag}").err


def test_an_experiment_compares_formulas(cli, write):
    formulas = ["price ~ area", FORMULA]
    learners = (
        f'["ZeroR", {{ name = "LeastSquares", grid = {{ formula = {json.dumps(formulas)} }} }}]'
    )
    study = f'datasets = ["datasets/homes.csv"]\nlearners = {learners}\nruns = 1\nresults = "r.csv"'
    write("study.toml", study)
    assert cli("experiment study.toml").status == 0
    errors = pd.read_csv("r.csv").groupby("Key_Scheme_options", sort=False, dropna=False)
    wanted = [arfflin.evaluate("LeastSquares", HOMES, formula=f).mae for f in formulas]
    assert errors.Mean_absolute_error.mean().tolist()[1:] == pytest.approx(wanted)
    write("study.toml", study.replace("price ~ area", "area ~ age"))
    assert "the formulas predict 'price', 'area'" in cli("experiment study.toml").error
    write("study.toml", study.replace("price ~ area", "price ~ (area"))
    assert "learners[1]" in cli("experiment study.toml").error


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "formula", "picture"),
    [
        ("LeastSquares", "log(price) ~ sqrt(garden)", "Fitted line"),
        ("Logistic", "district ~ sqrt(garden) + log(area - rooms)", "Confusion matrix"),
        ("Logistic", "district ~ log(area - 10 * rooms + 40)", "Decision regions"),
    ],
)
def test_the_page_draws_only_where_the_formula_is_defined(cli, workdir, learner, formula, picture):
    outcome = cli(f"run {learner} -t datasets/homes.csv --formula '{formula}' --html p.html")
    assert outcome.status == 0, outcome.err
    page = (workdir / "p.html").read_text("utf-8")
    assert picture in page
    assert ("on the scale of log(price)" in page) == (learner == "LeastSquares")


@pytest.mark.parametrize(
    ("learner", "formula"),
    [
        ("LeastSquares --group heating", FORMULA),
        ("LinearRegression", "price ~ . + area:age"),
        ("LinearRegressionClassifier", "factor(rooms) ~ log(area) * district"),
    ],
)
def test_a_formula_streams(cli, learner, formula):
    line = f"run {learner} -t datasets/homes.csv --formula '{formula}' -x 2 -v"
    streamed, loaded = cli(f"{line} --stream"), cli(line)
    assert (streamed.status, streamed.err) == (0, loaded.err)
    lines = (
        [t for t in run.out.splitlines() if "Time taken" not in t] for run in (streamed, loaded)
    )
    assert next(lines) == next(lines)


def test_a_formula_streams_only_if_its_learner_does(cli):
    line = f"run IBk -t datasets/homes.csv --formula '{FORMULA}' --stream"
    assert "needs all the rows" in cli(line).error
