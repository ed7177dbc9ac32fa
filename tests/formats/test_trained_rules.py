"""New rows are read by the rules of a model's training file, whichever way they reach it."""

import csv
import io

import pandas as pd
import pytest

import arfflin

FIT = "run LeastSquares -no-cv -d m.json -t"


def predicted(cli, file="new.csv", flags=""):
    outcome = cli(f"predict -l m.json -T {file} {flags}")
    assert outcome.status == 0, outcome.err
    return [float(row[-1]) for row in list(csv.reader(io.StringIO(outcome.out)))[1:]]


def scored(cli, line):
    found = cli(f"{line} --format json").json["evaluations"]["test"]
    return found["instances"], found["mae"]


def table(cells, classes):
    pairs = zip(["x", *cells.split("|")], ["y", *classes], strict=True)
    return "".join(f"{x};{y}\n" for x, y in pairs)


@pytest.mark.parametrize(
    ("flags", "train", "classes", "new", "expected"),
    [
        ("--missing -999", "1|2|6|-999", [2, 4, 12, 6], "-999|-999.0|5", [6, 6, 10]),
        ("--missing gone", "1|2|6|gone", [2, 4, 12, 6], "gone|5", [6, 10]),
        ("--not-missing NA", "EU|NA|EU|NA|EU", [1, 5, 1, 5, 1], "NA|EU", [5, 1]),
        ("--decimal ,", "1|2|4", [2, 4, 8], "1,500|2,500", [3, 5]),
        ("", "1:00:00|45:00|30:00", [60, 45, 30], "45:00|20:00", [45, 20]),
        ("", "1:00:00|0:45:00|0:30:00", [60, 45, 30], "45:00", [45]),
        ("", "8:00|9:00|14:00", [8, 9, 14], "10:00|11:30:00", [10, 11.5]),
        ("", "1 million|500 K|2 million", [10, 5, 20], "700 K", [7]),
        ("--nominal x", "7%|8%|7%|8%", [1, 3, 1, 3], "8%", [3]),
        ("--numeric x", "001|002|004", [2, 4, 8], "003", [6]),
        ("--date-format yyyy-dd-MM", "2024-01-03|2024-02-03|2024-04-03", [1, 2, 4],
         "2024-05-03", [5]),
        ("--date-order ymd", "21/03/01|21/03/02|21/03/04", [1, 2, 4], "21/03/05", [5]),
        ("--date-order mdy", "2021-03-01|2021-03-02|2021-03-04", [1, 2, 4], "03/05/2021", [5]),
    ],
)  # fmt: skip
@pytest.mark.parametrize("how", ["", "--stream"])
def test_every_way_to_predict_agrees(cli, write, how, flags, train, classes, new, expected):
    write("train.csv", table(train, classes))
    write("new.csv", table(new, expected))
    exact = (len(expected), pytest.approx(0, abs=1e-4))
    assert scored(cli, f"{FIT} train.csv -T new.csv {flags} {how}") == exact
    assert scored(cli, f"run -l m.json -T new.csv {how}") == exact
    assert predicted(cli, flags=how) == pytest.approx(expected)
    model = arfflin.load_model("m.json")
    assert model.predict(arfflin.load("new.csv", like=model)) == pytest.approx(expected)


@pytest.mark.parametrize("how", ["", "--stream"])
@pytest.mark.parametrize("suffix", ["csv", "arff", "parquet", "xlsx"])
def test_a_mark_holds_in_every_format(cli, workdir, suffix, how):
    def save(name, x, y):
        frame = pd.DataFrame({"x": x, "y": y})
        if suffix == "xlsx":
            frame.to_excel(f"{name}.xlsx", index=False)
        else:
            arfflin.save(frame, f"{name}.{suffix}")
        return frame

    save("train", [1, 2, 6, -999], [2, 4, 12, 6])
    frame = save("new", [-999, 5, 1], [6, 10, -999])
    assert cli(f"{FIT} train.{suffix} --missing -999 {how}").status == 0
    assert predicted(cli, f"new.{suffix}", how) == pytest.approx([6, 10, 2])
    assert scored(cli, f"run -l m.json -T new.{suffix} {how}") == (2, pytest.approx(0, abs=1e-9))
    model = arfflin.load_model("m.json")
    for rows in (frame, arfflin.load(f"new.{suffix}")):
        assert model.predict(rows).tolist() == pytest.approx([6, 10, 2])


