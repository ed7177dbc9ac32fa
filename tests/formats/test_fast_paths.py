"""Each quick way to read or write gives what the plain way gives."""

import csv
import io
import re
import subprocess
import sys
from datetime import UTC, datetime
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import contents

import arfflin
from arfflin.common.text import escape_controls
from arfflin.formats import cell_text, exact, packed, source
from arfflin.formats.arff.tokens import PLAIN_TOKEN, ROW_TOKEN, quoted, simple_texts, text_of
from arfflin.formats.date_pattern import DatePattern
from arfflin.formats.parquet import size
from arfflin.formats.table import numbers, types
from arfflin.formats.table.formulas import PLAIN_CELL, csv_cell
from arfflin.formats.table.heading import is_comment
from arfflin.formats.table.split import Syntax
from arfflin.formats.table.tidy import tidied
from arfflin.report import characters


def arrow_rows(values, separator, missing):
    columns = [cell_text.numbers(column).fill_null(missing).to_pylist() for column in values.T]
    return list(map(separator.join, zip(*columns, strict=True)))


def test_numbers_keep_their_spelling():
    values = np.array([[3, -0.0, 0.5, np.nan], [1e-6, 1e-7, 12345678901, 1e22], [1, 2, -np.inf, 0]])
    assert cell_text.number_rows(values, "\t", "?").to_pylist() == [
        "3\t-0\t0.5\t?",
        "0.000001\t1e-7\t12345678901\t1e+22",
        "1\t2\t-Infinity\t0",
    ]


@given(
    st.lists(st.floats() | st.integers(-9, 9).map(float), min_size=6, max_size=6),
    st.sampled_from([1, 2, 6]),
)
def test_rows_of_numbers_are_spelt_as_columns_are(cells, width):
    values = np.reshape(cells, (-1, width))
    assert cell_text.number_rows(values, ",", "").to_pylist() == arrow_rows(values, ",", "")


def test_both_libraries_choose_the_same_digits():
    random = np.random.default_rng(1)
    any_size = random.normal(size=20_000) * 10.0 ** random.integers(-7, 12, 20_000)
    near_ties = random.integers(1, 2**20, 20_000) * 2.0 ** random.integers(-36, 4, 20_000)
    values = np.column_stack([any_size, near_ties, any_size.astype(np.float32)])
    assert cell_text.number_rows(values, ",", "").to_pylist() == arrow_rows(values, ",", "")


@pytest.mark.slow
@settings(max_examples=500)
@given(st.text("-+=@'\"1.ea ,;#%?\t\n", max_size=4))
def test_plain_texts_need_no_escape(text):
    assert not re.fullmatch(PLAIN_CELL, text) or csv_cell(text) == text
    assert not re.fullmatch(PLAIN_TOKEN, text) or quoted(text) == text


@pytest.mark.slow
@settings(max_examples=500)
@given(st.lists(st.text("a'\"\\%{ ,?", max_size=4), max_size=2))
def test_simple_tokens_are_read_as_any_token_is(tokens):
    if (texts := simple_texts(tokens)) is not None:
        assert [ROW_TOKEN.findall(token) for token in tokens] == [[token] for token in tokens]
        assert texts == list(map(text_of, tokens))


def test_a_formula_among_many_texts_stays_text():
    texts = [*map(str, range(-100, 100)), "=1+1", "-1+1", "é,", "1\n"]
    spelt = cell_text.choices(texts, csv_cell, PLAIN_CELL)(np.arange(199.0, 204))
    assert spelt.to_pylist() == ["99", "'=1+1", "'-1+1", '"é,"', '"1\n"']


@given(st.text("a,\n\t\x0b\x1c\u2028"))
def test_text_without_quotes_is_split_as_the_csv_module_does(text):
    rows = Syntax().split(source.Chunk(f"{text}\n".encode(), 1), "f").rows
    assert rows == list(csv.reader(io.StringIO(f"{text}\n", newline="\n")))


def rows_of_data(chunk, syntax):
    grid = syntax.split(chunk, "f")
    rows = zip(grid.lines.tolist(), grid.rows, strict=True)
    return [(line, row) for line, row in rows if row and not is_comment(row, 2)]


@pytest.mark.slow
@settings(max_examples=400)
@given(st.text('a,  \t""#\n'), st.sampled_from(", \t"))
def test_tidying_changes_no_cell_and_no_line_number(text, delimiter):
    chunk, syntax = source.Chunk(f"{text}\n".encode(), 5), Syntax(delimiter)
    body = SimpleNamespace(file="f", heading=SimpleNamespace(width=2))
    assert rows_of_data(tidied(chunk, syntax, body) or chunk, syntax) == rows_of_data(chunk, syntax)


