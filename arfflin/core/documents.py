"""A learner or filter as plain values, for JSON reports, model files and journals."""

from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from arfflin.common.options import options_of
from arfflin.core.component import Component

C = TypeVar("C", bound=Component)


def to_document(component: Component) -> dict[str, Any]:
    """Return the name and the options of `component`, nested ones included."""
    options = {name: _plain(value) for name, value in component.option_values().items()}
    return {"name": type(component).__name__, "options": options}


def from_document(kind: type[C], document: Mapping[str, Any]) -> C:
    """Build the component that `to_document` described. `kind` is its base class."""
    found: type[C] = kind.registry.find(document["name"])
    values = dict(document["options"])
    for spec in options_of(found):
        if spec.nests and (value := values.get(spec.name)) is not None:
            items = [from_document(spec.item_type, v) for v in (value if spec.repeats else [value])]
            values[spec.name] = items if spec.repeats else items[0]
    return found.create(values)


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, Component):
        return to_document(value)
    return msgspec.to_builtins(value, enc_hook=_describe)


def _describe(value: Any) -> str:
    """An estimator's own text may leave out some of its parameters, which this must tell apart."""
    parameters = value.get_params() if hasattr(value, "get_params") else None
    return " ".join((repr(value) + (f" with {parameters}" if parameters else "")).split())
