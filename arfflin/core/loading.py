"""A fitted model from the document of a model file."""

from functools import partial
from typing import Any, TypeVar

import msgspec

from arfflin.common.files import PathLike
from arfflin.common.options import options_of
from arfflin.core.component import Component, nested
from arfflin.core.filter import Filter
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.core.training import Provenance, Training, with_training
from arfflin.data.attribute import Attribute
from arfflin.data.roles import Role
from arfflin.data.schema import Schema
from arfflin.storage.migrations.built_ins import was_built_in
from arfflin.storage.model_file import read_model_file
from arfflin.storage.values import Reader

C = TypeVar("C", bound=Component)


def load_model(path: PathLike) -> Model:
    """Read a model file. Its learner must be built in, installed, or given as a plugin."""
    return read_model_file(path, _model, Learner.registry.find, Learner.registry.has_plugin)


def _component(kind: type[C], document: dict[str, Any]) -> C:
    """Build the component that `to_document` described. `kind` is its base class."""
    name, values = document["name"], dict(document["options"])
    built_in = document.get("built_in", was_built_in(kind.registry.noun, name))
    found: type[C] = kind.registry.find_stored(name, built_in)
    for spec in options_of(found):
        if spec.nests and (value := values.get(spec.name)) is not None:
            items = [_component(spec.item_type, v) for v in (value if spec.repeats else [value])]
            values[spec.name] = items if spec.repeats else items[0]
    return found.create(values)


def _schema(document: dict[str, Any]) -> Schema:
    attributes = msgspec.convert(document["attributes"], tuple[Attribute, ...])
    return Schema(
        attributes=attributes,
        target_index=range(len(attributes))[document["class"]],
        unused=msgspec.convert(document["unused"], dict[str, Role]),
    )


def _model(document: dict[str, Any]) -> Model:
    learner = _component(Learner, document["learner"])
    tags: dict[str, Any] = {
        "$model": _model,
        "$learner": partial(_component, Learner),
        "$filter": partial(_component, Filter),
    }
    reader = Reader({type(component).__module__ for component in nested(learner)}, tags)
    model, preparation = reader.value(document["parameters"]), reader.value(document["preparation"])
    if not isinstance(model, Model):
        raise TypeError("the parameters are not a model")
    schema = _schema(document["schema"])
    provenance = msgspec.convert(document["data"], Provenance)
    return with_training(model, Training(learner, schema, preparation, provenance))
