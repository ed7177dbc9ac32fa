"""A squared error from the folds' summaries is that of the folds' predictions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arfflin
from arfflin import CrossValidation, Dataset, Measure, Resampler, apply_measure
from arfflin.data.rows import with_dependence

RMSE = Measure.from_spec("rmse")
FROM_SUMMARIES = [
    "LinearRegression -R 3",
    "LinearRegression -S 1 -C -R 0.1",
    "LeastSquares --degree 3",
    "LeastSquares --no-intercept -R 2",
    "LeastSquares --formula 'y ~ kind + I(a^2) + b'",
]
FROM_ROWS = [
    "Ridge",
    "FilteredClassifier -F Standardize -W LeastSquares",
    "LeastSquares --formula 'log(y) ~ a'",
    "DecisionStump",
]


def table(seed, noise=1.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": random.normal(50, 9, 150), "b": random.exponential(size=150)})
    frame["kind"], frame["day"] = random.choice(list("pqrs"), 150), np.arange(150) // 2
    effects = frame.kind.map({"p": 0, "q": 3, "r": 1, "s": 6})
    frame["y"] = 9 + frame.a / 9 + frame.b + effects + noise * random.normal(size=150)
    frame = frame.mask(random.random(frame.shape) < 0.1 * (seed % 2)).assign(day=frame.day)
    return Dataset.from_pandas(frame, weights=random.integers(4, size=150) if seed % 3 else None)


def resampler_of(data, seed=1):
    return Resampler(data, CrossValidation(folds=3).split(data, seed), reuse=True)


@given(
    st.sampled_from(FROM_SUMMARIES + FROM_ROWS),
    st.sampled_from(["rmse", "mse", "mae"]),
    st.sampled_from([{}, {"time": "day"}, {"group": "day"}]),
    st.integers(0, 11),
)
def test_a_score_is_that_of_the_predictions(spec, name, dependence, seed):
    learner, measure = arfflin.learner(spec), Measure.from_spec(name)
    resampler = resampler_of(with_dependence(table(seed), **dependence), seed)
    wanted = apply_measure(measure, resampler.predict(learner))
    assert resampler.score(learner, measure) == pytest.approx(wanted, rel=1e-10)


@pytest.mark.parametrize("spec", FROM_SUMMARIES)
def test_a_linear_model_predicts_no_row(spec, monkeypatch):
    resampler, learner = resampler_of(table(1)), arfflin.learner(spec)
    wanted = apply_measure(RMSE, resampler.predict(learner))
    monkeypatch.delattr(Resampler, "predict_with")
    assert resampler.score(learner, RMSE) == pytest.approx(wanted, rel=1e-10)


@pytest.mark.parametrize(("noise", "scale"), [(0, 1), (1, 1e-170), (1, 1e160)])
def test_the_rows_decide_where_a_summary_would_lose_digits(noise, scale):
    data = table(0, noise)
    resampler = resampler_of(replace(data, values=data.values * [1, 1, 1, 1, scale]))
    learner = arfflin.learner("LeastSquares")
    assert resampler.score(learner, RMSE) == apply_measure(RMSE, resampler.predict(learner))
