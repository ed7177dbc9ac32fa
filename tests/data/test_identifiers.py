"""Columns that only name their rows are left out, by every learner and on every path."""

import numpy as np
import pandas as pd
import pytest

import arfflin
from arfflin import Dataset

ROWS = 60


def frame(rows=ROWS):
    random = np.random.default_rng(1)
    x, z = random.normal(size=(2, rows))
    names = [f"guest {number}" for number in range(rows)]
    y = 3 * x + z + random.normal(size=rows)
    return pd.DataFrame({"id": random.permutation(rows) * 7, "name": names, "x": x, "z": z, "y": y})


def left_out(column, name="extra", rows=ROWS):
    data = Dataset.from_pandas(frame(rows)[["x", "y"]].assign(**{name: column}), "y")
    return arfflin.learner("LeastSquares").fit(data).schema.identifiers == (name,)


@pytest.mark.parametrize(
    "name", ["id", "ID", "PassengerId", "customer_id", "rownames", "row.names", "Unnamed: 0"]
)
def test_unrepeated_whole_numbers_under_such_a_name(name):
    assert left_out(np.arange(ROWS) ** 2, name)
    assert not left_out(np.arange(ROWS) // 2, name)
    assert not left_out(np.arange(ROWS) + 0.5, name)


@pytest.mark.parametrize("name", ["obs", "Serial No.", "index", "patid"])
def test_a_doubtful_name_needs_serial_numbers(name):
    assert left_out(np.arange(ROWS) + 101, name)
    assert not left_out(np.arange(ROWS) ** 2, name)


@pytest.mark.parametrize("name", ["day", "Day_ID", "week_no", "year", "t", "dose"])
def test_days_1_2_3_are_a_predictor(name):
    assert not left_out(np.arange(ROWS) + 1, name)


def test_labels_must_outnumber_half_of_the_known_cells():
    assert not left_out([f"L{row // 2}" for row in range(ROWS)])
    assert left_out([f"L{row % 31}" for row in range(ROWS)])
    assert left_out([f"L{row}" if row < 20 else None for row in range(ROWS)])
    assert not left_out([f"D{row}" for row in range(14)], rows=14)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        "LinearRegression",
        "LeastSquares --stream",
        "LeastSquares --string name",
        "IBk -K 3",
        "SimpleLinearRegression",
        "CART",
        "CVParameterSelection -P 'R 1,10' -W LeastSquares",
        "FilteredClassifier -F NominalToBinary -F Standardize -F Polynomial -W LeastSquares",
    ],
)
def test_the_figures_are_those_without_the_columns(cli, spec):
    frame().to_csv("all.csv", index=False)
    frame()[["x", "z", "y"]].to_csv("plain.csv", index=False)
    found = cli(f"run {spec} -t all.csv -d model.json --format json").json
    plain_spec = spec.replace("--string name", "")
    expected = cli(f"run {plain_spec} -t plain.csv --format json").json["evaluations"]
    for name, metrics in expected.items():
        assert found["evaluations"][name]["rmse"] == pytest.approx(metrics["rmse"], rel=1e-12)
    assert sum("'id', 'name'" in note and "--as-weka" in note for note in found["notes"]) == 1

    frame().assign(id="A7", name="a stranger").to_csv("new.csv", index=False)
    with_new, without = (cli(f"predict -l model.json -T {f}.csv") for f in ("new", "plain"))
    assert (with_new.err, without.err) == ("", "")
    assert with_new.out.splitlines()[1] == "A7,a stranger," + without.out.splitlines()[1]


def test_a_model_file_holds_no_names(tmp_path):
    learner = arfflin.learner("FilteredClassifier -F Normalize -W LeastSquares")
    learner.fit(Dataset.from_pandas(frame())).save(tmp_path / "model.json")
    assert "guest" not in (tmp_path / "model.json").read_text()


def test_a_filter_still_counts_the_columns_of_the_file():
    learner = arfflin.learner("FilteredClassifier -F 'Remove -R 4' -W LeastSquares")
    assert list(learner.fit(Dataset.from_pandas(frame())).details()["coefficients"]) == ["x"]


@pytest.mark.parametrize("flag", ["--keep-identifiers", "--as-weka"])
def test_a_flag_keeps_them(flag):
    data = Dataset.from_pandas(frame().drop(columns="name"))
    assert "id" in arfflin.learner(f"LeastSquares {flag}").fit(data).coefficients


def test_text_stays_for_a_learner_that_takes_text(cli):
    class Length(arfflin.Model):
        def predict(self, data):
            return np.array([len(text) for text in data.cells("name")], dtype=float)

    @arfflin.register
    class Reader(arfflin.Learner):
        targets = {"numeric"}
        handles = {"string"}

        def fit(self, data):
            return Length()

    frame().to_csv("all.csv", index=False)
    data = arfflin.load("all.csv", string="name")
    model = Reader().fit(data)
    assert (model.schema.identifiers, model.predict(data)[0]) == (("id",), len("guest 0"))


@pytest.mark.parametrize("spec", ["LeastSquares", "LeastSquares --stream", "IBk", "SVM"])
def test_with_nothing_left_the_model_is_zerors(cli, spec):
    frame()[["id", "name", "y"]].to_csv("keys.csv", index=False)
    found, expected = (cli(f"run {s} -t keys.csv --format json").json for s in (spec, "ZeroR"))
    assert found["model"]["text"] == expected["model"]["text"]
    for name, metrics in expected["evaluations"].items():
        assert found["evaluations"][name] == pytest.approx(metrics, rel=1e-12)
    assert any("'id', 'name'" in note for note in found["notes"])


def test_a_stream_with_more_names_than_a_design_can_hold(cli):
    frame(9000).to_csv("long.csv", index=False)
    model = cli("run LeastSquares -t long.csv --stream --format json").json["model"]
    assert list(model["coefficients"]) == ["x", "z"]
