"""Notes say what happened, in a few lines."""

import numpy as np
import pandas as pd
import pytest

import arfflin
from arfflin.learners.linear.models.short_notes import dropped_notes


def test_a_note_says_how_many_columns_of_an_attribute_stay():
    dropped = {f"make={n}": "weak" for n in "abcde"} | {f"town={n}": "weak" for n in "abcd"}
    assert dropped_notes(dropped, ["make=f", "make=g", "age"]) == [
        "dropped 5 of the 7 columns of 'make' (2 stay), every column of 'town': weak"
    ]


def test_many_classes_and_columns_give_few_short_notes(cli):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(400, 40))).add_prefix(
        "a_measurement_with_a_long_name_"
    )
    frame.assign(kind=list("abcdefghij") * 40).to_csv("d.csv", index=False)
    notes = cli("run ClassificationViaRegression -W LinearRegression -t d.csv -no-cv").err
    assert "likewise for 9 more classes" in notes
    assert len(notes) < 800


def test_many_possible_identifiers_share_a_note():
    frame = pd.DataFrame({f"part{n}_key": np.arange(8) * 3 + n for n in range(9)})
    result = arfflin.evaluate("ZeroR --keep-identifiers", frame.assign(y=np.arange(8) / 3))
    [note] = [note for note in result.notes if "identifier" in note]
    assert "and 5 more look like identifiers" in note


def test_the_note_on_intervals_speaks_of_intervals(cli):
    cli("run LinearRegression -t datasets/cpu.arff -d m.json")
    notes = cli("predict -l m.json -T datasets/cpu.arff --interval 0.9").err
    assert notes.endswith("selected on the same rows, which makes them too narrow\n")


@pytest.mark.parametrize("flag", ["", "--stream"])
@pytest.mark.parametrize("other", ["MALE", "male.", "ｍａｌｅ"])
def test_labels_that_are_spelled_almost_alike(cli, write, other, flag):
    rows = f"male,yes,1.5\nfemale,Yes,2\n{other},no,4\n" * 4
    write("d.csv", f"sex,smokes,y\n{rows}")
    notes = cli(f"run LeastSquares -t d.csv -no-cv {flag}").err
    assert notes.count("different labels") == 1
    assert f"'male', '{other}' count as different labels of 'sex' (likewise in 'smokes')" in notes


def test_labels_that_really_differ_get_no_note():
    frame = pd.DataFrame({"g": ["a.b", "ab", "a", ".", ".."] * 4, "y": np.arange(20) / 3})
    assert not any("labels" in note for note in arfflin.evaluate("ZeroR", frame).notes)
