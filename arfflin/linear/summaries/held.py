"""The forms of summary for a learner that tunes itself, and for sparse rows.

Few rows are held as they are. Beyond that there is a factor for each inner fold.
"""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.linear.summaries.factor import factor_by_fold, r_factor
from arfflin.linear.summaries.grouped import GroupedSummary
from arfflin.linear.summaries.inner_folds import (
    deal_folds,
    dependent_folds,
    hashed_folds,
    hashes_suffice,
    sorted_rows,
)
from arfflin.linear.summaries.layout import MAX_WIDTH, Layout
from arfflin.linear.summaries.summary import AnySummary, InnerFolds, Summary, stacked, unfactored


@dataclass(frozen=True, eq=False, kw_only=True)
class FoldFactors(Summary):
    """A summary whose factor stacks those of the inner folds, and so is not triangular.

    Attributes:
        folds: The inner fold of each row of `factor`, of shape (k,).
        hashes: The hashes that the rows' predictors have, as the bits of one number.
    """

    folds: Integers
    hashes: int

    @classmethod
    def _of_block(cls, data: Dataset, layout: Layout) -> "FoldFactors":
        folds, hashes = hashed_folds(data, layout.width)
        return cls._by_fold(unfactored(data, layout), folds, hashes, layout.label_spans)

    @classmethod
    def merged(cls, parts: Sequence[Any]) -> "FoldFactors":
        """Return the summary of all the rows of `parts`, of which some may be held."""
        parts = [part if part.held is None else cls.of(part.held, part.layout) for part in parts]
        hashes = functools.reduce(operator.or_, (part.hashes for part in parts))
        return cls._by_fold(stacked(parts), np.concatenate([p.folds for p in parts]), hashes)

    @classmethod
    def _by_fold(
        cls, rows: Summary, folds: Integers, hashes: int, spans: Sequence[slice] = ()
    ) -> Self:
        factor, folds = factor_by_fold(rows.factor, folds, spans)
        rows = replace(rows, factor=factor, unweighted_factor=None)
        return cls(**rows.factor_fields(), folds=folds, hashes=hashes)

    def plain(self) -> Summary:
        """Return one factor of all the folds."""
        return Summary(**self.factor_fields()).factored(r_factor)

    def inner_folds(self, label: int | None) -> InnerFolds:
        """Return the folds, unless the rows are too alike for their hashes to make good ones."""
        return InnerFolds(
            self, lambda count: self.folds if hashes_suffice(self.hashes, count) else None
        )

    def after_filters(self, **changes: Any) -> Self:
        """Return the summary with the fields that filters have changed. Its folds stay apart."""
        return replace(self, **changes)


@dataclass(frozen=True, eq=False, kw_only=True)
class HeldRows(AnySummary):
    """Up to `layout.max_held` dense rows, as they are."""

    data: Dataset

    @classmethod
    def of(cls, data: Dataset, layout: Layout) -> AnySummary:
        """Return the labelled rows of `data`, or their folds' factors if they are too many."""
        if len(labelled := data.labelled()) > layout.max_held:
            return FoldFactors.of(data, layout)
        is_sparse = labelled.is_sparse
        return cls._holding(
            replace(labelled, values=labelled.to_numpy()) if is_sparse else labelled, layout
        )

    @classmethod
    def _holding(cls, data: Dataset, layout: Layout) -> Self:
        count, weight = int(np.count_nonzero(data.weights)), float(data.weights.sum())
        return cls(layout=layout, rows=len(data), weighted_rows=count, weight=weight, data=data)

    @classmethod
    def merged(cls, parts: Sequence[Any]) -> AnySummary:
        """Return all the rows of `parts`, or their folds' factors if they are too many."""
        if sum(part.rows for part in parts) > parts[0].layout.max_held:
            return FoldFactors.merged(parts)
        return cls._holding(concatenate([part.data for part in parts]), parts[0].layout)

    @property
    def held(self) -> Dataset:
        """The rows."""
        return self.data

    @property
    def weighted(self) -> Dataset:
        """The rows whose weight is above 0."""
        return self.data if self.data.weights.all() else self.data.take(self.data.weights > 0)

    def plain(self) -> Summary:
        """Return one factor of the rows."""
        layout = (
            replace(self.layout.plain, max_held=0) if self.layout.max_held else self.layout.plain
        )
        return Summary.of(self.data, layout).plain().for_label(self.label)

    def inner_folds(self, label: int | None) -> InnerFolds:
        """Return folds by the rows' groups or times, or else ones that span the class's range."""
        rows = self.weighted
        if rows.dependence and (given := dependent_folds(rows.dependence)) is not None:
            return InnerFolds(
                unfactored(rows, self.layout), lambda _: given, rows.dependence.role, True
            )
        rows = sorted_rows(rows, label)
        folds = functools.partial(deal_folds, len(rows))
        return InnerFolds(unfactored(rows, self.layout), folds, has_rows=True)


@dataclass(frozen=True, eq=False, kw_only=True)
class SparseRows(HeldRows):
    """Rows that are sparse or have many labels, as they are, however many."""

    merges_cheaply: ClassVar[bool] = False

    @classmethod
    def of(cls, data: Dataset, layout: Layout) -> "SparseRows":
        """Return the labelled rows of `data`."""
        return cls._holding(data.labelled(), layout)

    @classmethod
    def of_labels(cls, data: Dataset) -> "SparseRows":
        """Return the labelled rows of a block of `data`, however few they are."""
        return cls.of(data, Layout.base(data).varied(0, is_sparse=True))

    @classmethod
    def merged(cls, parts: Sequence[Any]) -> "SparseRows":
        """Return all the rows of `parts`."""
        return cls._holding(concatenate([part.data for part in parts]), parts[0].layout)

    @classmethod
    def cells(cls, layout: Layout, rows: int) -> int:
        """Return how many numbers a training set holds on average."""
        return rows * len(layout.attributes) // 2

    def factoring_cost(self, is_grouped: bool) -> float:
        """Return about how many multiplications a factor takes, or infinity if none would fit."""
        width = self.layout.width
        others = width - is_grouped * int(self.layout.label_counts.max())
        return self.rows * others**2 if width <= MAX_WIDTH else float("inf")

    def by_label(self) -> AnySummary:
        """Return the same rows with their largest attribute grouped, or else as one factor."""
        if (layout := self.layout.by_label()) is None:
            return self.plain()
        return GroupedSummary.of(self.data, layout).for_label(self.label)

    def inner_folds(self, label: int | None) -> InnerFolds:
        """Return those of the same rows made dense."""
        return HeldRows.of(self.data, self.layout.plain).inner_folds(label)
