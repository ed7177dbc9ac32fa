"""Writing files whole or not at all."""

import os
import shutil
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from arfflin.common.errors import ArfflinError, os_cause
from arfflin.common.paths import (
    PathLike,
    descriptor_of,
    real_path,
    require_given,
    require_replaceable,
)
from arfflin.common.text import escape_controls

__all__ = ["PathLike", "atomic_write", "write_pieces", "write_text"]

_STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_temp_files: set[Path] = set()


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file that takes its name only once it is complete.

    `-` is standard output. That, and any other open descriptor such as /dev/stderr, is written
    where it stands, so that `>> log` appends.
    """
    require_given(path)
    if str(path) == "-":
        # By its number, since `sys.stdout` is turned away to stderr while a plugin's code may run.
        with _open_descriptor(1) as file:
            yield file
        return
    try:
        number = descriptor_of(path)
        with _atomic_write(Path(path)) if number is None else _open_descriptor(number) as file:
            yield file
    except OSError as error:
        raise ArfflinError(f"cannot write {path}: {os_cause(error)}") from error


def _open_descriptor(number: int) -> BinaryIO:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    return open(number, "wb", closefd=False)


@contextmanager
def _atomic_write(given: Path) -> Iterator[BinaryIO]:
    if given.exists() and not given.is_file():  # A pipe or a device must not be replaced.
        with given.open("wb") as file:
            yield file
        return
    require_replaceable(given)
    path = real_path(given, "write")
    temp_file = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    with _remove_on_exit(temp_file):
        with temp_file.open("xb") as file:
            if path.exists():
                shutil.copymode(path, temp_file)
            yield file
            # Otherwise a power cut could leave the new name on a file without its content.
            file.flush()
            os.fsync(file.fileno())
        temp_file.replace(path)
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network disks cannot sync a folder.
        number = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(number)
        finally:
            os.close(number)


@contextmanager
def _remove_on_exit(temp_file: Path) -> Iterator[None]:
    """Remove `draft` at the end, even if that end is a signal that skips `finally` clauses."""
    is_main = threading.current_thread() is threading.main_thread()
    # A program that handles or ignores a signal itself keeps its own way.
    caught = [n for n in _STOP_SIGNALS if is_main and signal.getsignal(n) == signal.SIG_DFL]
    _temp_files.add(temp_file)
    for number in caught:
        signal.signal(number, _clean_up_and_stop)
    try:
        yield
    finally:
        temp_file.unlink(missing_ok=True)
        _temp_files.discard(temp_file)
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _clean_up_and_stop(number: int, _frame: object) -> None:
    for temp_file in list(_temp_files):
        with suppress(OSError):
            temp_file.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def write_pieces(file: BinaryIO, pieces: Iterable[bytes]) -> None:
    """Write chunks of UTF-8 lines to `file`. Control characters are escaped on a terminal only."""
    if file.isatty():
        pieces = (escape_controls(piece.decode()).encode() for piece in pieces)
    file.writelines(pieces)


def write_text(path: PathLike, text: str) -> None:
    """Write `text` to `path` as UTF-8, whole or not at all."""
    with atomic_write(path) as file:
        write_pieces(file, [text.encode()])
