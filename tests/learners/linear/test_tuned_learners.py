"""Ridge, Lasso, PCR, PLS and LDA, against scikit-learn and against refitting by hand."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import linear_model
from sklearn.covariance import oas
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import dataset, random_data

import arfflin
from arfflin import Attribute, Dataset, Kind
from arfflin.linear.solvers.components import partial_least_squares
from arfflin.linear.summaries import layout
from arfflin.linear.summaries.inner_folds import deal_folds, hashed_folds

REGRESSIONS = ["Ridge", "Lasso", "Lasso -M 0.3", "PCR", "PLS"]
ALL = [*REGRESSIONS, "LDA"]
SHAPES = [(80, 6), (25, 90), (6000, 6)]
EXACT = {"tol": 1e-13, "max_iter": 1_000_000}


def arrays(rows, columns, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))
    y = X[:, :3] @ [3, -2, 1] + random.normal(size=rows) + 10
    return X * random.uniform(0.5, 5, columns) + 7, y


def data_for(spec, X, y, **options):
    labels = np.array(["a", "b", "c"])[y.argsort().argsort() * 3 // len(y)]
    return Dataset.from_numpy(X, labels if "LDA" in spec else y, **options)


def fit(spec, data):
    return arfflin.learner(spec).fit(data)


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps)


@pytest.fixture
def factored(monkeypatch):
    """Make summaries give up their rows at twice the number of columns."""
    monkeypatch.setattr(layout, "HELD_ROWS", 0)


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("spec", "twin"),
    [
        ("Ridge -R 3", scaled(linear_model.Ridge(3))),
        ("Ridge -R 3 --no-standardize", linear_model.Ridge(3)),
        ("Lasso -L 0.1", scaled(linear_model.Lasso(0.1, **EXACT))),
        ("Lasso -A 0.1", linear_model.Lasso(0.1, **EXACT)),
        ("Lasso -A 0.5 -M 0.01", linear_model.ElasticNet(0.5, l1_ratio=0.01, **EXACT)),
        ("Lasso -A 0.5 -M 0.6", linear_model.ElasticNet(0.5, l1_ratio=0.6, **EXACT)),
        ("PCR -N 4", scaled(PCA(4, svd_solver="full"), linear_model.LinearRegression())),
        ("PLS -N 3", PLSRegression(3)),
        ("PLS -N 3 --no-standardize", PLSRegression(3, scale=False)),
    ],
)
def test_fixed_settings_give_scikit_learns_model(spec, twin, shape):
    (X, y), new = arrays(*shape), arrays(20, shape[1], seed=1)[0]
    model, expected = fit(spec, Dataset.from_numpy(X, y)), twin.fit(X, y).predict(new)
    assert model.predict(Dataset.from_numpy(new)) == pytest.approx(expected, rel=1e-6)
    slopes = [model.coefficients.get(f"x{index + 1}", 0) for index in range(shape[1])]
    assert new @ slopes + model.intercept == pytest.approx(expected, rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [60, 6000])
@pytest.mark.parametrize(
    ("spec", "twin"),
    [
        ("Ridge -R 9 --no-standardize", linear_model.Ridge(9)),
        ("Lasso -A 0.05", linear_model.Lasso(0.05, **EXACT)),
    ],
)
def test_weights_labels_and_missing_values(spec, twin, rows):
    data = random_data(1, rows, missing=0.1, weighted=True)
    indicators = data.X[:, 3:] == np.arange(3)
    X = np.column_stack([data.X[:, :3], np.where(np.isnan(data.X[:, 3:]), np.nan, indicators)])
    means = np.ma.average(np.ma.masked_invalid(X), axis=0, weights=data.weights).data
    X = np.where(np.isnan(X), means, X)
    expected = twin.fit(X, data.y, data.weights).predict(X)
    assert fit(spec, data).predict(data) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["iris.arff", "diabetes.arff"])
def test_lda_is_the_textbooks_where_rows_are_ample(name):
    data = dataset(name)
    # The default solver's divisor of the covariance differs between versions of scikit-learn.
    expected = LinearDiscriminantAnalysis("lsqr").fit(data.X, data.y).predict_proba(data.X)
    assert fit("LDA", data).predict(data) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
def test_lda_shrinks_as_scikit_learn_does(shape):
    data, new = data_for("LDA", *arrays(*shape)), arrays(20, shape[1], seed=1)[0]
    twin = scaled(LinearDiscriminantAnalysis("lsqr", shrinkage=0.3)).fit(data.X, data.y)
    found = fit("LDA -S 0.3", data).predict(Dataset.from_numpy(new))
    assert found == pytest.approx(twin.predict_proba(new), abs=1e-8)


def test_lda_shrinks_where_rows_are_scarce():
    data = data_for("LDA", *arrays(2000, 50))
    train, test = data.take(slice(60)), data.take(slice(60, None))
    tuned, plain = (fit(spec, train).predict(test).argmax(axis=1) for spec in ("LDA", "LDA -S 0"))
    assert np.mean(tuned == test.y) > np.mean(plain == test.y) + 0.05


def test_lda_on_a_factor_of_scarce_rows_takes_the_oracle_shrinkage(factored):
    data = data_for("LDA", *arrays(120, 50))
    X = StandardScaler().fit_transform(data.X)
    within = X - np.array([X[data.y == label].mean(axis=0) for label in range(3)])[data.y]
    assert fit("LDA", data).shrinkage == pytest.approx(oas(within)[1], rel=0.05)


@pytest.mark.parametrize("shape", SHAPES[:2])
def test_the_ridges_curve_is_leave_one_out(shape):
    X, y = arrays(*shape)
    path = fit("Ridge", Dataset.from_numpy(X, y)).path
    twin = scaled(linear_model.RidgeCV(path.values, store_cv_results=True)).fit(X, y)[-1]
    assert path.errors == pytest.approx(twin.cv_results_.mean(axis=0) ** 0.5, rel=1e-5)
    assert path.chosen == twin.alpha_


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES[:2])
@pytest.mark.parametrize(
    ("spec", "twin"),
    [
        ("Lasso", lambda value: linear_model.Lasso(value, **EXACT)),
        ("PLS", lambda value: PLSRegression(value, scale=False)),
        ("PCR", lambda value: make_pipeline(PCA(value), linear_model.LinearRegression())),
    ],
)
def test_the_curve_is_that_of_refitting_each_inner_fold(spec, twin, shape):
    X, y = arrays(*shape)
    path = fit(spec, Dataset.from_numpy(X, y)).path
    X, y = StandardScaler().fit_transform(X)[y.argsort()], np.sort(y)
    folds = PredefinedSplit(deal_folds(*shape))
    for point in (2, 5, path.errors.argmin()):
        losses = (cross_val_predict(twin(path.values[point]), X, y, cv=folds) - y) ** 2
        rmse = losses.mean() ** 0.5
        assert path.errors[point] == pytest.approx(rmse, rel=1e-6)
        spread = losses.std(ddof=1) / len(y) ** 0.5 / (2 * rmse)
        assert path.standard_errors[point] == pytest.approx(spread, rel=1e-5)


@pytest.mark.parametrize(
    ("spec", "twin"),
    [("Ridge", linear_model.Ridge), ("Lasso", lambda value: linear_model.Lasso(value, **EXACT))],
)
def test_many_rows_are_cross_validated_from_factors(spec, twin):
    X, y = arrays(6000, 6)
    data = Dataset.from_numpy(X, y)
    path, folds = fit(spec, data).path, hashed_folds(data, 7)[0]
    assert np.bincount(folds) == pytest.approx([1200] * 5, rel=0.1)
    X = StandardScaler().fit_transform(X)
    for point in (12, path.errors.argmin()):
        predicted = cross_val_predict(twin(path.values[point]), X, y, cv=PredefinedSplit(folds))
        assert path.errors[point] == pytest.approx(np.mean((predicted - y) ** 2) ** 0.5)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["Ridge", "Lasso", "PCR", "ClassificationViaRegression -W PLS"])
def test_they_conform_on_hashed_folds(factored, spec):
    data = random_data(3, 2400, classes=2 * ("-W" in spec), missing=0.02, weighted=True)
    assert "5-fold" in str(fit(spec, data))
    arfflin.check_learner(spec, data=data)


def test_a_factor_of_few_distinct_rows_is_tuned_by_gcv(factored):
    X, y = arrays(80, 6)
    path, X = fit("Ridge", Dataset.from_numpy(X, y)).path, StandardScaler().fit_transform(X)
    hat = 1 / 80 + X @ np.linalg.solve(X.T @ X + path.chosen * np.eye(6), X.T)
    gcv = np.mean((y - hat @ y) ** 2) / (1 - hat.trace() / 80) ** 2
    assert path.errors.min() == pytest.approx(gcv**0.5)


def test_the_degrees_of_freedom_of_pls_are_the_trace_of_its_jacobian():
    values, along = np.array([9.0, 7, 4, 3, 2, 1]), np.array([6.0, -5, 4, 1, -2, 1])
    counts = np.arange(4)
    path, df = partial_least_squares(values, along, counts)
    moved = [partial_least_squares(values, along + 1e-7 * step, counts)[0] for step in np.eye(6)]
    trace = sum((after - path)[axis] for axis, after in enumerate(moved)) / 1e-7
    assert df == pytest.approx(trace, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ALL)
def test_they_conform(spec):
    arfflin.check_learner(spec)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ALL)
def test_they_conform_on_factors(factored, spec):
    data = random_data(2, 90, classes=3 * (spec == "LDA"), missing=0.05, weighted=True, labels=4)
    arfflin.check_learner(spec, data=data)


@pytest.mark.parametrize("limit", [55, 70])
def test_rows_that_are_held_only_in_some_summaries(monkeypatch, limit):
    monkeypatch.setattr(layout, "HELD_ROWS", limit)
    arfflin.check_learner("PLS", data=random_data(2, 90, missing=0.05))


@pytest.mark.slow
@pytest.mark.parametrize("base", ["Ridge", "PLS"])
def test_they_conform_under_classification_via_regression(base):
    arfflin.check_learner(f"ClassificationViaRegression -W {base}")


@pytest.mark.parametrize("spec", ALL)
def test_neither_the_order_nor_rows_without_weight_matter(spec):
    data = data_for(spec, *arrays(50, 12), weights=np.arange(50) % 5 > 0)
    shuffled = data.take(np.random.default_rng(0).permutation(np.flatnonzero(data.weights)))
    assert np.array_equal(fit(spec, data).predict(data), fit(spec, shuffled).predict(data))


@pytest.mark.slow
@pytest.mark.parametrize("spec", ALL)
def test_a_copy_of_a_row_counts_as_its_weight(spec):
    data = data_for(spec, *arrays(25, 90))
    doubled, heavy = data.take(np.tile(np.arange(25), 2)), replace(data, weights=np.full(25, 2.0))
    assert fit(spec, doubled).path.errors == pytest.approx(fit(spec, heavy).path.errors)


@pytest.mark.slow
@pytest.mark.parametrize("spec", REGRESSIONS)
@pytest.mark.parametrize("rows", [240, 6000])
def test_equal_rows_of_a_few_labels_are_separate_cases(spec, rows):
    codes = np.arange(rows) % 12
    attributes = [Attribute("group", Kind.NOMINAL, tuple("abcdefghijkl")), Attribute("y")]
    data = Dataset.from_columns(attributes, [codes, codes**2])
    assert fit(spec, data).predict(data) == pytest.approx(data.y, abs=0.1)


@pytest.mark.slow
@pytest.mark.parametrize("spec", REGRESSIONS)
@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_units_do_not_matter(spec, unit):
    X, y = arrays(40, 5)
    plain, other = Dataset.from_numpy(X, y), Dataset.from_numpy(X * unit, y * unit)
    expected = fit(spec, plain).predict(plain)
    assert fit(spec, other).predict(other) / unit == pytest.approx(expected, rel=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize("spec", [*ALL, "Ridge -R 0", "Lasso -A 0", "PLS -N 9", "PCR -N 9"])
@pytest.mark.parametrize("rows", [1, 2, 3, 4, 12])
@pytest.mark.parametrize("kept", [[0, 1], [0, 1, 2, 3, 4]])
def test_tiny_files_with_constant_empty_and_equal_columns(spec, rows, kept):
    X, y = arrays(rows, 3)
    X = np.column_stack([np.ones(rows), np.full(rows, np.nan), X[:, :2], X[:, 0]])[:, kept]
    for data in (data_for(spec, X, y), data_for(spec, X, y * 0 + 1)):
        model = fit(spec, data)
        assert np.isfinite(model.predict(data)).all()
        assert "x1" not in str(model)


@pytest.mark.slow
@pytest.mark.parametrize("spec", ALL)
def test_width_is_no_obstacle_while_rows_are_few(spec):
    X, y = arrays(15, layout.MAX_WIDTH + 1)
    y = np.arange(15.0) % 3
    data = data_for(spec, X + y[:, None] * 3, y)
    predicted = fit(spec, data).predict(data)
    assert np.corrcoef(predicted.argmax(axis=1) if spec == "LDA" else predicted, data.y)[0, 1] > 0.8


def test_too_many_rows_of_such_a_width_are_refused(monkeypatch):
    monkeypatch.setattr(layout, "MAX_WIDTH", 20)
    monkeypatch.setattr(layout, "MAX_HELD_CELLS", 300)
    with pytest.raises(arfflin.DataError, match="limit is 20 with more than 10 rows"):
        fit("Ridge", Dataset.from_numpy(*arrays(11, 30)))


def test_the_stored_path_is_bounded_and_has_the_choice():
    X, y = arrays(200, 150)
    model = fit("PCR", Dataset.from_numpy(X, y))
    path = model.path
    assert path.coefficients.shape == (80, 20)
    [at_choice] = path.coefficients[path.values == model.value]
    effects = np.array(list(model.coefficients.values())) * X.std(axis=0)
    assert at_choice == pytest.approx(effects[np.argsort(-abs(effects))[:20]])
