"""Leaving out a table's totals and footnotes, in however many blocks its rows arrive."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.common.errors import note, quote
from arfflin.formats.table.body import Body
from arfflin.formats.table.cells import Block, Grid, Row, Texts, among
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.footnotes import FOOT_ROWS, count_footnotes
from arfflin.formats.table.numbers import Numbers, clock_seconds
from arfflin.formats.table.subtotals import ends_in_subtotal, find_subtotals
from arfflin.formats.table.sums import Figures
from arfflin.formats.table.tally import Survey
from arfflin.formats.table.totals import count_final_totals, starts_with_total

SHEET_ROWS = 1 << 20
"""No spreadsheet holds more, so none has put subtotals into a longer table."""
FIRST_ROWS = 50
"""So many rows show that the first is too small to be a total, in nearly every table."""


class ReadAgainError(Exception):
    """The rows so far have shown that the table must be read in another way."""


@dataclass
class Margins:
    """Removes the rows that are no data, and remembers from pass to pass what it has found."""

    keeps_totals: bool
    value_columns: list[int] | None = None
    """In a file to predict, the model's columns of numbers and dates. There a row goes only if it
    cannot be read, because it has a word in one of these."""
    at_once: bool = False
    """Whether the table must be one block, because it has subtotals of rows that blocks divide."""
    top_line: int | None = None
    """The line of a total above the data, which only a whole pass can confirm."""
    _first: Block | None = None

    def first_block(self, body: Body, rows: Grid) -> Block:
        """Return the first rows of a long table."""
        block = self._without_top(body.block(rows), body.file)
        if not self.keeps_totals and find_subtotals(block, Figures.both(block)):
            self.at_once = True
            raise ReadAgainError
        return self._noting_first(block)

    def last_block(self, body: Body, rows: Grid, above: Survey) -> Block:
        """Return the final rows, which are all the rows if none are `above`."""
        block = body.block(self._without_footnotes(body, rows))
        if self.keeps_totals:
            return block
        if 0 < above.rows < SHEET_ROWS and not self.at_once and ends_in_subtotal(block):
            self.at_once = True
            raise ReadAgainError
        block = self._without_top(block, body.file)
        figures = Figures.both(block, above.tallies)
        subtotals = [] if above.rows else find_subtotals(block, figures)
        is_data = np.ones(len(block), dtype=bool)
        is_data[subtotals if len(subtotals) > 1 else []] = False  # One alone may be the total.
        data = block if is_data.all() else block.take(is_data)
        figures = [found.take(is_data) for found in figures]
        final = 0
        if len(data) and self._may_go(body, _texts_of(data, -1)):
            final = count_final_totals(data, figures, above, body.heading.names[-1], body.file)
        is_data[[*np.flatnonzero(is_data)[len(data) - final :], *subtotals]] = False
        for row in np.flatnonzero(~is_data).tolist():
            is_data[row] = not self._may_go(body, _texts_of(block, row))
        _note_totals(block.lines[~is_data], body.file)
        block = block if is_data.all() else block.take(is_data)
        return block if above.rows else self._noting_first(block)

    def check_top(self, body: Body, survey: Survey) -> None:
        """After a pass, ask for another if the first row has proved to be a total."""
        if self.keeps_totals or self.top_line or not self._first:
            return
        if self._may_go(body, _texts_of(self._first, 0)) and starts_with_total(self._first, survey):
            self.top_line = int(self._first.lines[0])
            raise ReadAgainError

    def _may_go(self, body: Body, row: Row) -> bool:
        if self.value_columns is None or any(row[body.heading.width :]):
            return True
        cells = [row[index] for index in self.value_columns if index < len(row)]
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        is_value = Numbers.of(texts).is_number | Dates.of(texts).is_date
        return not (is_value | ~np.isnan(clock_seconds(texts)) | among(texts, body.missing)).all()

    def _without_footnotes(self, body: Body, rows: Grid) -> Grid:
        start = len(rows) - count_footnotes(rows, body.heading.row_length)
        cells, is_data = list(rows.rows), np.ones(len(rows), dtype=bool)
        for index, row in enumerate(cells[start:], start):
            cells[index] = row + [""] * (body.heading.width - len(row))
            if self._may_go(body, row):
                is_data[index], text = False, quote(str(row[0]).strip())
                note(f"{body.file}, line {rows.lines[index]}: skipped as a footnote: {text}")
        return Grid(cells, rows.lines).take(is_data)

    def _noting_first(self, block: Block) -> Block:
        self._first = block.take(np.arange(len(block)) < FIRST_ROWS)
        return block

    def _without_top(self, block: Block, file: str) -> Block:
        if not len(block) or block.lines[0] != self.top_line:
            return block
        _note_totals(block.lines[:1], file)
        return block.take(block.lines != self.top_line)


def _texts_of(block: Block, row: int) -> Row:
    return [c.distinct[c.codes[row]] if isinstance(c, Texts) else "" for c in block.columns]


def _note_totals(lines: Integers, file: str) -> None:
    for line in lines[:FOOT_ROWS]:
        note(f"{file}, line {line}: skipped as a row of totals; --keep-totals keeps it")
