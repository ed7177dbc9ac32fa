"""Predictions beside their true values: what a measure scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers, Mask, read_only
from arfflin.common.errors import PluginError
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Predictions:
    """One prediction for each scored row."""

    target: Attribute
    actual: NDArray[Any]
    """The class column, of shape (rows,), with NaN where it is missing."""
    predicted: Floats
    """Numbers of shape (rows,), or probabilities of shape (rows, classes)."""
    weights: Floats
    """The rows' weights, of shape (rows,)."""
    baselines: Floats
    """ZeroR's prediction from each fold's training rows, of shape (folds,) or (folds, classes)."""
    folds: Integers
    """The fold of each row, from 0, of shape (rows,)."""
    seconds: Floats | None = None
    """The time of fitting and of predicting each fold, of shape (folds, 2), if it was taken."""
    unseen_classes: int = 0
    """How many of the last labels of `target` only the test rows have. No model predicts those."""
    _shared: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(cls, data: Dataset, predicted: Floats, baselines: Floats) -> "Predictions":
        """Pair one model's predictions with the class of `data`."""
        folds = np.zeros(len(data), dtype=np.uint8)
        actual = data.column(data.class_index)
        unseen = len(data.target.labels) - baselines.shape[1] if data.target.is_nominal else 0
        predicted, baselines = (for_all_classes(p, data.target) for p in (predicted, baselines))
        return cls(data.target, actual, predicted, data.weights, baselines, folds, None, unseen)

    @classmethod
    def concatenate(cls, parts: Sequence["Predictions"]) -> "Predictions":
        """Return the predictions of several resamplings as one, with their folds numbered on."""
        if len(parts) == 1:
            return parts[0]
        names = ("actual", "predicted", "weights", "baselines", "seconds")
        joined: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in names
        }
        firsts = np.cumsum([0, *(len(part.baselines) for part in parts[:-1])])
        folds = [first + part.folds for first, part in zip(firsts, parts, strict=True)]
        return replace(parts[0], folds=np.concatenate(folds), **joined)

    def take(self, rows: Integers | Mask | slice) -> "Predictions":
        """Return the predictions that indices, a mask or a slice choose."""
        names = ("actual", "predicted", "weights", "folds")
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    @cached_property
    def labelled(self) -> "Predictions":
        """The rows whose class is known, read-only. A nominal class is an integer index here."""
        missing = np.isnan(self.actual)
        rows = self.take(~missing) if missing.any() else self
        actual = rows.actual.astype(np.intp) if self.target.is_nominal else rows.actual
        return replace(rows, actual=read_only(actual), predicted=read_only(rows.predicted))

    def shared(self, compute: Callable[["Predictions"], T]) -> T:
        """Return `compute(self)`, which is worked out once for all the measures that ask."""
        if compute not in self._shared:
            self._shared[compute] = compute(self)
        return self._shared[compute]


def for_all_classes(predicted: Floats, target: Attribute) -> Floats:
    """Return `predicted` with a probability of 0 for any further labels that `target` has."""
    further = len(target.labels) - predicted.shape[1] if target.is_nominal else 0
    return np.pad(predicted, [(0, 0), (0, further)]) if further > 0 else predicted


def predicted_classes(probabilities: Floats) -> NDArray[np.intp]:
    """Return the index of each row's first largest probability, or -1 where all are 0."""
    # numpy copies a read-only array for argmax, and a small copy stays in the cache.
    blocks = np.array_split(probabilities, 1 + probabilities.size // 100_000)
    chosen = np.concatenate([block.argmax(axis=1) for block in blocks])
    first = np.flatnonzero(probabilities[:, 0] == 0)
    chosen[first[chosen[first] == 0]] = -1  # No probability is above the first, which is 0.
    return chosen


def checked_predictions(predicted: Any, data: Dataset, name: str) -> Floats:
    """Return a model's answer for `data` in its public shape, or raise an error that names it."""
    rows, classes = len(data), len(data.target.labels)
    try:
        array = np.asarray(predicted, dtype=float)
    except (TypeError, ValueError):
        raise PluginError(f"{name}'s predictions are not numbers") from None
    shapes = [(rows, classes), (rows,)] if data.target.is_nominal else [(rows,)]
    if array.shape not in shapes:
        wanted = " or ".join(map(str, shapes))
        raise PluginError(f"{name}'s predictions have the shape {array.shape}, not {wanted}")
    if not np.isfinite(array).all():
        raise PluginError(f"{name}'s predictions are not all finite: some are NaN or infinite")
    if not data.target.is_nominal:
        return array
    if array.ndim == 1:
        if not np.isin(array, np.arange(classes)).all():
            raise PluginError(f"{name}'s predictions are not label indices from 0 to {classes - 1}")
        certain = np.zeros((rows, classes))
        certain[np.arange(rows), array.astype(np.intp)] = 1
        return certain
    totals = array @ np.ones(classes)
    if array.min(initial=0) < 0 or ((np.abs(totals - 1) > 1e-5) & (totals != 0)).any():
        raise PluginError(f"{name}'s predictions are not probabilities that sum to 1 in each row")
    return array
