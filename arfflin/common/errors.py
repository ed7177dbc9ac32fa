"""The errors that users are meant to read, and notes that do not stop the work."""

import errno
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("arfflin")
_captured_notes: ContextVar[list[str] | None] = ContextVar("captured_notes", default=None)


class ArfflinError(ValueError):
    """A problem that the user can fix. The message is one line and names the remedy."""


class DataError(ArfflinError):
    """A file or dataset cannot be read, or does not suit what was asked of it."""

    def __init__(
        self, cause: str, file: str = "", line: int | None = None, attribute: str | None = None
    ) -> None:
        super().__init__(cause, file, line, attribute)
        self.cause, self.file, self.line, self.attribute = cause, file, line, attribute

    def __str__(self) -> str:
        location = [self.file] if self.file else []
        if self.line is not None:
            location.append(f"line {self.line}")
        if self.attribute is not None:
            location.append(f"attribute {quote(self.attribute)}")
        return f"{', '.join(location)}: {self.cause}" if location else self.cause


class UsageError(ArfflinError):
    """An option, a name or a combination of them is wrong."""


class PluginError(ArfflinError):
    """The code of a learner or filter is at fault."""


def note(message: str) -> None:
    """Tell the user something on stderr, through the `arfflin` logger."""
    if (captured := _captured_notes.get()) is None:
        log.warning(message)
    else:
        captured.append(message)


@contextmanager
def capture_notes() -> Iterator[list[str]]:
    """Collect this thread's notes in the list that is yielded, and do not log them.

    This is for work that repeats itself or runs on another machine.
    """
    token = _captured_notes.set(captured := list[str]())
    try:
        yield captured
    finally:
        _captured_notes.reset(token)


def os_cause(error: OSError) -> str:
    """Return the cause of a failure to read or write, for the end of a message."""
    plain = {errno.EBADF: "it is closed", errno.ELOOP: "its symbolic links form a loop"}
    return plain.get(error.errno or 0) or error.strerror or str(error)


def quote(text: str, limit: int = 60) -> str:
    """Return a user's text for a message: quoted, on one line and cut after `limit` characters."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def quote_list(texts: Sequence[str], limit: int = 8) -> str:
    """Return the first `limit` texts, quoted and joined by commas, and a count of the rest."""
    rest = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(map(quote, texts[:limit])) + rest


def pluralize(number: int, noun: str) -> str:
    """Return a number and its noun, as in "1 row" or "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def did_you_mean(word: str, candidates: Iterable[str], otherwise: str = "") -> str:
    """Return the end of a message: the candidate nearest to `word`, or else `otherwise`."""
    import difflib

    by_lower = {candidate.lower(): candidate for candidate in candidates}
    nearest = difflib.get_close_matches(word.lower(), by_lower, n=1, cutoff=0.7)
    if nearest:
        return f"; did you mean {quote(by_lower[nearest[0]])}?"
    return f"; {otherwise}" if otherwise else ""
