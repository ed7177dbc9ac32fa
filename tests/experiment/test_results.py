import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import RECORDED, ROOT, dataset

import arfflin
from arfflin.core import summary_fit

VIA = "ClassificationViaRegression -W LinearRegression"
RECORDINGS = {
    "numeric-cv.arff": {
        "datasets": [RECORDED / "orchard-weighted.arff", ROOT / "datasets/cpu.arff"],
        "learners": ["ZeroR", "LinearRegression", "LinearRegression -S 1 -R 30"],
        "runs": 3,
        "folds": 3,
    },
    "numeric-split.csv": {
        "datasets": [RECORDED / "orchard.arff"],
        "learners": ["ZeroR", "LinearRegression"],
        "runs": 4,
        "split": 70,
    },
    "nominal-cv.csv": {
        "datasets": [RECORDED / "orchard-graded-weighted.arff"],
        "learners": ["ZeroR", VIA],
        "runs": 2,
        "folds": 3,
    },
    "nominal-split.arff": {
        "datasets": [RECORDED / "orchard-graded.arff", ROOT / "datasets/iris.arff"],
        "learners": ["ZeroR", VIA],
        "runs": 4,
        "split": 70,
    },
}


@pytest.mark.slow
@pytest.mark.parametrize("name", RECORDINGS)
def test_each_folds_figures_are_wekas(name):
    path = RECORDED / "experiment" / name
    theirs = (
        arfflin.load(path).to_pandas()
        if name.endswith("arff")
        else pd.read_csv(path, quotechar="'", na_values="?")
    )
    ours = arfflin.run_experiment(**RECORDINGS[name])
    assert ours["Key_Scheme"].tolist() == theirs["Key_Scheme"].tolist()
    extra = {"Mean_squared_error", "Coefficient_of_determination"}
    for column in ours.select_dtypes("number").columns.difference(extra):
        expected, found = theirs[column].astype(float).to_numpy(), ours[column].to_numpy()
        # Where predictions are constant, Weka's correlations are rounding noise around 0.
        is_noise = ("orrelation" in column) & (abs(expected) < 1e-6)
        assert found[~is_noise] == pytest.approx(expected[~is_noise], abs=1e-6, nan_ok=True), column


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"fold": 5}, "no key 'fold'; did you mean 'folds'"),
        ({"runs": "ten"}, "key runs: Expected int"),
        ({"folds": 5, "split": 66}, "folds and split"),
        ({"folds": 5, "resampling": "CrossValidation"}, "folds and resampling"),
        ({"resampling": "Absent"}, "key resampling: there is no resampling"),
        ({"measures": ["Absent"]}, "key measures: there is no measure"),
        (
            {"folds": 300},
            f"key datasets[0]: {Path('datasets/cpu.arff')}: 300 folds need at least 300",
        ),
        ({"datasets": ["datasets/cpu.arff", "none/*.csv"]}, "key datasets[1]: no file matches"),
        ({"datasets": [{"path": "datasets/cpu.arff", "class": "cost"}]}, "no attribute 'cost'"),
        ({"learners": ["ZeroR", "LinearRegression -S 7"]}, "key learners[1]: selection (-S)"),
        ({"learners": [{"name": "LeastSquares", "grid": {"rige": [1]}}]}, "did you mean 'ridge'"),
        ({"learners": ["ZeroR", "LinearRegressionClassifier"]}, "predicts no dataset's kind"),
        ({"plugins": ["absent.py"]}, "key plugins[0]"),
        ({"results": "nowhere/r.csv"}, "key results"),
    ],
)
def test_a_mistake_names_its_key_before_any_work(cli, experiment, workdir, keys, told):
    experiment(**keys)
    assert told in cli("experiment e.toml").error
    assert not list(workdir.glob("r.*"))


def test_a_dry_run_lists_the_jobs_and_writes_nothing(cli, experiment, workdir):
    experiment(
        datasets=["datasets/iris.csv"], learners=[{"name": VIA, "grid": {"base.ridge": [1, 2]}}]
    )
    assert "-- -R 2.0    2  10 folds\n\n4 jobs" in cli("experiment e.toml --dry-run").out
    assert "no metric 'acuracy'" in cli("experiment e.toml --metric acuracy").error
    assert not list(workdir.glob("r.*"))


def test_paths_follow_the_file_and_namesakes_stay_apart(cli, experiment, write):
    text = (ROOT / "datasets/cpu.arff").read_text()
    write("study/a.arff", text)
    write("study/b.arff", text + "1,2,3,4,5,6,7\n")
    experiment("study/e.toml", datasets=["*.arff"], results="r.arff")
    for _ in range(2):  # The second time, the pattern would also match the results.
        assert cli("experiment study/e.toml").status == 0
    assert arfflin.load("study/r.arff").attributes[0].labels == ("cpu (a.arff)", "cpu (b.arff)")


def test_a_grid_summarises_each_fold_once(monkeypatch):
    calls, summarise = [], summary_fit.summarise
    monkeypatch.setattr(
        summary_fit, "summarise", lambda *given: calls.append(1) or summarise(*given)
    )
    grid = {"name": "LinearRegression", "grid": {"ridge": [0.1, 1, 10]}}
    results = arfflin.run_experiment(
        datasets=[dataset("cpu.arff")], learners=[grid], runs=2, jobs=1
    )
    assert (len(results), len(calls)) == (60, 20)


def test_a_class_from_a_script_runs_in_a_child():
    @arfflin.register
    class Local(type(arfflin.learner("LeastSquares"))):
        """Defined in no importable module."""

    results = arfflin.run_experiment(
        datasets=[dataset("cpu.arff")], learners=[Local(), "LeastSquares"], runs=1
    )
    local, built_in = results["Root_mean_squared_error"].to_numpy().reshape(2, -1)
    assert local.tolist() == built_in.tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.name
)
def test_the_examples_run(example, workdir):
    (workdir / "examples").mkdir()
    results = arfflin.run_experiment(shutil.copy(example, "examples"), runs=1, folds=2)
    assert results["Summary"].isna().all()
    assert "ZeroR" in str(arfflin.analyse(results))


@pytest.mark.slow
def test_learners_are_numbered_as_the_file_lists_them(cli, experiment):
    learners = ["OneR", "NaiveBayes", "ZeroR", *(f"IBk -K {k}" for k in range(2, 8))]
    experiment(datasets=["datasets/cpu.arff", "datasets/iris.arff"], learners=learners, runs=1)
    lines = cli("experiment e.toml --base 2").out.splitlines()
    assert "Differences from (2) NaiveBayes:" in lines
    # So many learners get a row each, where their names have room.
    assert any(line.startswith("(3) ZeroR") and "33.33 *" in line for line in lines)


def test_a_split_in_the_files_order_is_one_run():
    results = arfflin.run_experiment(
        datasets=[dataset("cpu.arff")],
        learners=["ZeroR", "LeastSquares"],
        split=66,
        preserve_order=True,
    )
    assert arfflin.analyse(results).to_pandas()["verdict"].tolist() == ["", ""]
