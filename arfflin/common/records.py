"""Immutable records: what models are made of, and what model files store."""

import dataclasses
from typing import Any, ClassVar, Self, dataclass_transform


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Record:
    """A subclass declares typed fields and becomes a frozen, keyword-only dataclass."""

    defined: ClassVar[dict[str, list[type["Record"]]]] = {}
    """Subclasses by name. A model file can bring only these to life."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True, eq=False)(cls)
        Record.defined.setdefault(cls.__name__, []).append(cls)

    def changed(self, **fields: Any) -> Self:
        """A copy with other values in some fields."""
        return type(self)(**fields_of(self) | fields)

    def to_stored(self) -> dict[str, Any]:
        """What a model file holds. Override it and `from_stored` for a field of foreign type."""
        return fields_of(self)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields)


def fields_of(record: Record) -> dict[str, Any]:
    fields = dataclasses.fields(record)  # type: ignore[arg-type]
    return {field.name: getattr(record, field.name) for field in fields}
