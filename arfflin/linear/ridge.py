"""Ridge regression on standardised columns, from which columns can be dropped cheaply."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask

NULL_TOLERANCE = 1e-11
"""Singular values below this fraction of the largest are rounding noise."""

NULL_RIDGE = 1e-8
"""Without a ridge, directions in the null space still need a finite variance."""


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
