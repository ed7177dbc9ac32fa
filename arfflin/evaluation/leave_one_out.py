"""Leave-one-out without a fit for each row, where a learner offers that."""

from collections.abc import Callable

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import PluginError
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.incomplete import Incomplete
from arfflin.core.learner import Learner, has_only_identifiers, incomplete_rule, summary_fit_of
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.evaluation.baselines import fold_baselines

REFIT_CELLS = 20_000_000
"""Rows are refitted in batches whose summaries have about this many cells."""


def offered_predictions(learner: Learner, data: Dataset) -> Floats | None:
    """Return each row's left-out prediction or NaN, if the learner offers a way to them."""
    if learner.is_baseline and incomplete_rule(learner) is Incomplete.KEEP:
        known = data.weights[~np.isnan(data.column(data.class_index))]
        is_possible = np.count_nonzero(known) > 1
        return fold_baselines(data, np.arange(len(data)), len(data)) if is_possible else None
    offer, name = summary_fit_of(learner, data), type(learner).__name__
    if not (offer and offer.leave_one_out) or has_only_identifiers(learner, data):
        return None
    kept = offer.rows_for_folds(data, Splits.leaving_out(np.arange(len(data)), len(data)))
    if kept is None:
        return None
    with plugin_errors(f"{name} failed to leave one row out"):
        found = np.array(offer.leave_one_out(kept.header), dtype=float)
    shape = (len(data), len(data.target.labels)) if data.target.is_nominal else (len(data),)
    if found.shape != shape:
        raise PluginError(f"{name}'s leave_one_out returned the shape {found.shape}, not {shape}")
    return found


def left_out_predictions(
    learner: Learner, data: Dataset, refit: Callable[[Splits], Floats]
) -> Floats | None:
    """Return each row's prediction from all the others, or None if each fold must be fitted.

    `refit` predicts, fold by fold, the rows that the learner's offer leaves open.
    """
    if (found := offered_predictions(learner, data)) is None:
        return None
    is_open = np.asarray(~np.isfinite(found.reshape(len(data), -1)).all(axis=1))
    if is_open.all():
        return None
    # A subclass or a wrapper may inherit an offer that no longer fits it, so a few rows are tried.
    # Their fits also record whatever holds for every fold.
    sure = np.flatnonzero(~is_open)
    sizes = found[sure].reshape(len(sure), -1).max(axis=1)
    tried = sure[sorted({0, int(sizes.argmin()), int(sizes.argmax())})]
    is_open[tried], offered = True, found[tried]
    for rows in _batches(np.flatnonzero(is_open), data):
        found[rows] = refit(Splits.leaving_out(rows, len(data)))
    spread = np.ptp(sizes) + 1e-6 * np.abs(sizes).max()
    return found if np.allclose(offered, found[tried], rtol=0, atol=1e-6 * spread) else None


def _batches(rows: Integers, data: Dataset) -> list[Integers]:
    """Cut `rows` into batches. None has every row, which would be leave-one-out again."""
    width = sum(len(a.labels) or 1 for a in data.attributes if a.name not in data.unused)
    size = min(max(REFIT_CELLS // width**2, 1), len(data) - 1)
    return np.split(rows, range(size, len(rows), size))
