"""The default linear models give way to a tuned ridge where least squares would overfit."""

import numpy as np
import pytest
from labelled_rows import by_cells, nominal, shops

import arfflin
from arfflin import Attribute, Dataset


def noisy(classes=0, rows=240):
    return shops(0, rows=rows, noise=4, classes=classes)


@pytest.mark.parametrize(
    ("name", "classes"),
    [("LinearRegression", 0), ("LinearRegressionClassifier", 2), ("LinearRegressionClassifier", 5)],
)
def test_the_default_does_not_overfit_and_says_so_once(name, classes):
    ours, weka = (arfflin.evaluate(name + flag, noisy(classes)) for flag in ("", " --as-weka"))
    assert ours.rmse < 0.9 * weka.rmse
    assert len([note for note in ours.notes if "ridge" in note and "--as-weka" in note]) == 1
    assert not any("ridge" in note for note in weka.notes)


@pytest.mark.parametrize(
    "spec",
    [
        "LeastSquares",
        "LinearRegression -S 1",
        "LinearRegression -R 1e-8",
        "LinearRegression -additional-stats",
        "LinearRegression --robust",
    ],
)
def test_a_flag_that_asks_for_least_squares_gets_it(spec):
    assert arfflin.learner(spec).fit(noisy()).chosen_ridge is None


def test_enough_rows_keep_wekas_model():
    data = shops(0, rows=3000, sizes=(12, 5))
    ours, weka = (arfflin.learner(f"LinearRegression{s}").fit(data) for s in ("", " --as-weka"))
    assert ours.coefficients == weka.coefficients


def test_labels_with_one_row_count_against_selection():
    """The code follows from the family, so selection may drop either, but only one generalises."""
    family = np.r_[np.arange(40), 40 + np.arange(160) % 20]
    height = np.random.default_rng(0).normal(size=60)[family]
    y = height + 0.3 * np.sin(family * (family >= 40))
    attributes = [nominal("family", 60), Attribute("height"), Attribute("y")]
    data = Dataset.from_columns(attributes, [family, height, y])
    ours, weka = (arfflin.evaluate(f"LinearRegression{s}", data) for s in ("", " --as-weka"))
    assert ours.model.chosen_ridge is not None
    assert ours.rmse < weka.rmse / 2


@pytest.mark.parametrize("is_held", [False, True])
def test_streams_and_saved_models_have_the_same_ridge(tmp_path, monkeypatch, is_held):
    if is_held:
        by_cells(monkeypatch)
    data = noisy(rows=400)
    arfflin.save(data, tmp_path / "data.arff")
    expected = arfflin.evaluate("LinearRegression", data)
    with arfflin.stream(tmp_path / "data.arff") as rows:
        streamed = arfflin.evaluate("LinearRegression", rows)
    assert streamed.model.chosen_ridge == expected.model.chosen_ridge is not None
    assert streamed.rmse == pytest.approx(expected.rmse)
    streamed.model.save(tmp_path / "model.json")
    loaded = arfflin.load_model(tmp_path / "model.json")
    assert loaded.predict(data) == pytest.approx(expected.model.predict(data))
    assert loaded.notes() == expected.model.notes()


@pytest.mark.slow
@pytest.mark.parametrize("classes", [0, 2])
def test_leave_one_out_switches_in_each_fold(classes):
    data = shops(0, rows=60, sizes=(20, 9), noise=4, classes=classes)
    learner = arfflin.learner("LinearRegression" + "Classifier" * bool(classes))
    rows = np.arange(60)
    expected = [learner.fit(data.take(rows != i)).predict(data.take(rows == i))[0] for i in rows]
    errors = np.array(expected) - (np.eye(2)[data.y] if classes else data.y)
    found = arfflin.evaluate(learner, data, folds=60)
    assert found.rmse == pytest.approx(np.sqrt(np.mean(errors**2)))
