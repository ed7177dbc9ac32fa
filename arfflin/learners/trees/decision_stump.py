"""Weka's DecisionStump."""

from typing import Any

import numpy as np

from arfflin import Attribute, Dataset, Learner, Model, fit_constant, full_precision, register
from arfflin.learners.trees.best_split import best_split


class StumpModel(Model, stored_fields={"index": "place", "split_value": "point"}):
    """A tree with one split.

    Attributes:
        labels: The class labels, which are empty for a numeric class.
        attribute, index: The attribute that is tested, and its column index.
        split_value: The threshold, or the index of the label.
        branches: The predictions where the test holds, where it fails and where the value is
            missing, of shape (3,) or (3, classes).
    """

    labels: tuple[str, ...]
    attribute: Attribute
    index: int
    split_value: float
    branches: np.ndarray

    def predict(self, data: Dataset) -> np.ndarray:
        """Return means of shape (rows,), or probabilities of shape (rows, classes)."""
        return np.asarray(
            self.branches[_branch(data.column(self.index), self.attribute, self.split_value)]
        )

    def details(self) -> dict[str, Any]:
        """Return the attribute and each branch's prediction for JSON."""
        return {
            "attribute": self.attribute.name,
            "branches": dict(zip(self._tests(), self.branches, strict=True)),
        }

    def _tests(self) -> list[str]:
        if self.attribute.is_nominal:
            signs, value = ("=", "!="), self.attribute.labels[int(self.split_value)]
        else:
            signs, value = ("<=", ">"), full_precision(self.split_value)
        return [
            f"{self.attribute.name} {end}"
            for end in (*(f"{s} {value}" for s in signs), "is missing")
        ]

    def __str__(self) -> str:
        pairs = list(zip(self._tests(), self.branches, strict=True))
        lines = ["Decision Stump\n\nClassifications\n"]
        lines += [
            f"{test} : {self.labels[b.argmax()] if self.labels else full_precision(b)}"
            for test, b in pairs
        ]
        if self.labels:
            lines.append("\nClass distributions\n")
            for test, branch in pairs:
                lines += [
                    test,
                    *("\t".join([*row, ""]) for row in (self.labels, map(full_precision, branch))),
                ]
        return "\n".join(lines) + "\n"


def _branch(column: np.ndarray, attribute: Attribute, split_value: float) -> np.ndarray:
    return np.where(
        np.isnan(column), 2, column != split_value if attribute.is_nominal else column > split_value
    )


@register
class DecisionStump(Learner):
    """A tree of one split, with a third branch for missing values."""

    weka_name = "weka.classifiers.trees.DecisionStump"
    targets = {"numeric", "nominal"}
    handles = {"nominal", "missing", "weights"}

    def fit(self, data: Dataset) -> Model:
        """Return the split of `data` with the least loss, or a constant model if none exists."""
        if (best := best_split(data)) is None:
            return fit_constant(data)
        index, split_value = best
        branches = _branch(data.column(index), data.attributes[index], split_value)
        return StumpModel(
            labels=data.target.labels,
            attribute=data.attributes[index],
            index=index,
            split_value=float(split_value),
            branches=np.array([_prediction(data, branches == branch) for branch in range(3)]),
        )


def _prediction(data: Dataset, rows: np.ndarray) -> Any:
    """Return the prediction of the branch with the mask `rows`, or of all rows if it is empty."""
    weights = data.weights * rows if data.weights @ rows > 0 else data.weights
    if data.target.is_nominal:
        return np.bincount(data.y, weights, len(data.target.labels)) / weights.sum()
    return np.average(data.y, weights=weights)
