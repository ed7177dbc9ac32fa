"""A lone value so far out that a column's range or deviation would say nothing of the others."""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.departures import record_departure
from arfflin.data.dataset import BLOCK_CELLS, Dataset

FAR = 100
"""A wild value lies more than so many ranges of all the other values beyond them."""
FEW_ROWS, FEW_SHARE = 3, 0.01
"""It fills no more rows than the greater of these allows."""
LEAST_ROWS = 20
MOST_SPARSE_COLUMNS = 200
"""Wider sparse data holds counts of words, and is left as it is."""
_SCREENED_ROWS = 64
PULLED_IN = (
    f"a training value over {FAR} ranges beyond the rest of its column counts as the nearest "
    "other value"
)


def without_wild_values(data: Dataset) -> Dataset:
    """Return the training rows `data`, with each wild value moved to the nearest other value."""
    if len(data) < LEAST_ROWS or (data.is_sparse and len(data.attributes) > MOST_SPARSE_COLUMNS):
        return data
    places = np.array([p for p in data.used_places if data.attributes[p].is_number], np.intp)
    changes, step = {}, max(BLOCK_CELLS // len(data), 1)
    for part in np.split(places, range(step, len(places), step)):
        is_suspect = _may_be_wild(block := data.matrix(part).T)
        for index, low, high in _limits(block[is_suspect]):
            place = int(part[is_suspect][index])
            changes[place] = [(data.attributes[place], data.column(place).clip(low, high))]
    if not changes:
        return data
    record_departure(PULLED_IN)
    return data.with_columns(changes)


def _ends(block: Floats) -> Floats:
    """Return the least and the greatest known values of `block`, of shape (2, columns, 1)."""
    return np.array([end.reduce(block, axis=1, keepdims=True) for end in (np.fmin, np.fmax)])


def _inner_ends(block: Floats, low: Floats, high: Floats) -> Floats:
    return _ends(np.where((block > low) & (block < high), block, np.nan))


def _may_be_wild(block: Floats) -> np.ndarray:
    """Rule out most columns of `block` (columns, rows) by how far their first values spread."""
    low, high = _ends(block)
    least, most = _inner_ends(block[:, :_SCREENED_ROWS], low, high)
    return np.ravel(~(most / 2 - least / 2 > (high / 2 - low / 2) / FAR))


def _limits(block: Floats) -> list[tuple[int, float, float]]:
    """Return the index and the tame range of each column of `block` that has a wild end."""
    low, high = _ends(block)
    least, most = _inner_ends(block, low, high)
    allowed, found = max(FEW_ROWS, FEW_SHARE * block.shape[1]), {}
    for start, end in ((low, most), (least, high), (least, most)):
        span, gaps = end / 2 - start / 2, np.array([start / 2 - low / 2, high / 2 - end / 2])
        is_far = np.ravel((span > 0) & ((gaps == 0) | (gaps / FAR > span)).all(axis=0))
        for index in np.flatnonzero(is_far).tolist():
            if ((block[index] < start[index]) | (block[index] > end[index])).sum() <= allowed:
                found[index] = (index, start[index, 0], end[index, 0])
    return list(found.values())
