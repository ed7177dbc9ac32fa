"""The end of a table, where people put totals and footnotes."""

import re
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, note, quote
from arfflin.formats.table.cells import Grid, matches
from arfflin.formats.table.numbers import Numbers, is_absent
from arfflin.formats.table.tally import Tally

FOOT_ROWS = 12
MIN_ROWS_FOR_UNLABELLED = 5
TOTAL = r"(?i:(?:grand |sub-? ?)?totals?:?|celkem:?|gesamt(?:summe)?:?|合计|合計)"
_SURE_LABEL = (
    rf"{TOTAL}|(?i:totals? .{{1,30}}|.{{1,30}} total|(?:sum|summe|somme|suma|součet|totale|totaal"
    r"|razem|mean|avg|průměr|mittelwert|moyenne):?)|Average:?|AVERAGE"
)
_POSSIBLE_LABEL = (
    rf"{_SURE_LABEL}|(?i:(?:all|overall|sum|mean|average)\b.{{0,30}}|(?:median|min|max|minimum"
    r"|maximum|count|sd|std|stdev|st(?:d|andard)\.? ?dev\w*|variance)[.:]?)"
)
_SOURCE_LINE = r"(?is)(?:sources?|notes?) ?:.*|©.*"
_FOOTNOTE = r"(?is)(?:sources?|notes?|generated|exported|copyright)\b.* .*|[*†].*|\(\d+ rows?.*"


def without_footnotes(foot: Grid, above: list[Tally], row_length: int, file: str) -> Grid:
    """Without the final rows that are prose."""
    if row_length < 2 or not len(foot):
        return foot
    first = foot.cells[:, 0]
    is_word = ~Numbers.of(first).is_number & ~is_absent(first)
    is_alone = is_word & (foot.filled.sum(axis=1) == 1)
    after_gap = np.logical_or.accumulate(np.diff(foot.lines, prepend=foot.lines[0]) > 1)
    among_numbers = _holds_numbers(above[0]) or bool(Numbers.of(first[:1]).is_number[0])
    stands_apart = among_numbers | after_gap | (foot.lengths == 1)
    is_footnote = (
        (is_alone & stands_apart & matches(first, r"(?s).* .*"))
        | ((is_alone | stands_apart) & matches(first, _FOOTNOTE))
        | matches(first, _SOURCE_LINE)
    )
    keep = len(foot) - int(np.logical_and.accumulate(is_footnote[::-1]).sum())
    for text, line in zip(first[keep:], foot.lines[keep:], strict=True):
        note(f"{file}, line {line}: skipped as a footnote: {quote(text)}")
    return foot.take(slice(keep))


def _holds_numbers(tally: Tally) -> bool:
    return tally.parsed_count + tally.rows(tally.numbers.is_number) > tally.counts.sum() / 2


def unsure_total(label: str, line: int, file: str) -> DataError:
    subject = f"the row with {quote(label)}" if label else "the row"
    return DataError(
        f"{subject} looks like totals; leave it out with --skip-lines {line}, "
        "or give --keep-totals if it is data",
        file,
        line,
    )


@dataclass(frozen=True)
class _Agreement:
    """How the cells of one row compare with the columns above it."""

    is_stated: Mask
    is_sum: Mask
    is_mean: Mask
    is_telling: Mask
    """Agreement that would be a rare coincidence."""


@dataclass(frozen=True)
class Foot:
    """A table's last rows, and what is known of those above them."""

    grid: Grid
    above: list[Tally]
    rows_above: int
    file: str

    def without_totals(self) -> Grid:
        """Rows go only on the evidence of their numbers. A label alone is cause to stop and ask."""
        labels = [self._own_label(row) for row in range(len(self.grid))]
        run = int(np.logical_and.accumulate(matches(labels, _POSSIBLE_LABEL)[::-1]).sum())
        summaries = range(len(labels) - run, len(labels))
        for start in summaries:
            if any(self._confirms(start, row) for row in range(start, len(labels))):
                return self._without_rows_from(start)
        for row in summaries:
            if run > 1 or re.fullmatch(_SURE_LABEL, labels[row]):
                raise unsure_total(labels[row], int(self.grid.lines[row]), self.file)
        if labels and self._last_is_totals(labels[-1]):
            return self._without_rows_from(len(labels) - 1)
        return self.grid

    def _without_rows_from(self, start: int) -> Grid:
        for line in self.grid.lines[start:]:
            note(f"{self.file}, line {line}: skipped as a row of totals; --keep-totals keeps it")
        return self.grid.take(slice(start))

    def _own_label(self, row: int) -> str:
        """The row's first word, unless other rows have it too, which makes it ordinary."""
        for index, cell in enumerate(self.grid.cells[row]):
            if cell[:1].isalpha():
                column = self.grid.cells[:, index]
                is_own = cell not in self.above[index].texts and (column == cell).sum() == 1
                return cell if is_own else ""
        return ""

    def _confirms(self, start: int, row: int) -> bool:
        """Whether `row` mostly holds the sums or means of the rows before `start`."""
        return self.rows_above + start > 1 and any(
            (found.is_sum | found.is_mean).sum() >= max(found.is_stated.sum() / 2, 1)
            for found in self._agreements(start, row)
        )

    def _last_is_totals(self, label: str) -> bool:
        row = len(self.grid) - 1
        rows, filled = self.rows_above + row, self.grid.filled
        lacks_label = not filled[row, 0] and filled[:row, 0].all()
        for found in self._agreements(row, row) if rows > 2 else ():
            telling = found.is_telling.sum()
            if not telling or (found.is_stated & ~found.is_sum & ~found.is_mean)[1:].any():
                continue
            has_sum = (found.is_telling & found.is_sum).any()
            if rows >= MIN_ROWS_FOR_UNLABELLED and (lacks_label or (has_sum and telling > 1)):
                return True
            is_likely = telling > 1 or rows >= MIN_ROWS_FOR_UNLABELLED
            if lacks_label or (label and has_sum and is_likely):
                raise unsure_total(label, int(self.grid.lines[row]), self.file)
        return False

    def _agreements(self, start: int, row: int) -> list[_Agreement]:
        """One for each decimal mark."""
        cells = self.grid.cells[[*range(start), row]]
        found = []
        for mark, flat in Numbers.of(cells.ravel()).by_mark.items():
            *earlier, stated = flat.reshape(cells.shape)
            before = np.reshape(earlier, (start, len(stated)))
            sums, counts = np.transpose([tally.sum_and_count(mark) for tally in self.above])
            decimals = np.array([len(re.findall(r"\d", c.partition(mark)[2])) for c in cells[-1]])
            with np.errstate(all="ignore"):
                sums += np.nansum(before, axis=0)
                means = sums / (counts + (~np.isnan(before)).sum(axis=0))
                is_sum = _agrees(stated, sums, decimals, rounded=np.abs(sums) >= 100)
                is_mean = _agrees(stated, means, decimals, rounded=np.abs(means) >= 100)
            is_telling = (is_sum & (np.abs(sums) >= 10)) | (is_mean & (decimals > 1))
            found.append(_Agreement(~np.isnan(stated), is_sum, is_mean, is_telling))
        return found


def _agrees(stated: Floats, computed: Floats, decimals: Floats, rounded: Mask) -> Mask:
    """Up to the decimals that the cell shows. A small whole number must be exact."""
    slack = np.where((decimals > 0) | rounded, 0.51 * 10.0**-decimals, 0)
    return np.abs(stated - computed) <= slack + 1e-9 * np.abs(computed)
