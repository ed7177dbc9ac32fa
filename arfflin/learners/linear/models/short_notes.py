"""Keeping the notes of a model with many columns or classes short."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from arfflin import quote, quote_list

MAX_CHARACTERS = 160
"""A list of names ends with the one that takes it past this length."""


def dropped_notes(dropped: Mapping[str, str], kept: Iterable[str]) -> list[str]:
    """Return one note for each reason in `dropped`, given the names of the `kept` terms."""
    staying, gone = Counter(map(_attribute, kept)), Counter(map(_attribute, dropped))
    by_reason: dict[str, dict[str, list[str]]] = {}
    for name, reason in dropped.items():
        by_reason.setdefault(reason, {}).setdefault(_attribute(name), []).append(name)
    notes = []
    for reason, groups in by_reason.items():
        parts: list[str] = []
        rest = 0
        for attribute, names in groups.items():
            if sum(map(len, parts)) > MAX_CHARACTERS:
                rest += len(names)
            else:
                parts.append(_columns(attribute, names, gone[attribute], staying[attribute]))
        more = f" and {rest} more, which --format json lists" if rest else ""
        notes.append(f"dropped {', '.join(parts)}{more}: {reason}")
    return notes


def _attribute(term: str) -> str:
    return term.partition("=")[0]


def _columns(attribute: str, names: list[str], gone: int, staying: int) -> str:
    """Name some dropped columns of one attribute, or count them if the names are many or long."""
    if names == [attribute] or (len(names) <= 3 and len("".join(names)) <= 60):
        return quote_list(names)
    if len(names) == gone + staying:
        return f"every column of {quote(attribute)}"
    stay = {0: "", 1: " (1 stays)"}.get(staying, f" ({staying} stay)")
    return f"{len(names)} of the {gone + staying} columns of {quote(attribute)}{stay}"


def class_notes(labels: Sequence[str], each: Sequence[Sequence[str]]) -> list[str]:
    """Return the notes of `each` class's model, with one example of those that many classes have.

    A note that holds for every class is given once. Notes are alike if they end in one remedy.
    """
    notes = [note for note in each[0] if all(note in own for own in each)]
    alike: dict[str, list[str]] = {}
    for label, own in zip(labels, each, strict=True):
        for note in own:
            if note not in notes:
                remedy = re.sub(r"\d+", "", note.rpartition("; ")[2])
                alike.setdefault(remedy, []).append(f"class {quote(label)}: {note}")
    for first, *others in alike.values():
        if len(others) > 2:
            notes.append(f"{first} (likewise for {len(others)} more classes)")
        else:
            notes += [first, *others]
    return notes
