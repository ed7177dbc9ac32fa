"""The centred and scaled least-squares problem that penalised and projected models solve."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.data.attribute import unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.roles import Role
from arfflin.linear.designs.centred import Centred
from arfflin.linear.designs.columns import Columns
from arfflin.linear.designs.sparse import centred_columns, centred_responses, weighted_rows
from arfflin.linear.designs.terms import NUMBER
from arfflin.linear.summaries.inner_folds import FEWER_FOLDS, dependent_folds
from arfflin.linear.summaries.layout import Layout
from arfflin.linear.summaries.summary import AnySummary, Summary
from arfflin.numerics.scaling import binary_unit, column_norms

ENOUGH_TESTED = 2_000
"""Of a sparse matrix, only as many inner folds are tested as hold so many rows."""


@dataclass(frozen=True)
class Fold:
    """One inner fold. Both parts are centred on the means of the training part.

    Attributes:
        is_trained, is_tested: Which rows of the problem are in each part, of shape (rows,).
        matrix, response: The training part, of shapes (n, columns) and (n,). The matrix is of the
            type that the problem has.
        test_matrix, test_response: The test part.
        weight: The weight of the training rows.
    """

    is_trained: Mask
    is_tested: Mask
    matrix: Any
    response: Floats
    test_matrix: Any
    test_response: Floats
    weight: float


@dataclass(frozen=True)
class Problem:
    """k rows with the same cross-products as the weighted training rows.

    They are the training rows themselves, times the roots of their weights, if the summary held
    them, and otherwise the rows of its factors, fold after fold.

    Attributes:
        columns: The predictors' columns that vary. Each label has one, but two labels share one.
        scales: What each column was divided by, of shape (columns,).
        matrix: The centred and scaled columns, of shape (k, columns): an array, or from
            `of_sparse` a `Centred`.
        ones: The intercept's column, of shape (k,).
        response: The centred response divided by `unit`, of shape (k,).
        response_mean: The mean of the response, in its own units.
        unit: A power of two that keeps the squares of the response in range.
        classes: The indicators of a nominal class, not centred, of shape (k, labels).
        rows, weight: The number of training rows that have weight, and the sum of the weights.
        folds: The inner fold of each row, of shape (k,), or None if there are no such folds.
        role: Whether those folds are made by "group" or by "time".
        has_rows: Whether the rows are the training rows themselves.
        is_standardised: Whether the numeric columns are divided by their deviations.
        untested: How many of the first folds are never tested, as the first block of time is not.
        prefers_simple: Whether tuning takes the simplest model within one standard error of the
            best one.
    """

    columns: Columns
    scales: Floats
    matrix: Any
    ones: Floats
    response: Floats
    response_mean: float
    unit: float
    classes: Floats
    rows: int
    weight: float
    folds: Integers | None
    role: str
    has_rows: bool
    is_standardised: bool
    untested: int
    prefers_simple: bool = False

    @classmethod
    def of(
        cls, summary: AnySummary, standardise: bool = True, all_classes: bool = False
    ) -> "Problem":
        """Return the problem of `summary`. With `all_classes`, its folds balance every label."""
        label, layout = summary.label, summary.layout.plain
        inner = summary.inner_folds(None if all_classes else label)
        summary = inner.summary
        ones, body = summary.factor[:, 0], summary.factor[:, 1 : 1 + layout.width]
        owners = layout.owners
        means, varies = _means(summary, owners)
        target = layout.target_span.start + label
        response = (body[:, target] - ones * means[target] * layout.target.is_nominal) * varies[
            target
        ]
        unit = binary_unit(response)

        kept = np.flatnonzero(varies & _has_column(layout))
        owners, labels = owners[kept], np.where(layout.is_indicator, layout.positions, NUMBER)[kept]
        matrix = body[:, kept]
        for owner in dict.fromkeys(owners[labels != NUMBER].tolist()):
            is_known, own = body[:, layout.spans[owner]].sum(axis=1), owners == owner
            matrix[:, own] -= np.outer(is_known, means[kept[own]])

        deviations = column_norms(matrix) / np.sqrt(summary.weight)
        columns = _columns(layout, owners, labels, means[kept], deviations)
        matrix /= (scales := _scales(columns, standardise))
        return cls(
            columns=columns,
            scales=scales,
            matrix=matrix,
            ones=ones,
            response=response / unit,
            response_mean=float(means[target]),
            unit=unit,
            classes=body[:, layout.target_span],
            rows=summary.weighted_rows,
            weight=summary.weight,
            folds=inner.folds(len(kept)),
            role=inner.role,
            has_rows=inner.has_rows,
            is_standardised=standardise,
            untested=int(inner.role == Role.TIME),
        )

    @classmethod
    def of_sparse(cls, summary: AnySummary, standardise: bool, merge_copies: bool) -> "Problem":
        """Return the problem of `SparseRows`, whose matrix is never made dense."""
        layout, rows = summary.layout, weighted_rows(summary, merge_copies)
        sources = np.flatnonzero(_has_column(layout))
        owners, labels = (
            layout.owners[sources],
            np.where(layout.is_indicator, layout.positions, NUMBER)[sources],
        )
        matrix, means, _ = centred_columns(rows, owners, labels)
        deviations = matrix.norms() / np.sqrt(summary.weight)
        kept = np.flatnonzero(deviations)
        columns = _columns(layout, owners[kept], labels[kept], means[kept], deviations[kept])
        scales = _scales(columns, standardise)
        response, levels = centred_responses(rows, [summary.label])
        folds, role, untested = _sparse_folds(rows)
        return cls(
            columns=columns,
            scales=scales,
            matrix=matrix.scaled(kept, scales),
            ones=matrix.ones,
            response=response[:, 0] / (unit := binary_unit(response)),
            response_mean=float(levels[0]),
            unit=unit,
            classes=(rows.y[:, None] == np.arange(len(rows.target.labels))) * matrix.ones[:, None],
            rows=len(rows),
            weight=summary.weight,
            folds=folds,
            role=role,
            has_rows=True,
            is_standardised=standardise,
            untested=untested,
        )

    def for_class(self, label: int) -> "Problem":
        """Return the problem whose response is the indicator of the class `label`."""
        indicator = self.classes[:, label]
        mean = float(self.ones @ indicator / self.weight)
        return replace(self, response=indicator - self.ones * mean, response_mean=mean, unit=1.0)

    def take(self, columns: Integers) -> "Problem":
        """Return the dense problem of only the `columns` at some increasing indices."""
        matrix, scales = self.matrix[:, columns], self.scales[columns]
        return replace(self, columns=self.columns.take(columns), scales=scales, matrix=matrix)

    def with_scaled_indicators(self) -> "Problem":
        """Return the problem with every column divided by its deviation, as glmnet has it."""
        factors = self.columns.deviations / self.scales
        if isinstance(self.matrix, Centred):
            matrix = self.matrix.scaled(np.arange(len(factors)), factors)
        else:
            matrix = self.matrix / factors
        return replace(self, matrix=matrix, scales=self.columns.deviations)

    def preferring_simple(self) -> "Problem":
        """Return the problem for the one-standard-error rule, which needs every fold's error."""
        return replace(self, prefers_simple=True, untested=int(self.role == Role.TIME))

    @property
    def method(self) -> str:
        """The name of the validation that the inner folds make."""
        assert self.folds is not None
        count = int(self.folds.max()) + 1
        name = f"{count - self.untested}-fold cross-validation"
        if self.untested > (self.role == Role.TIME):
            name = f"holding out {count - self.untested} of {count} folds"
        return f"{name} by {self.role}" if self.role else name

    def independent_sums(self, values: Floats) -> Floats:
        """Return `values` (k, ...) for each tested row, or else their sums for each fold."""
        if self.untested and self.folds is not None:
            return values[self.folds >= self.untested]
        if self.has_rows or self.folds is None:
            return values
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.folds, prepend=-1)))

    def split(self, matrix: Floats | Centred) -> Iterator[Fold]:
        """Yield each inner fold of `matrix` (k, n), which is the columns or a rotation of them."""
        assert self.folds is not None
        for fold in range(self.untested, self.folds.max() + 1):
            test = self.folds == fold
            train = self.folds < fold if self.role == Role.TIME else ~test
            ones = self.ones * train
            weight = float(ones @ ones)
            y = self.response - self.ones * (ones @ self.response / weight)
            x_train: Floats | Centred
            x_test: Floats | Centred
            if isinstance(matrix, Centred):
                centred = matrix.shifted(matrix.T @ ones / weight)
                x_train, x_test = centred.take(train), centred.take(test)
            else:
                x = matrix - np.outer(self.ones, ones @ matrix / weight)
                x_train, x_test = x[train], x[test]
            yield Fold(train, test, x_train, y[train], x_test, y[test], weight)


