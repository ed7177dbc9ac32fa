"""The middle of a long file through Arrow, admitted only where it gives the cells of `split`.

Arrow parses a column's values only in the form that the first rows showed. It decides no type:
whatever it cannot vouch for stays text, or sends the chunk the slow way.
"""

import re
from codecs import BOM_UTF8
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.formats import arrow
from arfflin.formats.packed import PackedTexts
from arfflin.formats.source import Chunk, leading_zeros
from arfflin.formats.table.body import Body
from arfflin.formats.table.cells import (
    ISO_DATE,
    WHOLE,
    Block,
    Parsed,
    Texts,
    among,
    chosen,
    matches,
)
from arfflin.formats.table.numbers import EXACT_WHOLE
from arfflin.formats.table.split import Syntax
from arfflin.formats.table.tally import SAMPLED_VALUES
from arfflin.formats.table.tidy import tidied

MIN_ROWS = 100
"""With fewer rows in a chunk, Arrow's cost for each column outweighs its speed."""
MAX_TRIES = 4

_TEXT, _FREE_TEXT, _ZONED_DATE = "", "free text", "zoned date"
_YEAR_ONE = -62_135_596_800_000
"""In milliseconds. Arrow takes the year 0000, which is no date to us."""
_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?"
_DATE_FORMS = {ISO_DATE: _ISO, _ZONED_DATE: _ISO + r"(?:Z|[+-]\d\d:?\d\d)"}


@dataclass(frozen=True)
class Bulk:
    """Reads chunks of a file whose first rows are known, here or on another machine."""

    body: Body
    syntax: Syntax
    forms: tuple[str, ...]
    """The form in which Arrow is to parse each column."""
    mark: str

    @classmethod
    def of(cls, body: Body, syntax: Syntax, first: Block, untyped: frozenset[int]) -> "Bulk":
        """Expect of each column what it has in the `first` block.

        The texts of the `untyped` columns decide nothing.
        """
        forms = [
            _TEXT if i in body.as_text else _form(c, body) for i, c in enumerate(first.columns)
        ]
        for index in untyped:
            column = first.columns[index]
            is_varied = isinstance(column, Texts) and 2 * len(column.distinct) > len(first)
            if is_varied and forms[index] == _TEXT:
                forms[index] = _FREE_TEXT
        counts = Counter(forms)
        mark, other = ",." if counts[","] > counts["."] else ".,"
        return cls(body, syntax, tuple(_TEXT if f == other else f for f in forms), mark)

    def block(self, chunk: Chunk) -> Block:
        """Return the rows of data in `chunk`."""
        body, chunk = self.body, self.syntax.unquoted(chunk)
        block = self._by_arrow(chunk)
        if not block and (tidy := tidied(chunk, self.syntax, body)):
            block = self._by_arrow(tidy)
        return block or body.block(body.data_rows(self.syntax.split(chunk, body.file)))

    def _by_arrow(self, chunk: Chunk) -> Block | None:
        data, forms = chunk.data, list(self.forms)
        if not self._is_regular(data):
            return None
        if WHOLE in forms and _has_padded_number(data, self.syntax.delimiter):
            forms = [_TEXT if form == WHOLE else form for form in forms]
        for _ in range(MAX_TRIES):
            table, failed = self._read(data, forms)
            if failed is None:
                break
            forms[failed] = _TEXT
        if table is None or (lines := _lines(chunk, table.num_rows)) is None:
            return None
        columns = [self._column(*pair) for pair in zip(table.columns, forms, strict=True)]
        block = Block([column for column in columns if column], lines)
        is_data = all(columns) and self.body.is_wanted(lines).all() and self._has_only_data(block)
        return block if is_data else None

    def _is_regular(self, data: bytes) -> bool:
        """Rule out what Arrow would split in another way, and chunks of very few rows."""
        delimiter, quote = self.syntax.delimiter.encode(), self.syntax.quote.encode()
        odd = [b"\0", *([b"  ", b"\t", b"\n ", b" \n"] if delimiter == b" " else [])]
        if quote in data and delimiter != b" " and _follows_a_space(data, quote):
            odd += [delimiter + b" " + quote, b"  " + quote, b"\n " + quote]
        is_padded = data.startswith(b" ") and (delimiter == b" " or data.lstrip(b" ")[:1] == quote)
        is_odd = is_padded or data.startswith(BOM_UTF8) or any(text in data for text in odd)
        return not is_odd and MIN_ROWS * data.find(b"\n") < len(data)

    def _read(self, data: bytes, forms: list[str]) -> tuple[Any, int | None]:
        """Return Arrow's table, or else the index of any column that lacks its form."""
        import pyarrow as pa
        from pyarrow import csv

        kinds = {
            _TEXT: pa.dictionary(pa.int32(), pa.string()),
            _FREE_TEXT: pa.string(),
            WHOLE: pa.int64(),
            self.mark: pa.float64(),
            ISO_DATE: pa.timestamp("us"),
            _ZONED_DATE: pa.timestamp("us", "UTC"),
        }
        types = {str(index): kinds[form] for index, form in enumerate(forms)}
        has_quotes = self.syntax.quote.encode() in data
        missing = [pad + mark for mark in self.body.missing for pad in ("", " ")]
        try:
            table = csv.read_csv(
                pa.py_buffer(data),
                # Several chunks are read at once, so one thread and one block do here.
                csv.ReadOptions(
                    use_threads=False, block_size=len(data) + 1, column_names=list(types)
                ),
                csv.ParseOptions(
                    delimiter=self.syntax.delimiter,
                    quote_char=has_quotes and self.syntax.quote,
                    newlines_in_values=has_quotes,
                ),
                csv.ConvertOptions(
                    column_types=types, null_values=missing, decimal_point=self.mark
                ),
            )
        except pa.ArrowInvalid as error:
            failed = re.match(r"In CSV column #(\d+)", str(error))
            return None, int(failed[1]) if failed else None
        return table if table.num_rows else None, None

    def _column(self, column: Any, form: str) -> Texts | Parsed | None:
        if form == _TEXT:
            return Texts(*arrow.factorize(column)).stripped()
        if form == _FREE_TEXT:
            return _free_texts(column)
        if form in _DATE_FORMS:
            moments = arrow.to_floats(column, np.int64, divisor=1000)
            return None if (moments < _YEAR_ONE).any() else Parsed(moments, ISO_DATE)
        values = arrow.to_floats(column, np.int64 if form == WHOLE else np.float64)
        if form == WHOLE:
            is_plain = not np.fmax.reduce(np.abs(values)) >= EXACT_WHOLE
        else:  # Arrow takes spellings such as nan(1) that are no numbers to us.
            is_plain = np.count_nonzero(np.isnan(values)) == column.null_count
        return Parsed(values, form) if is_plain else None

    def _has_only_data(self, block: Block) -> bool:
        """Rule out comments, repeats of the header and blank rows, all of which lack values."""
        lacks_values = np.ones(len(block), dtype=bool)
        for column in block.columns:
            if (
                isinstance(column, Parsed)
                and not (lacks_values := lacks_values & np.isnan(column.values)).any()
            ):
                return True
        for column, name in zip(block.columns[:2], [*self.body.heading.names, ""], strict=False):
            if isinstance(column, Texts):
                is_suspect = matches(column.distinct, r"(?s)(?:[-#%=_:`\x1a].*)?")
                lacks_values &= (is_suspect | among(column.distinct, [name]))[column.codes]
        return not lacks_values.any()


