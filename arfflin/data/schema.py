"""Matching new data to the columns that a model was trained on. It happens only here."""

import unicodedata
from collections.abc import Callable, Collection, Container, Hashable, Sequence
from dataclasses import field, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, integer_codes
from arfflin.common.errors import (
    DataError,
    did_you_mean,
    note,
    pluralize,
    quote,
    quote_list,
)
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind, categories
from arfflin.data.dataset import Dataset
from arfflin.data.roles import Role, Roles
from arfflin.data.trained_rules import with_trained_rules
from arfflin.data.transform import Transform
from arfflin.data.units import in_unit


class Schema(Transform):
    """The attributes of a training set, and what each is for.

    Attributes:
        attributes: All its columns.
        target_index: The index of the class among them.
        unused: By name, the role of each column that no model reads. Other data need not have
            those, and their labels are not kept.
    """

    attributes: tuple[Attribute, ...]
    target_index: int | None
    unused: Roles = field(default_factory=dict)

    @classmethod
    def of(cls, data: Dataset, unused: Container[str] = ()) -> "Schema":
        """Return the schema of `data`, in which those of its `unused` columns are not read."""
        roles = {name: role for name, role in data.unused.items() if name in unused}
        attributes = data.attributes
        if roles:
            attributes = tuple(replace(a, labels=()) if a.name in roles else a for a in attributes)
        return cls(attributes=attributes, target_index=data.target_index, unused=roles)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> "Schema":
        """Build a schema whose roles are stored as their names."""
        fields["unused"] = {name: Role(role) for name, role in fields["unused"].items()}
        return cls(**fields)

    def text_columns(self) -> set[str]:
        """Return the names of the string attributes."""
        return {a.name for a in self.attributes if a.is_pooled and a.kind is Kind.STRING}

    def with_texts(self, names: Collection[str]) -> "Schema":
        """Return the schema in which the nominal attributes among `names` are strings."""
        if not names:
            return self
        attributes = tuple(
            Attribute(a.name, Kind.STRING, weight=a.weight, spelling=a.spelling)
            if a.name in names and a.is_nominal and a.name not in self.unused
            else a
            for a in self.attributes
        )
        return self.changed(attributes=attributes)

    @property
    def identifiers(self) -> tuple[str, ...]:
        """The names of the columns that were left out as identifiers, and not on request."""
        return tuple(name for name, role in self.unused.items() if role is Role.IDENTIFIER)

    @property
    def target(self) -> Attribute:
        """The class attribute."""
        assert self.target_index is not None
        return self.attributes[self.target_index]

    @property
    def predictors(self) -> tuple[Attribute, ...]:
        """The attributes other than the class and the unused ones."""
        return tuple(
            attribute
            for index, attribute in enumerate(self.attributes)
            if index != self.target_index and attribute.name not in self.unused
        )

    def apply(self, data: Dataset, with_class: bool = True, names_unseen: bool = True) -> Dataset:
        """Return `data` with exactly these attributes, matching columns and labels by name.

        The class becomes missing values if `data` lacks it, or if `with_class` is false and the
        attributes differ. An unused column stays as `data` has it. A label that the schema lacks
        becomes missing, and with `names_unseen` a note says so.
        """
        if self._matches(data):
            same_target = data.target_index == self.target_index
            return data if same_target else data.with_target(self.target_index)
        indices = match_texts([attribute.name for attribute in self.attributes], data.names)
        self._require_predictors(indices, data)
        if not with_class and self.target_index is not None:
            indices[self.target_index] = None
        pairs = zip(indices, self.attributes, strict=True)
        read = {i: a.spelling for i, a in pairs if i is not None and a.name not in self.unused}
        data = with_trained_rules(data, read)
        pools: dict[str, Sequence[Any]] = {}
        changes, attributes = {}, list(self.attributes)
        for position, (wanted, index) in enumerate(zip(self.attributes, indices, strict=True)):
            if index is None:
                changes[position] = np.full(len(data), np.nan)
                pools[wanted.name] = ()
            elif wanted.name in self.unused:
                attributes[position] = replace(data.attributes[index], name=wanted.name)
                pools[wanted.name] = data.pools.get(data.names[index], ())
            elif (column := _convert_column(data, index, wanted, pools)) is not None:
                changes[position] = column
                if names_unseen and wanted.is_nominal:
                    _note_unseen(data, index, column)
        return replace(
            data.select([index or 0 for index in indices], changes),
            attributes=tuple(attributes),
            target_index=self.target_index,
            pools=pools,
        )

    def _matches(self, data: Dataset) -> bool:
        if data.attributes is self.attributes:
            return True
        return len(data.attributes) == len(self.attributes) and all(
            given is wanted
            or (given.name == wanted.name and wanted.name in self.unused)
            or (
                given == wanted
                and given.unit == wanted.unit
                and given.spelling.follows(wanted.spelling)
            )
            for given, wanted in zip(data.attributes, self.attributes, strict=True)
        )

    def _require_predictors(self, indices: list[int | None], data: Dataset) -> None:
        absent = [
            attribute.name
            for position, attribute in enumerate(self.attributes)
            if indices[position] is None
            and position != self.target_index
            and attribute.name not in self.unused
        ]
        if absent:
            unused = [data.names[index] for index in set(range(len(data.names))) - set(indices)]
            remedy = did_you_mean(absent[0], unused, "add or rename the column")
            raise DataError(
                f"the model was trained with {quote_list(absent)}, which this data lacks{remedy}",
                data.source,
            )


