"""What learners and filters share: a name, options, and Weka's way of writing both."""

import json
import shlex
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Self

import msgspec

from arfflin.common.errors import ArfflinError, UsageError, did_you_mean
from arfflin.common.flags import split_words, take_flags, value_text
from arfflin.common.options import Option, Options, option, options_of
from arfflin.common.plugin_errors import plugin_errors
from arfflin.registry.lookup import Registry

HARMLESS_FLAGS = {
    "-batch-size": 1,
    "-num-decimal-places": 1,
    "-do-not-check-capabilities": 0,
    "-output-debug-info": 0,
    "-force-batch-training": 0,
    "-no-predictions": 0,
    "-minimal": 0,
    "-use-qr": 0,
}
"""Weka's flags that cannot change a result, with how many values each takes."""

UNSUPPORTED_FLAGS = {
    "-m": "cost matrices",
    "-r": "margin distributions",
    "-toggle": "switching metrics on and off",
    "-g": "graphs",
    "-unset-class-temporarily": "filtering the class; use -c none",
    "-xml": "options in XML",
    "-continue-iterating": "iterative classifiers",
    "-clean-up": "iterative classifiers",
    "-output-models-for-training-splits": "printing each fold's model",
}

READING_FLAGS = frozenset(
    """
    --encoding --ignore --nominal --numeric --string --date --date-format --date-order --no-header
    --header-line --delimiter --decimal --missing --sheet --skip-lines --keep-totals --input-format
    --plugin -h -help --help
    """.split()
)
"""The flags that both `arfflin run` and `arfflin filter` take for themselves."""


SHARED_SWITCHES = ("as_weka", "keep_identifiers")
"""Options that hold for a component together with all the learners and filters inside it."""


