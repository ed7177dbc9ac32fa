"""A child process that does jobs, so that a learner can crash or hang and take nothing with it.

A process pool would not do: it cannot stop one task at a time limit, a crash fails all its tasks,
and a Dask worker may not start one.
"""

import contextlib
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from arfflin.common.errors import ArfflinError
from arfflin.common.plugin_errors import plugin_errors
from arfflin.data.dataset import Dataset
from arfflin.experiment.code import PluginCode
from arfflin.experiment.scoring import Protocol
from arfflin.experiment.worker import Outcome, Worker
from arfflin.registry.sources import ENVIRONMENT_VARIABLE, mount

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Child:
    """The parent's end. The process is started when needed, and again after it has died."""

    def __init__(
        self, plugins: PluginCode, time_limit: float | None, is_remote: bool = False
    ) -> None:
        self.plugins, self.time_limit = plugins, time_limit
        self._process: subprocess.Popen[bytes] | None = None
        self._dataset = ""
        self._is_closed = False
        self._folders, self._copies = plugins.folders, None
        if is_remote:
            self._copies = tempfile.TemporaryDirectory(
                prefix="arfflin-", ignore_cleanup_errors=True
            )
            root = Path(self._copies.name)
            self._folders = {package: str(root / package) for package in plugins.folders}
            for name, content in plugins.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)

    def start(self) -> subprocess.Popen[bytes]:
        if self._is_closed:
            raise ArfflinError("the experiment was stopped")
        if self._process is None:
            paths = os.pathsep.join([path or str(Path.cwd()) for path in sys.path])
            self._dataset = ""
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-B",
                    "-c",
                    f"import {__name__} as child; child.serve()",
                    json.dumps(self._folders),
                ],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": paths, ENVIRONMENT_VARIABLE: ""},
                start_new_session=True,  # Ctrl-C is for the parent, which then stops the child.
            )
        return self._process

    def do(
        self, identity: str, data: Dataset, protocol: Protocol, run: int, learner: bytes
    ) -> Outcome:
        """`learner` is pickled, since only the child can import a plugin's class."""
        process, is_late = self.start(), threading.Event()
        assert process.stdin and process.stdout

        def end_late() -> None:
            is_late.set()
            process.kill()

        timer = threading.Timer(self.time_limit or 0, end_late)
        try:
            _send(
                process.stdin, (None if identity == self._dataset else data, protocol, run, learner)
            )
            self._dataset = identity
            pickle.load(process.stdout)  # It is ready, so the clock does not count its start.
            if self.time_limit:
                timer.start()
            outcome: Outcome = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            outcome = Outcome(
                [], _cause_of_death(process.wait(), is_late.is_set(), self.time_limit)
            )
            is_late.set()
        timer.cancel()
        if is_late.is_set():
            self._end_process()
        return replace(outcome, failure=self._with_own_paths(outcome.failure))

    def _with_own_paths(self, message: str) -> str:
        for package, folder in self._folders.items():
            message = message.replace(folder, self.plugins.folders[package])
        return message

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(OSError), process:
                process.kill()

    def close(self) -> None:
        """May be called from another thread, while a job is under way."""
        self._is_closed = True
        if process := self._process:
            process.kill()
            process.wait()
        if self._copies:
            self._copies.cleanup()


def _cause_of_death(status: int, is_late: bool, limit: float | None) -> str:
    if is_late:
        return f"it passed the time limit of {limit:g} s"
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"it crashed its worker ({how})"


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The child's end. The pipes carry only what its own parent sends."""
    requests_pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a learner prints goes to stderr,
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # and it finds nothing to read.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests_pipe, requests), daemon=True).start()
    for package, folder in json.loads(sys.argv[1]).items():
        mount(package, Path(folder))
    worker = Worker()
    while True:
        new_data, protocol, run, pickled = requests.get()
        if new_data is not None:
            data = new_data.frozen()
        try:
            with plugin_errors("the worker cannot load the learner", passing=()):
                learner = pickle.loads(pickled)
                learner.target_kinds()  # Imports what it needs.
            problem = None
        except ArfflinError as error:
            problem = Outcome([], str(error))
        _send(replies, "ready")
        _send(replies, problem or worker.do(data, protocol, run, learner))


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[Any]") -> None:
    """When the parent is gone, even by a kill, the pipe closes and the child ends too."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(1)
