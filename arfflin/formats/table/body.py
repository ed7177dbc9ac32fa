"""The rows below the names, a chunk at a time."""

import re
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.errors import DataError, note, pluralize, quote
from arfflin.formats import arrow, exact
from arfflin.formats.source import Chunk
from arfflin.formats.table.cells import Block, Grid, Texts, matches, strings
from arfflin.formats.table.heading import Heading, is_rule
from arfflin.formats.table.numbers import ALWAYS_MISSING, NOT_AVAILABLE, Numbers, is_absent
from arfflin.formats.table.split import split

_COMMENT = r"[#%](?: .*)?"
PLAIN_NUMBER = {
    mark: rf"[+-]?(?:[0-9]*+[{mark}])?[0-9]++(?:[eE][+-]?[0-9]+)?" if mark else "[+-]?[0-9]+"
    for mark in (".", ",", None)
}
_PIECE_BYTES = 1 << 20


@dataclass(frozen=True)
class Body:
    """All that is needed to read any chunk of the rows, here or on another machine."""

    file: str
    delimiter: str
    heading: Heading
    skipped: tuple[tuple[int, int], ...]
    plain: tuple[bool, ...] = ()
    """The columns whose first rows were all plain numbers with the decimal `mark`."""
    mark: str | None = "."
    """None where the first rows had only whole numbers, and a point could mean thousands."""
    missing: tuple[str, ...] = ()
    keeps_exact: bool = False

    def blocks(self, chunk: Chunk) -> list[Block]:
        if (block := self._in_bulk(chunk)) is not None:
            return [block]
        pieces = [chunk] if b'"' in chunk.data else chunk.pieces(_PIECE_BYTES)
        grids = (self.checked(self.rows(split(p, self.delimiter, self.file))) for p in pieces)
        return [self._with_numbers(grid.block()) for grid in grids]

    def _with_numbers(self, block: Block) -> Block:
        """Plain numbers parsed as Arrow would have, so that their texts need not be kept."""
        columns, found = list(block.columns), {}
        for index, column in enumerate(columns):
            if self.plain[index : index + 1] == (True,) and isinstance(column, Texts):
                given = ~is_absent(column.distinct, self.missing)
                if matches(column.distinct[given], PLAIN_NUMBER[self.mark]).all():
                    values = np.full(len(given), np.nan)
                    values[given] = [
                        float(text.replace(",", ".")) for text in column.distinct[given]
                    ]
                    columns[index] = values[column.codes]
                    if self.keeps_exact:
                        found[index] = exact.fragile_cells(column.distinct.tolist(), column.codes)
        return Block(columns, block.lines, found)

    def rows(self, grid: Grid) -> Grid:
        """Without blank rows, rules, comments, repeats of the header, and skipped lines."""
        grid = grid.widened(self.heading.width)
        names = np.array(self.heading.header_cells, dtype=object)
        is_comment = matches(grid.cells[:, 0], _COMMENT) & (
            (grid.lengths != self.heading.width) | (grid.filled.sum(axis=1) < min(2, len(names)))
        )
        wanted = (
            grid.filled.any(axis=1) & ~is_rule(grid) & ~is_comment & self._is_wanted(grid.lines)
        )
        if len(names) > 1:
            repeats = wanted & (grid.cells[:, : len(names)] == names).all(axis=1)
            for line in grid.lines[repeats][:3]:
                note(f"{self.file}, line {line}: skipped, as it repeats the names")
            wanted &= ~repeats
        return grid.take(wanted)

    def _is_wanted(self, lines: Integers) -> Mask:
        return (lines >= self.heading.first_line) & ~is_skipped(lines, self.skipped)

    def checked(self, grid: Grid) -> Grid:
        """`grid` at the table's width, if no row has too few cells or too many."""
        width, names = self.heading.width, self.heading.names
        wrong = (grid.lengths < self.heading.row_length) | grid.filled[:, width:].any(axis=1)
        if not wrong.any():
            return Grid(grid.cells[:, :width], grid.lines, grid.lengths)
        row = int(wrong.argmax())
        length, line = int(grid.lengths[row]), int(grid.lines[row])
        remedy = f"put quotes around cells that hold {quote(self.delimiter)}"
        if length < width:
            remedy = f"it ends before {quote(names[length])}; complete it"
        raise DataError(
            f"the row has {pluralize(length, 'cell')} for {pluralize(width, 'column')}; {remedy}, "
            f"or leave it out with --skip-lines {line}",
            self.file,
            line,
        )

    def _in_bulk(self, chunk: Chunk) -> Block | None:
        """The rows by Arrow, if each is one line, full, and has plain numbers where expected."""
        # A padded -999 would slip past Arrow's list of missing values as a number.
        has_sentinel = Numbers.of(np.array(self.missing, dtype=object)).is_number.any()
        if not any(self.plain) or self.delimiter == " " or has_sentinel or b"\0" in chunk.data:
            return None
        if self.mark is None and re.search(rb"[0-9]\.[0-9]", chunk.data):
            return None
        data, lines = self._data_lines(chunk)
        # Arrow sees a quote only at the very start of a cell, so after spaces we unquote.
        spaced = b'"' in data and b' "' in data
        parsing = {"delimiter": self.delimiter, "quote_char": not spaced and '"'}
        marks = (*ALWAYS_MISSING, *NOT_AVAILABLE, *self.missing)
        absent = [pad + mark for mark in marks for pad in ("", " ")]
        table = arrow.read_delimited(
            data, list(self.plain), parsing, null_values=absent, decimal_point=self.mark or "."
        )
        if table is None or table.num_rows != len(lines) or not self._is_wanted(lines).all():
            return None
        columns = [
            _floats(column) if is_plain else _texts(column, spaced)
            for column, is_plain in zip(table.columns, self.plain, strict=True)
        ]
        regular = [column for column in columns if column is not None]
        if len(regular) < len(columns) or _has_empty_row(regular):
            return None
        parsed = (column for column in regular if not isinstance(column, Texts))
        if self.keeps_exact and exact.may_be_fragile(data, parsed):
            return Block(regular, lines, exact.fragile_columns(data, self.plain, parsing))
        return Block(regular, lines)

    def _data_lines(self, chunk: Chunk) -> tuple[bytes, Integers]:
        """The text without comments, and the numbers of its lines that are not empty."""
        data, array = chunk.data, np.frombuffer(chunk.data, np.uint8)
        ends = np.flatnonzero(array == ord("\n"))
        starts = np.r_[0, ends[:-1] + 1][: len(ends)]
        is_row, kept, position = ends > starts, [], 0
        for line in np.flatnonzero(np.isin(array[starts], list(b"#%"))).tolist():
            text = data[starts[line] : ends[line]]
            if text[1:2] in b" " and text.count(self.delimiter.encode()) + 1 != self.heading.width:
                kept.append(memoryview(data)[position : starts[line]])
                is_row[line], position = False, ends[line]
        rest = b"".join([*kept, memoryview(data)[position:]]) if kept else data
        return rest, chunk.first_line + np.flatnonzero(is_row)


