"""CSV files and workbooks as people save them."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import columns

import arfflin
from arfflin import DataError, Kind

CLEAN = "město,area,price\nPlzeň,50.5,1200\nBrno,61.25,-1500\nPlzeň,70,2100\n"
TABLE = {
    "město": ["Plzeň", "Brno", "Plzeň"],
    "area": [50.5, 61.25, 70],
    "price": [1200, -1500, 2100],
}
DAY = 86_400_000


@pytest.fixture
def load(write):
    return lambda text, **options: arfflin.load(write("d.csv", text), **options)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "  "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\nBrno", "\n,,\n\n  \nBrno"),
        CLEAN.replace("\nBrno", "\n# checked\nměsto,area,price\nBrno"),
        CLEAN.replace("1200", '"1,200.00"').replace("-1500", '"(1,500.00)"'),
        CLEAN.replace("1200", "$1200").replace("-1500", "−$1 500"),
        CLEAN.replace(".5,", ".5 m²,").replace("25,", "25 m²,").replace("70,", "70 m²,"),
        CLEAN.replace("price\n", "price\n,m2,Kč\n"),
        "\ufeff" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Flats for sale, 2024\n\n" + CLEAN,
        "Report,,\nDate,2024-05-01,\n,,\n" + CLEAN,
        "Author,someone\nSite,north\n" + CLEAN,
        CLEAN + "Total,181.75,1800\n",
        CLEAN + "Mean,60.58,600\nMax,70,2100\n\nSource: the land registry\n",
        ",město,area,price\n0,Plzeň,50.5,1200\n1,Brno,61.25,-1500\n2,Plzeň,70,2100\n",
        '"město","area","price"\n"1","Plzeň",50.5,1200\n"2","Brno",61.25,-1500\n"3","Plzeň",70,2100\n',
    ],
)
def test_the_same_table_saved_in_other_ways(load, text):
    assert columns(load(text)) == TABLE


@pytest.mark.parametrize(
    ("encoding", "options"), [("utf-16", {}), ("cp1250", {"encoding": "cp1250"})]
)
def test_encodings(load, encoding, options):
    assert columns(load(CLEAN.encode(encoding), **options)) == TABLE


def test_missing_marks_depend_on_the_column(load):
    data = load("n,t\n1,None\nNA,12F\n#DIV/0!,NA\n?,\nn/a,3D\n")
    assert columns(data) == {
        "n": [1, None, None, None, None],
        "t": ["None", "12F", "NA", None, "3D"],
    }


@pytest.mark.parametrize(
    ("cells", "options", "days"),
    [
        (["1970-01-02", "1970-02-01T12:00:00Z"], {}, [1, 31.5]),
        (["02/01/1970", "13/01/1970"], {}, [1, 12]),
        (["01/02/1970", "1/13/1970 6:00 PM"], {}, [1, 12.75]),
        (["2. 1. 1970", "3.1.1970"], {}, [1, 2]),
        (["2 Jan 1970", "03-Feb-70"], {}, [1, 33]),
        (['"January 2, 1970"', "NA"], {}, [1, None]),
        (["01/02/1970", "01/03/1970"], {"date_order": "mdy"}, [1, 2]),
        (["19700102", "19700103"], {"date_format": "yyyyMMdd"}, [1, 2]),
    ],
)
def test_dates(load, cells, options, days):
    data = load("when,y\n" + "".join(f"{cell},1\n" for cell in cells), **options)
    assert data.attributes[0].kind is Kind.DATE
    assert columns(data)["when"] == [day and day * DAY for day in days]


@pytest.mark.parametrize(
    ("text", "line", "told"),
    [
        ("x,y\n1.5,2\nabout 3,4\n5,6\n", 3, "'about 3' is not a number.*--missing"),
        ("x,y\n1,2\n-,4\n-,5\n5,6\n", 3, "--missing '-'"),
        ("x,y\n01/02/2024,2\n03/04/2024,4\n", 2, "--date-order dmy or --date-order mdy"),
        ("x,y\n2024-02-28,2\n2024-02-30,4\n2024-03-01,1\n", 3, "not a real date"),
        ("x;y\n1,234;2\n5,678;4\n", 2, "--decimal"),
        ("x,y\n5 kg,2\n300 g,4\n7 kg,1\n", 3, "same unit"),
        ("x,y\na,2\nb,4\nTotal,9\n", 4, "--skip-lines 4"),
        ("x,y\nTotal,6\na,2\nb,4\n", 2, "--skip-lines 2"),
        ("1,2\n3,4\n5,6\n", 1, "--no-header"),
        ('x,y\n"two\nlines",2\nb,4,5\nc,1\n', 4, "3 cells for 2 columns"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", 3, "ends before 'z'"),
        ('x,y\na,2\n"b,4\nc,5\n', 3, "never closed"),
    ],
)
def test_doubt_stops_at_the_cell(load, text, line, told):
    with pytest.raises(DataError, match=told) as caught:
        load(text)
    assert caught.value.line == line


def test_options_settle_it(load):
    assert columns(load("1,2\n3,4\n", header=False)) == {"att1": [1, 3], "att2": [2, 4]}
    assert columns(load("x;y\n1,234;2\n", decimal=","))["x"] == [1.234]
    assert columns(load("x,y\n-,1\n2,1\n", missing="-"))["x"] == [None, 2]
    assert len(load("x,y\na,2\nb,4\nTotal,6\n", keep_totals=True)) == 3
    assert len(load("x,y\na,2\nb,4\nTotal,9\n", skip_lines="4")) == 2
    coded = load("id,y,x\n1,2.0,5\nb,1,6\n3.5,NA,7\n", ignore="id", nominal="y", target="y")
    assert (coded.names, coded.target.labels) == (("y", "x"), ("2", "1"))


def test_a_row_that_only_looks_like_totals_is_kept(load):
    assert len(load("x,y\n1,2\n2,4\n3,6\n")) == 3
    assert len(load("quality,y\ngood,9\naverage,5\npoor,1\naverage,4\n")) == 4


def long_table(rows=3000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "x": random.normal(size=rows),
            "kind": random.choice(["a b", 'say "hi"', "c"], rows),
            "day": pd.date_range("2020-01-01", periods=rows, tz="UTC", unit="ms"),
            "y": random.integers(0, 9, rows) * 1.0,
        }
    )
    frame.loc[random.random(rows) < 0.1, "x"] = np.nan
    return frame


@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"quoting": 1}, {"na_rep": "NA", "index": True}]
)
def test_long_files_take_the_bulk_path_to_the_same_values(load, options):
    frame = long_table()
    text = frame.to_csv(**{"index": False} | options)
    expected = columns(arfflin.Dataset.from_pandas(frame))
    assert columns(load(text)) == expected
    if not options:
        assert columns(load(text.replace(",", ", ").replace("\n", "\n# remark\n"))) == expected
        assert columns(load(text + f",Total,,{frame.y.sum()}\n" + ",,,\n" * 500)) == expected


def test_a_late_stray_word_is_located(load):
    lines = long_table().to_csv(index=False).splitlines()
    lines[1999] = "oops,c,2020-01-01,1"
    with pytest.raises(DataError, match="line 2000, attribute 'x': 'oops'"):
        load("\n".join(lines))


def test_quoted_line_breaks_across_chunks(load):
    data = load("text,y\n" + "".join(f'"a\nb,\n{n % 3}",{n}\n' for n in range(1000)))
    assert data.attributes[0].labels == ("a\nb,\n0", "a\nb,\n1", "a\nb,\n2")
    assert data.y.tolist() == list(range(1000))


def test_a_workbook_with_a_cover_sheet_a_title_and_totals(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported for the survey"])
    sheet = book.create_sheet("Data")
    rows = [[1.234, datetime.date(1970, 1, 2), 1], ["#DIV/0!", None, 2], [5.678, None, 4]]
    for row in [["A title"], [], ["x", "when", "y"], *rows, ["Total", None, 7]]:
        sheet.append(row)
    book.save(path := tmp_path / "d.xlsx")
    expected = {"x": [1.234, None, 5.678], "when": [DAY, None, None], "y": [1, 2, 4]}
    assert columns(arfflin.load(path)) == expected
    with pytest.raises(DataError, match="did you mean 'Data'"):
        arfflin.load(path, sheet="data")
