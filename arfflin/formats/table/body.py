"""The rows below the names, a chunk at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Integers, Mask
from arfflin.common.errors import DataError, note, pluralize, quote
from arfflin.formats.table.cells import Block, Grid, Parsed, Row, Texts
from arfflin.formats.table.heading import Heading, is_blank, is_comment
from arfflin.formats.table.numbers import parse_plain

SUSPECT_STARTS = frozenset(["", *"#%-=_:`\x1a \t"])
"""A row that is no data starts with one of these characters, or repeats the first name."""


def parse_column(cells: Sequence[str], missing: frozenset[str] | None) -> Texts | Parsed:
    """Return a column's plain values, or else its texts. Without `missing`, it is always texts."""
    parsed = None if missing is None else parse_plain(cells, missing)
    return parsed or Texts.of(cells).stripped()


@dataclass(frozen=True)
class Body:
    """All that is needed to turn any of the rows into a block, here or on another machine."""

    file: str
    heading: Heading
    delimiter: str
    skipped: tuple[tuple[int, int], ...]
    missing: frozenset[str]
    as_text: frozenset[int]
    """The columns whose texts are kept, even where they are plain values."""
    parse: Callable[[Sequence[Any], frozenset[str] | None], Texts | Parsed] = parse_column

    def data_rows(self, grid: Grid) -> Grid:
        """Return `grid` without blank rows, comments, repeats of the header and skipped lines."""
        wanted, names = self.is_wanted(grid.lines), self.heading.header_cells
        first_name = names[0] if names else ""
        suspects = [
            index
            for index, row in enumerate(grid.rows)
            if not row
            or (
                type(row[0]) is str
                and (row[0][:1] in SUSPECT_STARTS or row[0].strip() == first_name)
            )
        ]
        repeats = []
        for index in filter(wanted.__getitem__, suspects):
            row = grid.rows[index]
            may_repeat = len(names) > 1 and self._stripped(row[:2]) == names[:2]
            if is_repeat := may_repeat and self._stripped(row)[: len(names)] == names:
                repeats.append(grid.lines[index])
            wanted[index] = not (is_repeat or is_blank(row) or is_comment(row, self.heading.width))
        for line in repeats[:3]:
            note(f"{self.file}, line {line}: skipped, as it repeats the names")
        return grid if wanted.all() else grid.take(wanted)

    @staticmethod
    def _stripped(row: Row) -> tuple[str, ...]:
        return tuple(str(cell).strip() for cell in row)

    def is_wanted(self, lines: Integers) -> Mask:
        """Return which lines lie below the heading, and are not skipped."""
        return (lines >= self.heading.first_line) & ~is_skipped(lines, self.skipped)

    def block(self, grid: Grid) -> Block:
        """Turn rows of data into columns, if no row has too few cells or too many."""
        width, rows = self.heading.width, grid.rows
        if set(map(len, rows)) != {width}:
            rows = list(map(self._at_width, rows, grid.lines.tolist()))
        cells = zip(*rows, strict=True) if rows else [()] * width
        marks = [None if index in self.as_text else self.missing for index in range(width)]
        return Block(list(map(self.parse, cells, marks)), grid.lines)

    def _at_width(self, row: Row, line: int) -> Row:
        width, names = self.heading.width, self.heading.names
        if len(row) >= self.heading.row_length and not any(self._stripped(row[width:])):
            return row[:width] + [""] * (width - len(row))
        remedy = f"put quotes around cells that hold {quote(self.delimiter)}"
        if len(row) < width:
            remedy = f"it ends before {quote(names[len(row)])}; complete it"
        cause = f"the row has {pluralize(len(row), 'cell')} for {pluralize(width, 'column')}"
        raise DataError(
            f"{cause}; {remedy}, or leave it out with --skip-lines {line}", self.file, line
        )


def is_skipped(lines: Integers, spans: tuple[tuple[int, int], ...]) -> Mask:
    """Return which lines lie in one of `spans`, each given by its first and last line."""
    found = np.zeros(len(lines), dtype=bool)
    for first, last in spans:
        found |= (lines >= first) & (lines <= last)
    return found
