"""Weka's DecisionStump."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin import Attribute, Dataset, Learner, Model, fit_constant, full_precision, register
from arfflin.linear.numerics import binary_unit

TIE = 1e-12
"""Losses that differ by less than this share of the loss without a split are equal."""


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


@dataclass(frozen=True)
class _Sums:
    """The sufficient statistics that each row adds to its branch.

    Attributes:
        rows: The row's weight under its class, of shape (rows, classes), or else w and w·y, of
            shape (rows, 2).
        is_nominal: Whether the class is nominal.
        scale: Roughly the loss without a split.
    """

    rows: np.ndarray
    is_nominal: bool
    scale: float

    @classmethod
    def of(cls, data: Dataset) -> "_Sums":
        """Return the statistics of the rows of `data`."""
        weights, total = data.weights, data.weights.sum()
        if data.target.is_nominal:
            return cls(np.eye(len(data.target.labels))[data.y] * weights[:, None], True, total)
        y = data.y / binary_unit(data.y)  # Losses are only compared, so any unit will do.
        centred = y - np.average(y, weights=weights)
        return cls(np.column_stack([weights, weights * centred]), False, total * np.var(y))

    def by_group(self, groups: np.ndarray, count: int) -> np.ndarray:
        """Return the sums within `groups` (rows,), of shape (count, statistics)."""
        return np.column_stack([np.bincount(groups, column, count) for column in self.rows.T])

    def loss(self, sums: np.ndarray) -> np.ndarray:
        """Return the weighted entropy of `sums`, or their squared error less a constant."""
        if self.is_nominal:
            return np.asarray(_xlogx(sums.sum(axis=-1)) - _xlogx(sums).sum(axis=-1))
        return np.asarray(
            -np.square(sums[..., 1]) / np.where(sums[..., 0] > 0, sums[..., 0], np.inf)
        )


def _xlogx(values: np.ndarray) -> np.ndarray:
    return np.asarray(values * np.log(np.where(values > 0, values, 1)))


@register
class DecisionStump(Learner):
    """A tree of one split, with a third branch for missing values."""

    weka_name = "weka.classifiers.trees.DecisionStump"
    targets = {"numeric", "nominal"}
    handles = {"nominal", "missing", "weights"}

    def fit(self, data: Dataset) -> Model:
        """Return the split of `data` with the least loss, or a constant model if none exists."""
        sums = _Sums.of(data)
        best_loss, best = np.inf, None
        for index in data.predictor_places:
            split_values, losses = _splits(data, index, sums)
            if len(losses) and losses.min() < best_loss - TIE * sums.scale:
                best_loss, best = (
                    losses.min(),
                    (index, split_values[np.argmax(losses <= losses.min() + TIE * sums.scale)]),
                )
        if best is None:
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


def _splits(data: Dataset, index: int, sums: _Sums) -> tuple[np.ndarray, np.ndarray]:
    """Return the labels or midpoints to split at and their losses, each of shape (splits,)."""
    column, attribute = data.column(index), data.attributes[index]
    if attribute.is_nominal:
        split_values: np.ndarray = np.arange(len(attribute.labels))
        groups = sums.by_group(
            np.nan_to_num(column, nan=len(split_values)).astype(np.intp), len(split_values) + 1
        )
        first, second = groups[:-1], groups[:-1].sum(axis=0) - groups[:-1]
    else:
        values, codes = np.unique(column, return_inverse=True)  # A NaN comes last.
        values = values[~np.isnan(values)]
        split_values, groups = (values[:-1] + values[1:]) / 2, sums.by_group(codes, len(values) + 1)
        first, second = groups[:-2].cumsum(axis=0), groups[-2:0:-1].cumsum(axis=0)[::-1]
    return split_values, sums.loss(first) + sums.loss(second) + sums.loss(groups[-1])


def _prediction(data: Dataset, rows: np.ndarray) -> Any:
    """Return the prediction of the branch with the mask `rows`, or of all rows if it is empty."""
    weights = data.weights * rows if data.weights @ rows > 0 else data.weights
    if data.target.is_nominal:
        return np.bincount(data.y, weights, len(data.target.labels)) / weights.sum()
    return np.average(data.y, weights=weights)
