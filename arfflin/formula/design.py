"""A formula that is fitted to training rows: the transform that builds a learner's columns."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, cast

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, note, pluralize, quote, quote_list
from arfflin.common.parallel import thread_map
from arfflin.common.records import Record
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import BLOCK_CELLS, Dataset
from arfflin.data.roles import Role
from arfflin.data.transform import Transform
from arfflin.formula.expressions import Expression, row_number
from arfflin.formula.variables import Factor, Spline, Variable

OFFSET = "(offset)"
"""The name of the column in which a learner that handles "offset" gets that of its formula."""


class FittedTerm(Record, stored_as="FormulaTerm"):
    """A product of variables.

    Attributes:
        variables: Their indices.
        skips: How many leading columns each goes without: 1 for a reference label, or else 0.
        is_nominal: Whether it is one factor, as a nominal attribute and not as indicators.
    """

    variables: tuple[int, ...]
    skips: tuple[int, ...]
    is_nominal: bool = False


@dataclass(frozen=True, eq=False)
class Inverse:
    """Turns a model's values for some rows into the units of the class.

    Attributes:
        response: The left side of the formula.
        offset: What was taken off it: a number, or one for each row.
        smear: What is added besides for a mean.
    """

    response: Expression
    offset: Floats | float
    smear: float

    def __call__(self, values: Floats) -> Floats:
        """Return the class at which the response, less the offset, has `values` (rows,)."""
        return self.response.inverse(values + self.offset)

    def to_mean(self, values: Floats) -> Floats:
        """Return the predictions of a model that gives `values` (rows,)."""
        return self(values + self.smear)


class FittedFormula(Transform):
    """Replaces the columns by a formula's terms, and the class by its left side, which goes last.

    Attributes:
        text: The formula.
        response: The class, or a function of it.
        variables: By index, the fitted variables that `terms` multiply.
        terms: Each is a product, or the index of a column that is taken as it stands.
        means: By the index of each variable in an interaction, the training mean of each of its
            columns, which stands in for a missing value there.
        filled: The names of those of them that had missing values in the training rows.
        is_final: False if the model only scores a fold, where unseen labels are no news.
        offset: The index of the variable that is the offset. It has an entry in `means`.
        passes_offset: Whether that becomes the column `OFFSET`, or is taken off the response.
        smear: What is added to a predicted logarithm, if the model predicts the mean.
    """

    text: str
    response: Expression
    variables: dict[int, Variable]
    terms: tuple[FittedTerm | int, ...]
    means: dict[int, Floats]
    filled: tuple[str, ...] = ()
    is_final: bool = True
    offset: int | None = None
    passes_offset: bool = False
    smear: float | None = None

    @property
    def subtracts_offset(self) -> bool:
        """Whether the model is of the response less an offset."""
        return self.offset is not None and not self.passes_offset

    @property
    def keeps_class(self) -> bool:
        """Whether the model is of the class as it stands."""
        return self.response.is_column and not self.subtracts_offset

    @property
    def _modelled(self) -> str:
        if self.offset is None or self.passes_offset:
            return self.response.text
        return f"{self.response.text} - offset({self.variables[self.offset].name})"

    def _offsets(self, data: Dataset) -> Floats:
        assert self.offset is not None
        return _filled(self.variables[self.offset].source.values(data), self.means[self.offset][0])

    def apply(self, data: Dataset) -> Dataset:
        """Return the terms and the response, which is missing wherever it is undefined."""
        return self._build(data, self.response.values(data, strict=False))

    def apply_to_training(self, data: Dataset) -> Dataset:
        """Return the terms and the response, which must be defined."""
        return self._build(data, self.response.values(data)).with_history(filled=self.filled)

    def width(self, term: FittedTerm) -> int:
        """Return the number of attributes that `term` gives."""
        return 1 if term.is_nominal else math.prod(map(len, self._names_by_variable(term)))

    def _names_by_variable(self, term: FittedTerm) -> list[list[str]]:
        pairs = zip(term.variables, term.skips, strict=True)
        return [self._column_names[index][skip:] for index, skip in pairs]

    @cached_property
    def _column_names(self) -> dict[int, list[str]]:
        return {index: variable.column_names for index, variable in self.variables.items()}

    @cached_property
    def _layout(self) -> list[Attribute | int]:
        """For each column of the result, its attribute, or its index if the data has it already."""
        layout: list[Attribute | int] = []
        for term in self.terms:
            if isinstance(term, int):
                layout.append(term)
            elif term.is_nominal:
                factor = cast(Factor, self.variables[term.variables[0]])
                layout.append(Attribute(factor.name, Kind.NOMINAL, factor.labels))
            else:
                names = map(":".join, _crossed(self._names_by_variable(term)))
                layout += map(Attribute, names)
        return layout

    def _attributes(self, data: Dataset) -> tuple[Attribute, ...]:
        target = data.target if self.keeps_class else Attribute(self._modelled)
        last = (Attribute(OFFSET), target) if self.passes_offset else (target,)
        taken, found = {OFFSET, target.name}, []
        for item in self._layout:
            attribute = data.attributes[item] if isinstance(item, int) else item
            name = unique_name(attribute.name, taken)
            found.append(attribute if name == attribute.name else replace(attribute, name=name))
        return (*found, *last)

    def _build(self, data: Dataset, response: Floats) -> Dataset:
        attributes = self._attributes(data)
        with np.errstate(over="ignore", invalid="ignore"):
            response = response - self._offsets(data) if self.subtracts_offset else response
            last = [self._offsets(data), response] if self.passes_offset else [response]
            columns = itertools.chain(self._columns(data), last)
            values = _stacked(data, columns, len(attributes))
        return replace(
            data,
            attributes=attributes,
            values=values,
            target_index=len(attributes) - 1,
            origin=replace(data.origin, exact={}, row_names=(), ignored=()),
            # The formula chose these columns, so no learner is to take one for an identifier.
            roles={attribute.name: Role.PREDICTOR for attribute in attributes[:-1]},
            terms={
                attribute.name: names
                for attribute, names in zip(attributes, self._term_names, strict=False)
                if names
            },
        )

    @cached_property
    def _term_names(self) -> list[tuple[str, ...]]:
        """For each column of the terms, the names of its variables if it is computed."""
        found: list[tuple[str, ...]] = []
        for term in self.terms:
            if isinstance(term, int):
                found.append(())
            else:
                found += [tuple(self.variables[i].name for i in term.variables)] * self.width(term)
        return found

    def _columns(self, data: Dataset) -> Iterator[Floats | int]:
        """Yield each attribute's values of shape (rows,), or its index if `data` has it already."""
        complete: dict[int, list[Floats]] = {}
        terms = (term for term in self.terms if not isinstance(term, int))
        computed = (c for term in terms for c in self._term_columns(term, data, complete))
        for item in self._layout:
            if isinstance(item, int):
                yield item
                continue
            if (infinite := np.isinf(column := next(computed))).any():
                row = row_number(data, int(infinite.argmax()))
                # A block of a stream does not know where it lies.
                place = "" if data.origin.rows is None else f" in data row {row}"
                cause = f"{item.name} is too large for a number{place}"
                raise DataError(f"{cause}; put its columns in scale()", data.source)
            yield column

    def _term_columns(
        self, term: FittedTerm, data: Dataset, complete: dict[int, list[Floats]]
    ) -> Iterator[Floats]:
        """`complete` keeps the filled columns of the variables that several interactions share."""
        first = self.variables[term.variables[0]]
        if term.is_nominal:
            yield cast(Factor, first).codes(data)
        elif len(term.variables) == 1:
            yield from first.columns(data)[term.skips[0] :]
        else:
            for index in set(term.variables) - complete.keys():
                columns = self.variables[index].columns(data)
                complete[index] = list(map(_filled, columns, self.means[index]))
            parts = [complete[i][skip:] for i, skip in zip(term.variables, term.skips, strict=True)]
            yield from (reduce(np.multiply, factors) for factors in _crossed(parts))

    def check(self, data: Dataset) -> None:
        """Refuse rows to predict in which a variable is undefined, and name any unseen labels.

        This takes all the rows at once, so that row numbers are right and each note comes once.
        """
        try:
            for variable in self.variables.values():
                if variable.source.operands:
                    variable.source.values(data)
        except DataError as error:  # It is too late to advise another formula.
            remedy = "correct it, mark it missing with ?, or leave such rows out with --where"
            cause = f"{error.cause.rpartition('; ')[0]}; {remedy}"
            raise DataError(cause, error.file, attribute=error.attribute) from None
        for variable in self.variables.values():
            if self.is_final and isinstance(variable, Factor):
                _note_unseen(variable, data)

    def stands_in(self, data: Dataset) -> Mask:
        """Return whether each row lacks the offset or a crossed variable, or is beyond a spline."""
        masks = [self.variables[index].is_missing(data) for index in self.means]
        masks += [v.is_beyond(data) for v in self.variables.values() if isinstance(v, Spline)]
        return np.any([super().stands_in(data), *masks], axis=0)

    def inverse(self, data: Dataset) -> Inverse:
        """Return what turns a model's values for the rows of `data` into the units of the class."""
        offset = self._offsets(data) if self.subtracts_offset else 0.0
        return Inverse(self.response, offset, self.smear or 0.0)

    def restored(self, predicted: Floats, data: Dataset) -> Floats:
        """Return the predictions for the rows of `data` in the units of the class."""
        if self.keeps_class:
            return predicted
        restored = self.inverse(data).to_mean(predicted)
        if not (finite := np.isfinite(restored)).all():
            cause = f"a prediction of {self.response.text} is {predicted[finite.argmin()]:g}"
            raise DataError(
                f"{cause}, which no finite class gives; look for a row far from the training "
                "rows, or simplify the formula",
                data.source,
            )
        return restored

    def description(self, target: str) -> str:
        """Return the lines that go before the text of a model of the class `target`."""
        lines = [f"Formula: {' '.join(self.text.split())}"]
        if not self.keeps_class:
            lines.append(
                f"The model is of {self._modelled}. Predictions, intervals and errors are "
                f"in the units of {target}."
            )
        if self.smear is not None:
            lines.append(f"It predicts the mean, by smearing, which adds {self.smear:.4g} first.")
        elif self.response.operator.startswith("log"):
            lines.append("It predicts the median, as it has no smearing.")
        if self.filled:
            where = "interactions" if self.offset is None else "interactions and the offset"
            lines.append(f"In {where}, means stand in for missing {quote_list(self.filled)}.")
        return "\n".join(lines)


