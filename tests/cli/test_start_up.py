"""What happens before a command works: finding it, and importing little."""

import builtins
import os
import subprocess
import sys

import pytest

from arfflin import __version__
from arfflin.cli.main import COMMANDS

HEAVY = {
    "arfflin.formula.terms",
    "arfflin.learners.rules.zero_r",
    "arfflin.report.predictions",
    "matplotlib",
    "pandas",
    "pyarrow",
    "scipy",
    "sklearn",
    "threadpoolctl",
    "tomllib",
}
SCRIPT = """
import sys
from arfflin.cli.main import main
main(sys.argv[1:])
print(*sys.modules)
"""


def loaded_by(line):
    command = [sys.executable, "-c", SCRIPT, *line.split()]
    return set(subprocess.check_output(command, text=True).splitlines()[-1].split())


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "run LinearRegression -t datasets/cpu.arff",
        "run LeastSquares -t small.csv -c y --diagnostics -d model.json",
        "run Logistic -t small.csv",
        "info small.csv",
    ],
)
def test_a_small_run_imports_no_heavy_library_and_no_other_learner(write, line):
    write(
        "small.csv", "x,y,c\n" + "".join(f"{n % 7}.5,{n % 11},{'ab'[n % 2]}\n" for n in range(99))
    )
    loaded = loaded_by(line)
    assert "numpy" in loaded
    assert not loaded & HEAVY


@pytest.mark.parametrize("line", ["", "--help", "-h"])
def test_the_help_lists_the_commands_without_numpy(cli, line):
    assert all(about in cli(line).out for about in COMMANDS.values())
    assert "numpy" not in loaded_by(line)


def test_a_star_import_gives_the_public_names_and_hides_nothing():
    names = {"__version__": "mine"}
    exec("from arfflin import *", names)
    assert {"load", "evaluate", "Learner"} <= names.keys()
    assert not names.keys() & vars(builtins).keys()
    assert names["__version__"] == "mine"


@pytest.mark.parametrize("line", ["-verbose", "-hello", "--version=1", "--help --hepl"])
def test_an_unknown_flag_is_named_whole(cli, line):
    outcome = cli(line)
    assert outcome.status == 2
    assert outcome.error.startswith(f"error: there is no option {line.split()[-1]};")


def test_the_version(cli):
    assert cli("--version").out == f"arfflin {__version__}\n"


THREADS_SCRIPT = """
from arfflin.cli.main import main
from arfflin.common import parallel
parallel.THREADED_BLAS_WORK, parallel.available_cores = 1000, lambda: 3
main()
import gc, threadpoolctl
blas = threadpoolctl.ThreadpoolController().select(internal_api="openblas").info()
print(gc.get_freeze_count() > 10_000, *{library["num_threads"] for library in blas})
"""


def state_after(line, **settings):
    """Return whether a command left its objects frozen, and OpenBLAS's threads if it is in use."""
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", THREADS_SCRIPT, *line.split()]
    output = subprocess.check_output(command, text=True, env=environment | settings)
    is_frozen, *threads = output.splitlines()[-1].split()
    return is_frozen == "True", threads


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rows", "flags", "settings", "expected"),
    [
        (50, "", {}, "1"),
        (200, "", {}, "3"),
        (50, "--formula y~a*b+I(a^2)+I(b^2)", {}, "3"),
        (200, "", {"OMP_NUM_THREADS": "1"}, "1"),
        (200, "", {"OPENBLAS_NUM_THREADS": "1"}, "1"),
    ],
)
def test_only_large_data_gets_blas_threads_and_the_user_decides(
    write, rows, flags, settings, expected
):
    write("d.csv", "a,b,y\n" + "".join(f"{n % 7}.5,{n % 5}.5,{n % 11}.5\n" for n in range(rows)))
    _, threads = state_after(f"run LeastSquares -t d.csv -no-cv {flags}", **settings)
    if not threads:
        pytest.skip("numpy uses another library than OpenBLAS")
    assert threads == [expected]


@pytest.mark.slow
def test_the_last_collection_is_skipped_only_without_plugins(write):
    write("log.py", "LOG = open('log.txt', 'w')")
    line = "run ZeroR -t datasets/cpu.arff"
    assert state_after(line)[0]
    assert not state_after(f"{line} --plugin log.py")[0]
