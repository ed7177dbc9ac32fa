"""Least squares with an attribute of many labels, at a cost that is linear in their number.

Given the q other slopes, each label's effect is the mean residual of its rows. So those slopes
follow from the variation within the labels alone, which is a problem of q columns.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.designs.design import Design, Outline, label_shares
from arfflin.linear.designs.terms import Terms
from arfflin.linear.solvers.least_squares import (
    SLIGHT,
    Solution,
    clear_inverse,
    independent_columns,
    triangular,
)
from arfflin.linear.solvers.ridge import NULL_RIDGE
from arfflin.linear.statistics.inference import Inference
from arfflin.linear.summaries.grouped import GroupedSummary
from arfflin.numerics.scaling import column_norms, variance_divisor
from arfflin.numerics.sorting import order_by_mean

MAX_DENSE_LABELS = 300


@dataclass(frozen=True)
class Groups:
    """Some groups of rows. Their q + 1 columns are other terms, and last the response.

    Attributes:
        sizes: The weight of each group, of shape (groups,).
        centres: Its means, of shape (groups, q + 1).
        within: Rows with the cross-products of what is left, of shape (k, q + 1).
    """

    sizes: Floats
    centres: Floats
    within: Floats

    def joined(self, starts: Integers) -> "Groups":
        """Return the groups that are made of these, from each of `starts` to the next."""
        sizes = np.add.reduceat(self.sizes, starts)
        centres = np.add.reduceat(self.centres * self.sizes[:, None], starts) / sizes[:, None]
        offsets = self.centres - np.repeat(centres, np.diff(starts, append=len(self.sizes)), axis=0)
        between = offsets * np.sqrt(self.sizes)[:, None]
        return Groups(sizes, centres, np.vstack([self.within, between]))

    def of_terms(self, indices: Integers) -> "Groups":
        """Return the same groups with only the other terms at `indices`."""
        columns = np.r_[indices, -1]
        return Groups(self.sizes, self.centres[:, columns], self.within[:, columns])


@dataclass(frozen=True)
class GroupedDesign(Outline):
    """The terms of a summary that has sums by label.

    Attributes:
        inner: The design of the other terms alone.
        own: The indices of the labels' terms, which stand for each label after the first.
        order: The labels, in the order of their terms, of shape (labels,).
        ranks: How many labels before each of those have rows, of shape (labels,).
        groups: The labels that have rows, in that order.
    """

    summary: GroupedSummary
    inner: Design
    own: slice
    order: Integers
    ranks: Integers
    groups: Groups

    @classmethod
    def of(cls, summary: Any, ordered_labels: bool = False) -> "GroupedDesign | None":
        """Return a `GroupedSummary`'s design, coded as by `Design.of`, or None if none serves."""
        owner, sums = summary.owner, summary.group_sums
        if np.count_nonzero(sums[:-1, 0]) < 2:
            return None
        inner = Design.of(summary.without_groups(), ordered_labels=ordered_labels)
        if inner.response_is_constant:
            return None
        order, orders = np.arange(len(sums) - 1), dict(inner.table.orders)
        if ordered_labels:
            orders[owner] = order_by_mean(sums[:-1, 1 + summary.label], sums[:-1, 0])
            order = np.array(orders[owner])
        sizes = sums[order, 0]
        shares, is_constant = label_shares(sizes, ordered_labels)[:, 1:]
        variances = shares * (1 - shares) * sizes.sum() / variance_divisor(summary.weight)
        start, other = int(inner.table.owners.searchsorted(owner)), inner.table

        def among(others: np.ndarray, own: object) -> np.ndarray:
            middle = np.broadcast_to(np.asarray(own, dtype=others.dtype), len(shares))
            return np.concatenate([others[:start], middle, others[start:]])

        terms = Terms(
            other.attributes, among(other.owners, owner),
            among(other.labels, np.arange(1, len(order))), among(other.powers, 1),
            among(other.means, shares), among(other.deviations, np.sqrt(np.abs(variances))), orders,
        )  # fmt: skip
        return cls(
            summary, terms, among(inner.is_constant, is_constant),
            among(inner.is_filled, sums[-1, 0] > 0), inner.response_mean, False, inner,
            slice(start, start + len(shares)), order, np.cumsum(sizes > 0) - (sizes > 0),
            _groups(np.column_stack(inner.project(summary.factor)), sums[:, 0], order[sizes > 0]),
        )  # fmt: skip

    def split(self, columns: Integers) -> tuple[Integers, Integers]:
        """Return the terms `columns` as indices of `inner`'s terms, and as positions in `order`."""
        start, stop = columns.searchsorted([self.own.start, self.own.stop])
        others = np.r_[columns[:start], columns[stop:] - (len(self.order) - 1)]
        return others, columns[start:stop] - self.own.start + 1

    def magnitudes(self, others: Integers) -> Floats:
        """Return about the norms of the terms of `inner` at `others`, before any centring."""
        return np.hypot(self.inner.means, self.inner.deviations)[others] * self.summary.weight**0.5

    def least_squares(self) -> Solution | None:
        """Return what `solve` gives for labels in no order, or None if only it can settle that.

        With too many labels for `solve`, the labels stay and the terms that follow from them go.
        """
        may_decline = len(self.order) <= MAX_DENSE_LABELS
        varying = np.setdiff1d(
            np.flatnonzero(~self.inner.is_constant), self.inner.stand_in_references
        )
        within, magnitudes = self.groups.within[:, varying], self.magnitudes(varying)
        r, others = triangular(within, self.groups.within[:, -1])[0], varying
        if clear_inverse(r, magnitudes) is None:
            others = varying[independent_columns(within, magnitudes)]
            if may_decline and (np.setdiff1d(varying, others) < self.own.start).any():
                return None  # The later columns are the ones to drop, and those are labels.
            r = triangular(self.groups.within[:, others], self.groups.within[:, -1])[0]
        is_slight = np.abs(r.diagonal()) < SLIGHT * column_norms(self.inner.matrix[:, others])
        if self.is_filled.any() and is_slight.any():
            if may_decline:
                return None
            others = others[~is_slight | self._differ_without_filling(others)]
        positions = 1 + np.flatnonzero(~self.is_constant[self.own])
        # If the first label has no rows, the first that has some is the reference.
        positions = positions[len(positions) == len(self.groups.sizes) :]
        lower = np.zeros(len(positions), dtype=np.intp)
        labels = self.own.start + positions - 1
        numbers = others + (others >= self.own.start) * (len(self.order) - 1)
        columns = np.sort(np.r_[labels, numbers])
        return self._solution(columns, self.groups.of_terms(others), self.ranks[positions], lower)

    def _differ_without_filling(self, others: Integers) -> Mask:
        """Tell which terms of `inner` at `others` owe their independence to no filled value."""
        factor, sizes = self.summary.factor, self.summary.group_sums[:, 0]
        present = self.order[sizes[self.order] > 0]
        missing = _groups(self.inner.missing_indicators(factor), sizes, present).within
        unlabelled = (np.arange(len(missing)) == len(missing) - 1) * sizes[-1] ** 0.5
        columns = np.column_stack([unlabelled, missing, self.groups.within[:, others]])
        count = 1 + missing.shape[1]
        magnitudes = np.r_[np.full(count, self.summary.weight**0.5), self.magnitudes(others)]
        return np.isin(count + np.arange(len(others)), independent_columns(columns, magnitudes))

    def solve_ordered(self, columns: Integers) -> Solution:
        """Return the least-squares fit of the varying terms `columns`, for labels in order.

        Labels with no term between them are one group. Terms with no rows between them are equal,
        and share one coefficient equally.
        """
        others, positions = self.split(columns)
        cuts, lower = np.unique(self.ranks[positions], return_inverse=True)
        groups = self.groups.of_terms(others).joined(np.r_[0, cuts])
        return self._solution(columns, groups, lower + 1, lower)

    def _solution(
        self, columns: Integers, groups: Groups, upper: Integers, lower: Integers
    ) -> Solution:
        """Return the fit in which each label's term contrasts a group of `upper` with `lower`."""
        matrix, response = groups.within[:, :-1], groups.within[:, -1]
        r, along = triangular(matrix, response)
        others, start = np.linalg.solve(r, along), int(columns.searchsorted(self.own.start))
        shares = 1 / np.bincount(upper)[upper]
        gaps = (groups.centres[upper] - groups.centres[lower]) * shares[:, None]
        slopes = np.r_[others[:start], gaps[:, -1] - gaps[:, :-1] @ others, others[start:]] + 0.0
        contrasts = _Contrasts(start, upper, lower, shares, gaps[:, :-1], groups.sizes)
        weight, means = self.summary.weight, self.means[columns]
        inference = Inference(
            rows=self.summary.weighted_rows,
            weight=weight,
            rank=len(others) + len(groups.sizes),
            has_intercept=True,
            centre=means,
            cov_factor=partial(contrasts.cov_factor, r, weight, self.deviations[columns]),  # type: ignore[arg-type]
            residual_norm=float(column_norms(response - matrix @ others)),
            total_norm=float(column_norms(self.inner.response[1:])),
        )
        return Solution(columns, slopes, float(self.response_mean - means @ slopes), inference)


