"""What a column holds, gathered over all blocks of rows."""

from dataclasses import dataclass, field

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.formats import calendar
from arfflin.formats.table.cells import ISO_DATE, Block, Parsed, Texts

SAMPLED_VALUES = 200
_NONE, _NO_VALUES = np.zeros(0, dtype=np.int64), np.zeros(0)


@dataclass(slots=True)
class Tally:
    """A column's distinct texts, and what is known of the cells that were parsed at once."""

    index: dict[str, int] = field(default_factory=dict)
    """The index of each text, in order of appearance."""
    counts: Integers = field(default_factory=lambda: _NONE)
    first_lines: Integers = field(default_factory=lambda: _NONE)
    forms: frozenset[str] = frozenset()
    marks: frozenset[str] = frozenset()
    parsed_count: int = 0
    parsed_sum: float = 0.0
    sample: Floats = field(default_factory=lambda: _NO_VALUES)
    """Some of the parsed values. Of dates, they are those with the finest times."""

    @classmethod
    def of(cls, column: Texts | Parsed, lines: Integers) -> "Tally":
        """Return the tally of one block's column."""
        if isinstance(column, Texts):
            index = dict(zip(column.distinct, range(len(column.distinct)), strict=True))
            first_lines = np.empty(len(index), dtype=np.int64)
            first_lines[column.codes[::-1]] = lines[::-1]
            return cls(index, np.bincount(column.codes, minlength=len(index)), first_lines)
        values, total = column.values, column.values.sum()
        if total != total:
            total = (values := values[~np.isnan(values)]).sum()
        sample = values[:SAMPLED_VALUES].copy()
        if column.form == ISO_DATE and len(values):
            moments = values.astype(np.int64)
            sample = values[[(moments % 1000).argmax(), (moments % calendar.DAY).argmax()]]
        forms = frozenset([column.form])
        return cls({}, _NONE, _NONE, forms, column.marks, len(values), float(total), sample)

    def add(self, later: "Tally") -> None:
        """Take in the tally of later rows."""
        if later.index:
            index = self.index
            places = np.array([index.setdefault(text, len(index)) for text in later.index])
            is_fresh = places >= len(self.counts)
            self.first_lines = np.r_[self.first_lines, later.first_lines[is_fresh]]
            self.counts = np.r_[self.counts, np.zeros(is_fresh.sum(), dtype=np.int64)]
            self.counts[places] += later.counts
        if not self.parsed_count or ISO_DATE in later.forms:
            self.sample = np.concatenate([self.sample, later.sample])
        self.forms |= later.forms
        self.marks |= later.marks
        self.parsed_count += later.parsed_count
        self.parsed_sum += later.parsed_sum

    @property
    def filled(self) -> int:
        """The number of cells that are not empty, as far as that is known."""
        blank = self.counts[self.index[""]] if "" in self.index else 0
        return self.parsed_count + (int(self.counts.sum() - blank) if self.index else 0)

    def first(self, texts: Mask) -> tuple[str, int]:
        """Return the earliest of the chosen texts, and its line."""
        index = int(texts.argmax())
        return list(self.index)[index], int(self.first_lines[index])


@dataclass
class Survey:
    """The tally of each column, over the blocks seen so far."""

    tallies: list[Tally] = field(default_factory=list)
    rows: int = 0

    @classmethod
    def of(cls, block: Block, untyped: frozenset[int]) -> "Survey":
        """Survey one block. Of the `untyped` columns, whose texts decide nothing, few are kept."""
        with np.errstate(all="ignore"):
            tallies = [
                Tally(parsed_count=len(block))
                if index in untyped
                and isinstance(column, Texts)
                and len(column.distinct) > SAMPLED_VALUES
                else Tally.of(column, block.lines)
                for index, column in enumerate(block.columns)
            ]
        return cls(tallies, len(block))

    def add(self, later: "Survey") -> None:
        """Take in the survey of later rows."""
        if self.tallies:
            for tally, more in zip(self.tallies, later.tallies, strict=True):
                tally.add(more)
        else:
            self.tallies = later.tallies
        self.rows += later.rows
