import ast
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.linear_model import HuberRegressor, QuantileRegressor
from sklearn.preprocessing import StandardScaler
from support import QUANTILE, ROOT, dataset, random_data

import arfflin

PLUGINS = ROOT / "plugins"
REGRESSIONS = [dataset("cpu.arff"), random_data(3, weighted=True).select([0, 1, 2, 4])]


@pytest.fixture(autouse=True)
def _plugins():
    arfflin.use_plugins(PLUGINS)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["QDA", "Huber", "QuantileRegression"])
def test_they_conform(name):
    arfflin.check_learner(name)


@pytest.mark.parametrize("shrinkage", [0, 0.2])
@pytest.mark.parametrize("name", ["iris.arff", "diabetes.arff"])
def test_qda(name, shrinkage):
    """Whole weights must do what repeating the rows does."""
    probe = QuadraticDiscriminantAnalysis().fit([[0], [2], [5], [7]], [0, 0, 1, 1])
    if probe.scalings_[0][0] > 1.5:
        pytest.skip("this scikit-learn divides a covariance by n - 1")
    data = dataset(name)
    counts = np.arange(len(data)) % 3 + 1
    X, y = data.X.repeat(counts, axis=0), data.y.repeat(counts)
    scaler = StandardScaler().fit(X)
    theirs = QuadraticDiscriminantAnalysis(reg_param=shrinkage).fit(scaler.transform(X), y)
    ours = arfflin.learner("QDA", shrinkage=shrinkage).fit(replace(data, weights=counts * 1.0))
    assert ours.predict(data) == pytest.approx(theirs.predict_proba(scaler.transform(data.X)))


def test_qda_names_a_singular_class():
    few = dataset("iris.arff").take(np.arange(53))
    [note] = arfflin.learner("QDA").fit(few).notes()
    assert "of 'Iris-versicolor' is singular" in note
    assert arfflin.learner("QDA -R 0.1").fit(few).notes() == []


@pytest.mark.parametrize("data", REGRESSIONS)
def test_huber(data):
    scaled = StandardScaler().fit_transform(data.X)
    huber = HuberRegressor(alpha=0, tol=1e-10, max_iter=9999).fit(scaled, data.y, data.weights)
    ours = arfflin.learner("Huber").fit(data).predict(data)
    assert ours == pytest.approx(huber.predict(scaled), abs=2e-4 * data.y.std())


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
@pytest.mark.parametrize("data", REGRESSIONS)
def test_quantile_regression(data, quantile):
    ours = arfflin.learner("QuantileRegression", quantile=quantile).fit(data).predict(data)
    primal = QuantileRegressor(quantile=quantile, alpha=0).fit(data.X, data.y, data.weights)
    assert ours == pytest.approx(primal.predict(data.X), abs=1e-7)


@pytest.mark.parametrize("quantile", [0.1, 0.5, 0.9])
def test_quantile_regression_of_engels_data(quantile):
    frame = sm.datasets.engel.load_pandas().data
    model = arfflin.learner("QuantileRegression", quantile=quantile).fit(frame, target="foodexp")
    fit = sm.QuantReg(frame.foodexp, sm.add_constant(frame.income)).fit(quantile)
    assert [model.intercept, model.coefficients["income"]] == pytest.approx(fit.params.values, 1e-5)


@pytest.mark.slow
def test_quantile_regression_is_found_once_it_is_installed(workdir):
    def python(*words):
        environment = os.environ | {"PYTHONPATH": "site"}
        command = [sys.executable, "-m", *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    python("pip", "install", *offline, "--target", "site", "./plugins/quantile")
    name = "QuantileRegression"
    assert "package arfflin-quantile 0.1.0" in python("arfflin", "learners", name).stdout
    assert "at 0.5\n\nclass =" in python("arfflin", "run", name, "-t", "datasets/cpu.arff").stdout


def test_they_use_public_names_only():
    for file in PLUGINS.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("arfflin"):
                assert node.module == "arfflin"
                assert {alias.name for alias in node.names} <= set(arfflin.__all__)


@pytest.mark.slow
def test_a_plugin_type_checks_and_a_mistake_does_not(cli, write):
    cli("plugin new Fresh")
    typed = QUANTILE.replace("np.ndarray", "Floats").replace("Dataset, ", "Dataset, Floats, ")
    write("quantile.py", typed + 'Quantile(q="half")\n')
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            "--follow-imports=silent",
            "quantile.py",
            "Fresh/arfflin_fresh",
        ],
        env=os.environ | {"MYPYPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    [error, _] = done.stdout.splitlines()
    assert error.startswith('quantile.py:21: error: Argument "q"')