@pytest.mark.slow
@pytest.mark.parametrize("row", ['{}, "a, b", {}\n', "  {}   ab  {} \n", "  {},ab,  {}\n"])
def test_padded_rows_among_comments_are_not_read_cell_by_cell(row, tmp_path, monkeypatch):
    path, counts, split = tmp_path / "t.csv", [], Syntax.split
    rows = ["# remark\n" * (i % 500 == 9) + row.format(i / 8, i % 7) for i in range(60_000)]
    path.write_text(row.format("x", "y") + "".join(rows))
    monkeypatch.setattr(Syntax, "split", lambda s, c, f: counts.append(c.lines) or split(s, c, f))
    data = arfflin.load(path)
    np.testing.assert_array_equal(data.column(0), np.arange(60_000) / 8)
    assert data.attributes[1].labels == ("a, b" if '"' in row else "ab",)
    assert sum(counts) < 1000


@given(st.text("0x1.,-\n"))
def test_leading_zeros_are_found_across_the_parts_of_a_search(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "SCAN_BYTES", 3)
        found = source.leading_zeros(text.encode()).tolist()
    assert found == [match.start() for match in re.finditer(r"(?<![0-9.])0(?=[0-9x])", text)]


@pytest.mark.slow
@pytest.mark.parametrize("first_name", ["id", ""])
@pytest.mark.parametrize("later_rows_are_shorter", [False, True])
def test_a_table_gathered_in_place_is_the_same(
    tmp_path, monkeypatch, first_name, later_rows_are_shorter
):
    path = tmp_path / "t.csv"
    texts = [f"t{i}" + "x" * (40 if later_rows_are_shorter and i < 900 else 0) for i in range(4000)]
    rows = [f"{i},{i / 8},{'ab'[i % 2]},{text},{i % 7 or ''}\n" for i, text in enumerate(texts)]
    path.write_text(f"{first_name},x,label,text,y\n" + "".join(rows))
    expected = arfflin.load(path, string="text")
    monkeypatch.setattr(source, "HEAD_BYTES", 8000)
    monkeypatch.setattr(source, "CHUNK_BYTES", 8000)
    monkeypatch.setattr("arfflin.formats.table.split.SHORT_BYTES", 0)
    monkeypatch.setattr(types, "BLOCK_CELLS", 100)
    found = arfflin.load(path, string="text")
    assert contents(found) == contents(expected)
    assert found.cells("text").tolist() == texts


def test_packed_texts_lose_the_white_space_that_python_strips():
    spaces = filter(str.isspace, map(chr, range(0x10000)))
    assert "".join(spaces) == packed.WHITE_SPACE


@given(
    st.lists(st.text("a?' \t\xa0é", max_size=3), max_size=4), st.lists(st.text("a?", max_size=1))
)
def test_packed_texts_behave_as_a_list(texts, others):
    found = packed.PackedTexts(pa.chunked_array([texts[:1], texts[1:]], pa.string()))
    assert found.among(others).tolist() == [text in others for text in texts]
    assert list(found.stripped()) == [text.strip() for text in texts]
    assert packed.has_apostrophe(found) == any("'" in text for text in texts)
    assert list(packed.concatenated([others, found])) == others + texts


@pytest.mark.slow
@pytest.mark.parametrize("odd", ["", " padded ", "?", "'=1+1", '"a, b"', "=1"])
def test_free_text_in_a_long_file_is_copied_as_in_a_short_one(odd, tmp_path, monkeypatch):
    path = tmp_path / "t.csv"
    texts = [odd if i % 700 == 699 else f"t{min(i, 2500)}" for i in range(4000)]
    path.write_text("text,x\n" + "".join(f"{text},{i / 8}\n" for i, text in enumerate(texts)))
    expected = arfflin.load(path, string="text")
    monkeypatch.setattr(source, "HEAD_BYTES", 12_000)
    monkeypatch.setattr(source, "CHUNK_BYTES", 12_000)
    monkeypatch.setattr("arfflin.formats.table.split.SHORT_BYTES", 0)
    found = arfflin.load(path, string="text")
    arfflin.save(found, tmp_path / "found.csv")
    arfflin.save(expected, tmp_path / "expected.csv")
    assert (tmp_path / "found.csv").read_bytes() == (tmp_path / "expected.csv").read_bytes()
    assert found.cells("text").tolist() == expected.cells("text").tolist()
    assert found.fingerprint == expected.fingerprint