@pytest.mark.parametrize("inner", ["-F Center -W LeastSquares", "-F Normalize -W LeastSquares"])
def test_a_value_that_a_filter_turns_into_the_mark_is_no_mark(cli, write, inner):
    write("train.csv", table("1|2|6|0", [2, 4, 12, 6]))
    write("new.csv", "x\n0\n1\n3\n")
    assert (
        cli(f"run FilteredClassifier -no-cv -d m.json -t train.csv --missing 0 {inner}").status == 0
    )
    assert predicted(cli) == pytest.approx([6, 2, 6])


def test_a_mark_in_a_class_of_whole_numbers_is_no_label(cli, write):
    write("train.csv", table("1|2|3|7|8|9|5", [0, 0, 0, 1, 1, 1, -9]))
    write("new.csv", table("1|9|5", [0, 1, -9]))
    assert cli("run IBk -no-cv -d m.json -t train.csv --nominal y --missing -9").status == 0
    assert scored(cli, "run -l m.json -T new.csv")[0] == 2
    assert cli("run NaiveBayes -no-cv -d m.json -t train.csv --missing -9").status == 0
    assert scored(cli, "run -l m.json -T new.csv")[0] == 2


def test_minutes_in_rows_that_were_loaded_alone(write):
    train = arfflin.load(write("train.csv", table("1:00:00|45:00|30:00", [60, 45, 30])))
    model = arfflin.learner("LeastSquares").fit(train)
    assert model.predict(arfflin.load(write("new.csv", "x\n45:00\n"))) == pytest.approx([45])


def test_na_in_free_text_is_missing_as_in_training(write):
    train = arfflin.load(write("train.csv", "t,y\nNA,1\nsome words,2\n"), string="t")
    new = arfflin.load(write("new.csv", "t\nNA\nmore\n"), like=train)
    assert arfflin.data.schema.Schema.of(train).apply(new).cells("t").tolist() == [None, "more"]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("name,x|Bob,30|Ann,40|Eve,20|Max,30", [30, 40, 20, 30]),
        ("name,x|Bob,30|Ann,41|Eve,20|Total,91", [30, 41, 20, 91]),
        ("name,x|Ida,911|Bob,300|Ann,411|Eve,200", [911, 300, 411, 200]),
        ("name,x|Bob,30|Ann,40|Min,20|Max,30", [30, 40, 20, 30]),
        ("name,x|Bob,30|Note: new,40||Ann Lee,", [30, 40, 3]),
        ("x,name|30,Bob|40,Ann|Source: the register", [30, 40]),
        ("x,n|30,11|40,12|20,14|Total,37", [30, 40, 20]),
    ],
)
@pytest.mark.parametrize("how", ["", "--stream"])
def test_every_row_that_can_be_read_is_predicted(cli, write, how, rows, expected):
    write("train.csv", table("1|2|6", [1, 2, 6]))
    write("new.csv", rows.replace("|", "\n"))
    assert cli(f"{FIT} train.csv").status == 0
    assert predicted(cli, flags=how) == pytest.approx(expected)


def test_a_scored_file_loses_its_total(cli, write):
    write("d.csv", "name,x,y\na,11,22\nb,20,40\nc,6,12\nTotal,37,74\n")
    assert scored(cli, f"{FIT} d.csv --ignore name -T d.csv")[0] == 3


def test_a_model_that_knows_one_header_row_reads_a_file_with_two(cli, write):
    rows = [f"t{n},{n},{n * n},{n % 2},{n}" for n in range(7)]
    write("d.csv", "\n".join(["town,born,born,died,died", "town,f,m,f,m", *rows]))
    assert cli(f"{FIT} d.csv --skip-lines 2 --ignore town").status == 0
    assert predicted(cli, "d.csv") == pytest.approx(range(7), abs=1e-9)
