"""Vote, Bagging and Stacking. tests/recorded/scripts.tsv holds them to Weka's reports."""

import numpy as np
import pytest
from support import dataset

import arfflin
from arfflin.learners.meta.vote import combined


@pytest.mark.slow
@pytest.mark.parametrize("name", ["Vote", "Bagging", "Stacking"])
def test_each_is_a_sound_learner(name):
    arfflin.check_learner(f"{name} {arfflin.Learner.registry.find(name).example}")


def test_the_median_is_the_middle_prediction():
    data, names = dataset("cpu.arff"), ["ZeroR", "DecisionStump", "LinearRegression"]
    each = [arfflin.Learner.from_spec(name).fit(data).predict(data) for name in names]
    vote = arfflin.Learner.from_spec(f"Vote -R MED -B {' -B '.join(names)}")
    assert vote.fit(data).predict(data) == pytest.approx(np.median(each, axis=0))


def test_a_model_without_an_answer_has_no_say():
    tables = np.array([[[0.2, 0.8]], [[0.0, 0.0]], [[0.5, 0.5]]])
    assert combined(tables, "PROD")[0] == pytest.approx([0.2, 0.8])
    assert combined(np.array([[1.0], [np.nan], [4.0]]), "AVG") == pytest.approx([2.5])
