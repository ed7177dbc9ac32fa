"""The prose that people add below their data."""

import numpy as np

from arfflin.formats.table.cells import Grid, matches
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.numbers import Numbers

FOOT_ROWS = 12
_SOURCE_LINE = r"(?is)(?:sources?|notes?) ?:.*|©.*"
_FOOTNOTE = r"(?is)(?:sources?|notes?|generated|exported|copyright)\b.* .*|[*†].*\w.*|\(\d+ rows?.*"


def count_footnotes(grid: Grid, row_length: int) -> int:
    """Return how many of the final rows of a table are prose."""
    foot = grid.take(slice(-FOOT_ROWS, None))
    if row_length < 2 or not len(foot):
        return 0
    first = [str(row[0]).strip() for row in foot.rows]
    is_value = Numbers.of(first).is_number | Dates.of(first).is_date
    is_alone = ~is_value & [all(cell in ("", row[0]) for cell in row) for row in foot.rows]
    after_blank = np.logical_or.accumulate(np.diff(foot.lines, prepend=foot.lines[0]) > 1)
    stands_apart = is_value[0] | after_blank | [len(row) < row_length for row in foot.rows]
    is_footnote = (
        (is_alone & stands_apart & matches(first, r"(?s).* .*"))
        | ((is_alone | stands_apart) & matches(first, _FOOTNOTE))
        | matches(first, _SOURCE_LINE)
    )
    return int(np.logical_and.accumulate(is_footnote[::-1]).sum())
