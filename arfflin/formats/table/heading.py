"""Where a table's names and data are, among the titles, units and indices that surround them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, note, pluralize, quote_list
from arfflin.formats.options import ReadOptions
from arfflin.formats.table.cells import Grid, Row, Texts, among, matches
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.formulas import restored
from arfflin.formats.table.levels import is_grouping, names_of, spans
from arfflin.formats.table.missing import MAY_MEAN_MISSING, Marks
from arfflin.formats.table.numbers import KNOWN_UNITS, Numbers, clock_seconds

SAMPLE_ROWS, SAMPLE_COLUMNS = 300, 60
MAX_PREAMBLE_ROWS = 12
"""Above the names there may be so many rows that look like data, such as `Date,2024-05-01`."""
_RULE = re.compile(r"[-=_:]{3,}|```[a-z]*|\x1a|")


@dataclass(frozen=True)
class Heading:
    """The names of a table's columns, and where its data starts."""

    names: tuple[str, ...]
    """One for each cell of a row; empty where the header has none."""
    first_line: int
    """No row of data starts before this line."""
    row_length: int
    """The fewest cells that a row of data may have."""
    header_cells: tuple[str, ...] = ()
    """The row of names as the file has it, or nothing if there is none."""

    @property
    def width(self) -> int:
        return len(self.names)


def is_blank(row: Row) -> bool:
    """Tell whether a row is empty, only draws a line, or fences the table as Markdown does."""
    return all(isinstance(cell, str) and _RULE.fullmatch(cell.strip()) for cell in row)


def is_comment(row: Row, width: int) -> bool:
    """Tell whether a row starts with # or %, and lacks the shape of a row of `width` cells."""
    first = str(row[0])
    if not first.startswith(("#", "%")) or len(row) != width:
        return first.startswith(("#", "%"))
    return first[1:2] in " " and all(cell in ("", first) for cell in row[1:])


