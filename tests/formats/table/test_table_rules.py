"""The rules that decide a table's layout and types, whatever its length and order."""

import datetime
import io

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import columns

import arfflin
from arfflin import DataError, Kind
from arfflin.formats import source
from arfflin.formats.table import split


def moment(text):
    return datetime.datetime.fromisoformat(text).replace(tzinfo=datetime.UTC).timestamp() * 1000


@pytest.fixture
def load(write):
    return lambda text, **options: arfflin.load(write("d.csv", text), **options)


@pytest.fixture
def column(load):
    def read(cells, **options):
        text = "x,y\n" + "".join(f"{cell},{n}.5\n" for n, cell in enumerate(cells.split("|")))
        return columns(load(text, **options))["x"]

    return read


@pytest.fixture
def in_bulk(monkeypatch):
    monkeypatch.setattr(split, "SHORT_BYTES", 0)
    monkeypatch.setattr(split, "END_LINES", 20)
    monkeypatch.setattr(source, "HEAD_BYTES", 4000)
    monkeypatch.setattr(source, "CHUNK_BYTES", 4000)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ("red|NA|blue|None|-", ["red", None, "blue", "None", "-"]),
        ("1|None|-|2.5|—", [1, None, None, 2.5, None]),
        ("'a b'|'c'|?", ["a b", "c", None]),
        ("'tis|dogs'|'x'", ["'tis", "dogs'", "'x'"]),
        ("00501|10001|07030", ["00501", "10001", "07030"]),
        ("9007199254740993|9007199254740992", ["9007199254740993", "9007199254740992"]),
        ("9007199254740992|0|10", [2**53, 0, 10]),
        ("50-|55-|60-", ["50-", "55-", "60-"]),
        ("12.50-|3.25", [-12.5, 3.25]),
        ("7%|12.5%|0|-110%", [0.07, 0.125, 0, -1.1]),
        ("08:30|23:59|12:00 AM", [30_600, 86_340, 0]),
        ("1:02:03|26:00:00|2 days 00:00:01", [3723, 93_600, 172_801]),
        ("inf|1|-Infinity", [np.inf, 1, -np.inf]),
        ("2010-11|2011-12", ["2010-11", "2011-12"]),
    ],
)
def test_cells(column, cells, expected):
    assert column(cells) == expected


def test_numbered_things_with_a_lettered_one_are_labels(column):
    cells = [*map(str, range(100, 160)), "136A"]
    assert column("|".join(cells)) == cells


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        ("2021-01|2021-02", "2021-01-01 2021-02-01"),
        ("Jan-91|Dec-99|Feb-02", "1991-01-01 1999-12-01 2002-02-01"),
        ("25/11/31|29/10/63|13/01/45", "1931-11-25 1963-10-29 1945-01-13"),
        ("01/01/2020|01/02/2020|01/03/2020|01/01/2021", None),
        ("11/01/2020|12/01/2020|01/01/2021", "2020-11-01 2020-12-01 2021-01-01"),
        ("01/11/2020|01/12/2020|01/01/2021", "2020-11-01 2020-12-01 2021-01-01"),
    ],
)
def test_dates(column, cells, days):
    if days is None:
        with pytest.raises(DataError, match="date_order="):
            column(cells)
    else:
        assert column(cells) == list(map(moment, days.split()))


