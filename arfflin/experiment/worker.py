"""Running one job at a time, and turning any error into the failure of that job."""

from dataclasses import dataclass

from threadpoolctl import ThreadpoolController

from arfflin.common.departures import collect_departures
from arfflin.common.errors import ArfflinError, capture_notes
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.learner import Learner, screen
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.evaluation.resample import Resampler
from arfflin.experiment.scoring import Row, Scoring, score_folds, splits_of


@dataclass(frozen=True)
class Outcome:
    """What a job gives: a row of metrics for each fold, or else the cause of its failure."""

    rows: list[Row]
    failure: str = ""
    departures: frozenset[str] = frozenset()
    """Why the metrics may differ from Weka's. The journal does not keep these."""


@dataclass(frozen=True)
class _Run:
    """The folds of one run on one dataset, with a resampler for each outcome of screening."""

    data: Dataset
    key: tuple[str, int]
    splits: Splits
    resamplers: dict[object, Resampler]


class Worker:
    """Runs jobs. Consecutive jobs of one run on one dataset share their folds and summaries."""

    def __init__(self) -> None:
        self._run: _Run | None = None
        self._threads = ThreadpoolController()

    def _score(self, data: Dataset, scoring: Scoring, run: int, learner: Learner) -> list[Row]:
        held, key = self._run, (scoring.identity, run)
        if held is None or held.data is not data or held.key != key:
            held = self._run = _Run(data, key, splits_of(scoring.resampling, data, run), {})
        data = screen(learner, data)
        marks = frozenset(data.roles.items()), data.target.positive
        resampler = held.resamplers.setdefault(marks, Resampler(data, held.splits, reuse=True))
        return score_folds(resampler, learner, scoring.measures)

    def do(self, data: Dataset, scoring: Scoring, run: int, learner: Learner) -> Outcome:
        """Score `learner` on each fold of one run of `data`, and return the outcome."""
        try:
            # One thread sums in one order, so results do not depend on the machine's cores.
            with (
                self._threads.limit(limits=1),
                capture_notes(),
                collect_departures() as departures,
                plugin_errors("it failed"),
            ):
                rows = self._score(data, scoring, run, learner)
                return Outcome(rows, departures=frozenset(departures))
        except ArfflinError as error:
            return Outcome([], str(error))
        except MemoryError:
            return Outcome([], "it ran out of memory")
