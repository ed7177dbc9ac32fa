"""Frozen, keyword-only dataclasses that share their methods.

`dataclasses` compiles six methods for each class, and a command defines dozens of records and sets
of options, so that this took a tenth of a small run. Here it only collects the fields.
"""

import dataclasses
import inspect
import reprlib
from dataclasses import MISSING, Field, FrozenInstanceError
from typing import Any, NamedTuple


class _Fields(NamedTuple):
    """A class's fields, arranged for making an instance quickly."""

    keywords: frozenset[str]
    required: frozenset[str]
    defaults: dict[str, Any]
    factories: dict[str, Any]


def make_frozen(cls: Any, *, eq: bool) -> None:
    """Do what `dataclass(frozen=True, kw_only=True, eq=eq)` does to `cls`."""
    methods: dict[str, Any] = {"__init__": _init, "__repr__": _repr, "__signature__": _Signature()}
    if eq:
        methods["__eq__"] = _eq
        if vars(cls).get("__hash__") is None:
            cls.__hash__ = _hash
    # A mixin may be an ordinary frozen dataclass, and then its subclasses must be so too.
    parameters = (getattr(base, "__dataclass_params__", None) for base in cls.__mro__)
    is_frozen = any(found and found.frozen for found in parameters)
    if not is_frozen:
        methods |= {"__setattr__": _refuse_change, "__delattr__": _refuse_change}
    for name, method in methods.items():
        if name not in vars(cls):
            setattr(cls, name, method)
    dataclasses.dataclass(init=False, repr=False, eq=False, frozen=is_frozen, kw_only=True)(cls)
    fields = dataclasses.fields(cls)
    defaults = {f.name: f.default for f in fields if f.default is not MISSING}
    factories = {f.name: f.default_factory for f in fields if f.default_factory is not MISSING}
    keywords = frozenset(field.name for field in fields if field.init)
    cls.__frozen_fields__ = _Fields(
        keywords, keywords.difference(defaults, factories), defaults, factories
    )


def _init(self: Any, /, **values: Any) -> None:
    keywords, required, defaults, factories = self.__frozen_fields__
    if not required <= values.keys() <= keywords:
        unknown = values.keys() - keywords
        fault = "got an unexpected" if unknown else "lacks the required"
        name = min(unknown or required.difference(values))
        raise TypeError(f"{type(self).__qualname__}() {fault} keyword argument {name!r}")
    vars(self).update(defaults, **values)
    for name, factory in factories.items():
        if name not in values:
            vars(self)[name] = factory()
    if hasattr(self, "__post_init__"):
        self.__post_init__()


@reprlib.recursive_repr()
def _repr(self: Any) -> str:
    shown = (f"{f.name}={getattr(self, f.name)!r}" for f in dataclasses.fields(self) if f.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _compared(self: Any) -> tuple[Any, ...]:
    return tuple(getattr(self, field.name) for field in dataclasses.fields(self) if field.compare)


def _eq(self: Any, other: object) -> Any:
    return _compared(self) == _compared(other) if type(other) is type(self) else NotImplemented


def _hash(self: Any) -> int:
    fields = dataclasses.fields(self)
    return hash(
        tuple(getattr(self, f.name) for f in fields if (f.compare if f.hash is None else f.hash))
    )


def _refuse_change(self: Any, name: str, value: Any = MISSING) -> None:
    raise FrozenInstanceError(
        f"cannot {'delete' if value is MISSING else 'assign to'} field {name!r}"
    )


class _Signature:
    """Shows a class's fields as the keywords of its constructor, to `help` and to notebooks."""

    def __get__(self, instance: object, cls: Any) -> inspect.Signature | None:
        if instance is not None or cls.__init__ is not _init:
            return None
        return inspect.Signature([_parameter(f) for f in dataclasses.fields(cls) if f.init])


def _parameter(field: Field[Any]) -> inspect.Parameter:
    default = field.default if field.default_factory is MISSING else ...
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=inspect.Parameter.empty if default is MISSING else default,
        annotation=field.type,
    )
