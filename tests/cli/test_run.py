import subprocess
import sys

import pytest

from arfflin.cli import filter, run
from arfflin.common.options import options_of
from arfflin.core.filter import FILTER_FLAGS
from arfflin.core.learner import RUN_FLAGS

CPU = "run LinearRegression -t datasets/cpu.arff"
HEADER = "@relation r\n@attribute x numeric\n@attribute y numeric\n@data\n"


def test_json_has_the_model_and_both_evaluations(cli):
    document = cli(f"{CPU} --format json").json
    assert list(document["model"]["coefficients"]) == ["MYCT", "MMIN", "MMAX", "CACH", "CHMAX"]
    assert document["model"]["intercept"] == pytest.approx(-56.075, abs=5e-5)
    tested = document["evaluations"]["cross_validation"]
    assert tested["rmse"] == pytest.approx(69.556, abs=5e-5)
    assert tested["mse"] == pytest.approx(tested["rmse"] ** 2)
    training = document["evaluations"]["training"]
    assert training["r2"] == pytest.approx(training["correlation"] ** 2)


def test_undefined_figures_are_null_in_json(cli):
    tested = cli("run ZeroR -t datasets/iris.arff --format json").json["evaluations"]["training"]
    assert tested["per_class"]["Iris-virginica"]["precision"] is None


def test_long_names_and_a_class_by_name_mean_the_same(cli):
    short = cli(f"{CPU} -c 3 -x 4 -s 9 -S 1 -R 2 --format json").json
    long = cli(
        "run LinearRegression --train datasets/cpu.arff --class mmax --folds=4 --seed 9 "
        "--selection 1 --ridge 2 --format json"
    ).json
    assert short == long
    assert short["data"]["class"] == "MMAX"


def test_flags_that_cannot_change_a_result_are_accepted(cli):
    harmless = "-use-qr -batch-size 50 -minimal -do-not-check-capabilities -output-debug-info"
    assert cli(f"{CPU} {harmless} --format json").json == cli(f"{CPU} --format json").json


def test_dropped_attributes_are_named_with_the_flag_that_keeps_them(cli, write):
    assert "dropped 'CHMIN'" in (err := cli(CPU).err)
    assert "-S 1 keeps it" in err
    rows = "".join(f"{x},{x + (x % 2) / 50},7,{x % 2 + x / 20}\n" for x in range(20))
    write("d.csv", "a,twin,flat,y\n" + rows)
    err = cli("run LinearRegression -t d.csv -S 1 --as-weka").err
    assert "'flat': constant" in err
    assert "collinear" in err
    assert "-C keeps it" in err


def test_a_coefficient_that_only_prints_as_zero_gets_a_note(cli, write):
    write("d.arff", HEADER + "".join(f"{x}e6,{2 * x + x % 2}\n" for x in range(12)))
    assert "'x' prints as 0 only through rounding" in cli("run LinearRegression -t d.arff").err


def test_few_rows_use_leave_one_out(cli, write):
    write("d.arff", HEADER + "0,5\n1,6\n2,1\n")
    outcome = cli("run ZeroR -t d.arff --format json")
    assert "leave-one-out" in outcome.err
    assert outcome.json["evaluations"]["cross_validation"]["mae"] == pytest.approx(3)


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("run LinearRegression -t datasets/cpus.arff", "no such file; did you mean 'cpu.arff'"),
        ("run LinearRegresion -t datasets/cpu.arff", "did you mean 'LinearRegression'"),
        ("run LinearRegression -t datasets/iris.arff", "use LinearRegressionClassifier"),
        ("run LinearRegressionClassifier -t datasets/cpu.arff", "use LinearRegression,"),
        ("run Sklearn -t datasets/iris.arff", "needs -E"),
        ("run LinearRegression", "give one with -t"),
        ("run -t datasets/cpu.arff", "name the learner"),
        ("run LinearRegression -t datasets", "cannot be read"),
        ("LinearRegression -t datasets/cpu.arff", "try `arfflin run LinearRegression`"),
        (f"{CPU} -x 210", "210 folds need at least 210 rows"),
        (f"{CPU} -x 1", "at least 2"),
        (f"{CPU} -S 3", "from 0 to 2"),
        (f"{CPU} -R much", "must be a number"),
        (f"{CPU} -c price", "no attribute 'price'"),
        (f"{CPU} -r", "-r (margin distributions) is not supported"),
        (f"{CPU} -Z", "no option -Z"),
        (f"{CPU} -p 9", "no attribute '9'"),
        (f"{CPU} -distribution", "needs -p"),
        (f"{CPU} -split-percentage 100", "between 0 and 100"),
        (f"{CPU} -split-percentage 50 -x 3", "choose one"),
        (f"{CPU} -classifications InMemory", "use PlainText, CSV"),
        (f"{CPU} -classifications 'CSV -file datasets/cpu.arff'", "also an input"),
    ],
)
def test_a_mistake_gets_one_line(cli, line, told):
    assert told in cli(line).error


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (HEADER, "no rows"),
        (HEADER + "1,2\nInfinity,3\n", "attribute 'x': data row 2 is infinite"),
        (HEADER + "1,?\n2,?\n", "no training row has both a class value"),
        (HEADER.replace("x numeric", "x string") + "a,1\n", "--ignore 'x'"),
    ],
)
def test_unusable_data_gets_one_line(cli, write, text, told):
    write("d.arff", text)
    assert told in cli("run LinearRegression -t d.arff").error


def test_control_characters_in_data_do_not_reach_the_terminal(cli, write):
    write("d.csv", "\x1b[2Jx,y\n1,2\n2,4\n3,7\n")
    for line in (
        "run LeastSquares -t d.csv",
        "run LeastSquares -t d.csv --format json",
        "info d.csv",
    ):
        outcome = cli(line)
        assert "[2Jx" in outcome.out
        assert "\x1b" not in outcome.out + outcome.err


def test_listed_predictions_defuse_formulas(cli, write):
    write("d.csv", "kind,y\n=A1,1\nb,2\n=A1,3\n")
    assert ",=A1" not in cli("run ZeroR -t d.csv -classifications 'CSV -p 1'").out


def test_help_and_the_list_of_learners(cli):
    assert "--keep-collinear" in cli("run LinearRegression --help").out
    assert "-split-percentage" in cli("run --help").out
    assert "LinearRegressionClassifier" in cli("learners").out
    assert "--degree" in cli("learners LeastSquares").out


@pytest.mark.parametrize(("command", "reserved"), [(run, RUN_FLAGS), (filter, FILTER_FLAGS)])
def test_every_flag_of_a_command_is_reserved_against_plugins(command, reserved):
    flags = {flag for kind in command.OPTIONS for spec in options_of(kind) for flag in spec.flags}
    assert flags | {"-h", "-help", "--help"} == reserved


@pytest.mark.slow
def test_standard_input_in_an_ascii_locale(workdir):
    done = subprocess.run(
        [sys.executable, "-m", "arfflin", "run", "LeastSquares", "-t", "-"],
        input="Výška,y\n1,2\n2,4\n3,7\n".encode(),
        capture_output=True,
        env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"},
        check=True,
    )
    assert "2.5    * Výška" in done.stdout.decode()
