"""A run of a table's rows before the types of its columns are known."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.formats.packed import PackedTexts

Row = list[Any]
"""The cells of one row: texts, and in a workbook also numbers, dates and times."""


@dataclass(frozen=True)
class Grid:
    """Rows of any length, with the line of the file on which each starts."""

    rows: list[Row]
    lines: Integers

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: slice | Mask) -> "Grid":
        """Return the rows that a slice or a mask chooses."""
        rows = self.rows[chosen] if isinstance(chosen, slice) else compress(self.rows, chosen)
        return Grid(list(rows), self.lines[chosen])


@dataclass(frozen=True, slots=True)
class Texts:
    """A column as its distinct texts, in order of appearance, and each cell's index among them."""

    distinct: Sequence[str]
    """Free text of many kinds may instead be packed, with one text for each cell."""
    codes: Integers

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Texts":
        """Factorise `cells` as they are."""
        distinct = list(dict.fromkeys(cells))
        if len(distinct) == len(cells):
            return cls(distinct, np.arange(len(cells), dtype=np.int32))
        index = dict(zip(distinct, range(len(distinct)), strict=True))
        return cls(distinct, np.fromiter(map(index.__getitem__, cells), np.int32, len(cells)))

    def stripped(self) -> "Texts":
        """Return the same column without the white space around its cells."""
        texts = list(map(str.strip, self.distinct))
        if texts == self.distinct:
            return self
        merged = Texts.of(texts)
        return Texts(merged.distinct, merged.codes[self.codes])

    def take(self, rows: Mask) -> "Texts":
        """Return the cells of some rows, without the texts that only the others had."""
        used = Texts.of(self.codes[rows].tolist())
        return Texts([self.distinct[int(code)] for code in used.distinct], used.codes)


WHOLE, ISO_DATE = "whole", "date"


@dataclass(frozen=True, slots=True)
class Parsed:
    """A column whose cells are all plain values or missing, and whose texts were not kept.

    If the column as a whole turns out to need those texts, the file is read again.
    """

    values: Floats
    """Of shape (rows,), with NaN for a missing cell."""
    form: str
    """The decimal mark that the cells show beyond doubt, or `WHOLE` or `ISO_DATE`."""
    marks: frozenset[str] = frozenset()
    """The texts that stood for a missing value, as far as they are known."""

    def take(self, rows: Mask) -> "Parsed":
        """Return the cells of some rows."""
        return Parsed(self.values[rows], self.form, self.marks)


@dataclass(frozen=True)
class Block:
    """Rows of data by column, with the line of the file on which each row starts."""

    columns: list[Texts | Parsed]
    lines: Integers

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Mask) -> "Block":
        """Return the rows that a mask chooses."""
        return Block([column.take(rows) for column in self.columns], self.lines[rows])


def matches(texts: Sequence[str], pattern: str) -> Mask:
    """Return whether each text as a whole matches a regular expression."""
    return np.fromiter(map(bool, map(re.compile(pattern).fullmatch, texts)), bool, len(texts))


def among(texts: Sequence[str], choices: Collection[str]) -> Mask:
    """Return whether each text is one of `choices`."""
    if isinstance(texts, PackedTexts):
        return texts.among(choices)
    return np.fromiter(map(frozenset(choices).__contains__, texts), bool, len(texts))


def chosen(texts: Sequence[str], mask: Mask) -> list[str]:
    """Return the texts where `mask` is true."""
    return list(compress(texts, mask.tolist()))
