"""Where pieces are worked on: this machine's threads, or a cluster's workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from arfflin.common.cluster import result_of
from arfflin.common.parallel import thread_map
from arfflin.common.progress import progress

R = TypeVar("R")


class Executor(Protocol):
    """Something that runs tasks, which are functions without arguments."""

    def run(self, tasks: Sequence[Callable[[], R]], what: str) -> Iterator[R]:
        """Yield each task's result, in order. `what` names the work on a progress bar."""


class LocalExecutor:
    """An executor that runs tasks in this machine's threads."""

    def run(self, tasks: Sequence[Callable[[], R]], what: str) -> Iterator[R]:
        """Yield each task's result, in order; see `Executor`."""
        return iter(progress(thread_map(lambda task: task(), tasks), what, len(tasks)))


@dataclass(frozen=True)
class _Task:
    """A wrapper that keeps Dask from taking a partial function apart to inspect its arguments."""

    call: Callable[[], Any]

    def __call__(self) -> Any:
        from threadpoolctl import threadpool_limits

        with threadpool_limits(1):
            return self.call()


@dataclass(frozen=True)
class ClusterExecutor:
    """An executor that runs tasks on the workers of a Dask client."""

    client: Any

    def run(self, tasks: Sequence[Callable[[], R]], what: str) -> Iterator[R]:
        """Yield each task's result, in order; see `Executor`."""
        # A task holds only what to read, so Dask can do it again if its worker dies.
        futures = [self.client.submit(_Task(task), pure=False) for task in tasks][::-1]
        for _ in progress(range(len(tasks)), what):
            yield result_of(futures.pop())
