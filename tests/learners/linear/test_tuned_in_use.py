"""The learners that tune themselves, in commands, wrappers and saved files."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from support import ROOT, dataset

import arfflin
from arfflin.sklearn import ArfflinClassifier, ArfflinRegressor

CPU = "-t datasets/cpu.arff"
OLD = ROOT / "tests" / "stored" / "release-0.1.0"
OPTIONS = {"Ridge": "ridge", "Lasso": "penalty", "PCR": "components", "PLS": "components"}


def model_json(cli, command):
    outcome = cli(f"run {command} -no-cv --format json")
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)["model"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "option"), OPTIONS.items())
def test_the_printed_choice_gives_the_same_model_by_hand(cli, name, option):
    tuned = model_json(cli, f"{name} {CPU}")
    printed = cli(f"run {name} {CPU} -no-cv").out.partition(", chosen by ")[2].splitlines()[0]
    fixed = model_json(cli, f"{name} {CPU} --{option} {printed.rpartition(' ')[2]}")
    assert tuned[option] == tuned["tuning"]["chosen"] == fixed[option]
    assert fixed["coefficients"] == pytest.approx(tuned["coefficients"], rel=1e-6)
    assert "tuning" not in fixed


def test_two_penalties_are_refused(cli):
    assert "give one of them" in cli(f"run Lasso {CPU} -A 1 -L 1").error


@pytest.mark.slow
def test_the_page_draws_the_path_of_a_choice_only(cli):
    for command, is_drawn in (("Lasso", True), ("Ridge -R 1", False)):
        wrapped = f"FilteredClassifier {CPU} -no-cv --html page.html -F Standardize -W"
        name, _, flags = command.partition(" ")
        assert cli(f"run {wrapped} {name} -- {flags}").status == 0
        page = Path("page.html").read_text("utf-8")
        assert ("error-curve" in page) == ("coefficient-path" in page) == is_drawn


def test_diagnostics_have_the_models_own_terms_and_intervals_are_refused(cli):
    outcome = cli("run Ridge -t datasets/weather.numeric.arff -c 2 --diagnostics -d model.json")
    assert "outlook=sunny" in outcome.out.partition("=== Diagnostics ===")[2]
    command = "predict -l model.json -T datasets/weather.numeric.arff --interval 0.9"
    assert "no intervals" in cli(command).error


def test_diagnostics_of_more_terms_than_rows_are_refused():
    X = np.random.default_rng(0).normal(size=(8, 20))
    data = arfflin.Dataset.from_numpy(X, X[:, 0])
    with pytest.raises(arfflin.UsageError, match="fewer terms than rows"):
        arfflin.diagnose(arfflin.learner("Ridge").fit(data), data)


def test_an_outer_search_sets_the_option(cli):
    outcome = cli(f'run CVParameterSelection {CPU} -no-cv -P "N 0 2 3" -W PLS')
    assert "Components on standardised columns: 2" in outcome.out


def test_an_experiment_keeps_the_two_kinds_of_summary_apart(cli, write):
    def errors(*learners):
        plan = f'datasets = ["datasets/cpu.arff"]\nlearners = {json.dumps(learners)}\nruns = 1\n'
        write("study.toml", f'{plan}results = "{len(learners)}.csv"\n')
        assert cli("experiment study.toml").status == 0
        table = pd.read_csv(f"{len(learners)}.csv")
        return table[table["Key_Scheme"] == "Ridge"]["Root_mean_squared_error"].tolist()

    alone = errors("Ridge")
    assert len(alone) == 10
    assert errors("LeastSquares", "Ridge", "LinearRegression") == pytest.approx(alone)


@pytest.mark.parametrize("name", OPTIONS)
def test_a_regressor_has_coefficients(name):
    data = dataset("cpu.arff")
    wrapper = ArfflinRegressor(name).fit(data.X, data.y)
    assert data.X @ wrapper.coef_ + wrapper.intercept_ == pytest.approx(wrapper.predict(data.X))


def test_a_classifier_has_scikit_learns_coefficients():
    data = dataset("diabetes.arff")
    ours, twin = (
        e.fit(data.X, data.y)
        for e in (ArfflinClassifier("LDA"), LinearDiscriminantAnalysis("lsqr"))
    )
    assert ours.coef_ == pytest.approx(twin.coef_)
    assert ours.intercept_ == pytest.approx(twin.intercept_)


@pytest.mark.parametrize("name", ["lasso", "lda"])
def test_a_former_plugins_model_becomes_the_built_ins(name, workdir):
    arfflin.load_model(OLD / "models" / f"{name}.json").save("again.json")
    assert json.loads(Path("again.json").read_text("utf-8"))["learner"]["built_in"]


OWN_LDA = """
import numpy as np
from arfflin import Learner, Model, register

class Discriminants(Model):
    names: tuple
    labels: tuple
    centre: np.ndarray
    slopes: np.ndarray
    offsets: np.ndarray

    def predict(self, data):
        return np.full(len(data), 2)

@register
class LDA(Learner):
    targets = {"nominal"}
"""


def test_a_users_own_namesake_keeps_its_saved_models(cli, write, workdir):
    shutil.copytree(OLD, workdir / "old")
    write("own.py", OWN_LDA)
    outcome = cli("predict -l old/models/lda.json -T old/data/orchard-graded.arff --plugin own.py")
    assert outcome.status == 0, outcome.err
    write("out.csv", outcome.out)
    assert set(pd.read_csv("out.csv")["predicted"]) == {"good"}
