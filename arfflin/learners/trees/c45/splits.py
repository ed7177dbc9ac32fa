"""C4.5's choice of a split: the best gain ratio among the columns of at least average gain.

It follows Quinlan (1993), with the penalty on numeric columns of Quinlan (1996).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfflin import Floats, Integers, Mask, record_departure
from arfflin.learners.trees.c45.bins import Parts, RankedValues, Tally
from arfflin.learners.trees.c45.numerics import (
    TOLERANCE,
    first_best,
    run_lengths,
    run_starts,
    xlogx,
)

MIN_GAP = 1e-5
"""Weka puts no threshold between values that are closer than this."""
FINE_SPREAD = 100 * MIN_GAP
"""A column whose middle half spans less than this is too fine for that gap."""
FINE_COLUMNS = "a tree also splits columns whose values are closer than Weka's limit of 0.00001"
HEAVY_ROW = 10
"""Above this mean weight, Weka's count of a node's rows stops every small node from splitting."""
HEAVY_ROWS = "a tree also splits a few rows of great weight, where Weka counts each as one row"


class Rules(NamedTuple):
    """The options that decide which splits are allowed, and how they are scored."""

    leaf_size: int
    binary: bool
    mdl_correction: bool
    actual_thresholds: bool
    as_weka: bool


class NodeSplits(NamedTuple):
    """The splits of some nodes, each of shape (splits,)."""

    nodes: Integers
    features: Integers
    thresholds: Floats
    """A threshold, or the label that a binary split sets apart."""


class _Candidates(NamedTuple):
    """The best split of each column that has one, at each node, each of shape (candidates,)."""

    nodes: Integers
    low: Integers
    """The last bin below the threshold, the label that is set apart, or any bin of the column."""
    high: Integers
    gains: Floats
    ratios: Floats


class _Runs(NamedTuple):
    """A tally's stretches of one column at one node, each of shape (runs,) unless stated."""

    starts: Integers
    lengths: Integers
    counts: NDArray[Any]
    """The class counts of the known values, of shape (classes, runs)."""
    known: NDArray[Any]
    """Their weight."""
    weights: Floats
    """The node's weight."""
    information: Floats
    """The entropy of `counts` in bits, times their weight."""
    whole: Floats
    """The `xlogx` of the node's weight, less that of the missing values, which are a branch too."""


