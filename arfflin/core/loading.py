"""A fitted model from the document of a model file."""

from functools import partial
from typing import Any

import msgspec

from arfflin.common.files import PathLike
from arfflin.core.component import nested
from arfflin.core.documents import from_document
from arfflin.core.filter import Filter
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.core.training import Provenance, Training, with_training
from arfflin.data.attribute import Attribute
from arfflin.data.schema import Schema
from arfflin.storage.model_file import read_model_file
from arfflin.storage.values import Reader


def load_model(path: PathLike) -> Model:
    """Read a model file. Its learner must be built in, installed, or given as a plugin."""
    return read_model_file(path, _model, Learner.registry.find)


def _model(document: dict[str, Any]) -> Model:
    learner = from_document(Learner, document["learner"])
    tags: dict[str, Any] = {
        "$model": _model,
        "$learner": partial(from_document, Learner),
        "$filter": partial(from_document, Filter),
    }
    reader = Reader({type(component).__module__ for component in nested(learner)}, tags)
    attributes = msgspec.convert(document["schema"]["attributes"], tuple[Attribute, ...])
    target_index = range(len(attributes))[document["schema"]["class"]]
    model, preparation = reader.value(document["parameters"]), reader.value(document["preparation"])
    if not isinstance(model, Model):
        raise TypeError("the parameters are not a model")
    schema = Schema(attributes=attributes, target_index=target_index)
    provenance = msgspec.convert(document["data"], Provenance)
    return with_training(model, Training(learner, schema, preparation, provenance))
