"""Ways to divide rows into training sets and test sets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from arfflin.common.arrays import Integers
from arfflin.common.errors import DataError
from arfflin.common.options import option
from arfflin.common.plugin_errors import plugin_errors
from arfflin.common.runs import Runs
from arfflin.core.component import Component
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.registry.lookup import Registry

Pairs = Iterable[tuple[ArrayLike, ArrayLike]]


@dataclass(frozen=True, eq=False)
class Splits:
    """The training rows and the test rows of each fold.

    Folds may differ in size, may overlap, and need not cover every row. Iterating gives a pair of
    index arrays for each fold.
    """

    rows: int
    """The number of rows that the indices refer to."""
    tests: Sequence[Integers]
    trains: Callable[[], Iterable[Integers]]
    """Yields each fold's training rows. They are made on demand, as they can be many."""
    is_partition: bool
    """Whether no row is tested twice, and each fold trains on exactly the rows outside it."""
    is_forward: bool = False
    """Whether no row is tested twice, and each fold trains on exactly the rows that an earlier fold
    tests or that none does."""

    @classmethod
    def of(cls, pairs: Pairs, rows: int) -> "Splits":
        """Collect pairs of training rows and test rows, each given as indices or as a mask."""
        every = np.arange(rows)
        folds = [
            [every[np.asarray(side)] if np.size(side) else every[:0] for side in pair]
            for pair in pairs
        ]
        if not folds or not all(len(train) and len(test) for train, test in folds):
            raise DataError("there must be a fold, and each needs training rows and test rows")
        trains, tests = zip(*folds, strict=True)
        is_partition = np.bincount(np.concatenate(tests)).max() == 1 and all(
            (np.bincount(np.concatenate(fold), minlength=rows) == 1).all() for fold in folds
        )
        return cls(rows, tests, lambda: trains, bool(is_partition))

    def with_sorted_tests(self) -> "Splits":
        """Return the same folds with their test rows in order, which are faster to gather."""
        return replace(self, tests=list(map(np.sort, self.tests)))

    @classmethod
    def leaving_out(cls, tested: Integers, rows: int) -> "Splits":
        """Return a fold for each of the rows `tested`, which trains on all the other rows."""

        def trains() -> Iterator[Integers]:
            return (np.delete(np.arange(rows), row) for row in tested)

        return cls(rows, Runs(tested, np.arange(len(tested) + 1)), trains, is_partition=True)

    def __len__(self) -> int:
        return len(self.tests)

    def __iter__(self) -> Iterator[tuple[Integers, Integers]]:
        return zip(self.trains(), self.tests, strict=True)

    @cached_property
    def _runs(self) -> Runs:
        return Runs.of(self.tests)

    @property
    def is_leave_one_out(self) -> bool:
        """Whether each row is a fold of its own, which trains on all the others."""
        return self.is_partition and len(self) == self.rows

    @cached_property
    def scored(self) -> Integers | None:
        """The row of each prediction, fold by fold, or None if they are in the rows' order."""
        is_complete = self.is_partition and len(self._runs.joined) == self.rows
        return None if is_complete else self._runs.joined

    @cached_property
    def positions(self) -> Runs:
        """For each fold, the indices of its predictions among all predictions."""
        if self.scored is None:
            return self._runs
        return Runs(np.arange(len(self.scored)), self._runs.bounds)

    @cached_property
    def folds(self) -> Integers:
        """The fold of each prediction."""
        if self.scored is None:
            return self.groups
        return np.repeat(np.arange(len(self)), self._runs.sizes)

    @cached_property
    def groups(self) -> Integers:
        """The last fold that tests each row, or `len(self)` for a row that none tests."""
        groups = np.full(self.rows, len(self), dtype=np.min_scalar_type(len(self)))
        numbers = np.arange(len(self), dtype=groups.dtype)
        groups[self._runs.joined] = np.repeat(numbers, self._runs.sizes)
        return groups


class Resampling(Component):
    """Declare options as fields, and write `split`."""

    registry: ClassVar[Registry[Any]] = Registry("resampling")
    evaluation: ClassVar[str] = "cross_validation"
    """The name of its evaluation in results and in JSON. It is "split" for a single test set."""

    @classmethod
    def from_spec(cls, spec: Any) -> Self:
        """A scikit-learn splitter is a resampling too."""
        if hasattr(spec, "get_n_splits") and not isinstance(spec, type | Resampling):
            spec = Splitter(splitter=spec)
        return super().from_spec(spec)

    def title(self, header: Dataset) -> str:
        """Return the report's heading for its folds of data with the attributes of `header`."""
        return "Cross-validation"

    def split(self, rows: Rows, seed: int) -> Splits | Pairs:
        """Return, or yield, the training rows and the test rows of each fold.

        Each is an array of indices or a mask. In memory, `rows` is a Dataset.
        """
        raise NotImplementedError("a resampling needs a split method")


class Splitter(Resampling):
    """A scikit-learn splitter, with its own seed. It gets any groups, or rows sorted by time."""

    splitter: Any = option("", "The splitter.")

    def split(self, rows: Rows, seed: int) -> Splits | Pairs:
        dependence, X, y = rows.dependence, np.empty((len(rows), 0)), rows.classes.y
        kind = type(self.splitter)
        is_single = kind.__name__ == "LeaveOneOut" and kind.__module__.startswith("sklearn.")
        # Its training sets would fill the memory.
        if is_single and not dependence and len(rows) > 1:
            return Splits.leaving_out(np.arange(len(rows)), len(rows))
        if not dependence:
            return self.splitter.split(X, y)
        if not dependence.is_time:
            return self.splitter.split(X, y, dependence.codes)
        order = np.argsort(dependence.codes, kind="stable")
        return [(order[train], order[test]) for train, test in self.splitter.split(X, y[order])]


def make_splits(resampling: Resampling, rows: Rows, seed: int) -> Splits:
    """Return the folds that `resampling` makes of `rows`, checked, or an error that names it."""
    with plugin_errors(f"{type(resampling).__name__} failed to split the rows"):
        found = resampling.split(rows, seed)
        return found if isinstance(found, Splits) else Splits.of(found, len(rows))
