"""The work of one job: Weka's partitions for a run, and a row of figures for each."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.departures import record_departure
from arfflin.common.errors import DataError, pluralize
from arfflin.core.capabilities import (
    has_only_identifiers,
    require_labelled_weight,
    unused_identifiers,
)
from arfflin.core.learner import Learner
from arfflin.core.model import Model, checked_predictions
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import identifier_note
from arfflin.evaluation import cross_validation
from arfflin.evaluation.predictions import Predictions, baseline, fold_baselines
from arfflin.evaluation.random import JavaRandom
from arfflin.evaluation.result import measure
from arfflin.evaluation.splits import Folds, percentage_split
from arfflin.experiment.columns import Row, figures
from arfflin.linear.summary import Layout, Summary, all_but_each, summarise


@dataclass(frozen=True)
class Protocol:
    folds: int | None
    split: float | None
    preserve_order: bool

    def require_rows(self, data: Dataset) -> None:
        rows = pluralize(len(data), "row")
        if self.folds and self.folds > len(data):
            raise DataError(f"{rows} are too few for {self.folds} folds; lower folds", data.source)
        if self.split and not 1 <= len(data) * self.split / 100 <= len(data) - 1:
            raise DataError(f"{rows} are too few for a split at {self.split:g}%", data.source)

    def __str__(self) -> str:
        return f"{self.folds} folds" if self.folds else f"split at {self.split:g}%"


def random_split(data: Dataset, percent: float, seed: int) -> tuple[Integers, Integers]:
    """The Experimenter's split, which unlike the command line's is stratified."""
    random = JavaRandom(seed)
    order = random.shuffle(len(data))
    groups = [order]
    if data.target.is_nominal:
        classes = data.y[order]
        groups = [order[classes == label] for label in [*range(len(data.target.labels)), -1]]
    shares = [len(group) * percent / 100 for group in groups]
    sizes = [math.floor(share) + (random.uniform() < share % 1) for share in shares]
    train = np.concatenate([group[:size] for group, size in zip(groups, sizes, strict=True)])
    test = np.concatenate([group[size:] for group, size in zip(groups, sizes, strict=True)])
    if not data.target.is_nominal:
        return train, test
    return train[random.shuffle(len(train))], test[random.shuffle(len(test))]


class Run:
    """One run on one dataset. What does not depend on the learner is worked out once."""

    def __init__(self, data: Dataset, protocol: Protocol, number: int) -> None:
        self.data, self.protocol, self.number = data, protocol, number
        self._summaries: dict[str, list[Summary]] = {}

    @cached_property
    def _folds(self) -> Folds | None:
        count = self.protocol.folds
        return Folds.of(self.data, count, self.number) if count else None

    @cached_property
    def _split(self) -> tuple[Integers, Integers]:
        assert self.protocol.split is not None
        if self.protocol.preserve_order:
            return percentage_split(self.data, self.protocol.split, self.number, True)
        return random_split(self.data, self.protocol.split, self.number)

    @cached_property
    def _tests(self) -> list[Dataset]:
        if self._folds is None:
            return [self.data.take(self._split[1])]
        return [self.data.take(rows) for rows in self._folds.test_rows()]

    @cached_property
    def _baselines(self) -> Floats:
        if self._folds is None:
            return baseline(self.data.take(self._split[0]))
        return fold_baselines(self.data, self._folds.of_row, self._folds.count)

    def _training_summaries(self, layout: Layout) -> list[Summary]:
        if str(layout.spans) not in self._summaries:
            if self._folds is None:
                found = [summarise(self.data.take(self._split[0]), layout)]
            else:
                found = list(all_but_each([summarise(test, layout) for test in self._tests]))
            self._summaries = {str(layout.spans): found}
        return self._summaries[str(layout.spans)]

    def _models(self, learner: Learner) -> Iterator[Model]:
        data = learner.screened(self.data)
        layout = None if has_only_identifiers(learner, data) else learner.layout(data)
        if layout and (unused := unused_identifiers(learner, data)):
            record_departure(identifier_note(unused))
        if layout and cross_validation.summaries_pay(layout, len(self.data), len(self._tests)):
            for summary in self._training_summaries(layout):
                require_labelled_weight(summary.weight, self.data)
                yield learner.fit_summary(summary)
        else:
            for train, _ in self._folds or [self._split]:
                yield learner.fit(data.take(train))

    def rows(self, learner: Learner) -> list[Row]:
        name, models, rows = type(learner).__name__, self._models(learner), []
        for fold, test in enumerate(self._tests):
            started = time.perf_counter()
            model = next(models)
            fitted = time.perf_counter()
            predicted = checked_predictions(model.predict(test), test, name)
            times = fitted - started, time.perf_counter() - fitted
            metrics = measure(Predictions.of(test, predicted, self._baselines[fold : fold + 1]))
            rows.append(figures(metrics, len(self.data) - len(test), *times))
        return rows