def test_flags_override_the_rules(column, load):
    assert column("EU|NA|AS", not_missing="NA") == ["EU", "NA", "AS"]
    assert column("1.5|NA|2", not_missing="NA") == column("1.5|?|2")
    assert column("007|010", numeric="x") == [7, 10]
    assert column("7%|8%", nominal="x") == ["7%", "8%"]
    assert column("2021-01|2021-02", nominal="x") == ["2021-01", "2021-02"]
    assert load("1,2\n3,4\n5,7\n", header_line=1).names == ("1", "2")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,virginica\n", ("att1", "att2", "att3"), 3),
        ("x,s,p\nx,y,e\nb,s,e\nx,s,p\nb,y,p\n", ("att1", "att2", "att3"), 5),
        ("a b\n0 1 2\n1 3 5\n2 4 9\n", ("a", "b"), 3),
        ("a b\nFiat 1 2\nAudi 3 5\nOpel 4 9\n", ("a", "b"), 3),
        ("a b c\n1 2\t3\n4 5 6\n7 8 0\n", ("a", "b", "c"), 3),
        ("mass,height\nbody,standing\n70,180\n80,175\n", ("mass", "height"), 2),
        ("colour,y\n#ff0000,1\n#00ff00,2\n", ("colour", "y"), 2),
    ],
)
def test_layouts(load, text, names, rows):
    data = load(text)
    assert (data.names, len(data)) == (names, rows)


def test_the_remedy_for_a_second_header_works(load):
    text = "name,mass\nfirst,body\n" + "".join(f"p{n},{n}.5\n" for n in range(9))
    with pytest.raises(DataError, match="skip_lines='2'"):
        load(text)
    assert len(load(text, skip_lines="2")) == 9


CELLS = {
    "whole": (["1", "20", "-3", "", "400"], Kind.NUMERIC),
    "real": (["1", "2.5", "1e3", "NA", "inf"], Kind.NUMERIC),
    "code": (["100", "200", "007"], Kind.NOMINAL),
    "long": (["1", "20", "9007199254740993"], Kind.NOMINAL),
    "counts": (["2", "4", "more"], Kind.NOMINAL),
    "dashes": (["2", "4.5", "-", "None"], Kind.NUMERIC),
    "share": (["0", "7%", "12.5%"], Kind.NUMERIC),
    "day": (["2021-03-04", "2021-03-05 10:00:00", "", "6 Mar 2021"], Kind.DATE),
    "word": (["NA", "red", "'tis", "total"], Kind.NOMINAL),
}


@pytest.mark.slow
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2**32), st.sampled_from([0, 10, 300]), st.integers(0, 2))
def test_types_do_not_depend_on_the_order_or_number_of_rows(write, in_bulk, seed, repeats, usual):
    rows = [",".join(cells[n % len(cells)] for cells, _ in CELLS.values()) + "\n" for n in range(5)]
    header = ",".join(CELLS) + "\n"
    plain = columns(arfflin.load(write("plain.csv", header + "".join(rows))))
    order = np.random.default_rng(seed).permutation([*range(5), *[usual] * repeats])
    path = write("d.csv", header + "".join(rows[n] for n in order))
    with arfflin.stream(path) as stream:
        blocks = list(stream.map_blocks(lambda block: block))
    for data in ([arfflin.load(path)], blocks):
        assert [a.kind for a in data[0].attributes] == [kind for _, kind in CELLS.values()]
        for name, cells in plain.items():
            found = [cell for block in data for cell in columns(block)[name]]
            assert found == [cells[n] for n in order]


@pytest.mark.parametrize("cell", ["inf", "nan(1)", "0x1F", "1_000", "+5", " 7 ", "1e999", "007"])
def test_a_cell_reads_alike_in_a_short_file_and_deep_in_a_long_one(load, in_bulk, cell):
    def outcome(repeats):
        plain = "".join(f"{n},1\n" for n in range(100, 140)) * repeats
        try:
            return columns(load(f"x,y\n{plain}{cell},1\n{plain}"))["x"][40 * repeats]
        except DataError as error:
            return error.cause

    assert outcome(1) == outcome(50)


def test_a_letter_across_the_end_of_the_first_block(load):
    start = "y,c\n" + "1,tea\n" * 174_000
    start += "1," + "a" * (source.HEAD_BYTES - len(start) - 9) + "\n"
    assert (start + "2,café").encode().index(b"\xc3") == source.HEAD_BYTES - 1
    assert load(start + "2,café\n").attributes[1].labels[-1] == "café"


