"""The errors that users are meant to read, and notes that do not stop the work."""

import errno
import logging
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from arfflin.common.keywords import in_keywords, is_own_code

log = logging.getLogger("arfflin")
_captured_notes: ContextVar[list[str] | None] = ContextVar("captured_notes", default=None)


class ArfflinError(ValueError):
    """A problem that the user can fix. The message is one line and names the remedy.

    Write the message with flags. It keeps them as long as the package handles the error, which is
    how commands and experiments get it. Once it has reached a Python caller, it has keywords.
    """

    keeps_flags = False
    """Whether it is about flags that the user wrote, even from Python."""

    def __str__(self) -> str:
        return self._for_reader(super().__str__())

    def _for_reader(self, message: str) -> str:
        # A traceback starts at the frame that caught the error.
        frames = [frame for frame, _ in traceback.walk_tb(self.__traceback__)]
        above = (frame for frame, _ in traceback.walk_stack(frames[0])) if frames else ()
        if self.keeps_flags or any(map(is_own_code, above)):
            return message
        return in_keywords(message, frames)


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
        cause = self._for_reader(self.cause)
        return f"{', '.join(location)}: {cause}" if location else cause


class UsageError(ArfflinError):
    """An option, a name or a combination of them is wrong."""


class PluginError(ArfflinError):
    """The code of a learner or filter is at fault."""


@contextmanager
def keeping_flags(are_written: bool) -> Iterator[None]:
    """Let an error inside the block name flags to Python too, if they `are_written` by the user."""
    try:
        yield
    except ArfflinError as error:
        error.keeps_flags |= are_written
        raise


def note(message: str) -> None:
    """Tell the user something on stderr, through the `arfflin` logger.

    The record has keywords in its message, and the flags in its attribute `with_flags`.
    """
    if (captured := _captured_notes.get()) is None:
        frames = [frame for frame, _ in traceback.walk_stack(None)][::-1]
        log.warning(in_keywords(message, frames), extra={"with_flags": message})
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
