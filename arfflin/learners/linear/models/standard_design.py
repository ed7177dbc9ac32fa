"""The design matrix of a logistic regression: a column of ones, and standardised predictors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Integers, Mask
from arfflin.linear.summaries.layout import MANY_LABELS
from arfflin.numerics.scaling import variance_divisor, weighted_deviation

CELLS_AT_ONCE = 100_000
DEAR_HESSIAN = 2e7
"""A dense Hessian that takes more multiplications than this is worth avoiding."""


def select_columns(data: Dataset, indices: Sequence[int]) -> Dataset:
    """Return the columns of `data` at `indices`, with no copy if that is all of them."""
    return data if list(indices) == list(range(len(data.attributes))) else data.select(indices)


def column_counts(data: Dataset) -> Integers:
    """Return each predictor's number of columns: one, or one for each of three or more labels."""
    labels = np.array([len(attribute.labels) for attribute in data.predictors], dtype=np.intp)
    return np.where(labels > 2, labels, 1)


def single_columns(data: Dataset, counts: Integers) -> Dataset:
    """Return the predictors whose entry in `counts` is 1, and the class, which must be last."""
    return select_columns(data, [*np.flatnonzero(counts == 1).tolist(), data.class_index])


def has_many_labels(data: Dataset) -> bool:
    """Tell whether the labels of `data` cost much less as a cell for each row than as columns."""
    counts = column_counts(data)
    parameters = (len(data.target.labels) - 1) * int(counts.sum())
    is_dear = len(data) * parameters**2 > DEAR_HESSIAN
    # A stored cell costs about four dense ones, but a Hessian grows with the square of the width.
    few_labels = max(MANY_LABELS, min(4 * len(counts), len(counts) + 100))
    return is_dear and bool(counts[counts > 1].sum() > few_labels)


def varying_columns(data: Dataset) -> Mask:
    """Return whether each attribute has two different values, of shape (attributes,)."""
    varies = data.values.max(axis=0) > data.values.min(axis=0)
    return np.ravel(varies.toarray() if data.is_sparse else varies)


def standard_design(data: Dataset, keeps_sparse: bool) -> tuple[Any, Floats, Floats]:
    """Return the design (rows, 1 + predictors), and the centre and scale (predictors,) in it.

    The class must be the last attribute. Columns that stay sparse are scaled, but their centre is
    0. Attributes that still have three or more labels always give such columns.
    """
    if ((counts := column_counts(data)) > 1).any():
        return _label_design(data, counts)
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


def _label_design(data: Dataset, counts: Integers) -> tuple[Any, Floats, Floats]:
    """Return `standard_design`, with one cell in each row for each attribute's labels."""
    from scipy import sparse

    is_single = np.repeat(counts == 1, counts)
    centre, scale = np.zeros((2, len(is_single)))
    singles, centre[is_single], scale[is_single] = standard_design(
        single_columns(data, counts), data.is_sparse and bool(is_single.any())
    )
    indicators, scales = zip(
        *(_indicators(data, index) for index in np.flatnonzero(counts > 1).tolist()), strict=True
    )
    scale[~is_single] = np.concatenate(scales)
    design = sparse.hstack([sparse.csr_array(singles.T).T, *indicators], format="csc")
    stacked = np.argsort(~np.r_[True, is_single], kind="stable")
    return design[:, np.argsort(stacked)], centre, scale


def _indicators(data: Dataset, index: int) -> tuple[Any, Floats]:
    """Return the scaled indicators (rows, labels) of an attribute, and their scale (labels,)."""
    from scipy import sparse

    codes, count = data.column(index).astype(np.int32), len(data.attributes[index].labels)
    totals = np.bincount(codes, data.weights, count)
    total = totals.sum()
    deviations = np.sqrt(totals * (1 - totals / total) / variance_divisor(total))
    scale = np.where(deviations > 0, deviations, 1)
    starts = np.arange(len(data) + 1, dtype=np.int32)
    return sparse.csr_array((1 / scale[codes], codes, starts), (len(data), count)).tocsc(), scale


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
