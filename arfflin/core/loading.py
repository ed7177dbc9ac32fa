"""A fitted model from the document of a model file."""

from functools import partial
from typing import Any, TypeVar

import msgspec

from arfflin.common.files import PathLike
from arfflin.common.options import options_of
from arfflin.common.records import Record, stored_names
from arfflin.core.component import Component, nested
from arfflin.core.filter import Filter, FittedFilter
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.core.training import Provenance, Training, with_training
from arfflin.data.history import History
from arfflin.data.roles import Role
from arfflin.data.schema import Schema
from arfflin.registry.lookup import is_built_in
from arfflin.storage.model_file import read_model_file
from arfflin.storage.values import Reader

C = TypeVar("C", bound=Component)


def load_model(path: PathLike) -> Model:
    """Read a model file. Its learner must be built in, installed, or given as a plugin."""
    return read_model_file(path, _model, Learner.registry.find, Learner.registry.has_plugin)


def _component(kind: type[C], document: dict[str, Any]) -> C:
    """Build the component that `to_document` described. `kind` is its base class."""
    name, values = document["name"], dict(document["options"])
    found: type[C] = kind.registry.find_stored(name, document["built_in"])
    for spec in options_of(found):
        if spec.nests and (value := values.get(spec.name)) is not None:
            items = [_component(spec.item_type, v) for v in (value if spec.repeats else [value])]
            values[spec.name] = items if spec.repeats else items[0]
    return found.create(values)


def _schema(document: dict[str, Any], reader: Reader) -> Schema:
    attributes = tuple(map(reader.attribute, document["attributes"]))
    return Schema(
        attributes=attributes,
        target_index=range(len(attributes))[document["class"]],
        unused=msgspec.convert(document["unused"], dict[str, Role]),
    )


class _ModelReader(Reader):
    """Also finds the records of learners and filters that a `fit` looked up by name.

    No option names those, so they may not be imported yet. Only what the registries offer is
    imported: a file cannot name a module.
    """

    def value(self, item: Any) -> Any:
        if module := _filter_plugin_module(item):
            # The filter's own `Step` is meant here, even if the learner's module has one too.
            step = _ModelReader({module}, self.tags).value(item["step"])
            return super().value(item | {"step": None}).changed(step=step)
        return super().value(item)

    def classes(self, name: str) -> list[type[Record]]:
        for registry in (Filter.registry, Learner.registry):
            if found := super().classes(name):
                return found
            if is_built_in(name):
                registry.built_ins()
            else:
                registry.everything()
        return super().classes(name)


def _filter_plugin_module(item: Any) -> str | None:
    """Return the module of the plugin whose fitted filter a stored value is, if it is one."""
    if not isinstance(item, dict) or item.get("$type") != stored_names(FittedFilter).type_name:
        return None
    if is_built_in(item["step"].get("$type", "")) or not Filter.registry.has_plugin(item["name"]):
        return None
    return Filter.registry.find_stored(item["name"], built_in=False).__module__


def _model(document: dict[str, Any]) -> Model:
    learner = _component(Learner, document["learner"])
    tags: dict[str, Any] = {
        "$model": _model,
        "$learner": partial(_component, Learner),
        "$filter": partial(_component, Filter),
    }
    reader = _ModelReader({type(component).__module__ for component in nested(learner)}, tags)
    model, preparation = reader.value(document["parameters"]), reader.value(document["preparation"])
    if not isinstance(model, Model):
        raise TypeError("the parameters are not a model")
    schema = _schema(document["schema"], reader)
    provenance = msgspec.convert(document["data"], Provenance)
    history, ranges = (
        msgspec.convert(document["history"], History),
        reader.value(document["ranges"]),
    )
    return with_training(model, Training(learner, schema, preparation, provenance, history, ranges))
