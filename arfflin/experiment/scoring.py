"""How learners are scored on one dataset: the folds of each run, and the metrics of each fold."""

import copy
import hashlib
from dataclasses import dataclass

from arfflin.core.learner import Learner
from arfflin.core.measure import Measure, apply_measure
from arfflin.core.resampling import Resampling, Splits, Splitter, make_splits
from arfflin.data.dataset import Dataset
from arfflin.evaluation.resample import Resampler
from arfflin.experiment.columns import TIMES, TRAINING_SIZE

Row = dict[str, float]


@dataclass(frozen=True)
class Scoring:
    """The resampling and the measures that all learners share on one dataset.

    Attributes:
        resampling: What divides the rows, with the number of the run as its seed.
        measures: The measures that suit the dataset's class, by their columns.
        folds: The number of folds in the first run.
        runs: The numbers of the runs.
        identity: A text that changes with the code and options of the resampling and measures.
    """

    resampling: Resampling
    measures: dict[str, Measure]
    folds: int
    runs: range
    identity: str


def splits_of(resampling: Resampling, data: Dataset, run: int) -> Splits:
    """Return the folds of one run, which are the same for every learner and in every process."""
    if isinstance(resampling, Splitter):
        resampling = copy.deepcopy(resampling)
        if getattr(resampling.splitter, "random_state", 0) is None:
            resampling.splitter.random_state = run
    splits = make_splits(resampling, data, run)
    return splits if len(splits) == 1 else splits.with_sorted_tests()


def splits_digest(splits: Splits) -> str:
    """Return a hash of the test rows of each fold."""
    return hashlib.sha256(b"|".join(test.tobytes() for test in splits.tests)).hexdigest()


def score_folds(resampler: Resampler, learner: Learner, measures: dict[str, Measure]) -> list[Row]:
    """Return a row for each fold, with its training size, its `measures` and its two times."""
    splits = resampler.splits
    if splits.is_partition:  # Its training rows would be shuffled only to be counted.
        sizes = [splits.rows - len(test) for test in splits.tests]
    else:
        sizes = list(map(len, splits.trains()))
    rows = []
    for index, fold in enumerate(resampler.predict_folds(learner)):
        assert fold.seconds is not None
        row = {TRAINING_SIZE: float(sizes[index])}
        for column, measure in measures.items():
            row[column] = apply_measure(measure, fold) * (100 if measure.is_fraction else 1)
        rows.append(row | dict(zip(TIMES, fold.seconds[index].tolist(), strict=True)))
    return rows
