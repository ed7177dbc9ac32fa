import ast
import os
import subprocess
import sys

import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import HuberRegressor, Lasso
from sklearn.preprocessing import StandardScaler
from support import QUANTILE, ROOT, dataset, random_data

import arfflin

PLUGINS = ROOT / "plugins"


@pytest.fixture(autouse=True)
def _plugins():
    arfflin.use_plugins(PLUGINS, PLUGINS / "lasso")


@pytest.mark.parametrize("name", ["LDA", "Huber", "Lasso"])
def test_they_conform(name):
    arfflin.check_learner(name)


@pytest.mark.parametrize("name", ["iris.arff", "diabetes.arff"])
def test_lda(name):
    data = dataset(name)
    expected = LinearDiscriminantAnalysis().fit(data.X, data.y).predict_proba(data.X)
    assert arfflin.learner("LDA").fit(data).predict(data) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "data", [dataset("cpu.arff"), random_data(3, weighted=True).select([0, 1, 2, 4])]
)
def test_huber_and_lasso(data):
    scaled = StandardScaler().fit_transform(data.X)
    huber = HuberRegressor(alpha=0, tol=1e-10, max_iter=9999).fit(scaled, data.y, data.weights)
    ours = arfflin.learner("Huber").fit(data).predict(data)
    assert ours == pytest.approx(huber.predict(scaled), abs=2e-4 * data.y.std())

    lasso = Lasso(alpha=0.5, tol=1e-14, max_iter=99999).fit(data.X, data.y, data.weights)
    model = arfflin.learner("Lasso", alpha=0.5).fit(data)
    assert list(model.coefficients.values()) == pytest.approx(lasso.coef_, abs=1e-8)


def test_lasso_is_found_once_it_is_installed(workdir):
    def python(*words):
        environment = os.environ | {"PYTHONPATH": "site"}
        command = [sys.executable, "-m", *words]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)

    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    python("pip", "install", *offline, "--target", "site", "./plugins/lasso")
    assert "package arfflin-lasso 0.1.0" in python("arfflin", "learners", "Lasso").stdout
    assert "Lasso\n\nclass =" in python("arfflin", "run", "Lasso", "-t", "datasets/cpu.arff").stdout


def test_they_use_public_names_only():
    for file in PLUGINS.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("arfflin"):
                assert node.module == "arfflin"
                assert {alias.name for alias in node.names} <= set(arfflin.__all__)


def test_a_plugin_type_checks_and_a_mistake_does_not(cli, write):
    cli("plugin new Fresh")
    write("quantile.py", QUANTILE + 'Quantile(q="half")\n')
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
