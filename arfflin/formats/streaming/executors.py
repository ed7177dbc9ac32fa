"""Where pieces are worked on: this machine's threads, or a cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from arfflin.common.cluster import result_of
from arfflin.common.parallel import thread_map
from arfflin.common.progress import progress

R = TypeVar("R")


class Executor(Protocol):
    def run(self, tasks: Sequence[Callable[[], R]], what: str) -> Iterator[R]:
        """Each task's result, in order. `what` names the work on a progress bar."""


class LocalExecutor:
    def run(self, tasks: Sequence[Callable[[], R]], what: str) -> Iterator[R]:
        return iter(progress(thread_map(lambda task: task(), tasks), what, len(tasks)))


@dataclass(frozen=True)
class _Task:
    """Dask would take a partial function apart, and look into its arguments."""

    call: Callable[[], Any]

    def __call__(self) -> Any:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            return self.call()


@dataclass(frozen=True)
class ClusterExecutor:
    client: Any

    def run(self, tasks: Sequence[Callable[[], R]], what: str) -> Iterator[R]:
        # A task holds only what to read, so Dask can do it again if its worker dies.
        futures = [self.client.submit(_Task(task), pure=False) for task in tasks][::-1]
        for _ in progress(range(len(tasks)), what):
            yield result_of(futures.pop())
