"""The calls that plugin authors and users make on the registry."""

from collections.abc import Set
from typing import Any, TypeVar

from arfflin.common.errors import PluginError
from arfflin.core.capabilities import ABILITIES, TARGETS
from arfflin.core.component import Component
from arfflin.core.filter import Filter
from arfflin.core.learner import Learner

C = TypeVar("C", bound=Component)


def register(component: type[C]) -> type[C]:
    """Make a learner or a filter known by its class's name."""
    if not (isinstance(component, type) and issubclass(component, Component)):
        raise PluginError(f"@register is for subclasses of Learner or Filter, not {component!r}")
    if issubclass(component, Learner):
        _check_declaration(component, "targets", TARGETS)
        _check_declaration(component, "handles", ABILITIES)
        if not component.targets:
            raise PluginError(
                f'{component.__name__} must say what it predicts: targets = {{"numeric"}}, '
                '{"nominal"} or both'
            )
    component.registry.add(component)
    return component


def _check_declaration(learner: type[Learner], field: str, allowed: Set[str]) -> None:
    declared = getattr(learner, field)
    if isinstance(declared, str) or not set(declared) <= allowed:
        raise PluginError(
            f"{learner.__name__}.{field} is {declared!r}, but must be a set drawn from "
            + ", ".join(map(repr, sorted(allowed)))
        )


def learner(spec: Any, /, **options: Any) -> Learner:
    """A learner by name, with Weka's flags in the name or options as keywords."""
    return _configured(Learner, spec, options)


def filter(spec: Any, /, **options: Any) -> Filter:
    """A filter by name, likewise. Its `fit(data)` gives a transform with `apply(data)`."""
    return _configured(Filter, spec, options)


def _configured(kind: type[C], spec: Any, options: dict[str, Any]) -> C:
    if isinstance(spec, str):
        return kind.from_spec({"name": spec, **options})
    return kind.from_spec(spec).with_options(**options)
