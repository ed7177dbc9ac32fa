"""Totals and footnotes: the rows that people add below their data.

A row goes only on the evidence of its numbers or of its shape. Its label alone is not enough.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, note, quote
from arfflin.common.text import format_shortest
from arfflin.formats.table.cells import ISO_DATE, Block, Grid, Parsed, Texts, chosen, matches
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.numbers import Numbers
from arfflin.formats.table.tally import Survey, Tally

FOOT_ROWS = 12
COMPARED_COLUMNS = 40
MIN_ROWS_FOR_UNLABELLED = 5

_TOTAL = (
    r"(?i:(?:grand |sub-? ?)?totals?:?|totals? .{1,30}|.{1,30} (?:sub)?total|celkem:?|合计|合計"
    r"|gesamt(?:summe)?:?|(?:sum|summe|somme|suma|součet|totale|totaal|razem):?)"
)
_SUMMARY = (
    rf"{_TOTAL}|(?i:(?:all|overall|sum|mean|average|avg)\b.{{0,30}}|(?:median|min|max|minimum|sd|std"
    r"|maximum|count|stdev|st(?:d|andard)\.? ?dev\w*|variance|průměr|mittelwert|moyenne)[.:]?)"
)
_SOURCE_LINE = r"(?is)(?:sources?|notes?) ?:.*|©.*"
_FOOTNOTE = r"(?is)(?:sources?|notes?|generated|exported|copyright)\b.* .*|[*†].*|\(\d+ rows?.*"


def without_footnotes(grid: Grid, row_length: int, file: str) -> Grid:
    """Return the last rows of a table without the final ones that are prose."""
    foot = grid.take(slice(-FOOT_ROWS, None))
    if row_length < 2 or not len(foot):
        return grid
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
    keep = len(foot) - int(np.logical_and.accumulate(is_footnote[::-1]).sum())
    for text, line in zip(first[keep:], foot.lines[keep:], strict=True):
        note(f"{file}, line {line}: skipped as a footnote: {quote(text)}")
    return grid.take(slice(len(grid) - len(foot) + keep))


@dataclass(frozen=True)
class _Numbers:
    """The first columns of a block as numbers with one decimal mark, of shape (rows, columns)."""

    values: Floats
    above: Floats
    """The sum and the count of each column in earlier blocks, of shape (2, columns)."""

    @classmethod
    def both(cls, block: Block, above: Sequence[Tally] = ()) -> list["_Numbers"]:
        """Return the numbers with each of the two decimal marks."""
        columns = [_by_mark(column) for column in block.columns[:COMPARED_COLUMNS]]
        sums = [_sums_by_mark(tally) for tally in above[:COMPARED_COLUMNS]]
        return [
            cls(
                np.transpose([c[mark] for c in columns]),
                np.transpose([s[mark] for s in sums] or [[0, 0]]),
            )
            for mark in ".,"
        ]

    @np.errstate(all="ignore")
    def agreement(self, row: int, rows: Mask, with_above: bool) -> tuple[Mask, Mask, Mask]:
        """Return which cells of `row` are stated, and which are the sum and the mean of `rows`."""
        stated, part = self.values[row], self.values[rows]
        sums, counts = (
            np.array([np.nansum(part, 0), np.isfinite(part).sum(0)]) + self.above * with_above
        )
        decimals = np.array([len(format_shortest(value).partition(".")[2]) for value in stated])

        def agrees(computed: Floats, roundings: Floats | int) -> Mask:
            # Up to the decimals that the cell shows. A small whole number must be exact.
            slack = np.where((decimals > 0) | (np.abs(computed) >= 100), 0.51 * 10.0**-decimals, 0)
            return (counts > 1) & (
                np.abs(stated - computed) <= slack * roundings + 1e-9 * np.abs(computed)
            )

        return ~np.isnan(stated), agrees(sums, np.sqrt(counts)), agrees(sums / counts, 1)

    def confirms(self, row: int, rows: Mask, with_above: bool = False, means: bool = False) -> bool:
        """Tell whether at least half of the numbers in `row` are the sums, or means, of `rows`."""
        stated, is_sum, is_mean = self.agreement(row, rows, with_above)
        agreeing = (is_sum | (is_mean & means)) & (self.values[row] != 0)
        return bool(agreeing.sum() >= max((stated & (self.values[row] != 0)).sum() / 2, 1))


def _by_mark(column: Texts | Parsed) -> dict[str, Floats]:
    if isinstance(column, Texts):
        return {mark: v[column.codes] for mark, v in Numbers.of(column.distinct).by_mark.items()}
    return dict.fromkeys(".,", column.values * (np.nan if column.form == ISO_DATE else 1))


def _sums_by_mark(tally: Tally) -> dict[str, list[float]]:
    if not tally.index or not Numbers.of(list(tally.index)[:20]).is_number.any():
        return {mark: [tally.parsed_sum, tally.parsed_count] for mark in ".,"}
    return {
        mark: [
            tally.parsed_sum + np.nansum(v * tally.counts),
            tally.parsed_count + int(np.isfinite(v) @ tally.counts),
        ]
        for mark, v in Numbers.of(list(tally.index)).by_mark.items()
    }


def _labels(block: Block, pattern: str, above: Sequence[Tally] = ()) -> dict[int, str]:
    """Return, by row, the cells that match `pattern`. A label that other rows share is ordinary."""
    found: dict[int, str] = {}
    for index, column in enumerate(block.columns[:3]):
        if not isinstance(column, Texts):
            continue
        for text in chosen(column.distinct, matches(column.distinct, pattern)):
            rows = np.flatnonzero(column.codes == column.distinct.index(text)).tolist()
            is_own = len(rows) == 1 and not (above and text in above[index].index)
            found |= dict.fromkeys(rows, text) if is_own or text[:3].lower() == "sub" else {}
    return found


def without_subtotals(block: Block, file: str) -> Block:
    """Return `block` without the rows that are called totals, and sum the rows next to them."""
    texts = [c.distinct for c in block.columns[:3] if isinstance(c, Texts)]
    if not any("otal" in "".join(distinct).lower() for distinct in texts):
        return block
    if not (rows := sorted(_labels(block, _TOTAL))):
        return block
    numbers, is_data, start = _Numbers.both(block), np.ones(len(block), dtype=bool), 0
    indices = np.arange(len(block))
    others = ~np.isin(indices, rows)
    for row in rows:
        group = (indices >= start) & (indices < row)
        summed = others if row == 0 else group
        if any(found.confirms(row, summed) for found in numbers):
            is_data[row], start = False, row + 1
    return _dropped(block, is_data, file)


def without_totals(block: Block, above: Survey, last_name: str, file: str) -> Block:
    """Return a table's last block without the final rows that summarise all the others.

    A pivot table's last row has the label that is `last_name`, the name of its last column.
    """
    if not len(block):
        return block
    labels, start = _labels(block, _SUMMARY, above.tallies), len(block)
    while start - 1 in labels:
        start -= 1
    numbers, indices = _Numbers.both(block, above.tallies), np.arange(len(block))
    is_subtotal = np.isin(
        indices, [row for row, text in labels.items() if re.fullmatch(_TOTAL, text)]
    )
    for first in range(start, len(block)):
        data = (indices < first) & ~is_subtotal
        rows = range(first, len(block))
        if any(found.confirms(row, data, True, means=True) for found in numbers for row in rows):
            return _dropped(block, indices < first, file)
    if start < len(block) - 1 and above.rows + start > 1:
        raise _unsure(block, start, file)
    is_margin = labels.get(len(block) - 1) == last_name
    if is_margin or _last_is_totals(block, numbers, above.rows, bool(is_subtotal[-1]), file):
        return _dropped(block, indices < len(block) - 1, file)
    return block


@np.errstate(invalid="ignore")
def _last_is_totals(
    block: Block, numbers: list[_Numbers], rows_above: int, is_called_total: bool, file: str
) -> bool:
    """Judge the last row by its shape if it is called a total, and else by all of its numbers."""
    last, count = len(block) - 1, rows_above + len(block) - 1
    breaks = [_breaks_column(column) for column in block.columns[:COMPARED_COLUMNS]]
    if is_called_total and (
        any(breaks) or np.isnan(numbers[0].values[last]).all() != np.isnan(numbers[0].values).all()
    ):
        return True
    for found in numbers if count > 2 else ():
        stated, is_sum, is_mean = found.agreement(last, np.arange(len(block)) < last, True)
        sums = (is_sum & (np.abs(found.values[last]) >= 10)).sum()
        telling = sums + (is_mean & (found.values[last] * 10 % 1 != 0)).sum()
        if not telling or (stated & ~is_sum & ~is_mean)[1:].any():
            continue
        if breaks[0] or (sums and telling > 1):
            if count >= MIN_ROWS_FOR_UNLABELLED:
                return True
            if breaks[0] or not stated[0]:
                raise _unsure(block, last, file)
    return False


def _breaks_column(column: Texts | Parsed) -> bool:
    """Tell whether the last cell alone is empty, or is the one word among numbers or dates."""
    if isinstance(column, Parsed):
        return bool(np.isnan(column.values[-1]) and not np.isnan(column.values[:-1]).any())
    *others, last = column.distinct
    if not others or (column.codes == len(others)).sum() > 1 or column.codes[-1] != len(others):
        return False
    are_values = (
        Numbers.of(column.distinct[-20:]).is_number | Dates.of(column.distinct[-20:]).is_date
    )
    return not last or bool(are_values[:-1].all() and not are_values[-1])


def _dropped(block: Block, is_data: Mask, file: str) -> Block:
    for line in block.lines[~is_data][:FOOT_ROWS]:
        note(f"{file}, line {line}: skipped as a row of totals; --keep-totals keeps it")
    return block if is_data.all() else block.take(is_data)


def _unsure(block: Block, row: int, file: str) -> DataError:
    first, last = block.lines[[row, -1]].tolist()
    lines = f"{first}-{last}" if last > first else first
    remedy = f"leave it out with --skip-lines {lines}, or give --keep-totals if it is data"
    return DataError(f"the table's end looks like totals; {remedy}", file, first)
