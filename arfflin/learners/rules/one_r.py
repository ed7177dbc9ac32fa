"""Weka's OneR, after Holte (1993)."""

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
from arfflin.learners.rules.intervals import intervals, majorities

CELLS_AT_ONCE = 50_000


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
    """Predicts from the single attribute that classifies the most training rows correctly."""

    weka_name = "weka.classifiers.rules.OneR"
    targets = {"nominal"}
    handles = {"nominal", "missing"}

    bucket_size: int = option(
        "-B",
        "The minimum bucket size: the rows of its majority class that a numeric interval needs.",
        default=6,
        minimum=0,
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
        if not indices:
            return fit_constant(data)
        numeric = [index for index in indices if data.attributes[index].is_number]
        correct: dict[int, float] = {}
        step = CELLS_AT_ONCE // len(data)
        if step > 1:  # Short columns are scored many at a time, and only the best gets its rule.
            for part in (numeric[start : start + step] for start in range(0, len(numeric), step)):
                correct |= dict(zip(part, self._correct(data, part).tolist(), strict=True))
        best = max(correct, key=correct.__getitem__, default=None)
        rules = (self._rule(data, i) for i in indices if i == best or i not in correct)
        return max(rules, key=lambda rule: rule.correct)

    def _correct(self, data: Dataset, indices: list[int]) -> np.ndarray:
        """Return how many rows the rule on each of some numeric attributes gets right."""
        block, count = data.matrix(indices).T, len(data.target.labels)
        found = intervals(block, data.y, count, self.bucket_size)
        columns, rows = np.nonzero(np.isnan(block))
        missing = majorities(columns, data.y[rows], len(block), count)[1]
        return np.asarray(np.bincount(found.columns, found.correct, len(block)) + missing)

    def _rule(self, data: Dataset, index: int) -> RuleModel:
        attribute, column, count = (
            data.attributes[index],
            data.column(index),
            len(data.target.labels),
        )
        known = ~np.isnan(column)
        cuts: np.ndarray = np.zeros(0)
        if attribute.is_nominal:
            branches = column[known].astype(np.intp)
            choices, correct = majorities(branches, data.y[known], len(attribute.labels), count)
        else:
            found = intervals(column[None], data.y, count, self.bucket_size)
            cuts, correct = found.cuts[1:], found.correct
            choices = found.classes if known.any() else np.zeros(1, dtype=np.intp)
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
