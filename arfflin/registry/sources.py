"""Plugin files that the user has pointed to. Each is imported only when one of its names is."""

import ast
import hashlib
import importlib.util
import os
import sys
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType

from arfflin.common.errors import PluginError, UsageError, note
from arfflin.common.files import PathLike
from arfflin.common.paths import require_given
from arfflin.common.plugin_errors import plugin_errors

ENVIRONMENT_VARIABLE = "ARFFLIN_PLUGINS"
_PARENT = "arfflin_plugins_"
"""Files are imported inside a made-up package, so that a `random.py` hides no real module."""


class _UncachedLoader(SourceFileLoader):
    """Cached bytecode would miss an edit that was made within a second of the last run."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


@dataclass
class PluginFile:
    path: Path
    names: frozenset[str]
    """The classes that its text shows it to register."""
    problem: PluginError | None = None
    is_tried: bool = False

    @classmethod
    def scan(cls, path: Path) -> "PluginFile":
        try:
            with plugin_errors(f"the plugin {path.name} cannot be loaded", passing=()):
                return cls(path, _registered_names(ast.parse(path.read_bytes(), str(path))))
        except PluginError as error:
            return cls(path, frozenset(), error, is_tried=True)

    @property
    def _home(self) -> Path:
        return self.path.parent if self.path.name == "__init__.py" else self.path

    @property
    def module(self) -> str:
        home = self._home
        folder = hashlib.sha256(os.fsencode(home.parent)).hexdigest()[:8]
        return f"{_PARENT}{folder}.{home.stem.replace('.', '_')}"

    def load(self) -> None:
        """Import it, once. A failure is kept in `problem`."""
        if self.is_tried:
            return
        self.is_tried = True
        try:
            with plugin_errors(f"the plugin {self.path.name} cannot be loaded", passing=()):
                self._execute()
        except PluginError as error:
            self.problem = error

    def _execute(self) -> None:
        mount(self.module.partition(".")[0], self._home.parent)
        loader = _UncachedLoader(self.module, str(self.path))
        spec = importlib.util.spec_from_file_location(self.module, self.path, loader=loader)
        assert spec is not None
        sys.modules[self.module] = importlib.util.module_from_spec(spec)
        loader.exec_module(sys.modules[self.module])


def mount(package: str, folder: Path) -> None:
    """Make the files in `folder` importable as the modules of a made-up package."""
    if package not in sys.modules:
        spec = ModuleSpec(package, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[package] = importlib.util.module_from_spec(spec)


def is_from_file(module: str) -> bool:
    return module.startswith(_PARENT)


def own_name(module: str) -> str:
    """The top-level name that a module has, or would have if its file were installed."""
    parts = module.split(".")
    return parts[1] if is_from_file(module) else parts[0]


def _registered_names(tree: ast.Module) -> frozenset[str]:
    def is_register(node: ast.expr) -> bool:
        return ast.unparse(node).rpartition(".")[2] == "register"

    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and any(map(is_register, node.decorator_list)):
            names.add(node.name)
        elif isinstance(node, ast.Call) and is_register(node.func):
            names |= {argument.id for argument in node.args if isinstance(argument, ast.Name)}
    return frozenset(names)


class Sources:
    def __init__(self) -> None:
        self._files: dict[Path, PluginFile] = {}
        self._stamps: dict[Path, tuple[int, int]] = {}
        self._environment = ""

    def add(self, path: PathLike) -> list[PluginFile]:
        """Take note of a file, of the files in a folder, or of a package's project.

        A file that was edited since is imported afresh.
        """
        require_given(path)
        files = _plugin_files(Path(path).expanduser())
        for file in files:
            status = file.stat()
            if (
                self._stamps.get(file) != (stamp := (status.st_mtime_ns, status.st_size))
                or file not in self._files
            ):
                self._files[file], self._stamps[file] = PluginFile.scan(file), stamp
        return [self._files[file] for file in files]

    def files(self) -> list[PluginFile]:
        if (listed := os.environ.get(ENVIRONMENT_VARIABLE, "")) != self._environment:
            self._environment = listed
            for path in filter(None, listed.split(os.pathsep)):
                try:
                    self.add(path)
                except UsageError as error:
                    note(f"{ENVIRONMENT_VARIABLE}: {error}")
        return list(self._files.values())

    def declaring(self, name: str) -> list[PluginFile]:
        return [file for file in self.files() if name in file.names]

    def problems(self) -> list[str]:
        return [str(file.problem) for file in self._files.values() if file.problem]


def _plugin_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path.resolve()]
    if not path.is_dir():
        raise UsageError(f"there is no plugin file or folder {path}")
    loose = [file for file in sorted(path.glob("*.py")) if not file.name.startswith(("_", "test_"))]
    package = [file for file in [path / "__init__.py"] if file.is_file() and not loose]
    return [file.resolve() for file in _project_files(path) or loose or package]


def _project_files(folder: Path) -> list[Path]:
    """The modules that a pyproject.toml offers as plugins."""
    groups = {}
    with suppress(OSError, ValueError, KeyError):
        groups = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"][
            "entry-points"
        ]
    targets = [
        t
        for group in ("learners", "filters", "measures", "resamplings")
        for t in groups.get(f"arfflin.{group}", {}).values()
    ]
    stems = dict.fromkeys(target.partition(":")[0].replace(".", "/") for target in targets)
    candidates = [
        root / f"{stem}{ending}"
        for stem in stems
        for root in (folder, folder / "src")
        for ending in (".py", "/__init__.py")
    ]
    return [file for file in candidates if file.is_file()]


sources = Sources()


def use_plugins(*paths: PathLike) -> None:
    """Make the learners in these files or folders known, as `--plugin` does.

    A file that is named is imported now. One in a folder is imported when it is needed.
    """
    for path in paths:
        for file in sources.add(path):
            if Path(path).is_file():
                file.load()
