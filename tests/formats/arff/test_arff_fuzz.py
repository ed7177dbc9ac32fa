import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import contents

from arfflin import Attribute, DataError, Kind
from arfflin.data.joining import concatenate
from arfflin.formats.arff.bulk import read_bulk
from arfflin.formats.arff.header import Header
from arfflin.formats.arff.reader import arff_parts
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.source import Source

ATTRIBUTES = (
    Attribute("x"),
    Attribute("c", Kind.NOMINAL, ("a", "b c", "?", "1", "a,b")),
    Attribute("s", Kind.STRING),
)
READER = RowReader(Header("r", ATTRIBUTES, 2), "f")
GOOD = [["1", "-2.5e3", "?", " 7", "+.5"], ["a", "'b c'", ' "a"', "?", "'?'"], ["t", "'u v'", "?"]]
ODD = [
    "", " ", "\t", ",", "'", '"', "%", "{", "}", "{2}", "\\", "\n", "nan", "nan(1)", "inf", "1_0",
    "0x1p1", "1e", "1d", "'a,b'", "\x00", "\x1a", "\ufeff", "é", "'1'", "1 2", "{0 1}", "\n% c\n",
]  # fmt: skip


@st.composite
def bodies(draw):
    separator = draw(st.sampled_from([",", ", ", "\t", " "]))
    ending = draw(st.sampled_from(["", "", ",", ",{2}"]))
    row = st.tuples(*map(st.sampled_from, GOOD)).map(lambda cells: separator.join(cells) + ending)
    return damaged(draw, draw(st.lists(row, min_size=1, max_size=4)))


@st.composite
def sparse_bodies(draw):
    pairs = [st.sampled_from(["", *(f"{i} {cell}" for cell in c)]) for i, c in enumerate(GOOD)]
    row = st.tuples(*pairs).map(lambda cells: "{" + ",".join(filter(None, cells)) + "}")
    return damaged(draw, draw(st.lists(row, min_size=1, max_size=4)))


def damaged(draw, rows):
    text = "\n".join(rows)
    for _ in range(draw(st.integers(0, 2))):
        index = draw(st.integers(0, len(text)))
        text = text[:index] + draw(st.sampled_from(ODD)) + text[index + draw(st.integers(0, 2)) :]
    return text + "\n"


@pytest.mark.slow
@settings(max_examples=2500)
@given(bodies() | sparse_bodies())
def test_the_bulk_path_admits_only_what_the_tokenizer_reads_alike(text):
    for is_wide in (False, True):
        if (fast := read_bulk(text.encode(), READER, is_wide)) is not None:
            assert contents(fast) == contents(READER.read(text, 1))


def test_the_bulk_path_takes_sparse_and_wide_rows():
    sparse = read_bulk(b"{0 2.5, 1 'b c'}\n{}\n% remark\n{ 0 ?,2 t }\n", READER)
    assert sparse.is_sparse
    assert sparse.cells("c").tolist() == ["b c", "a", "a"]
    assert sparse.cells("s").tolist() == ["", "", "t"]
    wide = read_bulk(b"1, 'b c', t\n\n-2e1, a, ?\n", READER, is_wide=True)
    assert wide.column("x").tolist() == [1, -20]


def test_the_bulk_path_takes_ordinary_mess():
    assert len(read_bulk(b"1, 'b c', t\n% remark\n\n?, a, 'u v',{2}\n", READER)) == 2


SAMPLE = """@relation 'a b'
@attribute x numeric {2}
@attribute c {a,'b c'}
@attribute d date "yyyy-MM-dd HH:mm"
@attribute r relational
@attribute s string
@end r
@data
1.5,a,'2024-02-29 10:00','u\\nv',{3}
{0 2,1 'b c',3 w}
"""
PIECES = [
    *ODD,
    "@data",
    "@end r",
    "@attribute",
    " date ",
    " relational\n",
    "9" * 30,
    "-1",
    "yy",
    "S",
]


@pytest.mark.slow
@settings(max_examples=1000)
@given(
    st.lists(
        st.tuples(st.integers(0, len(SAMPLE)), st.integers(0, 9), st.sampled_from(PIECES)),
        max_size=3,
    )
)
def test_a_mangled_file_is_read_or_refused_in_one_line(edits):
    text = SAMPLE
    for index, length, piece in edits:
        text = text[:index] + piece + text[index + length :]
    with contextlib.closing(io.BytesIO(text.encode())) as file:
        try:
            data = concatenate(list(arff_parts(Source(file, "f.arff", "utf-8"))))
        except DataError as error:
            assert str(error).startswith("f.arff")
            assert "\n" not in str(error)
        else:
            assert all(len(column) == len(data) for column in contents(data)[2])
