"""Weka's filters that add a column, or make one binary."""

from dataclasses import replace
from typing import Literal

import numpy as np

from arfflin import (
    Attribute,
    DataError,
    Dataset,
    DatePattern,
    Filter,
    Kind,
    Transform,
    UsageError,
    find_columns,
    is_final_fit,
    note,
    option,
    quote,
    record_departure,
    register,
    unique_name,
)
from arfflin.filters.columns import (
    WEKA_PACKAGE,
    columns_option,
    insert_columns,
    invert_option,
    label_indices,
    named_indices,
    one_column,
    select_predictors,
)
from arfflin.filters.expression import ExpressionReader, WekaExpression, parse
from arfflin.filters.remove import Arrange

KINDS = {"NUM": Kind.NUMERIC, "NOM": Kind.NOMINAL, "STR": Kind.STRING, "DAT": Kind.DATE}


class Insert(Transform):
    """A transform that puts a new column at `index`.

    Its values are missing, unless there were `numbered` training rows. Those are numbered from 1,
    and other rows from there on.
    """

    index: int
    attribute: Attribute
    numbered: int | None = None

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the new column."""
        return self._insert(data, np.nan if self.numbered is None else self.numbered + 1)

    def apply_to_training(self, data: Dataset) -> Dataset:
        """Return `data` with the new column, in which any numbers start at 1."""
        return self._insert(data, np.nan if self.numbered is None else 1)

    def _insert(self, data: Dataset, first: float) -> Dataset:
        if self.attribute.is_pooled:
            data = replace(data, pools={**data.pools, self.attribute.name: ()})
        column = first + np.arange(len(data), dtype=float)
        return insert_columns(data, self.index, [(self.attribute, column)])


def _new_index(data: Dataset, position: str, name: str) -> int:
    """Return the index of a new column called `name`, for -C."""
    if name in data.names:
        raise DataError(f"there is a column {quote(name)} already; give another -N", data.source)
    is_last = position in ("last", str(len(data.names) + 1))
    return len(data.names) if is_last else one_column(data, position)


@register
class Add(Filter):
    """Adds a column of missing values."""

    weka_name = WEKA_PACKAGE + "Add"

    kind: Literal["NUM", "NOM", "STR", "DAT"] | None = option(
        "-T", "The type of the new column. Default: NUM, or NOM if -L is given.", default=None
    )
    attribute_name: str = option("-N", "The name of the new column.", default="unnamed")
    labels: str | None = option(
        "-L", "The labels of a new nominal column, separated by commas.", default=None
    )
    pattern: str | None = option("-F", "The Java date pattern of a new date column.", default=None)
    position: str = option(
        "-C", "The position of the new column.", default="last", metavar="COLUMN"
    )
    weight: float = option("-W", "The attribute weight of the new column.", default=1.0, minimum=0)

    def fit(self, data: Dataset) -> Insert:
        """Return the transform that adds the column."""
        labels = tuple(dict.fromkeys(filter(None, map(str.strip, (self.labels or "").split(",")))))
        kind = KINDS[self.kind or ("NOM" if labels else "NUM")]
        if labels and kind is not Kind.NOMINAL:
            raise UsageError("only a nominal column has labels; give -T NOM with -L")
        if pattern := self.pattern if kind is Kind.DATE else None:
            DatePattern(pattern)  # A faulty one is refused here, and not while writing.
        attribute = Attribute(self.attribute_name, kind, labels, pattern, self.weight)
        return Insert(index=_new_index(data, self.position, attribute.name), attribute=attribute)


@register
class AddID(Filter):
    """Adds a column that numbers the rows from 1."""

    weka_name = WEKA_PACKAGE + "AddID"

    position: str = option(
        "-C", "The position of the new column.", default="first", metavar="COLUMN"
    )
    attribute_name: str = option("-N", "The name of the new column.", default="ID")

    def fit(self, data: Dataset) -> Insert:
        """Return the transform that adds the column."""
        index = _new_index(data, self.position, self.attribute_name)
        return Insert(index=index, attribute=Attribute(self.attribute_name), numbered=len(data))


class Calculate(Transform):
    """A transform that appends a column called `name`, with the values of `expression`.

    An infinite value becomes missing, since no learner takes it, unless it `keeps_infinity`.
    """

    name: str
    expression: WekaExpression
    keeps_infinity: bool = False

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the new column."""
        values, missing = self.expression.evaluate(data)
        if not self.keeps_infinity and (is_infinite := np.isinf(values) & ~missing).any():
            record_departure(f"infinite values of {quote(self.name)} were made missing")
            missing = missing | is_infinite
        column = np.where(missing, np.nan, values)
        return insert_columns(data, len(data.names), [(Attribute(self.name), column)])


