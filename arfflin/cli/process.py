"""What a command saves at the start and the end of its process, which are most of a small run."""

import gc
import importlib
import os
import sys
from collections.abc import Iterator
from types import ModuleType

from arfflin.common.collector import collection_paused
from arfflin.common.parallel import hold_blas_threads

_FITTING_COMMANDS = ("run", "select")
"""These factor many small matrices, and call `release_blas_threads` once they know their data."""


def import_command(name: str) -> ModuleType:
    """Import the module of a command, and set up the linear algebra library before numpy does."""
    # OpenBLAS's idle threads would spin on the other cores for a tenth of a second after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    if name in _FITTING_COMMANDS and "numpy" not in sys.modules:
        hold_blas_threads()
    with collection_paused():
        return importlib.import_module(f"arfflin.cli.{name}")


def skip_last_collection() -> None:
    """Spare Python the search for garbage at exit, unless a plugin's open files may need it."""
    if not _has_plugins():
        gc.freeze()


def _has_plugins() -> bool:
    if "arfflin.core.component" not in sys.modules:
        return "arfflin.registry.sources" in sys.modules
    from arfflin.core.component import Component
    from arfflin.registry.lookup import is_built_in
    from arfflin.registry.sources import is_from_file

    has_classes = not all(is_built_in(kind.__module__) for kind in _descendants(Component))
    return has_classes or any(map(is_from_file, list(sys.modules)))


def _descendants(kind: type[object]) -> Iterator[type]:
    for child in kind.__subclasses__():
        yield child
        yield from _descendants(child)
