"""Finding learners and filters by name, wherever they come from."""

import functools
import sys
from collections.abc import Collection, Mapping, Sequence
from importlib import metadata
from typing import Generic, TypeVar

from arfflin.common.errors import PluginError, UsageError, did_you_mean
from arfflin.common.options import Options, options_of
from arfflin.common.plugin_errors import plugin_errors
from arfflin.registry.sources import own_name, sources

C = TypeVar("C", bound=Options)


WHOLE_MODULE = "__all__"
"""The name of an entry point whose module registers several classes."""


class Registry(Generic[C]):
    """Classes by name. An installed one is imported only when it is asked for."""

    def __init__(
        self,
        noun: str,
        command: str = "",
        reserved_flags: Collection[str] = (),
        substitutes: Mapping[str, str] = {},
        prefixes: Mapping[str, Sequence[str]] = {},
    ) -> None:
        """`command` is the one that runs such a class, and has `reserved_flags` for itself.

        `substitutes` gives the nearest class for names of Weka's that are lacking. `prefixes` gives
        the words to put in front of a name that starts in a certain way.
        """
        self.noun, self.command, self.reserved_flags = noun, command, reserved_flags
        self._substitutes, self._prefixes = substitutes, prefixes
        self._registered: dict[str, type[C]] = {}

    @functools.cached_property
    def _installed(self) -> dict[str, list[metadata.EntryPoint]]:
        installed: dict[str, list[metadata.EntryPoint]] = {}
        for point in _entry_points().select(group=f"arfflin.{self.noun}s"):
            if point.name != WHOLE_MODULE:
                installed.setdefault(point.name, []).append(point)
        return installed

    def _load_modules(self) -> None:
        for point in _entry_points().select(group=f"arfflin.{self.noun}s", name=WHOLE_MODULE):
            with plugin_errors(f"{_package_of(point)} cannot be loaded", passing=()):
                point.load()

    def expand(self, words: Sequence[str]) -> list[str]:
        """Return a name and its flags, with any shorthand for a registered class spelt out."""
        found = (more for start, more in self._prefixes.items() if words[0].startswith(start))
        return [*next(found, ()), *words]

    def names(self) -> list[str]:
        self._load_modules()
        return sorted({*self._installed, *self._registered}, key=str.lower)

    def add(self, component: type[C]) -> None:
        name, module = component.__name__, component.__module__
        self._check_flags(component)
        earlier = self._registered.get(name)
        # A notebook may run a cell again, and a package's file may also be given by its path.
        if earlier and not _is_same_code(earlier, component):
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
        top = component.__module__.partition(".")[0]
        own = [point for point in points if point.module.partition(".")[0] == top]
        return _package_of(own[0]) if own else _file_of(component)

    def find(self, wanted: str) -> type[C]:
        """The class called `wanted`, which may be Weka's full name for it."""
        name = wanted.rpartition(".")[2]
        found = self._find(name)
        if found is None:
            raise self._absence(wanted, name)
        weka_name = getattr(found, "weka_name", "")
        if name != wanted and not f".{weka_name}".endswith("." + wanted.lstrip(".")):
            match = (
                f"is {weka_name}"
                if weka_name
                else f"is another implementation, which plain {name} runs"
            )
            raise UsageError(f"arfflin lacks {wanted}; its own {name} {match}")
        return found

    def _find(self, name: str) -> type[C] | None:
        self._load_modules()
        files, points = sources.declaring(name), self._installed.get(name, [])
        others = [p for p in points if not any(_covers(p, file.module) for file in files)]
        origins = [*map(_package_of, others), *(str(file.path) for file in files)]
        if len(origins) > 1:
            raise self._clash(name, *origins[:2])
        for file in files:
            file.load()
            if file.problem:
                raise file.problem
        if name not in self._registered and points:
            return self._load(points[0])
        if name not in self._registered:  # A file may register names that its text does not show.
            for file in sources.files():
                if not file.names:
                    file.load()
        return self._registered.get(name)

    def _absence(self, wanted: str, name: str) -> UsageError:
        if name in self._substitutes:
            return UsageError(
                f"arfflin lacks Weka's {name}; the nearest is {self._substitutes[name]}"
            )
        known = [*self.names(), *(name for file in sources.files() for name in file.names)]
        remedy = did_you_mean(name, set(known) - {name}, f"`arfflin {self.noun}s` lists them")
        if problems := sources.problems():
            remedy = f", perhaps because {problems[0]}"
        return UsageError(f"there is no {self.noun} {wanted!r}{remedy}")

    def _load(self, point: metadata.EntryPoint) -> type[C]:
        with plugin_errors(f"{point.name} from {_package_of(point)} cannot be loaded", passing=()):
            loaded = point.load()
            if point.name not in self._registered and isinstance(loaded, type):
                self.add(loaded)
        if point.name not in self._registered:
            raise PluginError(
                f"the entry point {point.name} of {_package_of(point)} leads to no {self.noun} "
                "of that name; name it after its class"
            )
        return self._registered[point.name]

    def defined_in(self, modules: Collection[str]) -> list[type[C]]:
        return [
            component
            for component in self._registered.values()
            if any(f"{component.__module__}.".startswith(f"{module}.") for module in modules)
        ]

    def everything(self) -> tuple[list[type[C]], list[str]]:
        """All that can be loaded, and what is wrong with installed ones that cannot."""
        for file in sources.files():
            file.load()
        found, problems = [], []
        for name in self.names():
            try:
                found.append(self._registered.get(name) or self._installed_one(name))
            except PluginError as error:
                problems.append(str(error))
        return found, problems

    def _installed_one(self, name: str) -> type[C]:
        points = self._installed[name]
        if len(points) > 1:
            raise self._clash(name, *map(_package_of, points[:2]))
        return self._load(points[0])


_entry_points = functools.cache(metadata.entry_points)


def _covers(point: metadata.EntryPoint, module: str) -> bool:
    return own_name(module) == own_name(point.module)


def _is_same_code(first: type, second: type) -> bool:
    return first.__module__ == second.__module__ or _file_of(first) == _file_of(second)


def _package_of(point: metadata.EntryPoint) -> str:
    if point.dist is None:
        return point.value
    if point.dist.name == "arfflin":
        return "arfflin (built in)"
    return f"package {point.dist.name} {point.dist.version}"


def _file_of(component: type) -> str:
    return getattr(sys.modules.get(component.__module__), "__file__", None) or "this script"
