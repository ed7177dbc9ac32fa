import logging
import shlex
from dataclasses import dataclass
from json import loads

import pytest
from hypothesis import HealthCheck, settings
from support import ROOT

from arfflin.cli.main import main
from arfflin.plugin.learner import Learner
from arfflin.plugin.sources import sources

REGISTRIES = [Learner.registry]

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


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
            main(shlex.split(line))
            status = 0
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def workdir(tmp_path, monkeypatch):
    """An empty current folder, from which datasets/ and plugins/ can be reached."""
    for name in ("datasets", "plugins"):
        (tmp_path / name).symlink_to(ROOT / name)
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
