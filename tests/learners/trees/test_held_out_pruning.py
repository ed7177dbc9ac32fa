"""What the recorded reports of REPTree, JRip and VotedPerceptron do not show."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from support import dataset, random_data

import arfflin
from arfflin import Dataset
from arfflin.data.rows import with_dependence

PRUNERS = ["REPTree", "JRip"]


def test_a_value_at_the_midpoint_takes_the_second_branch():
    frame = pd.DataFrame({"x": [1.0, 1, 3, 3], "y": [10.0, 10, 20, 20]})
    model = arfflin.learner("REPTree", unpruned=True).fit(frame)
    assert model.predict(pd.DataFrame({"x": [1.999, 2, np.nan]})).tolist() == [10, 20, 15]


def test_a_missing_value_fails_a_rule():
    frame = pd.DataFrame({"x": [1.0] * 8 + [5.0] * 4, "y": ["low"] * 8 + ["high"] * 4})
    model = arfflin.learner("JRip", unpruned=True).fit(frame)
    assert "(x >= 5) => y=high (4.0/0.0)" in str(model)
    new = pd.DataFrame({"x": [4.999, 5, np.nan]})
    assert model.classify(new).tolist() == ["low", "high", "low"]


@pytest.mark.parametrize("name", [*PRUNERS, "VotedPerceptron"])
def test_sparse_rows_give_the_model_of_dense_ones(name):
    data = random_data(3, rows=201, classes=2)
    dense = replace(data, values=np.where(np.abs(data.values) < 0.5, 0, data.values))
    sparse = replace(dense, values=scipy.sparse.csc_array(dense.values))
    learner = arfflin.learner(name, **{"unpruned": True} if name in PRUNERS else {})
    assert learner.fit(sparse).predict(sparse) == pytest.approx(learner.fit(dense).predict(dense))


@pytest.mark.parametrize("name", PRUNERS)
def test_what_only_tells_the_groups_apart_is_pruned_away(name):
    """Each patient's rows are alike, and the patients' classes are random."""
    random = np.random.default_rng(5)
    patients = pd.DataFrame(random.normal(size=(90, 3)), columns=["a", "b", "c"])
    patients = patients.assign(id=np.arange(90), y=random.choice(["no", "yes"], 90))
    frame, learner = patients.loc[patients.index.repeat(8)], arfflin.learner(name)
    plain = learner.fit(frame.drop(columns="id"))
    grouped = learner.fit(with_dependence(Dataset.from_pandas(frame), group="id"))
    assert np.mean(plain.classify(frame) == frame.y) > 0.95
    assert np.mean(grouped.classify(frame) == frame.y) < 0.85


def test_a_filtered_learner_keeps_a_seed_that_it_was_given():
    def seed_line(**options):
        learner = arfflin.learner("FilteredClassifier", filters=["Center"], **options)
        return str(learner.fit(dataset("iris.arff"))).partition(" on data")[0]

    assert "-S 7 " in seed_line(base="REPTree -S 7")
    assert "-S 7 " not in seed_line(base="REPTree -S 7", as_weka=True)
    assert "-S 1 " not in seed_line(base="REPTree")
    assert "-S 1 " in seed_line(base="REPTree", keep_seeds=True)


def test_the_perceptron_names_what_takes_more_classes(cli):
    refusal = cli("run VotedPerceptron -t datasets/iris.arff").error
    assert "two classes, not 3; use Logistic" in refusal
