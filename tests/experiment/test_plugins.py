"""Measures and resamplings in experiments, their directions, and pairs that are skipped."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_percentage_error
from sklearn.model_selection import KFold, PredefinedSplit, TimeSeriesSplit
from support import MAPE, QUANTILE, dataset

import arfflin

BOTH_KINDS = ["datasets/cpu.arff", "datasets/iris.arff"]
WINDOW = """
import numpy as np
from arfflin import Resampling, option, register


@register
class Window(Resampling):
    size: int = option("-N", "The rows to train on.", default=50)

    def split(self, rows, seed):
        for start in range(self.size, len(rows), self.size):
            yield np.arange(start - self.size, start), np.arange(start, len(rows))[: self.size]
"""
SHIFTED = MAPE.replace("MAPE", "Shifted").replace("return 100", "return self.by + 100")
SHIFTED = SHIFTED.replace("register\n\n", "option, register\n\n").replace(
    "= False\n", '= False\n    by: float = option("-B", "What to add.", default=0.0)\n'
)


def mapes_of_the_mean(pairs):
    y = dataset("cpu.arff").y
    return [
        100 * mean_absolute_percentage_error(y[test], np.full_like(y[test], y[train].mean()))
        for train, test in pairs
    ]


@pytest.mark.slow
@pytest.mark.parametrize("where", ["here", "cluster"])
def test_a_measure_and_a_resampling_from_files(cli, experiment, write, request, where):
    plugins = [write("mape.py", MAPE).name, write("window.py", WINDOW).name]
    experiment(
        datasets=BOTH_KINDS, plugins=plugins, measures=["MAPE"], resampling="Window -N 60", runs=1
    )
    flags = f"--scheduler {request.getfixturevalue('cluster').address}" if where != "here" else ""
    assert cli(f"experiment e.toml {flags}").status == 0
    results = pd.read_csv("r.csv")
    pairs = [(slice(end - 60, end), slice(end, end + 60)) for end in (60, 120, 180)]
    assert results["MAPE"].tolist() == pytest.approx(
        [*mapes_of_the_mean(pairs), np.nan, np.nan], nan_ok=True
    )
    assert results["Number_of_training_instances"].tolist() == [60] * 5
    assert results["Number_of_testing_instances"].tolist() == [60, 60, 29, 60, 30]


@pytest.mark.slow
def test_their_code_and_options_are_part_of_a_jobs_key(cli, experiment, write):
    def reruns(measure="Shifted", resampling="Window"):
        plugins = ["shifted.py", "window.py"]
        experiment(plugins=plugins, measures=[measure], resampling=resampling, runs=1)
        outcome = cli("experiment e.toml")
        assert outcome.status == 0, outcome.err
        return "already" not in outcome.err

    write("shifted.py", SHIFTED)
    write("window.py", WINDOW)
    assert [reruns(), reruns(), reruns(resampling="Window -N 9")] == [True, False, True]
    assert reruns(measure="Shifted -B 2")
    assert "Shifted -B 2.0 (lower" in cli("analyse r.csv --metric 'Shifted -B 2'").out
    for name, code in (("shifted.py", SHIFTED), ("window.py", WINDOW)):
        write(name, code + "# Edited.\n")
        assert reruns()


@pytest.mark.slow
def test_a_frame_a_splitter_and_a_class_from_a_notebook():
    class Percentage(arfflin.Measure):
        targets = {"numeric"}
        higher_is_better = False

        def score(self, predictions):
            return 100 * np.abs(predictions.predicted / predictions.actual - 1).mean()

    frame, splitter = dataset("cpu.arff").to_pandas(), TimeSeriesSplit(3, gap=5)
    results = arfflin.run_experiment(
        datasets=[frame], learners=["ZeroR"], measures=[Percentage], resampling=splitter, runs=1
    )
    pairs = list(splitter.split(frame))
    assert results["Percentage"].tolist() == pytest.approx(mapes_of_the_mean(pairs))
    assert results["Number_of_training_instances"].tolist() == [len(train) for train, _ in pairs]
    assert "Percentage (lower is better)" in str(arfflin.analyse(results, metric=Percentage))


@pytest.mark.slow
def test_a_splitter_without_a_seed_takes_the_number_of_the_run(write):
    arfflin.use_plugins(write("mape.py", MAPE))
    data, splitter = dataset("cpu.arff"), KFold(2, shuffle=True)
    results = arfflin.run_experiment(
        datasets=[data], learners=["ZeroR"], measures=["MAPE"], resampling=splitter, runs=2
    )
    pairs = [p for run in (1, 2) for p in KFold(2, shuffle=True, random_state=run).split(data.X)]
    assert results["MAPE"].tolist() == pytest.approx(mapes_of_the_mean(pairs))
    assert splitter.random_state is None


@pytest.mark.slow
def test_splitters_that_print_alike_are_told_apart(workdir):
    keys = {"datasets": [pd.DataFrame({"x": range(2000), "y": 1.0})], "runs": 1, "results": "r.csv"}
    for size in (10, 20):
        folds = np.full(2000, -1)
        folds[1000 : 1000 + size] = 0
        results = arfflin.run_experiment(
            learners=["ZeroR"], resampling=PredefinedSplit(folds), **keys
        )
        assert results["Number_of_testing_instances"].tolist() == [size]


def test_runs_that_repeat_their_folds_get_a_note(cli, experiment, write):
    experiment(plugins=[write("window.py", WINDOW).name], resampling="Window")
    assert "every run has the same split" in cli("experiment e.toml --dry-run").err
    experiment()
    assert cli("experiment e.toml --dry-run").err == ""


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--metric", "--measure"])
def test_a_flag_adds_a_measure(cli, experiment, write, flag):
    write("mape.py", MAPE)
    experiment(learners=["ZeroR", "LeastSquares"], runs=1)
    assert cli(f"experiment e.toml --plugin mape.py {flag} MAPE").status == 0
    found = cli("analyse r.csv --plugin mape.py --metric MAPE --format json").json["comparisons"]
    assert (found[1]["difference"] < 0, found[1]["verdict"]) == (True, "better")


@pytest.mark.parametrize(("path", "metric"), [("iris", "MAPE"), ("iris", "r2"), ("cpu", "auc")])
def test_a_metric_that_suits_no_dataset_is_refused(cli, experiment, write, workdir, path, metric):
    experiment(datasets=[f"datasets/{path}.arff"], plugins=[write("mape.py", MAPE).name])
    assert "scores no dataset's kind" in cli(f"experiment e.toml --metric {metric}").error
    assert not list(workdir.glob("r.*"))


def test_a_measure_cannot_take_another_column(cli, experiment, write):
    write(
        "m.py",
        MAPE.replace("MAPE", "Clashing").replace("= False", '= False\n    column = "Learner"'),
    )
    experiment(plugins=["m.py"], measures=["Clashing"])
    assert "the column Learner is taken" in cli("experiment e.toml").error


def with_column(name):
    keys = {"Key_Dataset": "d", "Key_Run": 1, "Key_Fold": [1, 2, 3] * 2, "Key_Scheme": [*"AAABBB"]}
    return pd.DataFrame(keys | {name: [1, 1.1, 0.9, 5, 5.2, 5.1]})


@pytest.mark.parametrize(
    ("column", "options", "verdict"),
    [
        ("Area_under_ROC", {"metric": "auc"}, "better"),
        ("SF_scheme_entropy", {"metric": "scheme_entropy"}, "worse"),
        ("Percent_incorrect", {}, "worse"),
        ("Log_loss", {}, "worse"),
        ("Lifetime", {"higher_is_better": True}, "better"),
        ("Regret", {"lower_is_better": True}, "worse"),
        ("Regret", {"higher_is_better": False}, "worse"),
    ],
)
def test_which_way_is_better(column, options, verdict):
    analysis = arfflin.analyse(with_column(column), **{"metric": column} | options)
    assert analysis.to_pandas()["verdict"][1] == verdict


def test_an_unknown_direction_is_asked_for(cli):
    with_column("Regret").to_csv("r.csv", index=False)
    line = "analyse r.csv --metric Regret"
    assert "give --lower-is-better or --higher-is-better" in cli(line).error
    assert "Regret (lower is better)" in cli(f"{line} --lower-is-better").out
    assert "choose one" in cli(f"{line} --lower-is-better --higher-is-better").error
    assert "need --metric" in cli("analyse r.csv --lower-is-better").error


@pytest.fixture
def picky(write):
    """A plugin file whose learner Picky refuses more than 200 rows."""
    refusal = """
    def require(self, data):
        if len(data) > 200:
            from arfflin import DataError
            raise DataError("too many rows")
