"""Fitting a table of means into a line of limited width, without cutting any name short."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from arfflin.report.analysis.sheet import Sheet

MAX_LEARNER_COLUMNS = 6
MAX_WORD = 30
"""A longer word in a heading is broken across lines."""


@dataclass(frozen=True)
class Panel:
    """Some columns of a table that fit on a line together.

    Attributes:
        columns: Their indices.
        headings: The lines of their headings, each with one text for each column.
    """

    columns: list[int]
    headings: list[list[str]]


def has_row_per_learner(sheet: Sheet) -> bool:
    """Tell whether the learners are so many that they are better off as rows than as columns."""
    return len(sheet.table.learners) > max(MAX_LEARNER_COLUMNS, len(sheet.table.datasets))


def blocks_of(
    headings: Sequence[str], widths: Sequence[int], room: int, gap: int, repeated: int = 0
) -> list[Panel]:
    """Return columns as one block, or as several if wrapping their `headings` is not enough.

    Parameters:
        widths: The width of each column's cells, in characters.
        room: The width of a line.
        gap: The width between two columns.
        repeated: How many of the first columns start every block.
    """
    whole = [[heading] for heading in headings]
    narrow = [_wrap(heading, width) for heading, width in zip(headings, widths, strict=True)]

    def needs(lines: list[list[str]]) -> list[int]:
        return [max(w, *map(len, texts)) + gap for w, texts in zip(widths, lines, strict=True)]

    if sum(needs(whole)) <= room:
        return [_block(list(range(len(headings))), whole)]
    groups, sizes = [list(range(repeated))], needs(narrow)
    for column in range(repeated, len(headings)):
        if len(groups[-1]) > repeated and sum(sizes[i] for i in (*groups[-1], column)) > room:
            groups.append(list(range(repeated)))
        groups[-1].append(column)
    return [_block(group, narrow) for group in groups]


def _wrap(heading: str, width: int) -> list[str]:
    """Return the lines of `heading`, as narrow as its longest word and `width` allow."""
    longest = min(max(map(len, heading.split()), default=1), MAX_WORD)
    width = max(width, longest, min(len(heading) // 3, MAX_WORD))
    return textwrap.wrap(heading, width, break_on_hyphens=False) or [""]


def _block(columns: list[int], lines: list[list[str]]) -> Panel:
    height = max(len(lines[column]) for column in columns)
    padded = [lines[column] + [""] * (height - len(lines[column])) for column in columns]
    return Panel(columns, [list(line) for line in zip(*padded, strict=True)])
