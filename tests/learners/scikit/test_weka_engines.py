"""Weka's names on scikit-learn's engines. The figures are those that Weka 3.9.7 printed."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from support import dataset

import arfflin
from arfflin import UsageError


def test_smo_has_wekas_weights(cli):
    found = cli("run weka.classifiers.functions.SMO -t datasets/diabetes.arff -no-cv")
    weights = [
        float(line[2:].split()[0]) for line in found.out.splitlines() if "normalized" in line
    ]
    wanted = [1.3614, 4.8764, -0.8118, -0.1158, -0.1776, 3.0745, 1.4242, 0.2601]
    assert weights == pytest.approx(wanted, abs=0.02)
    assert found.err.count("can differ from Weka's") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("learner", "file", "measure", "wanted", "tolerance"),
    [
        ("SMO", "iris", "mae", 0.2311, 1e-4),
        ("SMO -M -K Puk", "iris", "mae", 0.0306, 2e-3),
        ("SMO -N 1 -K 'RBFKernel -G 0.1'", "diabetes", "accuracy", 0.761719, 1e-6),
        ("SMOreg", "cpu", "rmse", 78.5746, 0.3),
        ("weka.classifiers.trees.RandomForest", "cpu", "mae", 25.6115, 2),
        ("MultilayerPerceptron -N 200", "iris", "accuracy", 0.9733, 0.02),
    ],
)
def test_ten_folds_are_near_wekas(learner, file, measure, wanted, tolerance):
    result = arfflin.evaluate(learner, dataset(f"{file}.arff"))
    assert getattr(result, measure) == pytest.approx(wanted, abs=tolerance)


@pytest.mark.parametrize("kernel", ["PolyKernel", "PolyKernel -E 2", "NormalizedPolyKernel"])
def test_sparse_rows_give_the_dense_machine(kernel):
    random = np.random.default_rng(0)
    X = random.random((60, 12)) * (random.random((60, 12)) < 0.3)
    dense = arfflin.Dataset.from_numpy(X, np.where(X[:, :6].sum(axis=1) > 0.8, "a", "b"))
    learner, stored = arfflin.learner("SMO", kernel=kernel), sparse.csc_array(dense.values)
    found = learner.fit(replace(dense, values=stored)).predict(replace(dense, values=stored))
    assert np.array_equal(found, learner.fit(dense).predict(dense))


def test_the_note_comes_once_from_inside_an_ensemble():
    notes = arfflin.evaluate(
        "Vote -B SMO -B 'Bagging -I 2 -W SMO'", dataset("iris.arff"), folds=2
    ).notes
    assert sum("can differ from Weka's" in note for note in notes) == 1


def test_the_short_name_keeps_its_meaning():
    assert type(arfflin.learner("RandomForest")).__name__ == "RandomForest"
    assert arfflin.learner("weka.classifiers.trees.RandomForest -K 2 -M 1.0").features == 2


def test_layers_are_named_as_in_weka():
    model = arfflin.learner("MultilayerPerceptron -N 1 -H a,t,2").fit(dataset("iris.arff"))
    assert [layer.shape for layer in model.weights] == [(4, 3), (3, 7), (7, 2), (2, 3)]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("SMO -K StringKernel", "lacks StringKernel"),
        ("SMO -K 'RBFKernel -E 2'", "no option -E"),
        ("SMO -K 'RBFKernel -G'", "needs a number"),
        ("SMOreg -I 'RegSMOImproved -L -1'", "at least 0"),
        ("MultilayerPerceptron -H 3,x", "-H takes"),
    ],
)
def test_refusals_name_the_cause(spec, words):
    with pytest.raises(UsageError, match=words):
        arfflin.learner(spec)
