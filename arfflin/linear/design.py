"""The design matrix of a linear model, computed from a summary without reading any row."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.records import Record
from arfflin.data.attribute import unique_name
from arfflin.data.dataset import Dataset
from arfflin.linear.label_order import order_by_mean
from arfflin.linear.layout import powers
from arfflin.linear.numerics import deviation_of_scaled
from arfflin.linear.summary import Summary

MAX_CACHED_WIDTH = 100


class Term(Record):
    """One column of a linear model: a power of a number, or an indicator of a set of labels.

    Attributes:
        name: The name under which the coefficient is printed.
        attribute: The index of the attribute that the term is computed from.
        mean: The training mean, which also replaces a missing value.
        deviation: The training standard deviation.
        power: The exponent of a numeric attribute.
        labels: The indices of the labels for which the term is 1, or None for a number.
    """

    name: str
    attribute: int
    mean: float
    deviation: float
    power: int = 1
    labels: tuple[int, ...] | None = None

    def values(self, data: Dataset) -> Floats:
        """Return the term's value in each row of `data`, of shape (rows,), with none missing."""
        column = data.column(self.attribute)
        if self.labels is None and self.power == 1 and not data.has_missing[self.attribute]:
            return column
        missing = np.isnan(column)
        if self.labels is not None:
            member = np.zeros(len(data.attributes[self.attribute].labels) + 1)
            member[list(self.labels)] = 1
            member[-1] = self.mean
            return member[np.where(missing, -1, column).astype(np.intp)]
        if self.power > 1:
            column = powers(column, self.power, self.name)[-1]
        return np.where(missing, self.mean, column) if missing.any() else column


def term_matrix(terms: Sequence[Term], data: Dataset) -> Floats:
    """Return the values of `terms` in the rows of `data`, of shape (rows, terms)."""
    matrix = np.empty((len(data), len(terms)), order="F")
    for index, term in enumerate(terms):
        matrix[:, index] = term.values(data)
    return matrix


@dataclass(frozen=True)
class _Column:
    """A centred term or response, as a linear combination of a summary's expanded columns.

    `name`, `attribute`, `mean`, `power` and `labels` are as in `Term`.

    Attributes:
        is_constant: Whether the column has one value in all training rows.
        span: The expanded columns that it is made from.
        combination: Their coefficients, of shape (labels,), or 1 for a number.
    """

    name: str
    attribute: int
    mean: float
    is_constant: bool
    span: slice
    combination: Floats | float
    power: int = 1
    labels: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Design:
    """A small least-squares problem that has the same solution as that of all the rows.

    It has k rows, as many as the summary's R factor. The first holds each column's projection on
    the column of ones, so the other rows are the centred problem.

    Attributes:
        summary: The summary that it was computed from.
        terms: One `Term` for each column of `matrix`.
        is_constant: Whether each term is constant, of shape (terms,).
        matrix: The centred terms, of shape (k, terms).
        response: The centred response, of shape (k,).
        response_mean: The weighted mean of the response.
        response_is_constant: Whether the response has one value in all rows.
    """

    summary: Summary
    terms: tuple[Term, ...]
    is_constant: Mask
    matrix: Floats
    response: Floats
    response_mean: float
    response_is_constant: bool
    _columns: tuple[_Column, ...]

    @classmethod
    def of(
        cls, summary: Summary, *, ordered_labels: bool = False, has_intercept: bool = True
    ) -> "Design":
        """Return the design of the rows that `summary` describes.

        Each label after the first gets an indicator, as with R's treatment contrasts.
        `ordered_labels` gives Weka's cumulative indicators instead. Without an intercept, the first
        label of the first nominal attribute gets a column too.
        """
        build = _build_cached if summary.layout.width <= MAX_CACHED_WIDTH else cls._build
        return build(summary, ordered_labels, has_intercept)

    @classmethod
    def _build(cls, summary: Summary, ordered_labels: bool, has_intercept: bool) -> "Design":
        """Compute the design that `of` returns, without the cache."""
        predictors = list(_predictor_columns(summary, ordered_labels, has_intercept))
        response = _response_column(summary)
        columns = (*predictors, response)
        mapped = _combine(summary.factor, columns)
        deviations = deviation_of_scaled(mapped[1:], summary.weight)
        taken: set[str] = set()
        terms = tuple(
            Term(
                name=unique_name(column.name, taken),
                attribute=column.attribute,
                mean=column.mean,
                deviation=deviation,
                power=column.power,
                labels=column.labels,
            )
            for column, deviation in zip(predictors, deviations.tolist(), strict=False)
        )
        is_constant = np.array([column.is_constant for column in predictors], dtype=bool)
        return cls(
            summary, terms, is_constant, mapped[:, :-1], mapped[:, -1], response.mean,
            response.is_constant, columns,
        )  # fmt: skip

    @property
    def means(self) -> Floats:
        """The training mean of each term, of shape (terms,)."""
        return np.array([term.mean for term in self.terms])

    @property
    def deviations(self) -> Floats:
        """The training standard deviation of each term, of shape (terms,)."""
        return np.array([term.deviation for term in self.terms])

    @property
    def ones(self) -> Floats:
        """The intercept's column in the same basis as `matrix`, of shape (k,)."""
        return self.summary.factor[:, 0]

    def has_missing(self, term: Term) -> bool:
        """Return whether the attribute of `term` is missing in any training row with weight."""
        summary = self.summary
        known = summary.known_weight[summary.layout.spans[term.attribute]]
        return bool(
            (known[0] if term.labels is None else known.sum()) < summary.weight * (1 - 1e-12)
        )

    def missing_indicators(self) -> Floats:
        """Return a column for each predictor that has missing values, of shape (k, predictors).

        It is 1 in the rows that lack the value, in the same basis as `matrix`.
        """
        layout, factor = self.summary.layout, self.summary.factor
        nominal = {t.attribute for t in self.terms if t.labels is not None and self.has_missing(t)}
        body = factor[:, 1 : 1 + layout.width]
        unlabelled = [self.ones - body[:, layout.spans[i]].sum(axis=1) for i in sorted(nominal)]
        return np.column_stack([factor[:, 1 + layout.width :], *unlabelled])

    def unweighted(self) -> tuple[Floats, Floats]:
        """Return a matrix (n, terms) and a response (n,) for the unweighted squared error.

        Under any slopes, their residuals have the same norm as the unweighted training residuals.
        """
        factor = self.summary.unweighted_factor
        if factor is None:
            return self.matrix[1:], self.response[1:]
        return self.project(factor)

    def project(self, expanded: Floats) -> tuple[Floats, Floats]:
        """Return the centred terms (n, terms) and response (n,) of n rows of expanded columns."""
        mapped = _combine(expanded, self._columns)
        return mapped[:, :-1], mapped[:, -1]


