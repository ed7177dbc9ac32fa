import numpy as np
import pandas as pd
import pytest
from support import dataset, random_data

import arfflin
from arfflin import Dataset


def design(data, degree=1):
    numbers = [data.column(p) ** k for p in range(3) for k in range(1, degree + 1)]
    return np.column_stack([np.ones(len(data)), *numbers, *(data.column(3) == [[1], [2]])])


def parameters(model):
    return [model.intercept, *model.coefficients.values()]


@pytest.mark.parametrize("weighted", [False, True])
def test_it_is_the_least_squares_solution(weighted):
    data = random_data(1, weighted=weighted)
    root = np.sqrt(data.weights)
    expected = np.linalg.lstsq(design(data) * root[:, None], data.y * root)[0]
    model = arfflin.learner("LeastSquares").fit(data)
    assert list(model.coefficients) == ["a", "b", "c", "d=l", "d=m"]
    assert parameters(model) == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("literal", [False, True])
def test_ridge_is_the_textbook_formula(literal):
    data = random_data(2)
    X, penalty = design(data), 3 * np.diag([literal, 1, 1, 1, 1, 1])
    model = arfflin.learner("LeastSquares", ridge=3, penalize_intercept=literal).fit(data)
    assert parameters(model) == pytest.approx(
        np.linalg.solve(X.T @ X + penalty, X.T @ data.y), rel=1e-6
    )


def test_through_the_origin_and_with_powers():
    line = arfflin.learner("LeastSquares --no-intercept").fit(
        Dataset.from_numpy([[1], [2]], [1, 3])
    )
    assert parameters(line) == pytest.approx([0, 7 / 5])
    x = np.arange(6.0)
    curve = arfflin.learner("LeastSquares", degree=2).fit(Dataset.from_numpy(x[:, None], 3 - x**2))
    assert curve.coefficients == pytest.approx({"x1": 0, "x1^2": -1}, abs=1e-12)


def test_a_dependent_column_is_dropped_and_named():
    a, b = np.random.default_rng(0).normal(size=(2, 30)).round(3)
    frame = pd.DataFrame({"a": a, "b": b, "sum": a + b + 1, "y": a - b})
    model = arfflin.learner("LeastSquares").fit(Dataset.from_pandas(frame))
    assert model.coefficients == pytest.approx({"a": 1, "b": -1})
    assert "dropped 'sum'" in model.notes()[0]


def test_the_classifier_gets_127_of_iris():
    result = arfflin.evaluate(
        "LinearRegressionClassifier", dataset("iris.arff"), cross_validate=False
    )
    assert result.correct == 127
    assert result.predictions.predicted.sum(axis=1) == pytest.approx(1)


def test_a_fitted_value_of_one_half_gives_the_first_class():
    model = arfflin.learner("LinearRegressionClassifier").fit(
        Dataset.from_numpy([[0.1], [0.7]], ["no", "yes"])
    )
    assert model.classify(Dataset.from_numpy([[0.4], [0.4001]])).tolist() == ["no", "yes"]


def test_the_largest_value_wins_before_clipping():
    corners = Dataset.from_numpy([[1, 0], [0, 1], [0, 0]], ["a", "b", "c"])
    model = arfflin.learner("LinearRegressionClassifier").fit(corners)
    far = Dataset.from_numpy([[2, 3]])
    assert model.classify(far).tolist() == ["b"]
    assert model.predict(far)[0] == pytest.approx([0.5, 0.5, 0])


def test_one_row_gives_a_constant_model():
    for name in ("LinearRegression", "LeastSquares"):
        model = arfflin.learner(name).fit(Dataset.from_numpy([[3]], [7]))
        assert (model.coefficients, model.intercept) == ({}, 7)


def test_a_class_without_rows_keeps_its_columns_at_zero_as_in_weka():
    model = arfflin.learner("LinearRegression").fit(Dataset.from_numpy([[1], [2], [4]], [0, 0, 0]))
    assert str(model).endswith("      0      * x1 +\n      0     ")


def test_without_an_intercept_every_label_gets_its_mean():
    data = Dataset.from_pandas(pd.DataFrame({"g": list("aabb"), "y": [101, 102, 11, 12]}))
    model = arfflin.learner("LeastSquares --no-intercept").fit(data)
    assert model.coefficients == pytest.approx({"g=a": 101.5, "g=b": 11.5})


def test_labels_that_only_filling_tells_apart_are_one_column():
    """A flag for the missing rows, on the other hand, is a real column."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"a": ["usual"] * 299 + ["rare"], "b": ["usual"] * 299 + ["odd"]})
    frame.loc[:19, "a"] = None
    frame["y"] = random.normal(size=300) + 3 * frame.a.isna()
    model = arfflin.learner("LeastSquares --incomplete fill").fit(frame)
    assert list(model.coefficients) == ["a=rare"]
    assert abs(model.predict(pd.DataFrame({"a": ["usual"], "b": ["odd"]}))[0]) < 1
    frame.insert(1, "flag", frame.a.isna() * 1.0)
    model = arfflin.learner("LeastSquares --incomplete fill").fit(frame)
    assert model.coefficients["flag"] == pytest.approx(3, abs=0.6)
