"""Wide, sparse and many-labelled data get the answers of the plain way, and of scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import Ridge, RidgeCV

import arfflin
from arfflin import Attribute, Dataset
from arfflin.data.attribute import Kind
from arfflin.linear.designs.centred import Centred
from arfflin.linear.solvers import spectrum, wide
from arfflin.linear.solvers.ridge import RidgeFit, WideFit
from arfflin.linear.summaries import factor, layout
from arfflin.linear.summaries.forms import summarise


def nominal(name, count):
    return Attribute(name, Kind.NOMINAL, tuple(f"{name}{index}" for index in range(count)))


def messy(rows, columns, classes=0, labels=2, seed=0):
    """Return mostly zeros, with labels, missing values, weights, a constant and an offset."""
    random = np.random.default_rng(rows + seed)
    X = random.normal(size=(columns, rows)) * (random.random((columns, rows)) < 0.3)
    X[0], X[1], X[2], X[3] = random.integers(labels, size=rows), 7, 1e6 + random.random(rows), 0
    y = X[4:].sum(axis=0) + X[0] + random.normal(size=rows)
    X[[0, 2, 5, 5], [1, 2, 3, 4]] = np.nan
    attributes = [nominal("a", labels), *(Attribute(f"x{i}") for i in range(1, columns))]
    target = nominal("y", classes) if classes else Attribute("y")
    y = y.argsort().argsort() * classes // rows if classes else y
    y = np.where(np.arange(rows) == 6, np.nan, y)
    weights = random.integers(0, 4, rows)
    return Dataset.from_columns([*attributes, target], [*X, y], weights=weights)


def as_sparse(data):
    return replace(data, values=sparse.csc_array(data.values))


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(layout, "SPARSE_WIDTH", 5)
    monkeypatch.setattr(layout, "SPARSE_CELLS", 5)


RIDGES = [
    "LeastSquares -R 2",
    "LeastSquares -R 2 --no-intercept",
    "LeastSquares -R 2 --penalize-intercept",
    "LinearRegression -R 2 -S 1 -C",
    "Ridge -R 2",
    "Ridge -R 2 --no-standardize",
    "LinearRegressionClassifier -R 2",
    "ClassificationViaRegression -W Ridge -- -R 2",
]
CHOSEN = ["LeastSquares", "LeastSquares --no-intercept", "LinearRegression", "Ridge"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "rows"),
    [(spec, rows) for spec in RIDGES for rows in (30, 200)] + [(spec, 30) for spec in CHOSEN],
)
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_sparse_rows_give_the_model_of_dense_ones(small_limits, spec, rows, seed):
    data = messy(rows, 60, 3 * ("Class" in spec), 2 if "-C" in spec else 4, seed)
    learner = arfflin.learner(spec)
    assert learner.summary_fit().layout(as_sparse(data)).is_sparse
    model, expected = learner.fit(as_sparse(data)), learner.fit(data).predict(data)
    assert model.predict(as_sparse(data)) == pytest.approx(expected, abs=1e-6)
    assert model.predict(data) == pytest.approx(expected, abs=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec", [*RIDGES, "LeastSquares -R 1e-6", "LinearRegression -R 2", "LinearRegression -S 1 -R 0"]
)
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_solving_through_the_rows_changes_no_answer(spec, seed):
    data, fresh = (messy(rows, 90, 3 * ("Class" in spec), 4, seed) for rows in (20, 21))
    learner = arfflin.learner(spec)
    expected = learner.fit(data).predict(fresh)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(factor, "WIDE", 5)
        patch.setattr(wide, "WIDE", 5)
        assert learner.fit(data).predict(fresh) == pytest.approx(expected, abs=1e-6)


@settings(max_examples=20)
@given(seed=st.integers(0, 10**6), ridge=st.sampled_from([1e-4, 0.5]))
def test_dropping_columns_through_the_rows_changes_no_coefficient(seed, ridge):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(12, 50)), random.normal(size=12)
    fits = [kind.solve(X, y, ridge) for kind in (WideFit, RidgeFit)]
    for column in random.permutation(50)[:45].tolist():
        fits = [fit.without(column) for fit in fits]
        assert fits[0].coefficients == pytest.approx(fits[1].coefficients, abs=1e-7)


@pytest.mark.slow
@settings(max_examples=8)
@given(seed=st.integers(0, 10**6))
def test_the_ridge_of_many_sparse_rows_is_nearly_that_of_leave_one_out(small_limits, seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(200, 220)) * (random.random((200, 220)) < 0.1)
    y = X @ random.normal(size=220) + 3 * random.normal(size=200)
    data = as_sparse(Dataset.from_numpy(X, y))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(wide, "EXACT_ROWS", 10)
        model = arfflin.learner("LeastSquares").fit(data)
    assert "generalised" in str(model)
    deviations = X.std(axis=0, ddof=1)
    X = X / deviations
    assert model.slopes * deviations == pytest.approx(
        Ridge(model.chosen_ridge).fit(X, y).coef_, abs=1e-8
    )
    ridges = [model.chosen_ridge, *np.logspace(-2, 4, 25)]
    errors = RidgeCV(ridges, store_cv_results=True).fit(X, y).cv_results_.mean(axis=0)
    assert errors[0] < 1.1 * errors.min()


@given(st.integers(0, 10**6), st.sampled_from([1e-160, 1, 1e160]), st.sampled_from([0, 1e7]))
def test_the_norms_of_sparse_columns_are_those_of_dense_ones(seed, unit, offset):
    random = np.random.default_rng(seed)
    X = random.normal(size=(9, 4)) * (random.random((9, 4)) < 0.5)
    X[:, 0] += offset
    centred = Centred(sparse.csc_array(X * unit), np.ones((9, 1)), X.mean(axis=0)[:, None] * unit)
    expected = np.linalg.norm(X - X.mean(axis=0), axis=0)
    assert centred.norms() / unit == pytest.approx(expected, rel=1e-6)


@pytest.mark.slow
def test_few_rows_may_be_wider_than_the_limit(tmp_path):
    X = np.random.default_rng(0).normal(size=(12, layout.MAX_WIDTH + 5))
    y = X[:, :5].sum(axis=1)
    data = Dataset.from_numpy(X, y)
    model = arfflin.learner("LeastSquares -R 3").fit(data)
    assert model.slopes == pytest.approx(Ridge(3).fit(X, y).coef_, abs=1e-12)
    model.save(tmp_path / "model.json")
    assert arfflin.load_model(tmp_path / "model.json").predict(data) == pytest.approx(
        model.predict(data)
    )


def test_a_sparse_ridge_says_that_it_has_no_standard_errors(small_limits):
    model = arfflin.learner("LeastSquares -R 1 --robust").fit(as_sparse(messy(200, 20)))
    assert "because the rows were kept sparse" in str(model)


@pytest.mark.slow
def test_the_estimated_ridge_is_as_good_as_that_of_leave_one_out(small_limits, monkeypatch):
    monkeypatch.setattr(spectrum, "EXACT_ROWS", 10)
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 400)) * (random.random((600, 400)) < 0.1)
    y = X @ random.normal(size=400) + 4 * random.normal(size=600)
    data, learner = as_sparse(Dataset.from_numpy(X, y)), arfflin.learner("Ridge")
    model = learner.fit(data)
    exact = RidgeCV(model.path.values, store_cv_results=True).fit(X / X.std(axis=0), y)
    errors = exact.cv_results_.mean(axis=0)
    assert errors[model.path.values == model.value] < 1.01 * errors.min()
    assert model.slopes * X.std(axis=0) == pytest.approx(
        Ridge(model.value).fit(X / X.std(axis=0), y).coef_, abs=1e-9
    )
    assert learner.fit(data.take(random.permutation(600))).value == model.value


def many_labels(seed, classes=0):
    """Return rows of 50 labels, some rare or absent. The seed decides what else is awkward."""
    random, rows = np.random.default_rng(seed), 400
    codes = np.minimum(random.geometric(0.06, rows) - seed % 2, 49).astype(float)
    x, z, noise, useless = random.normal(size=(4, rows))
    small = random.integers(3, size=rows).astype(float)
    y = random.normal(size=50)[codes.astype(int)] + x + 0.1 * z + small + noise
    y = y.argsort().argsort() * classes // rows if classes else y
    follows = codes**2 if seed % 5 == 4 else useless
    if seed % 3:
        codes[:9], z[5:20], small[30] = np.nan, np.nan, np.nan
    attributes = [Attribute("x"), nominal("shop", 50), *map(Attribute, "zuc"), nominal("k", 3)]
    columns = [1e5 + x, codes, z, follows, np.ones(rows), small, y]
    target = nominal("y", classes) if classes else Attribute("y")
    weights = random.integers(0, 4, rows) if seed % 4 > 1 else None
    return Dataset.from_columns([*attributes, target], columns, weights=weights)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        "LeastSquares",
        "LinearRegression -R 1e-8",
        "LinearRegression -S 1 -C",
        "LinearRegression -S 2",
        "ClassificationViaRegression -W LinearRegression",
    ],
)
@settings(max_examples=15)
@given(seed=st.integers(0, 10**6))
def test_sums_by_label_give_the_model_of_indicators(spec, seed):
    data, learner = many_labels(seed, 3 * ("Class" in spec)), arfflin.learner(spec)
    offer = learner.summary_fit()
    form = offer.layout(data)
    assert form.grouped == 1
    halves = [summarise(data.take(slice(start, None, 2)), form) for start in (0, 1)]
    found = offer.fit(halves[0] + halves[1])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "MANY_LABELS", 1000)
        expected = offer.fit_rows(data, refine=False)
    pairs = [getattr(model, "regressions", [model]) for model in (found, expected)]
    for ours, plain in zip(*pairs, strict=True):
        assert ours.dropped == plain.dropped
        assert ours.coefficients == pytest.approx(plain.coefficients, rel=1e-6, abs=1e-7)
        assert ours.predict(data) == pytest.approx(plain.predict(data), abs=1e-6)
        assert ours.inference.caveats == plain.inference.caveats
        for name in ("rank", "r2", "dependent_columns"):
            wanted = pytest.approx(getattr(plain.inference, name), rel=1e-6, nan_ok=True)
            assert getattr(ours.inference, name) == wanted
        errors = [model.significance().estimates.standard_errors for model in (ours, plain)]
        assert errors[0] == pytest.approx(errors[1], rel=1e-6, nan_ok=True)


def test_fewer_rows_than_labels_choose_a_ridge_in_either_form():
    data, offer = many_labels(1), arfflin.learner("LeastSquares").summary_fit()
    parts = [summarise(data.take(slice(at, at + 20)), offer.layout(data)) for at in (0, 20)]
    found, expected = offer.fit(parts[0] + parts[1]), offer.fit_rows(data.take(slice(40)))
    assert found.chosen_ridge == expected.chosen_ridge is not None
    assert found.predict(data) == pytest.approx(expected.predict(data))
