"""REPTree's choice of a split: the greatest drop in entropy, or in the squared error."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfflin import Floats, Integers, Mask
from arfflin.learners.trees.c45.bins import Parts, RankedValues, Tally
from arfflin.learners.trees.c45.numerics import TOLERANCE, run_lengths, run_starts
from arfflin.learners.trees.c45.splits import NodeSplits, Rules, Splitter
from arfflin.learners.trees.ordered_sums import BranchSums, branch_sums, sum_by
from arfflin.numerics.information import x_log_x

NOISE = 1e-10
"""Gains that differ by less than this share of a node's weight are equal, but for rounding."""


class _Candidates(NamedTuple):
    """The best split of each column at each node, each of shape (candidates,)."""

    nodes: Integers
    low: Integers
    """The last bin below the threshold, or any bin of a nominal column."""
    high: Integers
    gains: Floats

    def take(self, chosen: Any) -> "_Candidates":
        return _Candidates(*(field[chosen] for field in self))


class EntropySplitter(Splitter):
    """Splits for a nominal class. Its sums, of shape (sums, sets), are the classes' weights."""

    _least_gain = TOLERANCE

    def __init__(self, bins: RankedValues, leaf_size: int) -> None:
        super().__init__(bins, Rules(leaf_size, False, False, False, as_weka=True))

    def _weight(self, sums: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(sums.sum(axis=0))

    def _loss(self, sums: NDArray[Any]) -> Floats:
        return self.bins.xlogx(self._weight(sums)) - self.bins.xlogx(sums).sum(axis=0)

    def _terms(self, parts: Parts, shares: Floats | float) -> Floats:
        is_member = np.arange(self.bins.classes)[:, None] == self.bins.y[parts.rows]
        return np.asarray(is_member * (shares * parts.weights))

    def _rounded_gains(self, branches: Floats, owners: Integers, whole: Floats) -> Floats:
        """Return the gain of each split, from the sums of its `branches`, as Weka rounds it."""
        weights, classes = self._weight(branches), sum_by(owners, branches)
        terms = np.vstack([x_log_x(branches), -x_log_x(weights)])
        after = -np.bincount(owners.repeat(len(terms)), terms.T.ravel())
        before = x_log_x(total := self._weight(classes)) - x_log_x(classes).sum(axis=0)
        bits = math.log(2)
        return np.asarray(before / (total * bits) - after / (np.bincount(owners, weights) * bits))

    def branch_sums(self, parts: Parts, splits: NodeSplits) -> BranchSums:
        """Return the sums of some splits of the nodes of `parts`, as Weka rounds them."""
        return branch_sums(self.bins, parts, splits, self._terms, self._weight)

    def _tallies(self, parts: Parts, counts: Floats) -> tuple[Floats, Iterator[tuple[bool, Tally]]]:
        """Return the sums of each node, and for each block of columns its kind and its tally."""
        return counts.T, self.bins.tallies(parts, counts)

    def best(self, parts: Parts, counts: Floats) -> NodeSplits:
        """Return the splits of the nodes that have one. Nodes index `counts` (nodes, classes)."""
        totals, tallies = self._tallies(parts, counts)
        blocks = []
        for is_nominal, tally in tallies:
            if self.bins.has_missing:
                tally = tally.take((~np.isnan(self.bins.value[tally.bins])).nonzero()[0])
            if len(tally.bins):
                blocks.append(self._candidates(tally, totals, is_nominal))
        if not blocks:
            return NodeSplits(parts.rows[:0], parts.rows[:0], np.zeros(0))
        found = _Candidates(*map(np.concatenate, zip(*blocks, strict=True)))
        order = np.lexsort((self.bins.features[self.bins.column[found.low]], found.nodes))
        found = found.take(order[found.gains[order] > self._least_gain])
        if not len(found.nodes):
            return self._splits(found)
        found = found.take(_near_greatest(found.gains, found.nodes, NOISE))
        sums, whole, owners, _ = self.branch_sums(parts, self._splits(found))
        best = _first_greatest(self._rounded_gains(sums, owners, whole), found.nodes)
        # If the best split has too few rows in its branches, no other is tried.
        large = np.bincount(owners, self._weight(sums) >= self.rules.leaf_size)
        return self._splits(found.take(best[large[best] > 1]))

    def _splits(self, found: _Candidates) -> NodeSplits:
        """A value that equals the midpoint goes to the second branch."""
        below = np.nextafter(self._thresholds(found.low, found.high), -np.inf)
        features = self.bins.features[self.bins.column[found.low]]
        return NodeSplits(found.nodes, features, np.maximum(below, self.bins.value[found.low]))

    def _candidates(self, tally: Tally, totals: Floats, is_nominal: bool) -> _Candidates:
        """Score each column's split. Rows that lack its value are shared among the branches."""
        starts = run_starts(tally.nodes * len(self.bins.features) + self.bins.column[tally.bins])
        lengths, nodes = run_lengths(starts, len(tally.bins)), tally.nodes[starts]
        known, whole = np.add.reduceat(tally.counts, starts, axis=1), totals[:, nodes]
        owners: Integers = np.arange(len(starts)).repeat(lengths)
        low, branches = starts, tally.counts
        if not is_nominal:
            low, left = self._best_cuts(tally.counts, known, starts, owners)
            branches, owners = _in_pairs(left, known - left)
        if self.bins.has_missing:
            shares = self._weight(branches) / np.maximum(self._weight(known), TOLERANCE)[owners]
            branches = branches + shares * (whole - known)[:, owners]
        drops = self._loss(whole) - np.bincount(owners, self._loss(branches))
        gains = np.where(lengths > 1, drops / self._weight(whole), 0)
        high = np.minimum(low + 1, starts + lengths - 1)
        return _Candidates(nodes, tally.bins[low], tally.bins[high], gains)

    def _best_cuts(
        self, sums: NDArray[Any], known: NDArray[Any], starts: Integers, owners: Integers
    ) -> tuple[Integers, NDArray[Any]]:
        """Return the last bin below each run's best threshold, and the sums up to there."""
        sums[:, starts[1:]] -= known[:, :-1]  # Each run's sums then start from 0.
        left = sums.cumsum(axis=1)
        right = known.take(owners, axis=1) - left
        losses = self._loss(left) + self._loss(right)
        losses[starts[1:] - 1] = losses[-1] = np.finfo(float).max
        least = np.minimum.reduceat(losses, starts) + NOISE * self._weight(known)
        tied = (losses <= least[owners]).nonzero()[0]
        if len(tied) > len(starts):
            tied = tied[self._among_cuts(left[:, tied], right[:, tied], owners[tied])]
        return tied, left[:, tied]

    def _among_cuts(self, left: NDArray[Any], right: NDArray[Any], runs: Integers) -> Integers:
        """Return the index of the cut that wins in each of `runs`, among equally good ones."""
        return _first_greatest(self._rounded_gains(*_in_pairs(left, right), left + right), runs)


class VarianceSplitter(EntropySplitter):
    """Splits for a numeric class. Its sums are the weight, and the weighted sum of deviations.

    Each node's deviations are from its own mean and in its own spread, so that none loses digits.
    """

    _least_gain = NOISE

    def __init__(self, bins: RankedValues, leaf_size: int, y: Floats, least: float) -> None:
        """A node whose `y` (rows,) has a variance below `least` is not split."""
        super().__init__(bins, leaf_size)
        self._y, self._least = y, least

    def can_split(self, counts: Floats) -> Mask:
        """Tell which nodes are large enough, from their weights of shape (nodes, 1)."""
        return counts[:, 0] > max(2 * self.rules.leaf_size - NOISE, 0)

    def _weight(self, sums: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(sums[0])

    def _loss(self, sums: NDArray[Any]) -> Floats:
        return np.asarray(-np.square(sums[1]) / np.where(sums[0] > TOLERANCE, sums[0], np.inf))

    def _terms(self, parts: Parts, shares: Floats | float) -> Floats:
        y = self._y[parts.rows]
        return np.array([shares + 0 * y, shares * y, shares * y * y]) * parts.weights

    def _rounded_gains(self, branches: Floats, owners: Integers, whole: Floats) -> Floats:
        after = np.bincount(owners, branches[2] + self._loss(branches))
        return np.asarray(whole[2] + self._loss(whole) - after)

    def _tallies(self, parts: Parts, counts: Floats) -> tuple[Floats, Iterator[tuple[bool, Tally]]]:
        means, variances = moments(self._y[parts.rows], parts, counts[:, 0])
        spreads = np.where((variances >= self._least) & (variances > 0), np.sqrt(variances), np.inf)
        scores = (self._y[parts.rows] - means[parts.nodes]) / spreads[parts.nodes]
        sums = self.bins.tallies(parts._replace(weights=parts.weights * scores), 0 * counts)
        return np.c_[counts, 0 * counts].T, (
            (is_nominal, tally._replace(counts=np.vstack([tally.counts, other.counts])))
            for (is_nominal, tally), (_, other) in zip(
                self.bins.tallies(parts, counts), sums, strict=True
            )
        )

    def _among_cuts(self, left: NDArray[Any], right: NDArray[Any], runs: Integers) -> Integers:
        return run_starts(runs)


def moments(values: Floats, parts: Parts, weights: Floats) -> tuple[Floats, Floats]:
    """Return the mean and the variance of `values` (parts,) at nodes of `weights` (nodes,)."""
    divisors = np.maximum(weights, np.finfo(float).tiny)
    means = np.bincount(parts.nodes, parts.weights * values, len(weights)) / divisors
    squares = parts.weights * np.square(values - means[parts.nodes])
    return means, np.bincount(parts.nodes, squares, len(weights)) / divisors


def _in_pairs(left: NDArray[Any], right: NDArray[Any]) -> tuple[Floats, Integers]:
    """Return the sums of both sides of each cut in turn, and the cut that each belongs to."""
    both = np.stack([left, right], axis=2).reshape(len(left), -1)
    return both, np.arange(both.shape[1]) // 2


def _near_greatest(values: Floats, keys: Integers, slack: float) -> Integers:
    """Return the indices of the values within `slack` of the greatest, in each run of `keys`."""
    starts = run_starts(keys)
    greatest = np.maximum.reduceat(values, starts).repeat(run_lengths(starts, len(values)))
    return (values >= greatest - slack).nonzero()[0]


def _first_greatest(values: Floats, keys: Integers) -> Integers:
    found = _near_greatest(values, keys, 0)
    return found[run_starts(keys[found])]
