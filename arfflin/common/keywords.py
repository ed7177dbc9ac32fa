"""Turning the flags in a message into the keywords that a Python caller has in their place.

Messages are written once, for the command line. What a short flag such as -R means depends on who
speaks, which the frames of the call tell: it is the innermost learner or filter.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from itertools import dropwhile
from types import FrameType
from typing import Any


def _long_flags(keywords: str) -> dict[str, str]:
    return {
        "--" + keyword.partition("=")[0].replace("_", "-"): keyword for keyword in keywords.split()
    }


READING = _long_flags(
    """ignore= nominal= numeric= string= date= where= weight_column= date_order= date_format=
    missing= not_missing= delimiter= decimal= header_line= skip_lines= keep_totals=True sheet=
    encoding= input_format="""
) | {"--no-header": "header=False"}
"""The keywords of `load` and `stream`, by their flags."""
KEYWORDS = (
    READING
    | _long_flags(
        """group= time= resampling= repeats= importance=True as_weka=True formula= positive=
        incomplete= keep_identifiers=True robust=True errors= anova=True hypothesis= scheduler=
        sparse=True dense=True portable=True weights= metric= lower_is_better=True
        higher_is_better=True"""
    )
    | {"-c": "target=", "--to": "output_format="}
)
"""The flags that mean one thing wherever a message has them. Any other is left as it is."""
BY_FUNCTION = {
    "evaluate": {
        "-x": "folds=",
        "-T": "test=",
        "-no-cv": "cross_validate=False",
        "-split-percentage": "split=",
        "-preserve-order": "preserve_order=True",
    },
    "diagnose": {"-t": "data="},
}
"""Further flags, by the function that the user called."""
_WORD_VALUES = {
    "date_order=": "dmy|mdy|ymd",
    "decimal=": "[.,]",
    "encoding=": r"cp\d+|utf-\w+",
    "errors=": r"classical|cluster|newey-west|hc\d",
    "incomplete=": "drop|fill",
    "input_format=": "arff|csv|xlsx|parquet",
    "skip_lines=": r"\d[\d,-]*",
    "weights=": "column|drop",
}
"""The values that messages give without quotes, and that Python needs in quotes."""

_QUOTED = r"""(?<!\w)(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`)"""
_FLAG = r"--?[A-Za-z]\w*(?:-\w+)*"
_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE]-?\d+)?"
_WORD = rf"(?:{_QUOTED}|\S+?(?=[,;]?(?:\s|$)))"
_VALUE = re.compile(rf" (?!{_FLAG})({_WORD})")
_COMMAND = rf"\b[A-Z]\w*(?: (?:--|{_FLAG})(?![\w-])(?: (?!-[-A-Za-z]){_WORD})?)+"
"""A learner with its flags, which Python takes as it is."""
_KEPT = [_QUOTED, _COMMAND, rf"'s {_FLAG}", "-c none"]
"""Users' text, another's flag, as in "the filter's -R", and a value that Python lacks."""


def is_own_code(frame: FrameType) -> bool:
    """Tell whether `frame` runs the code of this package."""
    return str(frame.f_globals.get("__package__")).partition(".")[0] == "arfflin"


def in_keywords(message: str, frames: Sequence[FrameType]) -> str:
    """Return `message` with a keyword for each flag that has one.

    `frames` are those of the call that the message comes from, from the outermost on.
    """
    inside = list(dropwhile(lambda frame: not is_own_code(frame), frames))
    return _Call(inside).reworded(message)


@dataclass(frozen=True)
class _Call:
    """The `frames` from the function that the user called inward."""

    frames: Sequence[FrameType]

    @cached_property
    def _function(self) -> str:
        return self.frames[0].f_code.co_name if self.frames else ""

    @cached_property
    def _options(self) -> dict[str, Any]:
        """The options of the innermost learner, filter or other set of options, by their flags."""
        for frame in reversed(self.frames):
            owner = frame.f_locals.get("self", frame.f_locals.get("cls"))
            kind = owner if isinstance(owner, type) else type(owner)
            if is_dataclass(kind) and hasattr(kind, "_options_by_flag"):
                return dict(kind._options_by_flag())
        return {}

    def reworded(self, message: str) -> str:
        """Return `message` in keywords. A path or a formula that the user gave stays as it is."""
        arguments = self.frames[0].f_locals.values() if self.frames else ()
        given = [re.escape(text) for text in arguments if isinstance(text, str) and " -" in text]
        pattern = re.compile("|".join([*given, *_KEPT, rf"(?<![^\s(])(?P<flag>{_FLAG})(?!\.\w)"]))
        text, position, for_reading = "", 0, []
        while found := pattern.search(message, position):
            text += message[position : found.start()]
            position = found.end()
            if not (keyword := self._keyword(found["flag"] or "")):
                text += found[0]
                continue
            if found[0] in READING and found[0] not in self._options:
                for_reading.append(keyword)
            following = _VALUE.match(message, position) if keyword.endswith("=") else None
            if following and (value := self._value(found[0], keyword, following[1])):
                keyword, position = keyword + value, following.end()
            text += keyword
        text = re.sub(
            r"\b(\w+) \(\1=\)", r"\1=", text + message[position:]
        )  # Not "ridge (ridge=)".
        if for_reading and self._function not in ("load", "stream"):
            text += f" (arfflin.load takes {' and '.join(dict.fromkeys(for_reading))})"
        return text

    def _keyword(self, flag: str) -> str | None:
        if spec := self._options.get(flag):
            return f"{spec.name}={spec.default is not True if spec.is_switch else ''}"
        return BY_FUNCTION.get(self._function, {}).get(flag) or KEYWORDS.get(flag)

    def _value(self, flag: str, keyword: str, word: str) -> str | None:
        """Return the word after `flag` as Python writes it, or None if the sentence goes on."""
        spec, is_number = self._options.get(flag), re.fullmatch(_NUMBER, word)
        if word[0] in "'\"" or word == "FILE":
            return word
        if re.fullmatch(_WORD_VALUES.get(keyword, ""), word):
            return repr(word)
        if spec is None or spec.item_type in (int, float):
            return word if is_number else None
        if spec.choices:
            try:
                choice = spec.checked(word)
            except ValueError:
                return None
            return repr(getattr(choice, "value", choice))
        return repr(word) if is_number or (spec.nests and word[0].isupper()) else None