class _Sample:
    """The first rows that are not blank. Its arrays have the shape (rows, first columns)."""

    def __init__(self, grid: Grid, marks: Marks) -> None:
        self.rows, self.lines = grid.rows, grid.lines.tolist()
        self.lengths = np.array(list(map(len, grid.rows)))
        width = min(self.lengths.max(), SAMPLE_COLUMNS)
        padded = [[*map(str.strip, row[:width]), *[""] * (width - len(row))] for row in grid.rows]
        self.cells = np.array(padded, dtype=object)
        texts = Texts.of([_unquoted(cell) for row in padded for cell in row])
        codes, numbers = texts.codes.reshape(-1, width), Numbers.of(texts.distinct)
        is_time = Dates.of(texts.distinct).is_date | ~np.isnan(clock_seconds(texts.distinct))
        self.numbers: Floats = np.fmin(*numbers.by_mark.values())[codes]
        self.is_value: Mask = (numbers.is_number | is_time)[codes]
        self.is_word: Mask = ~self.is_value & ~among(texts.distinct, marks.among_values)[codes]

    @cached_property
    def usual_length(self) -> int:
        """The most common number of cells in the lower rows, and the largest of equals."""
        counts = np.bincount(self.lengths[len(self.rows) // 2 :])
        return len(counts) - 1 - int(counts[::-1].argmax())

    @cached_property
    def value_columns(self) -> Mask:
        """The columns that hold mostly numbers or dates in the lower rows."""
        lower = slice(len(self.rows) // 2, None)
        return self.is_value[lower].sum(axis=0) > self.is_word[lower].sum(axis=0)

    @cached_property
    def is_full(self) -> Mask:
        """The rows that fill the table's width, unlike a title, even one in merged cells."""
        filled = (self.cells != "").sum(axis=1)
        usual = np.median(filled[len(filled) // 2 :])
        distinct = np.array([len(set(row) - {""}) for row in self.cells.tolist()])
        is_title = (distinct == 1) & (filled > 1) & self.is_word.any(axis=1)
        is_wide = (filled >= usual) | ((filled >= usual - 1) & (self.cells[:, 0] == ""))
        is_short_header = (filled == self.lengths) & (self.lengths == self.usual_length - 1)
        for row in np.flatnonzero(is_short_header)[:MAX_PREAMBLE_ROWS].tolist():
            is_short_header[row] = _has_row_names(self, row) or bool(self.value_columns.any())
        comments = [is_comment(row, self.usual_length) for row in self.rows]
        return (is_wide | (is_short_header & (filled > 1))) & ~is_title & ~np.array(comments)

    @cached_property
    def is_names(self) -> Mask:
        """The rows that have words, and no value, above most columns of values."""
        words, values = (
            kind[:, self.value_columns].sum(axis=1) for kind in (self.is_word, self.is_value)
        )
        return (words > 0) & (values == 0)

    def header_cells(self, row: int) -> list[str]:
        """Return all the cells of a row, as names."""
        cells = (restored(_unquoted(cell.strip())) for cell in self.rows[row])
        return [unicodedata.normalize("NFC", cell) for cell in cells]

    def distinct_names(self, row: int) -> int:
        """Return how many different words a row has."""
        return len(set(self.cells[row, self.is_word[row]]))


def find_heading(
    head: Grid, options: ReadOptions, marks: Marks, file: str, trained: list[str]
) -> Heading:
    """Find the names and the start of the data in the first rows, whose cells are all texts.

    `trained` are the names of the training data's columns, if this file is to be read like those.
    """
    head = head.take(np.array([not is_blank(row) for row in head.rows], dtype=bool))
    if options.header_line:
        head = head.take(head.lines >= options.header_line)
        if not len(head) or head.lines[0] != options.header_line:
            raise DataError("no row starts here; correct --header-line", file, options.header_line)
    if not len(head):
        raise DataError("the file is empty", file)
    sample = _Sample(head, marks)
    row = 0 if options.header_line else _first_row(sample, options.header)
    has_names = options.header and bool(options.header_line or _has_names(sample, row, trained))
    if options.header and not has_names and _is_sparse_header(sample, row - 1):
        row, has_names = row - 1, True
    last = row
    while options.header and _is_upper_level(sample, row - 1, last, has_names):
        row, has_names = row - 1, True
    line = sample.lines[row]
    if row:
        skipped = pluralize(row, "row")
        note(f"{file}: skipped {skipped} above the table on line {line}; see --header-line")
    if has_names:
        while _is_second_header(sample, last + 1, only_units=bool(options.header_line)):
            last += 1
        return _named(sample, range(row, last + 1), file, trained)
    if options.header:
        note(
            f"{file}: the first row looks like data, so the columns are att1, att2 and so on; "
            f"--header-line {line} takes it for names"
        )
    length = sample.usual_length
    used = [
        index for cells in sample.rows[row:] for index, cell in enumerate(cells[:length]) if cell
    ]
    return Heading(
        tuple(f"att{index + 1}" for index in range(length)), line, max(used, default=0) + 1
    )


def _first_row(sample: _Sample, may_be_names: bool) -> int:
    """Return the row of names, or else the first row of data."""
    first = int(sample.is_full.argmax())
    words = sample.is_word[:, sample.value_columns].sum(axis=1)
    is_header = sample.is_names & (2 * words > sample.value_columns.sum())
    is_header &= (sample.lengths >= sample.usual_length - 1) & (
        np.arange(len(words)) <= first + MAX_PREAMBLE_ROWS
    )
    candidates = [row for row in np.flatnonzero(is_header).tolist() if _could_name(sample, row)]
    if not (may_be_names and candidates):
        return first
    # A later row of words wins over the first full row only if that is no header of its own.
    best = max(candidates, key=lambda row: (not _is_units(sample, row), sample.distinct_names(row)))
    is_own_header = first < best and sample.distinct_names(first) >= sample.distinct_names(best)
    is_apart = sample.lines[best] - sample.lines[best - 1] > 1 and not sample.is_word[first].all()
    return first if is_own_header and not is_apart else best


def _could_name(sample: _Sample, row: int) -> bool:
    """Tell whether a row of words is neither a comment, nor data with words for numbers."""
    cells, columns = sample.cells[row], sample.is_word[row] & sample.value_columns
    if row and matches(cells[columns].tolist(), MAY_MEAN_MISSING).all():
        return False
    others = (sample.cells != cells).any(axis=1)
    recurs = (sample.cells[others][:, columns] == cells[columns]).any(axis=0).all()
    is_remark = cells[0][:1] in ("#", "%") and bool(sample.is_names[row + 1 : row + 2].any())
    return not (recurs or is_remark or sample.distinct_names(row) < min(2, sample.usual_length - 1))


def _has_names(sample: _Sample, row: int, trained: list[str]) -> bool:
    """Tell whether a row differs from the rows below it, column by column."""
    top, others = sample.cells[row], (sample.cells != sample.cells[row]).any(axis=1)
    others[: row + 1] = False
    if trained and (set(trained) & set(top) or all(re.fullmatch("att[0-9]+", n) for n in trained)):
        return bool(set(trained) & set(top)) or bool(sample.is_names[row])
    below, is_value = sample.cells[others], sample.is_value[others]
    recurs = (below == top).any(axis=0)
    holds_values = is_value.sum(axis=0) > sample.is_word[others].sum(axis=0)
    if (sample.is_word[row] & holds_values & ~recurs).any() or _is_series(sample.numbers, row):
        return True
    if len(sample.rows[row]) == sample.usual_length - 1 or not others.any():
        return bool(sample.is_word[row].any())
    holds_labels = np.array([2 * len(set(column)) <= len(column) for column in below.T.tolist()])
    unlike_values = sample.is_value[row] & (~holds_values | _is_outlying(sample.numbers, row))
    unlike = (unlike_values | (sample.is_word[row] & holds_labels)) & ~recurs
    like_values = sample.is_value[row] & ~unlike
    like = like_values | (recurs & sample.is_word[row])
    return bool(like.sum() + 0.5 * like_values.any() <= unlike.sum())


def _is_sparse_header(sample: _Sample, row: int) -> bool:
    """Tell whether words right above the data are names, though some are blank or alike."""
    if row < 0 or is_comment(sample.rows[row], sample.usual_length):
        return False
    is_above = sample.lines[row] + 1 == sample.lines[row + 1]
    return bool(is_above and sample.is_names[row] and sample.is_word[row].sum() > 1)


def _is_outlying(numbers: Floats, row: int) -> Mask:
    """Return which of a row's numbers are years above columns that have nothing of that size."""
    top, below = numbers[row], numbers[row + 1 :]
    is_year = (top % 1 == 0) & (top >= 1800) & (top < 2200)
    is_like_a_year = (below % 1 == 0) & (np.abs(below - top) <= 200)
    return is_year & (10 * is_like_a_year.sum(axis=0) <= len(below))


def _is_series(numbers: Floats, row: int) -> bool:
    """Tell whether a row's numbers are names in order, such as pandas' 0, 1, 2 or wavelengths."""
    columns = ~np.isnan(numbers[row])
    top, steps = numbers[row, columns], np.diff(numbers[row:, columns])
    is_ordered = np.abs(np.sign(steps).sum(axis=1)) == steps.shape[1]
    is_count = len(top) > 2 and np.array_equal(top, np.arange(len(top)))
    is_even = len(top) > 3 and np.allclose(steps[0], steps[0, 0])
    is_long = is_count or is_even or len(top) > 7
    return bool(is_long and is_ordered[0] and 2 * is_ordered[1:].sum() < len(is_ordered) - 1)


def _is_units(sample: _Sample, row: int) -> bool:
    cells = sample.cells[row, sample.is_word[row]].tolist()
    return bool(cells) and bool(matches(cells, rf"{KNOWN_UNITS}|[(\[].*[)\]]").mean() >= 0.5)


def _named(sample: _Sample, rows: range, file: str, trained: list[str]) -> Heading:
    """Return the heading whose names are in some rows, of which there is usually one."""
    top, *lower = map(sample.header_cells, rows)
    if _has_row_names(sample, rows[0]):
        top = ["", *top]
    elif top[0] == "#" and len(top) == sample.usual_length + 1:
        top = top[1:]  # numpy writes its header as a comment.
    top[0] = re.sub(r"^# (?=\S+$)", "", top[0])
    names = names_of([top, *lower], trained)
    for row, cells in zip(rows[1:], lower, strict=True):
        fate = "skipped as units or a second header" if names == top else "joined to the names"
        note(f"{file}, line {sample.lines[row]}: {fate}: {quote_list([*filter(None, cells)], 4)}")
    row_length = max((index + 1 for index, name in enumerate(names) if name), default=1)
    header_cells = tuple(cell.strip() for cell in sample.rows[rows[0]])
    return Heading(tuple(names), sample.lines[rows[-1]] + 1, row_length, header_cells)


def _is_upper_level(sample: _Sample, row: int, last: int, has_names: bool) -> bool:
    """Tell whether a row groups the columns that the rows down to `last` do not tell apart."""
    if row < 0 or sample.lines[row] + 1 < sample.lines[row + 1]:
        return False
    if is_comment(sample.rows[row], sample.usual_length) or sample.lengths[row] < 2:
        return False
    upper, *lower = map(sample.header_cells, range(row, last + 1))
    is_header = has_names or _divides_spans(sample, row + 1)
    return is_header and is_grouping(upper, names_of(lower, []))


def _divides_spans(sample: _Sample, row: int) -> bool:
    """Tell whether a row names the parts of names that span several columns.

    Such a row has nothing of its own in the first column, where every row of data has.
    """
    above, cells, below = sample.cells[row - 1], sample.cells[row], sample.cells[row + 1 :, 0]
    parts = cells[spans(above.tolist())]
    is_name = ~sample.is_value[row] | matches(cells.tolist(), r"(?:19|20)\d\d")
    lacks_key = cells[0] in ("", above[0]) and not among(below.tolist(), ["", cells[0]]).any()
    return bool(lacks_key and (parts != "").any() and is_name.all())


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def _has_row_names(sample: _Sample, row: int) -> bool:
    """Tell whether every row has one more cell than the header, as R's write.table gives."""
    length = len(sample.rows[row])
    below = [cells for cells in sample.rows[row + 1 :] if not is_comment(cells, length + 1)]
    return (
        all(len(cells) == length + 1 for cells in below)
        and any(cells[-1].strip() for cells in below)
        and 5 * len({cells[0] for cells in below}) > 4 * len(set(map(tuple, below)))
    )


def _names_the_index(sample: _Sample, row: int) -> bool:
    """Tell whether a row has words in just the unnamed columns, as below pandas' column levels."""
    is_unnamed = sample.cells[row - 1] == ""
    is_filled = sample.cells[row] != ""
    is_own = (sample.cells[row + 1 :, 0] != sample.cells[row, 0]).all()
    has_words = (sample.is_word[row] == is_filled).all() and is_filled[0]
    return bool(row > 1 and is_own and has_words and (is_filled == is_unnamed).all())


def _is_second_header(sample: _Sample, row: int, only_units: bool) -> bool:
    """Tell whether a row below the names has words of its own, and no value, above values."""
    if row + 1 >= len(sample.rows):
        return False
    if not only_units and (_names_the_index(sample, row) or _divides_spans(sample, row)):
        return True
    if not sample.is_names[row]:
        return set(sample.cells[row]) - {""} == {"-"}  # A dash is the unit of a pure number.
    columns = sample.is_word[row] & sample.value_columns
    words = sample.cells[row, columns]
    if matches(words.tolist(), rf"{KNOWN_UNITS}|[(\[].*[)\]]").mean() >= 0.5:
        return True
    recurs = (sample.cells[row + 1 :, columns] == words).any()
    is_telling = (
        sample.value_columns.sum() > 1 and not matches(words.tolist(), MAY_MEAN_MISSING).any()
    )
    return bool(is_telling and not recurs and not only_units)
