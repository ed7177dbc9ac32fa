"""Scaling the class by a power of two scales each error by it, and changes no other metric."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics as reference
from support import random_data

import arfflin
from arfflin import Attribute, Dataset, Predictions
from arfflin.evaluation.baselines import baseline
from arfflin.evaluation.metrics import RegressionMetrics

EXPONENTS = [530, -565, 1000, -1000]
SPECS = [
    "ZeroR",
    "DecisionStump",
    "SimpleLinearRegression",
    "LinearRegression",
    "LeastSquares",
    "IBk -K 3",
    "IBk -K 5 -X -E",
    "CART",
    "RandomForest -I 3",
    "GradientBoosting -I 3",
    "SVM",
    "MLP -N 10",
]


def scaled(exponent):
    data = random_data(1, weighted=True).select([0, 1, 2, 4])
    return data.with_columns({3: [(data.target, np.ldexp(data.y, exponent))]})


def unit_free(metrics, exponent):
    errors = np.ldexp([metrics.rmse, metrics.mae], -exponent)
    relative = metrics.relative_absolute_error, metrics.root_relative_squared_error
    return [*errors, metrics.r2, metrics.correlation, *relative]


def scored(actual, predicted, weights):
    data = Dataset.from_columns([Attribute("y")], [actual], weights=weights)
    return RegressionMetrics(Predictions.of(data, np.array(predicted), baseline(data)))


@pytest.mark.parametrize("exponent", [0, *EXPONENTS, 1023])
def test_metrics_are_those_of_the_ordinary_class(exponent):
    random = np.random.default_rng(0)
    actual, predicted = random.uniform(-1.2, 1.9, (2, 50))
    weights = random.uniform(1, 3, 50)
    mean = np.full(50, np.average(actual, weights=weights))
    rmse, mae = (
        [measure(actual, guess, sample_weight=weights) for guess in (predicted, mean)]
        for measure in (reference.root_mean_squared_error, reference.mean_absolute_error)
    )
    covariance = np.cov(actual, predicted, aweights=weights)
    found = scored(np.ldexp(actual, exponent), np.ldexp(predicted, exponent), weights)
    assert unit_free(found, exponent) == pytest.approx(
        [
            rmse[0],
            mae[0],
            reference.r2_score(actual, predicted, sample_weight=weights),
            covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]),
            mae[0] / mae[1],
            rmse[0] / rmse[1],
        ]
    )


def test_a_huge_row_without_weight_does_not_count():
    found = scored([1e-170, 3e-170, 1e300], [2e-170, 4e-170, 0], np.array([1.0, 1, 0]))
    assert (found.rmse / 1e-170, found.r2, found.correlation) == pytest.approx((1, 0, 1))


@pytest.mark.slow
@pytest.mark.parametrize("exponent", EXPONENTS)
@pytest.mark.parametrize("spec", SPECS)
def test_learners_fit_as_on_the_ordinary_class(spec, exponent):
    found, expected = (
        unit_free(arfflin.evaluate(spec, scaled(power), folds=3).main.metrics, power)
        for power in (exponent, 0)
    )
    assert found == pytest.approx(expected)


def test_pruning_stays_in_the_units_of_the_class():
    found, expected = (
        arfflin.learner("CART", pruning=0.1 * 4.0**power).fit(scaled(power)).predict(scaled(0))
        for power in (-40, 0)
    )
    assert np.ldexp(found, 40) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("exponent", EXPONENTS)
@pytest.mark.parametrize("spec", ["LinearRegression", "LeastSquares --robust --no-intercept"])
def test_diagnostics(spec, exponent):
    found, expected = (arfflin.diagnose(arfflin.evaluate(spec, scaled(p))) for p in (exponent, 0))
    assert np.ldexp(found.leave_one_out_rmse, -exponent) == pytest.approx(
        expected.leave_one_out_rmse
    )
    assert found.as_dict()["readings"] == expected.as_dict()["readings"]
    ends, ordinary = (d.fit.view.intervals(0.9) for d in (found, expected))
    assert np.ldexp(ends["prediction_upper"], -exponent) == pytest.approx(
        ordinary["prediction_upper"]
    )


@pytest.mark.parametrize("exponent", EXPONENTS)
def test_analysis(exponent):
    first, second = np.random.default_rng(0).uniform(1, 2, (2, 5))
    results = pd.DataFrame(
        {
            "Key_Dataset": "d",
            "Key_Run": 1,
            "Key_Fold": [1, 2, 3, 4, 5] * 2,
            "Key_Scheme": np.repeat(["A", "B"], 5),
            "Root_mean_squared_error": np.ldexp(np.r_[first, second], exponent),
        }
    )
    row = arfflin.analyse(results).to_pandas().iloc[1]
    t = (second - first).mean() / np.sqrt((1 / 5 + 1 / 4) * (second - first).var(ddof=1))
    assert np.ldexp(row["deviation"], -exponent) == pytest.approx(second.std(ddof=1))
    assert row["p"] == pytest.approx(2 * stats.t.sf(abs(t), 4))
