"""Plugin files that the user has pointed to. Each is imported only when one of its names is."""

import ast
import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType

from arfflin.common.errors import PluginError, UsageError, note
from arfflin.common.files import PathLike
from arfflin.common.input_files import declare_inputs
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
    """A Python file that may register plugins, and what went wrong with it, if anything."""

    path: Path
    stamp: tuple[int, int]
    """The time of its last change, and its size."""
    names: frozenset[str] = frozenset()
    """The classes that its text shows it to register."""
    problem: PluginError | None = None
    is_tried: bool = False

    @classmethod
    def scan(cls, path: Path) -> "PluginFile":
        """Read which names the file at `path` registers, without running it."""
        file = cls(path, _stamp(path))
        file._attempt(file._read_names)
        return file

    @property
    def home(self) -> Path:
        """The file, or the folder of its package."""
        return self.path.parent if self.path.name == "__init__.py" else self.path

    @property
    def module(self) -> str:
        """The name under which the file is imported."""
        home = self.home
        folder = hashlib.sha256(os.fsencode(home.parent)).hexdigest()[:8]
        return f"{_PARENT}{folder}.{home.stem.replace('.', '_')}"

    def load(self) -> None:
        """Import the file, once. A failure is kept in `problem`."""
        if not (self.is_tried or self.problem):
            self.is_tried = True
            self._attempt(self._execute)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            with plugin_errors(f"the plugin {self.path.name} cannot be loaded", passing=()):
                step()
        except PluginError as error:
            self.problem = error

    def _read_names(self) -> None:
        self.names = _registered_names(ast.parse(self.path.read_bytes(), str(self.path)))

    def _execute(self) -> None:
        mount(self.module.partition(".")[0], self.home.parent)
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
    """Tell whether a module is a plugin file that was given by its path."""
    return module.startswith(_PARENT)


def own_name(module: str) -> str:
    """Return the top-level name that a module has, or would have if it were installed."""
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
    """All the plugin files that this process has been pointed to."""

    def __init__(self) -> None:
        self._files: dict[Path, PluginFile] = {}
        self._environment = ""

    def add(self, path: PathLike) -> list[PluginFile]:
        """Take note of a file, a package's project, or a folder of either, and return the files.

        A file that was edited since is imported afresh.
        """
        require_given(path)
        files = _plugin_files(Path(path).expanduser())
        for file in files:
            if file not in self._files or self._files[file].stamp != _stamp(file):
                self._files[file] = PluginFile.scan(file)
        return [self._files[file] for file in files]

    def files(self) -> list[PluginFile]:
        """Return the known files, including those that the environment variable lists."""
        if (listed := os.environ.get(ENVIRONMENT_VARIABLE, "")) != self._environment:
            self._environment = listed
            for path in filter(None, listed.split(os.pathsep)):
                try:
                    self.add(path)
                except UsageError as error:
                    note(f"{ENVIRONMENT_VARIABLE}: {error}")
        declare_inputs(file.home for file in self._files.values())
        return list(self._files.values())

    def problems(self) -> list[str]:
        """Return one message for each file that could not be loaded."""
        return [str(file.problem) for file in self._files.values() if file.problem]


def _plugin_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path.resolve()]
    if not path.is_dir():
        raise UsageError(f"there is no plugin file or folder {path}")
    loose = _visible(path.glob("*.py"))
    inner = [file for folder in _visible(path.glob("*/")) for file in _project_files(folder)]
    files = _project_files(path) or [*(loose or path.glob("__init__.py")), *inner]
    return [Path(os.path.realpath(file)) for file in files]


def _visible(paths: Iterable[Path]) -> list[Path]:
    return sorted(path for path in paths if not path.name.startswith(("_", ".", "test_")))


def _project_files(folder: Path) -> list[Path]:
    """Return the files of the modules that the folder's pyproject.toml offers as plugins."""
    import tomllib

    try:
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        groups = [v for k, v in project["entry-points"].items() if k.startswith("arfflin.")]
    except (OSError, ValueError, KeyError):
        return []
    targets = [target for group in groups for target in group.values()]
    stems = dict.fromkeys(target.partition(":")[0].replace(".", "/") for target in targets)
    candidates = [
        root / f"{stem}{ending}"
        for stem in stems
        for root in (folder, folder / "src")
        for ending in (".py", "/__init__.py")
    ]
    return [file for file in candidates if file.is_file()]


def _stamp(file: Path) -> tuple[int, int]:
    status = file.lstat()  # The path is resolved, so only a broken link is still a link.
    return status.st_mtime_ns, status.st_size


sources = Sources()


def use_plugins(*paths: PathLike) -> None:
    """Make the plugins in these files or folders known, as `--plugin` does.

    A file that is named is imported now. One in a folder is imported when it is needed.
    """
    for path in paths:
        for file in sources.add(path):
            if Path(path).is_file():
                file.load()
