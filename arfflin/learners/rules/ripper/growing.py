"""Growing and pruning one rule, for one class against the others."""

from typing import NamedTuple

import numpy as np

from arfflin import Floats, Integers, Mask
from arfflin.learners.trees.c45.bins import Parts, RankedValues, Tally
from arfflin.learners.trees.c45.numerics import TOLERANCE, run_lengths, run_starts

EQUAL, AT_LEAST, AT_MOST = range(3)


class Condition(NamedTuple):
    """A test of the dataset's column `feature`, which a missing value fails."""

    feature: int
    value: float
    relation: int


Conditions = tuple[Condition, ...]


class Grower:
    """Makes rules whose class is that of the rows which `is_positive` (rows,) marks."""

    def __init__(self, bins: RankedValues, is_positive: Mask, least_weight: float) -> None:
        self.bins, self._least = bins.with_classes(is_positive.astype(np.intp), 2), least_weight
        self.weights = bins.data.weights
        self.positives = self.weights * is_positive

    def _passes(self, condition: Condition, rows: Integers) -> Mask:
        compare = (np.equal, np.greater_equal, np.less_equal)[condition.relation]
        values = self.bins.values_at(rows, np.full(len(rows), condition.feature))
        return np.asarray(compare(values, condition.value))

    def covers(self, rule: Conditions, rows: Integers) -> Mask:
        """Tell which of `rows` pass every condition."""
        is_covered = np.ones(len(rows), dtype=bool)
        for condition in rule:
            is_covered[is_covered] = self._passes(condition, rows[is_covered])
        return is_covered

    def grown(self, rule: Conditions, rows: Integers) -> Conditions:
        """Add the condition of the greatest FOIL gain until `rule` covers no negative of `rows`."""
        rows = rows[self.covers(rule, rows)]
        while True:
            weights, positives = self.weights[rows], self.positives[rows].sum()
            if (rate := (positives + 1) / (weights.sum() + 1)) > 1 - TOLERANCE:
                return rule
            totals = np.array([[weights.sum() - positives, positives]])
            tallies = self.bins.tallies(Parts(rows, np.zeros_like(rows), weights), totals)
            found = [self._best(tally, is_nominal, rate) for is_nominal, tally in tallies]
            loss, condition, covered = min(found, default=(0, None, 0))
            if condition is None or loss >= 0 or covered < self._least - TOLERANCE:
                return rule
            rule, rows = (*rule, condition), rows[self._passes(condition, rows)]

    def _best(self, tally: Tally, is_nominal: bool, rate: float) -> tuple[float, Condition, float]:
        """Return the first best condition of a block, after its negated gain, and its positives."""
        values, columns = self.bins.value[tally.bins], self.bins.column[tally.bins]
        counts = (tally.counts * ~np.isnan(values))[:, :, None]
        if not is_nominal:
            counts = _from_and_up_to(counts[:, :, 0], run_starts(columns))
        negatives, positives = counts
        gains = positives * (_log2((positives + 1) / (positives + negatives + 1)) - _log2(rate))
        gains[np.isnan(values)] = 0
        if counts.dtype.kind == "f":  # Sums of weights round, but the first of equals is to win.
            gains = gains.round(9)
        index, side = divmod(int(gains.argmax()), gains.shape[1])
        feature = int(self.bins.features[columns[index]])
        condition = Condition(feature, float(values[index]), EQUAL if is_nominal else 1 + side)
        return -gains[index, side], condition, positives[index, side]

    def pruned(self, rule: Conditions, rows: Integers, by_accuracy: bool) -> Conditions:
        """Return the start of `rule` with the best precision on `rows`, or the best accuracy."""
        total, all_positives = self.weights[rows].sum(), self.positives[rows].sum()
        if total < TOLERANCE:
            return rule
        worths = [(all_positives + 1) / (total + 2)]
        for condition in rule:
            rows = rows[self._passes(condition, rows)]
            covered, positives = self.weights[rows].sum(), self.positives[rows].sum()
            right = positives + (total - all_positives) - (covered - positives)
            worths.append(right / total if by_accuracy else (positives + 1) / (covered + 2))
        return rule[: int(np.round(worths, 12).argmax())]


def _log2(values: Floats | float) -> Floats:
    return np.asarray(np.log(values) / np.log(2))


def _from_and_up_to(counts: Floats, starts: Integers) -> Floats:
    """Return each run's `counts` (2, bins) from each bin on and up to it, as (2, bins, 2)."""
    lengths, sums = run_lengths(starts, counts.shape[1]), counts.cumsum(axis=1)
    before = sums - counts
    last, first = (starts + lengths - 1).repeat(lengths), starts.repeat(lengths)
    return np.stack([sums[:, last] - before, sums - before[:, first]], axis=2)


def simplified(rule: Conditions) -> Conditions:
    """Return `rule` without the bounds that a later one tightens."""
    last = {(c.feature, c.relation): at for at, c in enumerate(rule)}
    return tuple(rule[at] for at in sorted(last.values()))
