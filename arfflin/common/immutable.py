"""Making each subclass of `Record` and `Options` a frozen dataclass, decorated or not."""

import dataclasses
import inspect
import sys
from typing import Any, NoReturn


class Immutable:
    """Refuses every change to an instance, on behalf of the dataclasses that derive from it."""

    def __setattr__(self, name: str, value: Any) -> NoReturn:
        raise dataclasses.FrozenInstanceError(f"cannot assign to field {name!r}")

    def __delattr__(self, name: str) -> NoReturn:
        raise dataclasses.FrozenInstanceError(f"cannot delete field {name!r}")


def as_dataclass(cls: Any, *, eq: bool) -> None:
    """Make `cls` a frozen, keyword-only dataclass, which its author may still decorate as one."""
    declared = {k: v for k, v in vars(cls).items() if isinstance(v, dataclasses.Field)}
    dataclasses.dataclass(frozen=True, kw_only=True, eq=eq)(cls)
    # A decorator would refuse to replace these two, and would not find what `field()` declared.
    del cls.__setattr__, cls.__delattr__
    for name, field in declared.items():
        setattr(cls, name, _Default(field, cls))


class _Default:
    """A field's default as a class attribute, which shows the whole field to a later decorator."""

    def __init__(self, field: dataclasses.Field[Any], owner: Any) -> None:
        self._field, self._owner, self._parameters = field, owner, owner.__dataclass_params__

    def __get__(self, instance: object, cls: Any) -> Any:
        # The decorator sets its own parameters before it reads the fields.
        if cls is self._owner and cls.__dataclass_params__ is not self._parameters:
            return self._field
        if is_missing(self._field.default):
            raise AttributeError(f"{cls.__name__}.{self._field.name} has no value")
        return self._field.default


def is_missing(default: object) -> bool:
    """Tell whether a field lacks this default, even in a class that was pickled for a worker."""
    return type(default) is type(dataclasses.MISSING)


def own_fields(cls: type) -> list[str]:
    """Return the names of the fields that the body of a class declares."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        # An annotation may name a class that does not exist yet, such as this one.
        annotations = inspect.get_annotations(cls, format=Format.FORWARDREF)
    else:
        annotations = inspect.get_annotations(cls)
    return [name for name, hint in annotations.items() if "ClassVar" not in str(hint)]
