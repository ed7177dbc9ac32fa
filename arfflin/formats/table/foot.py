"""The end of a table, where people put totals and footnotes."""

import numpy as np

from arfflin.common.arrays import Flags, Floats
from arfflin.common.errors import DataError, note, shown
from arfflin.formats.table.cells import Grid, Strings, among, matches, strings
from arfflin.formats.table.numbers import Numbers, not_available
from arfflin.formats.table.tally import Tally

FOOT_ROWS = 12
TOTAL = r"(?i)(?:grand |sub-? ?)?totals?:?|celkem:?|gesamt(?:summe)?:?|合计|合計"
_SUMMARY = (
    rf"{TOTAL}|(?:totals?|sum|summe|somme|suma|součet|totale|totaal|razem|all|overall|mean|average"
    r"|avg|průměr|mittelwert|moyenne)\b.{0,30}"
)
_STATISTIC = (
    r"(?i)(?:sum|mean|average|avg|median|min|max|minimum|maximum|count|n|sd|std|stdev"
    r"|st(?:d|andard)\.? ?dev\w*|variance)[.:]?"
)
_FOOTNOTE = (
    r"(?is)(?:sources?|notes?|generated|exported|copyright|data)\b.*[: ].*|[*©†].*|\(\d+ rows?.*"
)
MIN_ROWS_FOR_UNLABELLED = 5


def without_footnotes(foot: Grid, above: list[Tally], row_length: int, file: str) -> Grid:
    """Without final rows that hold one piece of prose and nothing else."""
    if row_length < 2 or not len(foot):
        return foot
    first = foot.cells[:, 0]
    is_word = ~Numbers.of(first).is_number & ~not_available(first) & ~among(first, ["", "?"])
    is_alone = is_word & (foot.filled.sum(axis=1) == 1)
    after_gap = np.logical_or.accumulate(
        is_alone & (np.diff(foot.lines, prepend=foot.lines[0]) > 1)
    )
    among_numbers = _holds_numbers(above[0]) or bool(Numbers.of(first[:1]).is_number[0])
    is_prose = matches(first, r"(?s).* .*") & (among_numbers | after_gap | (foot.lengths == 1))
    keep = len(foot)
    while keep and is_alone[keep - 1] and (is_prose | matches(first, _FOOTNOTE))[keep - 1]:
        keep -= 1
    for text, line in zip(first[keep:], foot.lines[keep:], strict=True):
        note(f"{file}, line {line}: skipped as a footnote: {shown(text)}")
    return foot.take(slice(keep))


def _holds_numbers(tally: Tally) -> bool:
    return tally.parsed_count + tally.rows(tally.numbers.is_number) > tally.counts.sum() / 2


def without_totals(foot: Grid, above: list[Tally], rows_above: int, file: str) -> Grid:
    """Without final rows that sum up the others."""
    start = len(foot)
    while start and _label(foot.cells[start - 1], f"{_SUMMARY}|{_STATISTIC[4:]}"):
        start -= 1
    for row in range(start, len(foot)):
        if _sums_up(foot, row, above, rows_above, labelled=True):
            for line in foot.lines[row:]:
                note(f"{file}, line {line}: skipped as a row of totals; --keep-totals keeps it")
            return foot.take(slice(row))
        if label := _label(foot.cells[row], f"{TOTAL}|sum:?|average:?|mean:?"):
            _refuse_if_alone(label, foot, row, above, file)
    if len(foot) and _sums_up(foot, len(foot) - 1, above, rows_above, labelled=False):
        note(
            f"{file}, line {foot.lines[-1]}: skipped, as it holds the sums of the rows above it; "
            "--keep-totals keeps it"
        )
        return foot.take(slice(-1))
    return foot


def _label(cells: Strings, expression: str) -> str:
    found = cells[matches(cells, expression)]
    return found[0] if len(found) else ""


def _refuse_if_alone(label: str, foot: Grid, row: int, above: list[Tally], file: str) -> None:
    """A label that other rows have too is an ordinary one."""
    place = foot.cells[row].tolist().index(label)
    if label not in above[place].texts and (foot.cells[:, place] == label).sum() == 1:
        raise unsure_total(label, int(foot.lines[row]), file)


def unsure_total(label: str, line: int, file: str) -> DataError:
    return DataError(
        f"{shown(label)} looks like the start of a row of totals; leave it out with "
        f"--skip-lines {line}, or give --keep-totals if it is data",
        file,
        line,
    )


def _sums_up(foot: Grid, row: int, above: list[Tally], rows_above: int, labelled: bool) -> bool:
    """Whether the row's numbers are the sums of those above, or with a label also their means."""
    if rows_above + row < (2 if labelled else MIN_ROWS_FOR_UNLABELLED):
        return False
    numbers = Numbers.of(foot.cells[: row + 1].ravel())
    for mark, flat in numbers.by_mark.items():
        values = flat.reshape(row + 1, -1)
        stated = ~np.isnan(values[-1])
        if not stated.any() or not (labelled or _exceeds_the_rest(values)):
            continue
        sums, counts = np.transpose([_sum_and_count(tally, mark) for tally in above])
        with np.errstate(all="ignore"):
            sums += np.nansum(values[:-1], axis=0)
            counts += (~np.isnan(values[:-1])).sum(axis=0)
            is_sum = _agrees(foot.cells[row], values[-1], sums, mark)
            is_mean = _agrees(foot.cells[row], values[-1], sums / counts, mark)
        if labelled and (is_sum | is_mean).sum() >= stated.sum() / 2:
            return True
        telling = is_sum & (np.abs(sums) > 1) & (counts >= MIN_ROWS_FOR_UNLABELLED)
        if is_sum.sum() == stated.sum() and (
            telling.sum() >= 2 or _is_lone_sum(foot, row, telling)
        ):
            return True
    return False


def _exceeds_the_rest(values: Floats) -> bool:
    """A cheap first test, which spares most tables the summing."""
    return bool(
        (np.abs(values[-1]) > np.abs(np.nan_to_num(values[:-1])).max(axis=0, initial=0)).any()
    )


def _is_lone_sum(foot: Grid, row: int, telling: Flags) -> bool:
    return bool(telling.any() and foot.filled[row].sum() == 1 < foot.cells.shape[1])


def _sum_and_count(tally: Tally, mark: str) -> tuple[float, float]:
    values = tally.numbers.by_mark[mark]
    known = np.isfinite(values)
    with np.errstate(all="ignore"):
        total = float(values[known] @ tally.counts[known])
    return tally.parsed_sum + total, tally.parsed_count + tally.rows(known)


def _agrees(texts: Strings, stated: Floats, computed: Floats, mark: str) -> Flags:
    """Up to the digits that the cell shows."""
    decimals = strings(texts).str.extract(f"[{mark}]([0-9]*)")[0].fillna("").str.len().to_numpy()
    return np.abs(stated - computed) <= 0.51 * 10.0**-decimals + 1e-9 * np.abs(computed)
