"""Print a script that makes the Tab key complete commands, learners, filters and flags.

Add the line for your shell to its start-up file:

  bash 4.4 or later, in ~/.bashrc:      eval "$(arfflin completion bash)"
  zsh, in ~/.zshrc after compinit:      eval "$(arfflin completion zsh)"
  fish, in ~/.config/fish/config.fish:  arfflin completion fish | source"""

import io
import re
from contextlib import redirect_stderr, redirect_stdout, suppress

import click
from click.shell_completion import BashComplete, CompletionItem, FishComplete, ZshComplete

from arfflin.cli.console import Words, show
from arfflin.cli.listing import KINDS
from arfflin.cli.streams import HelpShown
from arfflin.common.errors import ArfflinError, UsageError

USAGE = "arfflin completion bash|zsh|fish"

SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}
_KIND_AFTER_COMMAND = {"run": "learners", "filter": "filters", "select": "evaluators"}
_KIND_AFTER_FLAG = {"--measure": "measures", "--resampling": "resamplings"}
_SUBCOMMANDS = {"plugin": ["new", "check"], "completion": list(SHELLS)}
_FLAGS_IN_HELP = re.compile(r"^  (-\S+(?: -\S+)*)", re.M)


def command(given: list[str]) -> None:
    """Run `arfflin completion` with the words that follow it."""
    words = Words(given)
    words.exit_if_help(USAGE, __doc__)
    (shell,) = words.arguments(USAGE, 1, 1)
    if shell not in SHELLS:
        raise UsageError(f"there is no completion for {shell!r}; use bash, zsh or fish")
    commands = click.get_current_context().find_root().command
    show(SHELLS[shell](commands, {}, "arfflin", "_ARFFLIN_COMPLETE").source())


def completions(ctx: click.Context, start: str) -> list[CompletionItem]:
    """Return the words that begin with `start` and can follow those of `ctx`, or else files."""
    before = [str(ctx.info_name), *ctx.args]
    # A plugin's output and notes would land in the line that is being typed.
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        words = _flags(ctx, before) if start.startswith("-") else _names(before)
    found = [CompletionItem(word) for word in dict.fromkeys(words) if word.startswith(start)]
    return found or [CompletionItem(start, type="file")]


def _names(before: list[str]) -> list[str]:
    match before:
        case [name] if name in _SUBCOMMANDS:
            return _SUBCOMMANDS[name]
        case [name]:
            kind = _KIND_AFTER_COMMAND.get(name, name)
        case _:
            kind = _KIND_AFTER_FLAG.get(before[-1], "")
    components = KINDS[kind].registry.everything()[0] if kind in KINDS else []
    return [component.__name__ for component in components]


def _flags(ctx: click.Context, before: list[str]) -> list[str]:
    """Return the flags that the command's help lists, with those of its learner or filter."""
    # No other word is passed on, so that Tab never reads a file or loads a --plugin.
    is_class = before[1:] and (before[1].startswith("weka.") or before[1] in _names(before[:1]))
    ctx.args = [before[1], "--help"] if is_class else ["--help"]
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8")) as printed:
        with ctx, suppress(HelpShown, ArfflinError):
            ctx.command.invoke(ctx)
        printed.seek(0)
        lists = _FLAGS_IN_HELP.findall(printed.read())
    return [*", ".join(lists).split(", "), "--help"]
