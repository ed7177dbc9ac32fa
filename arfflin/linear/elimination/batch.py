"""Weka's elimination, for many small problems of one shape at once.

M5's nodes and the folds of leave-one-out use it. The rules are those of `rules.select`, and a
property test holds the two equal. Neither can serve for both. This one holds a p × p matrix for
each problem, which `select` does without for wide data and for thousands of labels. And `select`
takes a Python call for each step of each problem, which is ten times slower on small ones.
"""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.elimination.rules import COLLINEAR_LIMIT, ERROR_FLOOR, Method, is_clearly_worse
from arfflin.linear.solvers.ridge import NULL_RIDGE, NULL_TOLERANCE

_PERFECT = 1e-6
"""Standardised residuals with a smaller norm come from the ridge alone."""


@dataclass(frozen=True)
class Problems:
    """Regressions on p columns each.

    Attributes:
        factors: Of shape (fits, k, p + 2) with k > p. They have the weighted cross-products of a
            column of ones, the p columns and the response.
        unweighted: The same without the weights, if there are any.
        rows, weighted_rows: The numbers of rows, and of those with a weight, of shape (fits,).
    """

    factors: Floats
    unweighted: Floats | None
    rows: Integers
    weighted_rows: Integers


@dataclass(frozen=True)
class Rules:
    """The arguments of `rules.select`, which hold for all the problems."""

    ridge: float
    method: Method = Method.M5
    drop_collinear: bool = True


def select_each(
    problems: Problems, rules: Rules, may_keep: Mask | bool
) -> tuple[Floats, Floats, Mask]:
    """Return the equations (fits, 1 + p), their squared errors, and which kept collinear columns.

    The problems that `may_keep` collinear columns do so where dropping them clearly hurts.
    """
    factors, unweighted = problems.factors, problems.unweighted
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
    coefficients, has_kept = _selected(problems, scaled, plain, varies[:, 0, :-1], rules, may_keep)
    scale = np.where(varies[:, 0, -1:], deviations[:, 0, -1:], 0)
    slopes = coefficients * scale / deviations[:, 0, :-1] + 0.0  # Not -0.
    intercepts = means[:, 0, -1] - np.einsum("fp,fp->f", means[:, 0, :-1], slopes)
    return np.column_stack([intercepts, slopes]), _squared_errors(centred, slopes), has_kept


def _selected(
    problems: Problems,
    scaled: Floats,
    plain: Floats,
    varies: Mask,
    rules: Rules,
    may_keep: Mask | bool,
) -> tuple[Floats, Mask]:
    """Return the standardised coefficients (fits, p), and which fits kept collinear columns.

    `scaled` and `plain` are the standardised `problems`, with their weights and without.
    """
    full = _Fits.solve(scaled, varies, rules.ridge)
    fits = full.take(np.arange(len(scaled)))
    if rules.drop_collinear:
        fits.drop_collinear()
    doubted = np.flatnonzero(may_keep & (fits.kept != full.kept).any(axis=1))
    fits.eliminate_by_aic(plain, problems.rows, rules.method)
    hurts = np.zeros(len(scaled), dtype=bool)
    hurts[doubted] = _dropping_hurts(
        scaled[doubted], problems.weighted_rows[doubted], fits.take(doubted), full.take(doubted)
    )
    again = full.take(np.flatnonzero(hurts))
    again.eliminate_by_aic(plain[hurts], problems.rows[hurts], rules.method)
    fits.coefficients[hurts] = again.coefficients
    return fits.coefficients, hurts


def _dropping_hurts(scaled: Floats, rows: Integers, small: "_Fits", full: "_Fits") -> list[bool]:
    """Tell for each of the `scaled` problems whether its `small` fit is clearly the worse."""
    ranks, is_singular = small.kept.sum(axis=1), full.ranks < full.kept.sum(axis=1)
    kept_columns = scaled[is_singular, :, :-1] * small.kept[is_singular, None]
    ranks[is_singular] = np.count_nonzero(_truncated_svd(kept_columns)[1], axis=1)
    pairs = zip(
        np.sqrt(_squared_errors(scaled, small.coefficients)).tolist(),
        (rows - ranks - 1).tolist(),
        np.sqrt(_squared_errors(scaled, full.coefficients)).tolist(),
        (rows - full.ranks - 1).tolist(),
        strict=True,
    )
    return [pair[0] > _PERFECT and is_clearly_worse(*pair) for pair in pairs]


