"""Weka's OneR."""

from typing import Any

import numpy as np

from arfflin import (
    Attribute,
    DataError,
    Dataset,
    Learner,
    Model,
    fit_constant,
    full_precision,
    option,
    register,
)
from arfflin.learners.helpers.intervals import intervals, majorities


class RuleModel(
    Model, stored_fields={"index": "place", "classes": "choices", "missing_class": "when_missing"}
):
    """A rule that predicts the class from one attribute.

    Attributes:
        labels: The class labels.
        attribute, index: That attribute, and its column index.
        cuts: The sorted cut points of a numeric attribute, of shape (intervals - 1,).
        classes: The class index for each label or interval, of shape (branches,).
        missing_class: The class index for a missing value, or None if training had none.
        correct, rows: How many training rows the rule gets right, and how many there were.
    """

    labels: tuple[str, ...]
    attribute: Attribute
    index: int
    cuts: np.ndarray
    classes: np.ndarray
    missing_class: int | None
    correct: int
    rows: int

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the index of the predicted class for each row, of shape (rows,)."""
        column = data.column(self.index)
        known = np.nan_to_num(column)
        branches = (
            known.astype(np.intp)
            if self.attribute.is_nominal
            else self.cuts.searchsorted(known, "right")
        )
        return np.where(np.isnan(column), self.missing_class or 0, self.classes[branches])

    def details(self) -> dict[str, Any]:
        """Return the attribute, its cut points and each branch's class for JSON."""
        return {
            "attribute": self.attribute.name,
            "cuts": self.cuts,
            "classes": [self.labels[c] for c in self.classes],
        }

    def __str__(self) -> str:
        cuts = list(map(full_precision, self.cuts))
        intervals = [*(f"< {cut}" for cut in cuts), f">= {cuts[-1]}" if cuts else "not ?"]
        rules = list(zip(self.attribute.labels or intervals, self.classes, strict=True))
        rules += [] if self.missing_class is None else [("?", self.missing_class)]
        lines = "".join(f"\t{condition}\t-> {self.labels[label]}\n" for condition, label in rules)
        return f"{self.attribute.name}:\n{lines}({self.correct}/{self.rows} instances correct)\n"


@register
class OneR(Learner):
    """One rule, on the one attribute that gets most training rows right."""

    weka_name = "weka.classifiers.rules.OneR"
    targets = {"nominal"}
    handles = {"nominal", "missing"}

    bucket_size: int = option(
        "-B", "The fewest rows of its class in an interval.", default=6, minimum=0
    )

    def require(self, data: Dataset) -> None:
        """Refuse `data` if its rows have weights."""
        if data.is_weighted:
            cause = "OneR cannot use row weights; try DecisionStump, or convert with --weights drop"
            raise DataError(cause, data.source)

    def fit(self, data: Dataset) -> Model:
        """Return the best rule for `data`, or a constant model if no attribute gives one."""
        indices = [
            index
            for index in data.predictor_places
            if data.attributes[index].labels or data.attributes[index].is_number
        ]
        rules = (self._rule(data, index) for index in indices)
        return max(rules, key=lambda rule: rule.correct) if indices else fit_constant(data)

    def _rule(self, data: Dataset, index: int) -> RuleModel:
        attribute, column, count = (
            data.attributes[index],
            data.column(index),
            len(data.target.labels),
        )
        known = ~np.isnan(column)
        values, classes = (column, data.y) if known.all() else (column[known], data.y[known])
        if attribute.is_nominal:
            cuts, branches = np.zeros(0), values.astype(np.intp)
            choices, correct = majorities(branches, classes, len(attribute.labels), count)
        else:
            cuts, choices, correct = intervals(values, classes, count, self.bucket_size)
        missing = np.bincount(data.y[~known], minlength=count)
        return RuleModel(
            labels=data.target.labels,
            attribute=attribute,
            index=index,
            cuts=cuts,
            classes=choices,
            missing_class=int(missing.argmax()) if missing.any() else None,
            correct=int(correct.sum() + missing.max()),
            rows=len(data),
        )
