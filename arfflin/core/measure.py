"""A number that says how good some predictions are."""

import math
from collections.abc import Set
from numbers import Real
from typing import Any, ClassVar

from arfflin.common.errors import PluginError, UsageError, quote
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.capabilities import target_kind
from arfflin.core.component import Component
from arfflin.core.predictions import Predictions
from arfflin.data.attribute import Attribute
from arfflin.data.class_labels import LABELS_REMEDY
from arfflin.registry.lookup import Registry


class Measure(Component):
    """Say what it scores in `targets` and which way is better, and write `score`."""

    registry: ClassVar[Registry[Any]] = Registry("measure")
    targets: ClassVar[Set[str]] = frozenset()
    """The kinds of class that it scores: "numeric", "nominal" or both."""
    higher_is_better: ClassVar[bool]
    title: ClassVar[str] = ""
    """Its line in the report. By default that is its name."""
    column: ClassVar[str] = ""
    """Its column in an experiment's results. By default that is its name."""
    is_fraction: ClassVar[bool] = False
    """Whether the report and the results show it times 100, as a percentage."""
    is_per_class: ClassVar[bool] = False
    """Whether it is of the class `predictions.target.positive_index`, which reports then name."""
    when_empty: ClassVar[float] = math.nan
    """Its value where no row has both a class and a weight."""

    def score(self, predictions: Predictions) -> float:
        """Return the value for some predictions, all of whose rows have a class."""
        raise NotImplementedError("a measure needs a score method")


def apply_measure(measure: Measure, predictions: Predictions) -> float:
    """Score the rows of `predictions` that have a class. An undefined value is NaN."""
    rows = predictions.labelled
    if not rows.shared(_has_weight):
        return measure.when_empty
    with plugin_errors(f"{type(measure).__name__} failed to score"):
        value = measure.score(rows)
    if not isinstance(value, Real):
        raise PluginError(f"{measure}.score returned {type(value).__name__}, not a number")
    return float(value)


def with_class_name(text: str, measure: Measure, target: Attribute) -> str:
    """Return `text`, a name of `measure`, followed by the positive label if it is of that class."""
    return (
        f"{text} of {quote(target.labels[target.positive_index])}" if measure.is_per_class else text
    )


def _has_weight(predictions: Predictions) -> bool:
    return bool(predictions.weights.any())


def require_measurable(measure: Measure, target: Attribute) -> None:
    """Refuse a measure that is not for this kind of class."""
    if (kind := target_kind(target)) not in measure.targets:
        remedy = f"{LABELS_REMEDY}, or see" if kind == "numeric" else "see"
        raise UsageError(f"{measure} does not score a {kind} class; {remedy} `arfflin measures`")
