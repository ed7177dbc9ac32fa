"""Doing jobs on this machine: in this process, or in a child for each core."""

import os
import queue
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing

import cloudpickle

from arfflin.data.dataset import Dataset
from arfflin.experiment.bench import Bench, Outcome
from arfflin.experiment.child import Child
from arfflin.experiment.code import is_built_in, plugin_files
from arfflin.experiment.datasets import Entry
from arfflin.experiment.plan import Job

WORTH_CHILDREN_SECONDS = 2.0
"""Less work than this is done before a child would have paid for its start."""
LARGE_CELLS = 500_000

Finished = Iterator[tuple[Job, Outcome]]


def batches(jobs: list[Job]) -> list[list[Job]]:
    """By dataset. The jobs of one run that can share summaries form one batch."""
    by_dataset: dict[str, dict[object, list[Job]]] = {}
    for job in sorted(jobs, key=lambda job: job.run):
        groups = by_dataset.setdefault(job.dataset.identity, {})
        groups.setdefault(job.run if job.contender.learner.uses_summaries else job.key, []).append(
            job
        )
    return [batch for groups in by_dataset.values() for batch in groups.values()]


class Loader:
    """Reads each dataset once, for whichever thread needs it first."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._held: dict[str, Dataset] = {}

    def __call__(self, entry: Entry) -> Dataset:
        with self._lock:
            if entry.identity not in self._held:
                self._held = dict(list(self._held.items())[-1:]) | {entry.identity: entry.load()}
            return self._held[entry.identity]


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_locally(jobs: list[Job], cores: int | None, time_limit: float | None) -> Finished:
    waiting, load = deque(batches(jobs)), Loader()
    count = min(cores or available_cores(), len(waiting))
    is_trusted = time_limit is None and all(is_built_in(job.contender.learner) for job in jobs)
    if is_trusted and (count == 1 or cores is None):
        yield from _in_this_process(waiting, load, until_slow=count > 1)
    if waiting:
        yield from _in_children(waiting, load, min(count, len(waiting)), time_limit)


def _in_this_process(waiting: deque[list[Job]], load: Loader, until_slow: bool) -> Finished:
    bench, started, done = Bench(), time.perf_counter(), 0
    while waiting:
        data, spent = load(waiting[0][0].dataset), time.perf_counter() - started
        is_slow = spent > 0.5 and spent / max(done, 1) * len(waiting) > WORTH_CHILDREN_SECONDS
        if until_slow and len(waiting) > 1 and (is_slow or data.values.size > LARGE_CELLS):
            return
        for job in waiting.popleft():
            yield job, bench.do(data, job.protocol, job.run, job.contender.learner)
        done += 1


def _in_children(
    waiting: deque[list[Job]], load: Loader, count: int, time_limit: float | None
) -> Finished:
    jobs = [job for batch in waiting for job in batch]
    plugins = plugin_files({job.contender.identity: job.contender.learner for job in jobs}.values())
    finished: queue.SimpleQueue[tuple[Job, Outcome] | BaseException] = queue.SimpleQueue()

    def drive(child: Child) -> None:
        try:
            while batch := _next(waiting):
                for job in batch:
                    learner, data = cloudpickle.dumps(job.contender.learner), load(job.dataset)
                    finished.put(
                        (job, child.do(job.dataset.identity, data, job.protocol, job.run, learner))
                    )
        except BaseException as error:
            finished.put(error)

    with ExitStack() as stack:
        for _ in range(count):
            child = stack.enter_context(closing(Child(plugins, time_limit)))
            threading.Thread(target=drive, args=[child], daemon=True).start()
        for _ in jobs:
            if isinstance(item := finished.get(), BaseException):
                raise item
            yield item


def _next(waiting: deque[list[Job]]) -> list[Job] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None
