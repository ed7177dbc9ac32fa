"""What the models and the filters inside a model know, which holds for that model too."""

import functools
import operator
from typing import Any

from arfflin.common.records import fields_of
from arfflin.core.model import Model
from arfflin.core.training import training_of
from arfflin.data.dataset import Dataset
from arfflin.data.history import History
from arfflin.data.transform import Transform


def _parts(model: Model) -> list[Any]:
    """Return `model` and the values of its fields, with tuples and lists taken apart."""
    fields = [f if isinstance(f, tuple | list) else [f] for f in fields_of(model).values()]
    return [model, *(value for field in fields for value in field)]


def read_as_text(model: Model, header: Dataset) -> set[str]:
    """Return the nominal predictors that a filter or a model inside `model` reads as free text."""
    if not (names := {a.name for a in header.attributes if a.is_nominal} - {header.target.name}):
        return names
    parts = [inner.schema if (inner := training_of(part)) else part for part in _parts(model)]
    return names & {name for p in parts if isinstance(p, Transform) for name in p.text_columns()}


def unused_by_inner_models(model: Model, header: Dataset) -> list[str]:
    """Return the unused columns that the fitted models inside `model` do without.

    A group or a time is needed only by a formula. A filter may have made predictors out of an
    identifier, so that counts only if some model got it and left it out, or no filter read it.
    """
    parts = _parts(model) if header.unused else []
    if not (schemas := [training.schema for training in map(training_of, parts) if training]):
        return []
    needed = {attribute.name for schema in schemas for attribute in schema.predictors}
    left_out = {name for schema in schemas for name in schema.unused}
    if steps := [part for part in parts if isinstance(part, Transform)]:
        left_out |= {name for name in header.unused if not any(s.reads_column(name) for s in steps)}
    return [
        name
        for name, role in header.unused.items()
        if name not in needed and (role.divides_rows or name in left_out)
    ]


def inner_history(model: Model) -> History:
    """Return all that was done to the training rows of the fitted models inside `model`."""
    histories = (training.history for training in map(training_of, _parts(model)) if training)
    return functools.reduce(operator.or_, histories, History())
