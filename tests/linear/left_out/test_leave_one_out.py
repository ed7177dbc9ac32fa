"""Leave-one-out without a fit for each row gives what refitting gives."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import LeaveOneOut

import arfflin
from arfflin import Attribute, Dataset, Learner
from arfflin.core.measure import apply_measure
from arfflin.data.attribute import Kind
from arfflin.evaluation.leave_one_out import offered_predictions
from arfflin.evaluation.measures import BUILT_IN

NUMERIC = [
    "LeastSquares",
    "LeastSquares -R 3",
    "LeastSquares --no-intercept",
    "LeastSquares -R 2 --penalize-intercept",
    "LeastSquares --degree 2",
    "Ridge -R 5",
    "Ridge -R 0.5 --no-standardize",
    "LinearRegression",
    "LinearRegression --as-weka",
    "LinearRegression -S 2",
    "LinearRegression -S 1 -C -R 4",
    "ZeroR",
]
NOMINAL = ["LinearRegressionClassifier", "ClassificationViaRegression -W LinearRegression", "ZeroR"]
FLAWS = ["none", "missing", "weights", "collinear", "repeated", "rare", "scales", "all"]


def sample(flaw, classes=0, seed=0, rows=40):
    rng = np.random.default_rng([seed, FLAWS.index(flaw)])
    X, weights = rng.normal(size=(rows, 7)), np.ones(rows)
    X[:, 5], X[:, 6] = rng.integers(3, size=rows), rng.integers(2, size=rows)
    y = X[:, 0] + 0.3 * X[:, 1] + X[:, 5] + rng.normal(size=rows)
    labels = ("a", "b", "c")
    if flaw in ("collinear", "all"):
        X[:, 2] = X[:, 0] + 0.1 * rng.normal(size=rows)
        y += (5 + 5 * (seed % 3)) * (X[:, 2] - X[:, 0])
    if flaw == "repeated":
        X[:, 3], labels = 2 * X[:, 1], (*labels, "unused")
    if flaw in ("rare", "all"):
        X[:, 4], X[3, 4], X[7, 5], labels = 1, 2, 3, (*labels, "rare")
    if flaw == "scales":
        X[:, 0], X[:, 1], y = 1e12 + 1e9 * X[:, 0], 1e-9 * X[:, 1], 1e6 + y
    if classes:
        y = np.argsort(np.argsort(y)) * classes // rows * 1.0
    if flaw in ("weights", "all"):
        weights = rng.choice([0, 0.5, 1, 3], size=rows, p=[0.1, 0.3, 0.3, 0.3])
    values = np.column_stack([X, y])
    if flaw in ("missing", "all"):
        values[rng.random(values.shape) < 0.08] = np.nan
    attributes = [Attribute(f"x{index}") for index in range(5)]
    attributes += [
        Attribute("g", kind=Kind.NOMINAL, labels=labels),
        Attribute("h", kind=Kind.NOMINAL, labels=("no", "yes")),
    ]
    attributes += [
        Attribute("y", kind=Kind.NOMINAL, labels=("p", "q", "r")[:classes])
        if classes
        else Attribute("y")
    ]
    return Dataset(
        relation="r", attributes=tuple(attributes), values=values, weights=weights, target_index=7
    )


def refitted(learner, data):
    rows = np.arange(len(data))
    models = (learner.fit(data.take(rows != row)) for row in rows)
    return np.concatenate([m.predict(data.take(rows == row)) for row, m in enumerate(models)])


@pytest.mark.slow
@pytest.mark.parametrize("flaw", FLAWS)
@pytest.mark.parametrize(
    ("spec", "classes"), [*((s, 0) for s in NUMERIC), *((s, 3) for s in NOMINAL), (NOMINAL[0], 2)]
)
def test_the_shortcut_equals_refitting(monkeypatch, spec, classes, flaw):
    # In so few rows any fold might take a ridge, and then all are refitted.
    monkeypatch.setattr("arfflin.linear.solvers.overfitting.MIN_ROWS", 100)
    learner, data = Learner.from_spec(spec), sample(flaw, classes)
    expected, offered = refitted(learner, data), offered_predictions(learner, data)
    is_sure = ~np.isnan(offered)
    np.testing.assert_allclose(offered[is_sure], expected[is_sure], rtol=1e-11, atol=1e-7)
    if flaw in ("none", "missing", "weights", "collinear"):
        # In so few rows the labels' shares of a class are often tied, which needs a refit.
        assert is_sure.mean() > (0.25 if "Via" in spec else 0.6)
    found = arfflin.evaluate(learner, data, folds=len(data)).predictions.predicted
    np.testing.assert_allclose(found, expected, rtol=1e-11, atol=1e-7)


@pytest.mark.slow
@given(
    spec=st.sampled_from([*NUMERIC, "LinearRegression -S 1", "LinearRegression -C -R 2"]),
    flaw=st.sampled_from(FLAWS),
    seed=st.integers(0, 10**6),
    rows=st.integers(16, 40),
)
def test_the_shortcut_equals_refitting_in_any_sample(spec, flaw, seed, rows):
    learner, data = Learner.from_spec(spec), sample(flaw, seed=seed, rows=rows)
    offered = offered_predictions(learner, data)
    is_sure = ~np.isnan(offered)
    expected = refitted(learner, data)
    np.testing.assert_allclose(offered[is_sure], expected[is_sure], rtol=1e-9, atol=1e-6)


def test_blocks_change_nothing(monkeypatch):
    learner, data = Learner.from_spec("LinearRegression"), sample("all", rows=300)
    whole = offered_predictions(learner, data)
    monkeypatch.setattr("arfflin.linear.left_out.downdate.BLOCK_CELLS", 1)
    monkeypatch.setattr("arfflin.linear.left_out.elimination.BATCH_CELLS", 1)
    np.testing.assert_allclose(offered_predictions(learner, data), whole, atol=1e-9)


def test_scikit_learns_splitter_gives_its_ridge_errors():
    data = sample("none", rows=3000).select([0, 1, 2, 7])
    result = arfflin.evaluate("LeastSquares -R 2", data, resampling=LeaveOneOut())
    reference = RidgeCV([2.0]).fit(data.values[:, :3], data.y)
    assert result.mse == pytest.approx(-reference.best_score_, rel=1e-10)


def test_a_rescue_in_some_folds_is_noted():
    def notes(data, **way):
        return " ".join(arfflin.evaluate("LinearRegression", data, **way).notes)

    samples = (sample("collinear", seed=seed) for seed in (0, 9))
    pairs = [(notes(d, cross_validate=False), notes(d, folds=len(d))) for d in samples]
    assert any("were kept" not in whole and "in some folds" in folds for whole, folds in pairs)


def test_an_inherited_shortcut_that_no_longer_fits_is_set_aside_and_fails_the_check():
    class Shifted(type(Learner.from_spec("LeastSquares"))):
        """Adds 1 to every prediction."""

        def fit_summary(self, summary):
            model = super().fit_summary(summary)
            return model.changed(intercept=model.intercept + 1)

    data = sample("none")
    found = arfflin.evaluate(Shifted(ridge=1), data, folds=len(data)).predictions.predicted
    np.testing.assert_allclose(found, refitted(Shifted(ridge=1), data))
    with pytest.raises(AssertionError, match="leave-one-out and refitting"):
        arfflin.check_learner(Shifted(ridge=1))


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "classes"), [("LeastSquares", 0), (NOMINAL[1], 3)])
def test_the_measures_of_single_rows_are_those_of_any_fold(spec, classes):
    data = sample("all", classes)
    evaluation = arfflin.evaluate(spec, data, folds=len(data), repeats=2, measures="mse").main
    folds = [evaluation.predictions.take(rows) for rows in evaluation.positions]
    for name, found in evaluation.by_fold.items():
        expected = [apply_measure(BUILT_IN[name], fold) for fold in folds]
        np.testing.assert_allclose(found, expected, atol=1e-7)
