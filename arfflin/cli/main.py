"""The `arfflin` command: finds the subcommand, and turns every error into one line."""

import gc
import importlib
import logging
import os
import sys
from types import ModuleType
from typing import NoReturn

import click

from arfflin.cli.streams import discard, reopen_closed_streams, tell
from arfflin.common.errors import ArfflinError, UsageError, did_you_mean, log, os_cause
from arfflin.common.version import __version__

COMMANDS = {
    "run": "Fit a learner, test it, and print Weka's report.",
    "learners": "List the learners, or show one's options.",
    "experiment": "Run every learner on every dataset, and say who won.",
    "analyse": "Compare the learners in an experiment's results.",
    "predict": "Apply a saved model to new rows.",
    "filter": "Apply a filter to a file.",
    "filters": "List the filters, or show one's options.",
    "measures": "List the measures.",
    "resamplings": "List the ways to resample, or show one's options.",
    "plugin": "Start a plugin, or check one.",
    "info": "Summarise a data file.",
    "convert": "Convert between ARFF, CSV and Parquet.",
}
"""Each is the function `command` of a module, which is imported only when it is run."""
LISTINGS = ("learners", "filters", "measures", "resamplings")
"""These share the module `listing`. Every other command has a module of its own name."""


class _UnparsedCommand(click.Command):
    """A command whose arguments click leaves alone, as it would drop `--` and split flags."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Store `args` unparsed, and return no leftover arguments."""
        ctx.params["words"] = args
        return []


def _import_command(module: str) -> ModuleType:
    """Import `module` with garbage collection paused, since start-up is most of a small run."""
    # OpenBLAS's idle threads would spin on the other cores for a tenth of a second after each use.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    gc.disable()
    try:
        return importlib.import_module(module)
    finally:
        gc.freeze()
        gc.enable()


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the commands' names, in the order of the help."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        """Return the command `cmd_name`, or raise `UsageError` with a suggestion."""
        if cmd_name not in COMMANDS:
            is_learner = cmd_name.rpartition(".")[2][:1].isupper()
            remedy = f"try `arfflin run {cmd_name}`" if is_learner else "see `arfflin --help`"
            raise UsageError(
                f"there is no command {cmd_name!r}{did_you_mean(cmd_name, COMMANDS, remedy)}"
            )

        def run(words: list[str]) -> None:
            if cmd_name in LISTINGS:
                _import_command("arfflin.cli.listing").command(words, cmd_name)
            else:
                _import_command(f"arfflin.cli.{cmd_name}").command(words)

        return _UnparsedCommand(cmd_name, callback=run, help=COMMANDS[cmd_name])


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "-help", "--help"]})
@click.version_option(__version__, message="arfflin %(version)s")
def cli() -> None:
    """Weka's linear models, flags and reports.

    Start with: arfflin run LinearRegression -t data.arff
    """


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


def _run(words: list[str] | None) -> None:
    try:
        cli.main(words, "arfflin", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())


def main(words: list[str] | None = None) -> None:
    """Run the command line `words`, by default `sys.argv`, and exit non-zero on an error."""
    reopen_closed_streams()
    log.handlers, log.propagate = [_NoteHandler()], False
    try:
        _run(words)
    except click.ClickException as error:
        _fail(f"{error.format_message()} See `arfflin --help`.", 2)
    except ArfflinError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        _fail("out of memory; leave attributes out with --ignore, or use fewer rows", 1)
    except click.Abort:
        _fail("interrupted", 130)
    except OSError as error:
        discard(sys.stdout)
        _fail(f"{error.filename or 'cannot write the output'}: {os_cause(error)}", 1)
