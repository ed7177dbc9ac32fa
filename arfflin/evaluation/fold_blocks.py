"""Summarising and predicting the rows of all folds in one pass, a block at a time."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.core.model import Model
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.linear.summaries.summary import AnySummary, merge

WAITING_CELLS = 100_000
"""Summaries of about so many cells wait to be merged, since one merge of many is the cheapest."""

Summarise = Callable[[Dataset], AnySummary]


def empty_predictions(data: Dataset) -> Floats:
    """Return room for the predictions of `data`, of shape (rows,) or (rows, classes)."""
    classes = (len(data.target.labels),) if data.target.is_nominal else ()
    return np.empty((len(data), *classes))


def _runs(groups: Integers) -> Iterator[tuple[int, slice]]:
    """Yield each group that has rows, with its slice of the rows sorted by group."""
    sizes = np.bincount(groups)
    ends = np.cumsum(sizes)
    for group in np.flatnonzero(sizes).tolist():
        yield group, slice(ends[group] - sizes[group], ends[group])


def summarise_groups(rows: Rows, summarise: Summarise, splits: Splits) -> list[AnySummary]:
    """Return a summary of each fold's test rows, and last one of any rows that are never tested."""
    found: defaultdict[int, list[AnySummary]] = defaultdict(list)
    work = partial(_summarise_block, summarise)
    for block in rows.map_blocks(work, splits.groups, what="fitting"):
        for group, summary in block.items():
            (parts := found[group]).append(summary)
            cells = len(splits) * summary.cells(summary.layout, len(rows))
            if len(parts) > max(1, WAITING_CELLS // cells):
                found[group] = [merge(parts)]
    return [merge(parts) if parts[1:] else parts[0] for _, parts in sorted(found.items())]


def _summarise_block(
    summarise: Summarise, block: Dataset, groups: Integers
) -> dict[int, AnySummary]:
    grouped = block.take(np.argsort(groups, kind="stable"))
    return {group: summarise(grouped.take(run)) for group, run in _runs(groups)}


def predict_block(
    models: Sequence[Model], model: Model | None, block: Dataset, groups: Integers
) -> list[Floats]:
    """Predict each tested row by the model of its fold, and then every row by `model`."""
    order = np.argsort(groups, kind="stable")
    grouped = block.mask_target(order)
    found = [empty_predictions(block) for _ in range(2 if model else 1)]
    for group, run in _runs(groups):
        if group < len(models):
            found[0][order[run]] = models[group].predict(grouped.take(run))
    if model:
        found[1][order] = model.predict(grouped)
    return found