"""
    return write("picky.py", QUANTILE.replace("Quantile", "Picky") + refusal).name


@pytest.mark.slow
def test_a_pair_that_is_refused_is_skipped_and_listed(cli, experiment, picky):
    small = {"path": "datasets/iris.arff", "class": "petalwidth"}
    experiment(datasets=["datasets/cpu.arff", small], learners=["Picky", "ZeroR"], plugins=[picky])
    listed = "kipped Picky on datasets/cpu.arff: too many rows"
    assert f"S{listed}\n\n6 jobs" in cli("experiment e.toml --dry-run").out
    outcome = cli("experiment e.toml")
    assert (outcome.status, f"s{listed}" in outcome.err) == (0, True)
    assert "(1) has no results on cpu." in outcome.out
    pairs = pd.read_csv("r.csv").groupby(["Key_Dataset", "Learner"]).size().to_dict()
    assert pairs == {("cpu", "ZeroR"): 20, ("iris", "Picky"): 20, ("iris", "ZeroR"): 20}
    for format in ("markdown", "latex", "html"):
        assert "has no results on cpu" in arfflin.analyse("r.csv").text(format)


def test_an_experiment_in_which_nothing_can_run_is_an_error(cli, experiment, picky):
    experiment(learners=["Picky"], plugins=[picky])
    assert (
        f"nothing can run: Picky on {Path('datasets/cpu.arff')}" in cli("experiment e.toml").error
    )
