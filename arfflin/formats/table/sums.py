"""Whether the numbers of a row are the sums, or the means, of other rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.text import format_shortest
from arfflin.formats.table.cells import ISO_DATE, Block, Parsed, Texts
from arfflin.formats.table.numbers import Numbers
from arfflin.formats.table.tally import Tally

COMPARED_COLUMNS = 40
FEW_DIGITS, MANY_DIGITS = 3, 5
"""So many digits of sums are no coincidence: where no number disagrees, and where some do."""


@dataclass(frozen=True)
class Agreement:
    """How a row compares with some others. Its arrays have the shape (columns,)."""

    stated: Floats
    is_sum: Mask
    """Whether each number is the sum, as far as rounding lets one tell."""
    is_mean: Mask
    is_exact: Mask
    stands_out: Mask
    """Whether each number is larger than those of the others, as a sum of them usually is."""
    terms: Floats
    """How many numbers were added, without the block's zeros."""

    def confirms(self, means: bool = False) -> bool:
        """Tell whether at least half of the numbers are the sums, or the `means`."""
        counts = np.abs(self.stated) > 0
        agreeing = (self.is_sum | (self.is_mean & means)) & counts
        return bool(agreeing.sum() >= max(counts.sum() / 2, 1))

    @property
    def digits(self) -> int:
        """The significant digits of the sums. One alone must be exact, as 512 after 256 is not."""
        is_sum = self.is_sum & self.stands_out
        sums = self.stated[is_sum if is_sum.sum() > 1 else is_sum & self.is_exact]
        return sum(len(f"{abs(value):.8e}"[:10].replace(".", "").rstrip("0")) for value in sums)

    @property
    def is_unanimous(self) -> bool:
        """Whether every number is a sum or a mean, but for one in the first column."""
        return bool((np.isnan(self.stated) | self.is_sum | self.is_mean)[1:].all())

    @property
    def telling_sums(self) -> int:
        """How many sums are too large to agree by chance, as small counts do."""
        return int((self.is_sum & (np.abs(self.stated) >= 10)).sum())

    def proves(self) -> bool:
        """Tell whether the sums show a total, whatever the row is called."""
        if not self.is_unanimous:
            return self.digits >= MANY_DIGITS
        return self.digits >= FEW_DIGITS or (self.telling_sums > 1 and self.digits > 1)


@dataclass(frozen=True)
class Figures:
    """The first columns of a block as numbers with one decimal mark, of shape (rows, columns)."""

    values: Floats
    elsewhere: Floats
    """The sum and the count of each column in other blocks, of shape (2, columns)."""

    @classmethod
    def both(cls, block: Block, elsewhere: Sequence[Tally] = ()) -> list["Figures"]:
        """Return the numbers with each of the two decimal marks."""
        columns = [_by_mark(column) for column in block.columns[:COMPARED_COLUMNS]]
        sums = [_sums_by_mark(tally) for tally in elsewhere[:COMPARED_COLUMNS]]
        return [
            cls(
                np.transpose([c[mark] for c in columns]),
                np.transpose([s[mark] for s in sums] or [[0, 0]]),
            )
            for mark in ".,"
        ]

    def take(self, rows: Mask) -> "Figures":
        """Return the numbers of the rows that a mask chooses."""
        return Figures(self.values[rows], self.elsewhere)

    @np.errstate(all="ignore")
    def without(self, rows: slice) -> "Figures":
        """Return the same numbers, where the other blocks had counted these `rows` as well."""
        return Figures(self.values, self.elsewhere - _sums_and_counts(self.values[rows]))

    @np.errstate(all="ignore")
    def compare(self, row: int, rows: Mask | slice) -> Agreement:
        """Compare `row` with some `rows` and the other blocks."""
        stated, part = self.values[row], self.values[rows]
        sums, counts = _sums_and_counts(part) + self.elsewhere
        decimals = np.array([len(format_shortest(value).partition(".")[2]) for value in stated])

        def agrees(computed: Floats, roundings: Floats | int) -> Mask:
            # Up to the decimals that the cell shows. A small whole number must be exact.
            slack = np.where((decimals > 0) | (np.abs(computed) >= 100), 0.51 * 10.0**-decimals, 0)
            is_near = np.abs(stated - computed) <= slack * roundings + 1e-9 * np.abs(computed)
            return (counts > 1) & is_near & np.isfinite(computed)

        return Agreement(
            stated,
            is_sum=agrees(sums, np.sqrt(counts)),
            is_mean=agrees(sums / counts, 1),
            is_exact=agrees(sums, 0),
            stands_out=np.abs(stated) > np.fmax.reduce(np.abs(part), initial=0),
            terms=counts - (part == 0).sum(axis=0),
        )


def _sums_and_counts(values: Floats) -> Floats:
    return np.array([np.nansum(values, 0), np.isfinite(values).sum(0)])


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
