"""A hash of a dataset's contents that can be computed block by block.

Each column is hashed as the sum of its cells' bits, each times a multiplier that depends on the
row's index. The sums of blocks add up however the rows are split, so the hash is the same in
memory, in a stream and on a cluster. It tells datasets apart, but is no guard against forgery.
"""

import hashlib
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, integer_codes
from arfflin.data.attribute import Attribute, Pools

Sums = NDArray[np.uint64]

_BLOCK_CELLS = 32_768
"""So many cells are hashed at a time, which keeps them in the processor's cache."""
_HALF = np.uint64(32)


class Hashed(Protocol):
    """The parts of a table that are hashed. `Dataset` has them, and describes each."""

    @property
    def attributes(self) -> Sequence[Attribute]: ...
    @property
    def values(self) -> Any: ...
    @property
    def weights(self) -> Floats: ...
    @property
    def pools(self) -> Pools: ...
    def column(self, attribute: int) -> Floats: ...


def column_sums(data: Hashed, first_row: int = 0) -> Sums:
    """Hash each column and then the weights, giving an array of shape (attributes + 1,).

    `first_row` is the index of the first row of `data` in the whole table.
    """
    sums = np.zeros(len(data.attributes) + 1, dtype=np.uint64)
    multipliers = _multipliers(first_row, len(data.weights))
    if not isinstance(data.values, np.ndarray):
        terms = np.r_[np.uint64(0), _fold_bits(data.values.data) * multipliers[data.values.indices]]
        sums[:-1] = np.diff(terms.cumsum()[data.values.indptr])
    else:
        sums[:-1] = _dense_sums(data.values, multipliers)
    sums[-1:] = _dense_sums(data.weights[:, None], multipliers)
    for index, attribute in enumerate(data.attributes):
        if attribute.is_pooled:
            hashes = np.array([*map(_hash, data.pools[attribute.name]), 0], dtype=np.uint64)
            sums[index] = hashes[integer_codes(data.column(index))] @ multipliers
    return sums


def _dense_sums(values: Floats, multipliers: Sums) -> Sums:
    """Return the sums (columns,) of `values` (rows, columns), for `multipliers` (rows,)."""
    sums = np.zeros(values.shape[1], dtype=np.uint64)
    height = max(min(len(values), _BLOCK_CELLS), 1)
    width = _BLOCK_CELLS // height
    for top in range(0, len(values), height):
        rows = slice(top, top + height)
        for left in range(0, len(sums), width):
            columns = slice(left, left + width)
            sums[columns] += _fold_bits(values[rows, columns].T) @ multipliers[rows]
    return sums


def _multipliers(first_row: int, count: int) -> Sums:
    mixed = np.arange(first_row + 1, first_row + count + 1, dtype=np.uint64)
    for _ in range(2):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> _HALF
    return mixed | np.uint64(1)


def _fold_bits(values: Any) -> Sums:
    """Mix each float's high bits into its low ones, since a product keeps only the low bits."""
    bits = np.asarray(values, dtype=np.float64).view(np.uint64)
    return bits ^ (bits >> _HALF)


def _hash(cell: Any) -> int:
    text = getattr(cell, "fingerprint", cell)
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8])


def digest(attributes: Sequence[Attribute], rows: int, sums: Sums) -> str:
    """Return the hexadecimal hash of a table, from its attributes, row count and `column_sums`."""
    return hashlib.sha256(repr((tuple(attributes), rows, sums.tolist())).encode()).hexdigest()
