"""Command-line flags in Weka's manner: whole words with one dash, and `--` for nesting."""

import re
import shlex
import textwrap
from collections.abc import Container, Sequence
from typing import Any

from arfflin.common.departures import AS_WEKA
from arfflin.common.errors import UsageError
from arfflin.common.input_files import NamesFiles
from arfflin.common.options import Option
from arfflin.common.paths import require_given
from arfflin.common.text import full_precision

_LOCATIONS = frozenset({"FILE", "FOLDER", "PATH", "MODEL", "ADDRESS"})
"""The metavars of flags that take a path or an address."""
_BARE_BACKSLASH = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\["' ]|(\\)""", re.S)
"""Its group is a backslash outside quotes that escapes neither a quote nor a space."""


def split_words(line: str) -> list[str]:
    """Split options as a shell would, but keep the backslashes of a path such as out\\p.csv."""
    try:
        return shlex.split(_BARE_BACKSLASH.sub(lambda found: found[0] + (found[1] or ""), line))
    except ValueError as error:
        raise UsageError(f"cannot read the options in {line!r}: {error}") from None


def take_flags(specs: Sequence[Option], words: Sequence[str]) -> tuple[dict[str, Any], list[str]]:
    """The values that `words` give to `specs`, and the words that are left, in order."""
    by_flag = {flag: spec for spec in specs for flag in spec.flags}
    values: dict[str, Any] = {}
    rest: list[str] = []
    remaining = iter(words)
    for word in remaining:
        flag, equals, glued = word.partition("=") if word.startswith("--") else (word, "", "")
        spec = by_flag.get(flag)
        if spec is None:
            rest.append(word)
        elif spec.is_switch:
            if equals:
                raise UsageError(f"{flag} takes no value")
            values[spec.name] = spec.default is not True
        else:
            value = glued if equals else next(remaining, None)
            if value is None or (value in by_flag and value != AS_WEKA and not equals):
                raise UsageError(f"{flag} needs a value: {spec.help}")
            _store(values, spec, flag, value)
    return values, rest


def _store(values: dict[str, Any], spec: Option, flag: str, value: str) -> None:
    if spec.metavar in _LOCATIONS or spec.names_files == NamesFiles():
        require_given(value, f"the {(spec.metavar or 'file').lower()} after {flag}")
    if spec.repeats:
        values.setdefault(spec.name, []).append(value)
    elif values.setdefault(spec.name, value) != value:
        raise UsageError(f"{flag} is given twice, as {values[spec.name]!r} and {value!r}")


def format_option(value: Any) -> str:
    """Return an option's value as it is written on a command line."""
    if isinstance(value, float):
        return full_precision(value)
    return re.sub(r"\n *", " ", str(getattr(value, "value", value)))


def flags_help(specs: Sequence[Option], hidden: Container[str] = ()) -> str:
    """`hidden` are the flags that the command takes for itself."""
    return "\n".join(_flag_help(spec, hidden) for spec in specs)


def _flag_help(spec: Option, hidden: Container[str]) -> str:
    usage = ", ".join(flag for flag in spec.flags if flag not in hidden)
    text = spec.help[:1].upper() + spec.help[1:]
    if not spec.is_switch:
        text_kind = "FILE" if spec.names_files == NamesFiles() else "VALUE"
        kind = {int: "N", float: "NUMBER"}.get(spec.item_type, text_kind)
        usage += " " + (spec.metavar or "|".join(map(str, spec.choices)) or kind)
        if spec.required:
            text += " Required."
        elif spec.default not in (None, (), ""):
            default = spec.default if spec.repeats else [spec.default]
            text += f" Default: {' '.join(map(format_option, default))}."
    indent = " " * 6
    return f"  {usage}\n" + textwrap.fill(
        text, 88, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
