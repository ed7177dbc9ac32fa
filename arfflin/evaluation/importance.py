"""Permutation importance: how much worse held-out predictions get when a column is shuffled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError, capture_notes
from arfflin.common.progress import progress
from arfflin.core.measure import Measure, apply_measure
from arfflin.core.model import Model
from arfflin.core.predictions import Predictions, for_all_classes
from arfflin.data.dataset import Dataset

SHUFFLES = 5
MAX_ROWS, MIN_ROWS = 20_000, 50
MAX_CELLS = 10_000_000_000
"""The most cells that all the shuffled copies may have together."""
BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Importance:
    """How much a measure worsens on held-out rows when each predictor is shuffled among them."""

    measure: Measure
    rows: int
    """The number of held-out rows that were used."""
    names: tuple[str, ...]
    losses: Floats
    """The worsening in each shuffle, of shape (names, shuffles), with the largest mean first."""

    def as_dict(self) -> dict[str, dict[str, float]]:
        """Return each predictor's mean and standard deviation over the shuffles, by its name."""
        return {
            name: {"mean": float(losses.mean()), "sd": float(losses.std(ddof=1))}
            for name, losses in zip(self.names, self.losses, strict=True)
        }


def row_limit(header: Dataset) -> int:
    """Return how many held-out rows can be afforded, or raise if the data is too wide."""
    affordable = MAX_CELLS // (SHUFFLES * len(header.attributes) ** 2)
    if affordable < MIN_ROWS:
        most = int((MAX_CELLS / SHUFFLES / MIN_ROWS) ** 0.5)
        cause = f"--importance takes at most {most:,} attributes; leave some out with --ignore"
        raise DataError(cause, header.source)
    return min(affordable, MAX_ROWS)


def permutation_importance(
    models: Sequence[Model], data: Dataset, predictions: Predictions, measure: Measure, seed: int
) -> Importance:
    """Shuffle each predictor among the held-out rows `data`, and score them again.

    `predictions` has an entry for each of those rows, and its `folds` index `models`. A column is
    shuffled across all folds, so that even leave-one-out has other values to give a row. Folds
    in time are shuffled apart, since an early model was never meant for the values of a later time.
    """
    random = np.random.default_rng(seed % 2**64)
    chosen = random.permutation(len(data))[: row_limit(data)]
    chosen = chosen[np.argsort(predictions.folds[chosen], kind="stable")]
    data, predictions = data.take(chosen), predictions.take(chosen)
    data = replace(data, values=data.to_numpy()).mask_target()
    used = {attribute.name for model in models for attribute in model.schema.predictors}
    columns = [index for index in data.predictor_places if data.names[index] in used]
    blocks = predictions.folds * bool(data.dependence and data.dependence.is_time)
    orders = [np.lexsort((random.permutation(len(data)), blocks)) for _ in range(SHUFFLES)]
    # The first change leaves the rows as they are.
    changes = [(0, np.arange(len(data))), *((c, order) for c in columns for order in orders)]
    size = max(1, BATCH_CELLS // data.values.size)
    scores = [
        apply_measure(measure, replace(predictions, predicted=predicted))
        for start in progress(range(0, len(changes), size), "shuffling")
        for predicted in _predict_copies(models, data, predictions.folds, changes[start:][:size])
    ]
    losses = (np.reshape(scores[1:], (-1, SHUFFLES)) - scores[0]) * (-1) ** measure.higher_is_better
    ranks = np.argsort(-losses.mean(axis=1), kind="stable")
    names = tuple(data.names[columns[rank]] for rank in ranks)
    return Importance(measure, len(data), names, losses[ranks] + 0.0)


def _predict_copies(
    models: Sequence[Model], data: Dataset, folds: Integers, changes: Sequence[tuple[int, Integers]]
) -> Floats:
    """Predict a copy of `data` for each column and order, with one call to each fold's model.

    The rows are sorted by fold. The result has the shape (changes, rows), and then any classes.
    """
    parts, (present, starts) = [], np.unique(folds, return_index=True)
    for fold, rows in zip(present, np.split(np.arange(len(data)), starts[1:]), strict=True):
        values = np.tile(data.values[rows].T, len(changes)).T
        for copy, (column, order) in enumerate(changes):
            values[copy * len(rows) :][: len(rows), column] = data.values[order[rows], column]
        copies = replace(data, values=values, weights=np.tile(data.weights[rows], len(changes)))
        with capture_notes():
            predicted = for_all_classes(models[fold].predict(copies), data.target)
        parts.append(predicted.reshape(len(changes), len(rows), *predicted.shape[1:]))
    return np.concatenate(parts, axis=1)
