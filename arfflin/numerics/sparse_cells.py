"""The cells of sparse columns by class, without ever making the columns dense."""

from typing import Any, NamedTuple

import numpy as np

from arfflin.common.arrays import Floats, Integers


class Cells(NamedTuple):
    """The known cells of some columns. Each field has the shape (cells,).

    A cell may stand for several rows, as the zeros of a sparse column do, and `rows` counts them.
    It is None if each cell is one row.
    """

    columns: Integers
    values: Floats
    classes: Integers
    weights: Floats
    rows: Floats | None


def sparse_cells(block: Any, y: Integers, weights: Floats, class_count: int) -> Cells:
    """Return the stored cells of a CSC `block`, and then one for a class's zeros in each column.

    `y` and `weights` are the classes and weights of its rows, of shape (rows,).
    """
    shape, size = (block.shape[1], class_count), block.shape[1] * class_count
    columns = np.repeat(np.arange(block.shape[1]), np.diff(block.indptr))
    classes, stored_weights = y[block.indices], weights[block.indices]
    groups = columns * class_count + classes
    zero_rows, zero_weights = (
        np.bincount(y, whole, class_count) - np.bincount(groups, part, size).reshape(shape)
        for whole, part in ((None, None), (weights, stored_weights))
    )
    zeros, known = np.nonzero(zero_rows), ~np.isnan(block.data)
    return Cells(
        np.r_[columns[known], zeros[0]],
        np.r_[block.data[known], np.zeros(len(zeros[0]))],
        np.r_[classes[known], zeros[1]],
        np.r_[stored_weights[known], np.maximum(zero_weights[zeros], 0)],
        np.r_[np.ones(np.count_nonzero(known)), zero_rows[zeros]],
    )