def match_texts(wanted: Sequence[str], available: Sequence[str]) -> list[int | None]:
    """Return the index in `available` of each wanted name or label, or None if it has no match.

    An exact match comes first, and then a unique one that ignores case, outer spaces and quotes.
    """
    exact = {text: index for index, text in enumerate(available)}
    if all(text in exact for text in wanted):
        return [exact[text] for text in wanted]
    loose = _index_by_key(available, _normalize)
    return [exact.get(text, loose.get(_normalize(text))) for text in wanted]


def _normalize(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().strip("'").casefold()


def _index_by_key(texts: Sequence[str], key: Callable[[str], Hashable]) -> dict[Any, int | None]:
    indices: dict[Any, int | None] = {}
    for index, text in enumerate(texts):
        indices[key(text)] = None if key(text) in indices else index
    return indices


def to_number(text: str) -> float | None:
    """Return `text` as a float, or None if it is not a number."""
    try:
        return float(text)
    except ValueError:
        return None


def _convert_column(
    data: Dataset, index: int, wanted: Attribute, pools: dict[str, Sequence[Any]]
) -> Floats | None:
    """Return the column at `index` coded as `wanted`, or None if it needs no change."""
    given = data.attributes[index]
    texts = categories(given, data.pools)
    has_texts = given.kind in (Kind.NOMINAL, Kind.STRING)
    if wanted.is_pooled:
        pools[wanted.name] = texts
    if given.unit != wanted.unit and given.is_number and wanted.is_number:
        if given.kind is wanted.kind:
            return in_unit(data.column(index), given, wanted, data.source)
    elif (given.kind, given.labels) == (wanted.kind, wanted.labels):
        return None
    column = data.column(index)
    if wanted.is_nominal and given.spelling.missing_mark in wanted.labels:
        column, texts = np.nan_to_num(column, nan=len(texts)), [*texts, given.spelling.missing_mark]
    if np.isnan(column).all() or (wanted.kind is Kind.STRING and has_texts):
        return column
    if wanted.is_nominal and (
        given.kind is Kind.NUMERIC or (given.is_number and wanted.spelling.label_values)
    ):
        numbers, codes = np.unique(column, return_inverse=True)
        texts = [format_shortest(number) for number in numbers.tolist()]
        return _as_labels(np.where(np.isnan(column), np.nan, codes), texts, wanted)
    if wanted.is_nominal and has_texts:
        return _as_labels(column, texts, wanted)
    if wanted.kind is Kind.NUMERIC and has_texts:
        return as_numbers(column, texts, wanted, data.source)
    raise DataError(
        f"it is {given.kind} here but {wanted.kind} in the training data; declare both alike",
        data.source,
        attribute=given.name,
    )


def recode(codes: Floats, table: Sequence[float | None]) -> Floats:
    """Return `table[codes]`, of shape (rows,). A missing code, or an entry of None, gives NaN."""
    return np.array([*table, None], dtype=float)[integer_codes(codes)]


def _as_labels(codes: Floats, texts: Sequence[str], wanted: Attribute) -> Floats:
    by_value = _index_by_key(wanted.labels, to_number)
    by_value |= {value: index for index, value in enumerate(wanted.spelling.label_values)}
    by_value[None] = None
    table = [
        by_value.get(to_number(text)) if index is None else index
        for text, index in zip(texts, match_texts(texts, wanted.labels), strict=True)
    ]
    return recode(codes, table)


def _note_unseen(data: Dataset, index: int, matched: Floats) -> None:
    """Name the values of the column at `index` that are missing once it is `matched` to labels."""
    given = data.column(index)
    if not len(lost := given[np.isnan(matched) & ~np.isnan(given)]):
        return
    texts = categories(data.attributes[index], data.pools)
    found = (texts[int(v)] if texts else format_shortest(v) for v in np.unique(lost).tolist())
    note(
        f"{data.source or 'the data'}: {quote(data.names[index])} has labels unseen in training "
        f"({quote_list(list(dict.fromkeys(found)))}); they count as missing in "
        f"{pluralize(len(lost), 'row')}"
    )


def as_numbers(codes: Floats, texts: Sequence[str], wanted: Attribute, source: str) -> Floats:
    """Return `texts[codes]` as floats, of shape (rows,), or raise a DataError for other text."""
    column = recode(codes, [to_number(text) for text in texts])
    unmatched = np.isnan(column) & ~np.isnan(codes)
    if unmatched.any():
        row = int(unmatched.argmax())
        cause = f"row {row + 1} holds {quote(texts[int(codes[row])])}, which is not a number"
        raise DataError(cause + "; correct the cell", source, attribute=wanted.name)
    return column


def require_class_column(schema: Schema, test: Dataset) -> None:
    """Raise a DataError unless `test` has a column for the class of `schema`."""
    if match_texts([schema.target.name], test.names) == [None]:
        raise DataError(
            f"there is no class column {quote(schema.target.name)} to test against; "
            "`arfflin predict` needs none",
            test.source,
        )
