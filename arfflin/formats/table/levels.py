"""One name for each column, from a header of several rows."""

from collections.abc import Sequence
from functools import reduce

from arfflin.data.attribute import unique_name


def spans(names: Sequence[str]) -> list[bool]:
    """Return which cells continue the name to their left, by repeating it or by being empty."""
    found, current = [], ""
    for name in names:
        found.append(bool(current) and name in ("", current))
        current = name or current
    return found


def names_of(rows: Sequence[list[str]], trained: Sequence[str]) -> list[str]:
    """Return the names that the rows of a header give, from the top one down.

    A file that is read like training data keeps to a single row, if the `trained` names are those.
    """
    top, *lower = rows
    if not lower:
        return top
    lower = [_at_width(row, len(top)) for row in lower]
    filled = [next(filter(None, cells), "") for cells in zip(top, *lower, strict=True)]
    choices = [reduce(_with_level, lower, top), filled, *lower]
    return max(choices, key=lambda names: len(_numbered(names).intersection(trained)))


def is_grouping(upper: list[str], lower: list[str]) -> bool:
    """Tell whether a row above the names is needed to tell the columns apart, unlike a title."""
    upper = _at_width(upper, len(lower))
    groups = {group for group, name in zip(upper, lower, strict=True) if group and name}
    return len(groups) > 1 and any(spans(upper)) and _count(_joined(upper, lower)) > _count(lower)


def _with_level(upper: list[str], lower: list[str]) -> list[str]:
    """Join a lower row to the names if they need it. Otherwise it holds units or descriptions."""
    joined = _joined(upper, lower)
    return joined if _count(joined) > _count(upper) else upper


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Return "group part" for each column. A group with parts spans the empty cells after it."""
    names, group = [], ""
    for own, part in zip(upper, lower, strict=True):
        if own or not part:
            group = own if part else ""
        words = (own or group, "" if part == "-" else part)
        names.append(" ".join(dict.fromkeys(filter(None, words))))
    return names


def _at_width(row: list[str], width: int) -> list[str]:
    return row[:width] + [""] * (width - len(row))


def _count(names: list[str]) -> int:
    return len(set(names) - {""})


def _numbered(names: list[str]) -> set[str]:
    taken: set[str] = set()
    return {unique_name(name, taken) for name in names}
