"""What is needed before a command is imported: help flags, and streams that are closed or fail."""

import os
import sys
from typing import TextIO

HELP_FLAGS = frozenset({"-h", "-help", "--help", "-info", "-synopsis"})

_STAND_INS = (
    ("stdin", "r", os.O_WRONLY),
    ("stdout", "w", os.O_RDONLY),
    ("stderr", "w", os.O_WRONLY),
)
"""Input and output are opened the wrong way round, so that using them still fails."""


class HelpShown(BaseException):
    """The command has printed its help, and so has nothing more to do."""


def reopen_closed_streams() -> None:
    """Give each closed standard stream a stand-in.

    Otherwise the next file to be opened would take its number, and `print` would send what is
    meant for a missing stderr to stdout.
    """
    for number, (name, mode, access) in enumerate(_STAND_INS):
        if getattr(sys, name) is None:
            if not _is_open(number):
                _point_at_null(number, access)
            stream = open(number, mode, encoding="utf-8", errors="backslashreplace", closefd=False)  # noqa: SIM115
            setattr(sys, name, stream)


def _is_open(number: int) -> bool:
    try:
        os.fstat(number)
    except OSError:
        return False
    return True


def _point_at_null(number: int, access: int) -> None:
    null = os.open(os.devnull, access)
    if null != number:
        os.dup2(null, number)
        os.close(null)
    os.set_inheritable(number, True)


def discard(stream: TextIO) -> None:
    """Send the rest of a failed stream nowhere, since Python flushes it again on the way out."""
    _point_at_null(stream.fileno(), os.O_WRONLY)


def tell(line: str) -> None:
    """Print `line` on stderr. If nobody can read it there, the command goes on all the same."""
    try:
        print(line, file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)
