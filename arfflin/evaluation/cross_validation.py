"""The two ways to predict each row from the folds that it is not in."""

from collections.abc import Iterator, Sequence

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset
from arfflin.evaluation.metrics import Metrics
from arfflin.evaluation.predictions import Predictions, fold_baselines
from arfflin.evaluation.result import measure
from arfflin.evaluation.splits import Folds
from arfflin.linear.summary import Layout, Summary, all_but_each, summarise
from arfflin.plugin.capabilities import require_labelled_weight
from arfflin.plugin.learner import Learner
from arfflin.plugin.model import Model, checked_predictions

SUMMARY_MEMORY = 2_000_000_000


def empty_predictions(data: Dataset) -> Floats:
    classes = (len(data.target.labels),) if data.target.is_nominal else ()
    return np.empty((len(data), *classes))


def predict_by_refitting(learner: Learner, data: Dataset, folds: Folds) -> Floats:
    """The general way, and the reference that the other is tested against."""
    predicted = empty_predictions(data)
    for train, test in folds:
        predicted[test] = learner.fit(data.take(train)).predict(data.take(test))
    return predicted


def summaries_pay(layout: Layout, rows: int, folds: int) -> bool:
    """Whether three merges a fold cost less than refitting, and the summaries fit in memory."""
    height = min(rows, layout.width)
    return rows > 3 * layout.width and 16 * folds * height * layout.width < SUMMARY_MEMORY


def summarise_folds(data: Dataset, layout: Layout, folds: Folds) -> list[Summary]:
    """One summary of each fold's own rows, from one pass over the data."""
    summaries: dict[int, Summary] = {}
    for rows, block in data.blocks():
        for fold, _, part in _by_fold(block, folds.of_row[rows]):
            summary = summarise(part, layout)
            summaries[fold] = summaries[fold] + summary if fold in summaries else summary
    return [summaries[fold] for fold in range(folds.count)]


def predict_from_summaries(
    learner: Learner, data: Dataset, folds: Folds, summaries: Sequence[Summary]
) -> Floats:
    """Fit each fold's model from the other folds' summaries, then score the rows in one pass."""
    models: list[Model] = []
    for summary in all_but_each(summaries):
        require_labelled_weight(summary.weight, data)
        models.append(learner.fit_summary(summary))
    predicted = empty_predictions(data)
    for rows, block in data.blocks():
        for fold, places, part in _by_fold(block, folds.of_row[rows]):
            predicted[rows][places] = models[fold].predict(part)
    return checked_predictions(predicted, data, type(learner).__name__)


def _by_fold(block: Dataset, folds: Integers) -> Iterator[tuple[int, Integers, Dataset]]:
    """Each fold that has rows in `block`, with their places and the rows themselves."""
    order = np.argsort(folds, kind="stable")
    grouped = block.take(order)
    sizes = np.bincount(folds)
    ends = np.cumsum(sizes)
    for fold in np.flatnonzero(sizes).tolist():
        rows = slice(ends[fold] - sizes[fold], ends[fold])
        yield fold, order[rows], grouped.take(rows)


class CrossValidator:
    """Scores learners on one set of folds. Those that opt in share the folds' summaries."""

    def __init__(self, data: Dataset, folds: Folds) -> None:
        self.data, self.folds = data, folds
        self._summaries: dict[int, list[Summary]] = {}

    def summaries(self, learner: Learner) -> list[Summary]:
        """Each fold's own, or none where the learner is to be refitted."""
        layout = learner.layout(self.data)
        if not (layout and summaries_pay(layout, len(self.data), self.folds.count)):
            return []
        if layout.degree not in self._summaries:
            self._summaries = {layout.degree: summarise_folds(self.data, layout, self.folds)}
        return self._summaries[layout.degree]

    def metrics(self, learner: Learner) -> Metrics:
        data, folds = self.data, self.folds
        if summaries := self.summaries(learner):
            predicted = predict_from_summaries(learner, data, folds, summaries)
        else:
            predicted = predict_by_refitting(learner, data, folds)
        baselines = fold_baselines(data, folds.of_row, folds.count)
        return measure(Predictions.of(data, predicted, baselines, folds.of_row))
