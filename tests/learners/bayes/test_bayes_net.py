"""BayesNet, against hand calculation and scikit-learn. Weka's reports are in recorded/."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.naive_bayes import CategoricalNB
from support import dataset

import arfflin
from arfflin import Attribute, Dataset, Kind


def labelled(columns, size=2):
    labels = tuple(map(str, range(size)))
    attributes = [Attribute(name, Kind.NOMINAL, labels) for name in "abcdef"[: len(columns)]]
    return Dataset.from_columns(attributes, [np.asarray(c, dtype=float) for c in columns])


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "-Q TAN", "-Q HillClimber -N -R -mbc -P 2", "-Q K2 -R -N"])
def test_the_contract_holds(flags):
    arfflin.check_learner(arfflin.learner(f"BayesNet {flags}"))


def test_by_default_it_is_naive_bayes():
    data = dataset("weather.nominal.arff")
    theirs = CategoricalNB(alpha=0.5, class_prior=[9.5 / 15, 5.5 / 15]).fit(data.X, data.y)
    ours = arfflin.learner("BayesNet").fit(data)
    assert ours.predict(data) == pytest.approx(theirs.predict_proba(data.X))


@pytest.mark.parametrize("search", ["K2", "TAN", "HillClimber"])
@pytest.mark.parametrize("score", ["BAYES", "BDeu", "MDL", "AIC"])
def test_each_search_learns_an_exclusive_or(search, score):
    a, b, noise = np.random.default_rng(0).integers(2, size=(3, 200))
    data = labelled([a, noise, b, a ^ b])
    model = arfflin.learner(f"BayesNet -Q {search} -S {score}").fit(data)
    assert (model.predict(data).argmax(axis=1) == data.y).all()


def test_weights_count_in_the_search_as_repeated_rows_do():
    data = labelled([[0, 0, 1, 1] * 2, [0, 1, 0, 1] * 2, [0] * 4 + [1] * 4])
    weights = np.array([30.0, 1, 1, 30] * 2)
    result = arfflin.evaluate("BayesNet -Q K2", replace(data, weights=weights), folds=2)
    repeated = arfflin.learner("BayesNet -Q K2").fit(
        data.take(np.repeat(range(8), [30, 1, 1, 30] * 2))
    )
    assert result.model.parents == repeated.parents == ((2,), (2, 0), ())
    assert any("weights count" in note and "--as-weka" in note for note in result.notes)
    as_weka = arfflin.learner("BayesNet -Q K2 --as-weka").fit(replace(data, weights=weights))
    assert as_weka.parents == ((2,), (2,), ())


def test_the_graph_is_xml_with_the_tables(cli):
    network = ElementTree.fromstring(cli("run BayesNet -t datasets/weather.nominal.arff -g").out)
    *_, windy, _ = network.iter("DEFINITION")
    assert (windy.findtext("FOR"), windy.findtext("GIVEN")) == ("windy", "play")
    table = list(map(float, windy.findtext("TABLE").split()))
    assert table == pytest.approx([3.5 / 10, 6.5 / 10, 3.5 / 6, 2.5 / 6])


def test_too_large_a_table_is_refused():
    data = labelled(np.random.default_rng(0).integers(400, size=(3, 500)), size=400)
    with pytest.raises(arfflin.DataError, match="fewer parents"):
        arfflin.learner("BayesNet -Q TAN --keep-identifiers").fit(data)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-Q weka.classifiers.bayes.net.search.global.K2", "lacks the search"),
        ("-E weka.classifiers.bayes.net.estimate.BMAEstimator", "lacks the estimator"),
        ("-Q TAN -- -N", "leave out"),
        ("-B net.xml", "not supported"),
    ],
)
def test_what_is_lacking_is_refused(cli, flags, message):
    assert message in cli(f"run BayesNet -t datasets/iris.arff {flags}").error
