"""One column of a table as it was surveyed, and how its cells become numbers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, note, quote
from arfflin.data.attribute import Attribute
from arfflin.formats.options import ReadOptions
from arfflin.formats.packed import has_apostrophe
from arfflin.formats.table.cells import Parsed, Texts, among, chosen, matches
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.formulas import restored
from arfflin.formats.table.missing import PUNCTUATION, Marks
from arfflin.formats.table.numbers import KNOWN_UNITS, MAGNITUDE, Numbers, clock_seconds
from arfflin.formats.table.tally import Tally

FEW_VALUES = 12
NEARLY_ALL = 0.8


class TextsNeededError(Exception):
    """A column's type depends on cells that were parsed already, so they must be read again."""


@dataclass(frozen=True, slots=True)
class ColumnType:
    """A column's attribute, and the number that stands for each of its texts.

    For free text, only the marks of a missing cell are listed. For an ignored column, nothing is.
    """

    attribute: Attribute
    values: dict[str, float] | None = field(default_factory=dict)

    def read(self, column: Texts | Parsed, into: Floats) -> Sequence[str] | None:
        """Fill `into`, of shape (rows,), from a block's column. Return the pool of free text."""
        if self.values is None or isinstance(column, Parsed):
            into[:] = (
                column.values if self.values is not None and isinstance(column, Parsed) else np.nan
            )
            return None
        texts = column.distinct
        if self.attribute.is_pooled:
            into[:] = np.where(among(texts, self.values), np.nan, np.arange(len(texts)))[
                column.codes
            ]
            return list(map(restored, texts)) if has_apostrophe(texts) else texts
        into[:] = np.fromiter(map(self.values.__getitem__, texts), float, len(texts))[column.codes]
        return None


@dataclass(frozen=True)
class Context:
    """What the columns of a table share: the options, and what they show of its conventions."""

    file: str
    options: ReadOptions
    marks: Marks
    delimiter: str
    first_line: int
    """The line of the first row of data."""
    decimal: str | None = None
    """The decimal mark, if the columns show only one."""
    date_order: str | None = None
    """The order of dates with slashes, if the columns show only one."""
    missing_words: dict[str, list[str]] = field(default_factory=dict)
    """For one note on each word that a rule took for missing, the names of its columns."""


