"""What a formula multiplies into terms: numbers, factors, polynomials and splines."""

from typing import Self

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, pluralize
from arfflin.common.records import Record
from arfflin.data.attribute import Kind, categories
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.data.schema import recode
from arfflin.formula.expressions import Expression, non_missing
from arfflin.formula.whole_columns import whole_columns
from arfflin.numerics.bases import (
    is_beyond_knots,
    natural_spline_basis,
    orthogonal_basis,
    orthogonal_recurrence,
    spline_basis,
)


class Variable(Record, stored_as="FormulaVariable"):
    """One column of numbers. A subclass gives several, from what `fitted` has learned.

    Attributes:
        name: The name that its columns' names start with.
        source: What it is computed from.
    """

    name: str
    source: Expression

    def fitted(self, data: Dataset, counted: Mask) -> Self:
        """Return a copy that has learned from `data`, whose `counted` rows a learner will use."""
        if not self.source.operands:
            return self._learned(data, counted)
        return self.changed(source=self.source.fitted(data))._learned(data, counted)

    def _learned(self, data: Dataset, counted: Mask) -> Self:
        return self

    @property
    def learns_values(self) -> bool:
        """Whether its columns depend on the numbers in the training rows, and not just labels."""
        return self.source.learns_values

    @property
    def column_names(self) -> list[str]:
        """The names of its columns."""
        return [self.name]

    def columns(self, data: Dataset) -> list[Floats]:
        """Return one array of shape (rows,) for each of `column_names`."""
        return [self.source.values(data)]

    def is_missing(self, data: Dataset) -> Mask:
        """Return whether each row lacks a value, of shape (rows,)."""
        return np.isnan(self.source.values(data))

    def means(self, data: Dataset, shares: Floats) -> Floats:
        """Return each column's mean, under row weights that sum to 1 and are 0 where it lacks."""
        return np.array([np.nansum(shares * column) for column in self.columns(data)])

    def _numbered(self, count: int) -> list[str]:
        return [f"{self.name}[{number}]" for number in range(1, count + 1)]

    def require_distinct(self, rows: Rows) -> None:
        """Refuse `rows` if they have too few distinct values for the columns asked for."""

    def _require_more_than(self, count: int, rows: Rows, remedy: str) -> None:
        data = whole_columns(rows, [self.source])
        values = non_missing(self.source.values(data))
        if len(np.unique(values[:1000])) <= count and (found := len(np.unique(values))) <= count:
            has = f"{self.source.text} has {pluralize(found, 'distinct value')}"
            raise DataError(f"{has}, and {self.name} needs {count + 1}; {remedy}", data.source)


class Offset(Variable, stored_as="FormulaOffset"):
    """Numbers that are added to a model's linear predictor as they are."""


class Condition(Variable, stored_as="FormulaCondition"):
    """A test, which is coded as a factor whose labels are always FALSE and TRUE."""

    @property
    def column_names(self) -> list[str]:
        """The names of its two indicators. That of TRUE is the test itself."""
        return [f"{self.name}=FALSE", self.name]

    def columns(self, data: Dataset) -> list[Floats]:
        """Return the indicators of FALSE and TRUE, each of shape (rows,)."""
        values = self.source.values(data)
        return [1 - values, values]


class Factor(Variable, stored_as="FormulaFactor"):
    """A variable with an indicator for each label that the training rows have.

    Attributes:
        reference: The label that the formula names as the reference, if it names one.
        labels: The labels, with the reference first.
        numbers: The number behind each label, of shape (labels,), if the source is numbers.
    """

    reference: str | None = None
    labels: tuple[str, ...] = ()
    numbers: Floats | None = None

    def _learned(self, data: Dataset, counted: Mask) -> Self:
        values = np.unique(non_missing(self.source.values(data)[counted]))
        attribute = data.attributes[self.source.indices[0]]
        has_texts = self.source.is_column and not attribute.is_number
        if has_texts:
            texts = categories(attribute, data.pools)
            labels = [texts[code] for code in values.astype(int).tolist()]
            labels = labels if attribute.is_nominal else sorted(set(labels))
        elif attribute.kind is Kind.DATE and self.source.is_column:
            labels = np.datetime_as_string(values.astype("M8[ms]"), "auto").tolist()
        else:
            labels = self.source.as_labels(values)
        order = sorted(range(len(labels)), key=lambda index: labels[index] != self.reference)
        return self.changed(
            labels=tuple(labels[index] for index in order),
            numbers=None if has_texts else values[order],
        )

    def codes(self, data: Dataset) -> Floats:
        """Return each row's index into `labels`, of shape (rows,), or NaN if it has none."""
        values = self.source.values(data)
        if self.numbers is None:
            indices = {label: index for index, label in enumerate(self.labels)}
            texts = categories(data.attributes[self.source.indices[0]], data.pools)
            return recode(values, [indices.get(text) for text in texts])
        if not self.labels:
            return np.full(len(data), np.nan)
        order = np.argsort(self.numbers)
        codes = order[self.numbers[order].searchsorted(values).clip(max=len(order) - 1)]
        return np.where(self.numbers[codes] == values, codes, np.nan)

    def is_missing(self, data: Dataset) -> Mask:
        """Return whether each row lacks a known label, of shape (rows,)."""
        return np.isnan(self.codes(data))

    def means(self, data: Dataset, shares: Floats) -> Floats:
        """Return the share of each label, without making its indicator."""
        codes = np.nan_to_num(self.codes(data)).astype(np.intp)
        return np.bincount(codes, shares, len(self.labels))[: len(self.labels)].astype(float)

    @property
    def column_names(self) -> list[str]:
        """The name of each label's indicator."""
        return [f"{self.name}={label}" for label in self.labels]

    def columns(self, data: Dataset) -> list[Floats]:
        """Return each label's indicator, of shape (rows,). An unknown label is missing in all."""
        codes = self.codes(data)
        zeros = codes * 0
        return [zeros + (codes == index) for index in range(len(self.labels))]