@register
class AddExpression(Filter):
    """Adds a column that is calculated from the others."""

    # It is not declared stateless, because the folds' shared rows would show it their class.
    weka_name = WEKA_PACKAGE + "AddExpression"
    example = "-E a2^2"

    expression: str = option(
        "-E", "The expression, in which a1 is the first column, as in a1^2/log(a3).", default="a1^2"
    )
    attribute_name: str = option(
        "-N", "The name of the new column. The default stands for -E.", default="expression"
    )

    def validate(self) -> None:
        """Refuse an expression that cannot be read."""
        parse(self.expression)

    def fit(self, data: Dataset) -> Calculate:
        """Return the transform that adds the column."""
        name = self.expression if self.attribute_name == "expression" else self.attribute_name
        _new_index(data, "last", name)
        expression = ExpressionReader(self.expression, data).read()
        if data.target_index in expression.indices and is_final_fit():
            cause = f"{quote(name)} is calculated from the class {quote(data.target.name)}"
            note(f"{cause}, so rows to predict will lack it; do not learn from it")
        return Calculate(name=name, expression=expression, keeps_infinity=self.as_weka)


@register
class Copy(Filter):
    """Adds copies of columns at the end."""

    weka_name = WEKA_PACKAGE + "Copy"

    invert: bool = invert_option()
    columns: str = columns_option("")

    def idle_options(self) -> list[str]:
        """Return `-R` if it is empty."""
        return [] if self.columns else ["columns"]

    def fit(self, data: Dataset) -> Arrange:
        """Return the transform that appends the copies."""
        listed = find_columns(data.names, self.columns, data.source)
        copied = named_indices(data, self.columns, True) if self.invert else listed
        taken = set(data.names)
        names = [unique_name(f"Copy of {data.names[index]}", taken) for index in copied]
        return Arrange(indices=(*range(len(data.names)), *copied), names=(*data.names, *names))


class Binarize(Transform):
    """A transform that makes the columns in `attributes` nominal: 0 for 0, and 1 for the rest."""

    attributes: dict[int, Attribute]

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the columns binary. Sparse rows stay sparse."""
        values = data.values.copy()
        is_chosen = np.isin(np.arange(len(data.attributes)), list(self.attributes))
        cells = values.data if data.is_sparse else values
        chosen = np.repeat(is_chosen, np.diff(values.indptr)) if data.is_sparse else is_chosen
        cells[..., chosen] = np.abs(np.sign(cells[..., chosen]))
        attributes = tuple(self.attributes.get(i, old) for i, old in enumerate(data.attributes))
        return replace(data, values=values, attributes=attributes)


@register
class NumericToBinary(Filter):
    """Makes numeric columns nominal, with the label 0 for 0 and 1 for any other number."""

    weka_name = WEKA_PACKAGE + "NumericToBinary"

    columns: str = columns_option()
    invert: bool = invert_option()

    def fit(self, data: Dataset) -> Binarize:
        """Return the transform that makes the selected predictors of `data` binary."""
        taken, attributes = set(data.names), {}
        for index in select_predictors(data, self):
            old = data.attributes[index]
            name = unique_name(f"{old.name}_binarized", taken)
            attributes[index] = Attribute(name, Kind.NOMINAL, ("0", "1"), weight=old.weight)
        return Binarize(attributes=attributes)


class Indicate(Transform):
    """A transform that makes the column at `index` 1 for the `labels`, and 0 for the others."""

    index: int
    labels: tuple[int, ...]
    attribute: Attribute

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the indicator in place of the column."""
        codes = data.column(self.index)
        column = np.where(np.isnan(codes), np.nan, np.isin(codes, self.labels))
        return data.with_columns({self.index: [(self.attribute, column)]})


@register
class MakeIndicator(Filter):
    """Replaces a nominal column, or the class, by 1 for some labels and 0 for the rest."""

    weka_name = WEKA_PACKAGE + "MakeIndicator"
    example = "-C colour"

    column: str = option("-C", "The nominal column to replace.", default="last", metavar="COLUMN")
    labels: str = option(
        "-V", "The labels that become 1, given as names, numbers or ranges.", default="last"
    )
    as_nominal: bool = option("-N", "Make the new column nominal.", default=False)

    def fit(self, data: Dataset) -> Indicate:
        """Return the transform that replaces the column."""
        old = data.attributes[index := one_column(data, self.column)]
        if not old.is_nominal:
            cause = f"MakeIndicator needs labels, and it is {old.kind}; choose another with -C"
            raise DataError(cause, data.source, attribute=old.name)
        labels, new = (
            label_indices(data, index, self.labels),
            Attribute(old.name, weight=old.weight),
        )
        if self.as_nominal:
            text = old.labels[labels[0]] if len(labels) == 1 else self.labels.replace(",", "_")
            new = replace(new, kind=Kind.NOMINAL, labels=(f"neg_{text}", f"pos_{text}"))
        return Indicate(index=index, labels=tuple(labels), attribute=new)
