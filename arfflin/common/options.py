"""Typed options: one field gives the flags, the help, the validation and the keyword."""

import dataclasses
import enum
import functools
import os
import types
import typing
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self, dataclass_transform

import msgspec
import numpy as np

from arfflin.common.errors import UsageError, did_you_mean
from arfflin.common.immutable import Immutable, as_dataclass, is_missing, own_fields
from arfflin.common.input_files import NamesFiles, declare_inputs, guarding_files

_KIND_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


def option(
    flags: str,
    help: str,
    *,
    default: Any = dataclasses.MISSING,
    minimum: float | None = None,
    maximum: float | None = None,
    metavar: str | None = None,
    weka_default: Any = None,
    collects: bool = False,
) -> Any:
    """Declare an option. `flags` are its flags besides `--field-name`, apart by spaces.

    Where the default is None because the data decides, `weka_default` is the value that stands in
    Weka's spelling of the options. An option of type `tuple[str, ...]` that `collects` receives all
    unknown keywords and long flags, as NAME=VALUE.
    """
    metadata: dict[str, Any] = {
        "flags": flags,
        "help": help,
        "bounds": (minimum, maximum),
        "metavar": metavar,
    }
    metadata |= {"weka_default": weka_default, "collects": collects}
    return dataclasses.field(default=default, metadata=metadata)


