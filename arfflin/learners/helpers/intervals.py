"""Cutting a number into intervals that each have a majority class, as OneR does."""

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


def intervals(
    values: Floats, classes: Integers, class_count: int, size: int
) -> tuple[Floats, Integers, Integers]:
    """Return the cuts (intervals - 1,), and each interval's class and its rows of that class.

    An interval ends once its majority class has `size` rows, and the next value has another
    majority. Neighbouring intervals with the same majority are then joined.
    """
    if not len(values):
        return np.zeros(0), np.zeros(1, dtype=np.intp), np.zeros(1, dtype=np.intp)
    order = np.argsort(values)
    values, classes = values[order], classes.astype(np.int16)[order]
    edges = np.flatnonzero(np.r_[True, values[1:] != values[:-1], True])
    firsts = edges[_starts(edges, classes, class_count, size)]
    members = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(values)))
    choices, correct = majorities(members, classes, len(firsts), class_count)
    kept = np.flatnonzero(np.diff(choices, prepend=-1))
    cuts = (values[firsts[kept[1:]] - 1] + values[firsts[kept[1:]]]) / 2
    return cuts, choices[kept], np.add.reduceat(correct, kept)


def _starts(edges: Integers, classes: Integers, class_count: int, size: int) -> list[int]:
    """Return the distinct values at which intervals begin, by their indices.

    `edges` has the first of the sorted rows of each distinct value, and then the number of rows.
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
    starts, start, last = [], 0, len(sizes) - 1
    while start <= last:
        starts.append(start)
        if (end := filled[start]) >= last:
            break
        own = leader[end]
        if not is_pure[end]:
            own = int(np.bincount(classes[first_rows[start] : first_rows[end + 1]]).argmax())
        # Values of the interval's own majority leave it the majority, so their whole run joins it.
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
