"""The two ways to predict each row from the folds that it is not in."""

from collections.abc import Iterator, Sequence

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.parallel import thread_map
from arfflin.core.capabilities import has_only_identifiers, require_labelled_weight
from arfflin.core.learner import Learner
from arfflin.core.model import Model, checked_predictions
from arfflin.data.dataset import Dataset
from arfflin.evaluation.metrics import Metrics
from arfflin.evaluation.predictions import Predictions, fold_baselines
from arfflin.evaluation.result import measure
from arfflin.evaluation.splits import Folds
from arfflin.linear.summary import Layout, Summary, all_but_each, summarise

SUMMARY_MEMORY = 2_000_000_000
WIDE = 100
"""With more columns than this, solving takes long enough to be worth threads."""


def empty_predictions(data: Dataset) -> Floats:
    classes = (len(data.target.labels),) if data.target.is_nominal else ()
    return np.empty((len(data), *classes))


def predict_by_refitting(learner: Learner, data: Dataset, folds: Folds) -> Floats:
    """The general way, and the reference that the other is tested against."""
    predicted = empty_predictions(data)
    for train, test in folds:
        predicted[test] = learner.fit(data.take(train)).predict(data.take(test))
    return predicted


def summaries_fit(layout: Layout, rows: int, folds: int) -> bool:
    return 16 * folds * min(rows, layout.width) * layout.width < SUMMARY_MEMORY


def summaries_pay(layout: Layout, rows: int, folds: int) -> bool:
    """Whether three merges a fold cost less than refitting, and the summaries fit in memory."""
    return rows > 3 * layout.width and summaries_fit(layout, rows, folds)


def summarise_groups(data: Dataset, layout: Layout, groups: Integers) -> dict[int, Summary]:
    return {group: summarise(part, layout) for group, _, part in _by_fold(data, groups)}


def add_summaries(totals: dict[int, Summary], more: dict[int, Summary]) -> None:
    for group, summary in more.items():
        totals[group] = totals[group] + summary if group in totals else summary


def summarise_folds(data: Dataset, layout: Layout, folds: Folds) -> list[Summary]:
    """One summary of each fold's own rows, from one pass over the data."""
    totals: dict[int, Summary] = {}
    groups = folds.of_row
    for found in thread_map(
        lambda pair: summarise_groups(pair[1], layout, groups[pair[0]]), data.blocks()
    ):
        add_summaries(totals, found)
    return [totals[fold] for fold in range(folds.count)]


def fold_models(learner: Learner, summaries: Sequence[Summary], data: Dataset) -> list[Model]:
    """Each fold's model, from the other folds' summaries."""

    def fitted(summary: Summary) -> Model:
        require_labelled_weight(summary.weight, data)
        return learner.fit_summary(summary)

    each = thread_map if summaries[0].layout.width > WIDE else map
    return list(each(fitted, all_but_each(summaries)))


def predict_by_group(models: Sequence[Model], data: Dataset, groups: Integers) -> Floats:
    predicted = empty_predictions(data)
    for group, indices, part in _by_fold(data, groups):
        predicted[indices] = models[group].predict(part)
    return predicted


def predict_from_summaries(
    learner: Learner, data: Dataset, folds: Folds, summaries: Sequence[Summary]
) -> Floats:
    """Fit each fold's model from the other folds' summaries, then score the rows in one pass."""
    models, groups = fold_models(learner, summaries, data), folds.of_row
    parts = thread_map(
        lambda pair: predict_by_group(models, pair[1], groups[pair[0]]), data.blocks()
    )
    return checked_predictions(np.concatenate(list(parts)), data, type(learner).__name__)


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
        layout = None if has_only_identifiers(learner, self.data) else learner.layout(self.data)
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
