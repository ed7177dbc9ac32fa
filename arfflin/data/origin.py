"""What a dataset remembers of its file, so that columns can be written out as they came in."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Integers, Mask


@dataclass(frozen=True, eq=False)
class Origin:
    """Facts that follow the rows through `Dataset.take`. No learner needs any of them."""

    exact: Mapping[str, Any] = field(default_factory=dict)
    """By name, the cells of numeric columns that a float would round or respell, as Arrow arrays
    of shape (rows,). A null stands for a cell that its float spells well enough."""
    row_names: tuple[str, ...] = ()
    """The leading columns that only name the rows, and that column numbers do not count."""
    ignored: tuple[str, ...] = ()
    """The columns that the user left out, but that are kept to be shown beside predictions."""
    rows: Integers | None = None
    """Each row's index in its file, of shape (rows,), where that is being followed."""
    declares_labels: bool = True
    """Whether the file lists each column's labels, as ARFF does, or they came from its cells."""
    index: Any = None
    """The index of the pandas DataFrame that the rows came from, if `to_pandas` is to keep it."""

    def fits(self, count: int) -> bool:
        """Tell whether this can describe `count` rows."""
        arrays = [*self.exact.values(), self.rows, self.index]
        return all(array is None or len(array) == count for array in arrays)

    def take(self, rows: Integers | Mask | slice, count: int) -> "Origin":
        """Return the origin of some of the `count` rows, selected by indices, a mask or a slice."""
        if not self.exact and self.rows is None and self.index is None:
            return self
        if isinstance(rows, slice):
            indices = np.arange(*rows.indices(count))
        else:
            indices = np.arange(count)[rows if len(rows) else slice(0)]
        return replace(
            self,
            exact={
                name: array[rows] if isinstance(rows, slice) else array.take(indices)
                for name, array in self.exact.items()
            },
            rows=None if self.rows is None else self.rows[indices],
            index=None if self.index is None else self.index[indices],
        )


def pandas_index(data: object) -> Any:
    """Return the index of a pandas DataFrame, or None for anything else."""
    pandas = sys.modules.get("pandas")  # There is no DataFrame unless its maker has imported that.
    return data.index if pandas and isinstance(data, pandas.DataFrame) else None


def concatenate_origins(origins: Sequence[Origin], sizes: Sequence[int]) -> Origin:
    """Return the origin of consecutive blocks of rows, which have the given sizes."""
    types = {name: array.type for origin in origins for name, array in origin.exact.items()}
    if not types:
        return replace(origins[0], rows=None, index=None)
    import pyarrow as pa

    pairs = list(zip(origins, sizes, strict=True))
    exact = {
        name: pa.concat_arrays([o.exact.get(name, pa.nulls(size, kind)) for o, size in pairs])
        for name, kind in types.items()
    }
    return replace(origins[0], exact=exact, rows=None, index=None)
