"""The code behind a learner: a digest of it for the journal, and its files for other machines."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from arfflin.common.version import __version__
from arfflin.plugin.component import Component
from arfflin.plugin.sources import is_from_file

_SCIKIT = "arfflin.learners.scikit"

PluginFiles = dict[str, tuple[str, bytes]]
"""By the path at which a worker is to import it: a file's own path, and its content."""


def is_built_in(component: Component) -> bool:
    """Whether it runs only our own code, and neither a plugin's nor scikit-learn's."""
    modules = list(_modules(component))
    return all(m.startswith("arfflin.") and not m.startswith(_SCIKIT) for m in modules)


def code_digest(component: Component) -> str:
    digest = hashlib.sha256(__version__.encode())
    for module in dict.fromkeys(_modules(component)):
        if module.startswith(_SCIKIT):
            with suppress(metadata.PackageNotFoundError):
                digest.update(metadata.version("scikit-learn").encode())
        elif not module.startswith("arfflin."):
            # A notebook's class has no file, so nothing shows that it is still the same.
            contents = [file.read_bytes() for file in _source_files(module)] or [os.urandom(16)]
            digest.update(repr(contents).encode())
    return digest.hexdigest()


def _modules(component: Component) -> Iterator[str]:
    for part in component.nested():
        yield from (kind.__module__ for kind in type(part).__mro__ if issubclass(kind, Component))


def _source_files(module: str) -> list[Path]:
    """The module's whole package, or else its file and the neighbours that it imports."""
    parts = module.split(".")
    top = sys.modules.get(".".join(parts[: 1 + is_from_file(module)]))
    file = getattr(top, "__file__", None)
    if file is None or not Path(file).is_file():
        return []
    if Path(file).name == "__init__.py":
        return sorted(Path(file).parent.rglob("*.py"))
    return sorted(_with_neighbours(Path(file), set()))


def _with_neighbours(file: Path, found: set[Path]) -> set[Path]:
    found.add(file)
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
            for stem in filter(None, (name.partition(".")[0] for name in names)):
                package = file.with_name(stem) / "__init__.py"
                found.update(package.parent.rglob("*.py") if package.is_file() else ())
                if (neighbour := file.with_name(f"{stem}.py")).is_file() and neighbour not in found:
                    _with_neighbours(neighbour, found)
    return found


def plugin_files(components: Iterable[Component]) -> PluginFiles:
    files = {}
    for module in {module for part in components for module in _modules(part)}:
        if is_from_file(module):
            parent = module.partition(".")[0]
            home = Path(sys.modules[parent].__path__[0])
            for file in _source_files(module):
                files[f"{parent}/{file.relative_to(home).as_posix()}"] = (
                    str(file),
                    file.read_bytes(),
                )
    return files
