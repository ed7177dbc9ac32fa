"""Finding learners, filters, measures and resamplings by name, wherever they come from."""

import functools
import sys
from collections.abc import Collection, Mapping, Sequence
from importlib import metadata
from typing import Generic, TypeVar

from arfflin.common.errors import PluginError, UsageError, did_you_mean, note
from arfflin.common.options import Options, options_of
from arfflin.common.plugin_errors import plugin_errors
from arfflin.common.version import __version__
from arfflin.registry.sources import own_name, sources
from arfflin.registry.weka_classes import classes_called, current_name, weka_absence

C = TypeVar("C", bound=Options)

WHOLE_MODULE = "__all__"
"""The name of an entry point whose module registers several classes."""
NAMESAKES = ("", "Supervised", "Weka")
"""What a built-in's name starts with, where its Weka class has the short name of another."""

_entry_points = functools.cache(metadata.entry_points)
"""The installed packages are read once, for all the registries."""


class Registry(Generic[C]):
    """The classes of one kind, by name. An outside plugin takes precedence over a built-in."""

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
        self._built_in: dict[str, type[C]] = {}
        self._registered: dict[str, type[C]] = {}
        self._noted: set[type[C]] = set()

    @functools.cached_property
    def _installed(self) -> metadata.EntryPoints:
        return _entry_points().select(group=f"arfflin.{self.noun}s")

    def _points(self, name: str, built_in: bool) -> list[metadata.EntryPoint]:
        return [p for p in self._installed if p.name == name and is_built_in(p.module) == built_in]

    def _load_modules(self) -> None:
        for point in [point for point in self._installed if point.name == WHOLE_MODULE]:
            with plugin_errors(f"{_package_of(point)} cannot be loaded", passing=()):
                point.load()

    def expand(self, words: Sequence[str]) -> list[str]:
        """Return a name and its flags, with any shorthand for a registered class spelt out."""
        found = (more for start, more in self._prefixes.items() if words[0].startswith(start))
        return [*next(found, ()), *words]

    def names(self) -> list[str]:
        """Return the sorted names of the classes that are built in, installed or registered."""
        self._load_modules()
        names = {*(point.name for point in self._installed), *self._built_in, *self._registered}
        return sorted(names - {WHOLE_MODULE}, key=str.lower)

    def add(self, component: type[C]) -> None:
        """Register a class under its name, unless another outside plugin has that name."""
        name, module = component.__name__, component.__module__
        self._check_flags(component)
        if is_built_in(module):
            self._built_in[name] = component
            return
        points, earlier = self._points(name, built_in=False), self._registered.get(name)
        rivals = [_package_of(point) for point in points if not _provides(point, module)]
        # A notebook may run a cell again, and a package's file may also be given by its path.
        if earlier and earlier.__module__ != module and _file_of(earlier) != _file_of(component):
            rivals.append(self.origin(earlier))
        if rivals:
            origins = f"one from {rivals[0]} and one from {self.origin(component)}"
            raise PluginError(f"two {self.noun}s are called {name}: {origins}; rename one")
        self._registered[name] = component

    def _check_flags(self, component: type[C]) -> None:
        owners = dict.fromkeys(self.reserved_flags, f"`arfflin {self.command}`")
        for spec in options_of(component):
            # A field may be called `seed`, say, if it has a flag of its own to be reached by.
            for flag in spec.declared_flags or spec.flags:
                if flag in owners or not flag.startswith("-"):
                    fault = f"belongs to {owners[flag]}" if flag in owners else "lacks its dash"
                    raise PluginError(
                        f"{component.__name__}.{spec.name} cannot have the flag {flag}, "
                        f"which {fault}; choose another"
                    )
                owners[flag] = "another option"

    def origin(self, component: type[C]) -> str:
        """Return where a class comes from: arfflin itself, a package, a file or a script."""
        if is_built_in(component.__module__):
            return "arfflin (built in)"
        point = self._point_of(component)
        return _package_of(point) if point else _file_of(component)

    def is_installed(self, component: type[C]) -> bool:
        """Tell whether any process finds a class by its name: it is built in, or in a package."""
        return is_built_in(component.__module__) or self._point_of(component) is not None

    def _point_of(self, component: type[C]) -> metadata.EntryPoint | None:
        package = component.__module__.partition(".")[0]
        points = self._points(component.__name__, built_in=False)
        return next((point for point in points if point.module.partition(".")[0] == package), None)

    def find(self, wanted: str) -> type[C]:
        """Return the class called `wanted`. Weka's full name, or `arfflin.NAME`, is a built-in."""
        if (current := current_name(wanted)) != wanted:
            note(f"{wanted} is called {current} in today's Weka")
            return self.find(current)
        prefix, dot, name = wanted.rpartition(".")
        for start in NAMESAKES if dot else ():
            own = self._load(start + name, built_in=True)
            if own and ((prefix, start) == ("arfflin", "") or _has_weka_name(own, wanted)):
                return own
        found = self._outside(name) or self._load(name, built_in=True) or self._unlisted(name)
        if found is None:
            raise self._absence(wanted, name)
        if name != wanted and not _has_weka_name(found, wanted):
            match = getattr(found, "weka_name", "")
            match = match or f"another implementation, which plain {name} runs"
            raise UsageError(f"arfflin lacks {wanted}; its own {name} is {match}")
        self._note_precedence(found)
        return found

    def find_stored(self, name: str, built_in: bool) -> type[C]:
        """Return the built-in or the outside class that saved a model, and never its namesake."""
        found = self._load(name, True) if built_in else self._outside(name) or self._unlisted(name)
        if found is None and name in self.names():
            raise UsageError(f"its {self.noun} {name} is not the one that is available here")
        return found or self.find(name)

    def has_plugin(self, name: str) -> bool:
        """Tell whether an outside class of this name is available."""
        return (self._outside(name) or self._unlisted(name)) is not None

    def _note_precedence(self, found: type[C]) -> None:
        name = found.__name__
        has_namesake = name in self._built_in or self._points(name, built_in=True)
        if has_namesake and not is_built_in(found.__module__) and found not in self._noted:
            self._noted.add(found)
            note(
                f"{name} from {self.origin(found)} takes precedence over the built-in "
                f"{self.noun}, which is still arfflin.{name}"
            )

    def _outside(self, name: str) -> type[C] | None:
        """Return the outside plugin of this name, after importing any file that declares it."""
        for file in sources.files():
            if name in file.names:
                file.load()
                if file.problem:
                    raise file.problem
        return self._load(name, built_in=False)

    def _unlisted(self, name: str) -> type[C] | None:
        """Return a class from the files whose text shows no names, which may yet register some."""
        for file in sources.files():
            if not file.names:
                file.load()
        return self._registered.get(name)

    def _load(self, name: str, built_in: bool) -> type[C] | None:
        """Return a built-in or an outside class, after importing its entry point if need be."""
        self._load_modules()
        classes = self._built_in if built_in else self._registered
        for point in [] if name in classes else self._points(name, built_in):
            with plugin_errors(f"{name} from {_package_of(point)} cannot be loaded", passing=()):
                if isinstance(loaded := point.load(), type):
                    self.add(loaded)
            if name not in classes:
                raise PluginError(
                    f"the entry point {name} of {_package_of(point)} leads to no {self.noun} "
                    "of that name; name it after its class"
                )
        return classes.get(name)

    def _absence(self, wanted: str, name: str) -> UsageError:
        if nearest := self._substitutes.get(name):
            return UsageError(f"arfflin lacks Weka's {name}; the nearest is {nearest}")
        if (real := classes_called(wanted) or classes_called(name)) and not sources.problems():
            return UsageError(weka_absence(real, self.noun))
        known = [*self.names(), *(name for file in sources.files() for name in file.names)]
        remedy = did_you_mean(name, set(known) - {name}, f"`arfflin {self.noun}s` lists them")
        if problems := sources.problems():
            remedy = f", perhaps because {problems[0]}"
        return UsageError(f"there is no {self.noun} {wanted!r}{remedy}")

    def defined_in(self, modules: Collection[str]) -> list[type[C]]:
        """Return the outside classes that these modules, or modules inside them, registered."""
        prefixes = tuple(f"{module}." for module in modules)
        return [c for c in self._registered.values() if f"{c.__module__}.".startswith(prefixes)]

    def built_ins(self) -> list[type[C]]:
        """Return every built-in class, without importing any plugin's file."""
        names = {point.name for point in self._installed if is_built_in(point.module)}
        for name in sorted(names - {WHOLE_MODULE}):
            self._load(name, built_in=True)
        return list(self._built_in.values())

    def everything(self) -> tuple[list[type[C]], list[str]]:
        """Return the class that each name stands for, and the faults of those that do not load."""
        for file in sources.files():
            file.load()
        found, problems = [], []
        for name in self.names():
            try:
                found.append(self._load(name, built_in=False) or self.find_stored(name, True))
            except PluginError as error:
                problems.append(str(error))
        return found, problems


def is_built_in(module: str) -> bool:
    """Tell whether the module of this name is part of arfflin."""
    return module.startswith("arfflin.")


def _has_weka_name(component: type, wanted: str) -> bool:
    return f".{getattr(component, 'weka_name', '')}".endswith("." + wanted.lstrip("."))


def _provides(point: metadata.EntryPoint, module: str) -> bool:
    return own_name(module) == own_name(point.module)


def _package_of(point: metadata.EntryPoint) -> str:
    if is_built_in(point.module):
        return f"package arfflin {__version__}"
    return f"package {point.dist.name} {point.dist.version}" if point.dist else point.value


def _file_of(component: type) -> str:
    return getattr(sys.modules.get(component.__module__), "__file__", None) or "this script"
