"""The lasso, the component regressions and LDA give cells the model that they give dense rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import ElasticNet

import arfflin
from arfflin import Attribute, DataError, Dataset
from arfflin.data.attribute import Kind
from arfflin.linear.designs.problem import Problem
from arfflin.linear.solvers import components
from arfflin.linear.summaries import layout

SEEDS = st.integers(0, 10**6)


def nominal(name, count):
    return Attribute(name, Kind.NOMINAL, tuple(f"{name}{index}" for index in range(count)))


def shops(seed, rows=400, classes=0, apart=0.05):
    """Return shops within towns, and products. The seed decides on gaps and on weights."""
    random = np.random.default_rng(seed)
    shop = np.minimum(random.geometric(0.05, rows) - 1, 59)
    product = random.integers(45, size=rows)
    x, z, noise = random.normal(size=(3, rows))
    y = random.normal(size=60)[shop] + random.normal(size=45)[product] + x + 0.3 * z + noise
    y = y.argsort().argsort() * classes // rows if classes else y
    columns = np.array([1e5 + x, shop, shop // 6, product, x + apart * z, np.ones(rows), y])
    if seed % 3:
        columns[1, :9], columns[4, 5:20], columns[2, 30] = np.nan, np.nan, np.nan
    labelled = [nominal("shop", 60), nominal("town", 10), nominal("product", 45)]
    target = nominal("y", classes) if classes else Attribute("y")
    attributes = [Attribute("x"), *labelled, Attribute("near_x"), Attribute("constant"), target]
    weights = random.integers(0, 4, rows) if seed % 2 else None
    return Dataset.from_columns(attributes, list(columns), weights=weights)


def fit_by_cells(spec, data):
    learner = arfflin.learner(spec)
    with pytest.MonkeyPatch.context() as patch:
        for limit in ("SPARSE_WIDTH", "SPARSE_CELLS", "LABEL_COLUMNS"):
            patch.setattr(layout, limit, 5)
        assert learner.summary_fit().layout(data).is_sparse
        return learner.fit(data)


def fit_densely(spec, data):
    learner = arfflin.learner(spec)
    assert not learner.summary_fit().layout(data).is_sparse
    return learner.fit(data)


@pytest.mark.slow
@pytest.mark.parametrize(
    "spec",
    [
        "Lasso -L 0.01",
        "Lasso -L 0.0001",
        "Lasso -L 0",
        "Lasso -L 100",
        "Lasso -A 0.003",
        "Lasso -L 0.01 -M 0.3",
        "PLS -N 0",
        "PLS -N 4",
        "PLS -N 20 --no-standardize",
        "PLS -N 500",
        "PCR -N 0",
        "PCR -N 12",
        "PCR -N 500",
        "LDA -S 1",
        "LDA -S 0.2",
        "ClassificationViaRegression -W Lasso -- -L 0.002",
    ],
)
@settings(max_examples=6)
@given(seed=SEEDS, rows=st.sampled_from([60, 400]))
def test_a_given_setting_gives_the_dense_model(spec, seed, rows):
    data = shops(seed, rows, classes=3 * spec.startswith(("LDA", "Class")))
    # Nested labels leave the lasso many best slopes, which agree only on the training rows.
    tested = data.take(data.weights > 0) if "Lasso" in spec else data
    expected = fit_densely(spec, data).predict(tested)
    assert fit_by_cells(spec, data).predict(tested) == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
@settings(max_examples=8)
@given(seed=SEEDS, classes=st.integers(2, 4))
def test_lda_without_shrinkage_is_the_dense_one(seed, classes):
    data = shops(seed, 1500, classes)
    expected = fit_densely("LDA -S 0", data).predict(data)
    assert fit_by_cells("LDA -S 0", data).predict(data) == pytest.approx(expected, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("spec", "apart"),
    [
        ("Lasso", 0.05),
        ("Lasso", 1e-4),
        ("Lasso -M 0.5", 0.05),
        ("PLS", 0.05),
        ("PCR", 1),
        ("LDA", 1),
    ],
)
@settings(max_examples=3)
@given(seed=SEEDS)
def test_the_same_folds_give_the_dense_curve(spec, apart, seed):
    data = shops(seed, 1000, classes=3 * (spec == "LDA"), apart=apart)
    found, of_sparse = fit_by_cells(spec, data), Problem.of_sparse

    def made_dense(*arguments, **options):
        problem = of_sparse(*arguments, **options)
        return replace(problem, matrix=problem.matrix @ np.eye(problem.matrix.shape[1]))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Problem, "of_sparse", made_dense)
        expected = fit_by_cells(spec, data).path
    _, ours, plain = np.intersect1d(found.path.values, expected.values, return_indices=True)
    assert len(ours) > 10
    assert found.path.errors[ours] == pytest.approx(expected.errors[plain], rel=0.01)
    flag = {"penalty": "-L", "components": "-N", "shrinkage": "-S"}[expected.parameter]
    again, tested = fit_by_cells(f"{spec} {flag} {found.path.chosen}", data), data.weights > 0
    assert found.predict(data)[tested] == pytest.approx(again.predict(data)[tested], abs=1e-5)


@pytest.mark.slow
@settings(max_examples=5)
@given(seed=SEEDS)
def test_pcr_of_many_rows_has_the_dense_generalised_errors(seed):
    data, dense_problem = shops(seed, 600), Problem.of
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(components, "HELD_ROWS", 10)
        found = fit_by_cells("PCR", data)
        patch.setattr(Problem, "of", lambda *given: replace(dense_problem(*given), folds=None))
        expected = fit_densely("PCR", data)
    assert found.path.method == expected.path.method == "generalised cross-validation"
    assert found.path.errors == pytest.approx(expected.path.errors)
    assert found.predict(data) == pytest.approx(expected.predict(data), abs=1e-6)


@pytest.mark.slow
@settings(max_examples=6)
@given(seed=SEEDS, rows=st.sampled_from([50, 300]), ratio=st.sampled_from([1, 0.5]))
def test_sparse_numbers_get_the_elastic_net_of_scikit_learn(seed, rows, ratio):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 80)) * (random.random((rows, 80)) < 0.3)
    y = X[:, :10].sum(axis=1) + random.normal(size=rows)
    data = Dataset.from_numpy(X, y)
    data = replace(data, values=sparse.csc_array(data.values))
    model = fit_by_cells(f"Lasso -A 0.02 -M {ratio}", data)
    expected = ElasticNet(0.02, l1_ratio=ratio, tol=1e-13, max_iter=10**6).fit(X, y)
    assert len(model.slopes) == np.count_nonzero(expected.coef_)
    assert model.predict(data) == pytest.approx(expected.predict(X), abs=1e-6)


@pytest.mark.parametrize("spec", ["Lasso", "PLS", "PCR", "LDA"])
@pytest.mark.parametrize("constant", ["class", "predictors"])
def test_nothing_to_learn_gives_one_prediction(spec, constant):
    data = shops(0, 100, classes=3 * (spec == "LDA"))
    values = data.values.copy()
    values[:, slice(-1, None) if constant == "class" else slice(-1)] = 1
    predictions = fit_by_cells(spec, replace(data, values=values)).predict(data)
    mean = np.eye(3)[values[:, -1].astype(int)] if spec == "LDA" else values[:, -1]
    assert np.allclose(predictions, mean.mean(axis=0))


def test_pcr_refuses_axes_that_would_not_fit_in_memory(monkeypatch):
    monkeypatch.setattr(layout, "MAX_WIDTH", 50)
    monkeypatch.setattr(layout, "HELD_ROWS", 50)
    with pytest.raises(DataError, match=r"ignore='shop'"):
        fit_by_cells("PCR", shops(0))
