import io
import json
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from support import QUANTILE, RECORDED, contents, dataset, random_data

import arfflin
from arfflin import Learner, Model, PluginError, register

SAVE = "run LinearRegression -t datasets/cpu.arff -d cpu.json"
PREDICT = "predict -l cpu.json -T datasets/cpu.arff"


@pytest.mark.parametrize("name", ["orchard", "graded"])
def test_version_1_files_still_predict_as_weka_does(name):
    """The files must never be written again: they stand for what users have stored."""
    data = arfflin.load(
        RECORDED / {"orchard": "orchard.arff", "graded": "orchard-graded.arff"}[name]
    )
    result = arfflin.evaluate(arfflin.load_model(RECORDED / f"models/{name}-v1.json"), data)
    report = {"orchard": "orchard", "graded": "graded-entropy"}[name]
    recorded = (RECORDED / f"reports/{report}.txt").read_text()
    figure = next(line for line in recorded.splitlines() if line.startswith("Root mean squared"))
    assert result.rmse == pytest.approx(float(figure.split()[-1]), abs=5e-5)


def test_a_loaded_model_is_tested_without_relative_errors(cli):
    training = cli(f"{SAVE} --format json").json["evaluations"]["training"]
    line = "run LinearRegression -l cpu.json -T datasets/cpu.arff"
    assert cli(f"{line} --format json").json["evaluations"]["test"]["rmse"] == training["rmse"]
    assert "Relative" not in cli(line).out
    assert (
        "a model of `LinearRegression`" in cli("run ZeroR -l cpu.json -T datasets/cpu.arff").error
    )


def test_the_file_says_where_it_came_from(cli, workdir):
    cli(SAVE)
    document = json.loads((workdir / "cpu.json").read_text())
    assert document["data"] == {
        "relation": "cpu",
        "rows": 209,
        "hash": dataset("cpu.arff").fingerprint,
    }
    assert (document["version"], document["arfflin"]) == (3, arfflin.__version__)
    (workdir / "cpu.json").write_text(json.dumps(document, indent=4))
    assert cli(PREDICT).status == 0


@pytest.mark.parametrize(
    ("change", "told"),
    [
        (lambda text: text[:900], "damaged"),
        (lambda text: text.replace('"intercept": -56', '"intercept": -57'), "damaged"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer arfflin"),
        (lambda text: text.replace('"LinearRegression"', '"this.Evil"'), "no learner 'this.Evil'"),
        (lambda text: b"\xac\xed\x00\x05sr", "Java model"),
        (lambda text: pickle.dumps([1]), "pickle"),
        (lambda text: "[1, 2]", "not an arfflin model"),
    ],
)
def test_a_bad_file_gets_one_line(cli, write, workdir, change, told):
    cli(SAVE)
    write("cpu.json", change((workdir / "cpu.json").read_text()))
    assert told in cli(PREDICT).error
    assert "this" not in sys.modules


def test_a_plugins_model_needs_its_plugin(cli, write, monkeypatch):
    write("quantile.py", QUANTILE)
    cli("run Quantile --plugin quantile.py -t datasets/cpu.arff -d cpu.json")
    assert cli(f"{PREDICT} --plugin quantile.py").out.splitlines()[1].endswith(",50")
    monkeypatch.delitem(Learner.registry._registered, "Quantile")
    assert "give it with --plugin" in cli(PREDICT).error


def test_predict_keeps_the_input_and_needs_no_class(cli, write):
    cli("run LinearRegressionClassifier -t datasets/iris.arff -d iris.json")
    write("new.csv", "id,petalwidth,petallength,sepalwidth,sepallength\n007,0.2,1.4,3.5,5.1\n")
    out = cli("predict -l iris.json -T new.csv").out
    table = pd.read_csv(io.StringIO(out), dtype={"id": str})
    assert table.iloc[0, [0, 5]].tolist() == ["007", "Iris-setosa"]
    assert list(table.columns[5:7]) == ["predicted", "probability_Iris-setosa"]
    assert table.iloc[0, 6:].sum() == pytest.approx(1)
    cli("predict -l iris.json -T new.csv -o out.arff")
    assert arfflin.load("out.arff").attributes[5].labels == dataset("iris.arff").target.labels


class Holder(Model):
    held: object

    def predict(self, data):
        return np.zeros(len(data))


def saved_and_loaded(value, path):
    @register
    class Holding(Learner):
        targets = {"numeric"}

        def fit(self, data):
            return Holder(held=value)

    Holding().fit(random_data(0)).save(path / "m.json")
    return arfflin.load_model(path / "m.json").held


def test_every_kind_of_field_comes_back(tmp_path):
    plain = ({1: [2.5, (None,)], "$x": {"a"}}, {"k": -np.inf}, 10**30, np.float32(0.1), np.int64(3))
    assert repr(saved_and_loaded(plain, tmp_path)) == repr(plain)
    for array in (
        np.array([[np.nan, 1]]),
        np.array(["a", "bc"]),
        np.zeros((0, 2), bool),
        np.array([None, "x"]),
    ):
        assert repr(saved_and_loaded(array, tmp_path)) == repr(array)
    assert contents(saved_and_loaded(random_data(1), tmp_path)) == contents(random_data(1))


def test_a_field_that_cannot_be_stored_is_named(tmp_path):
    with pytest.raises(PluginError, match=r"Holder\.held holds a function"):
        saved_and_loaded(lambda: 0, tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_namesakes_in_two_plugins_helpers_are_told_apart(cli, write):
    model, learner = QUANTILE.split("@register")
    for name, factor in (("One", 1), ("Two", 2)):
        write(f"mine/_{name}.py", model.replace("self.value)", f"{factor} * self.value)"))
        imports = f"{model.partition('class')[0]}from ._{name} import Constant\n"
        write(f"mine/{name}.py", f"{imports}@register{learner.replace('Quantile', name)}")
    cli("run One --plugin mine/One.py -t datasets/cpu.arff -d cpu.json")
    assert cli(f"{PREDICT} --plugin mine/Two.py").out.splitlines()[1].endswith(",50")
