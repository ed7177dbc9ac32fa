"""What all plugins share: a name, options, and Weka's way of writing both on a command line."""

import json
import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, ClassVar, Self, TypeVar, cast

from arfflin.common.errors import PluginError, UsageError, did_you_mean, keeping_flags
from arfflin.common.flags import format_option, split_words, take_flags
from arfflin.common.immutable import own_fields
from arfflin.common.options import Option, Options, option, options_of
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.weka_flags import UNSUPPORTED_FLAGS, without_harmless
from arfflin.registry.lookup import Registry

C = TypeVar("C", bound="Component")

SHARED_SWITCHES = ("as_weka", "keep_identifiers")
"""Options that hold for a component together with all the learners and filters inside it."""
_SHARED_FLAGS = {"--" + name.replace("_", "-"): name for name in SHARED_SWITCHES}


def as_weka_option() -> bool:
    """Declare the option that learners and filters both have."""
    return option(
        "", "Give Weka's result, even where arfflin's default result is better.", default=False
    )


class Component(Options):
    """An immutable recipe that a registry knows by its class's name."""

    registry: ClassVar[Registry[Any]]
    """All classes of this kind, by name."""
    weka_name: ClassVar[str] = ""
    """The full name of the Weka class that this one matches, if there is one."""
    ignored_flags: ClassVar[Mapping[str, int]] = {}
    """Flags of that class that cannot change a result here, with how many values each takes."""
    unsupported_flags: ClassVar[Mapping[str, str]] = {}
    """Its flags that are lacking here, with what each is for."""
    grouping_flags: ClassVar[Sequence[str]] = ()
    """Flags after whose value Weka writes `--`, though the options that follow are this class's."""
    example: ClassVar[str] = ""
    """Flags for checks to use, if its defaults do not run on made-up data."""
    exemptions: ClassVar[Mapping[str, str]] = {}
    """The checks of `check_learner` that its method cannot pass, each with the reason."""

    def __init_subclass__(cls) -> None:
        for name in own_fields(cls):
            for base in cls.__bases__:
                if hasattr(base, name) and name not in getattr(base, "__dataclass_fields__", ()):
                    cause = f"{cls.__name__}.{name} hides {base.__name__}.{name}"
                    raise PluginError(f"{cause}; give the option another name")
        super().__init_subclass__()

    def __post_init__(self) -> None:
        with plugin_errors(f"{type(self).__name__} failed to check its options"):
            super().__post_init__()
        if switches := _switched_on(self):
            for name, value in self.option_values().items():
                object.__setattr__(self, name, _with_switches(value, switches))

    @classmethod
    def from_spec(cls, spec: Any) -> Self:
        """Build from an instance, a class, `"Name -flag value"`, its words, or a dict.

        The dict has the key "name", whose value may hold flags, and options by keyword.
        """
        if isinstance(spec, cls):
            return spec
        if isinstance(spec, type) and issubclass(spec, cls):
            return spec.create({})
        values = dict(spec) if isinstance(spec, Mapping) else {"name": spec}
        name = values.pop("name", None)
        words = split_words(name) if isinstance(name, str) else name
        if not (isinstance(words, list) and all(isinstance(word, str) for word in words)):
            cause = f"{spec!r} is not a {cls.registry.noun}"
            raise UsageError(f"{cause}; give its name, with any options")
        shared, words = leading_shared(words)
        if not words:
            raise UsageError(f"the name of a {cls.registry.noun} is missing")
        name, *flags = cls.registry.expand(words)
        flags = [*shared, *flags]
        found: type[Self] = cls.registry.find(name)
        with keeping_flags(are_written=bool(flags)):
            return found.create(parse_flags(found, flags) | values)

    def idle_options(self) -> Collection[str]:
        """Return the options that the others leave without effect. Weka's texts omit them."""
        return ()

    def __str__(self) -> str:
        return _command_line(self, omit=())


