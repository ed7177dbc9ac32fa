"""Rows that are unlike the training rows: in their class, their labels or their numbers."""

import io

import numpy as np
import pandas as pd
import pytest
from support import dataset

import arfflin

TRAIN = "x,kind\n" + "".join(f"{x},{'ab'[x > 5]}\n" for x in range(12))
TEST = "x,kind\n0,a\n11,b\n1,c\n2,c\n9,d\n10,c\n"


@pytest.mark.parametrize("words", ["-t train.csv", "-t train.csv --stream", "-l m.json"])
def test_rows_of_a_class_that_training_lacked_are_errors(cli, write, words):
    write("train.csv", TRAIN), write("test.csv", TEST)
    cli("run LinearRegressionClassifier -t train.csv -d m.json")
    line = f"run LinearRegressionClassifier {words} -T test.csv -m '[0 1; 5 0]' --format json"
    outcome = cli(line)
    found = outcome.json["evaluations"]["test"]
    assert (found["labels"], found["accuracy"]) == ([*"abcd"], pytest.approx(2 / 6))
    assert found["total_cost"] == 4 * 5
    assert "('c', 'd'); they count as errors in 4 rows" in outcome.err


@pytest.mark.slow
@pytest.mark.parametrize("words", ["-p 1", "--importance", "-k", "--html page.html"])
def test_every_output_takes_such_rows(cli, write, words):
    write("train.csv", TRAIN), write("test.csv", TEST)
    outcome = cli(f"run J48 -t train.csv -T test.csv {words}")
    assert outcome.status == 0
    assert "3:c" in outcome.out or "Incorrectly Classified Instances         4 " in outcome.out


@pytest.mark.parametrize("flags", ["", "--stream"])
def test_one_note_counts_each_kind_of_strange_row(cli, write, flags):
    write("train.csv", "x,town,y\n" + "".join(f"{x},{'pq'[x % 2]},{x * x}\n" for x in range(11)))
    write("new.csv", "town,x\np,3\np,14\nq,\nr,5\n,2\np,-999\nq,16\n")
    cli("run LeastSquares -t train.csv -d m.json")
    outcome = cli(f"predict -l m.json -T new.csv {flags}")
    assert len(outcome.out.splitlines()) == 8
    assert outcome.err == (
        "note: new.csv: predicted 2 rows with a missing value (first in data row 3: 'x'); "
        "1 row with a label unseen in training, which counts as missing (data row 4: 'town' is "
        "'r'); 2 rows with a value far outside the training range (first in data row 6: 'x' is "
        "-999)\n"
    )
    assert cli("predict -l m.json -T train.csv").err == ""


@pytest.mark.parametrize(
    "words",
    ["LeastSquares --formula 'y ~ bs(x, df=4)'", "FilteredClassifier -F Splines -W LeastSquares"],
)
def test_a_spline_has_no_interval_beyond_its_range(cli, write, words):
    write("train.csv", "x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(30)))
    write("new.csv", "x\n-1\n0\n15\n29\n30\n")
    cli(f"run {words} -t train.csv -d m.json")
    outcome = cli("predict -l m.json -T new.csv --interval 0.9")
    found = pd.read_csv(io.StringIO(outcome.out), na_values="?")
    assert found.predicted.notna().all()
    assert found.prediction_upper.isna().tolist() == [True, False, False, False, True]
    assert "beyond the knots" in outcome.err


def test_a_gap_in_one_row_does_not_hide_why_another_has_no_interval(cli, write):
    write("train.csv", "x,y\n" + "".join(f"{x},{x * x % 7}\n" for x in range(30)))
    write("new.csv", "x\n?\n99\n")
    cli("run LeastSquares --formula 'y ~ bs(x, df=4)' -t train.csv -d m.json")
    notes = cli("predict -l m.json -T new.csv --interval 0.9").err
    assert "lack a value" in notes
    assert "beyond the knots" in notes


@pytest.mark.parametrize("base", ["LeastSquares", "IBk"])
@pytest.mark.parametrize(
    "filters",
    [
        "-F 'Remove -R id'",
        "-F RemoveUseless",
        "-F Standardize -F 'Remove -R 1'",
        "-F 'MultiFilter -F \"Remove -R 1\" -F Standardize'",
    ],
)
def test_new_rows_need_no_identifier_that_a_filter_removes(cli, write, filters, base):
    write("train.csv", "id,x,y\n" + "".join(f"P{x},{x * 7 % 60},{x * 7 % 60}\n" for x in range(60)))
    write("new.csv", "x\n3\n40\n")
    cli(f"run FilteredClassifier -t train.csv -d m.json {filters} -W {base}")
    found = pd.read_csv(io.StringIO(cli("predict -l m.json -T new.csv").out))
    assert found.predicted.tolist() == pytest.approx([3, 40])


def test_a_formula_and_a_group_go_through_stacking():
    data = dataset("cpu.arff")
    learner = "Stacking -B IBk -M LeastSquares"
    result = arfflin.evaluate(learner, data, formula="class ~ MMAX", group="MMIN", folds=3)
    alone = result.model.predict(pd.DataFrame({"MMAX": data.column("MMAX")}))
    assert np.array_equal(alone, result.model.predict(data))


def test_a_class_label_that_training_marked_as_missing_is_no_unseen_class(cli, write):
    header = "@relation r\n@attribute x real\n@attribute kind {a,b,none}\n@data\n"
    write("train.csv", TRAIN + "3,none\n"), write("test.arff", header + "0,a\n11,b\n4,none\n")
    cli("run J48 -t train.csv --missing none -d m.json")
    found = cli("run -l m.json -T test.arff --format json").json["evaluations"]["test"]
    assert (found["instances"], found["unlabelled_instances"], found["accuracy"]) == (2, 1, 1)
