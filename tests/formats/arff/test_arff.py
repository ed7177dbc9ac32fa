import gzip
import tracemalloc

import pytest
from support import columns

import arfflin
from arfflin import DataError
from arfflin.formats import source

HEADER = "@relation r\n@attribute x numeric\n@attribute s string\n@attribute c {a,'b c'}\n@data\n"


@pytest.fixture
def load(write):
    return lambda text, encoding="utf-8": arfflin.load(write("d.arff", text, encoding))


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("1,hi,a", [1, "hi", "a"]),
        ("  1\t hi ,,'b c',  % remark", [1, "hi", "b c"]),
        ("?,'?',?", [None, "?", None]),
        ('\'-.5\',"it\'s","a"', [-0.5, "it's", "a"]),
        (r"nan,'\t\101\u00e9\%\'',a", [None, "\tAé%'", "a"]),
        ("0x1p3,'',a", [8, "", "a"]),
        ("{2 'b c', 0 7}", [7, "", "b c"]),
        ("{}", [0, "", "a"]),
    ],
)
def test_rows(load, row, cells):
    assert [column[0] for column in columns(load(HEADER + row)).values()] == cells


def test_weights_of_rows_and_attributes(load):
    data = load("@attribute x numeric {0.5}\n@data\n1,{2}\n{0 3} {0.25}\n4")
    assert (data.relation, data.attributes[0].weight) == ("d", 0.5)
    assert data.weights.tolist() == [2, 0.25, 1]


@pytest.mark.parametrize(
    ("pattern", "text", "seconds"),
    [
        ("", "1970-01-02T00:00:01", 86_401),
        ("'dd MMM yyyy hh:mm a'", "'01 Feb 1970 01:30 PM'", 31 * 86_400 + 13.5 * 3600),
        ("yyyyMMddZ", "19700102+0100", 23 * 3600),
        ("YYYY-MM-DD", "1970-02-01", 31 * 86_400),
    ],
)
def test_dates(load, pattern, text, seconds):
    assert load(f"@attribute d date {pattern}\n@data\n{text}").column(0)[0] == seconds * 1000


def test_keel_and_relational(load):
    keel = load(
        "@relation k\n@attribute y real[0,1]\n@attribute x integer [1, 9]\n"
        "@inputs x\n@outputs y\n@data\n.5, 2"
    )
    assert keel.target.name == "y"
    bags = load("@attribute b relational\n@attribute v numeric\n@end b\n@data\n'1\\n2'")
    assert bags.cells("b")[0].column("v").tolist() == [1, 2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends(load, encoding, newline):
    text = HEADER + "1,'Příliš žluťoučký kůň úpěl ďábelské ódy',a\n"
    assert columns(load(text.replace("\n", newline), encoding)) == columns(load(text))


def test_gzip(load):
    packed = gzip.compress((HEADER + "1,a,a").encode())
    assert len(load(packed)) == 1
    with pytest.raises(DataError, match="cut short"):
        load(packed[:-9])


@pytest.mark.parametrize(
    ("row", "attribute", "told"),
    [
        ("1,hi", "c", "2 values for 3 attributes"),
        ("1,slow cooling,a", "c", "quote text"),
        ("3d,hi,a", "x", "'3d' is not a number"),
        ("1,hi,A", "c", "did you mean 'a'"),
        ("1,hi,'a", "c", "never closed"),
        ("1,hi,a,{-1}", None, "weight '-1'"),
        ("{3 1}", None, "from 0 to 2"),
        ("{0 1,0 2}", "x", "twice"),
    ],
)
def test_a_bad_row_is_located(load, row, attribute, told):
    with pytest.raises(DataError, match=told) as caught:
        load(HEADER + "1,ok,a\n\n" + row)
    assert (caught.value.line, caught.value.attribute) == (8, attribute)
    assert caught.value.file.endswith("d.arff")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("", "empty"),
        ("@attribute x numeric", "before its @data"),
        ("@attribute c {a,b", "never closed"),
        ("@attribute x numerik\n@data", "did you mean 'numeric'"),
        ("@attribute x real\n@attribute x real\n@data", "two attributes"),
        ("@attribute d date yyyy-MM-dd\n@data\n2024-02-30", "not a real date"),
        ("@attribute b relational\n" * 12, "nest deeper"),
        ("<!DOCTYPE html>", "web page"),
    ],
)
def test_a_bad_header(load, text, told):
    with pytest.raises(DataError, match=told):
        load(text)


@pytest.mark.slow
def test_limits(load, monkeypatch):
    with pytest.raises(DataError, match="longer than the limit"):
        load(HEADER + "1" * (source.MAX_LINE_BYTES + 1))
    monkeypatch.setattr(source, "FREE_EXPANSION_BYTES", 1 << 20)
    with pytest.raises(DataError, match="expands to more than"):
        load(gzip.compress(HEADER.encode() + b"\n" * 20_000_000))


@pytest.mark.slow
def test_sparse_data_stays_sparse(load):
    header = "".join(f"@attribute w{n} numeric\n" for n in range(10_000))
    text = header + "@data\n" + "".join(f"{{{n} 1,{n + 5000} 2}}\n" for n in range(5000))
    load("@attribute x numeric\n@data\n{}")  # Imports scipy, which is not what is measured.
    tracemalloc.start()
    data = load(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert data.column("w5001")[1] == 2
    assert peak < len(data) * len(data.attributes) * 8 / 10
