"""The commands where Python lacks what it lacks on Windows, and on mismatched clusters."""

import io
import ntpath
import os
import signal
import sys
from types import SimpleNamespace

import pytest

from arfflin import ArfflinError
from arfflin.common.cluster import require_same_versions
from arfflin.common.flags import split_words
from arfflin.common.paths import relative_path

POSIX_ONLY = """pread pwrite fork killpg getpgid setsid sysconf getuid geteuid sched_getaffinity
    posix_fadvise fchmod fchown wait4 mkfifo""".split()


@pytest.fixture
def without_posix(monkeypatch, workdir):
    for name in POSIX_ONLY:
        monkeypatch.delattr(os, name, raising=False)
    for name in ("SIGHUP", "SIGKILL", "SIGPIPE", "SIGALRM"):
        monkeypatch.delattr(signal, name, raising=False)


@pytest.mark.slow
@pytest.mark.usefixtures("without_posix")
def test_every_command_runs_without_posix(cli, write):
    write("e.toml", 'datasets = ["datasets/cpu.arff"]\nlearners = ["ZeroR", "IBk"]\nruns = 2\n')
    for line, words in [
        ("run LinearRegression -t datasets/cpu.arff --stream -d m.json", "69.556"),
        ("run Logistic -t datasets/iris.csv", "Kappa"),
        ("predict -l m.json -T datasets/cpu.arff --stream", "predicted"),
        ("filter Standardize -i datasets/iris.csv", "@data"),
        ("convert datasets/iris.csv - --to arff", "@data"),
        ("info datasets/iris.csv", "150"),
        ("experiment e.toml", "IBk"),
        ("analyse e-results.csv", "IBk"),
        ("plugin check ZeroR", "ZeroR"),
        ("learners", "IBk"),
    ]:
        found = cli(line)
        assert (found.status, words in found.out) == (0, True), found.err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"CSV -file results\p.csv", ["CSV", "-file", r"results\p.csv"]),
        (r"-file \\server\share\p.csv", ["-file", r"\\server\share\p.csv"]),
        (r'-file "C:\my results\p.csv"', ["-file", r"C:\my results\p.csv"]),
        (r'-F "Remove -R \"a b\"" x\ y', ["-F", 'Remove -R "a b"', "x y"]),
    ],
)
def test_options_keep_a_paths_backslashes(line, words):
    assert split_words(line) == words


class WindowsPipe(io.BufferedReader):
    """It claims to be seekable, and a seek does nothing."""

    def seekable(self):
        return True

    def seek(self, *_):
        return 0

    def tell(self):
        return 0


def test_a_pipe_that_claims_to_be_seekable_is_read_whole(cli, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"x,y\n1,2\n3,4\n")
    os.close(writing)
    with WindowsPipe(io.FileIO(reading)) as pipe:
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=pipe))
        assert cli("convert - - --to csv").out == "x,y\n1,2\n3,4\n"


def test_a_path_on_another_drive_stays_whole(monkeypatch):
    monkeypatch.setattr(os.path, "relpath", ntpath.relpath)
    assert relative_path(r"C:\data\a.csv", r"C:\work") == r"..\data\a.csv"
    assert relative_path(r"D:\a.csv", r"C:\work").endswith(r"D:\a.csv")


def test_a_worker_of_another_version_is_named():
    def node(**changes):
        return {"packages": {"python": "3.11.7", "distributed": "1", "arfflin": "2"} | changes}

    cluster = {"client": node(), "scheduler": node(python="3.11.9"), "workers": {"w": node()}}
    require_same_versions(cluster)
    with pytest.raises(ArfflinError, match="the worker w has arfflin none, and this machine has 2"):
        require_same_versions(cluster | {"workers": {"w": node(arfflin=None)}})
