"""Predictions fold by fold are those of a plain fit on each fold."""

import numpy as np
import pytest
from support import random_data

import arfflin
from arfflin.core.resampling import Splits
from arfflin.evaluation.resample import Resampler

ROWS = np.arange(60)
PARTITION = [(fold != ROWS % 3, ROWS[fold::3][::-1]) for fold in range(3)]
OVERLAPPING = [(ROWS[:30], ROWS[30:]), (ROWS[:45], ROWS[50:])]


@pytest.mark.parametrize("pairs", [PARTITION, OVERLAPPING])
@pytest.mark.parametrize("name", ["LeastSquares", "IBk"])
def test_each_fold_has_its_own_rows_and_predictions(name, pairs):
    data, learner = random_data(1, weighted=True), arfflin.learner(name)
    folds = Resampler(data, Splits.of(pairs, len(data)), reuse=True).predict_folds(learner)
    for fold, (train, test) in zip(folds, pairs, strict=True):
        expected = learner.fit(data.take(train)).predict(data.take(test))
        np.testing.assert_allclose(fold.predicted, expected)
        np.testing.assert_array_equal(fold.actual, data.y[test])
        np.testing.assert_array_equal(fold.weights, data.weights[test])
        mean = np.average(data.y[train], weights=data.weights[train])
        np.testing.assert_allclose(fold.baselines[fold.folds], mean)
