"""Dropping terms from a fit of many labels in order. Dropping one joins two groups of labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.solvers.grouped import GroupedDesign
from arfflin.linear.solvers.least_squares import clear_inverse, triangular
from arfflin.linear.summaries.summary import AnySummary
from arfflin.numerics.scaling import column_norms

NEGLIGIBLE = 1e-7
"""A ridge that would move no coefficient by more than about this share is left out."""


def ordered_design(summary: AnySummary, ridge: float) -> GroupedDesign | None:
    """Return the design with labels in order, if it has groups and `ridge` is negligible."""
    if (design := GroupedDesign.of(summary, ordered_labels=True)) is None:
        return None
    others, within = np.flatnonzero(~design.inner.is_constant), design.groups.within
    r = triangular(within[:, others], within[:, -1])[0]
    if (inverse := clear_inverse(r, design.magnitudes(others))) is None:
        return None
    variances = np.square(column_norms(inverse.T) * design.inner.deviations[others])
    largest = variances.max(initial=1 / design.groups.sizes.min())
    return design if max(ridge, 1e-12) * largest <= NEGLIGIBLE else None


@dataclass(frozen=True)
class _Steps:
    """What stays the same while terms are dropped.

    Attributes:
        own: The labels' terms among the fit's columns.
        cuts: The number of groups below each of those terms.
        deviations: The standard deviation of each of them.
        sizes: The weight below each cut, of shape (groups + 1,).
        sums: The standardised other terms and response, summed below it, as (groups + 1, q + 1).
    """

    own: slice
    cuts: Integers
    deviations: Floats
    sizes: Floats
    sums: Floats


class GroupedFit:
    """A `DroppableFit` of labels in order and q other terms, which is updated in O(labels·q).

    Each step changes the covariance by rank one (Sherman and Morrison, 1950).
    """

    def __init__(
        self, steps: _Steps, kept: Mask, counts: Integers, slopes: Floats, inverse: Floats
    ) -> None:
        """Work out the coefficients.

        `counts` are the numbers of kept terms at each cut, and 1 at both ends. `slopes` are those
        of the other terms and then -1, and `inverse` (q + 1, q + 1) is their covariance.
        """
        self.kept, self._steps, self._counts = kept, steps, counts
        self._slopes, self._inverse = slopes, inverse
        self._bounds = bounds = (counts > 0).nonzero()[0]
        sums, sizes, inside = (steps.sums @ slopes)[bounds], steps.sizes[bounds], bounds[1:-1]
        levels = (sums[:-1] - sums[1:]) / (sizes[1:] - sizes[:-1])
        rises = np.zeros(len(counts))
        rises[inside] = (levels[1:] - levels[:-1]) / counts[inside]
        start, own = steps.own.start, rises[steps.cuts] * steps.deviations
        self.coefficients: Floats = np.concatenate([slopes[:start], own, slopes[start:-1]]) * kept

    @classmethod
    def solve(cls, design: GroupedDesign, columns: Integers, scale: float) -> "GroupedFit":
        """Return the fit of all the varying `columns`, to the response divided by `scale`."""
        others, positions = design.split(columns)
        groups, units = (
            design.groups.of_terms(others),
            np.r_[design.inner.deviations[others], scale],
        )
        within, start = groups.within / units, int(columns.searchsorted(design.own.start))
        r, along = triangular(within[:, :-1], within[:, -1])
        root, own = np.linalg.inv(r), slice(start, start + len(positions))
        sums = np.cumsum(groups.centres / units * groups.sizes[:, None], axis=0)
        steps = _Steps(
            own, design.ranks[positions], design.deviations[columns[own]],
            np.r_[0, np.cumsum(groups.sizes)], np.asfortranarray(np.vstack([units * 0, sums])),
        )  # fmt: skip
        counts = np.bincount(np.r_[0, steps.cuts, len(groups.sizes)])
        kept = np.ones(len(columns), dtype=bool)
        return cls(steps, kept, counts, np.r_[root @ along, -1], np.pad(root @ root.T, (0, 1)))

    def without(self, column: int) -> "GroupedFit":
        """Return the fit with the coefficient of `column` held at 0."""
        steps, kept, counts = self._steps, self.kept.copy(), self._counts.copy()
        kept[column] = False
        if steps.own.start <= column < steps.own.stop:
            cut = steps.cuts[column - steps.own.start]
            counts[cut] -= 1
            if counts[cut]:  # An equal term takes its place.
                return GroupedFit(steps, kept, counts, self._slopes, self._inverse)
            at, sizes, sums = self._bounds.searchsorted(cut), steps.sizes, steps.sums
            low, high = self._bounds[at - 1], self._bounds[at + 1]
            below, above = sizes[cut] - sizes[low], sizes[high] - sizes[cut]
            gap = (sums[high] - sums[cut]) / above - (sums[cut] - sums[low]) / below
            variance = 1 / below + 1 / above
        else:
            gap, variance = np.zeros(len(self._slopes)), 0.0
            gap[column - len(steps.cuts) * (column >= steps.own.stop)] = 1
        image = self._inverse @ gap
        direction = image / (variance + gap @ image)
        slopes = self._slopes - direction * (gap @ self._slopes)
        return GroupedFit(steps, kept, counts, slopes, self._inverse - direction[:, None] * image)


def residual_function(
    design: GroupedDesign, columns: Integers, scale: float
) -> Callable[[Floats], Floats]:
    """Return a function from the standardised coefficients of `columns` to unweighted residuals."""
    summary, (others, positions) = design.summary, design.split(columns)
    factor = summary.factor if summary.unweighted_factor is None else summary.unweighted_factor
    rows = factor[np.r_[design.order, len(design.order) : len(factor)]]
    matrix, response = design.inner.project(rows)
    start = int(columns.searchsorted(design.own.start))
    own, count = slice(start, start + len(positions)), len(design.order)
    is_other = np.flatnonzero((columns < design.own.start) | (columns >= design.own.stop))
    matrix = np.asfortranarray(matrix[:, others] / design.inner.deviations[others])
    ones, response, deviations = (
        rows[:count, 0].copy(),
        response / scale,
        design.deviations[columns[own]],
    )
    means = design.means[columns[own]]

    def residuals(coefficients: Floats) -> Floats:
        rises, slopes = np.zeros(count), coefficients[own] / deviations
        rises[0], rises[positions] = -(means @ slopes), slopes
        left = response - matrix @ coefficients[is_other]
        left[:count] -= ones * rises.cumsum()
        return left

    return residuals
