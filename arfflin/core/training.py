"""What the framework adds to a fitted model, so that it can take raw data and be saved."""

import copy
from dataclasses import dataclass, replace
from typing import TypeVar, cast

from arfflin.common.arrays import Floats
from arfflin.common.errors import ArfflinError
from arfflin.common.records import Record, fields_of
from arfflin.core.component import Component
from arfflin.data.history import History
from arfflin.data.schema import Schema
from arfflin.data.transform import Transform
from arfflin.formula.design import FittedFormula

M = TypeVar("M", bound=Record)


@dataclass(frozen=True)
class Provenance:
    """The data that a model was fitted on. A model that only scores a fold has no hash."""

    relation: str
    rows: int
    hash: str


@dataclass(frozen=True, eq=False)
class Training:
    """How a model came about.

    Attributes:
        learner: The learner that fitted it.
        schema: The training attributes, with their roles and the rules by which they were read.
        preparation: The steps that prepare rows for the model's own code.
        provenance: The training data's name, size and hash.
        history: What was done to the training rows, for this model or for any inside it.
        ranges: The ends of each attribute, of shape (2, attributes), if the model is the outermost.
    """

    learner: Component
    schema: Schema
    preparation: tuple[Transform, ...]
    provenance: Provenance
    history: History
    ranges: Floats | None

    @property
    def formulas(self) -> list[FittedFormula]:
        """The steps of the preparation that are formulas."""
        return [step for step in self.preparation if isinstance(step, FittedFormula)]

    @property
    def first_formula(self) -> FittedFormula | None:
        """The formula that gets the rows as the schema gives them, if there is one."""
        first = self.preparation[0] if self.preparation else None
        return first if isinstance(first, FittedFormula) else None


def training_of(model: object) -> Training | None:
    """Return how a model was fitted, or None for one that did not come from a learner's fit."""
    return getattr(model, "_training", None)


def history_of(model: object) -> History:
    """Return what was done to the training rows of a model, or of the model that it is part of."""
    training = training_of(model)
    return training.history if training else getattr(model, "_history", History())


def require_training(model: Record) -> Training:
    """Like `training_of`, but raise in place of None."""
    if (training := training_of(model)) is None:
        raise ArfflinError("this model did not come from a learner's fit, so it has no schema")
    return training


def behind_formula(model: M) -> M:
    """Return a model whose first step is a formula as the model of that formula's columns."""
    training = require_training(model)
    _, schema, *rest = training.preparation
    inner = replace(training, schema=cast(Schema, schema), preparation=tuple(rest))
    return with_training(model, inner)


def with_training(model: M, training: Training | None) -> M:
    """Return a copy of `model` that has `training`."""
    twin = _with_attribute(model, "_training", training)
    if training and training.history != History():
        # Parts that were fitted from its summary have no training of their own.
        for name, value in fields_of(model).items():
            if isinstance(value, tuple) and value and all(map(_is_bare_model, value)):
                parts = (_with_attribute(part, "_history", training.history) for part in value)
                object.__setattr__(twin, name, tuple(parts))
    return twin


def _is_bare_model(value: object) -> bool:
    return hasattr(type(value), "training_history") and training_of(value) is None


def _with_attribute(model: M, name: str, value: object) -> M:
    twin = copy.copy(model)
    object.__setattr__(twin, name, value)
    return twin
