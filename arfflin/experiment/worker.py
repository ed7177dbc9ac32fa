"""Where jobs are done: it holds one dataset and one run at a time, and lets no error out."""

from dataclasses import dataclass

from threadpoolctl import ThreadpoolController

from arfflin.common.departures import collect_departures
from arfflin.common.errors import ArfflinError, capture_notes
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.learner import Learner
from arfflin.data.dataset import Dataset
from arfflin.experiment.columns import Row
from arfflin.experiment.scoring import Protocol, Run


@dataclass(frozen=True)
class Outcome:
    rows: list[Row]
    failure: str = ""
    departures: frozenset[str] = frozenset()
    """Why the figures may differ from Weka's. The journal does not keep these."""


class Worker:
    def __init__(self) -> None:
        self._run: Run | None = None
        self._threads = ThreadpoolController()

    def do(self, data: Dataset, protocol: Protocol, run: int, learner: Learner) -> Outcome:
        held = self._run
        if held is None or held.data is not data or (held.protocol, held.number) != (protocol, run):
            held = self._run = Run(data, protocol, run)
        try:
            # One thread sums in one order, so results do not depend on the machine's cores.
            with (
                self._threads.limit(limits=1),
                capture_notes(),
                collect_departures() as departures,
                plugin_errors("it failed"),
            ):
                return Outcome(held.rows(learner), departures=frozenset(departures))
        except ArfflinError as error:
            return Outcome([], str(error))
        except MemoryError:
            return Outcome([], "it ran out of memory")
