"""The `arfflin` command: finds the subcommand, and turns every error into one line."""

import logging
import os
import sys
from typing import TYPE_CHECKING, NoReturn

import click

from arfflin.cli.process import import_command, skip_last_collection
from arfflin.cli.streams import HELP_FLAGS, HelpShown, discard, reopen_closed_streams, tell
from arfflin.cli.weka import advice_on, front_of, with_switch_after_name, without_java
from arfflin.common.departures import AS_WEKA, AS_WEKA_VARIABLE
from arfflin.common.errors import ArfflinError, UsageError, did_you_mean, log, os_cause
from arfflin.common.input_files import guarding_files
from arfflin.common.version import __version__
from arfflin.registry.weka_classes import classes_called

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

COMMANDS = {
    "explore": "Open the Explorer, a window like Weka's, in the browser.",
    "run": "Fit a learner, test it, and print Weka's report.",
    "learners": "List the learners, or show one's options.",
    "experiment": "Run every learner on every dataset, and say who won.",
    "analyse": "Compare the learners in an experiment's results.",
    "predict": "Apply a saved model to new rows.",
    "compare": "Set saved models side by side, and test nested ones.",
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


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Print `record` on stderr as a note of one line."""
        tell(f"note: {one_line(getattr(record, 'with_flags', record.getMessage()))}")


def one_line(message: str) -> str:
    """Return an error or a note as it is shown."""
    from arfflin.common.text import (
        escape_controls,  # It imports numpy, which `--help` does not need.
    )

    return escape_controls(message).replace("\n", "\\n")


def _fail(message: str, status: int) -> NoReturn:
    tell(f"error: {one_line(message)}")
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


class _WekaCommand(click.Command):
    """A command that parses its own words, since click would split -no-cv and drop `--`."""

    def __init__(self, name: str, module: str, function: str = "command") -> None:
        super().__init__(name, short_help=COMMANDS.get(name), add_help_option=False)
        self._module, self._function = module, function

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Keep the words as they are, for `take_flags`."""
        ctx.args = args
        return args

    def invoke(self, ctx: click.Context) -> None:
        """Import the command's module, and hand it the words."""
        module = import_command(self._module)
        getattr(module, self._function)(ctx.args)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        """Return what the Tab key offers after this command."""
        return import_command("completion").completions(ctx, incomplete)


class _Commands(click.Group):
    """arfflin's commands, and Weka's classes as further ones."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names in the order of the help."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        """Return one of arfflin's own commands, without importing it."""
        module = "listing" if name in LISTINGS else name
        return _WekaCommand(name, module) if name in COMMANDS else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Name an unknown flag whole, where click would name its first letter."""
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError:
            known = {*HELP_FLAGS, "--version"}
            raise _unknown(next(word for word in args if word not in known)) from None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Return the command that `args` start with, and the words that are left for it."""
        name = args[0]
        if command := self.get_command(ctx, name):
            return name, command, args[1:]
        try:
            if front := front_of(args):
                return name, _WekaCommand(name, front.module, front.function), front.words
            raise _unknown(name)
        except UsageError:
            if ctx.resilient_parsing:  # The Tab key offers what it can, and says nothing.
                return None, None, []
            raise


@click.group(cls=_Commands, add_help_option=False)
@click.version_option(__version__, message="%(prog)s %(version)s")
@click.help_option("-h", "-help", "--help")
@click.help_option(*HELP_FLAGS - {"-h", "-help", "--help"}, hidden=True)
def commands() -> None:
    """Weka's linear models, flags and reports.

    Start with: arfflin run LinearRegression -t data.arff

    \b
    A class of Weka's is a command too, with arfflin in place of java -cp weka.jar:
    arfflin weka.classifiers.rules.OneR -t data.arff

    --as-weka anywhere on the line, or ARFFLIN_AS_WEKA=1, turns off the defaults that differ from
    Weka's.
    """


def run_words(words: list[str]) -> None:
    """Run the command that `words` name, and let any error pass."""
    words = with_switch_after_name(words)
    words = without_java(words[words[:1] == ["--"] :]) or ["--help"]
    # click expands `*` on Windows only in words that it takes from sys.argv itself.
    commands.main(words, prog_name="arfflin", standalone_mode=False)


def _flags_of_environment() -> list[str]:
    """Return --as-weka if its variable is on. Only `main` asks, so no worker can be switched."""
    is_off = os.environ.get(AS_WEKA_VARIABLE, "").strip().lower() in ("", "0", "false", "no", "off")
    return [] if is_off else [AS_WEKA]


def main(words: list[str] | None = None) -> None:
    """Run the command line `words`, by default `sys.argv`, and exit non-zero on an error."""
    reopen_closed_streams()
    log.handlers, log.propagate = [_NoteHandler()], False
    try:
        with guarding_files():
            run_words([*_flags_of_environment(), *(sys.argv[1:] if words is None else words)])
    except HelpShown:
        pass
    except ArfflinError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        _fail("out of memory; leave attributes out with --ignore, or use fewer rows", 1)
    except click.Abort:
        _fail("interrupted", 130)
    except OSError as error:
        discard(sys.stdout)
        _fail(f"{error.filename or 'cannot write the output'}: {os_cause(error)}", 1)
    if words is None:  # Otherwise the caller's program goes on.
        skip_last_collection()
