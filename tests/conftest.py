import contextlib
import logging
import os
import re
import shlex
import signal
import subprocess
import sys
from dataclasses import dataclass
from json import loads
from types import SimpleNamespace

import distributed
import pytest
from hypothesis import HealthCheck, settings
from support import ROOT, link_folder, wait_for

from arfflin.cli.listing import KINDS
from arfflin.cli.main import main
from arfflin.common.flags import split_words
from arfflin.registry.sources import sources

REGISTRIES = [kind.registry for kind in KINDS.values()]
# A Windows shell keeps the backslashes of a path.
split_line = shlex.split if os.name == "posix" else split_words

# It goes before any fixture or child process can see it.
os.environ.pop("ARFFLIN_AS_WEKA", None)

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


def pytest_runtest_setup(item):
    if os.name != "posix" and (item.get_closest_marker("posix") or "cluster" in item.fixturenames):
        pytest.skip("it needs POSIX")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return loads(self.out, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))

    @property
    def error(self):
        """The one line of a refusal."""
        *notes, last = self.err.splitlines()
        assert self.status != 0
        assert self.out == ""
        assert all(line.startswith("note: ") for line in notes)
        assert last.startswith("error: ")
        return last


@pytest.fixture
def cli(capfd, workdir):
    """Runs a command line in this process, in `workdir`."""

    def run(line):
        capfd.readouterr()
        try:
            main(split_line(line))
            status = 0
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty current folder, from which datasets/ and plugins/ can be reached."""
    for name in ("datasets", "plugins"):
        link_folder(tmp_path / name, ROOT / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(workdir):
    def written(name, content, encoding="utf-8"):
        path = workdir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return written


@pytest.fixture(autouse=True)
def _fresh_logger():
    """The command line redirects notes; `caplog` must see them in the next test."""
    yield
    log = logging.getLogger("arfflin")
    log.handlers, log.propagate = [], True


@pytest.fixture(autouse=True)
def _fresh_registry(monkeypatch):
    """Plugins that one test registers are gone in the next."""
    monkeypatch.delenv("ARFFLIN_PLUGINS", raising=False)
    for registry in REGISTRIES:
        registry.everything()
        monkeypatch.setattr(registry, "_registered", dict(registry._registered))
    monkeypatch.setattr(sources, "_files", {})
    monkeypatch.setattr(sources, "_environment", "")


@pytest.fixture
def cluster(tmp_path_factory):
    """A real Dask scheduler and two workers on loopback, each in an empty folder of its own.

    One worker has DOOMED in its environment and the other SPARED, so a test can tell them apart.
    """
    processes = []

    def start(*words, **environment):
        flags = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        processes.append(
            subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *flags],
                cwd=tmp_path_factory.mktemp("node"),
                env=os.environ | environment,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        )
        return processes[-1]

    record = tmp_path_factory.mktemp("cluster") / "scheduler.json"
    try:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", str(record))
        address = wait_for(
            lambda: record.exists() and re.search(r'"(tcp://[^"]+)"', record.read_text())
        )[1]
        doomed, _ = (
            start("worker", address, "--nthreads", "1", **{role: "1"})
            for role in ("DOOMED", "SPARED")
        )
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield SimpleNamespace(
                address=address, scheduler=scheduler, doomed=doomed, client=client
            )
    finally:
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
