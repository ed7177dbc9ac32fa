"""The one loop: a learner, rows and their splits give predictions.

`evaluate`, experiments and tuning all use it, for rows in memory, in blocks and on a cluster.
"""

import itertools
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError
from arfflin.common.parallel import thread_map
from arfflin.common.progress import progress
from arfflin.core.component import inherited_option
from arfflin.core.formulas import AppliedFormula, bare_learner, coding_for, own_formula, plan_for
from arfflin.core.learner import (
    Learner,
    check_rows,
    fit_model,
    has_only_identifiers,
    incomplete_rule,
    is_built_in,
    may_use_threads,
    record_identifiers,
    screen,
    summary_fit_of,
)
from arfflin.core.measure import Measure, apply_measure
from arfflin.core.model import Model
from arfflin.core.predictions import Predictions
from arfflin.core.resampling import Splits
from arfflin.core.summary_fit import SummaryFit
from arfflin.core.training import behind_formula
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows, as_rows
from arfflin.evaluation.baselines import baseline, fold_baselines
from arfflin.evaluation.fold_blocks import empty_predictions, predict_block, summarise_groups
from arfflin.evaluation.formula_folds import shared_formula
from arfflin.evaluation.leave_one_out import left_out_predictions
from arfflin.evaluation.summary_errors import POWERS, squared_error
from arfflin.linear.summaries.forms import form_of
from arfflin.linear.summaries.layout import Layout
from arfflin.linear.summaries.summary import AnySummary, leave_one_out_summaries, merge

SUMMARY_BYTES = 2_000_000_000
THREADED_WIDTH = 100
"""With more columns than this, solving takes long enough to be worth threads."""
THREADED_CELLS = 100_000
"""With more cells than this, so does refitting."""

A = TypeVar("A")
R = TypeVar("R")


def resample(learner: Any, rows: Any, splits: Splits) -> Predictions:
    """Fit `learner` on the training rows of each fold, and predict that fold's test rows.

    If each row is tested once, the predictions are in the order of the rows. Otherwise they are
    fold by fold, and `splits.scored` has their rows.
    """
    learner = Learner.from_spec(learner)
    check_rows(learner, rows := screen(learner, as_rows(rows)))
    return Resampler(rows, splits).predict(learner)


def predict_rows(model: Model, rows: Rows) -> Floats:
    """Return the model's predictions for `rows`, wherever those are held."""
    if isinstance(rows, Dataset):
        return model.predict(rows)
    return np.concatenate(list(rows.map_blocks(model.predict, what="scoring")))


@dataclass(frozen=True)
class _Shared:
    """A formula that all folds share, and the same splits of its columns."""

    applied: AppliedFormula
    resampler: "Resampler"

    @cached_property
    def tester(self) -> "Resampler":
        """The same, with the class of any rows that are left out of training, but still tested."""
        applied = self.applied
        if not applied.kept.header.history.left_out:
            return self.resampler
        return Resampler(applied.given.mapped(applied.formula.apply), self.resampler.splits)