class Polynomial(Variable, stored_as="FormulaPolynomial"):
    """The powers up to `degree`, made orthonormal over the training rows unless `is_raw`.

    Attributes:
        recurrence: What `orthogonal_recurrence` gave for the training rows.
    """

    degree: int
    is_raw: bool
    recurrence: Floats | None = None

    def _learned(self, data: Dataset, counted: Mask) -> Self:
        if self.is_raw:
            return self
        values = non_missing(self.source.values(data))
        return self.changed(recurrence=orthogonal_recurrence(values, self.degree))

    @property
    def learns_values(self) -> bool:
        """Whether the powers are made orthonormal, or are of what is learned."""
        return not self.is_raw or self.source.learns_values

    def require_distinct(self, rows: Rows) -> None:
        """Refuse `rows` unless they have more distinct values than the degree."""
        self._require_more_than(self.degree, rows, "lower the degree")

    @property
    def column_names(self) -> list[str]:
        """The name of each degree's column."""
        return self._numbered(self.degree)

    def columns(self, data: Dataset) -> list[Floats]:
        """Return the column of each degree from 1, of shape (rows,)."""
        values = self.source.values(data)
        if self.recurrence is None:
            return list(np.cumprod(np.broadcast_to(values, (self.degree, len(values))), axis=0))
        return orthogonal_basis(values, self.recurrence)


class Spline(Variable, stored_as="FormulaSpline"):
    """A B-spline basis without its first column, as R's `bs` gives.

    Attributes:
        degree: The degree of the pieces.
        df: The number of columns that were asked for.
        inner_knots: The knots that the formula gives. Without them, they are quantiles.
        knots: The sorted knots with both ends, of shape (knots,).
    """

    degree: int
    df: int
    inner_knots: tuple[float, ...] = ()
    knots: Floats | None = None

    def _learned(self, data: Dataset, counted: Mask) -> Self:
        values = non_missing(self.source.values(data))
        low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        inner = np.array(self.inner_knots)
        if not self.inner_knots and self.df > self.degree and low < high:
            inner = np.quantile(values, np.linspace(0, 1, self.df - self.degree + 2)[1:-1])
        inner = np.unique(inner[(low < inner) & (inner < high)])
        # In a fold the column may be constant, and then so is its basis.
        return self.changed(knots=np.r_[low, inner, high if low < high else low + abs(low) + 1])

    @property
    def learns_values(self) -> bool:
        """True, since the outer knots are the ends of the training rows."""
        return True

    def require_distinct(self, rows: Rows) -> None:
        """Refuse `rows` unless they have more distinct values than columns, around any knots."""
        self._require_more_than(self.df, rows, "lower df or the degree")
        assert self.knots is not None
        low, high = self.knots[[0, -1]]
        for knot in (knot for knot in self.inner_knots if not low < knot < high):
            cause = f"the knot {knot:g} of {self.name} is not between {low:g} and {high:g}"
            raise DataError(f"{cause}, the ends of the spline; move it", rows.header.source)

    @property
    def column_names(self) -> list[str]:
        """The name of each spline's column."""
        assert self.knots is not None
        return self._numbered(len(self.knots) + self.degree - 2)

    def columns(self, data: Dataset) -> list[Floats]:
        """Return the column of each spline, of shape (rows,)."""
        assert self.knots is not None
        return list(spline_basis(self.source.values(data), self.knots, self.degree))

    def is_beyond(self, data: Dataset) -> Mask:
        """Return whether each row lies beyond the outer knots, of shape (rows,)."""
        assert self.knots is not None
        return is_beyond_knots(self.source.values(data), self.knots)


class NaturalSpline(Spline, stored_as="FormulaNaturalSpline"):
    """Cubic splines that go on as straight lines beyond the outer knots, as R's `ns` gives.

    Attributes:
        ends: The outer knots, if the formula gives them.
    """

    ends: tuple[float, ...] = ()

    def _learned(self, data: Dataset, counted: Mask) -> Self:
        values = non_missing(self.source.values(data))
        low, high = self.ends or ((values.min(), values.max()) if len(values) else (0.0, 0.0))
        inner, values = np.array(self.inner_knots), values[(low <= values) & (values <= high)]
        if not self.inner_knots and len(values):
            inner = np.quantile(values, np.linspace(0, 1, self.df + 1)[1:-1])
        inner = inner[(low < inner) & (inner < high)]
        return self.changed(knots=np.r_[low, inner, high if low < high else low + abs(low) + 1])

    @property
    def column_names(self) -> list[str]:
        """The name of each spline's column."""
        assert self.knots is not None
        return self._numbered(len(self.knots) - 1)

    def columns(self, data: Dataset) -> list[Floats]:
        """Return the column of each spline, of shape (rows,)."""
        assert self.knots is not None
        return list(natural_spline_basis(self.source.values(data), self.knots))

    def is_beyond(self, data: Dataset) -> Mask:
        """Return False for each row, since no value stands in for another."""
        return np.zeros(len(data), dtype=bool)
