"""Shortening a set of labels so that none can be taken for another."""

import os
import re
from collections.abc import Iterator, Sequence

from arfflin.common.text import escape_controls

_WORD_START = re.compile(r"(?<=[ _=:,/(]).")
"""A hyphen starts no word, or "non-float" could be cut to "float"."""


def one_line(text: str) -> str:
    """Return `text` on one line, with control characters escaped."""
    return escape_controls(" ".join(text.split()))


def short_labels(texts: Sequence[str], limit: int) -> list[str]:
    """Return `texts`, each on one line of at most `limit` characters.

    A long text is cut so that what is left fits none of the others: at its end if that will do,
    or else around a place where it parts from them. Failing that, it gets a number.
    """
    whole = {text: one_line(text) for text in texts}
    short: dict[str, str] = {}
    for number, (text, line) in enumerate(whole.items(), 1):
        if len(line) <= limit and line not in short.values():
            short[text] = line
            continue
        others = [other for key, other in whole.items() if key != text]
        cuts = (cut for cut in _cuts(line, others, limit) if not _fits_any(cut, others))
        short[text] = next(cuts, f"{_start(line, limit - len(str(number)) - 2)} #{number}")
    return [short[text] for text in texts]


def _start(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: max(limit - 1, 1)] + "…"


def _cuts(text: str, others: list[str], limit: int) -> Iterator[str]:
    """Yield ways to shorten `text`, the most readable first."""
    yield _start(text, limit)
    partings = {len(os.path.commonprefix([text, other])) for other in others}  # noqa: RUF071
    for parting in sorted(partings, reverse=True):
        for head in (limit // 3, 0, limit // 2):
            room = limit - head - 1
            start = max(min(parting - room // 2, len(text) - room), 0)
            word = _WORD_START.search(text, start, parting + 1)
            if start > head:
                yield f"{text[:head]}…{_start(text[word.start() if word else start :], room)}"


def _fits_any(cut: str, texts: list[str]) -> bool:
    pattern = re.compile(".*".join(map(re.escape, cut.split("…", 2))))
    return any(map(pattern.fullmatch, texts))
