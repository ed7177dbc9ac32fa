"""Weka's filters that remove or reorder columns, or choose the class."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from arfflin import (
    Dataset,
    Filter,
    Keep,
    SummaryColumn,
    Transform,
    UsageError,
    find_columns,
    option,
    register,
    unique_name,
)
from arfflin.filters.columns import (
    ALL,
    WEKA_PACKAGE,
    Fitted,
    columns_option,
    named_indices,
    non_missing,
    one_column,
)


def _keep(filter_: Filter, indices: Sequence[int]) -> Keep:
    if not indices:
        raise UsageError(f"{filter_} would leave no column")
    return Keep(indices=tuple(indices))


def _keep_with_class(filter_: Filter, data: Dataset, is_kept: Sequence[bool]) -> Keep:
    return _keep(filter_, [i for i, kept in enumerate(is_kept) if kept or i == data.target_index])


@register
class Remove(Filter):
    """Removes columns, or keeps only those named."""

    weka_name = WEKA_PACKAGE + "Remove"
    is_stateless = True

    invert: bool = option("-V", "Keep only the columns of -R, in the order listed.", default=False)
    columns: str | None = option(
        "-R",
        "The columns to remove, given as names, numbers or ranges.",
        default=None,
        metavar="COLUMNS",
    )

    def fit(self, data: Dataset) -> Keep:
        """Return the transform that keeps the remaining columns of `data`."""
        return self._keep(data)

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Return that transform, and the summary's remaining columns."""
        return (step := self._keep(header)), [columns[index] for index in step.indices]

    def _keep(self, data: Dataset) -> Keep:
        columns = self.columns or ""
        kept = (
            find_columns(data.names, columns, data.source)
            if self.invert
            else named_indices(data, columns, True)
        )
        return _keep(self, kept)


@register
class RemoveType(Filter):
    """Removes the columns of one type, except the class."""

    weka_name = WEKA_PACKAGE + "RemoveType"
    is_stateless = True

    invert: bool = option(
        "-V", "Keep only the columns of the type of -T, and the class.", default=False
    )
    kind: Literal["nominal", "numeric", "string", "date", "relational"] = option(
        "-T", "The type of the columns to remove.", default="string"
    )

    def fit(self, data: Dataset) -> Keep:
        """Return the transform that keeps the remaining columns of `data`."""
        is_kept = [(attribute.kind == self.kind) == self.invert for attribute in data.attributes]
        return _keep_with_class(self, data, is_kept)


@register
class RemoveByName(Filter):
    """Removes the columns whose whole name matches a regular expression, except the class."""

    weka_name = WEKA_PACKAGE + "RemoveByName"
    is_stateless = True

    expression: str = option(
        "-E", "The regular expression that a column's whole name must match.", default="^.*id$"
    )
    invert: bool = option(
        "-V", "Keep only the columns whose names match, and the class.", default=False
    )

    def validate(self) -> None:
        """Refuse an expression that cannot be read."""
        try:
            re.compile(self.expression)
        except re.error as error:
            raise UsageError(f"-E is no regular expression: {error}") from None

    def fit(self, data: Dataset) -> Keep:
        """Return the transform that keeps the remaining columns of `data`."""
        is_kept = [bool(re.fullmatch(self.expression, name)) == self.invert for name in data.names]
        return _keep_with_class(self, data, is_kept)


@register
class RemoveUseless(Filter):
    """Removes constant columns, and nominal ones with a new label in nearly every row."""

    weka_name = WEKA_PACKAGE + "RemoveUseless"

    most_distinct: float = option(
        "-M",
        "Remove a nominal column if its distinct labels exceed this percentage of its values.",
        default=99.0,
        minimum=0,
    )

    def fit(self, data: Dataset) -> Keep:
        """Return the transform that keeps the useful columns of `data`."""
        is_kept = [self._is_useful(data, index) for index in range(len(data.attributes))]
        return _keep_with_class(self, data, is_kept)

    def _is_useful(self, data: Dataset, index: int) -> bool:
        values = non_missing(data, index)[0]
        if not len(values) or values.min() == values.max():
            return False
        is_nominal = data.attributes[index].is_nominal
        return not is_nominal or len(np.unique(values)) / len(values) * 100 <= self.most_distinct


class Arrange(Transform):
    """Puts the columns at `indices` in that order, under new `names`. A column may repeat."""

    indices: tuple[int, ...]
    names: tuple[str, ...]

    def apply(self, data: Dataset) -> Dataset:
        """Return the columns of `data`, arranged and renamed."""
        pairs = [
            (name, data.attributes[i]) for name, i in zip(self.names, self.indices, strict=True)
        ]
        exact = data.origin.exact
        return replace(
            data.select(self.indices),
            attributes=tuple(a if a.name == n else replace(a, name=n) for n, a in pairs),
            roles={name: data.roles[old.name] for name, old in pairs if old.name in data.roles},
            pools={name: data.pools[old.name] for name, old in pairs if old.is_pooled},
            origin=replace(
                data.origin, exact={n: exact[a.name] for n, a in pairs if a.name in exact}
            ),
        )


@register
class Reorder(Filter):
    """Puts columns in the order listed, and removes the others. A range may run backwards."""

    weka_name = WEKA_PACKAGE + "Reorder"
    is_stateless = True

    columns: str = columns_option(ALL)

    def fit(self, data: Dataset) -> Transform:
        """Return the transform that arranges the columns of `data`."""
        parts = [self.columns] if self.columns in data.names else self.columns.split(",")
        indices = [index for part in parts for index in _in_order(data, part.strip())]
        if len(set(indices)) == len(indices):
            return _keep(self, indices)
        seen, taken, names = Counter[int](), set[str](), []
        for index in indices:
            seen[index] += 1
            names.append(unique_name(f"{data.names[index]}_{seen[index]}", taken))
        return Arrange(indices=tuple(indices), names=tuple(names))


def _in_order(data: Dataset, part: str) -> list[int]:
    indices = find_columns(data.names, part, data.source)
    is_rising = len(indices) < 2 or indices[0] == one_column(data, part.partition("-")[0])
    return indices if is_rising else indices[::-1]


class SetClass(Transform):
    """Makes the column at `index` the class, or none."""

    index: int | None

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with that class."""
        return data.with_target(self.index)


@register
class ClassAssigner(Filter):
    """Chooses the class for the filters that follow it in a MultiFilter."""

    weka_name = WEKA_PACKAGE + "ClassAssigner"
    example = "-C class"

    column: str = option(
        "-C", "The column to make the class, or 0 for no class.", default="last", metavar="COLUMN"
    )

    def fit(self, data: Dataset) -> SetClass:
        """Return the transform that sets the class."""
        return SetClass(index=None if self.column == "0" else one_column(data, self.column))
