"""Ridge regression on standardised columns, from which columns can be dropped cheaply."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask

NULL_TOLERANCE = 1e-11
"""Singular values below this share of the largest are rounding noise."""

NULL_RIDGE = 1e-8
"""Without a ridge, directions that the data leaves open still need a finite spread."""


@dataclass(frozen=True)
class RidgeFit:
    coefficients: Floats
    cov_factor: Floats
    """T such that T·Tᵀ is the inverse of XᵀX + ridge·I, over the columns still kept."""
    kept: Mask
    rank: int
    plain_cov_factor: Floats
    """The same for all the columns and without the ridge, as standard errors need it."""

    @classmethod
    def solve(cls, matrix: Floats, response: Floats, ridge: float) -> "RidgeFit":
        """Solve by SVD, so that equal columns get equal coefficients rather than noise."""
        width = matrix.shape[1]
        left, found, right = np.linalg.svd(matrix, full_matrices=len(matrix) < width)
        rank = int(np.sum(found > NULL_TOLERANCE * found.max(initial=0)))
        lengths = np.full(width, np.sqrt(max(ridge, NULL_RIDGE)))
        lengths[:rank] = np.sqrt(found[:rank] ** 2 + ridge)
        cov_factor = right.T / lengths
        shares = found[:rank] / lengths[:rank] * (response @ left[:, :rank])
        plain_cov_factor = right.T / np.r_[found[:rank], lengths[rank:]]
        return cls(
            cov_factor[:, :rank] @ shares,
            cov_factor,
            np.ones(width, dtype=bool),
            rank,
            plain_cov_factor,
        )

    def without(self, column: int) -> "RidgeFit":
        """The fit with one more coefficient held at 0, by a projection in O(p²)."""
        row = self.cov_factor[column]
        response = self.cov_factor @ row / (row @ row)
        coefficients = self.coefficients - response * self.coefficients[column]
        cov_factor = self.cov_factor - np.outer(response, row)
        kept = self.kept.copy()
        coefficients[column], cov_factor[column], kept[column] = 0, 0, False
        return RidgeFit(coefficients, cov_factor, kept, self.rank, self.plain_cov_factor)

    def coefficients_without_each(self) -> Floats:
        """One column of coefficients for each kept column, as if that one were dropped."""
        inverse = self.cov_factor @ self.cov_factor[self.kept].T
        steps = self.coefficients[self.kept] / inverse[self.kept].diagonal()
        return self.coefficients[:, None] - inverse * steps
