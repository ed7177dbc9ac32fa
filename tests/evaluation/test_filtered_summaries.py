"""Filters that act on summaries give the models that filtering the rows gives."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arfflin
from arfflin import CrossValidation, Dataset, summary_fit_of

FILTERS = [
    "Standardize",
    "Normalize -S -2 -T 3",
    "ReplaceMissingValues",
    "NominalToBinary",
    "NominalToBinary -A",
    "Remove -R 1",
    "MultiFilter -F ReplaceMissingValues -F Standardize",
]


def table(seed, is_nominal=False):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(50, 9, 150), "b": random.exponential(size=150)})
    frame["day"] = pd.to_datetime(random.integers(19_000, 19_400, 150), unit="D")
    frame["kind"], frame["flag"] = random.choice(list("pqrs"), 150), random.choice(list("nyy"), 150)
    frame["same"], frame["empty"] = 7.0, np.nan
    y = frame.a / 9 + frame.b + (frame.kind == "p") + random.normal(size=150)
    frame = frame.mask(random.random(frame.shape) < 0.1 * (seed % 2))
    frame["y"] = np.where(y > 7, "high", "low") if is_nominal else y
    return Dataset.from_pandas(frame, weights=random.uniform(0.5, 2, 150) if seed % 3 else None)


@pytest.mark.slow
@given(
    st.sampled_from([[], [], ["Polynomial -R a,b"]]),
    st.lists(st.sampled_from(FILTERS), min_size=1, max_size=3),
    st.sampled_from(
        ["LeastSquares -R 3", "LinearRegression", "Ridge", "LinearRegressionClassifier -R 1"]
    ),
    st.integers(0, 11),
)
def test_each_fold_is_that_of_refitting(first, filters, base, seed):
    data = table(seed, "Classifier" in base)
    learner = arfflin.learner("FilteredClassifier", filters=first + filters, base=base)
    assert summary_fit_of(learner, data)
    splits = CrossValidation(folds=3).split(data, seed)
    predicted = arfflin.resample(learner, data, splits).predicted
    for train, test in splits:
        wanted = learner.fit(data.take(train)).predict(data.take(test))
        np.testing.assert_allclose(predicted[test], wanted, atol=1e-6)


def test_the_final_model_is_refined_and_saved(workdir):
    data = table(1)
    learner = "FilteredClassifier -F Standardize -W LeastSquares -- --robust --incomplete fill"
    model = arfflin.evaluate(learner, data).model
    model.save("m.json")
    assert "HC3" in str(model)
    assert str(arfflin.load_model("m.json")) == str(arfflin.learner(learner).fit(data))


@pytest.mark.parametrize("case", ["unlabelled", "weightless", "Discretize", "own fit"])
def test_what_a_summary_lacks_is_refitted(case):
    class Own(type(arfflin.filter("Standardize"))):
        def fit(self, data):
            return arfflin.Transform()

    data, is_first = table(0), np.arange(150) == 0
    if case == "unlabelled":
        data = data.with_columns({7: [(data.target, np.where(is_first, np.nan, data.y))]})
    data = replace(data, weights=1.0 - is_first) if case == "weightless" else data
    chosen = {"Discretize": "Discretize", "own fit": Own()}.get(case, "Normalize")
    learner = arfflin.learner("FilteredClassifier", filters=[chosen], base="LeastSquares")
    assert summary_fit_of(learner, data) is None


def test_folds_in_threads_are_those_in_turn(monkeypatch):
    data = table(1, is_nominal=True)
    wanted = arfflin.evaluate("NaiveBayes", data).predictions.predicted
    monkeypatch.setattr("arfflin.evaluation.resample.THREADED_CELLS", 0)
    assert np.array_equal(arfflin.evaluate("NaiveBayes", data).predictions.predicted, wanted)


def test_leave_one_out_behind_a_stateless_filter():
    data = table(0).select([0, 1, 3, 7])
    learner = arfflin.learner("FilteredClassifier -F 'Polynomial -R a,b' -W LeastSquares")
    found = summary_fit_of(learner, data).leave_one_out(data)
    for row in (0, 77):
        model = learner.fit(data.take(np.arange(150) != row))
        assert found[row] == pytest.approx(model.predict(data.take([row]))[0])
