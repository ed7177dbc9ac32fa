"""Folds for tuning that depend on which rows there are, and not on their order.

That is what lets a fold's summary, a stream and a plain fit all choose the same value.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset

FOLDS, FEWER_FOLDS = 10, 5
MANY_CELLS = 200_000
"""With more cells than this, fewer folds are used."""
MIN_DISTINCT_ROWS = 10
FIRST_KEYS = 8
"""So many columns are tried first for sorting, since they mostly decide the order."""


def sorted_rows(blocks: Sequence[Dataset], label: int | None) -> Dataset:
    """Return the rows of `blocks` that have weight, sorted by class and then by predictors.

    With a `label`, a nominal class counts only as that label or another. Copies of a row become
    one row with the sum of their weights, so that none is tested on a model of its twin.
    """
    first = blocks[0]
    parts = [block.to_numpy() if block.is_sparse else block.values for block in blocks]
    values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    weights = np.concatenate([block.weights for block in blocks])
    if not weights.all():
        values, weights = values[weights > 0], weights[weights > 0]
    response = values[:, first.class_index]
    if label is not None and first.target.is_nominal:
        response = (response == label).astype(float)
    is_key = np.array([not attribute.is_identifier for attribute in first.attributes])
    is_key[first.class_index] = False
    keys = np.flatnonzero(is_key)
    ranks = _ranks(np.column_stack([response, values[:, keys[:FIRST_KEYS]]]))
    if ranks.max() + 1 < len(ranks) and len(keys) > FIRST_KEYS:
        ranks = _ranks(np.column_stack([response, values[:, keys]]))
    order = np.lexsort((weights, ranks))
    weights, starts = weights[order], np.flatnonzero(np.diff(ranks[order], prepend=-1))
    if len(starts) < len(order):
        numbers = [index for index in keys.tolist() if not first.attributes[index].is_nominal]
        if _repeats_are_copies(values[np.ix_(order[starts], numbers)]):
            order, weights = order[starts], np.add.reduceat(weights, starts)
    return replace(first.take(slice(0)), values=values.T.take(order, axis=1).T, weights=weights)


def _ranks(keys: Floats) -> Integers:
    """Return the rank (rows,) of each row of `keys` in lexical order. Equal rows share theirs."""
    bits = np.ascontiguousarray(np.where(np.isnan(keys), np.inf, keys + 0.0)).view(np.int64)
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
