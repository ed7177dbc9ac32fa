"""What the Tab key offers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("exp", ["experiment"]),
        ("run LinearR", ["LinearRegression", "LinearRegressionClassifier"]),
        ("filter Stand", ["Standardize"]),
        ("select Info", ["InfoGainAttributeEval"]),
        ("searchers R", ["Ranker"]),
        ("plugin ''", ["new", "check"]),
        ("run ZeroR --resampling CrossV", ["CrossValidation"]),
        ("run LinearRegression -t a.arff --rid", ["--ridge"]),
        ("run ZeroR --rid", []),
        ("run ZeroR -split-p", ["-split-percentage"]),
        ("info a.csv --ht", ["--html"]),
        ("--v", ["--version"]),
        ("run ZeroR -t ''", []),
    ],
)
def test_what_is_offered(cli, typed, offered):
    assert cli(f"completion --for {typed}").out.split() == offered


def test_a_plugin_on_the_line_is_not_run(cli, write, workdir):
    write("mine.py", "open('ran', 'w').close()")
    assert cli("completion --for run --plugin mine.py --strea").out == "--stream\n"
    assert not (workdir / "ran").exists()


def test_an_unknown_shell_is_refused(cli):
    assert "bash, zsh or fish" in cli("completion csh").error


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            'eval "$(arfflin completion bash)"; COMP_WORDS=(arfflin run Zer); COMP_CWORD=2;'
            "_arfflin; echo $COMPREPLY",
        ),
        (
            "zsh",
            'compdef() { }; compadd() { print ${(P)2} }; eval "$(arfflin completion zsh)";'
            "words=(arfflin run Zer); CURRENT=3; _arfflin",
        ),
        ("fish", "arfflin completion fish | source; complete -C 'arfflin run Zer'"),
    ],
)
def test_the_script_works_in_its_shell(shell, script):
    if shutil.which(shell) is None:
        pytest.skip(f"{shell} is not installed")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output([shell, "-c", script], env=os.environ | {"PATH": path})
    assert printed.split() == [b"ZeroR"]
