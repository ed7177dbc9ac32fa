"""What the commands share: parsing their arguments, and printing."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from arfflin.cli.streams import HELP_FLAGS, HelpShown
from arfflin.common.departures import AS_WEKA
from arfflin.common.errors import UsageError, did_you_mean, note
from arfflin.common.flags import flags_help, take_flags
from arfflin.common.input_files import declare_inputs, declare_output
from arfflin.common.options import Options, option, options_of
from arfflin.common.paths import (
    descriptor_of,
    real_path,
    require_given,
    require_replaceable,
)
from arfflin.common.text import escape_controls

T = TypeVar("T", bound=Options)


def show(text: str) -> None:
    """Print a result, in UTF-8 whatever the locale."""
    sys.stdout.flush()
    sys.stdout.buffer.write(escape_controls(text).encode(errors="backslashreplace"))
    sys.stdout.buffer.flush()


class PluginOptions(Options):
    """Where to find further learners, besides ARFFLIN_PLUGINS and installed packages:"""

    plugin: tuple[str, ...] = option(
        "", "Load this plugin file, or the plugins in this folder.", default=(), metavar="PATH"
    )


class Words:
    """A command's arguments, parsed against the given classes of options.

    Attributes:
        wants_help: Whether a help flag was given.
        rest: The arguments that belong to none of those classes. Among them is any --as-weka,
            since only a learner or a filter can tell whether it is the value of one of its flags.
    """

    def __init__(self, words: Sequence[str], *kinds: type[Options]) -> None:
        self._kinds = kinds
        self._specs = [spec for kind in kinds for spec in options_of(kind)]
        self._values, rest = take_flags(self._specs, words)
        self.wants_help = not HELP_FLAGS.isdisjoint(rest)
        self.rest = [word for word in rest if word not in HELP_FLAGS]

    @property
    def as_weka(self) -> bool:
        """Whether --as-weka is among the `rest`."""
        return AS_WEKA in self.rest

    @property
    def plain(self) -> list[str]:
        """The `rest` without --as-weka."""
        return [word for word in self.rest if word != AS_WEKA]

    def options(self, kind: type[T]) -> T:
        """Return an instance of `kind` with the values that were given for its flags."""
        names = {spec.name for spec in options_of(kind)}
        return kind.create({name: v for name, v in self._values.items() if name in names})

    def arguments(self, usage: str, least: int, most: int) -> list[str]:
        """Return the `least` to `most` positional arguments, and refuse any unknown flag."""
        for word in self.plain:
            if word.startswith("-") and word != "-":
                flags = [flag for spec in self._specs for flag in spec.flags]
                raise UsageError(
                    f"there is no option {word}{did_you_mean(word, flags, 'see --help')}"
                )
        if not least <= len(self.plain) <= most:
            raise UsageError(f"usage: {usage}")
        for word in self.plain:
            require_given(word, "a path")
        return self.plain

    def exit_if_help(self, usage: str, about: str | None) -> None:
        """End the command with its help, if that was asked for; see `exit_with_help`."""
        if self.wants_help:
            self.exit_with_help(usage, about)

    def exit_with_help(self, usage: str, about: str | None) -> NoReturn:
        """Print the `usage` line, the text `about` the command and its options, and end it."""
        sections = [f"Usage: {usage}", about or ""]
        sections += [f"{k.__doc__}\n{flags_help(options_of(k))}" for k in self._kinds]
        show("\n\n".join(filter(None, sections)) + "\n")
        raise HelpShown


@contextmanager
def plugins_in_use(words: Words) -> Iterator[None]:
    """Load the plugins that `words` name, and send what they print to stderr.

    There it cannot spoil a result. A broken plugin is reported afterwards, unless it ended the
    command already.
    """
    from arfflin.registry.sources import sources, use_plugins

    with redirect_stdout(sys.stderr):
        use_plugins(*words.options(PluginOptions).plugin)
        yield
    for problem in sources.problems():
        note(problem)


def refuse_overwriting(outputs: Mapping[str, Any], inputs: Sequence[Any] = ()) -> None:
    """Stop before an output, given by its flag, replaces an input or another output.

    Besides `inputs`, that is any file that an option's type declares, whether earlier or later.
    """
    declare_inputs(filter(None, inputs))
    for flag, path in outputs.items():
        if path is None:
            continue
        declare_output(flag, path)
        if path != "-" and descriptor_of(path) is None:
            if not real_path(path, "write").parent.is_dir():
                raise UsageError(f"cannot write {path}: there is no folder {Path(path).parent}")
            require_replaceable(path)
