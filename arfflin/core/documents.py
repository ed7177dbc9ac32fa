"""A learner or filter as plain values, for JSON reports, model files and journals."""

from typing import Any

import msgspec

from arfflin.core.component import Component
from arfflin.registry.lookup import is_built_in


def to_document(component: Component, with_origin: bool = False) -> dict[str, Any]:
    """Return the name and the options of `component`, nested ones included.

    With `with_origin`, each also says whether it is built in, which tells namesakes apart.
    """
    kind, values = type(component), component.option_values()
    origin = {"built_in": is_built_in(kind.__module__)} if with_origin else {}
    options = {name: _plain(value, with_origin) for name, value in values.items()}
    return {"name": kind.__name__, **origin, "options": options}


def _plain(value: Any, with_origin: bool) -> Any:
    if isinstance(value, tuple):
        return [_plain(item, with_origin) for item in value]
    if isinstance(value, Component):
        return to_document(value, with_origin)
    return msgspec.to_builtins(value, enc_hook=_describe)


def _describe(value: Any) -> str:
    """An estimator's own text may leave out some of its parameters, which this must tell apart."""
    parameters = value.get_params() if hasattr(value, "get_params") else None
    return " ".join((repr(value) + (f" with {parameters}" if parameters else "")).split())
