"""A model keeps what was done to its training rows, through every wrapper and in its file."""

import pytest
from support import random_data

import arfflin
from arfflin import History

GAPS = History(filled=("a", "b", "c", "d"))
CASES = [
    ("J48", History()),
    ("Logistic", GAPS),
    ("FilteredClassifier -F Standardize -W J48", History()),
    ("FilteredClassifier -F 'RemoveRange -R 1-5' -F Randomize -W J48", History()),
    ("FilteredClassifier -F ReplaceMissingValues -W J48", GAPS),
    ("FilteredClassifier -F ReplaceMissingValues -W LinearRegressionClassifier", GAPS),
    ("FilteredClassifier -F SupervisedDiscretize -W J48", History(is_selected=True)),
    ("FilteredClassifier -F 'MultiFilter -F AttributeSelection' -W J48", History(is_selected=True)),
    ("AttributeSelectedClassifier", History(is_selected=True)),
    ("FilteredClassifier -F Resample -W J48", History(is_resampled=True)),
    ("FilteredClassifier -F 'SpreadSubsample -X 9' -W J48", History(is_resampled=True)),
    ("Vote -B J48 -B 'Bagging -I 2 -W J48'", History(is_resampled=True)),
    ("FilteredClassifier -F ClassBalancer -W J48", History(is_reweighted=True)),
    ("CostSensitiveClassifier -cost-matrix '[0 1; 5 0]' -W J48", History(is_reweighted=True)),
    ("AdaBoostM1 -I 2", History(is_reweighted=True)),
    ("J48 --formula 'y ~ a:b'", History(filled=("a", "b"))),
]


@pytest.mark.parametrize(("learner", "expected"), CASES)
def test_the_history(learner, expected, tmp_path):
    data = random_data(0, rows=121, classes=2, missing=0.1)
    model = arfflin.evaluate(learner, data, folds=2).model
    model.save(tmp_path / "m.json")
    assert model.training_history == expected
    assert arfflin.load_model(tmp_path / "m.json").training_history == expected
