"""The entry points of installed packages, which list the built-in classes too.

importlib.metadata is slow to import, and parses the entry points of every package. It is asked
only where some package other than arfflin may have one for us.
"""

import functools
import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any, NamedTuple

GROUP_PREFIX = "arfflin."


class OwnPoint(NamedTuple):
    """One of arfflin's own entry points, with the fields that the standard library gives one."""

    name: str
    value: str
    group: str
    dist: None = None

    @property
    def module(self) -> str:
        """The name of the module that it leads to."""
        return self.value.partition(":")[0]

    def load(self) -> Any:
        """Import and return the class that it names, or else its module."""
        module, name = importlib.import_module(self.module), self.value.partition(":")[2]
        return getattr(module, name) if name else module


@functools.cache
def entry_points() -> Sequence[Any]:
    """Return the entry points in arfflin's groups, of whichever package."""
    try:
        if own := _own_points_if_alone():
            return own
    except OSError:  # An archive on the path, say, is for the standard library to read.
        pass
    from importlib import metadata

    found = metadata.entry_points()
    groups = sorted(group for group in found.groups if group.startswith(GROUP_PREFIX))
    return [point for group in groups for point in found.select(group=group)]


def _own_points_if_alone() -> list[OwnPoint]:
    """Return arfflin's entry points, or none if another package may also have some."""
    if any(hasattr(f, "find_distributions") for f in sys.meta_path if f is not PathFinder):
        return []
    own = []
    for package, text in _declarations():
        if package == "arfflin":
            own.append(text)
        elif GROUP_PREFIX.encode() in text:
            return []
    return list(_parse(own[0].decode())) if own else []


def _declarations() -> Iterator[tuple[str, bytes]]:
    """Yield the name and the entry_points.txt of each package that has one, in the path's order."""
    for folder in filter(Path.exists, map(Path, sys.path)):
        for path in folder.iterdir():
            if path.name.lower().endswith((".dist-info", "egg-info")):
                with suppress(FileNotFoundError, NotADirectoryError):
                    yield path.stem.partition("-")[0], (path / "entry_points.txt").read_bytes()


def _parse(text: str) -> Iterator[OwnPoint]:
    group = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("["):
            group = line.strip("[]")
        elif "=" in line and group.startswith(GROUP_PREFIX):
            name, _, value = line.partition("=")
            yield OwnPoint(name.strip(), value.strip(), group)
