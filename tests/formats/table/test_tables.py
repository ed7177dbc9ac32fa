"""CSV files and workbooks as people save them."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import columns

import arfflin
from arfflin import DataError, Kind
from arfflin.formats.table import split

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
        "t": ["None", "12F", None, None, "3D"],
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
        ("x,y\n1.5,2\nabout 3,4\n5,6\n", 3, "'about 3' is not a number.*missing="),
        ("x,y\n1,2\nnil,4\nnil,5\n5,6\n", 3, "missing='nil'"),
        ("x,y\n01/02/2024,2\n03/04/2024,4\n", 2, "date_order='dmy' or date_order='mdy'"),
        ("x,y\n2024-02-28,2\n2024-02-30,4\n2024-03-01,1\n", 3, "not a real date"),
        ("x;y\n1,234;2\n5,678;4\n", 2, "decimal="),
        ("x,y\n5 kg,2\n300 g,4\n7 kg,1\n", 3, "same unit"),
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


@pytest.fixture
def in_bulk(monkeypatch):
    monkeypatch.setattr(split, "SHORT_BYTES", 0)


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


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"quoting": 1}, {"na_rep": "NA", "index": True}]
)
def test_long_files_take_the_bulk_path_to_the_same_values(load, in_bulk, options):
    frame = long_table()
    text = frame.to_csv(**{"index": False} | options)
    expected = columns(arfflin.Dataset.from_pandas(frame))
    assert columns(load(text)) == expected
    if not options:
        assert columns(load(text.replace(",", ", ").replace("\n", "\n# remark\n"))) == expected
        assert columns(load(text + f",Total,,{frame.y.sum()}\n" + ",,,\n" * 500)) == expected


def test_a_late_stray_word_is_located(load, in_bulk):
    lines = long_table().to_csv(index=False).splitlines()
    lines[1999] = "oops,c,2020-01-01,1"
    with pytest.raises(DataError, match="line 2000, attribute 'x': 'oops'"):
        load("\n".join(lines))


def test_quoted_line_breaks_across_chunks(load, in_bulk):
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


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("x,y\n1,y\n3,y\n2,n\n", ("x", "y"), 3),
        ("x,y\n1,good\n4,poor\n2,average\n", ("x", "y"), 3),
        ("name,y\nAnn,2\nBob,3\nMax,7\nTotal,12\n", ("name", "y"), 3),
        ("name,y\na,2\nb,3\nc,4\n\nSource: World Bank, 2020\n", ("name", "y"), 3),
        ("n,x,y\na,1,2\nb,3,5\nc,8,9\nCount,3,3\nMin,1,2\nMean,4,5.33\n", ("n", "x", "y"), 3),
        ("n,x,y\na,1,.1\nb,3,.5\nc,8,.9\nd,2,.6\ne,4,.2\n,18,0.46\n", ("n", "x", "y"), 5),
        ("id,langs,pay\n1,Python;SQL,50\n2,C;Java,60\n3,R;SQL,70\n", ("id", "langs", "pay"), 3),
        ('"x" "y"\n"1" 1 2\n"2" 2 3\n"3" NA NA\n"4" 5 6\n', ("x", "y"), 4),
        ("# Hubble data\nx y\n1 2\n2 3\n5 6\n", ("x", "y"), 3),
        ("# x y\n1 2\n2 3\n5 6\n", ("x", "y"), 3),
        ("car model\nAudi 80\nFiat 500\n", ("car model",), 2),
        ("x\n1,5\n2,5\n3,25\n", ("x",), 3),
        ("# of rooms,price\n1,2\n3,4\n", ("# of rooms", "price"), 2),
        ("% fat,kind\nlow,a\nhigh,b\nlow,b\n", ("% fat", "kind"), 3),
        ("Name:,Group:\nAnn,a\nBob,b\nCy,a\n", ("Name:", "Group:"), 3),
        ("Survey,spring wave,\na,b,c\nred,big,yes\nblue,small,no\n", ("a", "b", "c"), 2),
        ("Survey, spring\na,b,c\nred,big,yes\nblue,small,no\nred,big,no\n", ("a", "b", "c"), 3),
        ("a,b,y\nmore,more,u\n1,2,v\n2,1,u\n1,1,u\nmore,more,v\n", ("a", "b", "y"), 5),
        ("x,y\n1.250,1\n2.375,2\n0,4\n", ("x", "y"), 3),
        ("land,1990,2000\nChad,5,6\nPeru,7,9\n", ("land", "1990", "2000"), 2),
        ("a,,,y\n1,2,3,4\n2,3,4,5\n4,5,6,7\n", ("a", "att2", "att3", "y"), 3),
        ("x,y,\n1,2,\n2,3,check this\n4,5,\n", ("x", "y"), 3),
        ("n,x,y\na,1,2\nb,3,5\nc,8,9\nWorld,12,16\n", ("n", "x", "y"), 3),
        ("x,y\na,2\nb,4\nTotal,9\n", ("x", "y"), 3),
        ("x,y\nTotal,6\na,2\nb,4\n", ("x", "y"), 2),
        ("n,x\na,1\nb,3\nEast Total,4\nc,8\nd,1\n", ("n", "x"), 4),
        ("c,y\nred,a\n# batch 2, after lunch\nblue,b\nred,b\n", ("c", "y"), 4),
        ("1,2\n3,4\n5,6\n", ("att1", "att2"), 3),
        ("x,x,x\n1,2,3\n", ("x", "x_2", "x_3"), 1),
    ],
)
def test_layouts_that_could_mislead(load, text, names, rows):
    data = load(text)
    assert (data.names, len(data)) == (names, rows)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("mass;y\n0;1\n1,250;2\n2,375;3\n", "decimal="),
        ("x;y\n" + "1;2\n" * 500 + "1.234;5\n" + "1;2\n" * 500, "decimal="),
        ("n,x,y\na,1,2\nb,3,5\nc,8,1\n,12,8\n", "skip_lines='5"),
        ("n,x,y\na,1,2\nb,3,5\nc,8,9\nMin,1,2\nMax,8,9\n", "skip_lines='5"),
        ("a,b,y\nunknown,unknown,u\n1,2,v\n3,4,u\n5,7,v\n", "missing='unknown'"),
    ],
)
def test_more_doubts(load, text, told):
    with pytest.raises(DataError, match=told):
        load(text)


def test_random_tables_of_small_codes_lose_no_row(load):
    random = np.random.default_rng(0)
    for _ in range(40):
        frame = pd.DataFrame(random.integers(0, 3, (8, 3)), columns=list("abc"))
        frame["y"] = random.choice(["y", "n", "average", "all"], 8)
        assert len(load(frame.to_csv(index=False))) == 8


def test_a_unit_in_a_misjudged_code_page_leaves_the_numbers_right(load):
    text = "price,warmth\n" + "".join(f"£{n},{n}°C\n" for n in range(40))
    assert list(columns(load(text.encode("cp1252"))).values()) == [list(range(40))] * 2


def test_version_numbers_are_not_dates(load):
    assert load("v,y\n1.2.10,1\n1.3.11,2\n").attributes[0].is_nominal


def test_missing_marks_apply_to_arff_too(write):
    path = write(
        "d.arff", "@attribute x real\n@attribute c {a,none}\n@data\n-999,a\n<null>,none\n1,a"
    )
    assert columns(arfflin.load(path, missing=["-999", "none"])) == {
        "x": [None, None, 1],
        "c": ["a", None, "a"],
    }


def line_in(unit):
    return "x,y\n" + "".join(f"{x}{unit},{2 * x}\n" for x in (1, 2, 4))


@pytest.mark.parametrize(
    ("trained", "tested"), [(" kg", " lb"), ("%", ""), ("%", " kg"), (" €", " $")]
)
def test_a_saved_model_refuses_another_unit(load, tmp_path, trained, tested):
    arfflin.learner("LeastSquares").fit(load(line_in(trained))).save(tmp_path / "m.json")
    with pytest.raises(DataError, match="write both alike") as caught:
        arfflin.load_model(tmp_path / "m.json").predict(load(line_in(tested)))
    assert caught.value.attribute == "x"


@pytest.mark.parametrize(("trained", "tested"), [("%", "%"), (" kg", ""), ("", " kg")])
def test_a_unit_may_be_repeated_or_left_out(load, trained, tested):
    model = arfflin.learner("LeastSquares").fit(load(line_in(trained)))
    assert model.predict(load(line_in(tested))) == pytest.approx([2, 4, 8])


def test_a_percentage_matches_the_fraction_that_a_workbook_holds(load):
    percent, plain = load(line_in("%")), load("x,y\n0.01,2\n0.02,4\n0.04,8\n")
    for train, test in [(percent, plain), (plain, percent)]:
        assert arfflin.learner("LeastSquares").fit(train).predict(test) == pytest.approx([2, 4, 8])


def test_zero_has_no_unit(load):
    model = arfflin.learner("LeastSquares").fit(load(line_in("%")))
    assert model.predict(load("x,y\n0%,0\n")) == pytest.approx([0], abs=1e-9)
