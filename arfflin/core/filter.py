"""The recipe that learns, from some rows, a change to apply to any rows."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from arfflin.common.errors import ArfflinError, PluginError
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.component import READING_FLAGS, Component
from arfflin.data.dataset import Dataset
from arfflin.data.schema import Schema
from arfflin.data.transform import Transform
from arfflin.registry import substitutes
from arfflin.registry.lookup import Registry

FILTER_FLAGS = READING_FLAGS | frozenset(
    """
    -i --input -o --output -c --class --target -b --batch -r --second-input -s --second-output
    -decimal --decimal-places --to --output-format --sparse --dense --portable --weights
    """.split()
)
"""The flags of `arfflin filter`, which no filter may take."""


class Filter(Component):
    """Declare options as fields, and write a `fit` that returns a `Transform`."""

    registry: ClassVar[Registry[Any]] = Registry(
        "filter", "filter", FILTER_FLAGS, substitutes.FILTERS
    )

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "fit" in vars(cls):
            cls.fit = _framed(cls.fit)  # type: ignore[method-assign]

    def fit(self, data: Dataset) -> Transform:
        raise PluginError(f"{type(self).__name__} has no fit method")


class FittedFilter(Transform):
    """A filter's transform, for any data that has the columns which it was fitted on."""

    name: str
    suffix: str
    """What the relation's name gains, as in Weka."""
    schema: Schema
    step: Transform

    def apply(self, data: Dataset) -> Dataset:
        with plugin_errors(f"{self.name} failed", passing=(ArfflinError,)):
            changed = self.step.apply(self.schema.apply(data))
        if not isinstance(changed, Dataset) or len(changed) != len(data):
            raise PluginError(f"{self.name} must return a Dataset with the rows that it was given")
        return replace(changed, relation=changed.relation + self.suffix)


def _framed(fit: Callable[[Any, Dataset], Transform]) -> Any:
    @functools.wraps(fit)
    def framed(recipe: Filter, data: Dataset) -> Transform:
        name = type(recipe).__name__
        with plugin_errors(f"{name} failed to fit", passing=(ArfflinError,)):
            step = fit(recipe, data)
        if not isinstance(step, Transform):
            raise PluginError(f"{name}.fit returned {type(step).__name__}, not a Transform")
        suffix = "-" + "".join(recipe.weka_words())
        schema = Schema.of(data, _untouched_identifiers(step, data))
        return FittedFilter(name=name, suffix=suffix, schema=schema, step=step)

    return framed


def _untouched_identifiers(step: Transform, data: Dataset) -> list[str]:
    """The names of the marked identifiers that come out of `step` as they went in."""
    if not any(attribute.is_identifier for attribute in data.attributes):
        return []
    result = step.apply(data.take(slice(1)))
    return [attribute.name for attribute in result.attributes if attribute.is_identifier]
