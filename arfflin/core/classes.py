"""Settling the class of a training set, once for all its folds and inner learners."""

from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from arfflin.common.errors import UsageError, quote, quote_list
from arfflin.core.component import Component, inherited_option, nested
from arfflin.core.formulas import has_factor_class, outermost_formulas
from arfflin.data.class_labels import (
    has_class_codes,
    rarest_label,
    with_positive,
)
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.formula.class_condition import ClassCondition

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


def condition_of(formulas: Iterable[str], header: Dataset) -> ClassCondition | None:
    """Return the condition that `formulas` have as their class, on which they must agree."""
    from arfflin.formula.terms import class_condition, class_named_by

    named = (text for text in formulas if class_named_by(text, header) == header.target_index)
    conditions = [class_condition(text, header) for text in named]
    if derived := header.target.spelling.condition:
        conditions.append(derived)
    texts = dict.fromkeys(each.test.text if each else header.target.name for each in conditions)
    if len(texts) > 1:
        raise UsageError(f"the formulas must predict one class, not {quote_list(list(texts))}")
    return next(iter(conditions), None)


def with_condition_class(
    learner: Component, kinds: Collection[str], rows: R, may_derive: bool
) -> R:
    """Return `rows` with the class that a condition in the learner's formula asks for, if any.

    It is FALSE and TRUE if labels are among the `kinds` of class, and else 0 and 1.
    """
    formulas, header = outermost_formulas(learner), rows.header
    condition = condition_of(formulas, header) if formulas else None
    if condition is None or header.target.spelling.condition:
        return rows
    if not may_derive:
        raise UsageError(f"give the class {quote(condition.test.text)} to the outermost formula")
    return rows.map_class(condition.changed(is_nominal="nominal" in kinds).apply)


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
