"""Closed streams, loops of links and a lost scheduler give one line, and never spoil a result."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support import wait_for

import arfflin
from arfflin.common.cluster import dask_client

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and links")
NOTED = "run LinearRegression -t datasets/cpu.arff --format json"


def shell(line):
    command = ["sh", "-c", f'"$0" -m arfflin {line}', sys.executable]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("redirection", ["2>&-", "2</dev/null", "<&- 2>&-"])
def test_notes_that_nobody_can_read_leave_the_json_whole(workdir, redirection):
    done = shell(f"{NOTED} {redirection}")
    assert done.returncode == 0
    assert json.loads(done.stdout)["notes"]


@pytest.mark.posix
def test_an_error_stays_out_of_stdout(workdir):
    done = shell("run Nothing 2>&-")
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize(
    "line", [f"{NOTED} >&-", ">&-", "--help >&-", "convert datasets/cpu.arff - --to csv >&-"]
)
def test_closed_stdout(workdir, line):
    done = shell(line)
    assert (done.returncode, done.stderr) == (1, "error: cannot write the output: it is closed\n")


@pytest.mark.posix
def test_closed_stdin(workdir):
    done = shell("info - <&-")
    assert done.stderr == "error: standard input: cannot be read: it is closed\n"


@pytest.mark.posix
def test_a_command_that_needs_no_stream_works_without_any(workdir):
    assert shell("convert datasets/cpu.arff cpu.csv <&- >&- 2>&-").returncode == 0
    assert len(arfflin.load("cpu.csv")) == 209


@pytest.mark.posix
@pytest.mark.parametrize("loop", ["d.csv", "r.csv", "r.csv.journal"])
def test_a_loop_of_links_in_an_experiment(cli, write, workdir, loop):
    (workdir / loop).symlink_to(loop)
    write("e.toml", 'datasets = ["d.csv"]\nlearners = ["ZeroR"]\nresults = "r.csv"\n')
    assert f"{loop}: its symbolic links form a loop" in cli("experiment e.toml").error


@pytest.mark.posix
def test_a_loop_among_plugins_disables_nothing_else(cli, workdir):
    (workdir / "mine").mkdir()
    (workdir / "mine" / "loop.py").symlink_to("loop.py")
    outcome = cli("learners --plugin mine")
    assert outcome.status == 0
    assert "loop.py" in outcome.out + outcome.err


@pytest.mark.parametrize(
    "grid", ["0 1 inf", "0 1 nan", "0 1 1e15", "0 inf 3", "-1 1 3 log", "inf,1"]
)
def test_numbers_that_make_no_grid(cli, grid, recwarn):
    outcome = cli(f"run CVParameterSelection -P 'R {grid}' -W LeastSquares -t datasets/cpu.arff")
    assert "Error" not in outcome.error
    assert outcome.status == 2
    assert not recwarn


SLOW = """
import pathlib, time
import arfflin

@arfflin.register
class Slow(arfflin.Learner):
    targets = {"numeric"}

    def fit(self, data):
        pathlib.Path(%r).touch()
        time.sleep(60)
"""


@pytest.mark.slow
def test_a_scheduler_that_is_lost_during_an_experiment(cluster, write, workdir):
    write("slow.py", SLOW % str(workdir / "busy"))
    write("e.toml", 'datasets = ["datasets/cpu.arff"]\nlearners = ["Slow"]\nplugins = ["slow.py"]')
    command = [sys.executable, "-m", "arfflin", "experiment", "e.toml", "--scheduler"]
    with subprocess.Popen(
        [*command, cluster.address], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            wait_for((workdir / "busy").exists)
            cluster.client.close()
            os.killpg(cluster.scheduler.pid, signal.SIGKILL)
            error = process.communicate(timeout=50)[1]
        finally:
            process.kill()
    assert error.startswith(f"error: lost the Dask scheduler at {cluster.address}")
    assert error.count("\n") == 1, error


@pytest.mark.slow
def test_a_scheduler_that_is_lost_between_tasks(cluster, monkeypatch):
    monkeypatch.setattr("arfflin.common.cluster.CONNECT_SECONDS", 3)
    cluster.client.close()
    refusal = pytest.raises(arfflin.ArfflinError, match="lost the Dask scheduler")
    with refusal, dask_client(cluster.address) as client:
        os.killpg(cluster.scheduler.pid, signal.SIGKILL)
        wait_for(lambda: client.status != "running")
        client.submit(abs, -1).result()
