"""Folds for tuning that depend on which rows there are, and not on their order.

That is what lets a fold's summary, a stream and a plain fit all choose the same value.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset
from arfflin.data.dependence import Dependence, cut_between_codes

FOLDS, FEWER_FOLDS = 10, 5
MANY_CELLS = 200_000
"""With more cells than this, fewer folds are used."""
MIN_DISTINCT_ROWS = 10
FIRST_KEYS = 8
"""So many columns are tried first for sorting, since they mostly decide the order."""
MAX_HASHED_WIDTH = 1_000
"""Wider summaries would be too large with a factor for each fold."""
HASHES, MIN_HASHES = 2**15, 1_000
_MIXER = np.int64(0x2545F4914F6CDD1D)


def sorted_rows(data: Dataset, label: int | None) -> Dataset:
    """Return the rows of dense `data`, which all have weight, sorted by class and predictors.

    With a `label`, a nominal class counts only as that label or another. Copies of a row become
    one row with the sum of their weights, so that none is tested on a model of its twin.
    """
    values, weights = data.values, data.weights
    response = values[:, data.class_index]
    if label is not None and data.target.is_nominal:
        response = (response == label).astype(float)
    keys = data.used_places
    ranks = _ranks(np.column_stack([response, values[:, keys[:FIRST_KEYS]]]))
    if ranks.max() + 1 < len(ranks) and len(keys) > FIRST_KEYS:
        ranks = _ranks(np.column_stack([response, values[:, keys]]))
    order = np.lexsort((weights, ranks))
    weights, starts = weights[order], np.flatnonzero(np.diff(ranks[order], prepend=-1))
    if len(starts) < len(order):
        numbers = np.array([i for i in keys if not data.attributes[i].is_nominal], dtype=np.intp)
        if _repeats_are_copies(values[np.ix_(order[starts], numbers)]):
            order, weights = order[starts], np.add.reduceat(weights, starts)
    return replace(data.take(slice(0)), values=values.T.take(order, axis=1).T, weights=weights)


def _bits(values: Floats) -> NDArray[np.int64]:
    """Return the bits of `values`, with one pattern for both zeros and one for every NaN."""
    return np.fmin(values + 0.0, np.inf).view(np.int64)


def _ranks(keys: Floats) -> Integers:
    """Return the rank (rows,) of each row of `keys` in lexical order. Equal rows share theirs."""
    bits = _bits(np.ascontiguousarray(keys))
    # With these bits flipped, the bytes of doubles sort as the numbers do.
    ordered = (bits ^ ((bits >> 63) | np.int64(-(2**63)))).astype(">i8")
    return np.unique(ordered.view(f"V{8 * keys.shape[1]}")[:, 0], return_inverse=True)[1]


def _repeats_are_copies(numbers: Floats) -> bool:
    """Tell whether the distinct rows' `numbers` (rows, columns) are too varied to repeat by chance.

    In a table of a few labels or levels, equal rows are separate cases that belong in all folds.
    """
    steps = np.count_nonzero(np.diff(np.sort(numbers, axis=0), axis=0) > 0)
    return bool(MIN_DISTINCT_ROWS <= len(numbers) <= 2 * steps)


def deal_folds(rows: int, columns: int) -> Integers:
    """Return the fold (rows,) of each sorted row. Each fold spans the whole range of the class."""
    count = min(FEWER_FOLDS if rows * columns > MANY_CELLS else FOLDS, rows)
    indices = np.arange(rows)
    # Each round starts one fold later, so that no period in the rows lines up with the folds.
    return (indices + indices // count) % count


def dependent_folds(dependence: Dependence) -> Integers | None:
    """Return folds (rows,) that keep groups together, or blocks of time in their order.

    It is None if the rows have only one group or time.
    """
    if not (ranks := dependence.ranks).any():
        return None
    if not dependence.is_time:
        return np.argsort(-np.bincount(ranks), kind="stable").argsort()[ranks] % FOLDS
    blocks = min(FEWER_FOLDS, int(ranks.max())) + 1
    cuts = cut_between_codes(ranks, len(ranks) * np.arange(1, blocks) / blocks)
    return np.searchsorted(np.sort(ranks)[cuts], ranks, side="right")


def row_hashes(data: Dataset, indices: list[int]) -> NDArray[np.int64]:
    """Return a hash (rows,) of each row's cells in the columns at `indices`."""
    if not data.is_sparse:
        return _mixed_columns(data, indices)
    keys, multipliers = data.values.copy(), np.zeros(len(data.attributes), dtype=np.int64)
    # The whole numbers wrap around, so a row's sum is a hash that no scale or rounding affects.
    keys.data = (bits := _bits(keys.data)) ^ (bits >> 32)
    multipliers[indices] = np.random.default_rng(0).integers(2**62, size=len(multipliers))[indices]
    return np.asarray(keys @ (2 * multipliers + (multipliers > 0)))


def _mixed_columns(data: Dataset, indices: list[int]) -> NDArray[np.int64]:
    mixed = np.zeros(len(data), dtype=np.int64)
    for index in indices:
        mixed += _bits(data.column(index))
        mixed ^= mixed >> 32
        mixed *= _MIXER
    return (mixed ^ (mixed >> 32)) * _MIXER


def hashed_folds(data: Dataset, width: int) -> tuple[Integers, int]:
    """Return folds (rows,) from each row's predictors alone, and the hashes that occur, as bits.

    The class plays no part, so that its indicators get the same folds. If the predictors are too
    many, by the `width` of their columns, all rows are in one fold.
    """
    if width > MAX_HASHED_WIDTH:
        return np.zeros(len(data), dtype=np.int64), 0
    hashes = (_mixed_columns(data, data.used_places) >> 40) % HASHES
    occurs = np.bincount(hashes, data.weights, HASHES) > 0
    return hashes % FEWER_FOLDS, int.from_bytes(np.packbits(occurs).tobytes())


def hashes_suffice(hashes: int, columns: int) -> bool:
    """Tell whether the rows are varied enough for their hashed folds to be like random ones.

    Where few combinations of labels repeat, a fold would hold all the rows of some label.
    """
    return hashes.bit_count() >= max(MIN_HASHES, 3 * columns)
