"""Immutable records: what models are made of, and what model files store."""

import dataclasses
from typing import ClassVar, dataclass_transform


@dataclass_transform(frozen_default=True, kw_only_default=True, eq_default=False)
class Record:
    """A subclass declares typed fields and becomes a frozen, keyword-only dataclass."""

    defined: ClassVar[dict[str, list[type["Record"]]]] = {}
    """Subclasses by name. A model file can bring only these to life."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True, kw_only=True, eq=False)(cls)
        Record.defined.setdefault(cls.__name__, []).append(cls)


def fields_of(record: Record) -> dict[str, object]:
    fields = dataclasses.fields(record)  # type: ignore[arg-type]
    return {field.name: getattr(record, field.name) for field in fields}
