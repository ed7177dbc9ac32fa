"""Folds for rows that are not independent: those of one group, or those in a series of times."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.common.errors import DataError, pluralize
from arfflin.core.resampling import Splits
from arfflin.data.roles import GROUP, cut_between_units, find_role, row_units
from arfflin.data.rows import Rows
from arfflin.evaluation.random import JavaRandom


def most_folds(rows: Rows, units: Integers) -> int:
    """Return how many folds the groups or times `units` allow."""
    return int(units.max()) + (find_role(rows.header)[0] == GROUP)


def require_units(rows: Rows, units: Integers, folds: int) -> None:
    """Raise a DataError if there are too few groups or times for `folds` folds."""
    if (most := most_folds(rows, units)) < folds:
        role, index = find_role(rows.header)
        remedy = f"give -x {most} or fewer" if most > 1 else "name a column with more"
        cause = f"it has only {pluralize(int(units.max()) + 1, role)}, too few to test on; {remedy}"
        raise DataError(cause, rows.header.source, attribute=rows.header.names[index])


def grouped_folds(rows: Rows, folds: int, seed: int) -> Splits:
    """Deal the groups out to the folds at random, keeping sizes and classes about even."""
    require_units(rows, groups := row_units(rows), folds)
    sizes = np.bincount(groups)
    keys = [JavaRandom(seed).shuffle(len(sizes)), -np.log2(sizes).astype(int)]
    if rows.header.target.is_nominal:
        keys.append(_commonest_class(groups, rows.classes.y + 1))
    fold_of_row = (np.lexsort(keys).argsort() % folds)[groups]
    order = np.argsort(fold_of_row, kind="stable")
    tests = np.split(order, np.cumsum(np.bincount(fold_of_row))[:-1])
    return Splits(len(rows), tests, partial(_other_rows, tests, len(rows)), is_partition=True)


def _commonest_class(groups: Integers, classes: Integers) -> Integers:
    width = int(classes.max()) + 1
    pairs, counts = np.unique(groups * width + classes, return_counts=True)
    pairs = pairs[np.lexsort([-counts, pairs // width])]
    return pairs[np.unique(pairs // width, return_index=True)[1]] % width


def _other_rows(tests: Sequence[Integers], rows: int) -> Iterator[Integers]:
    return (np.delete(np.arange(rows), test) for test in tests)


def time_blocks(rows: Rows, folds: int) -> Splits:
    """Test the last `folds` of `folds + 1` blocks of time, each trained on the earlier ones."""
    require_units(rows, times := row_units(rows), folds)
    size = len(rows) // (folds + 1)
    return _forward(times, len(rows) - size * np.arange(folds, 0, -1))


def ordered_split(rows: Rows, percent: float, seed: int | None) -> Splits:
    """Train on about `percent` of the rows: the earliest, or groups in the order of `seed`."""
    units, is_grouped = row_units(rows), find_role(rows.header)[0] == GROUP
    require_units(rows, units, 1 + is_grouped)
    if is_grouped and seed is not None:
        units = JavaRandom(seed).shuffle(int(units.max()) + 1)[units]
    return _forward(units, np.array([np.floor(len(rows) * percent / 100 + 0.5)]))


def _forward(units: Integers, wanted: Any) -> Splits:
    """Cut the rows, sorted by unit, near the `wanted` positions but never inside a unit."""
    order, cuts = np.argsort(units, kind="stable"), cut_between_units(units, wanted).tolist()
    tests = np.split(order, cuts)[1:]
    return Splits(
        len(units), tests, lambda: (order[:cut] for cut in cuts), len(cuts) == 1, is_forward=True
    )
