"""Rows chosen by --where, and weighted by --weight-column."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import arfflin
from arfflin import DataError, UsageError
from arfflin.formats import source

TABLE = """day,kind,x,w,y
2024-01-30,<=50K,1,2,1
2024-01-31,>50K,2,1,2
2024-02-01,,3,1,3
2024-02-02,other,,3,4
2024-02-03,>50K,5,0.5,5
"""


@pytest.fixture(params=["csv", "arff", "parquet"])
def path(request, write):
    name = f"e.{request.param}"
    arfflin.save(arfflin.load(write("d.csv", TABLE)), name)
    return name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("kind=>50K", [2, 5]),
        ("kind=<=50K", [1]),
        ("kind != other", [1, 2, 5]),
        ("kind=other,>50K", [2, 4, 5]),
        ("kind=?", [3]),
        ("x!=?", [1, 2, 3, 5]),
        ("x!=2", [1, 3, 5]),
        ("x>=2", [2, 3, 5]),
        ("x=1,5", [1, 5]),
        ("day<2024-02", [1, 2]),
        (["day>2024-01-30", "x<5"], [2, 3]),
    ],
)
def test_conditions_choose_rows_also_by_an_ignored_column(where, rows, path):
    assert arfflin.load(path, where=where).y.tolist() == rows
    assert arfflin.load(path, where=where, ignore="day,kind,x").y.tolist() == rows


def test_a_label_that_is_ruled_out_is_gone(path):
    assert arfflin.load(path, where="kind!=<=50K").attributes[1].labels == (">50K", "other")


def test_a_table_is_read_as_if_it_had_no_other_rows(workdir, monkeypatch):
    monkeypatch.setattr(source, "HEAD_BYTES", 2000)
    monkeypatch.setattr(source, "CHUNK_BYTES", 2000)
    monkeypatch.setattr("arfflin.formats.table.split.SHORT_BYTES", 0)
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"t": range(3000), "k": random.choice(list("abcde"), 3000)})
    frame = frame.assign(k=frame.k.where(frame.t > 5, "early"), y=random.normal(size=3000).round(3))
    frame.to_csv("all.csv", index=False)
    frame[frame.t > 1500].to_csv("late.csv", index=False)
    wanted = arfflin.load("late.csv").fingerprint
    assert arfflin.load("all.csv", where="t>1500").fingerprint == wanted
    with arfflin.stream("all.csv", where="t>1500") as stream:
        assert len(stream.pieces) > 1 and stream.fingerprint == wanted


@pytest.mark.parametrize("more", ["", "--stream", "--ignore w"])
def test_weights_are_those_of_statsmodels(more, cli):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(size=(40, 3)), columns=["x", "y", "w"])
    frame.to_csv("d.csv", index=False)
    model = cli(f"run LeastSquares -t d.csv --weight-column w --format json {more}").json["model"]
    wanted = smf.wls("y ~ x", frame, weights=frame.w).fit().params
    assert model["coefficients"] == pytest.approx({"x": wanted["x"]})


def test_a_test_file_has_its_own_condition(write, cli):
    write("d.csv", TABLE)
    line = "run ZeroR -t d.csv -T d.csv --ignore day --where 'day<2024-02' --format json"
    found = cli(f"{line} --test-options '--where day>=2024-02'").json["evaluations"]["test"]
    assert (found["instances"], found["mae"]) == (3, 2.5)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"where": "x"}, UsageError, "COLUMN=VALUE"),
        ({"where": "xx=1"}, DataError, "no attribute 'xx'"),
        ({"where": "kind!=othr"}, DataError, "did you mean 'other'"),
        ({"where": "kind>other"}, DataError, "no order"),
        ({"where": "x>many"}, DataError, "a number"),
        ({"where": "day>soon"}, DataError, "a date"),
        ({"where": "x>9"}, DataError, "no row meets"),
        ({"weight_column": "x"}, DataError, "missing in 1 row"),
        ({"weight_column": "day"}, DataError, "dates cannot"),
        ({"weight_column": "w", "target": "w"}, DataError, "holds the weights"),
    ],
)
def test_refusals_name_the_cause(options, error, words, write):
    with pytest.raises(error, match=words):
        arfflin.load(write("d.csv", TABLE), **options)
