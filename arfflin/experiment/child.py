"""A child process that runs jobs, so that a learner that crashes or hangs fails only its job.

A process pool would not do: it cannot stop one task at a time limit, a crash fails all its tasks,
and a Dask worker may not start one.
"""

import contextlib
import faulthandler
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

GRACE_SECONDS = 5.0
"""How long a child that was asked to end may take to do so, before it is killed."""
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
                    "-u",  # What a learner printed is not lost if it then crashes.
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
            _end(process)

        timer = threading.Timer(self.time_limit or 0, on_timeout)
        try:
            _send(process.stdin, (None if identity == self._dataset else data, job))
            self._dataset = identity
            pickle.load(process.stdout)  # It is ready, so the clock does not count its start.
            if self.time_limit:
                timer.start()
            outcome: Outcome = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):  # Or its pipe is closed.
            _end(process)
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
                _end(process)

    def close(self) -> None:
        """End the child for good. Another thread may call this while a job is running."""
        self._is_closed = True
        if process := self._process:
            _end(process)
        if self._copies:
            self._copies.cleanup()


def _end(process: subprocess.Popen[bytes]) -> None:
    """Ask a child to end, by closing its input, and kill it if it does not."""
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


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
    """Run in the child: read jobs from stdin and write outcomes to stdout, until stdin closes.

    The pipes carry only what the child's own parent sends, so unpickling it is safe.
    """
    requests_pipe, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a learner prints goes to stderr,
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # and it finds nothing to read.
    for package, folder in json.loads(sys.argv[1]).items():
        mount(package, Path(folder))
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits none.
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError), replies:
        threading.Thread(target=_listen, args=(requests_pipe, requests)).start()
        _do_jobs(requests, replies)


def _do_jobs(requests: "queue.SimpleQueue[Any]", replies: IO[bytes]) -> None:
    """Answer each request, up to a None."""
    worker = Worker()
    for new_data, pickled in iter(requests.get, None):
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
    """Queue the requests from `pipe`. When it closes, as it does if the parent dies, end the child.

    The main thread is interrupted as by Ctrl-C, so that a job's `finally` clauses and Python's
    ordinary exit clean up.
    """
    try:
        with pipe, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                requests.put(pickle.load(pipe))
    finally:
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGINT)
        else:  # Only a signal to the thread itself wakes it from a sleep.
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        requests.put(None)  # The job may swallow the interrupt, and on Windows a wait does.
        # There may be no parent left to kill it. A thread that waited here would keep the plugins'
        # objects alive at exit, and so their files unflushed.
        nowhere = os.open(os.devnull, os.O_WRONLY)
        faulthandler.dump_traceback_later(GRACE_SECONDS, file=nowhere, exit=True)
