"""A hash of a dataset's contents that parts of it can contribute to apart.

Each column is hashed as a sum of its cells' bits, each times a number that its row's place gives.
Sums add up over parts in any way of cutting them, so the hash is the same in memory, in a stream
and on a cluster. It tells data from data; it is no guard against forgery.
"""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from arfflin.data.attribute import Attribute

if TYPE_CHECKING:
    from arfflin.data.dataset import Dataset

Sums = NDArray[np.uint64]

_ROWS_AT_ONCE = 32_768
_HALF = np.uint64(32)


def column_sums(data: "Dataset", first_row: int = 0) -> Sums:
    """One for each attribute, and one for the weights."""
    sums = np.zeros(len(data.attributes) + 1, dtype=np.uint64)
    multipliers = _multipliers(first_row, len(data))
    if data.is_sparse:
        terms = np.r_[np.uint64(0), _folded(data.values.data) * multipliers[data.values.indices]]
        sums[:-1] = np.diff(terms.cumsum()[data.values.indptr])
    for start in range(0, len(data), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        columns = [] if data.is_sparse else data.values[rows].T
        found = [_folded(column) @ multipliers[rows] for column in [*columns, data.weights[rows]]]
        sums[-len(found) :] += np.array(found)
    for index, attribute in enumerate(data.attributes):
        if attribute.is_pooled:
            hashes = np.array([*map(_hash, data.pools[attribute.name]), 0], dtype=np.uint64)
            sums[index] = (
                hashes[np.nan_to_num(data.column(index), nan=-1).astype(int)] @ multipliers
            )
    return sums


def _multipliers(first_row: int, count: int) -> Sums:
    mixed = np.arange(first_row + 1, first_row + count + 1, dtype=np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> _HALF
    return mixed | np.uint64(1)


def _folded(values: Any) -> Sums:
    """A product keeps only low bits, so the high ones, the sign among them, are brought down."""
    bits = np.asarray(values, dtype=np.float64).view(np.uint64)
    return bits ^ (bits >> _HALF)


def _hash(cell: Any) -> int:
    text = getattr(cell, "fingerprint", cell)
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])


def digest(attributes: Sequence[Attribute], rows: int, sums: Sums) -> str:
    return hashlib.sha256(repr((tuple(attributes), rows, sums.tolist())).encode()).hexdigest()
