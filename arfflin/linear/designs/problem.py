"""The centred and scaled least-squares problem that penalised and projected models solve."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.data.attribute import unique_name
from arfflin.data.roles import Role
from arfflin.linear.designs.columns import Columns
from arfflin.linear.designs.sparse import Centred, centred_columns, centred_responses, weighted_rows
from arfflin.linear.designs.terms import NUMBER
from arfflin.linear.summaries.layout import Layout
from arfflin.linear.summaries.summary import AnySummary, Summary
from arfflin.numerics.scaling import binary_unit, column_norms


@dataclass(frozen=True)
class Fold:
    """One inner fold. Both parts are centred on the means of the training part.

    Attributes:
        is_trained, is_tested: Which rows of the problem are in each part, of shape (rows,).
        matrix, response: The training part, of shapes (n, columns) and (n,).
        test_matrix, test_response: The test part.
        weight: The weight of the training rows.
    """

    is_trained: Mask
    is_tested: Mask
    matrix: Floats
    response: Floats
    test_matrix: Floats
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
        matrix: The centred and scaled columns, of shape (k, columns).
        ones: The intercept's column, of shape (k,).
        response: The centred response divided by `unit`, of shape (k,).
        response_mean: The mean of the response, in its own units.
        unit: A power of two that keeps the squares of the response in range.
        classes: The indicators of a nominal class, not centred, of shape (k, labels).
        rows, weight: The number of training rows that have weight, and the sum of the weights.
        folds: The inner fold of each row, of shape (k,), or None if there are no such folds.
        role: Whether those folds are made by "group" or by "time". The first block of time is
            never tested.
        has_rows: Whether the rows are the training rows themselves.
        is_standardised: Whether the columns are on one scale.
    """

    columns: Columns
    scales: Floats
    matrix: Floats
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
        )

    @classmethod
    def of_sparse(
        cls, summary: AnySummary, standardise: bool, merge_copies: bool
    ) -> tuple["Problem", Centred]:
        """Return the problem of sparse rows with an empty `matrix`, and what stands for that."""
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
        unit, empty = binary_unit(response), np.empty((len(rows), 0))
        problem = cls(
            columns, scales, empty, matrix.left, response[:, 0] / unit, float(levels[0]), unit,
            classes=empty, rows=len(rows), weight=summary.weight, folds=None, role="",
            has_rows=True, is_standardised=standardise,
        )  # fmt: skip
        return problem, matrix.scaled(kept, scales)

    @property
    def method(self) -> str:
        """The name of the cross-validation that the inner folds make."""
        assert self.folds is not None
        name = f"{self.folds.max() + (self.role != Role.TIME)}-fold cross-validation"
        return f"{name} by {self.role}" if self.role else name

    def independent_sums(self, values: Floats) -> Floats:
        """Return `values` (k, ...) for each tested row, or else their sums for each fold."""
        if self.role == Role.TIME and self.folds is not None:
            return values[self.folds > 0]
        if self.has_rows or self.folds is None:
            return values
        return np.add.reduceat(values, np.flatnonzero(np.diff(self.folds, prepend=-1)))

    def split(self, matrix: Floats) -> Iterator[Fold]:
        """Yield each inner fold of `matrix` (k, n), which is the columns or a rotation of them."""
        assert self.folds is not None
        for fold in range(self.role == Role.TIME, self.folds.max() + 1):
            test = self.folds == fold
            train = self.folds < fold if self.role == Role.TIME else ~test
            ones = self.ones * train
            weight = float(ones @ ones)
            x = matrix - np.outer(self.ones, ones @ matrix / weight)
            y = self.response - self.ones * (ones @ self.response / weight)
            yield Fold(train, test, x[train], y[train], x[test], y[test], weight)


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
