"""The ROC and precision-recall curves of one class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.numerics.scaling import ratio

DRAWN_POINTS = 400
STEPS = np.arange(101) / 100
"""The thresholds that a slider offers."""


@dataclass(frozen=True)
class ThresholdCurve:
    """The true and false positives of one class at each threshold on its score.

    Attributes:
        thresholds: The distinct scores in descending order, of shape (thresholds,).
        true_positives: The weight of the positive rows that score at least each threshold.
        false_positives: The same for the negative rows. Both have shape (thresholds,).
    """

    thresholds: Floats
    true_positives: Floats
    false_positives: Floats

    @classmethod
    def of(cls, scores: Floats, is_positive: Mask, weights: Floats) -> "ThresholdCurve":
        """Return the curve of `scores`, `is_positive` and `weights`, each of shape (rows,)."""
        if (weights == 1).all():
            return cls._unweighted(scores, is_positive)
        order = np.argsort(scores)[::-1]
        scores, is_positive, weights = scores[order], is_positive[order], weights[order]
        last_of_tie = np.append(scores[1:] != scores[:-1], True)[: len(scores)]
        return cls(
            scores[last_of_tie],
            np.cumsum(weights * is_positive)[last_of_tie],
            np.cumsum(weights * ~is_positive)[last_of_tie],
        )

    @classmethod
    def _unweighted(cls, scores: Floats, is_positive: Mask) -> "ThresholdCurve":
        """Return the curve for weights of 1, by `sort`, which is much faster than `argsort`."""
        ordered, positives = np.sort(scores), np.sort(scores[is_positive])
        firsts = np.flatnonzero(np.diff(ordered, prepend=-np.inf))
        thresholds = ordered[firsts]
        counts = np.bincount(thresholds.searchsorted(positives), minlength=len(thresholds))
        true_positives = np.cumsum(counts[::-1], dtype=float)
        return cls(thresholds[::-1], true_positives, len(scores) - firsts[::-1] - true_positives)

    @property
    def positives(self) -> float:
        """The total weight of the positive rows."""
        return float(self.true_positives.max(initial=0))

    @property
    def negatives(self) -> float:
        """The total weight of the negative rows."""
        return float(self.false_positives.max(initial=0))

    @property
    def rates(self) -> tuple[Floats, Floats]:
        """The false and the true positive rates, from 0 on, each of shape (thresholds + 1,)."""
        false, true = np.r_[0, self.false_positives], np.r_[0, self.true_positives]
        return ratio(false, self.negatives), ratio(true, self.positives)

    def _reached(self, thresholds: Any) -> Any:
        """Return how many of the curve's thresholds are at least each of `thresholds`."""
        return np.searchsorted(-self.thresholds, -np.asarray(thresholds), side="right")

    def counts(self, thresholds: Any) -> tuple[Any, Any]:
        """Return the true and the false positives among the rows that score at least so much."""
        reached = self._reached(thresholds)
        return np.r_[0, self.true_positives][reached], np.r_[0, self.false_positives][reached]

    def thinned(self) -> "ThresholdCurve":
        """Return enough points to draw it, and to keep the `counts` at each of `STEPS` exact."""
        even = np.add(*self.rates)[1:].searchsorted(np.linspace(0, 2, DRAWN_POINTS))
        kept = np.unique(np.r_[even, self._reached(STEPS) - 1].clip(0, len(self.thresholds) - 1))
        arrays = self.thresholds, self.true_positives, self.false_positives
        return ThresholdCurve(*(array[kept] for array in arrays))

    @property
    def roc_area(self) -> float:
        """The area under the ROC curve, in which ties count as half."""
        mean_rates = self.true_positives - np.diff(self.true_positives, prepend=0) / 2
        area = mean_rates @ np.diff(self.false_positives, prepend=0)
        return float(ratio(area, self.positives * self.negatives))

    @property
    def prc_area(self) -> float:
        """The area under the precision-recall curve, computed as average precision."""
        gains = np.diff(self.true_positives, prepend=0)
        precision = ratio(self.true_positives, self.true_positives + self.false_positives)
        return float(ratio(gains @ np.nan_to_num(precision), self.positives))


def curve_areas(scores: Floats, is_positive: Mask, weights: Floats | None) -> tuple[float, float]:
    """Return the ROC and the PRC area of `scores` (rows,), where None stands for weights of 1.

    Only the thresholds at the positive rows add to either, so no whole curve is built.
    """
    if weights is not None:
        curve = ThresholdCurve.of(scores, is_positive, weights)
        return curve.roc_area, curve.prc_area
    positives = np.sort(scores.compress(is_positive))
    negatives = np.sort(scores.compress(~is_positive))
    firsts = np.flatnonzero(np.diff(positives, prepend=-np.inf))
    thresholds, gains = positives[firsts], np.diff(firsts, append=len(positives)).astype(float)
    below = negatives.searchsorted(thresholds)
    up_to = below.copy()
    if len(negatives):
        is_tied = negatives.take(below, mode="clip") == thresholds
        up_to[is_tied] = negatives.searchsorted(thresholds[is_tied], "right")
    true_positives = len(positives) - firsts
    precisions = true_positives / (true_positives + len(negatives) - below)
    roc_area = ratio(gains @ (below + up_to) / 2, len(positives) * len(negatives))
    return float(roc_area), float(ratio(gains @ precisions, len(positives)))