def _sparse_folds(rows: Dataset) -> tuple[Integers, str, int]:
    """Return the inner folds (rows,), their role, and how many of the first are not tested."""
    if rows.dependence and (folds := dependent_folds(rows.dependence)) is not None:
        role = str(rows.dependence.role)
    else:
        folds, role = np.arange(len(rows)) % FEWER_FOLDS, ""  # Merging has shuffled the rows.
    from_each = np.cumsum(np.bincount(folds)[::-1])[::-1]
    return (
        folds,
        role,
        max(int(np.count_nonzero(from_each >= ENOUGH_TESTED)) - 1, int(role == Role.TIME)),
    )


def _has_column(layout: Layout) -> Mask:
    """Return which expanded columns (width,) are a predictor's. Two labels share one."""
    is_implied = layout.is_indicator & (layout.widths[layout.owners] == 2) & (layout.positions == 0)
    return np.asarray(~is_implied & (layout.owners != layout.target_index))


def _columns(
    layout: Layout, owners: Integers, labels: Integers, means: Floats, deviations: Floats
) -> Columns:
    predictors, names = owners - (owners > layout.target_index), _names(layout, owners, labels)
    return Columns(
        names=names, predictors=predictors, labels=labels, means=means, deviations=deviations
    )


def _scales(columns: Columns, standardise: bool) -> Floats:
    # Indicators stay 0 or 1, since scaling would free a rare label from the penalty.
    return np.where((columns.labels == NUMBER) & standardise, columns.deviations, 1.0)


def _means(summary: Summary, owners: Integers) -> tuple[Floats, Mask]:
    """Return the mean of each expanded column and whether it varies, both of shape (width,).

    `owners` has the index of each column's attribute.
    """
    weights, is_indicator = summary.known_weight, summary.layout.is_indicator
    totals, seen = np.bincount(owners, weights)[owners], np.bincount(owners, weights > 0)[owners]
    shares = weights / np.where(totals > 0, totals, 1)
    varies = np.where(is_indicator, (weights > 0) & (seen > 1), summary.minimum < summary.maximum)
    return np.where(is_indicator, shares, summary.mean), varies


def _names(layout: Layout, owners: Integers, labels: Integers) -> tuple[str, ...]:
    """Return a unique name for each column, from the indices of its attribute and its label."""
    attributes = layout.attributes
    names = [attributes[owner].name for owner in owners.tolist()]
    indicators = np.flatnonzero(labels != NUMBER).tolist()
    taken = {attribute.name for attribute in attributes} if indicators else set()
    for index in indicators:
        label = attributes[owners[index]].labels[labels[index]]
        names[index] = unique_name(f"{names[index]}={label}", taken)
    return tuple(names)