def children(component: Component, kind: type[C]) -> list[C]:
    """Return the components of some kind that are values of the options of `component`."""
    values = [v if isinstance(v, tuple) else (v,) for v in component.option_values().values()]
    return [item for items in values for item in items if isinstance(item, kind)]


def nested(component: Component) -> list[Component]:
    """Return `component`, and then the components among its options at any depth."""
    inner = [part for child in children(component, Component) for part in nested(child)]
    return [component, *inner]


def inherited_option(component: Component, name: str) -> Any:
    """Return an option that all learners have, or None if this class declares its own so named."""
    if (value := getattr(component, name, None)) is None:
        return None
    return None if _is_redeclared(cast(type, type(component)), name) else value


@lru_cache(maxsize=256)  # Every fit asks several times.
def _is_redeclared(cls: type, name: str) -> bool:
    return sum(name in own_fields(kind) for kind in cls.__mro__) > 1


def with_option_at(component: C, path: str, value: Any) -> C:
    """Return a copy with one option changed. `base.ridge` is an option of the learner in `base`."""
    name, _, rest = path.partition(".")
    if not rest:
        return component.with_options(**{name: value})
    if not isinstance(inner := getattr(component, name, None), Component):
        raise UsageError(f"{type(component).__name__} has no learner in an option {name!r}")
    return component.with_options(**{name: with_option_at(inner, rest, value)})


def _switched_on(component: Component) -> frozenset[str]:
    return frozenset(name for name in SHARED_SWITCHES if getattr(component, name, False))


def _with_switches(value: Any, switches: Collection[str]) -> Any:
    """Return an option's value, with these switches on in each component that it holds."""
    if isinstance(value, tuple):
        return tuple(_with_switches(item, switches) for item in value)
    if not isinstance(value, Component):
        return value
    return value.with_options(**{name: True for name in switches if hasattr(value, name)})