class Component(Options):
    """A recipe that a registry knows by its class's name."""

    registry: ClassVar[Registry[Any]]
    weka_name: ClassVar[str] = ""
    """The full name of the Weka class that this one matches, if there is one."""
    ignored_flags: ClassVar[Mapping[str, int]] = {}
    """Flags of that class that cannot change a result here, with how many values each takes."""
    unsupported_flags: ClassVar[Mapping[str, str]] = {}
    """Its flags that are lacking here, with what each is for."""

    as_weka: bool = option("", "Give Weka's answer, even where it is worse.", default=False)

    def __post_init__(self) -> None:
        with plugin_errors(
            f"{type(self).__name__} failed to check its options", passing=(ArfflinError,)
        ):
            super().__post_init__()
        if switches := self._switched_on():
            for name, value in self.option_values().items():
                object.__setattr__(self, name, _with_switches(value, switches))

    def _switched_on(self) -> frozenset[str]:
        return frozenset(name for name in SHARED_SWITCHES if getattr(self, name, False))

    @classmethod
    def from_spec(cls, spec: Any) -> Self:
        """From an instance, `"Name -flag value"`, its words, or `{"name": ..., **options}`."""
        if isinstance(spec, cls):
            return spec
        if isinstance(spec, type) and issubclass(spec, cls):
            return spec.create({})
        if isinstance(spec, Mapping) and isinstance(spec.get("name"), str):
            values = dict(spec)
            return cls.from_words(split_words(values.pop("name")), values)
        if isinstance(spec, str | list) and all(isinstance(word, str) for word in spec):
            return cls.from_words(split_words(spec) if isinstance(spec, str) else spec)
        raise UsageError(f"{spec!r} is not a {cls.registry.noun}; give its name, with any options")

    @classmethod
    def from_words(cls, words: Sequence[str], values: Mapping[str, Any] = {}) -> Self:
        """From a name and its flags. `values` are further options, by keyword."""
        if not words:
            raise UsageError(f"the name of a {cls.registry.noun} is missing")
        found: type[Self] = cls.registry.find(words[0])
        return found.create(found.parse_flags(words[1:]) | dict(values))

    @classmethod
    def parse_flags(cls, words: Sequence[str]) -> dict[str, Any]:
        shared, rest = split_shared(words)
        words = [*shared, *rest]  # These count even after --.
        own = list(words[: words.index("--")] if "--" in words else words)
        passed_on = words[len(own) + 1 :]
        values, rest = take_flags(options_of(cls), own)
        cls._refuse_unknown(rest)
        if passed_on:
            inner = cls._inner_option()
            if inner is None or inner.name not in values:
                raise UsageError(
                    f"the options after -- are for the learner after -W, and {cls.__name__} "
                    + ("takes none" if inner is None else "was given none")
                )
            values[inner.name] = [*split_words(values[inner.name]), *passed_on]
        return values

    @classmethod
    def _inner_option(cls) -> Option | None:
        """The option that receives the words after `--`."""
        return next((s for s in options_of(cls) if s.nests and not s.repeats), None)

    @classmethod
    def _refuse_unknown(cls, words: list[str]) -> None:
        harmless, lacking = (
            {**HARMLESS_FLAGS, **cls.ignored_flags},
            {**UNSUPPORTED_FLAGS, **cls.unsupported_flags},
        )
        while words and words[0] in harmless:
            words = words[1 + harmless[words[0]] :]
        if not words:
            return
        word = words[0]
        if word in lacking:
            raise UsageError(f"Weka's {word} ({lacking[word]}) is not supported")
        remedy = f"see `arfflin {cls.registry.command} {cls.__name__} --help`"
        if not word.startswith("-"):
            raise UsageError(f"{word!r} follows no flag; {remedy}")
        if cls._inner_option():
            remedy = "the options of the learner after -W go after --"
        flags = [flag for spec in options_of(cls) for flag in spec.flags]
        flags += [flag for flag in cls.registry.reserved_flags if len(flag) > 2]
        raise UsageError(f"{cls.__name__} has no option {word}{did_you_mean(word, flags, remedy)}")

    def flags(self, *, defaults: bool = False, omit: Collection[str] = ()) -> list[str]:
        """The words that give these options again, except for the options named in `omit`.

        With `defaults`, options that have their default value are spelt out too.
        """
        words: list[str] = []
        tail: list[str] = []
        inner, inherited = self._inner_option(), {*omit, *self._switched_on()}
        for spec in options_of(type(self)):
            value, flag = getattr(self, spec.name), spec.flags[0]
            if defaults and value is None:
                value = spec.weka_default
            is_implied = value == spec.default and (spec.is_switch or not defaults)
            if value is None or is_implied or spec.name in omit:
                continue
            if spec.is_switch:
                words.append(flag)
            elif spec is inner:
                nested = value.flags(defaults=defaults, omit=inherited)
                tail = [flag, type(value).__name__, *(["--", *nested] if nested else [])]
            else:
                for item in value if spec.repeats else [value]:
                    words += [flag, item._spelt(inherited) if spec.nests else value_text(item)]
        return words + tail

    def weka_words(self) -> list[str]:
        """The full name and every option, as Weka spells a configured class."""
        return [
            self.weka_name or type(self).__name__,
            *self.flags(defaults=True, omit=SHARED_SWITCHES),
        ]

    def weka_text(self) -> str:
        """Those words with Weka's quoting."""
        name, *words = self.weka_words()
        return f"{name} {weka_join(words)}"

    def __str__(self) -> str:
        return self._spelt(omit=())

    def _spelt(self, omit: Collection[str]) -> str:
        return shlex.join([type(self).__name__, *self.flags(omit=omit)])

    def with_option_at(self, path: str, value: Any) -> Self:
        """A copy with one option changed. `base.ridge` is an option of the learner in `base`."""
        name, _, rest = path.partition(".")
        if not rest:
            return self.with_options(**{name: value})
        if not isinstance(inner := getattr(self, name, None), Component):
            raise UsageError(f"{type(self).__name__} has no learner in an option {name!r}")
        return self.with_options(**{name: inner.with_option_at(rest, value)})

    def nested(self) -> list["Component"]:
        """This one, and the learners and filters among its options, at any depth."""
        values = [
            v
            for value in self.option_values().values()
            for v in (value if isinstance(value, tuple) else [value])
        ]
        return [self, *(c for v in values if isinstance(v, Component) for c in v.nested())]

    def document(self) -> dict[str, Any]:
        """The name and options as plain values."""
        options = {name: _plain(value) for name, value in self.option_values().items()}
        return {"name": type(self).__name__, "options": options}

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> Self:
        found: type[Self] = cls.registry.find(document["name"])
        values = dict(document["options"])
        for spec in options_of(found):
            if spec.nests and (value := values.get(spec.name)) is not None:
                rebuilt = spec.item_type.from_document
                values[spec.name] = list(map(rebuilt, value)) if spec.repeats else rebuilt(value)
        return found.create(values)

    @classmethod
    def summary_line(cls) -> str:
        return (cls.__doc__ or "").strip().partition("\n")[0]


def split_shared(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Split a command line's words into the flags of `SHARED_SWITCHES` and the others."""
    flags = {"--" + name.replace("_", "-") for name in SHARED_SWITCHES}
    return [word for word in words if word in flags], [word for word in words if word not in flags]


def weka_join(words: Sequence[str]) -> str:
    """Join the words of a command line, with Weka's quoting."""
    return " ".join(json.dumps(word, ensure_ascii=False) if " " in word else word for word in words)


def _with_switches(value: Any, switches: Collection[str]) -> Any:
    """An option's value, with these switches on in each learner or filter that it holds."""
    if isinstance(value, tuple):
        return tuple(_with_switches(item, switches) for item in value)
    if not isinstance(value, Component):
        return value
    return value.with_options(**{name: True for name in switches if hasattr(value, name)})


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, Component):
        return value.document()
    return msgspec.to_builtins(value, enc_hook=_described)


def _described(value: Any) -> str:
    """An estimator's own text may leave out some of its parameters, which this must tell apart."""
    parameters = value.get_params() if hasattr(value, "get_params") else None
    return " ".join((repr(value) + (f" with {parameters}" if parameters else "")).split())
