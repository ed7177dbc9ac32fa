"""Weka's folds and percentage splits."""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Integers
from arfflin.common.errors import DataError, pluralize
from arfflin.data.dataset import Dataset
from arfflin.evaluation.random import JavaRandom, follow_to_end

Split = tuple[Integers, Integers]
"""The training rows and the test rows."""


@dataclass(frozen=True)
class Folds:
    """Rows in Weka's order, cut into consecutive folds."""

    order: Integers
    count: int
    random: JavaRandom
    """The generator as the shuffle left it."""

    @classmethod
    def of(cls, data: Dataset, count: int, seed: int) -> "Folds":
        if count > len(data):
            raise DataError(
                f"{count} folds need at least {count} rows, and there "
                + ("is 1; use -no-cv" if len(data) == 1 else f"are {len(data)}; lower -x"),
                data.source,
            )
        random = JavaRandom(seed)
        order = random.shuffle(len(data))
        if data.target.is_nominal:
            order = order[_grouped_by_class(data.y[order])]
            order = np.concatenate([order[start::count] for start in range(count)])
        return cls(order, count, random)

    @cached_property
    def sizes(self) -> Integers:
        size, larger = divmod(len(self.order), self.count)
        return size + (np.arange(self.count) < larger)

    @cached_property
    def of_row(self) -> Integers:
        """The fold in which each row is tested."""
        numbers = np.arange(self.count, dtype=np.min_scalar_type(self.count))
        folds = np.empty(len(self.order), dtype=numbers.dtype)
        folds[self.order] = np.repeat(numbers, self.sizes)
        return folds

    def test_rows(self) -> list[Integers]:
        return np.split(self.order, np.cumsum(self.sizes)[:-1])

    def __iter__(self) -> Iterator[tuple[Integers, Integers]]:
        """The training rows, shuffled again as in Weka, and the test rows of each fold."""
        random = copy.copy(self.random)
        for end, size in zip(np.cumsum(self.sizes), self.sizes, strict=True):
            train = np.concatenate([self.order[: end - size], self.order[end:]])
            yield train[random.shuffle(len(train))], self.order[end - size : end]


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
        displaced = rest[follow_to_end(sources)[~inside]]
        rest[:size] = rest[members]
        rest[members[~inside]] = displaced
        rest = rest[size:]
    return order


def percentage_split(data: Dataset, percent: float, seed: int, preserve_order: bool) -> Split:
    order = np.arange(len(data)) if preserve_order else JavaRandom(seed).shuffle(len(data))
    size = math.floor(len(data) * percent / 100 + 0.5)
    if not 0 < size < len(data):
        raise DataError(
            f"a split at {percent:g}% of {pluralize(len(data), 'row')} leaves none to "
            f"{'test' if size else 'train'} on; choose another percentage",
            data.source,
        )
    return order[:size], order[size:]
