"""Training rows that lack a predictor: finding them, and leaving them out of a fit.

A row is left out by hiding its class. That is a change to each block, so it works on streams, the
folds keep their row numbers, and `poly` and `scale` still learn from every known value, as in R.
"""

import enum
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Mask
from arfflin.common.errors import DataError, pluralize, quote_list
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.data.history import History
from arfflin.data.rows import Rows
from arfflin.data.transform import Transform
from arfflin.formula.expressions import Expression

LEFT_OUT = "incomplete training rows were left out"


class Incomplete(enum.Enum):
    """What a fit does with incomplete rows. `DROP_FEW` keeps them if they are over half."""

    KEEP = enum.auto()
    DROP = enum.auto()
    DROP_FEW = enum.auto()


@dataclass(frozen=True)
class Needs:
    """The values that a complete row has.

    Attributes:
        places: The indices of the columns that count as they stand.
        computed: The expressions that count. `a > 0 | b > 0` may be known although `a` is not.
        prepare: What a block passes through first.
    """

    places: Collection[int]
    computed: Sequence[Expression] = ()
    prepare: Transform | None = None

    @classmethod
    def of_formula(cls, sources: Iterable[Expression]) -> Self:
        """Return the needs of a formula whose variables are computed from `sources`."""
        places, computed = set(), []
        for source in sources:
            if source.is_column or source.learns_values:  # The latter has no values as yet.
                places.update(source.indices)
            else:
                computed.append(source)
        return cls(places, computed)

    def lacking(self, block: Dataset) -> dict[str, Mask]:
        """Return the rows (rows,) with a class that are incomplete for each column, by its name."""
        block = self.prepare.apply(block) if self.prepare else block
        places = [i for i in np.flatnonzero(block.has_missing).tolist() if i in self.places]
        found = {block.names[index]: np.isnan(block.column(index)) for index in places}
        for source in self.computed:
            unexplained = missing = np.isnan(source.values(block, strict=False))
            for index in source.indices if missing.any() else ():
                name, rows = block.names[index], missing & np.isnan(block.column(index))
                found[name], unexplained = found.get(name, False) | rows, unexplained & ~rows
            found[source.text] = unexplained
        masks = ((name, rows & _has_class(block)) for name, rows in found.items())
        return {name: rows for name, rows in masks if rows.any()}

    def scan(self, block: Dataset) -> tuple[Mask, list[str]]:
        """Return which rows (rows,) are incomplete, and for which columns."""
        found = self.lacking(block)
        return np.any([np.zeros(len(block), dtype=bool), *found.values()], axis=0), list(found)

    def hide(self, names: Collection[str], block: Dataset) -> Dataset:
        """Return `block` without the class of the rows that are incomplete for some of `names`."""
        if not (masks := [rows for name, rows in self.lacking(block).items() if name in names]):
            return block
        column = np.where(np.any(masks, axis=0), np.nan, block.column(block.class_index))
        hidden = block.with_columns({block.class_index: [(block.target, column)]})
        return hidden.with_attributes(block.attributes)


@dataclass(frozen=True, eq=False)
class Gaps:
    """Which of some `rows` with a class are incomplete, and the `names` of the columns to blame."""

    rows: Rows
    needs: Needs
    is_incomplete: Mask
    names: tuple[str, ...]

    @classmethod
    def find(cls, rows: Rows, needs: Needs) -> Self:
        """Look through `rows` for those that lack any of their `needs`."""
        if not (rows.has_missing.any() or needs.computed or needs.prepare):
            scans = [(np.zeros(len(rows), dtype=bool), list[str]())]
        elif isinstance(rows, Dataset) and needs.prepare is None:
            scans = [needs.scan(rows)]  # A dataset remembers which of its columns have gaps.
        else:
            scans = list(rows.map_blocks(needs.scan, what="scanning"))
        order = {name: index for index, name in enumerate(rows.header.names)}
        names = {name for _, found in scans for name in found}
        in_order = sorted(names, key=lambda name: (order.get(name, len(order)), name))
        return cls(rows, needs, np.concatenate([mask for mask, _ in scans]), tuple(in_order))

    def training_rows(self, rule: Incomplete) -> Rows:
        """Return the rows to fit under `rule`, with what became of the gaps in their history."""
        if not self.names:
            return self.rows
        count, total = int(self.is_incomplete.sum()), int(_has_class(self.rows.classes).sum())
        if rule is Incomplete.KEEP or (rule is Incomplete.DROP_FEW and _is_most(count, total)):
            is_forced = rule is Incomplete.DROP_FEW
            record = partial(Dataset.with_history, filled=self.names, is_mostly_filled=is_forced)
            return self.rows.mapped(record)
        if count == total:
            cause = f"every training row lacks a value of {quote_list(self.names)}"
            remedy = "leave out the emptiest columns, or give --incomplete fill"
            raise DataError(f"{cause}; {remedy}", self.rows.header.source)
        hidden = self.rows.mapped(partial(self.needs.hide, self.names))
        return hidden.mapped(partial(Dataset.with_history, left_out=count, lacking=self.names))

    def is_alike_in_folds(self, rule: Incomplete, splits: Splits) -> bool:
        """Tell whether every fold would decide under `rule` as a fit of all the rows does."""
        if rule is not Incomplete.DROP_FEW or not self.names:
            return True
        masks = self.is_incomplete, _has_class(self.rows.classes)
        in_folds = _is_most(*(_training_counts(mask, splits) for mask in masks))
        return bool(np.all(in_folds == _is_most(*(mask.sum() for mask in masks))))


def _has_class(data: Dataset) -> Mask:
    return ~np.isnan(data.column(data.class_index))


def _is_most(count: Any, total: Any) -> Any:
    return 2 * count > total


def _training_counts(mask: Mask, splits: Splits) -> Any:
    """Return how many of the rows in `mask` each fold trains on, of shape (folds,)."""
    if splits.is_partition:
        return mask.sum() - np.bincount(splits.groups[mask], minlength=len(splits))[: len(splits)]
    return np.array([mask[train].sum() for train in splits.trains()])


def incomplete_notes(history: History) -> list[str]:
    """Return a note on any rows that were left out, or were too many for that."""
    if history.left_out:
        # Each model of an ensemble has its own sample of the rows.
        rows = "up to " * history.is_resampled + pluralize(history.left_out, "row")
        why = f"{rows} without {quote_list(history.lacking)}"
        return [f"{LEFT_OUT}: {why}; --incomplete fill keeps them"]
    if history.is_mostly_filled:
        return [
            f"over half the training rows are incomplete, so gaps in {quote_list(history.filled)} "
            "were filled in, which rules out p-values; --incomplete drop fits the complete rows"
        ]
    return []


def incomplete_lines(history: History) -> list[str]:
    """Return what a model's text says of the same."""
    facts = (note.rpartition("; ")[0] for note in incomplete_notes(history))
    return [f"{fact[0].upper()}{fact[1:]}." for fact in facts]
