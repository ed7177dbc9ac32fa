"""The stored form of CART's tree, from scikit-learn's on standardised columns."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, distinct
from arfflin.data.attribute import Attribute
from arfflin.storage.scikit_arrays import Fields, MakeRecord

_SIGN = np.int64(np.iinfo(np.int64).min)


def cart_fields(
    arrays: Fields, rows: Floats, mean: Floats, scale: Floats, record: MakeRecord
) -> Fields:
    """Return the fields of a `CartModel`, from those of `Trees` on standardised columns.

    `rows` (nodes,) counts the training rows, and `mean` and `scale` (columns,) standardised them.
    """
    splits = np.flatnonzero(arrays["feature"] >= 0)
    columns, standard = arrays["feature"][splits], arrays["threshold"][splits]
    if not (np.isfinite(np.r_[standard, mean, scale]).all() and (scale > 0).all()):
        raise ValueError("the inputs cannot be standardised")
    parent, (threshold, margins) = np.full(len(rows), -1), np.zeros((2, len(rows)))
    parent[arrays["children"][splits]] = splits[:, None]
    threshold[splits] = _in_data_units(standard, mean[columns], scale[columns])
    margins[splits] = 2.0**-23 * scale[columns] * np.maximum(np.abs(standard), 1)
    tree = {
        "parent": parent,
        "feature": np.maximum(arrays["feature"], -1).astype(np.intp),
        "threshold": threshold,
        "label_sets": np.zeros((0, 2), dtype=np.intp),
        "share": np.where(parent < 0, 1.0, 0.5),  # Missing values are filled before the tree.
        "weight": rows,
        "value": arrays["value"],
        "attributes": tuple(Attribute(f"x{index + 1}") for index in distinct(columns).tolist()),
    }
    return {"tree": record("Tree", tree), "margins": margins}


def _in_data_units(standard: Floats, mean: Floats, scale: Floats) -> Floats:
    """Return the greatest float that scikit-learn sends left at each `standard` threshold.

    It compares standardised values in single precision. That never reverses two values, so a
    bisection over all floats finds a threshold that gives every row the same side.
    """
    end = np.array(np.inf).view(np.int64)
    low, high = np.full(len(standard), 1 - end), np.full(len(standard), end)
    with np.errstate(over="ignore"):
        for _ in range(64):
            middle = (low >> 1) + (high >> 1) + (low & high & 1)
            is_left = ((_float_at(middle) - mean) / scale).astype(np.float32) <= standard
            low, high = np.where(is_left, middle, low), np.where(is_left, high, middle)
    return _float_at(low)


def _float_at(ranks: Integers) -> Any:
    """Return the floats that are so many steps above 0, or below it for negative `ranks`."""
    return (np.abs(ranks) | (ranks & _SIGN)).view(np.float64)
