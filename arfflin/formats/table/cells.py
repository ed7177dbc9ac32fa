"""A run of a table's rows before their types are known."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers, Mask

Strings = NDArray[np.object_]


@dataclass(frozen=True)
class Texts:
    """A column as its distinct texts, in order of appearance, and each row's place among them."""

    distinct: Strings
    codes: Integers

    @classmethod
    def of(cls, cells: Any) -> "Texts":
        # pandas' hash table ends a text at a NUL, which is why the splitter replaces those.
        codes, distinct = pd.factorize(np.asarray(cells, dtype=object))
        return cls(distinct, codes.astype(np.int32))


@dataclass(frozen=True)
class Grid:
    """Rows of stripped text cells, padded with empty ones."""

    cells: Strings
    lines: Integers
    """The line on which each row starts."""
    lengths: Integers
    """How many cells each row had in the file."""

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def filled(self) -> Mask:
        return self.cells != ""

    def take(self, rows: Any) -> "Grid":
        return Grid(self.cells[rows], self.lines[rows], self.lengths[rows])

    def widened(self, width: int) -> "Grid":
        extra = np.full((len(self), max(width - self.cells.shape[1], 0)), "", dtype=object)
        return Grid(np.hstack([self.cells, extra]), self.lines, self.lengths)

    def block(self) -> "Block":
        return Block([Texts.of(column) for column in self.cells.T], self.lines)


@dataclass(frozen=True)
class Block:
    """Rows of data. A column that could only be plain numbers is parsed already."""

    columns: list[Texts | Floats]
    lines: Integers
    exact: dict[int, Any] = field(default_factory=dict)
    """By index, the cells of parsed columns that their floats would round or respell."""


def strings(texts: Any) -> pd.Series:
    """Texts in the form on which pandas runs regular expressions in bulk."""
    return pd.Series(texts, dtype="str")


def matches(texts: Any, expression: str) -> Mask:
    return np.fromiter(map(re.compile(expression).fullmatch, texts), bool, len(texts))


def among(texts: Strings, wanted: Iterable[str]) -> Mask:
    return np.fromiter(map(frozenset(wanted).__contains__, texts), bool, len(texts))
