"""Units, offsets and one wild value wreck no learner whose method does not imply it."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import norm
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression

import arfflin
from arfflin import Attribute, Dataset, Kind
from arfflin.common.departures import collect_departures
from arfflin.data.wild_values import PULLED_IN, without_wild_values

TREES = ["CART", "RandomForest -I 10", "WekaRandomForest -I 10", "GradientBoosting -I 30"]
SCALED = ["SVM", "MLP -H 8 -N 200", "MultilayerPerceptron -N 50", "IBk -K 3"]
X = np.random.default_rng(3).uniform(-2, 2, (240, 2)).round(3)
SIGNAL = 2 * X[:, 0] + X[:, 1] / 2
IS_HIGH = (SIGNAL > 0).astype(float)
TRAIN, TEST = slice(120), slice(120, None)


def table(X, y, is_nominal=False):
    target = Attribute("y", Kind.NOMINAL, ("low", "high")) if is_nominal else Attribute("y")
    names = [Attribute(f"x{index}") for index in range(X.shape[1])]
    return Dataset.from_columns([*names, target], [*X.T, y])


def with_cells(rows, value):
    changed = X.copy()
    changed[rows] = value
    return changed


def held_out(spec, data, folder):
    """The predictions for the test rows, of a model that was saved and loaded."""
    arfflin.learner(spec).fit(data.take(TRAIN)).save(folder / "m.json")
    return arfflin.load_model(folder / "m.json").predict(data.take(TEST))


def accuracy(spec, X, folder):
    return np.mean(held_out(spec, table(X, IS_HIGH, True), folder).argmax(axis=1) == IS_HIGH[TEST])


def r2(predicted):
    return 1 - np.mean((predicted - SIGNAL[TEST]) ** 2) / SIGNAL[TEST].var()


@pytest.mark.parametrize("wild", [999999999, -1e300])
@pytest.mark.parametrize("spec", [*TREES, *SCALED, "SMO", "NaiveBayes", "NaiveBayes -K"])
def test_one_wild_row(spec, wild, tmp_path):
    assert accuracy(spec, with_cells(7, wild), tmp_path) > 0.87


@pytest.mark.parametrize("spec", ["SMO", "SVM"])
def test_a_wild_value_does_not_fill_the_gaps_of_its_column(spec, tmp_path):
    values = with_cells(7, 999999999)
    values[10:20] = np.nan
    assert accuracy(spec, values, tmp_path) > 0.87


@pytest.mark.parametrize("spec", TREES)
def test_a_tree_tells_apart_the_values_beside_a_common_wild_one(spec, tmp_path):
    assert accuracy(spec, with_cells(slice(70), 999999999), tmp_path) > 0.85


@pytest.mark.parametrize(("unit", "origin"), [(1e200, 0), (1e-200, 0), (1, 1.7e9), (1e190, 1e200)])
@pytest.mark.parametrize(
    "spec",
    [
        *TREES,
        *SCALED[:2],
        "sklearn.ensemble.ExtraTreesRegressor --n_estimators 10",
        "sklearn.ensemble.AdaBoostRegressor --n_estimators 10",
    ],
)
def test_units_and_offsets_in_the_predictors_and_the_class(spec, unit, origin, tmp_path):
    predicted = held_out(spec, table(X * unit + origin, SIGNAL * unit + origin), tmp_path)
    assert r2((predicted - origin) / unit) > 0.9


@pytest.mark.parametrize(
    "name", ["svm.SVC", "linear_model.LogisticRegression", "tree.DecisionTreeClassifier"]
)
def test_an_offset_under_a_classifier_by_name(name, tmp_path):
    assert accuracy(f"sklearn.{name}", X + 1.7e9, tmp_path) > 0.9


@pytest.mark.parametrize("spec", ["NaiveBayes", "NaiveBayes -K"])
def test_naive_bayes_in_huge_units(spec, tmp_path):
    assert accuracy(spec, X * 1e200, tmp_path) > 0.87


@pytest.mark.parametrize("spec", ["J48", "PART"])
def test_rows_of_great_weight_split_as_their_copies_do(spec):
    data = table(X, IS_HIGH, True).take(slice(40))
    heavy, copies = replace(data, weights=np.full(40, 200.0)), data.take(np.arange(8000) % 40)
    learner = arfflin.learner(spec)
    assert learner.fit(heavy).text() == learner.fit(copies).text()
    assert np.array_equal(learner.fit(heavy).predict(data).argmax(axis=1), data.y)
    assert np.ptp(arfflin.learner(spec, as_weka=True).fit(heavy).predict(data), axis=0).max() == 0


def test_coefficients_are_in_the_units_of_the_data():
    data = table(X * [1e-9, 1] + [0, 1e6], SIGNAL + 1.7e9)
    details = arfflin.learner("Sklearn", estimator=LinearRegression()).fit(data).details()
    assert details["coefficients"] == pytest.approx({"x0": 2e9, "x1": 0.5}, rel=1e-6)
    assert details["intercept"] == pytest.approx(1.7e9 - 5e5, abs=1)


def test_ordinary_columns_give_scikit_learns_own_numbers():
    forest, data = RandomForestClassifier(5, random_state=1), table(X + 2000, IS_HIGH, True)
    model = arfflin.learner("Sklearn", estimator=forest).fit(data.take(TRAIN))
    wanted = forest.fit(data.X[TRAIN], IS_HIGH[TRAIN]).predict_proba(data.X)
    assert np.array_equal(model.predict(data), wanted)


def test_cart_shows_a_ranked_column_and_a_centred_class_in_the_units_of_the_data():
    x = np.r_[np.arange(10) / 10, 999999999]
    model = arfflin.learner("CART").fit(table(x[:, None], np.where(x < 0.35, 1e6, 1e6 + 3)))
    assert "x0 <= 0.35\n|   |--- value: 1000000\n" in model.text().replace("<  ", "<= ")
    assert model.tree_view().text().split()[2].rstrip(":") == "0.35"
    assert model.predict(table(np.array([[0.34], [0.36]]), np.zeros(2))).tolist() == [1e6, 1e6 + 3]


def test_a_long_column_keeps_its_order_beside_a_wild_value():
    x = np.r_[np.arange(5000) / 7, 1e15][:, None]
    data = table(x, (np.arange(5001) // 2 % 2).astype(float))
    assert np.array_equal(arfflin.learner("CART -M 1").fit(data).predict(data), data.y)


@pytest.mark.parametrize(
    ("ends", "wanted"),
    [
        ([5000], [29]),
        ([-5000, 5000, 5000], [0, 29, 29]),
        ([np.nan, -5000], [np.nan, 0]),
        ([2000], [2000]),
        ([5000] * 4, [5000] * 4),
    ],
)
def test_which_values_are_wild(ends, wanted):
    x = np.r_[ends, np.arange(30.0)]
    columns = np.column_stack([x, np.arange(len(x)) == 0])
    with collect_departures() as reasons:
        tame = without_wild_values(table(columns, np.zeros(len(x))))
    np.testing.assert_array_equal(tame.X[:, 0], np.r_[wanted, np.arange(30)])
    assert tame.X[0, 1] == 1
    assert reasons == (set() if ends == wanted else {PULLED_IN})


@pytest.mark.parametrize("spec", ["IBk", "NaiveBayes", "SMO"])
def test_as_weka_lets_a_wild_value_set_the_range(spec, tmp_path):
    assert accuracy(f"{spec} --as-weka", with_cells((7, 0), 999999999), tmp_path) < 0.7


@pytest.mark.parametrize("rows", [4, 1600])
@pytest.mark.parametrize("order", [1, -1])
def test_naive_bayes_weighs_all_of_three_thousand_columns(order, rows):
    """The first 1,400 columns speak strongly for one class, and the other 1,600 for the other."""
    y = np.arange(40) % 2
    train = np.random.default_rng(1).normal(size=(40, 3000)) + 2 * y[:, None]
    row = np.where(np.arange(3000) < 1400, 0.0, 2.0)
    sides = [train[y == label] for label in (0, 1)]
    logs = np.array([norm.logpdf(row, s.mean(axis=0), s.std(axis=0)).sum() for s in sides])
    model = arfflin.learner("NaiveBayes").fit(table(train[:, ::order], y, True))
    predicted = model.predict(table(np.tile(row[::order], (rows, 1)), np.zeros(rows), True))
    assert predicted[-1] == pytest.approx(np.exp(logs - logsumexp(logs)))
    assert predicted[-1].argmax() == 1
