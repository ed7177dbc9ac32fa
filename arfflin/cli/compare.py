"""Set saved models side by side as a paper's table, and test each against the one before it."""

import sys
from pathlib import Path
from typing import Literal

from arfflin.api.compare import CompareOptions, compare
from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting, show
from arfflin.common.files import write_text
from arfflin.common.options import Options, option

USAGE = "arfflin compare MODEL MODEL... [OPTIONS]"
_BY_SUFFIX = {".md": "markdown", ".tex": "latex", ".html": "html", ".csv": "csv", ".json": "json"}


class OutputOptions(Options):
    """Where it goes:"""

    format: Literal["text", "markdown", "latex", "html", "csv", "json"] | None = option(
        "",
        "The format. By default the name after -o tells, or it is text.",
        default=None,
    )
    output: str | None = option("-o", "Write the table to this file.", default=None, metavar="FILE")


def command(given: list[str]) -> None:
    """Run `arfflin compare` with the words that follow it."""
    words = Words(given, CompareOptions, OutputOptions, PluginOptions)
    words.exit_if_help(USAGE, __doc__)
    paths, target = words.arguments(USAGE, 1, sys.maxsize), words.options(OutputOptions)
    refuse_overwriting({"-o": target.output}, paths)
    format = target.format or _BY_SUFFIX.get(Path(target.output or "").suffix.lower(), "text")
    with plugins_in_use(words):
        text = compare(paths, **words.options(CompareOptions).option_values()).text(format)
    if target.output in (None, "-"):
        show(text)
    else:
        write_text(target.output, text)