def _combine(expanded: Floats, columns: Sequence[_Column]) -> Floats:
    """Map rows of expanded columns to shape (rows, columns). A constant column becomes 0."""
    body, mapped = expanded[:, 1:], np.zeros((len(expanded), len(columns)))
    varying = {index: column for index, column in enumerate(columns) if not column.is_constant}
    numbers = [index for index, column in varying.items() if column.labels is None]
    mapped[:, numbers] = body[:, [columns[index].span.start for index in numbers]]
    label_sets = [index for index, column in varying.items() if column.labels is not None]
    for span, group in itertools.groupby(label_sets, lambda index: columns[index].span):
        indices = list(group)
        mapped[:, indices] = body[:, span] @ np.transpose([columns[i].combination for i in indices])
    return mapped


# The learners of a grid ask for the same designs, one for each fold, again and again.
_build_cached = functools.lru_cache(maxsize=32)(Design._build)


def _predictor_columns(
    summary: Summary, ordered_labels: bool, has_intercept: bool
) -> Iterator[_Column]:
    """Yield the column of each term, in the order of the attributes."""
    layout = summary.layout
    indicators_before = np.concatenate([[0], np.cumsum(layout.is_indicator)])
    for index, (attribute, span) in enumerate(zip(layout.attributes, layout.spans, strict=True)):
        if index == layout.target_index or attribute.is_identifier:
            continue
        if not attribute.is_nominal:
            yield from (_power_column(summary, index, power + 1) for power in range(layout.degree))
            continue
        count = len(attribute.labels)
        groups = [[label] for label in range(int(has_intercept), count)]
        has_intercept = True
        if ordered_labels:
            sums = summary.label_sums[indicators_before[span.start] :][:count, summary.label]
            order = order_by_mean(sums, summary.known_weight[span])
            groups = [order[start:] for start in range(1, count)]
        yield from (_indicator_column(summary, index, group) for group in groups)


def _response_column(summary: Summary) -> _Column:
    """Return the column of the target, or of the indicator of the summary's class label."""
    index = summary.layout.target_index
    if summary.layout.target.is_nominal:
        return _indicator_column(summary, index, [summary.label])
    return _power_column(summary, index, 1)


def _power_column(summary: Summary, index: int, power: int) -> _Column:
    """Return the column of one power of the numeric attribute at `index`."""
    column = summary.layout.spans[index].start + power - 1
    name = summary.layout.attributes[index].name + (f"^{power}" if power > 1 else "")
    is_constant = summary.minimum[column] >= summary.maximum[column]
    span = slice(column, column + 1)
    return _Column(name, index, float(summary.mean[column]), is_constant, span, 1.0, power)


def _indicator_column(summary: Summary, index: int, labels: list[int]) -> _Column:
    """Return the column that is 1 where the attribute at `index` has one of `labels`."""
    attribute, span = summary.layout.attributes[index], summary.layout.spans[index]
    member = np.zeros(len(attribute.labels), dtype=bool)
    member[labels] = True
    weights = summary.known_weight[span]
    inside, outside = weights[member].sum(), weights[~member].sum()
    mean = float(inside / (inside + outside)) if inside else 0.0
    name = f"{attribute.name}={','.join(attribute.labels[label] for label in labels)}"
    is_constant = not (inside and outside)
    return _Column(name, index, mean, is_constant, span, member - mean, labels=tuple(labels))
