"""Label counts and normal distributions within each class, for many columns at once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from arfflin import Dataset, Floats, Integers
from arfflin.numerics.scaling import bincount_from
from arfflin.numerics.sparse_cells import sparse_cells

DEFAULT_PRECISION = 0.01
CELLS_AT_ONCE = 100_000


@dataclass(frozen=True)
class ClassCells:
    """The cells of some columns that are not missing, column after column.

    Attributes:
        shape: The numbers of columns and of classes.
        columns: The column of each cell, from 0, of shape (cells,); or just 0 if there is one.
        classes, values, weights: The class, value and weight of each, of shape (cells,).
    """

    shape: tuple[int, int]
    columns: Integers | int
    classes: Integers
    values: Floats
    weights: Floats

    @classmethod
    def of_dense(cls, data: Dataset, block: Floats) -> "ClassCells":
        """Return the cells of `block` (columns, rows), whose rows are those of `data`."""
        shape, missing = (len(block), len(data.target.labels)), np.isnan(block)
        if len(block) == 1 and not missing.any():
            return cls(shape, 0, data.y, block[0], data.weights)
        columns, rows = np.nonzero(~missing)
        return cls(shape, columns, data.y[rows], block[~missing], data.weights[rows])

    @classmethod
    def of_sparse(cls, data: Dataset, indices: Integers) -> "ClassCells":
        """Return the stored cells at `indices`, and one cell for a class's zeros in each column."""
        count = len(data.target.labels)
        cells = sparse_cells(data.values[:, indices], data.y, data.weights, count)
        return cls((len(indices), count), cells.columns, cells.classes, cells.values, cells.weights)

    @property
    def groups(self) -> Integers:
        """The index of each cell's column and class together, of shape (cells,)."""
        return self.columns * self.shape[1] + self.classes if self.shape[0] > 1 else self.classes


def _dense_blocks(data: Dataset, indices: Integers) -> Iterator[tuple[slice, Floats]]:
    """Yield slices of `indices`, each with its columns, of shape (columns, rows)."""
    step = CELLS_AT_ONCE // len(data) if len(data) < 2000 else 1
    for start in range(0, len(indices), step):
        part = slice(start, start + step)
        yield part, data.matrix(indices[part]).T if step > 1 else data.column(indices[start])[None]


def label_counts(data: Dataset, indices: Integers) -> tuple[Floats, Floats]:
    """Return the smoothed counts (all labels, classes) and their totals (columns, classes)."""
    sizes = np.array([len(data.attributes[index].labels) for index in indices], dtype=np.intp)
    count = len(data.target.labels)
    counts: list[Floats] = [np.zeros(0)]
    totals: list[Floats] = [np.zeros(0)]
    parts = (
        [(slice(None), ClassCells.of_sparse(data, indices))]
        if data.is_sparse
        else (
            (part, ClassCells.of_dense(data, block)) for part, block in _dense_blocks(data, indices)
        )
    )
    for part, cells in parts:
        labels = (sizes[part].cumsum() - sizes[part])[cells.columns] + cells.values.astype(np.intp)
        places, starts = labels * count + cells.classes, np.repeat(sizes[part], count)
        counts.append(bincount_from(1, places, cells.weights, sizes[part].sum() * count))
        totals.append(bincount_from(starts, cells.groups, cells.weights, len(starts)))
    return np.concatenate(counts).reshape(-1, count), np.concatenate(totals).reshape(-1, count)


def normal_distributions(data: Dataset, indices: Integers) -> tuple[Floats, Floats]:
    """Return precisions (columns,), and means, deviations and weights (3, columns, classes).

    As in Weka, a precision is the mean gap between distinct values, and values are rounded to it.
    """
    if data.is_sparse:
        cells = ClassCells.of_sparse(data, indices)
        precisions = _sparse_precisions(cells)
        return precisions, _moments(cells, precisions)
    precisions, moments = (
        np.empty(len(indices)),
        np.empty((3, len(indices), len(data.target.labels))),
    )
    for part, block in _dense_blocks(data, indices):
        gaps = np.fmax(np.diff(np.sort(block), append=np.nan), 0)
        precisions[part] = _mean_gaps(gaps.cumsum(axis=1)[:, -1], (gaps > 0).sum(axis=1))
        moments[:, part] = _moments(ClassCells.of_dense(data, block), precisions[part])
    return precisions, moments


def _sparse_precisions(cells: ClassCells) -> Floats:
    order = np.lexsort((cells.values, np.asarray(cells.columns)))
    columns = np.asarray(cells.columns)[order]
    gaps = np.where(np.diff(columns) == 0, np.diff(cells.values[order]), 0)
    return _mean_gaps(*(np.bincount(columns[1:], g, cells.shape[0]) for g in (gaps, gaps > 0)))


def _mean_gaps(sums: np.ndarray, counts: np.ndarray) -> Floats:
    return np.where(counts > 0, sums / np.maximum(counts, 1), DEFAULT_PRECISION)


def _moments(cells: ClassCells, precisions: Floats) -> Floats:
    """Return the means, deviations and weights, of shape (3, columns, classes)."""
    groups, size = cells.groups.astype(np.intp, copy=False), cells.shape[0] * cells.shape[1]
    totals, precision = np.bincount(groups, cells.weights, size), precisions[cells.columns]

    def averages(terms: Floats) -> Floats:
        sums = np.bincount(groups, cells.weights * terms, size)
        return np.asarray(sums / np.where(totals > 0, totals, 1))

    values = cells.values / precision
    np.rint(values, out=values)
    values *= precision
    means = averages(values)
    values -= means.take(groups)
    values /= precision
    spreads = np.sqrt(averages(np.square(values, out=values))).reshape(cells.shape)
    deviations = np.maximum(spreads * precisions[:, None], precisions[:, None] / 6)
    return np.array([means.reshape(cells.shape), deviations, totals.reshape(cells.shape)])
