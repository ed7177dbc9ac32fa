"""Weka's variable selection in every leave-one-out fold at once.

Rows are grouped by the columns that their folds have kept so far, and each decision of
`selection.py` is taken for a whole group. A decision too close to call leaves the row NaN.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.elimination.rules import COLLINEAR_LIMIT, HARMFUL_P, HARMFUL_RATIO, Method
from arfflin.linear.left_out.downdate import Downdate, LeftOutRows, Subset

TIE = 1e-9
"""Values within this share of the least are tied, and the first wins, as in `stable_argmin`."""


@dataclass(frozen=True)
class _Group:
    """The m `rows` of a block whose folds have the columns `subset`, and `coefficients` (m, q)."""

    rows: Integers
    block: LeftOutRows
    subset: Subset
    coefficients: Floats

    def where(self, chosen: Mask) -> "_Group":
        if len(rows := np.flatnonzero(chosen)) == len(chosen):
            return self
        return _Group(self.rows[rows], self.block.take(rows), self.subset, self.coefficients[rows])


def _merged(groups: list[_Group], block: LeftOutRows) -> list[_Group]:
    """Join those `groups` of `block` that have reached the same columns by different ways."""
    by_subset: dict[Subset, list[_Group]] = {}
    for group in groups:
        by_subset.setdefault(group.subset, []).append(group)
    merged = []
    for subset, parts in by_subset.items():
        rows = np.concatenate([part.rows for part in parts])
        order = np.argsort(rows, kind="stable")
        coefficients = np.concatenate([part.coefficients for part in parts])[order]
        merged.append(_Group(rows[order], block.take(rows[order]), subset, coefficients))
    return merged


class LeftOutElimination:
    """The selection by `method` in each fold of `problem`, whose terms are all standardised."""

    def __init__(self, problem: Downdate, method: Method) -> None:
        self.problem, self.method = problem, method
        if problem.data.is_weighted:
            self._unweighted = problem.stacked_factor(is_weighted=False)
        else:
            self._unweighted = problem.factor * np.sqrt(problem.weight)
        # Of two equal columns the first is dropped first, and either gives the same predictions.
        columns = self._unweighted[:, : problem.width]
        columns = columns / np.linalg.norm(columns, axis=0)
        self._repeats = np.triu(np.abs(columns.T @ columns) > 1 - 1e-15 * problem.width, 1)

    def predictions(self, drop_collinear: bool, may_keep: bool) -> Floats:
        """Return each row's left-out prediction, of shape (rows,).

        With `may_keep`, a fold keeps collinear columns where dropping them clearly hurts.
        """
        problem, everything = self.problem, tuple(range(self.problem.width))
        found, is_rescued = np.full(len(problem.data), np.nan), np.zeros(len(problem.data), bool)
        for rows, block in problem.blocks():
            full = self._solved(np.arange(len(block.weights)), block, everything)
            for start in self._without_collinear(full) if drop_collinear else [full]:
                for end in self._eliminated(start, block):
                    predicted = problem.predict(end.block, end.coefficients)
                    if may_keep and start.subset != everything:
                        hurts, is_sure = self._dropping_hurts(end, full)
                        predicted[hurts | ~is_sure] = np.nan
                        is_rescued[rows][end.rows] = hurts & is_sure
                    found[rows][end.rows] = predicted
            for end in self._eliminated(full.where(is_rescued[rows]), block):
                found[rows][end.rows] = problem.predict(end.block, end.coefficients)
        found[np.flatnonzero(is_rescued)[:1]] = np.nan  # Its refit tells the user of the rescue.
        return found

    def _solved(self, rows: Integers, block: LeftOutRows, subset: Subset) -> _Group:
        return _Group(rows, block, subset, self.problem.coefficients(block, subset))

    def _without(self, group: _Group, place: int) -> _Group:
        """Return `group` without the term at `place` among its terms."""
        subset = group.subset[: place + 1] + group.subset[place + 2 :]
        return self._solved(group.rows, group.block, subset)

    def _split(self, group: _Group, places: Integers) -> Iterator[tuple[_Group, _Group]]:
        """Yield the rows that drop each of `places` (m,), before and after. -1 drops the row."""
        for place in np.flatnonzero(np.bincount(places + 1)[1:]).tolist():
            before = group.where(places == place)
            yield before, self._without(before, place)

    def _sizes(self, group: _Group) -> tuple[Floats, float]:
        """Return the absolute standardised coefficients (m, terms), and their rounding error."""
        terms, variances = list(group.subset[1:]), group.block.variances
        scales = np.sqrt(variances[:, terms] / variances[:, -1:])
        fit = self.problem.fit(group.subset)
        return np.abs(group.coefficients[:, terms]) * scales, 100 * fit.noise if fit else np.inf

    def _least(self, group: _Group, values: Floats, noise: Floats | float) -> Integers:
        """Return the place of each row's least of `values` (m, terms), or -1 if that is unsure."""
        terms = group.subset[1:]
        values = np.where(self._repeats[np.ix_(terms, terms)].any(axis=0), np.inf, values)
        least = values.min(axis=1, keepdims=True)
        limit = least + TIE * np.abs(least)
        is_close = np.abs(values - limit) <= noise
        is_close[np.arange(len(values)), values.argmin(axis=1)] = False
        is_sure = ~is_close.any(axis=1) & ~np.isnan(least[:, 0])
        return np.where(is_sure, (values <= limit).argmax(axis=1), -1)

    def _without_collinear(self, full: _Group) -> Iterator[_Group]:
        """Yield the groups that are left once no coefficient exceeds the limit."""
        pending = [full]
        while pending:
            sizes, noise = self._sizes(group := pending.pop())
            excess = sizes.max(axis=1, initial=0) - COLLINEAR_LIMIT
            yield group.where(excess < -noise)
            if (excess > noise).any():
                places = np.where(excess > noise, self._least(group, -sizes, noise), -1)
                pending += [after for _, after in self._split(group, places)]

    def _errors(self, group: _Group) -> Floats:
        """Return the unweighted squared training error of each row's fold, of shape (m,)."""
        own = group.block.is_labelled * 1.0
        return self.problem.errors(group.block, group.coefficients, self._unweighted, own)

    def _rounding(self, errors: Floats) -> Floats:
        """Return a bound on the rounding in squared `errors`."""
        return np.asarray(1e-13 * np.sqrt(errors * np.square(self._unweighted[:, -1]).sum()))

    def _weakest(self, group: _Group) -> Integers:
        """Return the place of the term that each row's fold tries to drop, or -1."""
        if self.method is Method.M5:
            return self._least(group, *self._sizes(group))
        places = range(len(group.subset) - 1)
        errors = np.column_stack([self._errors(self._without(group, place)) for place in places])
        return self._least(group, errors, self._rounding(errors))

    def _eliminated(self, start: _Group, block: LeftOutRows) -> Iterator[_Group]:
        """Yield the groups that are left once dropping a term no longer improves the AIC."""
        if not len(start.rows):
            return
        if self.method is Method.NONE:
            yield start
            return
        # Each column costs 2, which is `cost` in units of squared error.
        errors, cost = np.empty((2, start.rows[-1] + 1))
        errors[start.rows] = self._errors(start)
        df = self.problem.rows - start.block.is_labelled - len(start.subset)
        cost[start.rows] = 2 * errors[start.rows] / df
        groups = [start]
        for _ in start.subset[1:]:
            pending = []
            splits = (self._split(group, self._weakest(group)) for group in groups)
            for before, after in itertools.chain.from_iterable(splits):
                smaller = self._errors(after)
                rise = smaller - errors[after.rows] - cost[after.rows]
                errors[after.rows], margin = smaller, self._rounding(smaller)
                if (rise > margin).any():
                    yield before.where(rise > margin)
                if (rise < -margin).any():
                    pending.append(after.where(rise < -margin))
            groups = pending if len(pending) == 1 else _merged(pending, block)
        yield from groups

    def _dropping_hurts(self, small: _Group, full: _Group) -> tuple[Mask, Mask]:
        """Return `dropping_collinear_hurts` for each fold of `small`, and whether that is sure."""
        problem, block = self.problem, small.block
        errors, dfs = [], []
        for group in (small, replace(full, coefficients=full.coefficients[small.rows])):
            fit = problem.fit(group.subset)
            errors.append(problem.errors(block, group.coefficients, problem.factor, block.weights))
            dfs.append(problem.weighted_rows - (block.weights > 0) - (fit.rank if fit else np.nan))
        excess = np.sqrt(errors[0] / errors[1]) * dfs[1] / dfs[0] / HARMFUL_RATIO - 1
        hurts, is_sure = excess > 0, np.abs(excess) > 1e-6
        if hurts.any():
            from scipy import special

            dropped = np.maximum(dfs[0] - dfs[1], 1)
            p = special.betainc(dfs[1] / 2, dropped / 2, errors[1] / errors[0])
            is_sure &= ~hurts | (np.abs(p / HARMFUL_P - 1) > 1e-4)
            hurts &= p < HARMFUL_P
        return hurts, is_sure
