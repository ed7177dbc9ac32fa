"""A child process that runs jobs, so that a learner that crashes or hangs fails only its job.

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
from arfflin.experiment.worker import Outcome, Worker
from arfflin.registry.sources import ENVIRONMENT_VARIABLE, mount

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Child:
    """The parent's handle on a child process, which starts on demand and again after a crash.

    With `is_remote`, the plugins' files are written to a temporary folder for the child to import.

    Attributes:
        plugins: The code of the plugins that the child needs.
        time_limit: The seconds that one job may take, or None for no limit.
    """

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
        """Return the child process, starting it if it is not running."""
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

    def do(self, identity: str, data: Dataset, job: bytes) -> Outcome:
        """Run a job on `data` in the child, and return the outcome.

        `job` is from `Job.pickled`, since only the child can import a plugin's class. `identity`
        names the dataset, which is sent only when it changes. A crash or a timeout is a failure.
        """
        process, timed_out = self.start(), threading.Event()
        assert process.stdin and process.stdout

        def on_timeout() -> None:
            timed_out.set()
            process.kill()

        timer = threading.Timer(self.time_limit or 0, on_timeout)
        try:
            _send(process.stdin, (None if identity == self._dataset else data, job))
            self._dataset = identity
            pickle.load(process.stdout)  # It is ready, so the clock does not count its start.
            if self.time_limit:
                timer.start()
            outcome: Outcome = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            outcome = Outcome([], _exit_reason(process.wait(), timed_out.is_set(), self.time_limit))
            timed_out.set()
        timer.cancel()
        if timed_out.is_set():
            self._end_process()
        return replace(outcome, failure=self._with_original_paths(outcome.failure))

    def _with_original_paths(self, message: str) -> str:
        """Return `message` with the plugins' temporary folders replaced by the user's own."""
        for package, folder in self._folders.items():
            message = message.replace(folder, self.plugins.folders[package])
        return message

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            with contextlib.suppress(OSError), process:
                process.kill()

    def close(self) -> None:
        """Kill the child for good. Another thread may call this while a job is running."""
        self._is_closed = True
        if process := self._process:
            process.kill()
            process.wait()
        if self._copies:
            self._copies.cleanup()


def _exit_reason(status: int, timed_out: bool, limit: float | None) -> str:
    """Return the failure message for a child that ended with the exit `status`."""
    if timed_out:
        return f"it passed the time limit of {limit:g} s"
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"it crashed its worker ({how})"


def _send(pipe: IO[bytes], message: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """Run in the child: read jobs from stdin and write outcomes to stdout, until killed.

    The pipes carry only what the child's own parent sends, so unpickling it is safe.
    """
    requests_pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a learner prints goes to stderr,
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # and it finds nothing to read.
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests_pipe, requests), daemon=True).start()
    for package, folder in json.loads(sys.argv[1]).items():
        mount(package, Path(folder))
    worker = Worker()
    while True:
        new_data, pickled = requests.get()
        if new_data is not None:
            data = new_data.frozen()
        try:
            with plugin_errors("the worker cannot load the job", passing=()):
                scoring, run, learner = pickle.loads(pickled)
                learner.target_kinds()  # Imports what it needs.
            failure = None
        except ArfflinError as error:
            failure = Outcome([], str(error))
        _send(replies, "ready")
        _send(replies, failure or worker.do(data, scoring, run, learner))


def _listen(pipe: IO[bytes], requests: "queue.SimpleQueue[Any]") -> None:
    """Queue the requests from `pipe`, and exit when it closes, as it does if the parent dies."""
    try:
        while True:
            requests.put(pickle.load(pipe))
    finally:
        os._exit(1)
