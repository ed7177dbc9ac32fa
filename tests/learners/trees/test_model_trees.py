"""M5P and M5Rules, against hand calculation and a plain search. Weka's reports are recorded."""

import json

import numpy as np
import pytest
from support import RECORDED, ROOT, random_data

import arfflin
from arfflin import Dataset
from arfflin.learners.trees.m5.growth import grow
from arfflin.learners.trees.m5.regressions import node_regressions
from arfflin.learners.trees.m5.regressions import tested_below as columns_below


def fitted(spec, X, y, weights=None):
    data = Dataset.from_numpy(X, y)
    if weights is not None:
        data = Dataset.from_columns(data.attributes, data.values.T, weights=weights)
    return arfflin.learner(spec).fit(data), data


def bent(seed, rows=300, columns=4):
    random = np.random.default_rng(seed)
    X = random.uniform(size=(rows, columns)).round(3)
    X[:, -1] = X[:, 0] * 2 if seed % 2 else X[:, -1] > 0.5
    return X, np.abs(X[:, 0] - 0.5) * 8 + X[:, 1] * X[:, 2] + random.normal(size=rows) / 5


def rows_of(growth, node):
    return growth.rows[growth.start[node] :][: growth.size[node]]


def weights_for(seed, rows):
    return np.random.default_rng(seed).uniform(0.2, 3, rows) if seed >= 2 else np.ones(rows)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_each_split_has_the_greatest_gain(seed):
    (X, y), weights = bent(seed, 80), weights_for(seed, 80)

    def spread(rows):
        mean = np.average(y[rows], weights=weights[rows])
        return weights[rows].sum() * np.average((y[rows] - mean) ** 2, weights=weights[rows]) ** 0.2

    growth = grow(X.T.copy(), y, weights if seed >= 2 else None, 4, np.full(4, 1e-6))
    for node in np.flatnonzero(growth.feature >= 0):
        rows, losses = rows_of(growth, node), []
        for values in X[rows].T:
            sides = [(rows[values <= cut], rows[values > cut]) for cut in values]
            allowed = [pair for pair in sides if min(map(len, pair)) > max(len(rows) // 5, 1)]
            losses += [spread(left) + spread(right) for left, right in allowed]
        left, right = rows_of(growth, growth.left[node]), rows_of(growth, growth.right[node])
        assert spread(left) + spread(right) == pytest.approx(min(losses), rel=1e-5)
        values = X[:, growth.feature[node]]
        assert values[left].max() <= growth.threshold[node] < values[right].min()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_each_nodes_equation_is_linear_regressions(seed):
    (X, y), weights, used = bent(seed), weights_for(seed, 300), np.arange(4)
    growth = grow(X.T.copy(), y, None, 10, np.full(4, 1e-6))
    models, tested = (
        node_regressions(growth, X.T, used, y, weights, True),
        columns_below(growth, used),
    )
    for node in np.flatnonzero(growth.feature >= 0):
        rows = rows_of(growth, node)
        own = X[rows][:, tested[node]]
        model, data = fitted("LinearRegression --as-weka", own, y[rows], weights[rows])
        expected = model.predict(data)
        intercept, *slopes = models.equations[node]
        assert intercept + X[rows] @ slopes == pytest.approx(expected, abs=1e-6)
        assert models.errors[node] == pytest.approx(weights[rows] @ (y[rows] - expected) ** 2)


@pytest.mark.parametrize("rows", [60, 600])
def test_collinear_columns_stay_where_dropping_them_hurts(rows):
    first, step, noise = np.random.default_rng(1).normal(size=(3, rows))
    X, y = np.column_stack([first, first + step / 5]), step + noise / 10
    model, data = fitted("M5P", X, y)
    linear = arfflin.learner("LinearRegression").fit(data)
    assert model.predict(data) == pytest.approx(linear.predict(data))
    assert np.std(fitted("M5P --as-weka", X, y)[0].predict(data) - y) > 0.2


def test_smoothing_mixes_in_the_parent_as_fifteen_rows():
    X, y = np.arange(10.0)[:, None], np.repeat([0.0, 10.0], 5)
    model, data = fitted("M5P -R", X, y)
    assert model.predict(data) == pytest.approx(np.repeat([75 / 20, 125 / 20], 5))
    assert fitted("M5P -R -U", X, y)[0].predict(data).tolist() == y.tolist()
    assert model.details()["leaves"][1] == {
        "conditions": ["x1 > 4.5"],
        "rows": 5,
        "coefficients": {},
        "intercept": 6.25,
    }


@pytest.mark.parametrize(
    ("x_scale", "x_offset", "y_scale", "y_offset"),
    [(1e-9, 0, 1e-30, 0), (1e200, 0, 1e200, 0), (1e-200, 0, 1, 0), (1e6, 1.6e12, 1e6, 1.6e12)],
)
def test_units_do_not_matter(x_scale, x_offset, y_scale, y_offset):
    X, y = bent(0)
    plain, data = fitted("M5P", X, y)
    model, scaled = fitted("M5P", X * x_scale + x_offset, y * y_scale + y_offset)
    assert len(plain.tree) > 1
    predicted = (model.predict(scaled) - y_offset) / y_scale
    assert predicted == pytest.approx(plain.predict(data), abs=1e-6)


def test_the_place_of_the_class_does_not_matter():
    last = Dataset.from_numpy(*bent(0))
    first = last.select([4, 0, 1, 2, 3])
    expected = arfflin.learner("M5P").fit(last).predict(last)
    assert arfflin.learner("M5P").fit(first).predict(first) == pytest.approx(expected)
    assert arfflin.learner("M5P --as-weka").fit(first).predict(first) != pytest.approx(expected)


def test_only_the_ratios_of_weights_matter_and_a_row_without_weight_is_absent():
    (X, y), weights = bent(0), weights_for(2, 300)
    model, data = fitted("M5P", X[:200], y[:200], weights[:200])
    other, _ = fitted("M5P", X, y, weights * (np.arange(300) < 200) / 1000)
    assert other.predict(data) == pytest.approx(model.predict(data))


@pytest.mark.parametrize("spec", ["M5P", "M5P -N", "M5P -R", "M5Rules"])
@pytest.mark.parametrize(
    ("X", "y"),
    [([[1.0]], [0.1]), (np.ones((9, 2)), np.arange(9.0)), (np.eye(9).cumsum(0), np.full(9, 0.1))],
)
def test_with_nothing_to_learn_it_predicts_the_mean(spec, X, y, tmp_path):
    model, data = fitted(spec, np.array(X), np.array(y))
    model.save(tmp_path / "m.json")
    loaded = arfflin.load_model(tmp_path / "m.json")
    assert loaded.predict(data) == pytest.approx(np.mean(y))
    assert "NaN" not in loaded.text()


def test_the_graph_is_wekas():
    model = arfflin.learner("M5P").fit(arfflin.load(ROOT / "datasets" / "cpu.arff"))
    assert model.tree_view().dot().strip() == (RECORDED / "m5p-cpu.dot").read_text().strip()


def test_json_has_each_rule(cli):
    outcome = cli(f"run M5Rules -t {ROOT / 'datasets' / 'cpu.arff'} -no-cv --format json")
    rules = json.loads(outcome.out)["model"]["rules"]
    assert [rule["rows"] for rule in rules] == [165, 23, 11, 6, 4]
    assert rules[0]["conditions"] == ["CHMIN <= 7.5"]


def test_classification_via_regression_takes_m5p_unless_told():
    data = random_data(1, classes=3)
    named = arfflin.learner("ClassificationViaRegression -W M5P -- -R").fit(data)
    assert str(arfflin.learner("ClassificationViaRegression -- -R").fit(data)) == str(named)
