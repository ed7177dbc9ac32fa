"""The boosters, against hand calculation and scikit-learn. Weka's reports are in recorded/."""

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingRegressor
from sklearn.tree import DecisionTreeClassifier
from support import dataset, random_data

import arfflin
from arfflin import JavaRandom
from arfflin.learners.meta.boosting import with_response
from arfflin.learners.meta.weighted_rows import heaviest_rows, sample_by_weight


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        "AdaBoostM1",
        "AdaBoostM1 -I 3 -W OneR",
        "LogitBoost -I 3",
        "LogitBoost -I 2 -Q -W LinearRegression",
        "AdditiveRegression",
    ],
)
def test_the_contract_holds(spec):
    arfflin.check_learner(arfflin.learner(spec))


def test_votes_are_those_of_scikit_learn_for_two_classes():
    data = dataset("diabetes.arff")
    stump = DecisionTreeClassifier(max_depth=1, criterion="entropy", random_state=0)
    theirs = AdaBoostClassifier(stump, n_estimators=10).fit(data.X, data.y)
    ours = arfflin.learner("AdaBoostM1").fit(data)
    assert ours.votes == pytest.approx(theirs.estimator_weights_)
    assert (ours.predict(data).argmax(axis=1) == theirs.predict(data.X)).all()


def test_additive_regression_is_gradient_boosting_of_stumps():
    data = dataset("cpu.arff")
    theirs = GradientBoostingRegressor(n_estimators=15, max_depth=1, learning_rate=0.3)
    ours = arfflin.learner("AdditiveRegression -I 15 -S 0.3").fit(data)
    assert ours.predict(data) == pytest.approx(theirs.fit(data.X, data.y).predict(data.X))


def test_additive_regression_does_not_depend_on_the_units():
    data = dataset("cpu.arff")
    small = with_response(data, data.y * 1e-8)
    result = arfflin.evaluate("AdditiveRegression", small, cross_validate=False)
    usual = arfflin.learner("AdditiveRegression").fit(data)
    assert result.model.predict(small) * 1e8 == pytest.approx(usual.predict(data))
    assert any("--as-weka" in note for note in result.notes)
    assert len(arfflin.learner("AdditiveRegression --as-weka").fit(small).members) == 1


def test_a_perfect_first_model_stands_alone():
    data = dataset("iris.arff").take(slice(100))
    assert "No boosting possible" in arfflin.learner("AdaBoostM1").fit(data).text()


def test_logit_boost_survives_rows_that_become_certain():
    data = dataset("iris.arff").take(slice(40, 60))
    model = arfflin.learner("LogitBoost -I 40 -H 50").fit(data)
    assert model.predict(data)[np.arange(20), data.y] == pytest.approx(1)


def test_uniforms_in_bulk_are_those_drawn_one_by_one():
    one, bulk = JavaRandom(7), JavaRandom(7)
    assert bulk.uniforms(5000).tolist() == [one.uniform() for _ in range(5000)]
    assert bulk.uniform() == one.uniform()


def weighted(weights):
    numbers = np.arange(len(weights)) * 1.0
    return arfflin.Dataset.from_columns([arfflin.Attribute("n")], [numbers], weights=weights)


def test_a_sample_follows_the_weights():
    sample = sample_by_weight(weighted(np.tile([0.0, 1, 2, 5], 5000)), JavaRandom(1))
    shares = np.bincount(sample.column(0).astype(int) % 4) / len(sample)
    assert shares == pytest.approx([0, 1 / 8, 2 / 8, 5 / 8], abs=0.01)
    assert shares[0] == 0 and not sample.is_weighted


def test_the_heaviest_rows_come_with_their_ties():
    data = weighted(np.array([1.0, 4, 2, 2, 1]))
    assert sorted(heaviest_rows(data, 50).weights) == [2, 2, 4]
    assert list(heaviest_rows(data, 0).weights) == [4]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("AdaBoostM1 -W LinearRegression", "cannot predict labels"),
        ("LogitBoost -W NaiveBayes", "cannot predict numbers"),
        ("LogitBoost -Z 0", "above 0"),
    ],
)
def test_unsuitable_options_are_refused(spec, message):
    with pytest.raises(arfflin.UsageError, match=message):
        arfflin.learner(spec).fit(random_data(0, classes=2))
