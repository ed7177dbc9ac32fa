"""`LinearRegression`'s default selection, for many small problems of one shape at once.

The rules are those of `selection.select` under `Method.M5`, and a property test holds them equal.
"""

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.elimination.rules import COLLINEAR_LIMIT, ERROR_FLOOR, is_clearly_worse
from arfflin.linear.solvers.ridge import NULL_TOLERANCE

_PERFECT = 1e-6
"""Standardised residuals with a smaller norm come from the ridge alone."""


def select_each(
    factors: Floats, unweighted: Floats | None, rows: Integers, ridge: float, may_keep: Mask
) -> tuple[Floats, Floats, bool]:
    """Return the equations (fits, 1 + p), their squared errors, and if any kept collinear columns.

    `factors`, of shape (fits, k, p + 2) with k > p, have the weighted cross-products of a column of
    ones, p columns and the response. `unweighted` has those without weights, if there are any, and
    `rows` (fits,) counts the rows. The `ridge` must be above 0. The problems that `may_keep`
    collinear columns, of shape (fits,), do so where dropping them clearly hurts.
    """
    ones = factors[:, :, :1]
    weights = np.square(ones).sum(axis=1, keepdims=True)
    means = ones.transpose(0, 2, 1) @ factors[:, :, 1:] / weights
    centred = factors[:, :, 1:] - ones * means
    squares = np.einsum("fkp,fkp->fp", centred, centred)[:, None]
    varies = squares > ERROR_FLOOR * weights * np.square(means)
    divisors = np.where(weights > 1 + 1e-9, weights - 1, weights)
    deviations = np.where(varies, np.sqrt(squares / divisors), np.inf)
    scaled = plain = centred / deviations
    if unweighted is not None:
        plain = (unweighted[:, :, 1:] - unweighted[:, :, :1] * means) / deviations
    coefficients, has_kept = _selected(scaled, plain, varies[:, 0, :-1], rows, ridge, may_keep)
    scale = np.where(varies[:, 0, -1:], deviations[:, 0, -1:], 0)
    slopes = coefficients * scale / deviations[:, 0, :-1] + 0.0  # Not -0.
    intercepts = means[:, 0, -1] - np.einsum("fp,fp->f", means[:, 0, :-1], slopes)
    return np.column_stack([intercepts, slopes]), _squared_errors(centred, slopes), has_kept


def _selected(
    scaled: Floats, plain: Floats, varies: Mask, rows: Integers, ridge: float, may_keep: Mask
) -> tuple[Floats, bool]:
    """Return the coefficients (fits, p) of standardised problems, and if any kept collinear."""
    fits = _Fits(scaled, varies, ridge)
    full, full_df = fits.coefficients.copy(), rows - fits.ranks - 1
    fits.drop_collinear()
    fits.eliminate_by_aic(plain, rows)
    doubted = np.flatnonzero(may_keep & (np.abs(full).max(axis=1) > COLLINEAR_LIMIT))
    norms = (
        np.sqrt(_squared_errors(scaled[doubted], c[doubted])) for c in (fits.coefficients, full)
    )
    df = rows - np.minimum(fits.kept.sum(axis=1), fits.ranks) - 1
    hurt = [
        i
        for i, small, whole in zip(doubted.tolist(), *norms, strict=True)
        if small > _PERFECT and is_clearly_worse(small, int(df[i]), whole, int(full_df[i]))
    ]
    if hurt:
        again = _Fits(scaled[hurt], varies[hurt], ridge)
        again.eliminate_by_aic(plain[hurt], rows[hurt])
        fits.coefficients[hurt] = again.coefficients
    return fits.coefficients, bool(hurt)


def _squared_errors(problems: Floats, slopes: Floats) -> Floats:
    """Return the errors (fits,) of `slopes` (fits, p) in `problems` of shape (fits, k, p + 1)."""
    residuals = problems[:, :, -1] - np.einsum("fkp,fp->fk", problems[:, :, :-1], slopes)
    return np.asarray(np.einsum("fk,fk->f", residuals, residuals))


def _first_least(values: Floats) -> Integers:
    """Return `stable_argmin` of each row."""
    least = values.min(axis=1, keepdims=True)
    return np.asarray((values <= least + 1e-9 * np.abs(least)).argmax(axis=1))


class _Fits:
    """The arrays of a `RidgeFit` for each problem, which selection changes in place."""

    def __init__(self, problems: Floats, kept: Mask, ridge: float) -> None:
        u, singular, vt = np.linalg.svd(problems[:, :, :-1], full_matrices=False)
        singular[singular <= NULL_TOLERANCE * singular[:, :1]] = 0
        scales = np.sqrt(singular**2 + ridge)
        projections = singular / scales * np.einsum("fk,fkp->fp", problems[:, :, -1], u)
        self.kept, self.ranks = kept.copy(), np.count_nonzero(singular, axis=1)
        self.cov_factors = vt.transpose(0, 2, 1) / scales[:, None] * kept[:, :, None]
        self.coefficients = np.einsum("fpq,fq->fp", self.cov_factors, projections)

    def _without(self, fits: Integers, columns: Integers) -> tuple[Floats, Floats]:
        """Return the coefficients of `fits` without one column each, and how they have moved."""
        row = self.cov_factors[fits, columns]
        directions = np.einsum("fpq,fq->fp", self.cov_factors[fits], row)
        directions /= np.einsum("fq,fq->f", row, row)[:, None]
        coefficients = self.coefficients[fits] - directions * self.coefficients[fits, columns, None]
        coefficients[np.arange(len(fits)), columns] = 0
        return coefficients, directions

    def _drop(self, fits: Integers, columns: Integers, new: Floats, directions: Floats) -> None:
        self.cov_factors[fits] -= directions[:, :, None] * self.cov_factors[fits, columns, None]
        self.coefficients[fits] = new
        self.cov_factors[fits, columns], self.kept[fits, columns] = 0, False

    def drop_collinear(self) -> None:
        """Drop the column with the largest coefficient until none exceeds `COLLINEAR_LIMIT`."""
        while len(fits := np.flatnonzero(np.abs(self.coefficients).max(axis=1) > COLLINEAR_LIMIT)):
            columns = _first_least(-np.abs(self.coefficients[fits]))
            self._drop(fits, columns, *self._without(fits, columns))

    def eliminate_by_aic(self, plain: Floats, rows: Integers) -> None:
        """Drop the weakest column as long as that improves the AIC of the `plain` problems."""
        floors = ERROR_FLOOR * np.square(plain[:, :, -1]).sum(axis=1)
        full = np.maximum(_squared_errors(plain, self.coefficients), floors)
        df = rows - self.kept.sum(axis=1) - 1
        scores, fits = df.astype(float), np.flatnonzero(full > 0)
        while len(fits := fits[self.kept[fits].any(axis=1)]):
            sizes = np.where(self.kept[fits], np.abs(self.coefficients[fits]), np.inf)
            columns = _first_least(sizes)
            smaller, directions = self._without(fits, columns)
            errors = np.maximum(_squared_errors(plain[fits], smaller), floors[fits])
            new_scores = errors / full[fits] * df[fits]
            better = new_scores - 2 < scores[fits]  # Each column costs 2.
            fits = fits[better]
            scores[fits] = new_scores[better]
            self._drop(fits, columns[better], smaller[better], directions[better])
