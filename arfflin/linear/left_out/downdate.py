"""The ridge fit without each row in turn, from one factor of all the rows.

Leaving a row out changes the cross-products by rank one, which is solved exactly by the formula
of Sherman and Morrison (1950), as in PRESS (Allen, 1974). It also moves the means that fill missing
values and the deviations that scale a ridge. Those changes are of the order of one over the number
of rows, so a few steps of iteration settle them to rounding. Whatever is not sure comes out as NaN.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.design import Term, term_matrix
from arfflin.numerics.scaling import root_mean_square

BLOCK_CELLS = 2**18
LEAST_SHARE = 1e-3
"""A fold must keep this share of each weight and spread, or subtracting would lose digits."""
NULL, CLEAR = 1e-13, 1e-7
"""Relative singular values below the first are rounding, and those above the second are real."""
MAX_STEPS = 40


@dataclass(frozen=True)
class Settings:
    """How each fold is fitted.

    Attributes:
        ridge: The weight of the squared coefficients in the loss.
        intercept, penalize_intercept: Whether there is an intercept, and whether it is shrunk.
        standardised: For each term, whether the ridge acts on its standardised coefficient.
        ddof: What is taken from the rows' weight to divide a variance by.
    """

    ridge: float
    intercept: bool = True
    penalize_intercept: bool = False
    standardised: Sequence[bool] = ()
    ddof: int = 1


@dataclass(frozen=True)
class LeftOutRows:
    """m rows, each with what its own fold has learned. q counts the intercept and the terms.

    Attributes:
        cells: The scaled [1, terms, gaps, class], where a gap is 1 if its term's value is missing.
        values, response: The scaled columns (m, q) and the scaled class (m,), 0 if unknown.
        weights: Each row's share of all the weight, which is 0 without a class, of shape (m,).
        is_labelled: Whether each row has a class, of shape (m,).
        shifts: How far the fold moves the mean of each column that has gaps, of shape (m, gaps).
        variances: The fold's variance of each column and last of the class, of shape (m, q + 1).
            It has no columns if nothing is standardised.
    """

    cells: Floats
    values: Floats
    response: Floats
    weights: Floats
    is_labelled: Mask
    shifts: Floats
    variances: Floats

    def take(self, rows: Integers) -> "LeftOutRows":
        """Return the rows at the increasing indices `rows`."""
        if len(rows) == len(self.weights):
            return self
        return LeftOutRows(*(array[rows] for array in vars(self).values()))


@dataclass(frozen=True)
class LeftOutFit:
    """The fit of all rows on k of the q columns.

    Attributes:
        coefficients: Of shape (q,), with 0 for the other columns.
        cov_factor: T, of shape (q, k), such that T·Tᵀ inverts the penalised cross-products.
    """

    coefficients: Floats
    cov_factor: Floats


class Downdate:
    """The regressions of the numeric class of `data` on `terms`, each without one row."""

    def __init__(self, data: Dataset, terms: Sequence[Term], settings: Settings) -> None:
        self.data, self.terms, self.settings = data, terms, settings
        y = data.column(data.class_index)
        is_labelled = ~np.isnan(y)
        y, weights = y[is_labelled], data.weights[is_labelled]
        self.rows, self.weighted_rows = len(y), int(np.count_nonzero(weights))
        self.weight, self.width = float(weights.sum()), 1 + len(terms)
        is_centred = settings.intercept and not settings.penalize_intercept
        means = np.array([term.mean for term in terms])
        self._centre = means * is_centred
        scales = np.hypot([term.deviation for term in terms], means - self._centre)
        self._scales = np.where(scales > 0, scales, 1.0)
        self._means = np.r_[0, (means - self._centre) / self._scales]
        self._offset = float(weights / self.weight @ y) * is_centred
        self._unit = root_mean_square(y - self._offset, weights) or 1.0
        self.gaps = 1 + np.flatnonzero([data.has_missing[term.attribute] for term in terms])
        self.factor = self.stacked_factor(is_weighted=True)
        self._flags = self.factor[:, self.width : -1]
        self._known = np.ones(self.width + 1)
        self._known[self.gaps] -= np.square(self._flags).sum(axis=0)
        self._squares = np.square(self.factor).sum(axis=0)[[*range(self.width), -1]]
        self._standardised = 1 + np.flatnonzero(settings.standardised)
        self._variances = self._squares / self._divisor(np.zeros(1))

    def _expanded(self) -> Iterator[tuple[slice, Floats, Floats, Mask]]:
        """Yield each block's slice, [1, terms, gaps, class], weights and mask of known classes."""
        step = max(BLOCK_CELLS // self.width, 8 * self.width)
        for start in range(0, len(self.data), step):
            block = self.data.take(rows := slice(start, start + step))
            y = block.column(block.class_index)
            is_labelled = ~np.isnan(y)
            matrix = np.ones((len(y), self.width + len(self.gaps) + 1), order="F")
            matrix[:, 1 : self.width] = term_matrix(self.terms, block) - self._centre
            matrix[:, 1 : self.width] /= self._scales
            for place, gap in enumerate(self.gaps.tolist(), self.width):
                matrix[:, place] = np.isnan(block.column(self.terms[gap - 1].attribute))
            matrix[:, -1] = np.where(is_labelled, (y - self._offset) / self._unit, 0)
            yield rows, matrix, block.weights * is_labelled / self.weight, is_labelled

    def stacked_factor(self, is_weighted: bool) -> Floats:
        """Return the R factor of [1, terms, gaps, class] over the rows that have a class."""
        factor: Any = np.empty((0, self.width + len(self.gaps) + 1))
        for _, matrix, weights, is_labelled in self._expanded():
            matrix *= np.sqrt(weights if is_weighted else is_labelled * 1.0)[:, None]
            factor = np.linalg.qr(np.vstack([factor, np.linalg.qr(matrix, mode="r")]), mode="r")
        return np.asarray(factor)

    def _divisor(self, weights: Floats) -> Floats:
        """Return what divides the sums of squares (m, 1) of the folds without these `weights`."""
        left = (1 - weights[:, None]) * self.weight
        return np.asarray(left - self.settings.ddof * (left > 1 + 1e-9)) / self.weight

    def blocks(self) -> Iterator[tuple[slice, LeftOutRows]]:
        """Yield each block of rows, with its slice. A row that its fold needs has NaN as weight."""
        for rows, matrix, weights, is_labelled in self._expanded():
            values, response, own = matrix[:, : self.width], matrix[:, -1], weights[:, None]
            own_known = own * (1 - matrix[:, self.width : -1])
            left = self._known[self.gaps] - own_known
            is_sure = ((left > LEAST_SHARE * self._known[self.gaps]) | (own_known == 0)).all(axis=1)
            is_sure &= 1 - weights > LEAST_SHARE
            shifts = (self._means[self.gaps] - values[:, self.gaps]) * own_known
            shifts /= np.where(own_known > 0, left, 1)
            variances = np.empty((len(weights), 0))
            if len(self._standardised):
                squares = np.square(np.column_stack([values, response]))
                squares *= own * self._known / np.maximum(self._known - own, 1e-100)
                squares = self._squares - squares
                checked = [*self._standardised, -1]
                is_sure &= (squares[:, checked] > LEAST_SHARE * self._squares[checked]).all(axis=1)
                variances = squares / self._divisor(weights)
            weights = np.where(is_sure, weights, np.nan)
            block = LeftOutRows(matrix, values, response, weights, is_labelled, shifts, variances)
            yield rows, block

    def _fit(self) -> LeftOutFit | None:
        """Return the fit of all rows, or None if its rank is in doubt."""
        settings = self.settings
        columns = list(range(not settings.intercept, self.width))
        if (rows := self._independent_rows(columns)) is None:
            return None
        roots = np.r_[float(settings.penalize_intercept), 1 / self._scales]
        roots[self._standardised] = np.sqrt(self._variances[0, self._standardised])
        count, roots = len(columns), roots[columns] * np.sqrt(settings.ridge / self.weight)
        stacked = np.vstack([rows, np.eye(count, count + 1) * roots[:, None]])
        r: Any = np.linalg.qr(stacked, mode="r")
        if not (np.abs(r.diagonal()[:count]) > NULL**0.75).all():
            return None
        cov_factor = np.zeros((self.width, len(columns)))
        cov_factor[columns] = np.linalg.inv(r[:count, :count])
        return LeftOutFit(cov_factor @ r[:count, -1], cov_factor)

    def _independent_rows(self, columns: list[int]) -> Floats | None:
        """Return the factor of `columns` and the class, or None if its rank is in doubt.

        Any null space is cut off, since a small ridge would magnify its rounding errors.
        """
        rows = self.factor[:, [*columns, -1]]
        if columns and np.linalg.cond(self.factor[:, : self.width]) < 1 / CLEAR:
            return rows
        u, singular, _ = np.linalg.svd(rows[:, :-1], full_matrices=False)
        rank = int(np.sum(singular > CLEAR * singular.max(initial=0)))
        if not rank or (singular[rank:] > NULL * singular[0]).any():
            return None
        return u[:, :rank].T @ rows if self.settings.ridge or rank == len(columns) else None

    def _coefficients(self, block: LeftOutRows, fit: LeftOutFit) -> Floats:
        """Return each row's left-out coefficients (m, q), or NaN."""
        factor, whitened = fit.cov_factor, block.values @ fit.cov_factor
        free = 1 - block.weights * _dots(whitened, whitened)
        gains = block.weights / np.where(free > LEAST_SHARE, free, np.nan)
        residuals = block.response - block.values @ fit.coefficients
        steps = whitened * (-gains * residuals)[:, None]
        found = fit.coefficients + steps @ factor.T
        if not (len(self.gaps) or (self.settings.ridge and len(self._standardised))):
            return found
        tolerance, previous = 1e-13 + 1e-16 * np.abs(factor).max(), np.zeros_like(steps)
        for _ in range(MAX_STEPS):
            extra = self._disturbance(block, found) @ factor
            extra += whitened * (gains * _dots(whitened, extra))[:, None]
            found = fit.coefficients + (steps + extra) @ factor.T
            previous -= extra
            is_moving, previous = _dots(previous, previous) > tolerance**2, extra
            if not is_moving.any():
                break
        found[is_moving] = np.nan
        return np.asarray(found)

    def _disturbance(self, block: LeftOutRows, coefficients: Floats) -> Floats:
        """Return what the folds' own means and scales add to the normal equations, as (m, q)."""
        total = np.zeros_like(coefficients)
        if len(scaled := self._standardised):
            change = self._variances[:, scaled] - block.variances[:, scaled]
            total[:, scaled] = self.settings.ridge / self.weight * change * coefficients[:, scaled]
        if len(self.gaps):
            crossed = self._flags.T @ self.factor
            total -= (block.shifts * coefficients[:, self.gaps]) @ crossed[:, : self.width]
            total[:, self.gaps] -= block.shifts * (self._extended(block, coefficients) @ crossed.T)
        return total

    def _extended(self, block: LeftOutRows, coefficients: Floats) -> Floats:
        """Return the combination of [1, terms, gaps, class] that gives each fold's errors."""
        filling = block.shifts * coefficients[:, self.gaps]
        return np.column_stack([coefficients, filling, np.full(len(filling), -1.0)])

    def predict(self, block: LeftOutRows, coefficients: Floats) -> Floats:
        """Return each row's prediction (m,) from its own `coefficients` (m, q)."""
        return self._offset + self._unit * _dots(block.values, coefficients)

    def predictions(self) -> Floats:
        """Return each row's left-out prediction from all the terms, of shape (rows,)."""
        if (fit := self._fit()) is None:
            return np.full(len(self.data), np.nan)
        parts = [self.predict(b, self._coefficients(b, fit)) for _, b in self.blocks()]
        return np.concatenate(parts)

    def leverages_with_gaps(self) -> Floats:
        """Return the leverages (rows,) on the terms and the indicators of their gaps together."""
        _, singular, vt = np.linalg.svd(self.factor[:, :-1], full_matrices=False)
        is_real = singular > NULL * singular[0]
        factor = vt[is_real].T / singular[is_real]
        parts = [w * np.square(m[:, :-1] @ factor).sum(axis=1) for _, m, w, _ in self._expanded()]
        return np.concatenate(parts)


def _dots(first: Floats, second: Floats) -> Floats:
    """Return the dot product of each pair of rows."""
    return np.asarray(np.einsum("ij,ij->i", first, second))
