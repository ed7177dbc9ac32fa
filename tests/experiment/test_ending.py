"""A plugin's files, prints and temporary folders are dealt with when a process ends."""

import os
import subprocess
import sys

import pytest
from support import QUANTILE

pytestmark = pytest.mark.slow

ON_IMPORT = """import signal, tempfile, time
LOG = open("log.txt", "a")
FOLDER = tempfile.TemporaryDirectory(dir="scratch")
"""
STUDY = """datasets = ["datasets/cpu.arff"]
learners = ["Quantile"]
plugins = ["quantile.py"]
runs = 1
folds = 2
"""


@pytest.fixture
def command(write, workdir):
    """Runs a command in a new process, with a plugin whose `fit` first runs some code."""

    def run(line, code):
        fit = f"{code}\n        return Constant"
        write("quantile.py", ON_IMPORT + QUANTILE.replace("return Constant", fit))
        (workdir / "scratch").mkdir()
        environment = {k: v for k, v in os.environ.items() if k != "PYTHONUNBUFFERED"}
        words = [sys.executable, "-m", "arfflin", *line.split()]
        return subprocess.run(
            words, env=environment, capture_output=True, text=True, timeout=60, check=False
        )

    return run


def test_a_file_that_was_opened_on_import_is_flushed(command, workdir):
    line = "run Quantile --plugin quantile.py -t datasets/cpu.arff -no-cv"
    assert command(line, "LOG.write('fitted')").returncode == 0
    assert (workdir / "log.txt").read_text() == "fitted"


def test_a_worker_ends_in_the_ordinary_way(command, write, workdir):
    write("e.toml", STUDY)
    done = command("experiment e.toml", "print('fitting'); LOG.write('fitted ')")
    assert (done.returncode, done.stderr.split()) == (0, ["fitting", "fitting"])
    assert (workdir / "log.txt").read_text() == "fitted fitted "
    assert list((workdir / "scratch").iterdir()) == []


def test_a_job_past_its_time_limit_cleans_up(command, write, workdir):
    write("e.toml", STUDY + "time_limit = 1")
    code = "with tempfile.TemporaryDirectory(dir='scratch'): print('fitting'); time.sleep(600)"
    done = command("experiment e.toml", code)
    assert done.stderr.startswith("fitting\n") and "passed the time limit" in done.stderr
    assert list((workdir / "scratch").iterdir()) == []


def test_a_worker_that_will_not_end_is_killed(command, write):
    write("e.toml", STUDY + "time_limit = 1")
    code = "signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)"
    assert "passed the time limit" in command("experiment e.toml", code).stderr
