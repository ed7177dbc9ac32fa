"""Forms that are made from `option()`: what the user has typed, and the options that it gives."""

import contextlib
import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from arfflin.cli.console import Words
from arfflin.cli.weka import without_java
from arfflin.common.errors import ArfflinError, UsageError
from arfflin.common.flags import format_option, split_words
from arfflin.common.options import Option, Options, options_of
from arfflin.common.text import format_shortest
from arfflin.core.component import Component, flags_of

# A line that is copied from a lab sheet has often been typeset.
_TYPESET = str.maketrans("“”‘’–−\N{NO-BREAK SPACE}", "\"\"''-- ")
_WEKA_HEADING = re.compile(r"^\s*(Scheme|Evaluator|Search|Filter)\s*:\s*")
_WEKA_NAMES = json.loads(Path(__file__).with_name("weka_names.json").read_text("utf-8"))
"""By class and flag, the property that changes in Weka 3.9.7 when that flag is given."""


@dataclass(frozen=True)
class Field:
    """One option in a form.

    Attributes:
        path: Its name, after those of the forms that it lies within.
        value: Its text, whether its flag is given, or the forms of the components that it holds.
        error: What is wrong with that value, if anything.
        is_common: Whether every component of its kind has it, so that it is shown last.
        weka_name: What Weka's window calls it, and so what a lab sheet does, if that is known.
    """

    spec: Option
    path: str
    value: Any
    error: str
    is_common: bool
    weka_name: str

    @property
    def label(self) -> str:
        """Weka's name for the option, or else ours in words."""
        return self.weka_name or self.spec.long_flag.removeprefix("--").replace("-", " ")


class Form:
    """The values of a set of options, and for a learner or the like also which one it is.

    Attributes:
        base: The class of options, or the kind of component to choose from.
        kind: The chosen class, or None.
        values: By option, what `Field.value` has.
        refusal: What was wrong with the last line that was pasted.
        edits: A count of its changes, by which the page knows to renew the line.
    """

    def __init__(self, base: type[Options], spec: Any = None, only: Collection[str] = ()) -> None:
        """`spec` is what `from_spec` takes. With `only`, the form has just those options."""
        self.base, self._only, self.refusal, self.edits = base, only, "", 0
        self.kind: type[Options] | None = None
        self.values: dict[str, Any] = {}
        if not issubclass(base, Component):
            self._fill(base, {})
        elif spec is not None:
            with contextlib.suppress(ArfflinError):  # A default may need an extra that is absent.
                self.take(base.from_spec(spec))

    def take(self, options: Options) -> None:
        """Show the class and the values of `options`."""
        self._fill(type(options), options.option_values())

    def choose(self, name: str) -> None:
        """Show the component of this name with its defaults, or none."""
        self.kind, self.values, self.refusal = None, {}, ""
        if name:
            self._fill(cast(Component, self.base).registry.find(name), {})

    def _fill(self, kind: type[Options], values: Mapping[str, Any]) -> None:
        self.kind, self.refusal = kind, ""
        self.values = {
            spec.name: _shown(spec, values.get(spec.name, None if spec.required else spec.default))
            for spec in options_of(kind)
        }

    def paste(self, line: str) -> None:
        """Fill the form from a line such as `weka.classifiers.trees.J48 -C 0.25 -M 2`."""
        try:
            words = split_words(_WEKA_HEADING.sub("", line.translate(_TYPESET)))
            self.take(self.base.from_spec(without_java(words)))
        except ArfflinError as error:
            self.refusal = str(error)

    def fields(self, path: str) -> Iterator[Field]:
        """Yield the fields of the form at `path`. The page has one switch for --as-weka."""
        is_component = issubclass(self.base, Component)
        common = {spec.name for spec in options_of(self.base)} if is_component else set()
        names = _WEKA_NAMES.get(getattr(self.kind, "weka_name", ""), {})
        for spec in options_of(self.kind) if self.kind else ():
            if spec.name != "as_weka" and (not self._only or spec.name in self._only):
                value, known = self.values[spec.name], names.get(spec.flags[0], "")
                place, is_common = f"{path}/{spec.name}", spec.name in common
                yield Field(spec, place, value, _fault(spec, value), is_common, known)

    def build(self, **changes: Any) -> Any:
        """Return the options that the form stands for, with any `changes`."""
        if self.kind is None:
            raise UsageError(f"choose a {cast(Component, self.base).registry.noun}")
        given = {spec.name: _given(spec, self.values[spec.name]) for spec in options_of(self.kind)}
        return self.kind.create({k: v for k, v in given.items() if v is not None} | changes)

    @property
    def state(self) -> tuple[str, str]:
        """The form as one line, and what is wrong with it."""
        try:
            return shlex.join(words_of(self.build())), self.refusal
        except ArfflinError as error:
            return self.kind.__name__ if self.kind else "", self.refusal or str(error)

    def edit(self, path: Sequence[str], value: Any) -> None:
        """Set the field at `path`, which ends in an option or in what to do with a form."""
        self.refusal = ""
        match path:
            case ["(kind)"]:
                self.choose(str(value))
            case ["(line)"]:
                self.paste(str(value))
            case [name, "(add)"]:
                spec = next(s for s in options_of(cast(Any, self.kind)) if s.name == name)
                self.values[name].append(Form(spec.item_type))
            case [name, index, "(remove)"]:
                del self.values[name][int(index)]
            case [name, index, *rest]:
                self.values[name][int(index)].edit(rest, value)
            case [name] if not isinstance(self.values[name], list):
                self.values[name] = value
        self.edits += not self.refusal


def _shown(spec: Option, value: Any) -> Any:
    """Return what a field holds for an option's `value`."""
    items = [*value] if isinstance(value, list | tuple) else [] if value is None else [value]
    if spec.nests:
        return [Form(spec.item_type, item) for item in (items if spec.repeats else [value])]
    return value != spec.default if spec.is_switch else "\n".join(map(_text, items))


def _text(value: Any) -> str:
    return format_shortest(value) if isinstance(value, float) else format_option(value)


def _given(spec: Option, shown: Any) -> Any:
    """Return the option's value that a field holds, or None for its default."""
    if spec.is_switch:
        return bool(shown) != (spec.default is True)
    if spec.nests:
        items = [form.build() for form in shown if form.kind]
    else:
        # A delimiter may be a space, so only empty lines are dropped.
        items = [line.strip() or line for line in str(shown).splitlines() if line]
    return (items if spec.repeats else items[0]) if items else None


def _fault(spec: Option, shown: Any) -> str:
    try:
        if not spec.nests and (value := _given(spec, shown)) is not None:
            spec.checked(value)
    except ArfflinError as error:
        return str(error)
    return ""


def words_of(options: Options) -> list[str]:
    """Return the flags that give these options again, after the name of a component."""
    name = [type(options).__name__] if isinstance(options, Component) else []
    return [*name, *flags_of(cast(Component, options))]


def own_words(component: Component, *kinds: type[Options]) -> list[str]:
    """Return `words_of` a component, none of which may be a flag of the command with these `kinds`.

    So no text that is typed into a form can load a plugin or name a file to write.
    """
    words = words_of(component)
    try:
        left = Words(words, *kinds).rest
    except UsageError:
        left = [word for word in words if word != words[-1]]
    if left != words:
        flag = next(word for word, kept in zip(words, [*left, None], strict=False) if word != kept)
        raise UsageError(f"{flag} is a flag of the command, so it cannot be an option's value")
    return words
