"""Rows with many labels are solved by their cells, and get the answers of dense indicators."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labelled_rows import by_cells, nominal, shops
from sklearn.linear_model import Ridge

import arfflin
from arfflin import Attribute, Dataset
from arfflin.linear.solvers import grouped


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        "Ridge -R 2",
        "LeastSquares",
        "LeastSquares -R 2 --no-intercept",
        "LeastSquares -R 2 --penalize-intercept",
        "LinearRegressionClassifier -R 0",
    ],
)
@settings(max_examples=5)
@given(seed=st.integers(0, 10**6), gaps=st.booleans())
def test_cells_give_the_model_of_indicators(spec, seed, gaps):
    data = shops(seed, gaps=gaps, classes=3 * ("Class" in spec))
    offer = arfflin.learner(spec).summary_fit()
    expected = offer.fit_rows(data).predict(data)
    with pytest.MonkeyPatch.context() as patch:
        by_cells(patch)
        assert offer.layout(data).is_sparse
        found = offer.fit_rows(data, refine=False).predict(data)
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_final_model_of_cells_has_standard_errors(monkeypatch):
    data, learner = shops(0), arfflin.learner("LeastSquares")
    expected = learner.fit(data).significance().estimates.standard_errors
    by_cells(monkeypatch)
    assert learner.fit(data).significance().estimates.standard_errors == pytest.approx(expected)


@pytest.mark.parametrize("gaps", [False, True])
def test_nested_labels_stay_grouped_and_fit_as_well(monkeypatch, gaps):
    data = shops(0, sizes=(60, 6), nested=True, gaps=gaps)
    learner = arfflin.learner("LeastSquares --incomplete fill")
    expected = learner.fit(data)
    monkeypatch.setattr(grouped, "MAX_DENSE_LABELS", 10)
    model = learner.fit(data)
    assert model.inference.rank == expected.inference.rank
    assert model.predict(data) == pytest.approx(expected.predict(data), abs=1e-6)
    assert all(name.startswith("shop") for name in model.dropped)


def test_labels_that_share_their_only_row_get_no_huge_coefficients(monkeypatch):
    by_cells(monkeypatch)
    data = shops(0, gaps=True)
    columns = [data.column(index).copy() for index in range(4)]
    columns[0][-1], columns[2][-1] = 45, 60
    attributes = [nominal("shop", 46), Attribute("x"), nominal("item", 61), data.target]
    offer = arfflin.learner("LeastSquares").summary_fit()
    model = offer.fit_rows(Dataset.from_columns(attributes, columns), refine=False)
    assert np.abs(model.slopes).max() < 10


@pytest.mark.parametrize("is_held", [False, True])
def test_the_tuned_ridge_is_that_of_scikit_learn(monkeypatch, is_held):
    if is_held:
        by_cells(monkeypatch)
    data = shops(0, rows=240, noise=4)
    model = arfflin.learner("LinearRegression").fit(data)
    shop, x, item = (data.column(index) for index in range(3))
    X = np.c_[shop[:, None] == np.arange(45), (x - 1e5) / x.std(), item[:, None] == np.arange(60)]
    expected = Ridge(model.chosen_ridge).fit(X, data.y).predict(X)
    assert model.predict(data) == pytest.approx(expected, abs=1e-6)


def test_too_many_labels_are_refused_by_name_where_they_would_be_dense():
    data = shops(0, rows=20_000, sizes=(9_000, 3))
    with pytest.raises(arfflin.DataError, match="'item' alone has 9,000 labels"):
        arfflin.learner("LinearRegression --as-weka").fit(data)