@dataclasses.dataclass(frozen=True)
class Option:
    """What is known about one field of an `Options` class."""

    name: str
    hint: Any
    default: Any
    declared_flags: tuple[str, ...]
    help: str
    bounds: tuple[float | None, float | None]
    metavar: str | None
    weka_default: Any
    collects: bool

    @functools.cached_property
    def long_flag(self) -> str:
        return ("--no-" if self.default is True else "--") + self.name.replace("_", "-")

    @functools.cached_property
    def flags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.declared_flags, self.long_flag)))

    @functools.cached_property
    def required(self) -> bool:
        return is_missing(self.default)

    @functools.cached_property
    def is_switch(self) -> bool:
        return self.hint is bool

    @functools.cached_property
    def repeats(self) -> bool:
        return typing.get_origin(_plain(self.hint)) in (tuple, list)

    @functools.cached_property
    def item_type(self) -> Any:
        """The type of one value, without `| None` and without the tuple around it."""
        hint = _plain(self.hint)
        return _plain(typing.get_args(hint)[0]) if self.repeats else hint

    @functools.cached_property
    def nests(self) -> bool:
        """Whether a value is itself a set of options, such as the learner after `-W`."""
        return isinstance(self.item_type, type) and issubclass(self.item_type, Options)

    @functools.cached_property
    def choices(self) -> tuple[Any, ...]:
        if isinstance(self.item_type, enum.EnumType):
            return tuple(member.value for member in self.item_type)  # type: ignore[var-annotated]
        is_literal = typing.get_origin(self.item_type) is Literal
        return typing.get_args(self.item_type) if is_literal else ()

    @functools.cached_property
    def names_files(self) -> NamesFiles | None:
        """The mark of its type, if that says that the option leads to input files."""
        return _file_mark(self.hint)

    def checked(self, value: Any) -> Any:
        """`value` as the declared type. Text, as a command line gives it, is parsed."""
        if value is None and self.default is None:
            return None
        if value is self.default and not self.nests:
            return self._checked_default
        return self._converted(value)

    @functools.cached_property
    def _checked_default(self) -> Any:
        return self._converted(self.default)

    def _converted(self, value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if not self.repeats:
            return self._checked_item(value, self.hint)
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(self._checked_item(item, self.item_type) for item in items)

    def _checked_item(self, value: Any, hint: Any) -> Any:
        if self.nests:
            return self.item_type.from_spec(value)
        if hint is Any:
            return value
        if self.names_files and isinstance(value, os.PathLike):
            value = os.fspath(value)
        try:
            if self.item_type is float and isinstance(value, str):
                value = float(value)  # msgspec knows only JSON's spellings, so not .5 or +1.
            checked = msgspec.convert(value, hint, strict=False)
        except ValueError as error:
            raise self._refusal(value, str(error)) from None
        low, high = self.bounds
        if isinstance(checked, float) and not np.isfinite(checked):
            raise self._refusal(value)
        if (low is not None and checked < low) or (high is not None and checked > high):
            raise self._refusal(value)
        return checked

    def _refusal(self, value: Any, detail: str = "") -> UsageError:
        subject = f"{self.name} ({self.flags[0]})"
        if self.choices:
            wanted = "one of " + ", ".join(map(str, self.choices))
        elif self.item_type in _KIND_NAMES and typing.get_origin(self.hint) is not Annotated:
            wanted = _KIND_NAMES[self.item_type] + _range_text(*self.bounds)
        else:
            return UsageError(f"{subject} cannot be {value!r}: {detail or 'out of range'}")
        return UsageError(f"{subject} must be {wanted}, not {value!r}")


def _plain(hint: Any) -> Any:
    if typing.get_origin(hint) is Annotated:
        return _plain(typing.get_args(hint)[0])
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        members = [member for member in typing.get_args(hint) if member is not type(None)]
        if len(members) == 1:
            return _plain(members[0])
    return hint


def _file_mark(hint: Any) -> NamesFiles | None:
    if isinstance(hint, NamesFiles):
        return hint
    return next(filter(None, map(_file_mark, typing.get_args(hint))), None)


def _range_text(low: float | None, high: float | None) -> str:
    if low is not None and high is not None:
        return f" from {low} to {high}"
    if low is not None:
        return f" of at least {low}"
    return "" if high is None else f" of at most {high}"


@dataclass_transform(
    frozen_default=True, kw_only_default=True, field_specifiers=(option, dataclasses.field)
)
class Options(Immutable):
    """An immutable set of options, validated when it is made."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # A class that adds no option can use its parent's fields.
        if own_fields(cls) or cls.__bases__ == (Options,) or len(cls.__bases__) > 1:
            as_dataclass(cls, eq=True)

    def __post_init__(self) -> None:
        for spec in options_of(type(self)):
            object.__setattr__(self, spec.name, spec.checked(getattr(self, spec.name)))
        self.validate()
        declare_inputs(input_files(self))

    def validate(self) -> None:
        """Raise `UsageError` for a combination of options that makes no sense."""

    @classmethod
    def create(cls, values: Mapping[str, Any]) -> Self:
        """Like the constructor, with a clear message for an unknown or absent option.

        A keyword may also be spelt as its flag is: `no_header=True` is `header=False`.
        """
        specs = {spec.name: spec for spec in options_of(cls)}
        values = dict(_by_field_name(specs, name, value) for name, value in values.items())
        for spec in specs.values():
            if spec.collects:
                values[spec.name] = _collected(spec, specs, values)
        for name in sorted(values.keys() - specs.keys()):
            known = f"it has {', '.join(specs) or 'none'}"
            known += ", and base.NAME is an option of the learner after -W" * ("base" in specs)
            raise UsageError(
                f"{cls.__name__} has no option {name!r}{did_you_mean(name, specs, known)}"
            )
        for spec in specs.values():
            if spec.required and spec.name not in values:
                raise UsageError(f"{_subject(cls)} needs {spec.flags[0]}: {spec.help}")
        return cls(**values)

    @classmethod
    def from_spec(cls, spec: Any) -> Self:
        """What a user gave as the value of an option of this type, made into an instance."""
        return spec if isinstance(spec, cls) else cls.create(spec)

    @classmethod
    def _options_by_flag(cls) -> dict[str, Option]:
        """Return the option that each flag sets."""
        return {flag: spec for spec in options_of(cls) for flag in spec.flags}

    def option_values(self) -> dict[str, Any]:
        return {spec.name: getattr(self, spec.name) for spec in options_of(type(self))}

    def with_options(self, **changes: Any) -> Self:
        return self.create(self.option_values() | changes)


def _by_field_name(specs: Mapping[str, Option], name: str, value: Any) -> tuple[str, Any]:
    flag = "--" + name.replace("_", "-")
    spec = None if name in specs else next((s for s in specs.values() if flag in s.flags), None)
    if spec is None:
        return name, value
    return spec.name, not spec.checked(value) if spec.default is True else value


def _collected(spec: Option, known: Container[str], values: dict[str, Any]) -> list[str]:
    """Move unknown keywords out of `values`. Of two values for one name, the later holds."""
    texts = list(spec.checked(values.get(spec.name, ())))
    for name in [name for name in values if name not in known]:
        value = values.pop(name)
        texts.append(f"{name}={value.tolist() if hasattr(value, 'tolist') else value}")
    return list({text.partition("=")[0]: text for text in texts}.values())


def input_files(options: Options) -> Iterator[str]:
    """Yield the paths of the input files that `options` name, and those of any nested options."""
    for spec in options_of(type(options)):
        for item in filter(None, _leads(spec, options)):
            if isinstance(item, Options):
                yield from input_files(item)
            else:
                yield os.path.expanduser(item)  # noqa: PTH111  It never raises.


def _leads(spec: Option, options: Options) -> Iterable[Any]:
    """Return the paths, and the further sets of options, to which one option leads."""
    if spec.names_files and spec.names_files.find:
        # A part that reads its file when it is built, as costs do, declares it only then.
        with guarding_files() as declared:
            found = list(spec.names_files.find(options))
        return [*found, *declared]
    if not (spec.names_files or spec.nests):
        return []
    value = getattr(options, spec.name)
    return value if isinstance(value, tuple) else [value]


def options_of(cls: type[Options]) -> tuple[Option, ...]:
    """Return the options that a learner, filter or other class of options declares, in order."""
    return _declared_options(typing.cast(Any, cls))


@functools.cache
def _declared_options(cls: Any) -> tuple[Option, ...]:
    fields = [field for field in dataclasses.fields(cls) if field.init]
    hints = typing.get_type_hints(cls, include_extras=True) if fields else {}
    return tuple(
        Option(
            name=field.name,
            hint=hints[field.name],
            default=field.default_factory() if callable(field.default_factory) else field.default,
            declared_flags=tuple(field.metadata.get("flags", "").split()),
            help=field.metadata.get("help", ""),
            bounds=field.metadata.get("bounds", (None, None)),
            metavar=field.metadata.get("metavar"),
            weka_default=field.metadata.get("weka_default"),
            collects=field.metadata.get("collects", False),
        )
        for field in fields
    )


def _subject(cls: type) -> str:
    return "the command" if cls.__name__.endswith("Options") else cls.__name__
