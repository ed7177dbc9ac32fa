"""What a column holds, gathered over all blocks of rows."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.formats.table.cells import Block, Strings, Texts
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.numbers import Numbers

FEW_TEXTS = 1000


@dataclass(frozen=True)
class Tally:
    """A column's distinct texts in order of appearance, and its cells that were parsed already."""

    texts: Strings
    counts: Integers
    first_lines: Integers
    parsed_count: int = 0
    parsed_sum: float = 0.0

    @classmethod
    def of(cls, column: Texts | Floats, lines: Integers) -> "Tally":
        if not isinstance(column, Texts):
            known = ~np.isnan(column)
            with np.errstate(all="ignore"):
                total = float(column.sum(where=known))
            return cls(
                np.zeros(0, dtype=object),
                lines[:0].copy(),
                lines[:0].copy(),
                int(known.sum()),
                total,
            )
        counts = np.bincount(column.codes, minlength=len(column.distinct))
        return cls(column.distinct, counts, _firsts(column, lines))

    @classmethod
    def merged(cls, parts: list["Tally"]) -> "Tally":
        if len(parts) == 1:
            return parts[0]
        texts = Texts.of(np.concatenate([part.texts for part in parts]))
        counts = np.bincount(texts.codes, np.concatenate([part.counts for part in parts]))
        return cls(
            texts.distinct,
            counts.astype(int),
            _firsts(texts, np.concatenate([part.first_lines for part in parts])),
            sum(part.parsed_count for part in parts),
            sum(part.parsed_sum for part in parts),
        )

    @cached_property
    def numbers(self) -> Numbers:
        return Numbers.of(self.texts)

    @cached_property
    def dates(self) -> Dates:
        return Dates.of(self.texts)

    @property
    def filled(self) -> int:
        return self.parsed_count + self.rows(self.texts != "")

    @property
    def is_empty(self) -> bool:
        return not self.filled

    def sum_and_count(self, mark: str) -> tuple[float, float]:
        """Of the cells that are numbers."""
        if not len(self.texts):
            return self.parsed_sum, self.parsed_count
        values = self.numbers.by_mark[mark]
        known = np.isfinite(values)
        with np.errstate(all="ignore"):
            total = float(values[known] @ self.counts[known])
        return self.parsed_sum + total, self.parsed_count + self.rows(known)

    def rows(self, chosen: Mask) -> int:
        return int(self.counts[chosen].sum())

    def first(self, chosen: Mask) -> tuple[str, int]:
        """The earliest of the chosen texts, and its line."""
        index = int(chosen.argmax())
        return self.texts[index], int(self.first_lines[index])


def _firsts(column: Texts, lines: Integers) -> Integers:
    firsts = np.full(len(column.distinct), np.iinfo(np.int64).max)
    np.minimum.at(firsts, column.codes, lines)
    return firsts


@dataclass
class Survey:
    """The tallies of the blocks seen so far, in the file's order."""

    by_block: list[list[Tally]] = field(default_factory=list)
    rows: int = 0
    texts: frozenset[int] = frozenset()
    """The columns of free text. Their type is known, so a few of their cells are enough."""
    held_texts: int = 0

    def add(self, block: Block) -> None:
        tallies = [Tally.of(column, block.lines) for column in block.columns]
        for index in self.texts:
            if len(tallies[index].texts) > FEW_TEXTS:
                tallies[index] = Tally.of(np.zeros(0), block.lines)
        self.extend(
            Survey([tallies], len(block.lines), held_texts=sum(len(t.texts) for t in tallies))
        )

    def extend(self, later: "Survey") -> None:
        self.by_block += later.by_block
        self.rows += later.rows
        self.held_texts += later.held_texts

    def tallies(self) -> list[Tally]:
        merged = [Tally.merged(list(parts)) for parts in zip(*self.by_block, strict=True)]
        self.by_block, self.held_texts = [merged], sum(len(tally.texts) for tally in merged)
        return merged
