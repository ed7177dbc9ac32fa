"""Folds for rows that are not independent: those of one group, or those in a series of times."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.common.errors import DataError, pluralize
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.data.dependence import Dependence, cut_between_codes
from arfflin.evaluation.random import JavaRandom


def most_folds(dependence: Dependence) -> int:
    """Return how many folds the groups or times allow."""
    return int(dependence.codes.max()) + (not dependence.is_time)


def _require_folds(dependence: Dependence, folds: int) -> None:
    """Raise a DataError if there are too few groups or times for `folds` folds."""
    if (most := most_folds(dependence)) < folds:
        remedy = f"give -x {most} or fewer" if most > 1 else "name a column with more"
        count = pluralize(int(dependence.codes.max()) + 1, dependence.role)
        cause = f"it has only {count}, too few to test on; {remedy}"
        raise DataError(cause, dependence.source, attribute=dependence.name)


def grouped_folds(dependence: Dependence, classes: Dataset, folds: int, seed: int) -> Splits:
    """Deal the groups out to the folds at random, keeping sizes and classes about even."""
    _require_folds(dependence, folds)
    groups, rows = dependence.codes, len(classes)
    sizes = np.bincount(groups)
    keys = [JavaRandom(seed).shuffle(len(sizes)), -np.log2(sizes).astype(int)]
    if classes.target.is_nominal:
        keys.append(_commonest_class(groups, classes.y + 1))
    fold_of_row = (np.lexsort(keys).argsort() % folds)[groups]
    order = np.argsort(fold_of_row, kind="stable")
    tests = np.split(order, np.cumsum(np.bincount(fold_of_row))[:-1])
    return Splits(rows, tests, partial(_other_rows, tests, rows), is_partition=True)


def _commonest_class(groups: Integers, classes: Integers) -> Integers:
    width = int(classes.max()) + 1
    pairs, counts = np.unique(groups * width + classes, return_counts=True)
    pairs = pairs[np.lexsort([-counts, pairs // width])]
    return pairs[np.unique(pairs // width, return_index=True)[1]] % width


def _other_rows(tests: Sequence[Integers], rows: int) -> Iterator[Integers]:
    return (np.delete(np.arange(rows), test) for test in tests)


def time_blocks(dependence: Dependence, folds: int) -> Splits:
    """Test the last `folds` of `folds + 1` blocks of time, each trained on the earlier ones."""
    _require_folds(dependence, folds)
    rows = len(dependence.codes)
    return _forward(dependence.codes, rows - rows // (folds + 1) * np.arange(folds, 0, -1))


def ordered_split(dependence: Dependence, percent: float, seed: int | None) -> Splits:
    """Train on about `percent` of the rows: the earliest, or groups in the order of `seed`."""
    codes, is_grouped = dependence.codes, not dependence.is_time
    _require_folds(dependence, 1 + is_grouped)
    if is_grouped and seed is not None:
        codes = JavaRandom(seed).shuffle(int(codes.max()) + 1)[codes]
    return _forward(codes, np.array([np.floor(len(codes) * percent / 100 + 0.5)]))


def _forward(codes: Integers, wanted: Any) -> Splits:
    """Cut the rows, sorted by code, near the `wanted` positions but never inside a code."""
    order, cuts = np.argsort(codes, kind="stable"), cut_between_codes(codes, wanted).tolist()
    tests = np.split(order, cuts)[1:]
    return Splits(
        len(codes), tests, lambda: (order[:cut] for cut in cuts), len(cuts) == 1, is_forward=True
    )