def _truncated_svd(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the SVD of each matrix, with 0 for the singular values that are rounding noise."""
    u, singular, vt = np.linalg.svd(matrices, full_matrices=False)
    singular[singular <= NULL_TOLERANCE * singular[:, :1]] = 0
    return u, singular, vt


def _squared_errors(problems: Floats, slopes: Floats) -> Floats:
    """Return the errors (fits,) of `slopes` (fits, p) in `problems` of shape (fits, k, p + 1)."""
    residuals = problems[:, :, -1] - np.einsum("fkp,fp->fk", problems[:, :, :-1], slopes)
    return np.asarray(np.einsum("fk,fk->f", residuals, residuals))


def _first_least(values: Floats) -> Integers:
    """Return `stable_argmin` of each row."""
    least = values.min(axis=1, keepdims=True)
    return np.asarray((values <= least + 1e-9 * np.abs(least)).argmax(axis=1))


@dataclass(frozen=True)
class _Fits:
    """The arrays of a `RidgeFit` for each problem, which elimination changes in place."""

    coefficients: Floats
    cov_factors: Floats
    kept: Mask
    ranks: Integers

    @classmethod
    def solve(cls, problems: Floats, kept: Mask, ridge: float) -> "_Fits":
        u, singular, vt = _truncated_svd(problems[:, :, :-1])
        scales = np.sqrt(np.where(singular > 0, singular**2 + ridge, max(ridge, NULL_RIDGE)))
        projections = singular / scales * np.einsum("fk,fkp->fp", problems[:, :, -1], u)
        cov_factors = np.ascontiguousarray(vt.transpose(0, 2, 1) / scales[:, None])
        cov_factors *= kept[:, :, None]
        coefficients = np.einsum("fpq,fq->fp", cov_factors, projections)
        return cls(coefficients, cov_factors, kept, np.count_nonzero(singular, axis=1))

    def take(self, fits: Integers) -> "_Fits":
        """Return a copy of the fits at these indices."""
        return _Fits(*(array[fits] for array in vars(self).values()))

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

    def _errors_without_each(self, fits: Integers, plain: Floats) -> Floats:
        """Return the errors (fits, p) in the `plain` problems without each column in turn."""
        factors, coefficients = self.cov_factors[fits], self.coefficients[fits]
        inverses = factors @ factors.transpose(0, 2, 1)
        steps = coefficients / np.where(self.kept[fits], inverses.diagonal(axis1=1, axis2=2), 1)
        slopes = coefficients[:, :, None] - inverses * steps[:, None]
        return np.asarray(np.square(plain[:, :, -1:] - plain[:, :, :-1] @ slopes).sum(axis=1))

    def eliminate_by_aic(self, plain: Floats, rows: Integers, method: Method) -> None:
        """Drop the weakest column as long as that improves the AIC of the `plain` problems."""
        if method is Method.NONE:
            return
        floors = ERROR_FLOOR * np.square(plain[:, :, -1]).sum(axis=1)
        full = np.maximum(_squared_errors(plain, self.coefficients), floors)
        df = rows - self.kept.sum(axis=1) - 1
        scores, fits = df.astype(float), np.flatnonzero(full > 0)
        while len(fits := fits[self.kept[fits].any(axis=1)]):
            if method is Method.M5:
                costs = np.abs(self.coefficients[fits])
            else:
                costs = np.maximum(self._errors_without_each(fits, plain[fits]), floors[fits, None])
                costs *= np.sign(df[fits, None])
            columns = _first_least(np.where(self.kept[fits], costs, np.inf))
            smaller, directions = self._without(fits, columns)
            errors = np.maximum(_squared_errors(plain[fits], smaller), floors[fits])
            new_scores = errors / full[fits] * df[fits]
            better = new_scores - 2 < scores[fits]  # Each column costs 2.
            fits = fits[better]
            scores[fits] = new_scores[better]
            self._drop(fits, columns[better], smaller[better], directions[better])
