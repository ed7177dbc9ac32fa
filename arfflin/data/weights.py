"""Row weights that are too small to be counts of rows."""

from dataclasses import replace

import numpy as np

from arfflin.common.departures import record_departure
from arfflin.data.dataset import Dataset

LEAST_MEAN_WEIGHT = 0.1
LEAST_TOTAL_WEIGHT = 1.01
"""Shares that were rounded for a file may sum to a little over 1."""


def with_countable_weights(data: Dataset) -> Dataset:
    """Return `data` with weights that average 1, if its own are shares or are otherwise tiny.

    Priors, leaf sizes, penalties and variances all count weight as rows, so that weights which sum
    to 1 would leave a learner one row's worth of evidence.
    """
    count, total = np.count_nonzero(data.weights), data.weights.sum()
    if count < 2 or total >= max(LEAST_MEAN_WEIGHT * count, LEAST_TOTAL_WEIGHT):
        return data
    record_departure("weights too small to count rows were scaled to average 1")
    weights = data.weights / data.weights.max()  # Equal weights become exactly 1.
    return replace(data, weights=weights * (count / weights.sum()))
