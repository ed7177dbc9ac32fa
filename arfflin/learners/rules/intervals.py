"""Cutting numbers into intervals that each have a majority class, as OneR does (Holte, 1993)."""

import itertools
from dataclasses import dataclass

import numpy as np

from arfflin import Floats, Integers


def majorities(
    groups: Integers, classes: Integers, count: int, class_count: int
) -> tuple[Integers, Integers]:
    """Return the first most common class in each of `count` groups, and its number of rows.

    `groups` and `classes` have the shape (rows,), and the results have the shape (count,).
    """
    cells = groups * class_count + classes
    if count * class_count <= len(cells):
        table = np.bincount(cells, minlength=count * class_count).reshape(count, class_count)
        return table.argmax(axis=1), table.max(axis=1)
    cells, sizes = np.unique(cells, return_counts=True)
    owners = cells // class_count
    ranks = np.full(count, class_count - 1)
    np.maximum.at(ranks, owners, (sizes + owners + 1) * class_count - 1 - cells)
    most = ranks // class_count
    return (most + 1) * class_count - 1 - ranks, most


@dataclass(frozen=True)
class Intervals:
    """The intervals of some columns, one column after another. Each array has one entry for each.

    Attributes:
        columns: The column, from 0.
        cuts: The cut below the interval, which means nothing for a column's first.
        classes: The majority class.
        correct: The rows of that class.
    """

    columns: Integers
    cuts: Floats
    classes: Integers
    correct: Integers


def intervals(block: Floats, classes: Integers, class_count: int, size: int) -> Intervals:
    """Return the intervals of `block` (columns, rows), for the `classes` (rows,).

    An interval ends once its majority class has `size` rows, and the next value has another
    majority. Neighbouring intervals with the same majority are then joined. A column whose values
    are all missing has none.
    """
    # numpy sorts many times faster without NaN.
    lengths = (~np.isnan(block)).sum(axis=1)
    order = np.argsort(np.fmin(block, np.inf))
    is_known = np.arange(block.shape[1]) < lengths[:, None]
    values = np.take_along_axis(block, order, axis=1)[is_known]
    classes = classes.astype(np.int16)[order[is_known]]
    columns = np.repeat(np.arange(len(block)), lengths)
    if not len(values):
        return Intervals(columns, values, columns, columns)
    is_new = (values[1:] != values[:-1]) | (columns[1:] != columns[:-1])
    edges = np.flatnonzero(np.r_[True, is_new, True])
    limits = edges.searchsorted(lengths[lengths > 0].cumsum()).tolist()
    firsts = edges[_starts(edges, limits, classes, class_count, size)]
    members = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(values)))
    choices, correct = majorities(members, classes, len(firsts), class_count)
    kept = np.flatnonzero(np.diff(columns[firsts] * class_count + choices, prepend=-1))
    cuts = (values[firsts[kept] - 1] + values[firsts[kept]]) / 2
    return Intervals(columns[firsts[kept]], cuts, choices[kept], np.add.reduceat(correct, kept))


def _starts(
    edges: Integers, limits: list[int], classes: Integers, class_count: int, size: int
) -> list[int]:
    """Return the distinct values at which intervals begin, by their indices.

    `edges` has the first of the sorted rows of each distinct value, and then the number of rows.
    `limits` has the index after each column's last distinct value.
    """
    sizes = np.diff(edges)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    leaders, leads = classes[edges[:-1]], sizes
    if len(sizes) < len(classes):
        leaders, leads = majorities(owners, classes, len(sizes), class_count)
    changes = np.r_[np.flatnonzero(np.diff(leaders)) + 1, len(sizes)]
    # A memoryview gives single numbers much faster than an array does.
    run_ends = np.repeat(changes, np.diff(changes, prepend=0)).data
    filled = _filled_at(owners, classes, size)[edges[:-1]].data
    leader, is_pure, first_rows = leaders.data, (leads == sizes).data, edges.data
    starts = []
    for start, limit in itertools.pairwise([0, *limits]):
        while start < limit:
            starts.append(start)
            if (end := filled[start]) + 1 >= limit:
                break
            own = leader[end]
            if not is_pure[end]:
                own = int(np.bincount(classes[first_rows[start] : first_rows[end + 1]]).argmax())
            # Values with the interval's own majority leave it so, and their whole run joins it.
            start = run_ends[end + 1] if leader[end + 1] == own else end + 1
    return starts


def _filled_at(owners: Integers, classes: Integers, size: int) -> Integers:
    """Return the distinct value at which some class has `size` rows, counting from each row on.

    `owners` has the index of each row's value. The result is the number of rows where none does.
    """
    ahead, by_class = max(size, 1) - 1, np.argsort(classes, kind="stable")
    first, last = by_class[: max(len(classes) - ahead, 0)], by_class[ahead:]
    filled = np.full(len(classes), len(classes))
    filled[first] = np.where(classes[first] == classes[last], owners[last], len(classes))
    return np.minimum.accumulate(filled[::-1])[::-1]