def counted_rows(data: Dataset) -> Mask:
    """Return whether each row has a class and a weight, so that a learner will use it."""
    return ~np.isnan(data.column(data.class_index)) & (data.weights > 0)


def _crossed(parts: list[list[Any]]) -> Iterator[tuple[Any, ...]]:
    """Yield each choice of one item from every part. The first part varies fastest, as in R."""
    return (choice[::-1] for choice in itertools.product(*parts[::-1]))


def _filled(column: Floats, mean: float) -> Floats:
    missing = np.isnan(column)
    return np.where(missing, mean, column) if missing.any() else column


def _stacked(data: Dataset, columns: Iterator[Floats | int], width: int) -> Any:
    """Return `columns`, of which an integer is a column of `data`, as sparse or dense as it is."""
    if not data.is_sparse:
        values = np.empty((len(data), width), order="F")

        def put(numbered: tuple[int, Floats | int]) -> None:
            position, column = numbered
            values[:, position] = data.column(column) if isinstance(column, int) else column

        list((thread_map if values.size > 2 * BLOCK_CELLS else map)(put, enumerate(columns)))
        return values
    from scipy import sparse

    parts, order = [data.values], []
    for column in columns:
        if not isinstance(column, int):
            parts.append(sparse.csc_array(column.reshape(-1, 1)))
        order.append(column if isinstance(column, int) else len(data.names) + len(parts) - 2)
    return sparse.hstack(parts, format="csc")[:, order]


def _note_unseen(factor: Factor, data: Dataset) -> None:
    unseen = factor.is_missing(data) & ~np.isnan(factor.source.values(data))
    if (unseen := unseen & (data.weights > 0)).any():
        labels, rows = factor.fitted(data, unseen).labels, pluralize(int(unseen.sum()), "row")
        note(
            f"{data.source or 'the data'}: {quote(factor.name)} has labels unseen in training "
            f"({quote_list(labels)}); they count as missing in {rows}"
        )