def _form(column: Texts | Parsed, body: Body) -> str:
    if isinstance(column, Parsed):
        return column.form
    given = chosen(column.distinct, ~among(column.distinct, body.missing))
    forms = (form for form, shape in _DATE_FORMS.items() if given and matches(given, shape).all())
    return next(forms, _TEXT)


def _free_texts(column: arrow.Column) -> Texts:
    """Return the cells packed if they are more varied than a survey keeps, or else factorised."""
    cells = PackedTexts(column).stripped()
    if len(cells.column[: 5 * SAMPLED_VALUES].unique()) > SAMPLED_VALUES:
        return Texts(cells, np.arange(len(cells)))
    return Texts(*arrow.factorize(cells.column.dictionary_encode()))


def _follows_a_space(data: bytes, quote: bytes) -> bool:
    """Tell whether any quote comes after a space. `bytes.find` is slow among many spaces."""
    array = np.frombuffer(data, np.uint8)
    return bool((array[np.flatnonzero(array == ord(quote)) - 1] == ord(" ")).any())


def _has_padded_number(data: bytes, delimiter: str) -> bool:
    """Tell whether a cell is digits after a leading zero, or hexadecimal, which Arrow reads."""
    array, zeros = np.frombuffer(data, np.uint8), leading_zeros(data)
    edges = list(f"{delimiter}\n \"'".encode())
    zeros = zeros[
        np.isin(array[zeros - 1], edges)
    ]  # Before the first byte comes the last line feed.
    if (array[zeros + 1] | 0x20 == ord("x")).any():
        return True
    ends = zeros
    for _ in range(20):
        ends += (is_digit := array[ends] - np.uint8(ord("0")) < 10)
    return bool((np.isin(array[ends], edges) | is_digit).any())


def _lines(chunk: Chunk, rows: int) -> Integers | None:
    """Return the line on which each row starts, or None if that cannot be told."""
    if chunk.lines == rows:
        return chunk.first_line + np.arange(rows)
    array = np.frombuffer(chunk.data, np.uint8)
    ends = np.flatnonzero(array == ord("\n"))
    is_inside = np.flatnonzero(array == ord('"')).searchsorted(ends) % 2 == 1
    starts_row = np.r_[True, ~is_inside[:-1]] & (np.diff(ends, prepend=-1) > 1)
    return chunk.first_line + np.flatnonzero(starts_row) if starts_row.sum() == rows else None
