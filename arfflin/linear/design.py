"""The columns of a linear model, worked out from a summary without touching a row."""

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
from arfflin.linear.numerics import column_norms, variance_divisor
from arfflin.linear.summary import Summary, powers

NARROW = 100


class Term(Record):
    """One column of a linear model: a power of a number, or whether a label is in a set."""

    name: str
    attribute: int
    mean: float
    """The training mean, which also stands in for a missing value."""
    deviation: float
    power: int = 1
    labels: tuple[int, ...] | None = None

    def values(self, data: Dataset) -> Floats:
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
    matrix = np.empty((len(data), len(terms)), order="F")
    for index, term in enumerate(terms):
        matrix[:, index] = term.values(data)
    return matrix


@dataclass(frozen=True)
class _Column:
    """A term as a combination of the expanded columns in `span`, less its mean."""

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
    """A least-squares problem with as few rows as columns, and the same answers as the real one.

    The first row holds all that the columns share with the column of ones, so the other rows
    are the centred problem.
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
        """Labels get one column each after the first, or Weka's cumulative `ordered_labels`.

        Without an intercept to stand for it, one attribute's first label needs a column too.
        """
        build = _remembered if summary.layout.width <= NARROW else cls._built
        return build(summary, ordered_labels, has_intercept)

    @classmethod
    def _built(cls, summary: Summary, ordered_labels: bool, has_intercept: bool) -> "Design":
        columns = [*_predictors(summary, ordered_labels, has_intercept), _response(summary)]
        mapped = _combine(summary.factor, columns)
        deviations = column_norms(mapped[1:]) / np.sqrt(variance_divisor(summary.weight))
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
            for column, deviation in zip(columns[:-1], deviations.tolist(), strict=False)
        )
        is_constant = np.array([column.is_constant for column in columns[:-1]], dtype=bool)
        response = columns[-1]
        return cls(
            summary, terms, is_constant, mapped[:, :-1], mapped[:, -1], response.mean,
            response.is_constant, tuple(columns),
        )  # fmt: skip

    @property
    def means(self) -> Floats:
        return np.array([term.mean for term in self.terms])

    @property
    def deviations(self) -> Floats:
        return np.array([term.deviation for term in self.terms])

    @property
    def ones(self) -> Floats:
        return self.summary.factor[:, 0]

    def has_missing(self, term: Term) -> bool:
        summary = self.summary
        known = summary.known_weight[summary.layout.spans[term.attribute]]
        return bool(
            (known[0] if term.labels is None else known.sum()) < summary.weight * (1 - 1e-12)
        )

    def unweighted(self) -> tuple[Floats, Floats]:
        """A matrix and response whose residuals are the unweighted ones of a centred fit."""
        plain = self.summary.plain_factor
        if plain is None:
            return self.matrix[1:], self.response[1:]
        return self.project(plain)

    def project(self, expanded: Floats) -> tuple[Floats, Floats]:
        """The centred terms (n, terms) and response (n,) of rows in the summary's columns."""
        mapped = _combine(expanded, self._columns)
        return mapped[:, :-1], mapped[:, -1]


def _combine(expanded: Floats, columns: Sequence[_Column]) -> Floats:
    """Rows in a summary's columns as rows of `columns`, in which a constant one is 0."""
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
_remembered = functools.lru_cache(maxsize=32)(Design._built)


def _predictors(summary: Summary, ordered_labels: bool, has_intercept: bool) -> Iterator[_Column]:
    layout = summary.layout
    indicators_before = np.concatenate([[0], np.cumsum(layout.is_indicator)])
    for index, (attribute, span) in enumerate(zip(layout.attributes, layout.spans, strict=True)):
        if index == layout.target_index or attribute.is_identifier:
            continue
        if not attribute.is_nominal:
            yield from (_power(summary, index, power + 1) for power in range(layout.degree))
            continue
        count = len(attribute.labels)
        groups = [[label] for label in range(int(has_intercept), count)]
        has_intercept = True
        if ordered_labels:
            sums = summary.label_sums[indicators_before[span.start] :][:count, summary.label]
            order = order_by_mean(sums, summary.known_weight[span])
            groups = [order[start:] for start in range(1, count)]
        yield from (_label_set(summary, index, group) for group in groups)


def _response(summary: Summary) -> _Column:
    index = summary.layout.target_index
    if summary.layout.target.is_nominal:
        return _label_set(summary, index, [summary.label])
    return _power(summary, index, 1)


def _power(summary: Summary, index: int, power: int) -> _Column:
    column = summary.layout.spans[index].start + power - 1
    name = summary.layout.attributes[index].name + (f"^{power}" if power > 1 else "")
    is_constant = summary.minimum[column] >= summary.maximum[column]
    span = slice(column, column + 1)
    return _Column(name, index, float(summary.mean[column]), is_constant, span, 1.0, power)


def _label_set(summary: Summary, index: int, labels: list[int]) -> _Column:
    attribute, span = summary.layout.attributes[index], summary.layout.spans[index]
    member = np.zeros(len(attribute.labels), dtype=bool)
    member[labels] = True
    weights = summary.known_weight[span]
    inside, outside = weights[member].sum(), weights[~member].sum()
    mean = float(inside / (inside + outside)) if inside else 0.0
    name = f"{attribute.name}={','.join(attribute.labels[label] for label in labels)}"
    is_constant = not (inside and outside)
    return _Column(name, index, mean, is_constant, span, member - mean, labels=tuple(labels))
