"""What a run asks of held-out rows, and the evaluations that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import perf_counter

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import UsageError
from arfflin.common.runs import Runs
from arfflin.core.learner import Learner
from arfflin.core.measure import Measure
from arfflin.core.model import Model
from arfflin.core.predictions import Predictions
from arfflin.core.resampling import Resampling, Splits, make_splits
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.evaluation.importance import Importance, permutation_importance, row_limit
from arfflin.evaluation.measures import BUILT_IN
from arfflin.evaluation.resample import Resampler
from arfflin.evaluation.result import Evaluation
from arfflin.evaluation.test_set import predict_test_set

MAX_REPEATS = 1000


@dataclass(frozen=True)
class Testing:
    """How a learner is to be tested; see `evaluate` for the meaning of each field."""

    asked: Sequence[Measure]
    seed: int
    resampling: Resampling | None = None
    repeats: int = 1
    test: Rows | None = None
    importance: bool = False

    def check(self, rows: Rows) -> None:
        """Refuse, before any work, what cannot be done with `rows`."""
        if not hasattr(self.repeats, "__index__") or not 1 <= self.repeats <= MAX_REPEATS:
            raise UsageError(f"--repeats must be from 1 to {MAX_REPEATS:,}, not {self.repeats!r}")
        if self.repeats > 1 and self.resampling is None:
            raise UsageError("--repeats needs folds or a split; leave out -T and -no-cv")
        if not self.importance:
            return
        if self.resampling is None and self.test is None:
            raise UsageError("--importance needs held-out rows; leave out -no-cv")
        if not isinstance(rows if self.test is None else self.test, Dataset):
            raise UsageError("--importance needs all the rows in memory; load the file")
        row_limit(rows.header)

    def resampler(self, rows: Rows) -> Resampler | None:
        """Return the resampler of the first repeat, if there is a resampling."""
        if self.resampling is None:
            return None
        splits = make_splits(self.resampling, rows, self.seed)
        if self.repeats > 1 and _are_same(splits, self._splits(rows, repeat=1)):
            raise UsageError("every repeat would have the same folds; leave out --repeats")
        return Resampler(rows, splits)

    def _splits(self, rows: Rows, repeat: int) -> Splits:
        assert self.resampling is not None
        return make_splits(self.resampling, rows, self.seed + repeat)

    def resampled(self, learner: Learner, first: Resampler, predictions: Predictions) -> Evaluation:
        """Return the evaluation of all repeats, given the `predictions` of the `first`.

        The importances are those of the first repeat.
        """
        assert self.resampling is not None
        rows, parts = first.rows, [predictions]
        splits = [first.splits, *(self._splits(rows, r) for r in range(1, self.repeats))]
        parts += [Resampler(rows, later).predict(learner) for later in splits[1:]]
        pooled, positions = Predictions.concatenate(parts), _positions(splits)
        assert pooled.seconds is not None
        title, seconds = self.resampling.title(rows.header), float(pooled.seconds.sum())
        scored = _scored_rows(rows.classes, splits)
        evaluation = Evaluation(pooled, scored, seconds, self.asked, positions, title, splits)
        if not self.importance:
            return evaluation
        data, models = _scored_rows(rows.classes, splits[:1]), list(first.models(learner))
        return replace(evaluation, importance=self._importance(models, data, predictions))

    def tested(self, model: Model, test: Rows, baselines: Floats | None) -> Evaluation:
        """Return the evaluation on `test`. Relative errors need the training rows' `baselines`."""
        started = perf_counter()
        data, predicted = predict_test_set(model, test)
        if baselines is None:
            baselines = np.full((1, *predicted.shape[1:]), np.nan)
        predictions = Predictions.of(data, predicted, baselines)
        seconds = perf_counter() - started
        importance = self._importance([model], data, predictions) if self.importance else None
        return Evaluation(predictions, data, seconds, self.asked, importance=importance)

    def _importance(self, models: list[Model], data: Dataset, found: Predictions) -> Importance:
        usual = BUILT_IN["accuracy" if data.target.is_nominal else "rmse"]
        measure = self.asked[0] if self.asked else usual
        return permutation_importance(models, data, found, measure, self.seed)


def _positions(repeats: Sequence[Splits]) -> Runs:
    """Return the indices of each fold's predictions among those of all the repeats."""
    each = [splits.positions for splits in repeats]
    if len(each) == 1:
        return each[0]
    starts = np.cumsum([0, *(len(runs.joined) for runs in each[:-1])])
    joined = [start + runs.joined for start, runs in zip(starts, each, strict=True)]
    return Runs.cut(np.concatenate(joined), np.concatenate([runs.sizes for runs in each]))


def _are_same(one: Splits, other: Splits) -> bool:
    return len(one) == len(other) and all(map(np.array_equal, one.tests, other.tests))


def _scored_rows(classes: Dataset, repeats: Sequence[Splits]) -> Dataset:
    """Return a row of `classes` for each prediction. Several repeats keep only the class."""
    if len(repeats) == 1 and repeats[0].scored is None:
        return classes
    rows = [np.arange(each.rows) if each.scored is None else each.scored for each in repeats]
    classes = classes if len(repeats) == 1 else classes.select([classes.class_index])
    return classes.take(np.concatenate(rows))
