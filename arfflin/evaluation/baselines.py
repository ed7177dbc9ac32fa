"""ZeroR's predictions, whose errors the relative errors divide by."""

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.numerics.scaling import binary_unit, ratio


def baseline(data: Dataset) -> Floats:
    """Return ZeroR's prediction from all of `data`, of shape (1,) or (1, classes)."""
    sums, unit = _class_sums(data, np.zeros(len(data), dtype=np.uint8), 1)
    return _zero_r(sums, data.target) * unit


def fold_baselines(data: Dataset, folds: Integers, count: int) -> Floats:
    """Return ZeroR's prediction for each of `count` folds, from the rows of all the others."""
    sums, unit = _class_sums(data, folds, count)
    others = np.zeros_like(sums)
    others[1:] += np.cumsum(sums[:-1], axis=0)
    others[:-1] += np.cumsum(sums[:0:-1], axis=0)[::-1]
    return _zero_r(others, data.target) * unit


def _class_sums(data: Dataset, folds: Integers, count: int) -> tuple[Floats, float]:
    """For each fold the weight of each label, or else the weighted sum and the weight.

    The second result is the unit of the class in these sums, which is 1 unless they would overflow.
    """
    actual, weights = data.column(data.class_index), data.weights
    known = ~np.isnan(actual)
    if not known.all():
        actual, weights, folds = actual[known], weights[known], folds[known]
    if data.target.is_nominal:
        classes = len(data.target.labels)
        cells = folds.astype(np.intp) * classes + actual.astype(np.intp)
        return np.bincount(cells, weights, count * classes).reshape(count, classes) * 1.0, 1.0
    sums = _weighted_sums(actual, weights, folds, count)
    if np.abs(sums).max() < 2.0**900:
        return sums, 1.0
    unit = binary_unit(actual)
    return _weighted_sums(actual / unit, weights, folds, count), unit


@np.errstate(over="ignore", invalid="ignore")
def _weighted_sums(actual: Floats, weights: Floats, folds: Integers, count: int) -> Floats:
    """Return each fold's weighted sum and weight, of shape (folds, 2)."""
    if count == 1:
        return np.array([[(actual * weights).sum(), weights.sum()]])
    sums = [np.bincount(folds, values, count) for values in (actual * weights, weights)]
    return np.column_stack(sums)


def _zero_r(sums: Floats, target: Attribute) -> Floats:
    if target.is_nominal:
        return (sums + 1) / (sums + 1).sum(axis=1, keepdims=True)
    return ratio(sums[:, 0], sums[:, 1])
