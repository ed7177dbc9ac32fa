from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import dataset, random_data

import arfflin

LEARNERS = {
    "LinearRegression": 0,
    "LinearRegression -S 2 -R 3": 0,
    "LeastSquares --degree 2": 0,
    "LeastSquares --no-intercept -R 0.5": 0,
    "LinearRegressionClassifier": 3,
    "ClassificationViaRegression -W LinearRegression -- -S 1": 2,
}


@pytest.mark.slow
@given(
    st.sampled_from(sorted(LEARNERS)),
    st.integers(0, 10_000),
    st.integers(2, 9),
    st.sampled_from([0, 0.02, 0.3]),
    st.booleans(),
)
def test_summaries_agree_with_refitting(spec, seed, count, missing, weighted):
    data = random_data(seed, classes=LEARNERS[spec], missing=missing, weighted=weighted)
    learner, splits = arfflin.learner(spec), arfflin.CrossValidation(folds=count).split(data, seed)
    fast = arfflin.resample(learner, data, splits).predicted
    for train, test in splits:
        refitted = learner.fit(data.take(train)).predict(data.take(test))
        assert fast[test] == pytest.approx(refitted, abs=1e-8)


@pytest.mark.parametrize("spec", ["LinearRegression", "LeastSquares", "ZeroR"])
def test_a_folds_predictions_ignore_its_other_rows(spec):
    data = random_data(1, missing=0.2)
    before = arfflin.evaluate(spec, data, folds=5).main.predictions
    kept, *changed = np.flatnonzero(before.folds == 0)
    values = data.values.copy()
    values[changed] = [1e9, np.nan, -1e9, 0, 1e12]
    after = arfflin.evaluate(spec, replace(data, values=values), folds=5).main.predictions
    assert after.predicted[kept] == before.predicted[kept]


def test_figures_by_hand():
    train = arfflin.Dataset.from_numpy([[3], [4], [5]], [100, 101, 105])
    test = arfflin.Dataset.from_numpy([[6], [7], [8]], [105, 106, 107])
    result = arfflin.evaluate("LeastSquares", train, test=test)
    assert result.mse == pytest.approx((2**2 + 3.5**2 + 5**2) / 3)
    assert result.mae == pytest.approx(3.5)
    assert result.r2 == pytest.approx(1 - 41.25 / 2)


def test_a_result_prints_the_report_and_has_only_its_kind_of_measures():
    result = arfflin.evaluate(arfflin.learner("LinearRegression"), dataset("cpu.arff"), split=66)
    assert "Root mean squared error                 48.9672" in str(result)
    with pytest.raises(AttributeError, match="numeric class has no measure 'accuracy'"):
        _ = result.accuracy


def test_unlabelled_rows_enter_no_figure():
    data = random_data(2, classes=2)
    values = data.values.copy()
    values[:9, -1] = np.nan
    partly = replace(data, values=values)
    whole = arfflin.evaluate("LinearRegressionClassifier", data, test=partly)
    rest = arfflin.evaluate("LinearRegressionClassifier", data, test=partly.labelled())
    assert whole.unlabelled_instances == 9
    assert whole.per_class["roc_area"].tolist() == rest.per_class["roc_area"].tolist()
