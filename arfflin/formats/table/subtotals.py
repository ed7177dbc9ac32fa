"""The rows among a table's data that each sum the group of rows above them."""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.formats.table.cells import Block, Texts
from arfflin.formats.table.sums import MANY_DIGITS, Figures
from arfflin.formats.table.totals import TOTAL, find_labels

_SUBTOTAL = r"(?i)sub-? ?total.*|(?!grand ).{1,30} (?:sub)?total"


def find_subtotals(block: Block, figures: list[Figures]) -> list[int]:
    """Return the rows of a block that sum their groups. It starts at the table's first row."""
    if not any(isinstance(column, Texts) for column in block.columns[:3]):
        return []
    return _called_totals(block, figures) or max((_by_sums(block, f) for f in figures), key=len)


def ends_in_subtotal(block: Block) -> bool:
    """Tell whether the last row, or the one before a grand total, is called a subtotal."""
    return any(row >= len(block) - 2 for row in find_labels(block, _SUBTOTAL))


def _called_totals(block: Block, figures: list[Figures]) -> list[int]:
    texts = [c.distinct for c in block.columns[:3] if isinstance(c, Texts)]
    if not any("otal" in "".join(distinct).lower() for distinct in texts):
        return []
    rows, found, start = sorted(find_labels(block, TOTAL)), [], 0
    others = ~np.isin(np.arange(len(block)), rows)
    for row in rows:
        if any(f.compare(row, slice(start, row) if row else others).confirms() for f in figures):
            found.append(row)
            start = row + 1
    return found


def _by_sums(block: Block, figures: Figures) -> list[int]:
    """Return the rows that sum group after group, whatever they are called."""
    rows, start, digits = [], 0, {}
    while (row := _next_sum(figures.values, start)) is not None:
        rows.append(row)
        # A cycle such as 0, 1, 2, 3 proves no more for being repeated.
        digits[figures.values[row].tobytes()] = figures.compare(row, slice(start, row)).digits
        start = row + 1
    if len(digits) < 2 or sum(digits.values()) <= max(MANY_DIGITS, len(digits)):
        return []
    reaches_end = len(block) - start <= 3 * np.diff(rows, prepend=-1).max()
    return rows if reaches_end and _stand_apart(block, rows) else []


@np.errstate(all="ignore")
def _next_sum(values: Floats, start: int) -> int | None:
    """Return the first row in which half of the numbers, or more, sum the rows since `start`."""
    size = 8
    while start + size // 8 < len(values):
        window = np.nan_to_num(values[start : start + size])
        stated, sums = window[1:], np.cumsum(window[:-1], axis=0)
        agreeing = ((stated != 0) & (np.abs(stated - sums) <= 1e-9 * np.abs(sums))).sum(axis=1)
        is_sum = 2 * agreeing >= np.maximum((stated != 0).sum(axis=1), 1)
        is_sum[0] &= start > 0  # At the top, a row that equals the one above is only a repeat.
        if is_sum.any():
            return start + 1 + int(is_sum.argmax())
        size *= 8
    return None


def _stand_apart(block: Block, rows: list[int]) -> bool:
    """Tell subtotals from a category that is part of every group, as "both" is after two sexes.

    In some column they have texts that no other row has. A category has one such text, and recurs
    at even distances.
    """
    own = [
        {column.distinct[code] for code in column.codes[rows].tolist()}
        for column in block.columns[:3]
        if isinstance(column, Texts)
        # The last row is not counted, as a grand total may have the same text.
        and np.isin(column.codes[:-1], column.codes[rows]).sum() <= len(rows)
    ]
    is_even = np.ptp(np.diff(rows, prepend=-1)) == 0
    return bool(own) and not (is_even and any(len(t) == 1 and t != {""} for t in own))
