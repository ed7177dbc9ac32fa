"""Another process, which does the Explorer's work so that Stop can end it at any moment.

It keeps nothing that a file does not have, so a new one can take its place.
"""

import asyncio
import contextlib
import importlib
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from arfflin.common.errors import ArfflinError, log, os_cause

PROGRESS_SECONDS = 0.15


@dataclass
class Job:
    """Some work, as the page shows it.

    Attributes:
        title: What it does.
        progress: The label of its current loop, the items that are done, and their total.
        notes: What it has told the user so far.
    """

    title: str
    progress: tuple[str, int, int | None] = "", 0, None
    notes: list[str] = field(default_factory=list)
    is_stopped: bool = False


class Worker:
    """Runs one task at a time, in the order in which they come.

    Attributes:
        jobs: The job that is running, and then those that wait.
        on_change: It is called whenever those or their progress change.
    """

    def __init__(self, plugins: Sequence[str]) -> None:
        self.jobs: list[Job] = []
        self.on_change: Callable[[], None] = lambda: None
        self._plugins, self._turn = plugins, asyncio.Lock()
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_work, args=(theirs, self._plugins), daemon=True)
        self._process.start()
        theirs.close()

    def close(self) -> None:
        """End the process, and any that it has started."""
        if hasattr(os, "killpg") and self._process.pid:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.join()

    def stop(self) -> None:
        """End the job that is running, and drop those that wait."""
        for job in self.jobs:
            job.is_stopped = True
        if self._turn.locked():
            self.close()

    async def run(self, job: Job, task: Callable[..., Any], *arguments: Any) -> Any:
        """Return `task(*arguments)` from the process, or raise its error as an `ArfflinError`."""
        self.jobs.append(job)
        self.on_change()
        try:
            async with self._turn:
                if not job.is_stopped:
                    return await self._answer(job, (task, arguments))
        except (EOFError, OSError):
            if not job.is_stopped:
                cause = "the work ended unexpectedly"
                raise ArfflinError(f"{cause}; it ran out of memory, or a plugin crashed") from None
        finally:
            self.jobs = [each for each in self.jobs if each is not job]
            self.on_change()
        raise ArfflinError("you stopped the work")

    async def _answer(self, job: Job, request: Any) -> Any:
        if not self._process.is_alive():
            self._start()
        self._pipe.send(request)
        while True:
            try:
                kind, value = await asyncio.to_thread(self._pipe.recv)
            except (EOFError, OSError):
                self.close()
                self._start()  # It is warm by the next click.
                raise
            if kind == "error":
                raise ArfflinError(value)
            if kind == "value":
                return value
            if kind == "note":
                job.notes.append(value)
            else:
                job.progress = value
                self.on_change()


class _Messenger(logging.Handler):
    """Sends the server notes, progress and results, from any thread."""

    def __init__(self, pipe: Any) -> None:
        super().__init__()
        self._pipe, self._sending, self._last = pipe, threading.Lock(), ("", 0.0)

    def send(self, kind: str, value: Any) -> None:
        with self._sending:
            self._pipe.send((kind, value))

    def emit(self, record: logging.LogRecord) -> None:
        self.send("note", getattr(record, "with_flags", record.getMessage()))

    def progress(self, what: str, done: int, total: int | None) -> None:
        label, sent = self._last
        if what != label or not done or time.monotonic() - sent > PROGRESS_SECONDS:
            self._last = what, time.monotonic()
            self.send("progress", (what, done, total))


def _work(pipe: Any, plugins: Sequence[str]) -> None:
    """Answer each request from `pipe`, until the server ends."""
    from arfflin.common.progress import listener

    if hasattr(os, "setsid"):
        os.setsid()  # Stop then reaches an experiment's processes too, and Ctrl-C does not.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_server, daemon=True).start()
    messenger = _Messenger(pipe)
    log.handlers, log.propagate = [messenger], False
    listener.set(messenger.progress)
    importlib.import_module("arfflin.explorer.tasks").warm_up(plugins, pipe.poll)
    while True:
        try:
            task, arguments = pipe.recv()
        except EOFError:
            return
        try:
            messenger.send("value", task(*arguments))
        except (Exception, SystemExit) as error:
            messenger.send("error", message_of(error))


def message_of(error: BaseException) -> str:
    """Return the one line that the user reads of `error`."""
    if isinstance(error, MemoryError):
        return "out of memory; remove attributes, or use fewer rows"
    if isinstance(error, OSError):
        return f"{error.filename or 'a file'}: {os_cause(error)}"
    if isinstance(error, ArfflinError):
        return str(error)
    logging.getLogger("explorer").error("arfflin has a fault:", exc_info=error)
    return f"arfflin has a fault, which its terminal shows: {type(error).__name__}: {error}"


def _end_with_server() -> None:
    server = multiprocessing.parent_process()
    assert server is not None
    server.join()
    os._exit(0)