NUMBER_PARTS = [
    "0",
    "1",
    "234",
    ".",
    ",",
    "-",
    " ",
    "$",
    "e",
    "m",
    "C",
    "Rs",
    "K",
    "inf",
    "５",
    "(",
]


@pytest.mark.slow
@settings(max_examples=500)
@given(st.lists(st.sampled_from(NUMBER_PARTS), max_size=5).map("".join))
def test_no_number_is_ruled_out_by_its_shape(text):
    found = numbers.Numbers.of([text])
    may_be = re.fullmatch(numbers._MAY_BE_NUMBER, text)
    expected = numbers._parse_number(text)[:2] if may_be else [np.nan, np.nan]
    np.testing.assert_array_equal([found.by_mark[mark][0] for mark in ".,"], expected)


@pytest.mark.parametrize("row", ["007,a", "a,-05", "a 05.5", "{0 05}", "a,'05'", "05%remark"])
def test_a_padded_number_is_suspected(row):
    assert exact.may_be_fragile(f"{row}\n".encode(), [])


@pytest.mark.parametrize("row", ["C007,1e-05", "2024-05-01T05:00:00", "'01/05/2024 05:00'"])
def test_codes_and_dates_do_not_make_a_file_be_read_twice(row):
    assert not exact.may_be_fragile(f"{row}\n".encode(), [])


@pytest.mark.parametrize("pattern", ["yyyy-MM-dd", "yyyy-MM-dd HH:mm:ss"])
@pytest.mark.parametrize("middle", [86_400_000, 61_000, 61_001])
def test_a_finer_date_between_two_days_is_written_whole(pattern, middle, tmp_path):
    moments = [0, middle, 2 * 86_400_000]
    attribute = arfflin.Attribute("t", "date", date_format=pattern)
    arfflin.save(arfflin.Dataset.from_columns([attribute], [moments]), tmp_path / "t.arff")
    assert arfflin.load(tmp_path / "t.arff").column(0).tolist() == moments


def test_parquet_has_dictionaries_only_for_cells_that_repeat(tmp_path):
    attributes = [*map(arfflin.Attribute, "ab"), arfflin.Attribute("c", "nominal", tuple("zyxw"))]
    columns = [[1, 2, 3], [1, 1, 1], [2, 1, 0]]
    arfflin.save(arfflin.Dataset.from_columns(attributes, columns), tmp_path / "t.parquet")
    group = pq.read_metadata(tmp_path / "t.parquet").row_group(0)
    assert [group.column(i).has_dictionary_page for i in range(3)] == [False, True, True]


def test_aligned_dates_and_others_share_a_column():
    texts = ["2024-02-29 10:05", "2024-2-9 1:05", "2023-02-29 10:05", "2024-02-29 1é:05", ""]
    moments = [datetime(2024, 2, 29, 10, 5, tzinfo=UTC), datetime(2024, 2, 9, 1, 5, tzinfo=UTC)]
    expected = [*(1000 * moment.timestamp() for moment in moments), np.nan, np.nan, np.nan]
    np.testing.assert_array_equal(DatePattern("yyyy-MM-dd HH:mm").parse(texts), expected)


def test_short_and_long_texts_are_joined_alike():
    codes, long = np.array([1, 0]), "ü\n" * 50
    columns = [characters.choices(["é", "\0b"], codes), "|", characters.choices([long, ""], codes)]
    assert characters.joined([*columns, ";"], 2) == f"\0b|;é|{long};"


@pytest.mark.parametrize(("control", "escape"), [("\x1b", "\\x1b"), ("\x7f", "\\x7f"), ("", "")])
def test_a_control_in_a_long_text_is_escaped(control, escape):
    assert escape_controls("a\t\n" * 9000 + control) == "a\t\n" * 9000 + escape


@pytest.mark.slow
def test_common_parquet_is_read_without_pandas(tmp_path):
    path = tmp_path / "t.parquet"
    times = pa.array([0, None], pa.timestamp("s"))
    pq.write_table(pa.table({"x": [1.5, None], "n": [1, 2], "s": ["b", "a"], "t": times}), path)
    script = "import arfflin, sys; arfflin.load(sys.argv[1]); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 0


def test_a_footer_tells_the_size_only_of_numbers(tmp_path):
    path = tmp_path / "t.parquet"
    pq.write_table(pa.table({"x": [1.5, 2, 3], "n": [1, 2, 3]}), path)
    assert size.size_of_numbers(str(path)) == 48
    pq.write_table(pa.table({"s": ["a"]}), path)
    assert size.size_of_numbers(str(path)) is None
