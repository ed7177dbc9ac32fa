"""The defaults that depart from Weka's answer, and --as-weka, which turns them off."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from support import RECORDED, dataset, random_data

import arfflin
from arfflin import Dataset
from arfflin.core.component import nested


def table(**columns):
    return Dataset.from_pandas(pd.DataFrame(columns))


def departures(result):
    return [note for note in result.notes if "--as-weka" in note]


def profits():
    random = np.random.default_rng(1)
    revenue = random.normal(100, 20, 80)
    cost = revenue - random.normal(5, 1, 80)
    return table(revenue=revenue, cost=cost, profit=revenue - cost)


def spectra(rows=30, columns=90):
    random = np.random.default_rng(2)
    causes = random.normal(size=(rows, 3))
    X = causes @ random.normal(size=(3, columns)) + random.normal(size=(rows, columns))
    return X * random.uniform(1, 50, columns), causes @ [1, 2, 3] + random.normal(size=rows)


def test_a_difference_of_two_columns_is_found():
    result = arfflin.evaluate("LinearRegression", profits())
    assert result.model.coefficients == pytest.approx({"revenue": 1, "cost": -1}, rel=1e-6)
    assert len(departures(result)) == 1
    assert arfflin.evaluate("LinearRegression", profits(), as_weka=True).rmse > 0.5


def test_collinear_columns_that_add_nothing_are_still_dropped():
    random = np.random.default_rng(3)
    x, noise = random.normal(size=(2, 200))
    data = table(a=x, b=x + 0.001 * noise, y=x + random.normal(size=200))
    result = arfflin.evaluate("LinearRegression -S 1", data)
    assert len(result.model.coefficients) == 1
    assert departures(result) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["LinearRegression", "LeastSquares"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_wide_data_gets_the_ridge_that_refitting_without_each_row_prefers(name, is_weighted):
    X, y = spectra()
    weights = np.linspace(0.5, 2, len(y)) if is_weighted else np.ones(len(y))
    model = arfflin.learner(name).fit(Dataset.from_numpy(X, y, weights=weights))
    scales = np.sqrt(np.cov(X.T, aweights=weights, ddof=0).diagonal())
    scales *= np.sqrt(weights.sum() / (weights.sum() - 1))

    def fitted(ridge, rows):
        return Ridge(ridge).fit((X / scales)[rows], y[rows], weights[rows])

    def left_out_error(ridge):
        masks = ~np.eye(len(y), dtype=bool)
        guesses = [fitted(ridge, mask).predict((X / scales)[~mask])[0] for mask in masks]
        return weights @ (y - guesses) ** 2

    ridge = model.details()["chosen_ridge"]
    assert model.slopes == pytest.approx(fitted(ridge, slice(None)).coef_ / scales)
    assert left_out_error(ridge) <= min(left_out_error(ridge * 3), left_out_error(ridge / 3))
    assert f"leave-one-out: {ridge:g}" in model.text()


def test_a_wide_fit_through_the_origin():
    X, y = spectra()
    model = arfflin.learner("LeastSquares --no-intercept").fit(Dataset.from_numpy(X, y))
    scales = np.sqrt((X**2).sum(axis=0) / (len(y) - 1))
    expected = Ridge(model.chosen_ridge, fit_intercept=False).fit(X / scales, y).coef_ / scales
    assert (model.slopes, model.intercept) == (pytest.approx(expected), 0)


@pytest.mark.parametrize("flags", ["-R 0", "--as-weka"])
def test_a_given_ridge_is_kept(flags):
    result = arfflin.evaluate(f"LeastSquares {flags}", Dataset.from_numpy(*spectra()))
    assert len(result.model.coefficients) == 29
    assert departures(result) == []


def test_a_wide_classifier_and_a_wide_stream(cli):
    X, y = spectra(40, 200)
    arfflin.save(Dataset.from_numpy(X, np.where(y > 0, "high", "low")), "wide.arff")
    line = "run LinearRegressionClassifier -t wide.arff --format json"
    loaded, streamed = (cli(line + more).json["evaluations"] for more in ("", " --stream"))
    assert loaded["cross_validation"]["accuracy"] >= 0.8
    assert streamed["cross_validation"]["rmse"] == pytest.approx(loaded["cross_validation"]["rmse"])


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_as_many_points_as_coefficients_give_the_exact_curve(degree):
    x = np.arange(degree + 1.0)
    model = arfflin.learner("LeastSquares", degree=degree).fit(table(x=x, y=1 + 2 * x**degree))
    assert (model.intercept, model.slopes[-1]) == pytest.approx((1, 2))


def test_a_default_that_acts_only_in_the_folds_is_told():
    result = arfflin.evaluate("LeastSquares", Dataset.from_numpy(*spectra(30, 28)))
    assert result.model.chosen_ridge is None
    assert departures(result)[0].startswith("in some folds there are more columns than rows")


def test_separable_classes_get_a_ridge():
    random = np.random.default_rng(4)
    X = random.normal(size=(60, 4))
    y = np.where(X @ [1, 1, 0, 0] > 0, "a", "b")
    result = arfflin.evaluate("Logistic", Dataset.from_numpy(X, y))
    ridge, scales = result.model.details()["chosen_ridge"], X.std(axis=0, ddof=1)
    rarer = "a" if (y == "a").mean() < 0.5 else "b"
    expected = LogisticRegression(C=1 / (2 * ridge), tol=1e-12).fit(X / scales, y == rarer).coef_
    assert result.model.slopes == pytest.approx(expected / scales, rel=1e-4)
    assert sum("separable" in note for note in departures(result)) == 1
    for flags in ("-R 1e-8", "--as-weka"):
        assert arfflin.learner(f"Logistic {flags}").fit(Dataset.from_numpy(X, y)).ridge == 1e-8


def test_a_rare_pure_label_and_an_empty_class_are_no_separation():
    random = np.random.default_rng(5)
    x = random.normal(size=120)
    y = np.where(x + 2 * random.normal(size=120) > 0, "yes", "no")
    y[:4] = "yes"
    classes = pd.Categorical(y, ["yes", "never", "no"])
    data = table(x=x, kind=["rare"] * 4 + ["a", "b"] * 58, y=classes)
    [only] = departures(arfflin.evaluate("Logistic", data))
    assert "reference label" in only


def test_many_parameters_get_a_ridge_too():
    X, y = spectra(40, 1600)
    model = arfflin.learner("Logistic").fit(Dataset.from_numpy(X, np.where(y > 0, "a", "b")))
    assert model.ridge >= 1e-4


def test_the_flag_reaches_nested_learners_and_filters():
    spec = "FilteredClassifier -F Normalize -W CVParameterSelection -- -P 'K 1,3' -W IBk"
    for learner in (arfflin.learner(f"{spec} --as-weka"), arfflin.learner(spec, as_weka=True)):
        assert [part.as_weka for part in nested(learner)] == [True] * 4
        assert str(learner).count("--as-weka") == 1
        assert arfflin.learner(str(learner)) == learner


def test_ibk_says_when_weka_would_widen_its_ranges():
    assert len(departures(arfflin.evaluate("IBk", dataset("cpu.arff")))) == 1
    assert departures(arfflin.evaluate("IBk", dataset("cpu.arff"), cross_validate=False)) == []


def test_an_experiment_tells_the_departures_and_can_turn_them_off(caplog):
    def error(**more):
        results = arfflin.run_experiment(
            datasets=[profits()], learners=["LinearRegression"], runs=1, **more
        )
        return results["Root_mean_squared_error"].mean()

    assert error(as_weka=True) > 0.5
    assert "as_weka=True" not in caplog.text
    assert error() < 1e-5
    assert "as_weka=True" in caplog.text


def test_dependent_columns_leave_the_intervals_of_the_others():
    data = random_data(1)
    twin = (arfflin.Attribute("twin"), 2 * data.column("a") + data.column("c"))
    doubled = data.with_columns({2: [(data.attributes[2], data.column(2)), twin]})
    model, plain = (arfflin.learner("LinearRegression -S 1 -C").fit(d) for d in (doubled, data))
    for name, ends in plain.intervals(data).items():
        assert model.intervals(doubled)[name] == pytest.approx(ends, abs=1e-6)
    assert "without 'twin'" in model.view(doubled).interval_notes()[0]
    errors = {k: v.standard_error for k, v in model.significance().coefficients.items()}
    assert [name for name in errors if np.isnan(errors[name])] == ["a", "c", "twin"]
    assert errors["b"] == pytest.approx(plain.significance().coefficients["b"].standard_error)


@pytest.mark.parametrize("flags", ["", "-no-cv", "--stream"])
def test_robust_errors_reach_each_regression_of_a_classifier(cli, flags):
    data = arfflin.load(RECORDED / "orchard-graded.arff").labelled()
    arfflin.save(data, "graded.arff")
    line = f"run ClassificationViaRegression -t graded.arff {flags} --format json"
    found = cli(f"{line} -W LeastSquares -- --robust").json["model"]["classes"]["fair"]
    indicator = data.with_columns({6: [(arfflin.Attribute("crop"), 1.0 * (data.y == 1))]})
    expected = arfflin.learner("LeastSquares --robust").fit(indicator).significance()
    error = found["inference"]["coefficients"]["rain"]["standard_error"]
    assert error == pytest.approx(expected.coefficients["rain"].standard_error)
    assert found["inference"]["robust"]


@pytest.mark.parametrize("flags", ["", "--stream"])
def test_a_test_file_with_other_class_labels_is_refused(cli, write, workdir, flags):
    write("other.csv", (workdir / "datasets/iris.csv").read_text().replace("Iris-", ""))
    error = cli(f"run LinearRegressionClassifier -t datasets/iris.arff -T other.csv {flags}").error
    assert "'setosa'" in error
    assert "'Iris-setosa'" in error
