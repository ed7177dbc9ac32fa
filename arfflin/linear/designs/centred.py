"""A sparse matrix that is centred inside each product, and so is never made dense."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask

FEW_VECTORS = 3
"""So few vectors are multiplied faster one by one than together."""


@dataclass(frozen=True)
class Centred:
    """The matrix `stored` - `left`·`right`ᵀ, which multiplies as an array does.

    Attributes:
        stored: A scipy sparse array of shape (n, m).
        left, right: Arrays of shapes (n, r) and (m, r). Their first columns are the roots of the
            weights, and the means. Each further pair gives the rows that lack an attribute of many
            labels the shares of those labels, which would be too many cells to store.
    """

    stored: Any
    left: Floats
    right: Floats

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.left), len(self.right)

    @property
    def ones(self) -> Floats:
        """The intercept's column, which is the roots of the weights, of shape (n,)."""
        return self.left[:, 0]

    @property
    def T(self) -> "Centred":
        """The transpose."""
        return Centred(self.stored.T, self.right, self.left)

    def __matmul__(self, dense: Floats) -> Floats:
        if dense.ndim == 2 and dense.shape[1] <= FEW_VECTORS:
            return np.transpose([self @ vector for vector in dense.T])
        product: Floats = self.stored @ dense
        product -= self.left @ (self.right.T @ dense)
        return product

    def gram(self) -> Floats:
        """Return the products of the rows with each other, of shape (n, n)."""
        products = self.T.cross_products()
        return np.asarray(products.stored.toarray() - products.left @ products.right.T)

    def cross_products(self) -> "Centred":
        """Return the products of the columns with each other, of shape (m, m), kept sparse."""
        shift = self.stored.T @ self.left - self.right @ (self.left.T @ self.left) / 2
        stored = self.stored.T @ self.stored
        return Centred(stored, np.c_[shift, self.right], np.c_[self.right, shift])

    def norms(self) -> Floats:
        """Return the norm of each column, of shape (m,). `stored` must be a CSC array."""
        with np.errstate(all="ignore"):
            whole = by_column(np.add, self.stored, np.square(self.stored.data))
            shift = 2 * (self.stored.T @ self.left) - self.right @ (self.left.T @ self.left)
            squares = whole - np.einsum("jr,jr->j", self.right, shift)
        is_empty = (np.diff(self.stored.indptr) == 0) & (self.right[:, 0] == 0)
        is_safe = (squares > 1e-3 * whole) & (squares > 1e-200) & (squares < 1e200)
        is_safe |= self.right[:, 1:].any(axis=1)  # Indicators stay in range.
        norms = np.sqrt(np.where(is_safe, np.maximum(squares, 0), 0))
        if len(delicate := np.flatnonzero(~is_safe & ~is_empty)):
            norms[delicate] = self.scaled(delicate, np.ones(len(delicate)))._exact_norms()
        return norms

    def _exact_norms(self) -> Floats:
        """Return `norms` with no cancellation, and no squares that leave the range of a double."""
        stored, ones, means = self.stored, self.ones, self.right[:, 0]
        left = ones[stored.indices]
        cells = np.abs(stored.data - left * by_cell(stored, means))
        units = np.maximum(by_column(np.maximum, stored, cells), np.abs(means))
        units[units == 0] = 1
        is_full = np.diff(stored.indptr) == len(ones)
        absent = np.maximum(ones @ ones - by_column(np.add, stored, left**2), 0)
        squares = by_column(np.add, stored, np.square(cells / by_cell(stored, units)))
        return np.asarray(units * np.sqrt(squares + absent * ~is_full * (means / units) ** 2))

    def scaled(self, columns: Integers, scales: Floats) -> "Centred":
        """Return the `columns`, divided by their `scales`."""
        stored = self.stored[:, columns]
        stored.data = stored.data / by_cell(stored, scales)
        return Centred(stored, self.left, self.right[columns] / scales[:, None])

    def shifted(self, offsets: Floats) -> "Centred":
        """Return the matrix with `offsets` (m,) taken from each row, before it was weighted."""
        return Centred(self.stored, self.left, np.c_[self.right[:, 0] + offsets, self.right[:, 1:]])

    def without_gaps(self) -> "Centred":
        """Return the matrix with the mean of the rows that lack an attribute taken from those."""
        return Centred(self.stored, self.left, self.stored.T @ np.linalg.pinv(self.left).T)

    def take(self, rows: Mask) -> "Centred":
        """Return some rows, centred as they were."""
        return Centred(self.stored[rows], self.left[rows], self.right)


def by_cell(stored: Any, values: Any) -> Any:
    """Return the value of its column for each cell of the CSC array `stored`."""
    return np.repeat(values, np.diff(stored.indptr))


def by_column(operation: Any, stored: Any, cells: Floats) -> Floats:
    """Reduce `cells` over each column of the CSC array `stored`. A column without any gives 0."""
    has_cells = np.diff(stored.indptr) > 0
    reduced = np.zeros(len(has_cells))
    reduced[has_cells] = operation.reduceat(cells, stored.indptr[:-1][has_cells])
    return reduced
