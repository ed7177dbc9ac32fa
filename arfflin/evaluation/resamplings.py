"""Weka's folds and percentage splits."""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Integers, read_only
from arfflin.common.errors import DataError, UsageError, pluralize
from arfflin.common.options import option
from arfflin.common.runs import Runs
from arfflin.core.register import register
from arfflin.core.resampling import Resampling, Splits
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.evaluation.dependent_rows import grouped_folds, most_folds, ordered_split, time_blocks
from arfflin.evaluation.random import JavaRandom, find_roots


@register
class CrossValidation(Resampling):
    """Cross-validates on Weka's stratified folds, or by --group or --time if one is given."""

    folds: int = option("-x", "The number of folds.", default=10, minimum=2)

    @classmethod
    def up_to(cls, folds: int, rows: Rows) -> "CrossValidation | None":
        """Return `folds` folds, or as many as the rows, groups or times allow, or None if one."""
        most = most_folds(rows.dependence) if rows.dependence else len(rows)
        return cls(folds=min(folds, most)) if most > 1 else None

    @classmethod
    def inner_splits(cls, folds: int, data: Dataset, seed: int) -> Splits | None:
        """Return up to `folds` folds for a learner's own use, or None if there is only one row.

        They respect the rows' groups or times, unless all rows have the same one.
        """
        if (dependence := data.dependence) and dependence.codes.any():
            folds = min(folds, most_folds(dependence))
            if dependence.is_time:
                return time_blocks(dependence, folds)
            return grouped_folds(dependence, data, folds, seed)
        resampling = cls.up_to(folds, data := replace(data, dependence=None))
        return resampling.split(data, seed) if resampling else None

    def title(self, header: Dataset) -> str:
        if dependence := header.dependence:
            way = "forward in" if dependence.is_time else "grouped by"
            return f"Cross-validation {way} {dependence.name}"
        return "Stratified cross-validation" if header.target.is_nominal else "Cross-validation"

    def split(self, rows: Rows, seed: int) -> Splits:
        count, classes = self.folds, rows.classes
        if (dependence := rows.dependence) and dependence.is_time:
            return time_blocks(dependence, count)
        if dependence:
            return grouped_folds(dependence, classes, count, seed)
        if count > len(rows):
            raise DataError(
                f"{count} folds need at least {count} rows, and there "
                + (
                    "is 1; use -no-cv"
                    if len(rows) == 1
                    else f"are {len(rows)}; ask for fewer folds"
                ),
                classes.source,
            )
        order, random = _shuffled(len(rows), seed)
        if classes.target.is_nominal:
            order = order[stratified_order(classes.y[order], count)]
        tests = Runs.cut(order, len(rows) // count + (np.arange(count) < len(rows) % count))
        return Splits(len(rows), tests, partial(_shuffled_trains, tests, random), is_partition=True)


@lru_cache(maxsize=2)  # The training sets of folds have two sizes, and tuning shuffles each again.
def _shuffled(count: int, seed: int) -> tuple[NDArray[np.int32], JavaRandom]:
    """Return Weka's order (count,) of the rows, and the generator after it. Neither may change."""
    random = JavaRandom(seed)
    return read_only(random.shuffle(count)), random


def stratified_order(classes: Integers, folds: int) -> NDArray[np.int32]:
    """Return the order (rows,) in which Weka deals rows of these `classes` to `folds` folds."""
    dealt = np.arange(-(-len(classes) // folds) * folds).reshape(-1, folds).T.ravel()
    return _grouped_by_class(classes)[dealt[dealt < len(classes)]]


def _shuffled_trains(tests: Runs, random: JavaRandom) -> Iterator[Integers]:
    """Yield each fold's training rows, shuffled again as Weka does, by a copy of `random`."""
    random, order, end = copy.copy(random), tests.joined, 0
    for test in tests:
        start, end = end, end + len(test)
        train = np.concatenate([order[:start], order[end:]])
        yield train[random.shuffle(len(train))]


def _grouped_by_class(classes: Integers) -> NDArray[np.int32]:
    """The order left by swapping each class's rows in turn to the first ungrouped places."""
    order = np.arange(len(classes), dtype=np.int32)
    rest = order
    while len(rest):
        members = np.flatnonzero(classes[rest] == classes[rest[0]]).astype(np.int32)
        size = len(members)
        # The k-th member's place receives whatever stood k-th by then, which may itself have
        # been put there by an earlier swap.
        sources = np.arange(size, dtype=np.int32)
        inside = members < size
        sources[members[inside]] = np.flatnonzero(inside)
        displaced = rest[find_roots(sources)[~inside]]
        rest[:size] = rest[members]
        rest[members[~inside]] = displaced
        rest = rest[size:]
    return order


@register
class PercentageSplit(Resampling):
    """Trains on a percentage of the rows, groups or time span, and tests on the rest."""

    evaluation = "split"

    percent: float = option("-P", "The percentage of the data to train on.", default=66.0)
    preserve_order: bool = option(
        "-preserve-order", "Do not shuffle the rows before the split.", default=False
    )
    stratify: bool = option(
        "", "Stratify the split by class, as Weka's Experimenter does.", default=False
    )

    def validate(self) -> None:
        if not 0 < self.percent < 100:
            raise UsageError(
                f"the split percentage must lie between 0 and 100, not {self.percent:g}"
            )

    def split(self, rows: Rows, seed: int) -> Splits:
        if rows.dependence:
            return ordered_split(
                rows.dependence, self.percent, None if self.preserve_order else seed
            )
        random = JavaRandom(seed)
        order = np.arange(len(rows)) if self.preserve_order else random.shuffle(len(rows))
        if self.stratify and not self.preserve_order:
            train, test = self._stratified(rows, order, random)
        else:
            size = math.floor(len(rows) * self.percent / 100 + 0.5)
            train, test = order[:size], order[size:]
        if not (len(train) and len(test)):
            raise DataError(
                f"a split at {self.percent:g}% of {pluralize(len(rows), 'row')} leaves none to "
                f"{'test' if len(train) else 'train'} on; choose another percentage",
                rows.header.source,
            )
        return Splits(len(rows), [test], lambda: [train], is_partition=True)

    def _stratified(self, rows: Rows, order: Integers, random: JavaRandom) -> list[Integers]:
        """Return the training rows and the test rows. Each class's share is rounded at random."""
        target, groups = rows.header.target, [order]
        if target.is_nominal:
            classes = rows.classes.y[order]
            groups = [order[classes == label] for label in [*range(len(target.labels)), -1]]
        shares = [len(group) * self.percent / 100 for group in groups]
        sizes = [math.floor(share) + (random.uniform() < share % 1) for share in shares]
        parts = [np.split(group, [size]) for group, size in zip(groups, sizes, strict=True)]
        sides = list(map(np.concatenate, zip(*parts, strict=True)))
        return [side[random.shuffle(len(side))] for side in sides] if target.is_nominal else sides
