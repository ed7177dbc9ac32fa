"""`cut`, `ns` and conditions on new rows. The expected values are R's on the same file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import arfflin
from arfflin.formula.terms import plan_for

ROWS = Path(__file__).parents[1] / "recorded/formula-rows.csv"
DATA = arfflin.load(ROWS)


def fit(right):
    return arfflin.learner("LeastSquares", formula=f"y ~ {right}").fit(DATA)


@pytest.mark.parametrize(
    ("call", "labels"),
    [
        ("cut(a, 4)", "(1,3]|(3,5]|(5,7]|(7,9]"),
        (
            "cut(a * 1000, 3, right=FALSE, include.lowest=TRUE)",
            "[1e+03,3.67e+03)|[3.67e+03,6.33e+03)|[6.33e+03,9e+03]",
        ),
        ("cut(a, c(-Inf, 3, Inf))", "(-Inf,3]|(3, Inf]"),
        ("cut(a, c(0, 3, Inf), include.lowest=TRUE)", "[0,3]|(3,Inf]"),
        ("cut(1000 + a/10, 2)", "(1000.1,1000.5]|(1000.5,1000.9]"),
        ("cut(a * 1000, c(0, 2500, 10000), dig.lab=5)", "(0,2500]|(2500,10000]"),
        ('cut(a, 2, labels=c("low", "high"))', "low|high"),
    ],
)
def test_intervals_have_the_labels_of_r(call, labels):
    names = list(fit(f"{call} - 1").coefficients)
    assert names == [f"{call}={label}" for label in labels.split("|")]


def test_learned_intervals_take_in_what_lies_beyond_them():
    predicted = fit("cut(a, 4)").predict(pd.DataFrame({"a": [-50, 2, 8, 50]}))
    assert predicted[0] == predicted[1] < predicted[2] == predicted[3]


def test_a_natural_spline_goes_on_as_a_line():
    predicted = fit("ns(a, df=4)").predict(pd.DataFrame({"a": [-20, 0, 5, 30]}))
    assert_allclose(predicted, [-26.971811414, 0.366828173, 6.236276278, 52.794866747], rtol=1e-8)


@pytest.mark.parametrize(
    ("test", "truths"),
    [
        ("m > 0 & a > 0", [0, np.nan, 1]),
        ("m > 0 | a > 0", [np.nan, 1, 1]),
        ("!m > 0", [np.nan, np.nan, 0]),
        ("a > 0 | a < 0 & FALSE", [0, 1, 1]),
        ("h != 'u'", [np.nan, 0, 1]),
        ("h %in% c('u', 'v')", [0, 1, 1]),
        ("2 * h %in% 'v'", [0, 0, 2]),
        ("a * !flag", [-1, 0, 1]),
    ],
)
def test_logic_has_three_values_and_binds_as_in_r(test, truths):
    columns = {"a": [-1, 1, 1], "m": [None, None, 1], "h": [None, "u", "v"]}
    frame = pd.DataFrame(columns | {"flag": [False, True, False], "y": [1, 2, 3]})
    data = arfflin.Dataset.from_pandas(frame).with_target("y")
    assert_array_equal(plan_for(f"y ~ I({test})", data).variables[0].source.values(data), truths)


def test_a_condition_keeps_its_name_for_true():
    assert list(fit("I(a > 4) + I(f == 'q')").coefficients) == ["I(a > 4)", 'I(f == "q")']
    assert list(fit("I(a > 4):b").coefficients) == ["I(a > 4)=FALSE:b", "I(a > 4):b"]


@pytest.mark.parametrize("flags", ["", "--stream"])
def test_a_saved_model_reads_labels_in_another_order(flags, cli, workdir):
    right = 'ns(a, 3) + cut(b, 3) + I(f == "q"):c + cut(c * (g == "t"), c(-1, 4, Inf))'
    cli(f"run LeastSquares -t {ROWS} --formula 'y ~ {right}' -d m.json {flags}")
    rows = pd.read_csv(ROWS).sort_values(["f", "g"], ascending=False)
    rows.to_csv("new.csv", index=False)
    predicted = arfflin.load_model("m.json").predict(arfflin.load("new.csv"))
    assert_allclose(predicted, fit(right).predict(DATA)[rows.index])
