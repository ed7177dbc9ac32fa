"""The two functions of probabilities that many learners share: softmax and x log x."""

import numpy as np

from arfflin.common.arrays import Floats

_TINY = np.finfo(float).tiny


def softmax(scores: Floats) -> Floats:
    """Return the probabilities whose logarithms are `scores` (rows, classes), but for a sum."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def x_log_x(counts: Floats) -> Floats:
    """Return each of `counts` times its natural logarithm, which is 0 for 0."""
    logs = np.log(np.maximum(counts, _TINY))
    logs *= counts
    return logs
