"""Many arrays of indices held as one, so that a million folds cost no loop."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Integers


@dataclass(frozen=True, eq=False)
class Runs(Sequence[Integers]):
    """The consecutive parts of `joined`, between each two of `bounds`, of shape (parts + 1,)."""

    joined: Integers
    bounds: Integers

    @classmethod
    def of(cls, parts: Sequence[Integers]) -> "Runs":
        """Return `parts` as runs."""
        if isinstance(parts, Runs):
            return parts
        return cls.cut(np.concatenate(parts), np.array(list(map(len, parts))))

    @classmethod
    def cut(cls, joined: Integers, sizes: Integers) -> "Runs":
        """Return the parts of `joined` that have these `sizes`."""
        return cls(joined, np.r_[0, np.cumsum(sizes)])

    @property
    def sizes(self) -> Integers:
        """The length of each part."""
        return np.diff(self.bounds)

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __iter__(self) -> Iterator[Integers]:
        return (self.joined[start:end] for start, end in itertools.pairwise(self.bounds.tolist()))

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        return self.joined[self.bounds[chosen] : self.bounds[chosen + 1]]