def split_shared(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split a command line's words into the flags of `SHARED_SWITCHES` and the others."""
    shared = [word for word in words if word in _SHARED_FLAGS]
    return shared, [word for word in words if word not in shared]


def leading_shared(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Like `split_shared`, for only those at the start, which cannot be another flag's value."""
    shared = list(takewhile(_SHARED_FLAGS.__contains__, words))
    return shared, list(words[len(shared) :])


def parse_flags(kind: type[Component], words: Sequence[str]) -> dict[str, Any]:
    """Return the option values that `words` give to a class, as text by the options' names."""
    if kind.grouping_flags:
        words = [word for word in words if word != "--"]
    end = words.index("--") if "--" in words else len(words)
    shared, passed_on = leading_shared(words[end + 1 :])
    values, rest = take_flags(options_of(kind), [*shared, *words[:end]])
    _refuse_unknown(kind, _take_parameters(kind, rest, values))
    if passed_on:
        inner = _inner_option(kind)
        if inner and isinstance(inner.default, str):
            values.setdefault(inner.name, inner.default)
        if inner is None or inner.name not in values:
            raise UsageError(
                f"the options after -- are for the learner after -W, and {kind.__name__} "
                + ("takes none" if inner is None else "was given none")
            )
        values[inner.name] = [*split_words(values[inner.name]), *passed_on]
        if later := split_shared(passed_on)[0]:
            # They hold for the wrapper too, unless the learner inside takes them for values.
            values[inner.name] = base = inner.checked(values[inner.name])
            values |= dict.fromkeys(_switched_on(base) & {_SHARED_FLAGS[f] for f in later}, True)
    return values


def _take_parameters(kind: type[Component], words: list[str], values: dict[str, Any]) -> list[str]:
    """Move `--name value` from `words` to `values`, for a class that takes any keyword."""
    if not any(spec.collects for spec in options_of(kind)):
        return words
    words = [part for word in words for part in word.split("=", word.startswith("--"))]
    while len(words) > 1 and (words[0].startswith("--") or words[0] == "-C"):
        name, value, *words = words
        values[name.lstrip("-").replace("-", "_")] = value
    return words


def _inner_option(kind: type[Component]) -> Option | None:
    """Return the option that receives the words after `--`: the first that holds one learner."""
    single = (spec for spec in options_of(kind) if spec.nests and not spec.repeats)
    return next((spec for spec in single if spec.item_type.registry.command), None)


def _refuse_unknown(kind: type[Component], words: list[str]) -> None:
    lacking = {**UNSUPPORTED_FLAGS, **kind.unsupported_flags}
    if not (words := without_harmless(words, kind.ignored_flags)):
        return
    word, registry = words[0], kind.registry
    if word in lacking:
        raise UsageError(f"Weka's {word} ({lacking[word]}) is not supported")
    remedy = f"see `arfflin {registry.noun}s {kind.__name__}`"
    if registry.command:
        remedy = f"see `arfflin {registry.command} {kind.__name__} --help`"
    if not word.startswith("-"):
        raise UsageError(f"{word!r} follows no flag; {remedy}")
    if _inner_option(kind):
        remedy = "the options of the learner after -W go after --"
    flags = [flag for spec in options_of(kind) for flag in spec.flags]
    flags += [flag for flag in registry.reserved_flags if len(flag) > 2]
    raise UsageError(f"{kind.__name__} has no option {word}{did_you_mean(word, flags, remedy)}")


def flags_of(component: Component, defaults: bool = False, omit: Collection[str] = ()) -> list[str]:
    """Return the words that give these options again, except for the options named in `omit`.

    With `defaults`, options that have their default value are spelt out too.
    """
    words: list[str] = []
    tail: list[str] = []
    inner, inherited = _inner_option(type(component)), {*omit, *_switched_on(component)}
    for spec in options_of(type(component)):
        value, flag = getattr(component, spec.name), spec.flags[0]
        if defaults and value is None:
            value = spec.weka_default
        is_spelt_out = defaults and not spec.is_switch and spec.name not in component.idle_options()
        is_implied = value == spec.default and not is_spelt_out
        if value is None or is_implied or spec.name in omit:
            continue
        if spec.is_switch:
            words.append(flag)
        elif spec is inner:
            passed_on = flags_of(value, defaults, inherited)
            tail = [flag, type(value).__name__, *(["--", *passed_on] if passed_on else [])]
        else:
            for item in value if spec.repeats else [value]:
                text = _nested_text(item, defaults, inherited) if spec.nests else None
                words += [flag, text or format_option(item)]
    return words + tail


def _nested_text(component: Component, defaults: bool, omit: Collection[str]) -> str:
    """Where Weka prints a configured class, it spells out the parts inside it too."""
    is_spelt_out = defaults and component.weka_name
    return weka_text(component).rstrip() if is_spelt_out else _command_line(component, omit)


def _command_line(component: Component, omit: Collection[str]) -> str:
    return shlex.join([type(component).__name__, *flags_of(component, omit=omit)])


def weka_words(component: Component) -> list[str]:
    """Return the full name and every option, as Weka spells a configured class."""
    name = component.weka_name or type(component).__name__
    words = flags_of(component, defaults=True, omit=SHARED_SWITCHES)
    for flag in component.grouping_flags:
        words.insert(words.index(flag) + 2, "--")
    if (inner := _inner_option(type(component))) and (base := getattr(component, inner.name)):
        base_name, *passed_on = weka_words(base)
        words = words[: words.index(inner.flags[0]) + 1]
        words += [base_name, *(["--", *passed_on] if passed_on else [])]
    return [name, *words]


def weka_join(words: Sequence[str]) -> str:
    """Join the words of a command line, with Weka's quoting."""
    return " ".join(
        json.dumps(word, ensure_ascii=False).replace("'", "\\'") if " " in word else word
        for word in words
    )


def weka_text(component: Component) -> str:
    """Return the full name and every option as one line, as Weka prints them."""
    name, *words = weka_words(component)
    return f"{name} {weka_join(words)}"
