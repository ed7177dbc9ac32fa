"""An outside plugin takes precedence over a built-in of the same name."""

import json
from importlib import metadata

import pandas as pd
import pytest
from support import QUANTILE, RECORDED, dataset

import arfflin
from arfflin import Filter, Learner, Measure, PluginError, Resampling

MEDIAN = QUANTILE.replace("Quantile", "ZeroR")
CPU = "-t datasets/cpu.arff"
WEKAS = "weka.classifiers.rules.ZeroR"


def prediction(cli, flags):
    return float(cli(f"predict -T datasets/cpu.arff {flags}").out.splitlines()[1].split(",")[-1])


@pytest.mark.parametrize("path", ["mine", "mine/zero.py"])
def test_a_file_or_folder_wins_with_one_note(cli, write, path):
    write("mine/zero.py", MEDIAN)
    outcome = cli(f"run ZeroR --plugin {path} {CPU} --format json")
    assert outcome.json["model"]["value"] == 50
    assert outcome.err.count("takes precedence") == 1


@pytest.mark.parametrize(
    ("base", "name"),
    [(Learner, "IBk"), (Filter, "Normalize"), (Measure, "rmse"), (Resampling, "CrossValidation")],
)
def test_each_kind_can_be_replaced_in_a_script(base, name, caplog):
    built_in = base.registry.find(name)
    own = arfflin.register(type(name, (built_in,), {"__module__": "__main__"}))
    assert [type(base.from_spec(name)) for _ in range(2)] == [own, own]
    assert caplog.text.count("takes precedence") == 1
    assert base.registry.find(f"arfflin.{name}") is built_in


def install(monkeypatch, write, *modules):
    for module in modules:
        monkeypatch.syspath_prepend(write(f"site/{module}.py", MEDIAN).parent)
    points = [metadata.EntryPoint("ZeroR", module, "arfflin.learners") for module in modules]
    installed = metadata.EntryPoints([*Learner.registry._installed, *points])
    monkeypatch.setattr(Learner.registry, "_installed", installed)


def test_an_installed_package_wins(monkeypatch, write):
    install(monkeypatch, write, "only_median")
    assert arfflin.learner("ZeroR").fit(dataset("cpu.arff")).value == 50


def test_two_installed_packages_clash(monkeypatch, write):
    install(monkeypatch, write, "first_median", "second_median")
    with pytest.raises(PluginError, match=r"two learners .*second_median.*first_median"):
        arfflin.learner("ZeroR")


def test_each_model_loads_with_the_class_that_saved_it(cli, write, monkeypatch):
    write("zero.py", MEDIAN)
    cli(f"run ZeroR --plugin zero.py {CPU} -d plugin.json")
    cli(f"run FilteredClassifier -F Normalize -W {WEKAS} --plugin zero.py {CPU} -d built-in.json")
    assert prediction(cli, "-l plugin.json --plugin zero.py") == 50
    mean = dataset("cpu.arff").y.mean()
    assert prediction(cli, "-l built-in.json --plugin zero.py") == pytest.approx(mean)
    monkeypatch.delitem(Learner.registry._registered, "ZeroR")
    assert "give it with --plugin" in cli("predict -l plugin.json -T datasets/cpu.arff").error


def test_a_version_1_file_loads_with_the_built_in():
    path = RECORDED / "models/orchard-v1.json"
    name = json.loads(path.read_text())["learner"]["name"]
    text = arfflin.load_model(path).text()
    exec(QUANTILE.replace("Quantile", name), {"__name__": "__main__"})
    assert arfflin.load_model(path).text() == text


@pytest.mark.slow
def test_child_processes_agree(cli, write):
    write("zero.py", MEDIAN)
    learners = f'["ZeroR", {{ name = "{WEKAS}", label = "mean" }}]'
    settings = 'datasets = ["datasets/cpu.arff"]\nplugins = ["zero.py"]\nruns = 1\n'
    write("study.toml", f'{settings}results = "out.csv"\nlearners = {learners}\n')
    outcome = cli("experiment study.toml")
    assert outcome.err.count("takes precedence") == 1, outcome.err
    errors = pd.read_csv("out.csv").groupby("Key_Scheme")["Relative_absolute_error"].mean()
    assert errors[WEKAS] == pytest.approx(100)
    assert errors["ZeroR"] < 95


@pytest.mark.parametrize("more", ["", "--plugin plugins/quantile"])
def test_a_folder_offers_its_files_and_its_packages(cli, more):
    assert cli(f"run QuantileRegression --plugin plugins {more} {CPU}").status == 0
    assert cli(f"run QDA --plugin plugins {more} -t datasets/iris.arff").status == 0
