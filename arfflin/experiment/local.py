"""Running jobs on this machine: in this process, or in a child for each core."""

import queue
import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing

from arfflin.common.parallel import available_cores
from arfflin.core.learner import summary_fit_of
from arfflin.data.dataset import Dataset
from arfflin.experiment.child import Child
from arfflin.experiment.code import PluginCode, is_built_in, plugin_code
from arfflin.experiment.datasets import Entry
from arfflin.experiment.plan import Job, components_of
from arfflin.experiment.worker import Outcome, Worker

WORTH_CHILDREN_SECONDS = 1.0
"""Less work than this is done before a child would have paid for its start."""
LARGE_CELLS = 500_000

Finished = Generator[tuple[Job, Outcome], None, None]


def batches(jobs: list[Job]) -> list[list[Job]]:
    """Return `jobs` in batches, by dataset. The jobs of a run that share summaries form one."""
    by_dataset: dict[str, dict[object, list[Job]]] = {}
    for job in sorted(jobs, key=lambda job: job.run):
        groups = by_dataset.setdefault(job.dataset.identity, {})
        groups.setdefault(job.run if summary_fit_of(job.spec.learner) else job.key, []).append(job)
    return [batch for groups in by_dataset.values() for batch in groups.values()]


class Loader:
    """Reads each dataset once, for whichever thread needs it first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Dataset] = {}

    def __call__(self, entry: Entry) -> Dataset:
        """Return the data of `entry`. The last two datasets stay in memory."""
        with self._lock:
            if entry.identity not in self._held:
                self._held = dict(list(self._held.items())[-1:]) | {entry.identity: entry.load()}
            return self._held[entry.identity]


def run_locally(jobs: list[Job], cores: int | None, time_limit: float | None) -> Finished:
    """Run `jobs` on up to `cores` processes, and yield each with its outcome as it ends.

    Built-in code cannot crash a process, so it runs in this one, with children to help once that
    pays. Any other code runs in children alone, as do jobs that have a `time_limit` in seconds.
    """
    waiting = deque(batches(jobs))
    count = min(cores or available_cores(), len(waiting))
    components = components_of(jobs)
    is_trusted = time_limit is None and all(map(is_built_in, components))
    with closing(_Children(waiting, plugin_code(components), time_limit)) as children:
        if is_trusted:
            yield from _in_this_process(waiting, children, count - 1, at_once=cores is not None)
        else:
            children.start(count)
        yield from children.finished(until_all=True)


def _in_this_process(
    waiting: deque[list[Job]], children: "_Children", helpers: int, at_once: bool
) -> Finished:
    worker, started, done = Worker(), time.perf_counter(), 0
    while batch := _next(waiting):
        data, spent = children.load(batch[0].dataset), time.perf_counter() - started
        is_slow = spent > 0.3 and spent / max(done, 1) * len(waiting) > WORTH_CHILDREN_SECONDS
        if at_once or is_slow or data.values.size > LARGE_CELLS:
            children.start(min(helpers, len(waiting)))
        for job in batch:
            yield job, worker.do(data, job.scoring, job.run, job.spec.learner)
            yield from children.finished(until_all=False)
        done += 1


class _Children:
    """Each child has a thread here, which feeds it batches until none is waiting."""

    def __init__(
        self, waiting: deque[list[Job]], plugins: PluginCode, time_limit: float | None
    ) -> None:
        self.load, self._waiting, self._time_limit = Loader(), waiting, time_limit
        self._plugins = plugins
        self._children: list[Child] = []
        self._busy = 0
        self._messages: queue.SimpleQueue[tuple[Job, Outcome] | BaseException | None] = (
            queue.SimpleQueue()
        )

    def start(self, count: int) -> None:
        """Start children until there are `count` of them."""
        while len(self._children) < count:
            self._children.append(child := Child(self._plugins, self._time_limit))
            self._busy += 1
            threading.Thread(target=self._feed, args=[child], daemon=True).start()

    def _feed(self, child: Child) -> None:
        try:
            while batch := _next(self._waiting):
                for job in batch:
                    outcome = child.do(job.dataset.identity, self.load(job.dataset), job.pickled())
                    self._messages.put((job, outcome))
            self._messages.put(None)
        except BaseException as error:
            self._messages.put(error)

    def finished(self, until_all: bool) -> Finished:
        """Yield the jobs that have ended, and with `until_all` wait for the others too."""
        while self._busy and (until_all or not self._messages.empty()):
            if isinstance(message := self._messages.get(), BaseException):
                raise message
            if message is None:
                self._busy -= 1
            else:
                yield message

    def close(self) -> None:
        """End the children, all at once, since each may take a while."""
        closers = [threading.Thread(target=child.close) for child in self._children]
        for closer in closers:
            closer.start()
        for closer in closers:
            closer.join()


def _next(waiting: deque[list[Job]]) -> list[Job] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
