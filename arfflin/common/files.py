"""Writing files whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from arfflin.common.errors import ArfflinError

PathLike = str | os.PathLike[str]


@contextmanager
def whole_file(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes its name only once it is complete. `-` is standard output."""
    if str(path) == "-":
        # By its number, since `sys.stdout` is turned away to stderr while a plugin's code may run.
        sys.stdout.flush()
        with open(1, "wb", closefd=False) as file:
            yield file
        return
    try:
        with _draft_of(Path(path)) as file:
            yield file
    except OSError as error:
        raise ArfflinError(f"cannot write {path}: {error.strerror or error}") from error


@contextmanager
def _draft_of(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with whole_file(path) as file:
        file.write(text.encode())
