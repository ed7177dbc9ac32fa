"""The work of one job: the splits of a run, and a row of scores for each fold."""

from dataclasses import dataclass
from functools import cached_property

from arfflin.common.errors import DataError, pluralize
from arfflin.core.learner import Learner, screen_identifiers
from arfflin.core.resampling import Resampling, Splits, make_splits
from arfflin.data.dataset import Dataset
from arfflin.evaluation.resample import Resampler
from arfflin.evaluation.resamplings import CrossValidation, PercentageSplit
from arfflin.experiment.columns import Row, scores


@dataclass(frozen=True)
class Protocol:
    folds: int | None
    split: float | None
    preserve_order: bool

    @property
    def resampling(self) -> Resampling:
        if self.folds:
            return CrossValidation(folds=self.folds)
        assert self.split
        return PercentageSplit(
            percent=self.split, preserve_order=self.preserve_order, stratify=True
        )

    def require_rows(self, data: Dataset) -> None:
        rows = pluralize(len(data), "row")
        if self.folds and self.folds > len(data):
            raise DataError(f"{rows} are too few for {self.folds} folds; lower folds", data.source)
        if self.split and not 1 <= len(data) * self.split / 100 <= len(data) - 1:
            raise DataError(f"{rows} are too few for a split at {self.split:g}%", data.source)

    def __str__(self) -> str:
        return f"{self.folds} folds" if self.folds else f"split at {self.split:g}%"


class Run:
    """One run on one dataset. What does not depend on the learner is worked out once."""

    def __init__(self, data: Dataset, protocol: Protocol, number: int) -> None:
        self.data, self.protocol, self.number = data, protocol, number
        self._resamplers: dict[tuple[bool | None, ...], Resampler] = {}

    @cached_property
    def _splits(self) -> Splits:
        return make_splits(self.protocol.resampling, self.data, self.number)

    def rows(self, learner: Learner) -> list[Row]:
        """Return the scores of each fold."""
        data, splits = screen_identifiers(learner, self.data), self._splits
        marks = tuple(attribute.is_identifier for attribute in data.attributes)
        resampler = self._resamplers.setdefault(marks, Resampler(data, splits, reuse=True))
        predictions = resampler.predict(learner)
        assert predictions.seconds is not None
        return [
            scores(predictions.take(positions), len(data) - len(positions), seconds)
            for positions, seconds in zip(splits.positions, predictions.seconds, strict=True)
        ]
