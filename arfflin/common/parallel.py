"""Using all cores for work that numpy or Arrow does outside Python's lock."""

import itertools
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar, copy_context
from typing import TypeVar

A = TypeVar("A")
R = TypeVar("R")

MAX_THREADS = 8
"""Each thread holds a block of rows, and beyond this the memory's speed is the limit."""
_is_in_thread = ContextVar("is_in_thread", default=False)
_BLAS_SETTINGS = ("OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS")
THREADED_BLAS_WORK = 1e9
"""The multiplications from which one factorisation gains from OpenBLAS's threads."""
_is_blas_held = False


def available_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def hold_blas_threads() -> None:
    """Make OpenBLAS start with one thread, unless the user has chosen. numpy must load later.

    Its threads wait for each other by spinning. On a busy machine each small product then costs a
    whole turn of the scheduler, and a fit takes ten times as long.
    """
    global _is_blas_held
    if not any(map(os.environ.get, _BLAS_SETTINGS)):
        os.environ["OPENBLAS_NUM_THREADS"], _is_blas_held = "1", True


def release_blas_threads(rows: int, columns: int) -> None:
    """Undo any `hold_blas_threads` if a matrix of this shape is large enough for threads to pay.

    The shape decides and the machine's load does not, as the number of threads changes last digits.
    """
    global _is_blas_held
    is_large = rows * columns * min(rows, columns) >= THREADED_BLAS_WORK
    if _is_blas_held and is_large and not _is_in_thread.get():
        from threadpoolctl import ThreadpoolController

        _is_blas_held = False
        del os.environ["OPENBLAS_NUM_THREADS"]  # scipy has an OpenBLAS too, and may load it later.
        ThreadpoolController().select(internal_api="openblas").limit(limits=available_cores())


def thread_map(work: Callable[[A], R], items: Iterable[A]) -> Iterator[R]:
    """Yield `work(item)` for each item in order, with a few items in threads at a time."""
    remaining = iter(items)
    first = list(itertools.islice(remaining, 2))
    threads = 1 if os.environ.get("OMP_NUM_THREADS") == "1" else min(available_cores(), MAX_THREADS)
    if len(first) < 2 or threads == 1 or _is_in_thread.get():
        yield from map(work, itertools.chain(first, remaining))
        return
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import threadpool_limits

    def run(item: A) -> R:
        _is_in_thread.set(True)  # All cores are busy, so work inside this one takes no more.
        return work(item)

    pool = ThreadPoolExecutor(threads)
    try:
        # The linear algebra library's own threads would only get in the way of ours.
        with threadpool_limits(1):
            pending = deque(pool.submit(copy_context().run, run, first.pop(0)) for _ in range(2))
            for item in remaining:
                pending.append(pool.submit(copy_context().run, run, item))
                if len(pending) > threads + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # An error or Ctrl-C is not to wait.
