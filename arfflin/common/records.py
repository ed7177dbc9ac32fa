"""Immutable records: what models are made of, and what model files store."""

import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from arfflin.common.frozen import make_frozen


class StoredNames(NamedTuple):
    """What a model file calls a record's class, and those of its fields that have other names."""

    type_name: str
    fields: Mapping[str, str]


_CLASSES: dict[str, list[type["Record"]]] = {}


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Record:
    """A subclass declares typed fields and becomes a frozen, keyword-only dataclass.

    A model file uses the names of the class and its fields. To rename one and still read old files,
    give the stored name: `class New(Record, stored_as="Old", stored_fields={"new": "old"})`.
    """

    _stored_names: ClassVar[StoredNames] = StoredNames("", {})

    def __init_subclass__(cls, stored_as: str = "", stored_fields: Mapping[str, str] = {}) -> None:
        make_frozen(cls, eq=False)
        prefix = "arfflin." if cls.__module__.startswith("arfflin.") else ""
        name = prefix + (stored_as or cls.__name__)
        cls._stored_names = StoredNames(name, {**cls._stored_names.fields, **stored_fields})
        _CLASSES.setdefault(name, []).append(cls)

    def changed(self, **fields: Any) -> Self:
        """Return a copy with other values in some fields."""
        return type(self)(**fields_of(self) | fields)

    def to_stored(self) -> dict[str, Any]:
        """Return the fields to store. Override it and `from_stored` for a field of foreign type."""
        return fields_of(self)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build a record from what `to_stored` gave."""
        return cls(**fields)


def fields_of(record: Record) -> dict[str, Any]:
    """Return the values of a record's fields, by name."""
    fields = dataclasses.fields(record)  # type: ignore[arg-type]
    return {field.name: getattr(record, field.name) for field in fields}


def stored_names(kind: type[Record]) -> StoredNames:
    """Return the names that a model file has for a class of records."""
    return kind._stored_names


def record_classes() -> Mapping[str, list[type[Record]]]:
    """Return the classes defined so far, by stored name. A model file can build only these."""
    return _CLASSES
