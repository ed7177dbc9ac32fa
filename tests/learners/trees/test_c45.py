"""J48 and PART, against Weka's recorded answers and on data where the answer is plain."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from support import RECORDED, dataset, random_data

import arfflin
from arfflin import Dataset, UsageError, weka_text
from arfflin.cli.run import command
from arfflin.learners.trees.c45 import bins, nodes

FOLDER = RECORDED / "c45"
COMMANDS = dict(x.split("\t") for x in (FOLDER / "commands.tsv").read_text("utf-8").splitlines())


def fit(spec, data):
    return arfflin.learner(spec).fit(data)


def lines(text):
    return [x for x in text.splitlines() if x and not x.startswith(("Time taken", "Options"))]


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_the_report_is_wekas(name, capsys, monkeypatch):
    monkeypatch.chdir(RECORDED)
    command(COMMANDS[name].split())
    assert lines(capsys.readouterr().out) == lines((FOLDER / f"{name}.txt").read_text("utf-8"))


@pytest.mark.parametrize("name", ["J48", "PART"])
def test_reduced_error_pruning_is_wekas(name):
    text = str(fit(f"{name} -R -Q 5", dataset("diabetes.arff")))
    assert lines(text)[2:] == lines((FOLDER / f"held-out-{name}.txt").read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["J48", "J48 -R -B -A", "PART", "PART -R -B"])
def test_the_checks_pass(spec):
    arfflin.check_learner(arfflin.learner(spec))


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["J48", "J48 -B", "PART"])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_sparse_rows_and_small_batches_give_the_same_model(spec, missing, monkeypatch):
    data = random_data(1, rows=200, classes=3, missing=missing, weighted=bool(missing))
    values = data.values.copy()
    values[np.abs(values[:, 0]) < 0.5, 0] = 0
    data = replace(data, values=values)
    expected, thin = fit(spec, data), replace(data, values=sparse.csc_array(values))
    assert fit(spec, thin).predict(thin) == pytest.approx(expected.predict(data))
    monkeypatch.setattr(nodes, "_BATCH_PARTS", 16)
    monkeypatch.setattr(bins, "_BLOCK_COUNTS", 1)
    assert fit(spec, data).predict(data) == pytest.approx(expected.predict(data))


@pytest.mark.parametrize("name", ["J48", "PART"])
def test_tiny_units_and_tiny_weights_change_nothing(name):
    iris = dataset("iris.arff")
    expected = fit(name, iris).predict(iris)
    tiny = replace(iris, values=iris.values * ([2.0**-30] * 4 + [1]))
    for data in tiny, replace(iris, weights=iris.weights / 256):
        assert fit(name, data).predict(data) == pytest.approx(expected)
        assert fit(f"{name} --as-weka", data).predict(data) == pytest.approx(expected * 0 + 1 / 3)


def test_a_threshold_between_extreme_values():
    data = Dataset.from_numpy([[1.0e308], [1.1e308], [1.6e308], [1.7e308]], list("aabb"))
    assert fit("J48", data).classify(data).tolist() == list("aabb")


@pytest.mark.parametrize(
    "spec", ["J48 -U -R", "J48 -U -C 0.1", "J48 -U -S", "J48 -C 1", "PART -N 4", "PART -M 0"]
)
def test_contradictory_options_are_refused(spec):
    with pytest.raises(UsageError):
        arfflin.learner(spec)


def test_options_are_spelt_as_in_weka():
    assert weka_text(arfflin.learner("J48")) == "weka.classifiers.trees.J48 -C 0.25 -M 2"
    assert weka_text(arfflin.learner("PART -U -B")) == "weka.classifiers.rules.PART -U -B -M 2"


def test_only_a_tree_has_a_graph():
    with pytest.raises(UsageError, match="-g prints a tree"):
        command(["PART", "-t", str(RECORDED / "orchard-graded.arff"), "-g"])
