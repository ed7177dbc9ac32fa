"""Finding learners and filters by name, wherever they come from."""

import functools
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from arfflin.common.errors import ArfflinError, PluginError, UsageError, suggestion
from arfflin.common.options import options_of

if TYPE_CHECKING:
    from arfflin.plugin.component import Component

C = TypeVar("C", bound="Component")

_PACKAGE = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Entry(Generic[C]):
    """One line of a listing: a component, or why it could not be loaded."""

    name: str
    origin: str
    component: type[C] | None = None
    problem: str = ""


class Registry(Generic[C]):
    """Classes by name. An installed one is imported only when it is asked for."""

    def __init__(self, noun: str, command: str, reserved_flags: Collection[str]) -> None:
        self.noun, self.command, self.reserved_flags = noun, command, reserved_flags
        self._registered: dict[str, type[C]] = {}

    @functools.cached_property
    def _installed(self) -> dict[str, list[metadata.EntryPoint]]:
        installed: dict[str, list[metadata.EntryPoint]] = {}
        for point in metadata.entry_points(group=f"arfflin.{self.noun}s"):
            installed.setdefault(point.name, []).append(point)
        return installed

    def names(self) -> list[str]:
        return sorted({*self._installed, *self._registered}, key=str.lower)

    def add(self, component: type[C]) -> None:
        name, module = component.__name__, component.__module__
        self._check_flags(component)
        earlier = self._registered.get(name)
        if earlier and earlier.__module__ != module:  # A notebook may run a cell again.
            raise self._clash(name, self.origin(earlier), _file_of(component))
        points = self._installed.get(name, [])
        if points and not any(_covers(point, module) for point in points):
            raise self._clash(name, _package_of(points[0]), _file_of(component))
        self._registered[name] = component

    def _check_flags(self, component: type[C]) -> None:
        seen: set[str] = set()
        for spec in options_of(component):
            # A field may be called `seed`, say, if it has a flag of its own to be reached by.
            for flag in spec.declared_flags or spec.flags:
                if flag in self.reserved_flags or flag in seen or not flag.startswith("-"):
                    owner = "another option" if flag in seen else f"`arfflin {self.command}`"
                    fault = f"belongs to {owner}" if flag.startswith("-") else "lacks its dash"
                    raise PluginError(
                        f"{component.__name__}.{spec.name} cannot have the flag {flag}, "
                        f"which {fault}; choose another"
                    )
                seen.add(flag)

    def _clash(self, name: str, first: str, second: str) -> PluginError:
        return PluginError(
            f"two {self.noun}s are called {name}: one from {first} and one from {second}; "
            "rename one"
        )

    def origin(self, component: type[C]) -> str:
        points = self._installed.get(component.__name__, [])
        own = [point for point in points if _covers(point, component.__module__)]
        return _package_of(own[0]) if own else _file_of(component)

    def find(self, wanted: str) -> type[C]:
        """The class called `wanted`, which may be Weka's full name for it."""
        name = wanted.rpartition(".")[2]
        if name not in self._registered and name not in self._installed:
            remedy = suggestion(name, self.names(), f"`arfflin {self.noun}s` lists them")
            raise UsageError(f"there is no {self.noun} {wanted!r}{remedy}")
        points = self._installed.get(name, [])
        if len(points) > 1:
            raise self._clash(name, *map(_package_of, points[:2]))
        found = self._registered.get(name) or self._load(points[0])
        if name != wanted and not f".{found.weka_name}".endswith("." + wanted.lstrip(".")):
            match = f"is {found.weka_name}" if found.weka_name else "is not one of Weka's"
            raise UsageError(f"there is no {self.noun} {wanted!r}; arfflin's {name} {match}")
        return found

    def _load(self, point: metadata.EntryPoint) -> type[C]:
        with blamed(f"{point.name} from {_package_of(point)} cannot be loaded"):
            loaded = point.load()
            if point.name not in self._registered and isinstance(loaded, type):
                self.add(loaded)
        if point.name not in self._registered:
            raise PluginError(
                f"the entry point {point.name} of {_package_of(point)} leads to no {self.noun} "
                "of that name; name it after its class"
            )
        return self._registered[point.name]

    def entries(self) -> Iterator[Entry[C]]:
        """Everything known, loaded. One that is broken does not hide the others."""
        for name in self.names():
            try:
                component = self.find(name)
                yield Entry(name, self.origin(component), component)
            except PluginError as error:
                yield Entry(name, _package_of(self._installed[name][0]), problem=str(error))


def _covers(point: metadata.EntryPoint, module: str) -> bool:
    return module.partition(".")[0] == point.module.partition(".")[0]


def _package_of(point: metadata.EntryPoint) -> str:
    if point.dist is None:
        return point.value
    if point.dist.name == "arfflin":
        return "arfflin (built in)"
    return f"package {point.dist.name} {point.dist.version}"


def _file_of(component: type) -> str:
    return getattr(sys.modules.get(component.__module__), "__file__", None) or "this script"


@contextmanager
def blamed(subject: str, *, passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
    """Turn a fault in a plugin's code into one line with the plugin's own file and line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, (*passing, MemoryError)):
            raise
        if isinstance(error, ArfflinError):
            cause = str(error)
        else:
            cause = f"{type(error).__name__}: {getattr(error, 'msg', None) or error}"
        raise PluginError(f"{subject}: {_place_of(error)}{' '.join(cause.split())}") from error


def _place_of(error: BaseException) -> str:
    """The innermost line in the file of the first code outside arfflin that the error passed."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}: "
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not Path(frame.filename).resolve().is_relative_to(_PACKAGE)
        and not frame.filename.startswith(("<frozen", "<string"))
        and Path(frame.filename).parts[-2:-1] not in (("importlib",), ("metadata",))
        and Path(frame.filename).name != "contextlib.py"
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{own[-1].filename}, line {own[-1].lineno}: " if own else ""
