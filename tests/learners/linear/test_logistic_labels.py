"""Logistic on many labels, and where the plain fit would overfit."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import arfflin
from arfflin import Dataset, Indicators
from arfflin.learners.linear import logistic
from arfflin.learners.linear.models.standard_design import has_many_labels


def shops(rows, labels, classes=2, seed=0):
    """Return rows with a product, the range that it is nested in, a flag and a number."""
    random = np.random.default_rng(seed)
    product, x = random.integers(labels, size=rows), random.normal(size=rows)
    score = x + 0.7 * random.normal(size=labels)[product] + random.logistic(size=rows)
    y = np.searchsorted(np.quantile(score, np.arange(1, classes) / classes), score)
    frame = {
        "product": pd.Categorical(product).rename_categories("p{}".format),
        "x": 1e6 + x,
        "range": [f"r{code % 5}" for code in product],
        "flag": random.choice(["no", "yes"], rows),
        "y": pd.Categorical(y).rename_categories("c{}".format),
    }
    return Dataset.from_pandas(pd.DataFrame(frame))


def noisy(rows, width):
    random = np.random.default_rng(3)
    X = random.normal(size=(rows, width))
    return X, np.where(X[:, 0] + 2 * random.logistic(size=rows) > 0, "a", "b")


def log_loss(model, data):
    return -np.log(model.predict(data)[np.arange(len(data)), data.y]).mean()


def fit_both_ways(spec, data):
    """Return the models from cells and from a dense column for each label."""
    models = []
    for by_cells in (True, False):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(logistic, "has_many_labels", lambda _, answer=by_cells: answer)
            models.append(arfflin.learner(spec).fit(data))
    return models


@settings(max_examples=15, deadline=None, derandomize=True)
@given(
    st.sampled_from(["-R 1", "-S -R 0.1", "--as-weka", "-R 0.5 --odds-ratios"]),
    st.integers(2, 3),
    st.booleans(),
    st.integers(0, 99),
)
def test_cells_give_the_model_of_dense_columns(flags, classes, is_sparse, seed):
    data, random = shops(400, 12, classes, seed), np.random.default_rng(seed)
    values = data.to_numpy() - [0, 1e6 * is_sparse, 0, 0, 0]
    values[:, :-1][random.random((400, 4)) < 0.05] = np.nan
    values = sparse.csc_array(values) if is_sparse else values
    data = replace(data, values=values, weights=random.choice([0, 0.5, 1, 3], 400))
    cells, dense = fit_both_ways(f"Logistic {flags}", data)
    assert cells.names == dense.names
    assert cells.notes() == dense.notes()
    assert cells.predict(data) == pytest.approx(dense.predict(data), abs=1e-5)
    if dense.estimates:
        errors = [model.estimates.standard_errors for model in (cells, dense)]
        assert errors[0] == pytest.approx(errors[1], rel=1e-4, nan_ok=True)


def test_indicators_are_named_as_their_columns_are():
    frame = pd.DataFrame({"a": list("xyz"), "a=x": [1, 2, 3], "b": list("ppq"), "y": list("uvu")})
    data, indicators = Dataset.from_pandas(frame), Indicators(names=("a", "b"))
    assert indicators.names_for(data) == list(indicators.apply(data).names[:-1])


def test_rare_labels_get_scikit_learns_ridge_on_plain_indicators():
    data = shops(1500, 300)
    model = arfflin.learner("Logistic").fit(data)
    numbers = data.matrix([1, 3])
    labels = [2 * pd.get_dummies(data.column(name)).to_numpy() for name in ("product", "range")]
    X = np.column_stack([*labels, (numbers - numbers.mean(axis=0)) / numbers.std(axis=0, ddof=1)])
    peer = LogisticRegression(C=1 / (2 * model.ridge), solver="newton-cg", tol=1e-10)
    assert model.predict(data) == pytest.approx(peer.fit(X, data.y).predict_proba(X), abs=1e-3)
    assert sum("would overfit" in note and "--as-weka" in note for note in model.notes()) == 1


@pytest.mark.parametrize(
    ("flags", "weight"),
    [("", 1), ("", 1e-2), ("", 1e6), ("-S", 1), ("-S", 1e6), ("--positive c1", 1)],
)
def test_rare_labels_beat_the_class_shares_on_new_rows(flags, weight):
    data = shops(3000, 200, classes=3)
    train = replace(data.take(slice(1000)), weights=np.full(1000, weight))
    model = arfflin.learner(f"Logistic {flags}").fit(train)
    assert log_loss(model, data.take(slice(1000, None))) < np.log(3)


def test_common_labels_keep_the_plain_fit():
    data = shops(8000, 50)
    assert has_many_labels(data)
    assert arfflin.learner("Logistic").fit(data).ridge == 1e-8


def test_many_noisy_columns_get_a_ridge_that_is_better_on_new_rows():
    X, y = noisy(2120, 25)
    train, test = Dataset.from_numpy(X[:120], y[:120]), Dataset.from_numpy(X[120:], y[120:])
    tuned, plain = (arfflin.learner(f"Logistic {flag}").fit(train) for flag in ("", "--as-weka"))
    assert tuned.overfits
    assert log_loss(tuned, test) < 0.9 * log_loss(plain, test)
    again = arfflin.learner(f"Logistic -R {tuned.ridge}").fit(train)
    assert again.predict(test) == pytest.approx(tuned.predict(test))


@pytest.mark.parametrize(
    "flags", ["--as-weka", "-R 1e-8", "--odds-ratios", "--positive a", "-M 50"]
)
def test_flags_keep_the_plain_fit(flags):
    assert (
        arfflin.learner(f"Logistic {flags}").fit(Dataset.from_numpy(*noisy(120, 25))).ridge == 1e-8
    )


def test_enough_rows_keep_the_plain_fit():
    assert arfflin.learner("Logistic").fit(Dataset.from_numpy(*noisy(600, 25))).ridge == 1e-8


def test_whole_groups_are_held_out():
    data = shops(1500, 150)
    frame = data.to_pandas().assign(batch=lambda frame: frame["product"])
    frame["y"] = np.where(data.column("product") % 2, "odd", "even")
    data = Dataset.from_pandas(frame, "y")
    # A product tells the class of its own batch, and nothing of another.
    grouped = arfflin.evaluate("Logistic", data, group="batch", folds=2).model
    assert grouped.ridge > 100 * arfflin.learner("Logistic").fit(data).ridge


def test_too_many_coefficients_are_refused_by_their_column(monkeypatch):
    data = shops(6000, 3000, classes=6)
    with pytest.raises(arfflin.DataError, match=r"standard errors.*ignore='product'"):
        arfflin.learner("Logistic --odds-ratios").fit(data)
    monkeypatch.setattr(logistic, "MAX_PARAMETERS", 1000)
    with pytest.raises(arfflin.DataError, match=r"memory.*ignore='product'"):
        arfflin.learner("Logistic").fit(data)


def test_a_long_report_prints_the_largest_and_a_saved_model_predicts_alike(tmp_path):
    data = shops(4000, 1200)
    model = arfflin.learner("Logistic").fit(data)
    assert str(model).count("product=") < 200
    assert "\nx " in str(model)
    assert "--format json" in str(model)
    assert len(model.details()["coefficients"]) == len(model.names) - 2 > 1000  # Two references.
    whole = arfflin.learner("Logistic -R 1 --as-weka").fit(data)
    assert str(whole).count("product=") == 2 * len(data.attributes[0].labels)
    model.save(tmp_path / "shops.model")
    assert (arfflin.load_model(tmp_path / "shops.model").predict(data) == model.predict(data)).all()


def test_long_tables_of_tests_are_cut_too():
    text = str(arfflin.learner("Logistic -R 1 --odds-ratios").fit(shops(2000, 600)))
    text = text[text.index("Standard errors...") :]
    assert text.count("product=") <= 200
    assert "(intercept)" in text
    assert "--format json" in text