@dataclass(frozen=True)
class Column:
    """A column's distinct texts, and what each could be. Its masks have the shape (texts,)."""

    name: str
    tally: Tally
    wanted: Attribute | None
    """What the user or the training data says that the column is."""
    marks: Marks

    @cached_property
    def texts(self) -> list[str]:
        """The texts, without single quotes if all that are not missing have them."""
        texts = list(self.tally.index)
        given = (text for text in texts if text not in self.marks.among_values)
        if not all(len(text) > 1 and text[0] == text[-1] == "'" for text in given):
            return texts
        return [text[1:-1] if text.startswith("'") else text for text in texts]

    @cached_property
    def is_given(self) -> Mask:
        """The texts that a column of numbers or dates would have to read."""
        return ~among(self.texts, self.marks.among_values)

    @cached_property
    def given(self) -> list[str]:
        """Those texts themselves."""
        return chosen(self.texts, self.is_given)

    @cached_property
    def numbers(self) -> Numbers:
        """The texts read as numbers. In 300 K the K is a unit, unless it is beside 2 M or 950."""
        numbers = Numbers.of(self.texts)
        units = set(chosen(numbers.units, np.abs(np.fmin(*numbers.by_mark.values())) > 0))
        if not matches(list(units), rf".*(?:{MAGNITUDE})").any():
            return numbers
        trained = self.wanted or Attribute("")
        is_mixed = len(units) > 1 or bool(self.tally.forms)
        if trained.spelling.has_magnitudes or (is_mixed and not trained.unit):
            return Numbers.of([re.sub(rf" ({MAGNITUDE})$", r"\1", text) for text in self.texts])
        return numbers

    @cached_property
    def seconds(self) -> Floats:
        """The texts read as times of day or durations."""
        return clock_seconds(self.texts, self.wanted.spelling.clock if self.wanted else None)

    @cached_property
    def holds_times(self) -> bool:
        """Whether more cells are times than numbers."""
        if self.is_number.sum() == len(self.given):
            return False
        numbers = self.tally.parsed_count + self.tally.counts[self.is_number].sum()
        return bool(self.tally.counts[~np.isnan(self.seconds)].sum() > numbers)

    @cached_property
    def dates(self) -> Dates:
        """The texts read as dates, with two-digit years in the century of the training data."""
        return Dates.of(self.texts, self.wanted.spelling.first_year if self.wanted else None)

    @cached_property
    def is_number(self) -> Mask:
        """The numbers. A word after one is its unit if we know it, or if all have the same."""
        is_number = self.is_given & self.numbers.is_number
        if self.numbers.has_magnitude.any() and self._are_letters(self.is_given & ~is_number):
            is_number &= ~self.numbers.has_magnitude
        units = set(chosen(self.numbers.units, is_number))
        if len(units) == 1 and is_number.sum() > max(1, 0.9 * len(self.given)):
            return is_number
        known = [unit for unit in units if matches([unit], f"|{KNOWN_UNITS}")[0]]
        return is_number & among(self.numbers.units, known)

    def _are_letters(self, words: Mask) -> bool:
        """Tell whether the magnitudes are only letters, as in the seat 12B or the term 6M."""
        if self.wanted and self.wanted.spelling.has_magnitudes:
            return False
        multiplied = chosen(self.texts, self.numbers.has_magnitude)
        doubtful = "[0-9]+[BT]" if len(multiplied) > FEW_VALUES else "[0-9]+[MBT]"
        has_others = matches(chosen(self.texts, words), "[0-9]+[A-Z]").any()
        return bool(has_others or matches(multiplied, doubtful).all())

    def is_nearly_all(self, texts: Mask) -> bool:
        """Tell whether some texts, with the parsed cells, fill nearly all the cells with values."""
        counts, parsed = self.tally.counts, self.tally.parsed_count
        some, every = parsed + counts[texts].sum(), parsed + counts[self.is_given].sum()
        return bool(some >= NEARLY_ALL * every)

    def require_values(self, context: Context, values: Floats, kind: str) -> None:
        """Raise at the first cell that has no value of this `kind` and is not punctuation."""
        if not (strays := self.is_given & np.isnan(values)).any():
            return
        is_mark = strays & matches(self.texts, PUNCTUATION)
        is_mark &= ~among(self.texts, self.marks.not_missing)
        if (strays & ~is_mark).any():
            raise self._stray(context, strays & ~is_mark, kind)
        for mark in chosen(self.texts, is_mark):
            context.missing_words.setdefault(mark, []).append(self.name)

    def typed(self, attribute: Attribute, values: Floats) -> ColumnType:
        """Return the type in which the texts stand for `values`."""
        return ColumnType(attribute, dict(zip(self.tally.index, values.tolist(), strict=True)))

    def fault(self, context: Context, texts: Mask, cause: str) -> DataError:
        """Return an error at the first of some texts, which replaces {cell} in `cause`."""
        text, line = self.tally.first(texts)
        return DataError(cause.replace("{cell}", quote(text)), context.file, line, self.name)

    def _stray(self, context: Context, texts: Mask, kind: str) -> DataError:
        """Return the error for texts that are not of the `kind` of all the others."""
        line = self.tally.first(texts)[1]
        remedy = "correct it, or give --missing {cell} if it means missing"
        if line == context.first_line:
            remedy = f"give --skip-lines {line} if its row is a second header; else {remedy}"
        cause = f"{{cell}} is not {kind} like the others; {remedy}"
        return self.fault(
            context, texts, f"{cause}, or --nominal {quote(self.name)} to read labels"
        )

    def tell(self, context: Context, message: str) -> None:
        """Note what a rule has decided about this column, unless the training data did."""
        if self.wanted is None:
            note(f"{context.file}: {quote(self.name)} {message}")
