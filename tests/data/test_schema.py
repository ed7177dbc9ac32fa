"""A test file is matched to the training data by name."""

import pytest

TRAIN = """@relation r
@attribute size numeric
@attribute code {1,2,3}
@attribute kind {red,green}
@attribute price numeric
@data
1,1,red,3
2,2,green,7
3,3,red,8
4,1,green,12
5,2,red,11
7,3,green,20
"""


@pytest.fixture
def run_against(cli, write):
    write("train.arff", TRAIN)

    def run(name, text):
        return cli(f"run LeastSquares -t train.arff -T {write(name, text)} --format json")

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "PRICE,id,Kind,code,size\n7,1x,green,2,2\n8,2,red,3.0,3\n"),
        (
            "t.arff",
            "@attribute kind {green,red}\n@attribute price real\n@attribute code numeric\n"
            "@attribute size numeric\n@data\ngreen,7,2,2\nred,8,3,3\n",
        ),
    ],
)
def test_order_case_labels_and_format_do_not_matter(run_against, name, text):
    same = run_against("same.arff", TRAIN[: TRAIN.index("1,1")] + "2,2,green,7\n3,3,red,8\n")
    outcome = run_against(name, text)
    assert outcome.json["evaluations"] == same.json["evaluations"]
    assert "unseen" not in outcome.err


def test_an_unseen_label_counts_as_missing(run_against):
    unseen = run_against("t.csv", "size,code,kind,price\n2,2,blue,7\n")
    assert "labels unseen in training ('blue')" in unseen.err
    missing = run_against("u.csv", "size,code,kind,price\n2,2,?,7\n")
    assert unseen.json["evaluations"] == missing.json["evaluations"]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("sise,code,kind,price\n2,2,red,7\n", "'size', which this data lacks; did you mean 'sise'"),
        ("size,code,kind\n2,2,red\n", "no class column 'price'"),
        ("size,code,kind,price\nbig,2,red,7\n", "line 2, attribute 'size': 'big' is not a number"),
    ],
)
def test_what_cannot_be_matched_is_named(run_against, text, told):
    assert told in run_against("t.csv", text).error


def test_a_test_files_dates_follow_the_order_of_the_training_file(cli, write):
    write("train.csv", "day,y\n01/13/2024,13\n01/20/2024,20\n01/25/2024,25\n")
    write("test.csv", "day,y\n01/02/2024,2\n")
    document = cli("run LeastSquares -t train.csv -T test.csv --format json").json
    assert document["evaluations"]["test"]["mae"] == pytest.approx(0, abs=1e-6)


def test_the_advised_flag_works_for_the_test_file(cli, write):
    write("train.csv", "x,y\n1,2\n2,4\n3,7\n")
    write("test.csv", "x,y\n1,2\n3\n2,4\n")
    line = "run LeastSquares -t train.csv -T test.csv --format json"
    assert (flag := '--test-options "--skip-lines 3"') in cli(line).error
    assert cli(f"{line} {flag}").json["evaluations"]["test"]["instances"] == 2


def test_files_without_names_match_by_position(cli, write):
    write("d.csv", "9,1,2\n8,2,4\n5,3,6\n")
    document = cli("run LeastSquares -t d.csv -T d.csv --no-header --ignore 1 --format json").json
    assert document["evaluations"]["test"]["mae"] == pytest.approx(0, abs=1e-12)
