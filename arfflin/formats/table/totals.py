"""The rows of totals that people add above, among and below their data.

A row goes only on the evidence of its numbers or of its shape. Its label alone is not enough, but
one that is known as a total's lets weaker evidence do.
"""

import re
from collections.abc import Sequence

import numpy as np

from arfflin.common.errors import DataError
from arfflin.formats.table.cells import Block, Parsed, Texts, chosen, matches
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.numbers import Numbers
from arfflin.formats.table.sums import COMPARED_COLUMNS, Agreement, Figures
from arfflin.formats.table.tally import Survey, Tally

MIN_ROWS, MIN_ROWS_FOR_UNLABELLED = 3, 5

TOTAL = (
    r"(?i:(?:grand |sub-? ?)?totals?:?|totals? .{1,30}|.{1,30} (?:sub)?total|celkem:?|合计|合計"
    r"|gesamt(?:summe)?:?|(?:sum|summe|somme|suma|součet|totale|totaal|razem):?)"
)
_SUM_OR_MEAN = (
    rf"{TOTAL}|(?i:(?:all|overall|sum|mean|average|avg)\b.{{0,30}}|průměr|mittelwert|moyenne)"
)
_SUMMARY = (
    rf"(?:{_SUM_OR_MEAN}|(?i:median|min|max|minimum|maximum|count|sd|std|stdev|variance"
    r"|st(?:d|andard)\.? ?dev\w*))[.:]?"
)


def find_labels(block: Block, pattern: str, above: Sequence[Tally] = ()) -> dict[int, str]:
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


def starts_with_total(first: Block, survey: Survey) -> bool:
    """Tell whether the first of a table's `first` rows sums all the others of its `survey`."""
    if len(first) < 3:
        return False
    with np.errstate(all="ignore"):
        stated, *others = np.abs(np.fmin(*(found.values for found in Figures.both(first))))
        if not (stated > 0.9 * np.nansum(others, axis=0)).any():
            return False  # This saves adding up a long table's texts.
    is_called_total = 0 in find_labels(first, TOTAL)
    for found in Figures.both(first, survey.tallies):
        agreement = found.without(slice(None)).compare(0, slice(1, None))
        if is_called_total and agreement.confirms():
            return True
        if _is_proven(first, 0, agreement):
            return True
    return False


def _is_proven(block: Block, row: int, agreement: Agreement) -> bool:
    """Tell whether the sums prove a total. A row of nothing but numbers needs more terms."""
    if not agreement.proves():
        return False
    texts = [c.distinct[c.codes[row]] for c in block.columns[:3] if isinstance(c, Texts)]
    has_label = any(text and not Numbers.of([text]).is_number[0] for text in texts)
    terms = agreement.terms[agreement.is_sum].max()
    return bool(terms >= (MIN_ROWS if has_label else MIN_ROWS_FOR_UNLABELLED))


def count_final_totals(
    block: Block, figures: list[Figures], above: Survey, last_name: str, file: str
) -> int:
    """Return how many of the final rows of a table's last block summarise all the others.

    A pivot table's last row has the label that is `last_name`, the name of its last column.
    """
    labels, start = find_labels(block, _SUMMARY, above.tallies), len(block)
    while start - 1 in labels:
        start -= 1
    indices = np.arange(len(block))
    is_total = np.isin(indices, [row for row, text in labels.items() if re.fullmatch(TOTAL, text)])
    # Somebody called Max is not a total for being of average age.
    checked = [row for row in labels if re.fullmatch(f"(?:{_SUM_OR_MEAN})[.:]?", labels[row])]
    for first in range(start, len(block)):
        data, rows = (indices < first) & ~is_total, [row for row in checked if row >= first]
        if any(found.compare(row, data).confirms(means=True) for found in figures for row in rows):
            return len(block) - first
    if start < len(block) - 1 and above.rows + start > 1:
        raise _unsure(block, start, file)
    is_margin = labels.get(len(block) - 1) == last_name
    return int(is_margin or _last_is_totals(block, figures, above.rows, bool(is_total[-1]), file))


@np.errstate(invalid="ignore")
def _last_is_totals(
    block: Block, figures: list[Figures], rows_above: int, is_called_total: bool, file: str
) -> bool:
    """Judge the last row by its numbers, and by its shape if it is called a total."""
    last, count = len(block) - 1, rows_above + len(block) - 1
    breaks = [_breaks_column(column) for column in block.columns[:COMPARED_COLUMNS]]
    if is_called_total and (
        any(breaks) or np.isnan(figures[0].values[last]).all() != np.isnan(figures[0].values).all()
    ):
        return True
    for found in figures if count >= MIN_ROWS else ():
        agreement = found.compare(last, slice(last))
        if _is_proven(block, last, agreement):
            return True
        sums, means = agreement.telling_sums, agreement.is_mean & (agreement.stated * 10 % 1 != 0)
        telling = sums + means.sum()
        if agreement.is_unanimous and telling and (breaks[0] or (sums and telling > 1)):
            if count >= MIN_ROWS_FOR_UNLABELLED:
                return True
            if breaks[0] or np.isnan(agreement.stated[0]):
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


def _unsure(block: Block, row: int, file: str) -> DataError:
    first, last = block.lines[[row, -1]].tolist()
    lines = f"{first}-{last}" if last > first else first
    remedy = f"leave it out with --skip-lines {lines}, or give --keep-totals if it is data"
    return DataError(f"the table's end looks like totals; {remedy}", file, first)
