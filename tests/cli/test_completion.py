"""What the Tab key offers."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def tab(cli, monkeypatch):
    """Asks as bash's script does, and returns the words, or <file> where bash is to offer files."""

    def press(typed):
        monkeypatch.setenv("_ARFFLIN_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", f"arfflin {typed}")
        monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
        outcome = cli("")
        assert (outcome.status, outcome.err) == (0, "")
        items = [line.split(",") for line in outcome.out.split()]
        return [word if kind == "plain" else f"<{kind}>" for kind, word in items]

    return press


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("exp", ["explore", "experiment"]),
        ("run LinearR", ["LinearRegression", "LinearRegressionClassifier"]),
        ("filter Stand", ["Standardize"]),
        ("select Info", ["InfoGainAttributeEval"]),
        ("searchers R", ["Ranker"]),
        ("plugin ''", ["new", "check"]),
        ("run ZeroR --resampling CrossV", ["CrossValidation"]),
        ("run LinearRegression -t a.arff --rid", ["--ridge"]),
        ("run ZeroR --rid", ["<file>"]),
        ("weka.classifiers.functions.Logistic --rid", ["--ridge"]),
        ("weka.Run Logistic --rid", ["--ridge"]),
        ("learners --pl", ["--plugin"]),
        ("weka.nothing --x", []),
        ("nothing --x", []),
        ("run ZeroR -split-p", ["-split-percentage"]),
        ("info a.csv --ht", ["--html"]),
        ("--v", ["--version"]),
        ("run ZeroR -t ''", ["<file>"]),
    ],
)
def test_what_is_offered(tab, typed, offered):
    assert tab(typed) == offered


def test_a_plugin_on_the_line_is_not_run(tab, write, workdir):
    write("mine.py", "open('ran', 'w').close()")
    assert tab("run --plugin mine.py --strea") == ["--stream"]
    assert not (workdir / "ran").exists()


def test_a_plugin_that_prints_or_fails_does_not_spoil_the_line(tab, write, monkeypatch):
    monkeypatch.setenv("ARFFLIN_PLUGINS", str(write("loud.py", "print('hello'); 1 / 0")))
    assert tab("run Zer") == ["ZeroR"]
    assert tab("run ZeroR --strea") == ["--stream"]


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
            "_arfflin_completion arfflin; echo $COMPREPLY",
        ),
        (
            "zsh",
            'compdef() { }; compadd() { print ${(P)@[-1]} }; eval "$(arfflin completion zsh)";'
            "words=(arfflin run Zer); CURRENT=3; _arfflin_completion",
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
