"""Where a command may write, and what reaches a log or a terminal."""

import contextlib
import os
import signal
import subprocess
import sys

import pytest

import arfflin
from arfflin.common import paths
from arfflin.common.files import write_text

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these need /proc and a terminal")

TABLE = "x,y\n1,2\n2,5\n3,7\n"
FIT = "run ZeroR -t d.csv"


def arfflin_process(line, **streams):
    program = "from arfflin.cli.main import main; main()"
    return subprocess.run([sys.executable, "-c", program, *line.split()], check=False, **streams)


@pytest.mark.posix
@pytest.mark.parametrize("name", ["/dev/fd/{}", "/proc/self/fd/{}", "link"])
def test_an_open_descriptor_is_appended_to(name, cli, write, workdir):
    write("d.csv", TABLE)
    log = write("log", "earlier\n")
    with log.open("ab") as file:
        (workdir / "link").symlink_to(f"/dev/fd/{file.fileno()}")
        assert cli(f"convert d.csv {name.format(file.fileno())} --to csv").status == 0
    assert log.read_text() == "earlier\n" + TABLE


@pytest.mark.posix
def test_a_model_and_its_report_are_both_appended_to_standard_output(write):
    write("d.csv", TABLE)
    log = write("log", "earlier\n")
    with log.open("ab") as file:
        arfflin_process(f"{FIT} -d /dev/stdout", stdout=file)
    text = log.read_text()
    assert text.startswith("earlier\n{")
    assert text.index("arfflin model") < text.index("Mean absolute error")


@pytest.mark.posix
def test_the_file_behind_standard_input_is_not_replaced(write):
    path = write("d.csv", TABLE)
    with path.open("rb") as file:
        done = arfflin_process("convert - d.csv --ignore x", stdin=file, capture_output=True)
    assert b"also an input" in done.stderr
    assert path.read_text() == TABLE


def test_a_hard_link_to_an_input_is_an_input(cli, write, workdir):
    (workdir / "same.csv").hardlink_to(write("d.csv", TABLE))
    assert "also an input" in cli("convert d.csv same.csv").error


def test_new_names_that_differ_in_case_clash_only_where_the_disk_ignores_it(
    cli, write, monkeypatch
):
    write("d.csv", TABLE)
    assert cli(f"{FIT} -d a.out -classifications 'CSV -file A.out'").status == 0
    monkeypatch.setattr(paths, "ignores_case", lambda _: True)
    assert "also given to" in cli(f"{FIT} -d b.out -classifications 'CSV -file B.out'").error


@pytest.mark.posix
def test_a_read_only_file_is_kept(cli, write):
    write("d.csv", TABLE)
    kept = write("kept.csv", "precious")
    kept.chmod(0o444)
    assert "read-only" in cli("convert d.csv kept.csv").error
    with pytest.raises(arfflin.ArfflinError, match="read-only"):
        arfflin.save(arfflin.load("d.csv"), kept)
    assert kept.read_text() == "precious"


@pytest.mark.posix
def test_a_loop_of_links_is_one_line(cli, write, workdir):
    write("d.csv", TABLE)
    (workdir / "loop.csv").symlink_to("loop.csv")
    assert "cannot write loop.csv" in cli("convert d.csv loop.csv").error


def test_the_content_is_synced_before_it_takes_its_name(tmp_path, monkeypatch):
    path, seen = tmp_path / "out", []
    monkeypatch.setattr(os, "fsync", lambda fd: seen.append((os.fstat(fd).st_size, path.exists())))
    write_text(path, "12345")
    assert seen[0] == (5, False)


@pytest.mark.posix
def test_sigterm_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "out").write_text("old")
    program = (
        "import signal, sys; from arfflin.common.files import atomic_write\n"
        "with atomic_write(sys.argv[1]): signal.raise_signal(signal.SIGTERM)"
    )
    done = subprocess.run([sys.executable, "-c", program, path], check=False)
    assert done.returncode == -signal.SIGTERM
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


@pytest.mark.parametrize(
    "line",
    [
        *(f"{FIT} {flag} ''" for flag in ("-d", "-T", "--scheduler", "--html", "--plots")),
        f"{FIT} --plugin=",
        f"{FIT} -classifications 'CSV -file \"\"'",
        "predict -l '' -T d.csv",
        "filter Normalize -i d.csv -o ''",
        "convert d.csv '' --to csv",
        "experiment e.toml --scheduler ' '",
        "plugin check ''",
    ],
)
def test_an_empty_path_or_address_is_an_error(line, cli, write):
    write("d.csv", TABLE)
    assert "is empty" in cli(line).error


def test_an_empty_path_or_address_is_an_error_in_python(write):
    path = write("d.csv", TABLE)
    with pytest.raises(arfflin.UsageError, match="is empty"):
        arfflin.load("")
    with pytest.raises(arfflin.UsageError, match="is empty"):
        arfflin.evaluate("ZeroR", arfflin.load(path)).model.save("")
    with pytest.raises(arfflin.UsageError, match="is empty"), arfflin.stream(path, scheduler=""):
        pass


@pytest.mark.posix
@pytest.mark.parametrize(
    "line", ["convert d.csv {} --to csv", "filter Normalize -i d.csv -o {} --to arff"]
)
def test_control_characters_are_spelt_out_on_a_terminal_alone(line, cli, write):
    write("d.csv", "x,y\n1,a\x1b[2J\u202eb\n2,c\n")
    screen, terminal = os.openpty()
    with contextlib.ExitStack() as stack:
        for number in (screen, terminal):
            stack.callback(os.close, number)
        assert cli(line.format(f"/dev/fd/{terminal}")).status == 0
        shown = ""
        while ",c" not in shown:
            shown += os.read(screen, 4096).decode()
    assert "[2J\\u202eb" in shown
    assert "\x1b" not in shown
    assert "[2J\u202eb" in cli(line.format("-")).out
