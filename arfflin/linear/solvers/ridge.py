"""Ridge regression on standardised columns, from which columns can be dropped cheaply."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask

NULL_TOLERANCE = 1e-11
"""Singular values below this fraction of the largest are rounding noise."""

NULL_RIDGE = 1e-8
"""Without a ridge, directions in the null space still need a finite variance."""


class DroppableFit(Protocol):
    """A fit on p standardised columns, from which selection drops one after another."""

    @property
    def coefficients(self) -> Floats:
        """The slopes, of shape (p,), which are 0 for dropped columns."""

    @property
    def kept(self) -> Mask:
        """Whether each column is still in the model, of shape (p,)."""

    def without(self, column: int) -> "DroppableFit":
        """Return the fit with the coefficient of `column` held at 0."""


@dataclass(frozen=True)
class RidgeFit:
    """A ridge regression on p standardised columns, some of which may have been dropped.

    Attributes:
        coefficients: The slopes, of shape (p,), which are 0 for dropped columns.
        cov_factor: T, of shape (p, p), such that T·Tᵀ inverts XᵀX + ridge·I on the kept columns.
        kept: Whether each column is still in the model, of shape (p,).
        rank: The rank of the matrix of all p columns.
        plain_cov_factor: T for all columns and without the ridge, as standard errors need it.
    """

    coefficients: Floats
    cov_factor: Floats
    kept: Mask
    rank: int
    plain_cov_factor: Floats

    @classmethod
    def solve(cls, matrix: Floats, response: Floats, ridge: float) -> "RidgeFit":
        """Return the fit of `response` (rows,) on `matrix` (rows, p) under the penalty `ridge`.

        It uses the SVD, so that equal columns get equal coefficients rather than noise.
        """
        width = matrix.shape[1]
        u, singular, vt = np.linalg.svd(matrix, full_matrices=len(matrix) < width)
        rank = int(np.sum(singular > NULL_TOLERANCE * singular.max(initial=0)))
        scales = np.full(width, np.sqrt(max(ridge, NULL_RIDGE)))
        scales[:rank] = np.sqrt(singular[:rank] ** 2 + ridge)
        cov_factor = vt.T / scales
        projection = singular[:rank] / scales[:rank] * (response @ u[:, :rank])
        plain_cov_factor = vt.T / np.r_[singular[:rank], scales[rank:]]
        return cls(
            cov_factor[:, :rank] @ projection,
            cov_factor,
            np.ones(width, dtype=bool),
            rank,
            plain_cov_factor,
        )

    def without(self, column: int) -> "RidgeFit":
        """Return the fit with the coefficient of `column` held at 0, by a projection in O(p²)."""
        row = self.cov_factor[column]
        direction = self.cov_factor @ row / (row @ row)
        coefficients = self.coefficients - direction * self.coefficients[column]
        cov_factor = self.cov_factor - np.outer(direction, row)
        kept = self.kept.copy()
        coefficients[column], cov_factor[column], kept[column] = 0, 0, False
        return RidgeFit(coefficients, cov_factor, kept, self.rank, self.plain_cov_factor)

    def coefficients_without_each(self) -> Floats:
        """Return the coefficients after dropping each kept column in turn, of shape (p, kept)."""
        inverse = self.cov_factor @ self.cov_factor[self.kept].T
        steps = self.coefficients[self.kept] / inverse[self.kept].diagonal()
        return self.coefficients[:, None] - inverse * steps


@dataclass(frozen=True)
class WideFit:
    """A `DroppableFit` of k rows and many more columns, which is updated through the rows in O(kp).

    Attributes:
        coefficients, kept: As in `DroppableFit`.
        matrix, response: The problem, of shapes (k, p) and (k,), in independent rows.
        ridge: The penalty.
        inverse: The inverse of XXᵀ + ridge·I on the kept columns, of shape (k, k).
        narrow: The fit that takes over once the columns are few, and their indices.
    """

    coefficients: Floats
    kept: Mask
    matrix: Floats
    response: Floats
    ridge: float
    inverse: Floats
    narrow: tuple[RidgeFit, Integers] | None = None

    @classmethod
    def solve(cls, matrix: Floats, response: Floats, ridge: float) -> "WideFit":
        """Return the fit of `response` (rows,) on `matrix` (rows, p) under the penalty `ridge`."""
        gram = matrix @ matrix.T
        values = np.linalg.eigvalsh(gram)
        if len(values) and values[0] > 1e-6 * values[-1]:
            inverse = np.linalg.inv(gram + ridge * np.eye(len(gram)))
        else:
            u, singular, vt = np.linalg.svd(matrix, full_matrices=False)
            rank = int(np.sum(singular > NULL_TOLERANCE * singular.max(initial=0)))
            matrix, response = singular[:rank, None] * vt[:rank], response @ u[:, :rank]
            inverse = np.diag(1 / (singular[:rank] ** 2 + ridge))
        kept = np.ones(matrix.shape[1], dtype=bool)
        return cls(inverse @ response @ matrix, kept, matrix, response, ridge, inverse)

    def without(self, column: int) -> "WideFit":
        """Return the fit with the coefficient of `column` held at 0."""
        kept, narrow = self.kept.copy(), self.narrow
        kept[column] = False
        if narrow:
            narrow = narrow[0].without(int(narrow[1].searchsorted(column))), narrow[1]
        elif np.count_nonzero(kept) <= 2 * len(self.matrix):
            indices = np.flatnonzero(kept)
            narrow = RidgeFit.solve(self.matrix[:, indices], self.response, self.ridge), indices
        if narrow:
            coefficients = np.zeros(len(kept))
            coefficients[narrow[1]] = narrow[0].coefficients
            return replace(self, coefficients=coefficients, kept=kept, narrow=narrow)
        image = self.inverse @ self.matrix[:, column]
        if (left := 1 - image @ self.matrix[:, column]) < 1e-4:  # An update would lose digits.
            return replace(self.solve(self.matrix * kept, self.response, self.ridge), kept=kept)
        inverse = self.inverse + np.outer(image, image / left)
        coefficients = inverse @ self.response @ self.matrix * kept
        return replace(self, coefficients=coefficients, kept=kept, inverse=inverse)