@pytest.mark.parametrize("flag", ["", "--stream"])
def test_a_test_file_has_the_code_page_and_decimal_mark_of_training(cli, write, flag):
    rows = ["Genève;1,5;15", "Zürich;2,5;125", "Genève;3,25;32,5", "Zürich;1;110", "Genève;2;20"]
    write("train.csv", "\n".join(["town;x;y", *rows]).encode("cp1252"))
    write("test.csv", "town;x\nGenève;1,250\n".encode("cp1252"))
    assert (
        cli(f"run LeastSquares -t train.csv --encoding cp1252 -no-cv -d m.json {flag}").status == 0
    )
    outcome = cli(f"predict -l m.json -T test.csv {flag}")
    town, _, predicted = outcome.out.splitlines()[1].split(",")
    assert (town, float(predicted)) == ("Genève", pytest.approx(12.5))


def workbook(write, fill):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    fill(book)
    book.save(saved)
    return write("d.xlsx", saved.getvalue())


def test_the_largest_sheet_with_merged_cells_and_times(write):
    def fill(book):
        for row in [["key", "meaning"], ["g", "group"]]:
            book.active.append(row)
        sheet = book.create_sheet("Data")
        sheet.append(["g", "at", "took"])
        for group, hour in [("a", 1), (None, 2), ("b", 3)]:
            sheet.append([group, datetime.time(hour), datetime.timedelta(hours=12 * hour)])
        sheet.merge_cells("A2:A3")

    assert columns(arfflin.load(workbook(write, fill))) == {
        "g": ["a", "a", "b"],
        "at": [3600, 7200, 10_800],
        "took": [43_200, 86_400, 129_600],
    }


def test_formulas_without_saved_values_are_named(write):
    def fill(book):
        for row in [["x", "twice", "y"], [1, "=2*A2", 5], [2, "=2*A3", 7]]:
            book.active.append(row)

    path = workbook(write, fill)
    with pytest.raises(DataError, match="line 2, attribute 'twice': its formula has no saved"):
        arfflin.load(path)
    assert columns(arfflin.load(path, ignore="twice")) == {"x": [1, 2], "y": [5, 7]}


def test_dashes_below_the_names_are_units(load):
    data = load("x,kind,y\n-,,-\n1,a,2\n3,b,5\n4,a,7\n")
    assert data.y.tolist() == [2, 5, 7]


def test_the_line_that_names_pandas_index_is_no_row(load):
    data = load(",,x,y\n,,mean,mean\nzone,kind,,\nn,a,1.5,2\nn,b,2.5,4\ns,a,3.5,7\n")
    assert data.names == ("zone", "kind", "x", "y")
    assert data.y.tolist() == [2, 4, 7]


def test_a_pivot_tables_margin_is_no_row(load):
    data = load("zone,f,m,All\nn,1.5,2.5,2.1\ns,3.5,7.5,4.3\nw,1,9,8.2\nAll,2.4,6.1,4.4\n")
    assert data.y.tolist() == [2.1, 4.3, 8.2]


def test_an_accountants_dash_is_zero(column):
    assert column("$2.50| $-   |$(1.00)") == [2.5, 0, -1]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["", "--stream"])
def test_na_in_nearly_every_row_is_a_label_to_a_learner(how, write, cli):
    rows = ["NA,NA,1", "NA,a,3"] * 19 + ["big,b,20", "small,a,10"]
    write("d.csv", "\n".join(["pool,kind,y", *rows]))
    assert arfflin.load("d.csv").has_missing.tolist() == [True, True, False]
    line = f"run LeastSquares -t d.csv --ignore kind --format json {how}"
    found = cli(f"{line} -d m.json").json
    assert found["model"]["coefficients"] == pytest.approx({"pool=small": -10, "pool=NA": -18})
    assert any("--missing 'NA'" in note for note in found["notes"])
    assert list(cli(f"{line} --missing NA").json["model"]["coefficients"]) == ["pool=small"]
    write("new.csv", "pool\nNA\nNA\n")
    assert float(cli("predict -l m.json -T new.csv").out.split(",")[-1]) == pytest.approx(2)
    assert "kind=NA" not in cli(f"run LeastSquares -t d.csv {how}").out
