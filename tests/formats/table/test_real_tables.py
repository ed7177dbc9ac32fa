"""Odd cells, totals and headers as real tables have them, in every way that a table is read."""

import csv
import io
import zipfile

import numpy as np
import openpyxl
import pytest
from support import columns

import arfflin
from arfflin import DataError
from arfflin.formats import source
from arfflin.formats.table import split

HOUR = 3_600_000


def as_workbook(text):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        is_whole = [cell.isdigit() and cell == str(int(cell)) for cell in row]
        book.active.append([int(c) if whole else c for c, whole in zip(row, is_whole, strict=True)])
    book.save(saved)
    return saved.getvalue()


@pytest.fixture(params=["short", "bulk", "stream", "workbook"])
def read(request, write, monkeypatch):
    if request.param in ("bulk", "stream"):
        monkeypatch.setattr(split, "SHORT_BYTES", 0)
        monkeypatch.setattr(split, "END_LINES", 20)
        monkeypatch.setattr(source, "HEAD_BYTES", 3000)
        monkeypatch.setattr(source, "CHUNK_BYTES", 3000)

    def by_column(lines):
        text = "\n".join([*lines, ""])
        path = write("d", as_workbook(text) if request.param == "workbook" else text)
        if request.param != "stream":
            return columns(arfflin.load(path))
        with arfflin.stream(path) as stream:
            blocks = list(stream.map_blocks(columns))
        return {name: [cell for block in blocks for cell in block[name]] for name in blocks[0]}

    return by_column


@pytest.fixture
def among(read):
    """Read a column of 1,200 `usual` cells with some `odd` ones in its middle, and return those."""

    def odd_cells(usual, *odd):
        cells = [usual(n) for n in range(1200)]
        cells[600:600] = odd
        return read(["x,y", *(f"{cell},{n % 7}" for n, cell in enumerate(cells))])["x"][
            600 : 600 + len(odd)
        ]

    return odd_cells


def amount(n):
    return 1000 + 13 * n


def clock(n):
    return f"{n // 60}:{n % 60:02}:30"


def month(n):
    return f"{1900 + n // 12}-{n % 12 + 1:02}"


def timestamp(n):
    return f"2024-01-01 {n // 60:02}:{n % 60:02}:00"


@pytest.mark.parametrize(
    ("usual", "odd", "expected"),
    [
        (amount, ["*", "**", ":"], [None] * 3),
        (clock, ["--:--"], [None]),
        (month, ["*"], [None]),
        (amount, ["07"], [7]),
        (amount, ["1.5K", "2M", "3 million"], [1500, 2e6, 3e6]),
        (lambda n: f"{n:04}", ["12345"], ["12345"]),
        (lambda n: f"{n:04}", ["K1A 0B1"], ["K1A 0B1"]),
        (lambda n: 20_000 + n, ["20001-4410"], ["20001-4410"]),
        (lambda n: f"Rs. {amount(n)}", ["Rs.75"], [75]),
        (lambda n: f"HK${n}.5k", ["HK$2B"], [2e9]),
        (lambda n: f"{n} K", ["273 K"], [273]),
        (lambda n: f"{n + 1} Lakh", ["1.5 Crore"], [1.5e7]),
        (lambda n: f"{n % 90}{'MMMMMF'[n % 6]}", ["25M"], ["25M"]),
        (timestamp, ["1970-01-01 10", "1970-01-01T10"], [10 * HOUR] * 2),
        (timestamp, ["1970-01-01 5PM", "1/1/1970 12 a.m."], [17 * HOUR, 0]),
    ],
)
def test_odd_cells(among, usual, odd, expected):
    assert among(usual, *odd) == expected


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        (amount, [f"{n} - {n + 50}" for n in range(150)]),
        (amount, ["1200a"]),
        (lambda n: 20_000 + n, ["20000-30000"]),
        (clock, ["DNF"]),
        (clock, ["17"]),
        (month, ["soon"]),
        (timestamp, ["0000-01-01 00:00:00"]),
    ],
)
def test_a_stray_is_named_and_makes_no_labels(among, usual, odd):
    with pytest.raises(DataError, match=f"line 602, attribute 'x': '{odd[0]}' is not a"):
        among(usual, *odd)


@pytest.mark.parametrize(
    "cells", ["1M 3M 6M 12M", "12B 14B 15B", "0 * ** ***", "8:00 9:00 closed", "A1 A2 A3"]
)
def test_labels_that_resemble_numbers(read, cells):
    assert read(["x,y", *(f"{cell},1" for cell in cells.split())])["x"] == cells.split()


def sales(count, seed=0):
    return np.random.default_rng(seed).integers(100, 999, (count, 2))


def lines_of(numbers, first=0):
    return [f"shop {first + n},{a},{b}" for n, (a, b) in enumerate(numbers)]


@pytest.mark.parametrize("count", [4, 900])
@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize("total", ["Итого,{},{}", "Yhteensä,{},", "Total,{},{}"])
def test_a_total_is_known_by_its_sums(read, count, is_first, total):
    numbers = sales(count)
    rows = lines_of(numbers)
    rows.insert(0 if is_first else count, total.format(*numbers.sum(axis=0)))
    assert read(["shop,a,b", *rows])["a"] == numbers[:, 0].tolist()


