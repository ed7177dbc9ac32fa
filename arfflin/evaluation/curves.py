"""How one class fares as the threshold on its probability moves."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.linear.numerics import ratio


@dataclass(frozen=True)
class ThresholdCurve:
    """At each distinct score, from the highest down, the weight of the rows that reach it."""

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats

    @classmethod
    def of(cls, scores: Floats, is_positive: Mask, weights: Floats) -> "ThresholdCurve":
        if (weights == 1).all():
            return cls._of_counts(scores, is_positive)
        order = np.argsort(scores)[::-1]
        scores, is_positive, weights = scores[order], is_positive[order], weights[order]
        last_of_tie = np.append(scores[1:] != scores[:-1], True)[: len(scores)]
        return cls(
            scores[last_of_tie],
            np.cumsum(weights * is_positive)[last_of_tie],
            np.cumsum(weights * ~is_positive)[last_of_tie],
        )

    @classmethod
    def _of_counts(cls, scores: Floats, is_positive: Mask) -> "ThresholdCurve":
        """Without weights the scores alone need sorting, which is many times faster."""
        ordered, positives = np.sort(scores), np.sort(scores[is_positive])
        firsts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
        thresholds = ordered[firsts]
        at_each = np.bincount(thresholds.searchsorted(positives), minlength=len(thresholds))
        true_positives = np.cumsum(at_each[::-1], dtype=float)
        return cls(thresholds[::-1], true_positives, len(scores) - firsts[::-1] - true_positives)

    @property
    def positives(self) -> float:
        return float(self.true_positives.max(initial=0))

    @property
    def negatives(self) -> float:
        return float(self.false_positives.max(initial=0))

    @property
    def roc_area(self) -> float:
        """Ties count as half."""
        mean_rates = self.true_positives - np.diff(self.true_positives, prepend=0) / 2
        area = mean_rates @ np.diff(self.false_positives, prepend=0)
        return float(ratio(area, self.positives * self.negatives))

    @property
    def prc_area(self) -> float:
        gains = np.diff(self.true_positives, prepend=0)
        precision = ratio(self.true_positives, self.true_positives + self.false_positives)
        return float(ratio(gains @ np.nan_to_num(precision), self.positives))
