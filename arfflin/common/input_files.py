"""Options that name input files, and the guard that keeps a command from writing over those."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from arfflin.common.errors import UsageError
from arfflin.common.paths import PathLike, descriptor_of, is_same_file


@dataclass(frozen=True)
class NamesFiles:
    """Marks the type of an option that leads to input files, as in `Annotated[str, NamesFiles(f)]`.

    `find` is given the learner, or whatever else has the option, and returns the paths, or the
    learners and measures that the option's text stands for. Without it the value is the path.
    """

    find: Callable[[Any], Iterable[Any]] | None = None


InputFile = Annotated[str, NamesFiles()]
"""The type of an option whose value is the path of a file, or of a folder of files, to read."""


@dataclass
class _Files:
    """What a command reads, with the role of each, and what it writes, by flag."""

    inputs: dict[PathLike | int, str] = field(default_factory=dict)
    outputs: dict[str, PathLike] = field(default_factory=dict)


_files: ContextVar[_Files | None] = ContextVar("files", default=None)


@contextmanager
def guarding_files() -> Iterator[Collection[PathLike | int]]:
    """Refuse a file that the block declares both as an input and as an output, in either order.

    It yields the inputs, which grow as they are declared.
    """
    token = _files.set(files := _Files())
    try:
        yield files.inputs.keys()
    finally:
        _files.reset(token)


def declare_inputs(paths: Iterable[PathLike]) -> None:
    """Say that these files or folders are read. `-` is standard input."""
    if (files := _files.get()) is None:
        return
    for path in paths:
        if (given := 0 if path == "-" else path) in files.inputs:
            continue
        found: dict[PathLike | int, str] = {given: "an input"}
        found |= dict.fromkeys(files_within(path), "a part of an input")
        for flag, output in files.outputs.items():
            _require_apart(flag, output, found)
        files.inputs |= found


def declare_output(flag: str, path: PathLike) -> None:
    """Say that `path`, which follows `flag`, will be written. `-` is standard output."""
    if (files := _files.get()) is None:
        return
    _require_apart(flag, path, files.inputs)
    others = {_written(other): f"given to {given}" for given, other in files.outputs.items()}
    if isinstance(_written(path), int):
        # Outputs to open descriptors follow one another, and so lose nothing.
        others = {other: role for other, role in others.items() if not isinstance(other, int)}
    _require_apart(flag, path, others)
    files.outputs[flag] = path


def files_within(path: PathLike) -> list[Path]:
    """Return the files in and below `path` in a fixed order, or none if it is no folder."""
    files, seen = [], set()
    for folder, inner, names in os.walk(path, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:  # Links may form a loop.
            inner.clear()
        else:
            seen.add(real)
            inner.sort()
            files += [Path(folder, name) for name in sorted(names)]
    return files


def _written(path: PathLike) -> PathLike | int:
    number = 1 if path == "-" else descriptor_of(path)
    return path if number is None else number


def _require_apart(flag: str, output: PathLike, taken: dict[PathLike | int, str]) -> None:
    written = _written(output)
    for other, role in taken.items():
        if is_same_file(written, other):
            raise UsageError(f"{flag} {output} is also {role}; choose another name")
