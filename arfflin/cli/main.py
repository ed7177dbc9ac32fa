"""The `arfflin` command: finds the subcommand, and turns every error into one line."""

import gc
import importlib
import logging
import os
import sys
from types import ModuleType
from typing import NoReturn

from arfflin.cli.streams import HELP_FLAGS, HelpShown, discard, reopen_closed_streams, tell
from arfflin.cli.weka import advice_on, front_of, without_java
from arfflin.common.errors import ArfflinError, UsageError, did_you_mean, log, os_cause
from arfflin.common.input_files import guarding_files
from arfflin.common.version import __version__
from arfflin.registry.weka_classes import classes_called

COMMANDS = {
    "run": "Fit a learner, test it, and print Weka's report.",
    "learners": "List the learners, or show one's options.",
    "experiment": "Run every learner on every dataset, and say who won.",
    "analyse": "Compare the learners in an experiment's results.",
    "predict": "Apply a saved model to new rows.",
    "filter": "Apply a filter to a file.",
    "filters": "List the filters, or show one's options.",
    "select": "Rank attributes, or choose a subset of them.",
    "evaluators": "List the evaluators of attributes, or show one's options.",
    "searchers": "List the searches among attributes, or show one's options.",
    "measures": "List the measures.",
    "resamplings": "List the ways to resample, or show one's options.",
    "plugin": "Start a plugin, or check one.",
    "info": "Summarise a data file.",
    "convert": "Convert between ARFF, CSV and Parquet.",
    "completion": "Make the Tab key complete commands, names and flags.",
}
"""Each is the function `command` of a module, which is imported only when it is run."""
LISTINGS = ("learners", "filters", "evaluators", "searchers", "measures", "resamplings")
"""These share the module `listing`. Every other command has a module of its own name."""


HELP = """Usage: arfflin [OPTIONS] COMMAND [ARGS]...

  Weka's linear models, flags and reports.

  Start with: arfflin run LinearRegression -t data.arff

  A class of Weka's is a command too, with arfflin in place of java -cp weka.jar:
  arfflin weka.classifiers.rules.OneR -t data.arff

Options:
  --version          Show the version and exit.
  -h, -help, --help  Show this message and exit.

Commands:
""" + "\n".join(f"  {name:<11}  {about}" for name, about in COMMANDS.items())


def _import_command(module: str) -> ModuleType:
    """Import `module` with garbage collection paused, since start-up is most of a small run."""
    # OpenBLAS's idle threads would spin on the other cores for a tenth of a second after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.enable()


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Print `record` on stderr as a note of one line."""
        tell(f"note: {_one_line(record.getMessage())}")


def _one_line(message: str) -> str:
    from arfflin.common.text import (
        escape_controls,  # It imports numpy, which `--help` does not need.
    )

    return escape_controls(message).replace("\n", "\\n")


def _fail(message: str, status: int) -> NoReturn:
    tell(f"error: {_one_line(message)}")
    sys.exit(status)


def _unknown(word: str) -> UsageError:
    if word.startswith("-"):
        remedy = did_you_mean(word, ["--help", "--version"], "see `arfflin --help`")
        return UsageError(f"there is no option {word}{remedy}")
    if advice := advice_on(word):
        return UsageError(advice)
    is_learner = word.rpartition(".")[2][:1].isupper()
    remedy = f"try `arfflin run {word}`" if is_learner else "see `arfflin --help`"
    remedy = did_you_mean(word, [] if classes_called(word) else COMMANDS, remedy)
    return UsageError(f"there is no command {word!r}{remedy}")


def _run(words: list[str]) -> None:
    name, *rest = without_java(words[words[:1] == ["--"] :]) or ["--help"]
    if name in HELP_FLAGS:
        print(HELP, flush=True)
    elif name == "--version":
        print(f"arfflin {__version__}", flush=True)
    elif name in LISTINGS:
        _import_command("arfflin.cli.listing").command(rest, name)
    elif name in COMMANDS:
        _import_command(f"arfflin.cli.{name}").command(rest)
    elif front := front_of([name, *rest]):
        getattr(_import_command(f"arfflin.cli.{front.module}"), front.function)(front.words)
    else:
        raise _unknown(name)


def main(words: list[str] | None = None) -> None:
    """Run the command line `words`, by default `sys.argv`, and exit non-zero on an error."""
    reopen_closed_streams()
    log.handlers, log.propagate = [_NoteHandler()], False
    try:
        with guarding_files():
            _run(sys.argv[1:] if words is None else words)
    except HelpShown:
        pass
    except ArfflinError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        _fail("out of memory; leave attributes out with --ignore, or use fewer rows", 1)
    except BrokenPipeError:  # A reader such as `head` has all that it wants.
        discard(sys.stdout)
        sys.exit(1)
    except (KeyboardInterrupt, EOFError):
        tell("")  # The terminal has echoed ^C on the current line.
        _fail("interrupted", 130)
    except OSError as error:
        discard(sys.stdout)
        _fail(f"{error.filename or 'cannot write the output'}: {os_cause(error)}", 1)