class Splitter:
    """Finds the splits of many nodes at once."""

    def __init__(self, bins: RankedValues, rules: Rules) -> None:
        self.bins, self.rules = bins, rules
        self._units = np.ones(len(bins.features)) if rules.as_weka else _units(bins)
        self.has_fine_columns = bool((self._units < 1).any())
        self._has_heavy_rows = not rules.as_weka and bins.data.weights.mean() > HEAVY_ROW
        self._after_gap = bins.value + MIN_GAP * self._units[bins.column]
        # A column with very many labels would raise the average gain, so it has no say in that.
        has_many = bins.label_counts >= 0.3 * len(bins.data) - TOLERANCE
        self._is_averaged = ~has_many | has_many[bins.features].all()

    def can_split(self, counts: Floats) -> Mask:
        """Tell which nodes are large and mixed enough, from `counts` of shape (nodes, classes)."""
        weights = counts.sum(axis=1)
        is_large = weights >= 2 * self.rules.leaf_size - TOLERANCE
        return is_large & (weights - counts.max(axis=1) >= TOLERANCE)

    def best(self, parts: Parts, counts: Floats) -> NodeSplits:
        """Return the splits of the nodes that have one. Nodes index `counts` (nodes, classes)."""
        weights, none = counts.sum(axis=1), np.zeros(0, dtype=np.intp)
        found = [_Candidates(none, none, none, np.zeros(0), np.zeros(0))]
        for is_nominal, tally in self.bins.tallies(parts, counts):
            if self.bins.has_missing:
                tally = tally.take((~np.isnan(self.bins.value[tally.bins])).nonzero()[0])
            if len(tally.bins):
                by_label = self._one_label if self.rules.binary else self._all_labels
                find = by_label if is_nominal else self._threshold
                found.append(find(tally, self._runs(tally, weights)))
        nodes, low, high, gains, ratios = map(np.concatenate, zip(*found, strict=True))
        if not len(nodes):
            return NodeSplits(none, none, np.zeros(0))
        features = self.bins.features[self.bins.column[low]]
        ratios[gains < self._mean_gains(nodes, features, gains) - 1e-3] = 0
        order = (nodes * len(self._is_averaged) + features).argsort()
        starts = run_starts(nodes[order])
        best = order[first_best(ratios[order], starts, run_lengths(starts, len(order)))]
        return NodeSplits(nodes[best], features[best], self._thresholds(low[best], high[best]))

    def _mean_gains(self, nodes: Integers, features: Integers, gains: Floats) -> Floats:
        """Return the average gain at each candidate's node, or infinity if no column has a say."""
        is_averaged, labels = self._is_averaged[features], self.bins.label_counts
        voters = np.bincount(nodes, is_averaged)
        if not self.rules.leaf_size:  # Empty branches then count, so a constant column has a split.
            always = self._is_averaged & (labels > (0 if self.rules.binary else 1))
            voters += always[self.bins.features].sum() - np.bincount(nodes, always[features])
        means = np.bincount(nodes, gains * is_averaged) / np.maximum(voters, 1)
        return np.where(voters > 0, means, np.inf)[nodes]

    def _runs(self, tally: Tally, weights: Floats) -> _Runs:
        starts = run_starts(tally.nodes * len(self._units) + self.bins.column.take(tally.bins))
        counts = np.add.reduceat(tally.counts, starts, axis=1)
        lengths, known = run_lengths(starts, len(tally.bins)), counts.sum(axis=0)
        weights, whole = weights[tally.nodes[starts]], self.bins.xlogx(known)
        information = whole - self.bins.xlogx(counts).sum(axis=0)
        if self.bins.has_missing:
            whole = xlogx(weights) - xlogx(weights - known)
        return _Runs(starts, lengths, counts, known, weights, information, whole)

    def _all_labels(self, tally: Tally, runs: _Runs) -> _Candidates:
        """Score a branch for each label, where at least two branches are large enough."""
        branches = tally.counts.sum(axis=0)
        spread = np.add.reduceat(self.bins.xlogx(branches), runs.starts)
        after = spread - np.add.reduceat(self.bins.xlogx(tally.counts).sum(axis=0), runs.starts)
        gains = _gains(runs.information - after, runs.known, runs.weights)
        ratios = _ratios(gains, runs.whole - spread, runs.weights)
        is_large = branches > self.rules.leaf_size - TOLERANCE
        valid = (np.add.reduceat(is_large, runs.starts, dtype=np.intp) > 1).nonzero()[0]
        bins = tally.bins[runs.starts[valid]]
        return _Candidates(tally.nodes[runs.starts[valid]], bins, bins, gains[valid], ratios[valid])

    def _one_label(self, tally: Tally, runs: _Runs) -> _Candidates:
        """Score one label against the others. Here the gain ratio also chooses the label."""
        known, weights = runs.known.repeat(runs.lengths), runs.weights.repeat(runs.lengths)
        smaller, spread, drop = self._two_branches(tally.counts, runs)
        gains = _gains(drop, known, weights)
        is_allowed = smaller > self.rules.leaf_size - TOLERANCE
        ratios = _ratios(gains, runs.whole.repeat(runs.lengths) - spread, weights) * is_allowed
        # A column whose splits are all useless still lowers the average gain.
        best = first_best(ratios + is_allowed, runs.starts, runs.lengths)
        bins = tally.bins[best]
        return _Candidates(tally.nodes[best], bins, bins, gains[best], ratios[best])

    def _two_branches(self, left: NDArray[Any], runs: _Runs) -> tuple[NDArray[Any], Floats, Floats]:
        """Compare each of the counts `left` (classes, pairs) with the rest of its run.

        Return the lighter branch's weight, the sum of `xlogx` of both, and the drop in information.
        """
        right, log = runs.counts.repeat(runs.lengths, axis=1), self.bins.xlogx
        right -= left
        left_weight, right_weight = left.sum(axis=0), right.sum(axis=0)
        spread = log(left_weight) + log(right_weight)
        drop = runs.information.repeat(runs.lengths) - spread
        drop += log(left).sum(axis=0)
        drop += log(right).sum(axis=0)
        return np.minimum(left_weight, right_weight), spread, drop

    def _threshold(self, tally: Tally, runs: _Runs) -> _Candidates:
        """Score the threshold of greatest gain, less the cost of choosing it among all."""
        starts, lengths, size = runs.starts, runs.lengths, self.rules.leaf_size
        tally.counts[:, starts[1:]] -= runs.counts[:, :-1]  # Each run's sums then start from 0.
        smaller, spread, drop = self._two_branches(tally.counts.cumsum(axis=1), runs)
        least = 0.1 * runs.known / self.bins.classes
        least = np.where(least < size + TOLERANCE, size, np.minimum(least, 25))
        # Weka holds the number of rows, too, against this least weight.
        has_few_rows = np.add.reduceat(tally.sizes, starts) < 2 * least - TOLERANCE
        if not self._has_heavy_rows:
            least[has_few_rows] = np.inf
        elif has_few_rows.any():
            record_departure(HEAVY_ROWS)
        is_allowed = smaller > (least - TOLERANCE).repeat(lengths)
        is_allowed[:-1] &= self._after_gap.take(tally.bins[:-1]) < self.bins.value.take(
            tally.bins[1:]
        )
        is_allowed[starts + lengths - 1] = False
        drop *= is_allowed
        drop /= runs.weights.repeat(lengths)
        best = first_best(drop, starts, lengths)
        run = starts.searchsorted(best, side="right") - 1
        gains, weights = drop[best], runs.weights[run]
        if self.rules.mdl_correction:
            gains -= np.log2(np.add.reduceat(is_allowed, starts, dtype=np.intp)[run]) / weights
        ratios = _ratios(gains, runs.whole[run] - spread[best], weights)
        is_valid = gains >= TOLERANCE
        best = best[is_valid]
        low, high = tally.bins[best], tally.bins[best + 1]
        return _Candidates(tally.nodes[best], low, high, gains[is_valid], ratios[is_valid])

    def _thresholds(self, low: Integers, high: Integers) -> Floats:
        """Return midpoints, or the greatest training values up to them. A label stays itself."""
        below, above, columns = self.bins.value[low], self.bins.value[high], self.bins.column[low]
        middle = below / 2 + above / 2
        middle = np.where(middle < above, middle, below)
        if not self.rules.actual_thresholds:
            return middle
        return self.bins.value[self.bins.last_up_to(columns, middle)]


