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
    rows, start, digits = [], 0, 0
    while (row := _next_sum(figures.values, start)) is not None:
        rows.append(row)
        digits += figures.compare(row, slice(start, row)).digits
        start = row + 1
    return rows if len(rows) > 1 and digits > MANY_DIGITS and _stand_apart(block, rows) else []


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

    In some column they have texts that no other row has: all empty, all different, or at uneven
    distances.
    """
    is_uneven = np.ptp(np.diff(rows, prepend=-1)) > 0
    for column in (c for c in block.columns[:3] if isinstance(c, Texts)):
        texts = {column.distinct[code] for code in column.codes[rows].tolist()}
        # A grand total may have the same text.
        is_own = np.isin(column.codes[:-1], column.codes[rows]).sum() <= len(rows)
        if is_own and (is_uneven or texts == {""} or len(texts) == len(rows)):
            return True
    return False
