"""A fitted model as the document of a model file."""

from typing import Any

import msgspec

from arfflin.common.files import PathLike
from arfflin.common.records import Record
from arfflin.core.component import Component
from arfflin.core.documents import to_document
from arfflin.core.training import require_training, training_of, with_training
from arfflin.storage.model_file import write_model_file
from arfflin.storage.values import stored, stored_attribute


def save_model(model: Record, path: PathLike) -> None:
    """Write a model that came from a learner's fit to a model file."""
    write_model_file(path, lambda: _document(model))


def _document(model: Record) -> dict[str, Any]:
    training = require_training(model)
    return {
        "learner": to_document(training.learner, with_origin=True),
        "data": msgspec.to_builtins(training.provenance),
        "history": msgspec.to_builtins(training.history),
        "ranges": stored(training.ranges),
        "schema": {
            "attributes": list(map(stored_attribute, training.schema.attributes)),
            "class": training.schema.target_index,
            "unused": msgspec.to_builtins(training.schema.unused),
        },
        "preparation": stored(training.preparation, _special),
        "parameters": stored(with_training(model, None), _special),
    }


def _special(value: Any) -> dict[str, Any] | None:
    if isinstance(value, Component) and value.registry.noun in ("learner", "filter"):
        return {f"${value.registry.noun}": to_document(value, with_origin=True)}
    return {"$model": _document(value)} if training_of(value) else None
