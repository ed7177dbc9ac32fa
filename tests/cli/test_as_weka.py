"""--as-weka counts wherever it stands, unless it is a value, and so does its variable."""

import re

import pytest

import arfflin
from arfflin.core.training import require_training

SHOP = (
    "revenue,cost,profit\n109,102,7\n145,141,4\n87,81,6\n120,117,3\n163,158,5\n98,90,8\n134,132,2\n"
)
IRIS = "datasets/iris.arff"
NESTED = "-t shop.csv -no-cv -W FilteredClassifier -- -F Center -W LinearRegression -- -S 0"


@pytest.fixture(autouse=True)
def _shop(write):
    write("shop.csv", SHOP)
    write("thirds.csv", "x,y\n0.00000012345,1\n0.00000033333,2\n0.0000009,4\n")


def printed(outcome):
    assert outcome.status == 0, outcome.err
    return re.sub(r"Time taken.*", "", outcome.out)


@pytest.mark.parametrize(
    "line",
    [
        "@ -- @ run @ LinearRegression @ -t shop.csv @ -no-cv @",
        "java @ -Xmx1g @ -cp weka.jar @ weka.Run @ -no-scan @ .LinearRegression -t shop.csv -- @",
        "@ weka.classifiers.Evaluation @ LinearRegression -t shop.csv @",
        "@ run FilteredClassifier -F Center -t shop.csv @ -W FilteredClassifier @ -- @ -F "
        "Center -W LinearRegression @ -- @ -S 0 @ -- @",
        "@ run @ InputMappedClassifier @ -t shop.csv -M @ -W LinearRegression -- @ -S 0 @",
        "@ filter @ Normalize @ -i shop.csv @",
        "@ weka.filters.unsupervised.attribute.Center @ -i thirds.csv @",
        "@ weka.core.converters.CSVLoader @ thirds.csv @",
        "@ weka.core.Instances @ randomize @ 1 thirds.csv @",
        "@ select @ InfoGainAttributeEval @ -i ids.csv @",
    ],
)
def test_every_place_and_the_variable_switch_the_command(cli, write, monkeypatch, line):
    write("ids.csv", "id,x,y\n" + "".join(f"{i},{i % 3},{'ab'[i > 14]}\n" for i in range(30)))
    parts, plain = line.split("@"), printed(cli(line.replace("@", "")))
    wanted = printed(cli(line.replace("@", "--as-weka")))
    assert wanted != plain
    for place in range(1, len(parts)):
        assert printed(cli("".join([*parts[:place], "--as-weka", *parts[place:]]))) == wanted
    monkeypatch.setenv("ARFFLIN_AS_WEKA", "1")
    assert printed(cli(line.replace("@", ""))) == wanted


def test_the_last_place_switches_the_outermost_wrapper(cli):
    printed(cli(f"run FilteredClassifier -F Center -d m.model {NESTED} --as-weka"))
    assert require_training(arfflin.load_model("m.model")).learner.as_weka


@pytest.mark.parametrize(
    "line",
    [
        f"info {IRIS}",
        f"convert {IRIS} -",
        "learners",
        "filters Add",
        "measures",
        "--version",
        "",
        "run --help",
        "run J48 --help",
        "filter",
        "completion bash",
        "weka.core.Version",
        "weka.core.Instances",
    ],
)
def test_a_command_without_a_use_for_it_goes_on(cli, line):
    wanted = printed(cli(line))
    assert printed(cli(f"--as-weka {line}")) == printed(cli(f"{line} --as-weka")) == wanted


def test_a_plugin_is_started_and_checked_with_it(cli):
    assert "wrote" in printed(cli("--as-weka plugin new mine"))
    assert printed(cli("plugin --as-weka check ZeroR")).startswith("ZeroR --as-weka: ")


def test_it_is_not_taken_where_it_is_a_value(cli, write):
    added = printed(cli("filter Add -N --as-weka -i thirds.csv"))
    assert "@attribute --as-weka" in added
    assert float(added.splitlines()[-1].split(",")[0]) == 9e-7  # Weka would round it.
    write("gaps.csv", "x,y\n1,\n2,3\n")
    assert "1,--as-weka" in printed(cli("weka.core.converters.CSVSaver -i gaps.csv -M --as-weka"))
    assert "turns this off" in cli("-cp --as-weka run LinearRegression -t shop.csv").err
    wrapper = arfflin.learner("Bagging -W Logistic -- --reference-class --as-weka")
    assert (wrapper.as_weka, wrapper.base.reference_class) == (False, "--as-weka")


@pytest.mark.parametrize("value", ["", "0", "false", "False"])
def test_the_variable_can_be_off(cli, monkeypatch, value):
    monkeypatch.setenv("ARFFLIN_AS_WEKA", value)
    assert "turns this off" in cli("run LinearRegression -t shop.csv").err


def test_python_ignores_the_variable(monkeypatch):
    monkeypatch.setenv("ARFFLIN_AS_WEKA", "1")
    assert not arfflin.evaluate("LinearRegression", arfflin.load("shop.csv")).learner.as_weka


@pytest.mark.parametrize("line", ["predict", "run", "weka.classifiers.functions.LinearRegression"])
def test_a_saved_model_predicts_as_it_was_saved(cli, monkeypatch, line):
    printed(cli("run LinearRegression -t shop.csv -d m.model"))
    wanted = printed(cli(line := f"{line} -l m.model -T shop.csv"))
    assert printed(cli(f"{line} --as-weka")) == wanted
    monkeypatch.setenv("ARFFLIN_AS_WEKA", "true")
    assert printed(outcome := cli(line)) == wanted
    assert "fitted without --as-weka, and predicts as it was saved" in outcome.err


@pytest.mark.slow
def test_an_experiment_keeps_the_two_modes_apart(cli, write, workdir, monkeypatch):
    plan = 'datasets = ["shop.csv"]\nlearners = ["LinearRegression"]\nruns = 2\nfolds = 3\n'

    def results(name, flags=""):
        write(f"{name}.toml", f'{plan}results = "{name}.csv"\n')
        printed(cli(f"experiment {name}.toml {flags}"))
        return (workdir / f"{name}.csv").read_text()

    plain, wanted = results("both"), results("flag", "--as-weka")
    assert plain != wanted
    monkeypatch.setenv("ARFFLIN_AS_WEKA", "1")
    assert results("both", "-j 2") == wanted
    monkeypatch.setenv("ARFFLIN_AS_WEKA", "0")
    assert results("both") == plain