def is_skipped(lines: Integers, spans: tuple[tuple[int, int], ...]) -> Mask:
    found = np.zeros(len(lines), dtype=bool)
    for first, last in spans:
        found |= (lines >= first) & (lines <= last)
    return found


def _floats(column: arrow.Column) -> Floats | None:
    values = np.empty(len(column))
    arrow.copy_floats(column, values)
    return values if np.count_nonzero(np.isnan(values)) == column.null_count else None


def _texts(column: arrow.Column, unquote: bool) -> Texts | None:
    distinct, codes = arrow.factorize(column)
    texts = strings(distinct)
    if unquote:
        is_quoted = texts.str.match(' *"')
        if not texts[is_quoted].str.fullmatch(r' *"(?:[^"]|"")*" *').all():
            return None
        texts = texts.where(~is_quoted, texts.str.strip().str[1:-1].str.replace('""', '"'))
    stripped = Texts.of(texts.str.strip())
    return Texts(stripped.distinct, stripped.codes[codes])


def _has_empty_row(columns: list[Texts | Floats]) -> bool:
    """Arrow cannot tell a row of empty cells, which is skipped, from a row of missing values."""
    empty = np.array(True)
    for column in columns:
        missing = (
            (column.distinct == "")[column.codes] if isinstance(column, Texts) else np.isnan(column)
        )
        if not (empty := empty & missing).any():
            return False
    return True