def test_a_total_beside_a_rate_that_is_no_sum(read):
    numbers = sales(9)
    rows = [f"{line},{n + 2}.5" for n, line in enumerate(lines_of(numbers))]
    total = "Toplam,{},{},4.1".format(*numbers.sum(axis=0))
    assert len(read(["shop,a,b,rate", *rows, total])["a"]) == 9


@pytest.mark.parametrize(
    ("label", "sizes"),
    [("小计", [3, 5, 1, 4] * 30), ("Subtotal", [3, 5] * 60), ("Zone {} Total", [300, 400])],
)
def test_subtotals(read, label, sizes):
    groups, rows = [sales(size, seed) for seed, size in enumerate(sizes)], []
    for number, group in enumerate(groups):
        rows += lines_of(group, len(rows))
        rows.append("{},{},{}".format(label.format(number), *group.sum(axis=0)))
    rows.append("总计,{},{}".format(*np.vstack(groups).sum(axis=0)))
    assert read(["shop,a,b", *rows])["a"] == np.vstack(groups)[:, 0].tolist()


@pytest.mark.parametrize(
    "rows",
    [
        [f"step {n},{2**n}" for n in range(14)],
        [f"p{n},{n % 4 * 25}" for n in range(400)],
        ["a,0", "b,123", "c,246", "d,369"],
        ["a,100", "b,200", "c,300", "d,600"],
        ["Bob,30", "Ann,40", "Eve,20", "Max,30"],
        [f"{sex},{n}" for f, m in sales(9) for sex, n in [("f", f), ("m", m), ("both", f + m)]],
    ],
)
def test_rows_that_are_no_totals(read, rows):
    assert len(read(["name,x", *rows])["x"]) == len(rows)


def test_other_statistics_go_with_the_total_above_them(read):
    assert read(["n,x", "a,11", "b,23", "c,8", "Total,42", "Min,8", "Max,23"])["x"] == [11, 23, 8]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("town,born,born,died,died|town,f,m,f,m", "town|born f|born m|died f|died m"),
        ("town,born,,died,|,f,m,f,m", "town|born f|born m|died f|died m"),
        ("Census,,,,|,born,,died,|town,f,m,f,m", "town|born f|born m|died f|died m"),
        (",2020,2020,2021,2021|town,f,m,f,m", "town|2020 f|2020 m|2021 f|2021 m"),
        ("town,in,,out,|,2020,2021,2020,2021", "town|in 2020|in 2021|out 2020|out 2021"),
        (",A,,,|,x,,y,|town,f,m,f,m", "town|x f|x m|y f|y m"),
        (",born,,died,|town,a,b,c,d", "town|a|b|c|d"),
        ("town,a,b,c,d|,kg,kg,m,m", "town|a|b|c|d"),
    ],
)
def test_header_rows_join_where_one_is_not_enough(read, header, names):
    found = read([*header.split("|"), *(f"t{n},{n},{n % 3},7,{n % 5}" for n in range(90))])
    assert (list(found), len(found["town"])) == (names.split("|"), 90)


def test_a_second_header_above_columns_of_words(read):
    answers = [f"{n},{'tea' * (n % 2)},{'milk' * (n % 3 > 0)},north" for n in range(500, 590)]
    found = read(["id,Drinks?,,Home", ",tea,milk,Response", *answers])
    assert list(found) == ["id", "Drinks? tea", "Drinks? milk", "Home Response"]
    assert found["id"] == list(range(500, 590))


@pytest.mark.parametrize("read", ["short", "bulk", "stream"], indirect=True)
def test_rows_that_are_wholly_in_quotes(read):
    rows = [f'"{n},""Lee, A"",2"' if n % 2 else f"{n},Kim,3" for n in range(900)]
    assert read(["n,name,y", *rows])["name"] == ["Kim", "Lee, A"] * 450


@pytest.mark.parametrize(
    ("saved", "is_pending", "is_refused"),
    [((0, 0), True, True), ((0, 0), False, False), ((0, 4), True, False)],
)
def test_zeros_that_stand_in_for_formulas(write, saved, is_pending, is_refused):
    given, changed = zipfile.ZipFile(io.BytesIO(as_workbook("x,f\n0,=2*A2\n2,=2*A3"))), io.BytesIO()
    with zipfile.ZipFile(changed, "w") as archive:
        for name in given.namelist():
            text = given.read(name).decode().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
            for value in saved:
                text = text.replace("<v/>", f"<v>{value}</v>", 1)
            archive.writestr(name, text if is_pending else text.replace('fullCalcOnLoad="1"', ""))
    path = write("d.xlsx", changed.getvalue())
    if is_refused:
        with pytest.raises(DataError, match="line 2, attribute 'f': its formula has no saved"):
            arfflin.load(path)
    else:
        assert columns(arfflin.load(path))["f"] == list(saved)
