"""Settling the class of a training set, once for all its folds and inner learners."""

from collections.abc import Collection
from typing import Any, TypeVar

from arfflin.common.errors import UsageError, quote_list
from arfflin.core.component import Component, inherited_option, nested
from arfflin.core.formulas import has_factor_class
from arfflin.data.class_labels import (
    has_class_codes,
    rarest_label,
    with_positive,
)
from arfflin.data.rows import Rows

R = TypeVar("R", bound=Rows)


def positive_of(component: Component) -> Any:
    """Return the label after `--positive`, which any learner inside `component` may have."""
    learners = (part for part in nested(component) if part.registry.noun == "learner")
    given = (inherited_option(learner, "positive") for learner in learners)
    labels = {str(label): label for label in given if label is not None}
    if len(labels) > 1:
        raise UsageError(f"--positive names {quote_list(list(labels))}; choose one label")
    return next(iter(labels.values()), None)


def wants_labels(component: Component, kinds: Collection[str], rows: Rows) -> bool:
    """Tell whether a `component` for these `kinds` of class takes the rows' numbers as labels."""
    if "nominal" not in kinds or not rows.header.target.is_number:
        return False
    if has_factor_class(component, rows.header):
        return True
    classifies = "numeric" not in kinds or positive_of(component) is not None
    return classifies and has_class_codes(rows)


def with_chosen_positive(component: Component, rows: R) -> R:
    """Return `rows` with the positive label that was asked for, or else a table's rarest.

    A table's first label only says how its rows are sorted, while a header's is meant.
    """
    header, label = rows.header, positive_of(component)
    is_open = header.target.is_nominal and header.target.positive is None
    is_as_weka = any(getattr(part, "as_weka", False) for part in nested(component))
    if label is None and is_open and not (header.origin.declares_labels or is_as_weka):
        label = rarest_label(rows.classes)
    return rows if label is None or label == header.target.positive else with_positive(rows, label)