def _groups(rows: Floats, sizes: Floats, present: Integers) -> Groups:
    """Return the labels `present`, from `rows` that begin with one for each of `sizes`.

    The last size is that of the rows without a label. Their effect is the mean of the others', so
    their distance from the other rows is left to the slopes to explain.
    """
    centres = rows[present] / np.sqrt(sizes[present])[:, None]
    known, missing = sizes[:-1].sum(), sizes[-1]
    centre = sizes[present] @ centres / known
    distance = (rows[len(sizes) - 1] - centre * missing**0.5) * (known / sizes.sum()) ** 0.5
    return Groups(sizes[present], centres - centre, np.vstack([rows[len(sizes) :], distance]))


@dataclass(frozen=True)
class _Contrasts:
    """The labels' terms as differences between groups.

    Attributes:
        start: The index of the first of them among the model's terms.
        upper, lower: The two groups of each, of shape (terms,).
        shares: The share of the difference that each has, of shape (terms,).
        gaps: That share of the difference in the other terms, of shape (terms, q).
        sizes: The weights of the groups.
    """

    start: int
    upper: Integers
    lower: Integers
    shares: Floats
    gaps: Floats
    sizes: Floats

    def cov_factor(self, r: Floats, weight: float, deviations: Floats) -> Floats:
        """Return that of `Inference`, given the factor `r` (q, q) of the other terms."""
        count, q, roots = len(self.upper), len(r), np.sqrt(self.sizes)
        factor, inverse = np.zeros((1 + count + q, 1 + count + q)), np.linalg.inv(r)
        own, indices = factor[1 + self.start :][:count], np.arange(count)
        own[indices, self.upper] = self.shares / roots[self.upper]
        own[indices, self.lower] = -self.shares / roots[self.lower]
        # No contrast sees the groups' common mean, so a reflection frees the first column.
        touched = np.flatnonzero(own[:, 0])
        normal = roots[1:] / (np.linalg.norm(roots) + roots[0])
        own[touched, 1 : len(roots)] -= np.outer(own[touched, 0], normal)
        factor[:, 0] = np.r_[weight**-0.5, np.zeros(count + q)]
        slopes = slice(len(roots), len(roots) + q)
        own[:, slopes] = -self.gaps @ inverse
        factor[1 + np.arange(q) + count * (np.arange(q) >= self.start), slopes] = inverse
        twins = np.flatnonzero(np.diff(self.upper) == 0)
        null = slopes.stop + np.arange(len(twins))
        own[twins, null] = 1 / (deviations[self.start + twins] * np.sqrt(2 * NULL_RIDGE))
        own[twins + 1, null] = -own[twins, null]
        return factor
