"""Where a table's names and data are, among the titles, units and indices that surround them."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Mask
from arfflin.common.errors import DataError, note, pluralize, quote_list
from arfflin.data.attribute import unique_name
from arfflin.formats.options import ReadOptions
from arfflin.formats.table.cells import Grid, Strings, matches
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.formulas import restored
from arfflin.formats.table.numbers import (
    MEANS_MISSING,
    Numbers,
    is_absent,
    is_known_unit,
)

SAMPLE_ROWS = 300
MAX_TITLE_ROWS = 100
_YEAR = "(?:1[89]|2[01])[0-9]{2}"
_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1")


@dataclass(frozen=True)
class Heading:
    names: tuple[str, ...]
    """One for each cell of a row; empty where the header has none."""
    first_line: int
    """No row of data starts before this line."""
    row_length: int
    """The fewest cells that a row of data may have."""
    header_cells: tuple[str, ...] = ()

    @property
    def width(self) -> int:
        return len(self.names)


@dataclass(frozen=True)
class _Sample:
    """The first rows that are not blank, with what each cell looks like."""

    grid: Grid
    is_value: Mask
    is_word: Mask

    @classmethod
    def of(cls, grid: Grid, options: ReadOptions) -> "_Sample":
        codes = grid.cells.ravel()
        is_value = (Numbers.of(codes).is_number | Dates.of(codes).is_date).reshape(grid.cells.shape)
        is_gap = is_absent(codes, options.missing)
        return cls(grid, is_value, ~is_value & ~is_gap.reshape(grid.cells.shape))

    def value_columns(self, start: int) -> Mask:
        """The columns that hold mostly numbers or dates from row `start` on."""
        return self.is_value[start:].sum(axis=0) > self.is_word[start:].sum(axis=0)


def find_heading(head: Grid, options: ReadOptions, file: str) -> Heading:
    rows = np.flatnonzero(head.filled.any(axis=1) & ~is_rule(head))
    if options.header_line:
        rows = rows[head.lines[rows] >= options.header_line]
        if not len(rows) or head.lines[rows[0]] != options.header_line:
            raise DataError("no row starts here; correct --header-line", file, options.header_line)
    if not len(rows):
        raise DataError("the file is empty", file)
    budget = max(5, min(SAMPLE_ROWS, 100_000 // head.cells.shape[1]))
    sample = _Sample.of(head.take(rows[:budget]), options)
    if not options.header:
        return _without_names(sample.grid)
    row = 0 if options.header_line else _header_row(sample, file)
    if row:
        line = sample.grid.lines[row]
        note(f"{file}: skipped {pluralize(row, 'row')} above the names on line {line}")
    return _named(sample, row, file, is_given=bool(options.header_line))


def is_rule(grid: Grid) -> Mask:
    """Rows that only draw a line, or fence the table as Markdown does."""
    first = grid.cells[np.arange(len(grid)), grid.filled.argmax(axis=1)]
    drawn = r"[-=_:]{3,}|```[a-z]*|\x1a|"
    found = matches(first, drawn) & (first != "")
    cells = grid.cells[found]
    found[found] = matches(cells.ravel(), drawn).reshape(cells.shape).all(axis=1)
    return found


def _usual(values: np.ndarray) -> int:
    """The most common value, and the largest of equally common ones."""
    counts = np.bincount(values)
    return len(counts) - 1 - int(counts[::-1].argmax())


def _without_names(grid: Grid) -> Heading:
    length = _usual(grid.lengths)
    start = int((grid.lengths >= length).argmax())
    used = grid.filled[start:, :length].sum(axis=0) > 0
    names = tuple(f"att{index + 1}" if used[index] else "" for index in range(length))
    return Heading(names, int(grid.lines[start]), min(length, int(np.flatnonzero(used)[-1]) + 1))


def _header_row(sample: _Sample, file: str) -> int:
    """The first row that is as wide as the data, if it names the columns of numbers."""
    grid, lower = sample.grid, len(sample.grid) // 2
    filled, values = grid.filled.sum(axis=1), sample.value_columns(lower)
    usual = _usual(filled[lower:])
    could_be_names = (
        (filled >= usual)
        | ((filled == usual - 1) & ~grid.filled[:, 0])
        | ((sample.is_word.sum(axis=1) > 1) & (grid.lengths >= usual - 1) & values.any())
    )
    could_be_names[0] |= _has_row_names(grid.take(slice(1, None)), int(grid.lengths[0]))
    is_comment = matches(grid.cells[:, 0], r"(?s)[#%](?: .*)?")
    is_followed = np.append(sample.is_word[1:, values].all(axis=1) & values.any(), False)
    could_be_names &= ~(is_comment & (is_followed | (filled < usual)))
    row = int(could_be_names[:MAX_TITLE_ROWS].argmax())
    # Rows such as `Date,2024-05-01` may come first; the names are then a later row of words.
    if not _names_the_values(sample, row, values) or filled[row] < usual:
        row = _later_header(sample, row, values)
    _require_names(sample, row, file)
    return row


def _names_the_values(sample: _Sample, row: int, values: Mask) -> bool:
    named = sample.is_word[row, values]
    return not sample.is_value[row, values].any() and bool(named.any() or not values.any())


def _later_header(sample: _Sample, row: int, values: Mask) -> int:
    filled = sample.grid.filled.sum(axis=1)
    for later in range(row + 1, min(row + 12, len(sample.grid) - 1)):
        is_fuller = filled[later] > filled[row] or sample.is_value[row].any()
        names_all = values.any() and sample.is_word[later, values].all()
        if names_all and is_fuller and filled[later] >= filled[row]:
            return row if _is_units(sample.grid.cells[later]) else later
    return row


def _require_names(sample: _Sample, row: int, file: str) -> None:
    cells, values = sample.grid.cells[row], sample.value_columns(row + 1)
    numbers = cells[sample.is_value[row]]
    if not len(numbers) or (sample.is_word[row] & values).any():
        return
    if _is_series(numbers, sample.grid.cells[row + 1 :, sample.is_value[row]].ravel()):
        return
    if (sample.is_value[row] & values).any() or not sample.is_word[row].any():
        raise DataError(
            f"the first row ({quote_list(cells[cells != ''].tolist(), 3)}) looks like "
            f"data, not names; "
            f"give --no-header, or --header-line {sample.grid.lines[row]} if it is names",
            file,
            int(sample.grid.lines[row]),
        )


def _is_series(numbers: Strings, below: Strings) -> bool:
    """Whether numbers are names, as pandas' 0, 1, 2 are, and years above other numbers."""
    if len(numbers) < 2 or not matches(numbers, "[0-9]{1,6}").all():
        return False
    values = numbers.astype(int)
    if matches(numbers, _YEAR).all() and (np.diff(values) > 0).all():
        return bool(matches(below, _YEAR).sum() <= len(below) / 10)
    return len(values) > 2 and values.tolist() == list(range(len(values)))