def _gains(drop: Floats, known: NDArray[Any], weights: Floats) -> Floats:
    """Return the information gains, from the drops in information among the known values."""
    return np.where(np.abs(drop * known / weights) < TOLERANCE, 0, drop / weights)


def _ratios(gains: Floats, split: Floats, weights: Floats) -> Floats:
    """Return the gain ratios. `split` is the entropy of the branches, times their `weights`."""
    return gains * weights / np.where(split < TOLERANCE, np.inf, split)


def _units(bins: RankedValues) -> Floats:
    """Return the unit of each column's tolerances: 1, or its spread if that is tiny."""
    counts = np.bincount(bins.column, ~np.isnan(bins.value), len(bins.features)).astype(np.intp)
    starts, quarter = bins.offsets[:-1], np.maximum(counts - 1, 0) // 4
    last = starts + np.maximum(counts - 1, 0)
    spreads = bins.value[last - quarter] / 2 - bins.value[starts + quarter] / 2
    is_fine = (spreads > 0) & (spreads < FINE_SPREAD / 2)
    if not is_fine.any():
        return np.ones(len(counts))
    is_close = (np.diff(bins.column) == 0) & (bins.value[:-1] + MIN_GAP >= bins.value[1:])
    is_fine &= np.bincount(bins.column[1:], is_close, len(counts)) > 0
    if is_fine.any():
        record_departure(FINE_COLUMNS)
    return np.where(is_fine, spreads, 1.0)
