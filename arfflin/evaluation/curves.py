"""How one class fares as the threshold on its probability moves."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Flags, Floats, ratio


@dataclass(frozen=True)
class ThresholdCurve:
    """At each distinct score, from the highest down, the weight of the rows that reach it."""

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats

    @classmethod
    def of(cls, scores: Floats, is_positive: Flags, weights: Floats) -> "ThresholdCurve":
        order = np.argsort(scores)[::-1]
        scores, is_positive, weights = scores[order], is_positive[order], weights[order]
        last_of_tie = np.append(scores[1:] != scores[:-1], True)[: len(scores)]
        return cls(
            scores[last_of_tie],
            np.cumsum(weights * is_positive)[last_of_tie],
            np.cumsum(weights * ~is_positive)[last_of_tie],
        )

    @property
    def positives(self) -> float:
        return float(self.true_positives.max(initial=0))

    @property
    def negatives(self) -> float:
        return float(self.false_positives.max(initial=0))

    @property
    def roc_area(self) -> float:
        """Ties count as half."""
        heights = self.true_positives - np.diff(self.true_positives, prepend=0) / 2
        area = heights @ np.diff(self.false_positives, prepend=0)
        return float(ratio(area, self.positives * self.negatives))

    @property
    def prc_area(self) -> float:
        gains = np.diff(self.true_positives, prepend=0)
        precision = ratio(self.true_positives, self.true_positives + self.false_positives)
        return float(ratio(gains @ np.nan_to_num(precision), self.positives))
