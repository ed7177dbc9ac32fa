"""The code behind a component: its hash for the journal, and its files for other machines."""

import ast
import hashlib
import inspect
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from importlib.machinery import PathFinder
from pathlib import Path

from arfflin.common.input_files import files_within
from arfflin.common.options import input_files
from arfflin.common.version import __version__
from arfflin.core.component import Component, nested
from arfflin.core.documents import to_document
from arfflin.registry.sources import is_from_file

_SCIKIT = ("arfflin.learners.scikit", "arfflin.scikit_models")

_INSTALLED = tuple(sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib"))


@dataclass(frozen=True)
class PluginCode:
    """How another process gets at the plugin files that an experiment uses."""

    folders: dict[str, str]
    """The folder behind each made-up package."""
    files: dict[str, bytes]
    """By package and path within it, for a process that cannot see those folders."""


def is_built_in(component: Component) -> bool:
    """Tell whether it runs only our own code, and neither a plugin's nor scikit-learn's."""
    return all(m.startswith("arfflin.") and not m.startswith(_SCIKIT) for m in _modules(component))


def identity_of(component: Component) -> str:
    """Return a hexadecimal hash of its code and input files, followed by its name and options."""
    digest = hashlib.sha256(__version__.encode())
    for module in dict.fromkeys(_modules(component)):
        if module.startswith((*_SCIKIT, "sklearn.")):
            with suppress(metadata.PackageNotFoundError):
                digest.update(metadata.version("scikit-learn").encode())
        elif not module.startswith("arfflin."):
            # A notebook's class has no file, so nothing shows that it is still the same.
            contents = [file.read_bytes() for file in _source_files(module)] or [os.urandom(16)]
            digest.update(repr(contents).encode())
    for path in input_files(component):
        for file in files_within(path) or [Path(path)]:
            digest.update(os.fsencode(file) + _content_digest(file))
    return f"{digest.hexdigest()}:{to_document(component)}"


def _content_digest(file: Path) -> bytes:
    """Hash a file. One that cannot be read is left for its job to report, and so is a pipe."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return hashlib.file_digest(opened, "sha256").digest()
    return b""


def _modules(component: Component) -> Iterator[str]:
    """Yield the modules of its classes, and of its options' estimators, splitters and functions."""
    for part in nested(component):
        yield from (kind.__module__ for kind in type(part).__mro__ if issubclass(kind, Component))
        for value in part.option_values().values():
            inner = value.get_params().values() if hasattr(value, "get_params") else ()
            yield from (item.__module__ for item in [value, *inner] if _is_code(item))


def _is_code(value: object) -> bool:
    return (
        hasattr(value, "get_params") or hasattr(value, "get_n_splits") or inspect.isfunction(value)
    )


def _source_files(module: str) -> list[Path]:
    """Return the module's file or its whole package, and the user's own code that those import."""
    parts = module.split(".")
    file = getattr(sys.modules.get(".".join(parts[: 1 + is_from_file(module)])), "__file__", None)
    found: set[Path] = set()
    waiting = _python_files(Path(file)) if file else []
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += [] if str(path).startswith(_INSTALLED) else _imported_files(path)
    return sorted(found)


def _python_files(path: Path) -> list[Path]:
    folder = path.parent if path.name == "__init__.py" else path
    if folder.is_dir():
        return list(folder.rglob("*.py"))
    return [path] if path.suffix == ".py" and path.is_file() else []


def _imported_files(file: Path) -> list[Path]:
    found: list[Path] = []
    with suppress(SyntaxError):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module, level = getattr(node, "module", None), getattr(node, "level", 0)
                for name in [module] if module else [alias.name for alias in node.names]:
                    found += _files_of(
                        name.partition(".")[0], file.parents[level - 1] if level else None
                    )
    return found


def _files_of(name: str, folder: Path | None) -> list[Path]:
    """Return the files of an import, relative to any `folder`. Installed libraries have none."""
    if folder:
        return _python_files(folder / name) + _python_files(folder / f"{name}.py")
    file = None if name == "arfflin" else getattr(PathFinder.find_spec(name), "origin", None)
    return _python_files(Path(file)) if file and not file.startswith(_INSTALLED) else []


def plugin_code(components: Iterable[Component]) -> PluginCode:
    """Return the folders and the files of the plugins that `components` come from."""
    code = PluginCode({}, {})
    for module in {
        module for part in components for module in _modules(part) if is_from_file(module)
    }:
        package = module.partition(".")[0]
        home = Path(code.folders.setdefault(package, sys.modules[package].__path__[0]))
        for file in _source_files(module):
            if file.is_relative_to(home):
                code.files[f"{package}/{file.relative_to(home).as_posix()}"] = file.read_bytes()
    return code
