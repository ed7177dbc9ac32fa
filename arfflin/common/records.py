"""Immutable records: what models are made of, and what model files store."""

import dataclasses
from collections.abc import Container, Mapping
from typing import Any, ClassVar, NamedTuple, Self, dataclass_transform

from arfflin.common.immutable import Immutable, as_dataclass


class StoredNames(NamedTuple):
    """What a model file calls a record's class, and those of its fields that have other names."""

    type_name: str
    fields: Mapping[str, str]


_CLASSES: dict[str, list[type["Record"]]] = {}


@dataclass_transform(
    frozen_default=True,
    kw_only_default=True,
    eq_default=False,
    field_specifiers=(dataclasses.field,),
)
class Record(Immutable):
    """A subclass declares typed fields and becomes a frozen, keyword-only dataclass.

    A model file uses the names of the class and its fields. To rename one and still read old files,
    give the stored name: `class New(Record, stored_as="Old", stored_fields={"new": "old"})`.
    """

    _stored_names: ClassVar[StoredNames] = StoredNames("", {})

    def __init_subclass__(
        cls, stored_as: str = "", stored_fields: Mapping[str, str] = {}, **others: Any
    ) -> None:
        super().__init_subclass__(**others)
        as_dataclass(cls, eq=False)
        prefix = "arfflin." if cls.__module__.startswith("arfflin.") else ""
        name = prefix + (stored_as or cls.__name__)
        cls._stored_names = StoredNames(name, {**cls._stored_names.fields, **stored_fields})
        _CLASSES.setdefault(name, []).append(cls)

    def changed(self, **fields: Any) -> Self:
        """Return a copy with other values in some fields."""
        values = fields_of(self) | fields
        # What `__post_init__` derives from the other fields is to follow them.
        return _rebuilt(type(self), values, rederived=values.keys() - fields.keys())

    def to_stored(self) -> dict[str, Any]:
        """Return the fields to store. Override it and `from_stored` for a field of foreign type."""
        return fields_of(self)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build a record from what `to_stored` gave."""
        return _rebuilt(cls, fields)


def _rebuilt(kind: Any, values: dict[str, Any], rederived: Container[str] = ()) -> Any:
    """Return a record with these values, also in the fields that its constructor does not take.

    Where the constructor itself sets a field that is named in `rederived`, that value stays.
    """
    fields, code = dataclasses.fields(kind), kind.__init__.__code__
    names = {field.name for field in fields}
    parameters = code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]
    if not set(parameters) <= names | values.keys():
        # No record keeps the value of an InitVar, so the constructor cannot run again.
        if values.keys() - names or any(f.init and f.name not in values for f in fields):
            raise TypeError(f"{kind.__name__} has other fields than {', '.join(values)}")
        record = object.__new__(kind)
        vars(record).update(values)
        return record
    derived = {field.name for field in fields if not field.init}
    record = kind(**{name: value for name, value in values.items() if name not in derived})
    for name in derived & values.keys():
        if name not in rederived or name not in vars(record):
            object.__setattr__(record, name, values[name])
    return record


def fields_of(record: Record) -> dict[str, Any]:
    """Return the values of a record's fields, by name, without any that was never set."""
    fields = dataclasses.fields(record)  # type: ignore[arg-type]
    return {
        field.name: getattr(record, field.name) for field in fields if hasattr(record, field.name)
    }


def stored_names(kind: type[Record]) -> StoredNames:
    """Return the names that a model file has for a class of records."""
    return kind._stored_names


def record_classes() -> Mapping[str, list[type[Record]]]:
    """Return the classes defined so far, by stored name. A model file can build only these."""
    return _CLASSES
