"""One column of a table as it was surveyed, and how its cells become numbers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute
from arfflin.formats.options import ReadOptions
from arfflin.formats.table.cells import Strings, Texts, among
from arfflin.formats.table.formulas import restored
from arfflin.formats.table.numbers import ALWAYS_MISSING, is_absent, is_known_unit
from arfflin.formats.table.tally import Tally


@dataclass(frozen=True)
class ColumnType:
    """A column's attribute, and the number that stands for each of its texts.

    Free text is not listed here, apart from the marks of a missing cell.
    """

    attribute: Attribute
    texts: Strings
    values: Floats

    @cached_property
    def _lookup(self) -> dict[str, float]:
        return dict(zip(self.texts.tolist(), self.values.tolist(), strict=True))

    def read_strings(self, column: Texts) -> tuple[Floats, list[str]]:
        """Each cell's place among the block's own texts, and those."""
        indices = np.where(
            among(column.distinct, self.texts), np.nan, np.arange(len(column.distinct))
        )
        return indices[column.codes], list(map(restored, column.distinct))

    def read(self, column: Texts | Floats) -> Floats:
        if not isinstance(column, Texts):
            return column
        distinct = column.distinct
        return np.fromiter(map(self._lookup.__getitem__, distinct), float, len(distinct))[
            column.codes
        ]


@dataclass(frozen=True)
class Dialect:
    """What the table as a whole shows of how it writes numbers and dates."""

    mark: str | None
    order: str | None
    delimiter: str

    @classmethod
    def of(cls, tallies: list[Tally], delimiter: str) -> "Dialect":
        marks, orders = set(), set()
        for tally in tallies:
            numbers = tally.numbers
            if tally.parsed_count or numbers.is_number.sum() > len(tally.texts) / 2:
                marks |= {mark for mark in ".," if numbers.only_with(mark).any()}
            elif tally.dates.is_date.any() and len(likely := tally.dates.likely_orders()) == 1:
                orders |= set(likely) - {"ymd"} if tally.dates.separator == "/" else set()
        mark = marks.pop() if len(marks) == 1 else None
        return cls(mark, orders.pop() if len(orders) == 1 else None, delimiter)


@dataclass(frozen=True)
class Column:
    name: str
    tally: Tally
    options: ReadOptions
    dialect: Dialect
    file: str

    @cached_property
    def is_missing(self) -> Mask:
        return among(self.tally.texts, (*ALWAYS_MISSING, *self.options.missing))

    @cached_property
    def is_given(self) -> Mask:
        """The cells that a column of numbers or dates would have to read."""
        return ~is_absent(self.tally.texts, self.options.missing)

    @cached_property
    def is_number(self) -> Mask:
        """A word after a number is its unit if we know it, or if every cell has the same."""
        numbers = self.tally.numbers
        units = numbers.units[self.is_given & numbers.is_number]
        if len(units) > max(1, 0.9 * self.is_given.sum()) and (units == units[0]).all():
            return numbers.is_number
        return numbers.is_number & ((numbers.units == "") | is_known_unit(numbers.units))

    def fault(self, cells: Mask, cause: str) -> DataError:
        """An error at the first of `cells`, whose text takes the place of {cell} in `cause`."""
        text, line = self.tally.first(cells)
        return DataError(cause.replace("{cell}", quote(text)), self.file, line, self.name)