class Resampler:
    """Rows and their splits, with what does not depend on the learner worked out once.

    The rows must have passed `screen` and `check_rows`. With `reuse`, which is for a
    Dataset, each fold's test rows and training summary are kept for further learners.
    """

    def __init__(self, rows: Rows, splits: Splits, reuse: bool = False) -> None:
        self.rows, self.splits, self._reuse = rows, splits, reuse
        self._summaries: dict[bool, tuple[object, list[AnySummary], list[AnySummary]]] = {}
        self._shared: tuple[object, _Shared | None] = None, None
        self._kept: tuple[object, Rows | None] = None, None

    def fit(self, learner: Learner) -> Model:
        """Return the model of all rows, from the folds' summaries if there are any."""
        shared, bare = self._share_formula(learner)
        if shared is None:
            summary = self._whole_summary(learner)
            kept = None if summary is None else self._kept_rows(learner)
            return fit_model(learner, self.rows, summary, kept=kept)
        summary = shared.resampler._whole_summary(bare)
        return fit_model(learner, shared.applied.given, summary, applied=shared.applied)

    def predict(self, learner: Learner) -> Predictions:
        """Return each fold's predictions for its test rows; see `resample`."""
        return self.predict_with(learner, None)[0]

    def score(self, learner: Learner, measure: Measure) -> float:
        """Return the measure of what `predict` gives. A squared error may need no predictions."""
        power = POWERS.get(type(measure))
        if power and (mean := self._mean_squared_error(learner, self)) is not None:
            return float(mean**power)
        return apply_measure(measure, self.predict(learner))

    def models(self, learner: Learner) -> Iterator[Model]:
        """Yield each fold's model."""
        return self._map_folds(learner, lambda fit: fit(), self._fits(learner))

    def predict_folds(self, learner: Learner) -> Iterator[Predictions]:
        """Yield each fold's predictions apart, with no pooling. The rows must be in memory."""
        seconds = np.zeros((len(self.splits), 2))
        for fold, predicted in enumerate(self._each_fold(learner, seconds)):
            test, folds = self._test_rows[fold], np.full(len(predicted), fold)
            actual, baselines = test.column(test.class_index), self._baselines
            yield Predictions(
                test.target, actual, predicted, test.weights, baselines, folds, seconds
            )

    def predict_with(self, learner: Learner, model: Model | None) -> tuple[Predictions, Any]:
        """Like `predict`, and also return the predictions for all rows of any `model` from `fit`.

        The two share one pass over the rows where they can.
        """
        splits, seconds = self.splits, np.zeros((len(self.splits), 2))
        predicted, own = self._all_folds(learner, model, seconds)
        actual, weights = self._scored.column(self._scored.class_index), self._scored.weights
        target, baselines = self._scored.target, self._baselines
        return Predictions(
            target, actual, predicted, weights, baselines, splits.folds, seconds
        ), own

    def _each_fold(self, learner: Learner, seconds: Floats) -> Iterator[Floats]:
        """Yield each fold's predictions by the quickest way, and fill in `seconds`."""
        shared, bare = self._share_formula(learner)
        if shared:
            restore = partial(shared.applied.formula.restored, data=self.rows.header)
            return map(restore, shared.resampler._each_fold(bare, seconds))
        if (found := self._left_out(learner, seconds)) is None:
            return self._predict_each(learner, seconds)
        return (found[test] for test in self.splits.tests)

    def _all_folds(
        self, learner: Learner, model: Model | None, seconds: Floats
    ) -> tuple[Floats, Floats | None]:
        """Return the pooled predictions and any of `model`'s own, and fill in `seconds`."""
        shared, bare = self._share_formula(learner)
        if shared:
            restore = partial(shared.applied.formula.restored, data=self.rows.header)
            found, own = shared.resampler._all_folds(bare, model and behind_formula(model), seconds)
            return restore(found), None if own is None else restore(own)
        predicted = self._left_out(learner, seconds)
        if predicted is None and self._summarise(learner)[0] and not self._reuse:
            return self._predict_by_block(self.models(learner), model, seconds)
        predicted = self._predict_by_fold(learner, seconds) if predicted is None else predicted
        return predicted, predict_rows(model, self.rows) if model else None

    def _mean_squared_error(self, learner: Learner, tester: "Resampler") -> float | None:
        """Return the folds' pooled error if the summaries of the test rows of `tester` give it."""
        shared, bare = self._share_formula(learner)
        if shared and shared.applied.formula.keeps_class:
            return shared.resampler._mean_squared_error(bare, shared.tester)
        # A plugin may inherit a view, and yet predict otherwise.
        if self._has_single_rows or not is_built_in(learner):
            return None
        if not (tests := tester._summarise(learner, is_for_tests=True)[0][: len(self.splits)]):
            return None
        header, total = self.rows.header.take(slice(0)), 0.0
        for model, test in zip(self.models(learner), tests, strict=True):
            if (error := squared_error(model, test, header)) is None:
                return None
            total += error
        return total / sum(test.weight for test in tests)

    def _share_formula(self, learner: Learner) -> tuple[_Shared | None, Learner]:
        """Return the learner's formula if every fold would learn the same, and the bare learner.

        The folds are then those of that learner on the formula's columns, with all its shortcuts.
        """
        # Smearing needs each fold's residuals on its own training rows.
        if not (text := own_formula(learner)) or inherited_option(learner, "smearing"):
            return None, learner
        bare = bare_learner(learner, plan_for(text, self.rows.header))
        if self._shared[0] != (key := (text, coding_for(bare), incomplete_rule(learner))):
            self._shared = key, None  # This frees the columns of the last formula.
            if applied := shared_formula(learner, self.rows, self.splits):
                resampler = Resampler(applied.rows, self.splits, self._reuse)
                self._shared = key, _Shared(applied, resampler)
        if shared := self._shared[1]:
            check_rows(bare, shared.applied.rows)
            record_identifiers(learner, shared.applied.given.header)
        return shared, bare

    def _whole_summary(self, learner: Learner) -> AnySummary | None:
        parts = [] if self._has_single_rows else self._summarise(learner)[0]
        return merge(parts) if parts else None

    @property
    def _has_single_rows(self) -> bool:
        return self.splits.is_leave_one_out and isinstance(self.rows, Dataset)

    def _left_out(self, learner: Learner, seconds: Floats) -> Floats | None:
        """Return the rows' predictions if leave-one-out has a shortcut, and fill in `seconds`."""
        rows, started = self.rows, time.perf_counter()
        if not (self._has_single_rows and isinstance(rows, Dataset)):
            return None
        found = left_out_predictions(
            learner, rows, lambda splits: Resampler(rows, splits).predict(learner).predicted
        )
        seconds[:, 0] = (time.perf_counter() - started) / len(seconds)
        return found

    @cached_property
    def _scored(self) -> Dataset:
        classes, scored = self.rows.classes, self.splits.scored
        return classes if scored is None else classes.select([classes.class_index]).take(scored)

    @cached_property
    def _baselines(self) -> Floats:
        classes, splits = self.rows.classes, self.splits
        if splits.is_partition:
            return fold_baselines(classes, splits.groups, len(splits) + 1)[:-1]
        classes = classes.select([classes.class_index])
        return np.concatenate([baseline(classes.take(train)) for train in splits.trains()])

    def _summarise(
        self, learner: Learner, is_for_tests: bool = False
    ) -> tuple[list[AnySummary], list[AnySummary]]:
        """Return a summary of each group of rows, and under `reuse` one of each training set.

        Both are empty where the learner is to be refitted. Incomplete rows that are left out of
        training are still in the summaries for tests.
        """
        offer = summary_fit_of(learner, self.rows)
        is_disjoint = self.splits.is_partition or self.splits.is_forward
        if not (offer and is_disjoint) or has_only_identifiers(learner, self.rows.header):
            return [], []
        if (kept := self._kept_rows(learner)) is None:
            return [], []
        hides = kept is not self.rows and kept.header.history.left_out > 0 and not is_for_tests
        rows = kept if hides else self.rows
        key = (layout := offer.layout(rows)), self._preparation(offer)
        if hides not in self._summaries or self._summaries[hides][0] != key:
            work = partial(offer.summarise, layout)
            parts = summarise_groups(rows, work, self.splits) if self._pay(layout) else []
            trains = list(self._training_summaries(parts)) if parts and self._reuse else []
            self._summaries[hides] = key, parts, trains
        return self._summaries[hides][1:]

    def _kept_rows(self, learner: Learner) -> Rows | None:
        """Return the rows as all folds of a summary fit train on them, or None if they differ."""
        offer = summary_fit_of(learner, self.rows)
        assert offer is not None
        key = offer.incomplete, offer.filters_summary, self._preparation(offer)
        if self._kept[0] != key:
            self._kept = key, offer.rows_for_folds(self.rows, self.splits)
        return self._kept[1]

    def _preparation(self, offer: SummaryFit) -> str | None:
        """Return the name of any filtered data, which spells out its filters."""
        return offer.prepared(self.rows.header.take(slice(0))).relation if offer.prepare else None

    def _training_summaries(self, parts: list[AnySummary]) -> Iterator[AnySummary]:
        """Yield each fold's training summary. The last part holds any rows that no fold tests."""
        if self.splits.is_forward:
            return itertools.accumulate([parts[-1], *parts[:-2]])
        return itertools.islice(leave_one_out_summaries(parts), len(self.splits))

    @cached_property
    def _gathered(self) -> Dataset:
        """All test rows, fold after fold. Gathering each fold apart would read every row again."""
        assert isinstance(self.rows, Dataset)
        return self.rows.take(np.concatenate(self.splits.tests))

    @cached_property
    def _test_rows(self) -> list[Dataset]:
        return self._by_fold(self._gathered)

    @cached_property
    def _masked_test_rows(self) -> list[Dataset]:
        return self._by_fold(self._gathered.mask_target())

    def _by_fold(self, gathered: Dataset) -> list[Dataset]:
        ends = itertools.accumulate(map(len, self.splits.tests), initial=0)
        return [gathered.take(slice(*bounds)) for bounds in itertools.pairwise(ends)]

    def _pay(self, layout: Layout) -> bool:
        """Tell whether the summaries fit in memory, and three merges a fold beat refitting."""
        rows, folds = len(self.rows), len(self.splits)
        fit_in_memory = 16 * folds * form_of(layout).cells(layout, rows) < SUMMARY_BYTES
        if isinstance(self.rows, Dataset):
            return fit_in_memory and rows > 3 * layout.width and form_of(layout).merges_cheaply
        if not fit_in_memory:
            cause = f"the summaries of {folds:,} folds would not fit in memory; ask for fewer folds"
            raise DataError(cause, self.rows.header.source)
        return True

    def _fits(self, learner: Learner) -> Iterator[Callable[[], Model]]:
        """Yield what fits each fold's model, from the other folds' summaries or from their rows."""
        parts, trains = self._summarise(learner)
        rows, fit = self.rows, partial(fit_model, learner, is_final=False)
        if parts:
            fit = partial(fit, kept=self._kept_rows(learner))
            return (partial(fit, rows, each) for each in trains or self._training_summaries(parts))
        return (partial(lambda train: fit(rows.take(train)), each) for each in self.splits.trains())

    def _map_folds(
        self, learner: Learner, work: Callable[[A], R], folds: Iterable[A]
    ) -> Iterator[R]:
        """Yield `work` of each fold, in threads where one fit takes long enough for that to pay."""
        if parts := self._summarise(learner)[0]:
            is_slow = parts[0].layout.width > THREADED_WIDTH
        else:
            is_slow = len(self.rows) * len(self.rows.header.attributes) > THREADED_CELLS
        is_threaded = is_slow and may_use_threads(learner) and not self._reuse
        results = (thread_map if is_threaded else map)(work, folds)
        return iter(results if self._reuse else progress(results, "folds", len(self.splits)))

    def _predict_each(self, learner: Learner, seconds: Floats) -> Iterator[Floats]:
        """Yield each fold's predictions in the order of its test rows, and fill in `seconds`."""

        def fit_and_predict(numbered: tuple[int, Callable[[], Model]]) -> Floats:
            (fold, fit), started = numbered, time.perf_counter()
            model = fit()
            fitted = time.perf_counter()
            predicted = self._predict_fold(model, fold, self.splits.tests[fold])
            seconds[fold] = fitted - started, time.perf_counter() - fitted
            return np.ascontiguousarray(predicted)  # The layout decides the last bit of a sum.

        return self._map_folds(learner, fit_and_predict, enumerate(self._fits(learner)))

    def _predict_fold(self, model: Model, fold: int, test: Integers) -> Floats:
        if self._reuse:
            return model.predict(self._masked_test_rows[fold])
        if isinstance(self.rows, Dataset):
            return model.predict(self.rows.mask_target(test))
        ranks = np.argsort(test, kind="stable").argsort()  # A stream keeps its rows' order.
        return predict_rows(model, self.rows.take(test))[ranks]

    def _predict_by_fold(self, learner: Learner, seconds: Floats) -> Floats:
        predicted, started = empty_predictions(self._scored), time.perf_counter()
        for fold, part in enumerate(self._predict_each(learner, seconds)):
            predicted[self.splits.positions[fold]] = part
        seconds *= (time.perf_counter() - started) / (seconds.sum() or 1)  # Threads overlap.
        return predicted

    def _predict_by_block(
        self, models: Iterable[Model], model: Model | None, seconds: Floats
    ) -> tuple[Floats, Floats | None]:
        started = time.perf_counter()
        work = partial(predict_block, list(models), model)
        fitted, splits = time.perf_counter(), self.splits
        found = [empty_predictions(self.rows.classes) for _ in range(2 if model else 1)]
        start = 0
        for block in self.rows.map_blocks(work, splits.groups, what="scoring"):
            for whole, part in zip(found, block, strict=True):
                whole[start : start + len(part)] = part
            start += len(block[0])
        seconds[:] = np.array([fitted - started, time.perf_counter() - fitted]) / len(splits)
        held_out = found[0] if splits.scored is None else found[0][splits.scored]
        return held_out, found[1] if model else None
