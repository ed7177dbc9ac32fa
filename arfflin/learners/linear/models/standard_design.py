"""The design matrix of a logistic regression: a column of ones, and standardised predictors."""

from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Mask
from arfflin.numerics.scaling import variance_divisor, weighted_deviation

CELLS_AT_ONCE = 100_000


def varying_columns(data: Dataset) -> Mask:
    """Return whether each attribute has two different values, of shape (attributes,)."""
    varies = data.values.max(axis=0) > data.values.min(axis=0)
    return np.ravel(varies.toarray() if data.is_sparse else varies)


def standard_design(data: Dataset, keeps_sparse: bool) -> tuple[Any, Floats, Floats]:
    """Return the design (rows, 1 + predictors), and the centre and scale (predictors,) in it.

    The class must be the last attribute. A sparse design is scaled, but its centre is 0.
    """
    if keeps_sparse:
        return _sparse_design(data)
    design = np.ones((len(data.attributes), len(data)))
    centre, scale = np.zeros((2, len(design) - 1))
    step = max(1, CELLS_AT_ONCE // len(data))
    for start in range(0, len(centre), step):
        part = slice(start, start + step)
        columns, centred = data.X.T[part], design[1:][part]
        centre[part] = columns @ data.weights / data.weights.sum()
        np.subtract(columns, centre[part, None], out=centred)
        centred[(columns == columns[:, :1]).all(axis=1)] = 0
        deviations = _deviations(centred, data.weights)
        scale[part] = np.where(deviations > 0, deviations, 1)
        centred /= scale[part, None]
    return design.T, centre, scale


def _deviations(centred: Floats, weights: Floats) -> Floats:
    """Return the deviations of `centred` (columns, rows), the slow way if squares leave range."""
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.square(centred) @ weights
    if ((squares > 1e-200) & (squares < 1e200)).all():
        return np.asarray(np.sqrt(squares / variance_divisor(weights.sum())))
    return np.asarray(weighted_deviation(centred.T, weights))


def _sparse_design(data: Dataset) -> tuple[Any, Floats, Floats]:
    from scipy import sparse

    cells, total = data.values[:, :-1], data.weights.sum()
    width, weights = cells.shape[1], data.weights[cells.indices]
    columns = np.repeat(np.arange(width), np.diff(cells.indptr))
    units = np.maximum(abs(cells).max(axis=0).toarray().ravel(), 1e-300)
    values = cells.data / units[columns]
    means = np.bincount(columns, weights * values, width) / total
    zeros = np.maximum(total - np.bincount(columns, weights, width), 0)
    squares = np.bincount(columns, weights * (values - means[columns]) ** 2, width)
    deviations = units * np.sqrt((squares + zeros * means**2) / variance_divisor(total))
    scale = np.where(deviations > 0, deviations, 1)
    scaled = sparse.csc_array(
        (cells.data / scale[columns], cells.indices, cells.indptr), cells.shape
    )
    ones = sparse.csc_array(np.ones((len(data), 1)))
    return sparse.hstack([ones, scaled], format="csc"), np.zeros(width), scale