def _is_units(cells: Strings) -> bool:
    filled = cells[(cells != "") & (cells != "-")]
    if not len(filled):
        return False
    return bool((is_known_unit(filled) | matches(filled, r"[(\[].*[)\]]")).mean() >= 0.5)


def _named(sample: _Sample, row: int, file: str, is_given: bool) -> Heading:
    grid = sample.grid
    length = int(grid.lengths[row])
    cells = grid.cells[row, :length].tolist()
    below = grid.take(slice(row + 1, None))
    if _has_row_names(below, length):
        cells.insert(0, "")
    elif len(below) and cells[0] == "#" and _usual(below.lengths) == length - 1:
        del cells[0]  # numpy writes its header as a comment.
    names = [unicodedata.normalize("NFC", restored(cell)) for cell in cells]
    names[0] = re.sub(r"^# (?=\S+$)", "", names[0])
    last_line = int(grid.lines[row])
    if _has_second_header(sample, row, only_units=is_given):
        second = grid.cells[row + 1, : len(names)]
        last_line = int(grid.lines[row + 1])
        note(
            f"{file}, line {last_line}: skipped as units or a second header: "
            + quote_list(second[second != ""].tolist(), 4)
        )
        names = [name or below for name, below in zip(names, second, strict=False)]
    row_length = max((index + 1 for index, name in enumerate(names) if name), default=1)
    return Heading(tuple(names), last_line + 1, row_length, tuple(cells))


def _has_row_names(below: Grid, length: int) -> bool:
    """R's write.table leaves the column of row names out of the header."""
    if not len(below) or _usual(below.lengths) != length + 1 or not below.filled[:, length].any():
        return False
    first = below.cells[:, 0]
    counts_up = first.tolist() == [str(number + 1) for number in range(len(first))]
    is_named = len(set(first)) == len(first) and not Numbers.of(first).is_number.any()
    return bool((below.lengths == length + 1).all() and (counts_up or is_named))


def _has_second_header(sample: _Sample, row: int, only_units: bool) -> bool:
    """Whether the row after the names has words, and no number, in the columns of numbers."""
    if row + 2 >= len(sample.grid):
        return False
    values, second = sample.value_columns(row + 2), row + 1
    words = sample.is_word[second] & values
    if not words.any() or sample.is_value[second, values].any():
        return False
    cells = sample.grid.cells[second, words]
    if _is_units(cells):
        return True
    recurs = (sample.grid.cells[second + 1 :, words] == cells).any()
    are_names = len(set(cells)) == len(cells) > 1 and not matches(cells, MEANS_MISSING).any()
    return are_names and not recurs and not only_units


def is_index_name(index: int, name: str) -> bool:
    """pandas and R write their row numbers in a first column without a name."""
    return bool(_INDEX_NAME.fullmatch(name)) and (index == 0 or name.startswith("Unnamed: 0"))


def final_names(names: dict[int, str]) -> dict[int, str]:
    """A name for each column that has none, and a number for each that repeats another's."""
    taken: set[str] = set()
    seen: Counter[str] = Counter()
    final = {}
    for index, name in names.items():
        seen[name] += 1
        numbered = name if seen[name] == 1 else f"{name}_{seen[name]}"
        final[index] = unique_name(numbered if name else f"att{index + 1}", taken)
    return final
