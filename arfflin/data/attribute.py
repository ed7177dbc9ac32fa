"""What a column is, and how users name one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, integer_codes
from arfflin.common.errors import DataError, UsageError, did_you_mean, quote, quote_list
from arfflin.data.spelling import Spelling

ISO_DATE_TIME = "yyyy-MM-dd'T'HH:mm:ss"

Pools = Mapping[str, Sequence[Any]]
"""The strings or nested tables that a column's codes index, by the column's name."""


class Kind(StrEnum):
    """The type of an attribute, as ARFF names it."""

    NUMERIC = "numeric"
    NOMINAL = "nominal"
    STRING = "string"
    DATE = "date"
    RELATIONAL = "relational"


# Wide data asks for the kind of each of many attributes, and an enumeration is slow to answer.
_NUMBERS = frozenset({Kind.NUMERIC, Kind.DATE})
_POOLED = frozenset({Kind.STRING, Kind.RELATIONAL})
_NOMINAL, _DATE = Kind.NOMINAL, Kind.DATE
_KIND_TEXTS = {kind: repr(kind) for kind in Kind}


@dataclass(frozen=True, slots=True, repr=False)
class Attribute:
    """The description of one column: its name, its type and, if it is nominal, its labels."""

    name: str
    kind: Kind = Kind.NUMERIC
    labels: tuple[str, ...] = ()
    date_format: str | None = None
    """The Java pattern of a date attribute."""
    weight: float = 1.0
    children: tuple["Attribute", ...] = ()
    """The columns inside a relational attribute."""
    unit: str = field(default="", compare=False)
    """What stood beside each number in a table, such as kg or %."""
    spelling: Spelling = field(default=Spelling(), compare=False)
    positive: str | None = field(default=None, compare=False)
    """Of a class, the label that recall, curves and odds refer to, if it has been chosen."""

    def __post_init__(self) -> None:
        if type(self.kind) is not Kind:
            object.__setattr__(self, "kind", Kind(self.kind))
        if type(self.labels) is not tuple:
            object.__setattr__(self, "labels", tuple(self.labels))
        if self.kind is _DATE and self.date_format is None:
            object.__setattr__(self, "date_format", ISO_DATE_TIME)

    def __repr__(self) -> str:
        # A dataset's hash covers this text, and model files and journals hold such hashes.
        return (
            f"Attribute(name={self.name!r}, kind={_KIND_TEXTS[self.kind]}, labels={self.labels!r}, "
            f"date_format={self.date_format!r}, weight={self.weight!r}, children={self.children!r})"
        )

    @property
    def is_number(self) -> bool:
        """Whether the attribute is numeric or a date, which counts milliseconds since 1970."""
        return self.kind in _NUMBERS

    @property
    def is_nominal(self) -> bool:
        """Whether each value is one of `labels`."""
        return self.kind is _NOMINAL

    @property
    def positive_index(self) -> int:
        """The index of the positive label, which by default is the first."""
        return self.labels.index(self.positive) if self.positive in self.labels else 0

    def label_index(self, label: Any, flag: str) -> int:
        """Return the index of the label after `flag`. Python and TOML may give it as 1 or True."""
        text = str(label)
        for spelt in (text, text.removesuffix(".0"), text.lower(), text.upper()):
            if spelt in self.labels:
                return self.labels.index(spelt)
        remedy = did_you_mean(text, self.labels, f"its labels are {quote_list(self.labels)}")
        raise UsageError(f"{flag}: the class {quote(self.name)} has no label {quote(text)}{remedy}")

    @property
    def as_read(self) -> "Attribute":
        """The column that a file has for it, which differs if it is a derived class."""
        return self.spelling.condition.original if self.spelling.condition else self

    @property
    def title(self) -> str:
        """Its name, or for a class that a formula's condition made, that condition."""
        return self.spelling.condition.test.text if self.spelling.condition else self.name

    @property
    def is_pooled(self) -> bool:
        """Whether the values are strings or nested tables, which are kept in `Dataset.pools`."""
        return self.kind in _POOLED


def categories(attribute: Attribute, pools: Pools) -> Sequence[Any]:
    """Return what a column's codes index: its labels, or its pool of strings or nested tables."""
    return pools[attribute.name] if attribute.is_pooled else attribute.labels


def decode(codes: Floats, values: Sequence[Any]) -> NDArray[np.object_]:
    """Return `values[codes]` as an object array of shape (rows,), with None for missing."""
    return np.fromiter([*values, None], dtype=object, count=len(values) + 1)[integer_codes(codes)]


def find_column(names: Sequence[str], wanted: str, source: str = "") -> int:
    """Return the index in `names` of a column given by name, number from 1, `first` or `last`.

    If there is none, raise a DataError that names the file `source`.
    """
    if re.fullmatch("[0-9]{1,9}", wanted) and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    if wanted in ("first", "last") and names:
        return 0 if wanted == "first" else len(names) - 1
    if wanted in names:
        return names.index(wanted)
    matches = [index for index, name in enumerate(names) if name.casefold() == wanted.casefold()]
    if len(matches) == 1:
        return matches[0]
    remedy = f"give a number from 1 to {len(names)} or one of {quote_list(names)}"
    raise DataError(
        f"there is no attribute {quote(wanted)}{did_you_mean(wanted, names, remedy)}", source
    )


def find_columns(names: Sequence[str], wanted: str, source: str = "") -> list[int]:
    """Return the indices in `names` of a list such as `1,3-last,price`, in the order given."""
    if wanted in names and not wanted.isdigit():
        return [names.index(wanted)]
    indices: list[int] = []
    for part in filter(None, map(str.strip, wanted.split(","))):
        span = re.fullmatch(r"([0-9]+|first|last)-([0-9]+|first|last)", part)
        ends = [find_column(names, end, source) for end in (span.groups() if span else [part])]
        indices += range(min(ends), max(ends) + 1)
    return list(dict.fromkeys(indices))


def unique_name(name: str, taken: set[str]) -> str:
    """Return `name`, with a number appended if it is in `taken`, and add the result to `taken`."""
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}_{number}"
    taken.add(candidate)
    return candidate
