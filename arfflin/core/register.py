"""The calls that plugin authors and users make on the registry."""

from typing import Any, TypeVar

from arfflin.common.errors import PluginError
from arfflin.core.capabilities import ABILITIES, FORWARDS_FORMULA, TAKES_OFFSET, TARGETS
from arfflin.core.component import Component
from arfflin.core.filter import Filter
from arfflin.core.learner import Learner
from arfflin.core.measure import Measure

C = TypeVar("C", bound=Component)


def register(component: type[C]) -> type[C]:
    """Make a learner, filter, measure or resampling known by its class's name."""
    if not (isinstance(component, type) and issubclass(component, Component)):
        kinds = "Learner, Filter, Measure or Resampling"
        raise PluginError(f"@register is for subclasses of {kinds}, not {component!r}")
    name = component.__name__
    abilities = ABILITIES | {FORWARDS_FORMULA, TAKES_OFFSET}
    for field, allowed in (("targets", TARGETS), ("handles", abilities)):
        declared = getattr(component, field, ())
        if isinstance(declared, str) or not set(declared) <= allowed:
            choices = ", ".join(map(repr, sorted(allowed)))
            raise PluginError(
                f"{name}.{field} is {declared!r}, but must be a set drawn from {choices}"
            )
    if not getattr(component, "targets", True):
        verb = "predicts" if issubclass(component, Learner) else "scores"
        remedy = 'targets = {"numeric"}, {"nominal"} or both'
        raise PluginError(f"{name} must say what it {verb}: {remedy}")
    if issubclass(component, Measure) and not hasattr(component, "higher_is_better"):
        raise PluginError(f"{name} must say which way is better: higher_is_better = True or False")
    component.registry.add(component)
    return component


def learner(spec: Any, /, **options: Any) -> Learner:
    """Return a learner by name, with Weka's flags in the name or options as keywords."""
    return _configured(Learner, spec, options)


def filter(spec: Any, /, **options: Any) -> Filter:
    """Return a filter by name, with Weka's flags in the name or options as keywords."""
    return _configured(Filter, spec, options)


def _configured(kind: type[C], spec: Any, options: dict[str, Any]) -> C:
    if isinstance(spec, str):
        return kind.from_spec({"name": spec, **options})
    return kind.from_spec(spec).with_options(**options)
