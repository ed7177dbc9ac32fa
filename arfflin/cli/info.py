"""Summarise a data file: its attributes, their ranges and their label counts."""

from typing import Literal

from arfflin.api.info import Info
from arfflin.cli.console import Words, refuse_overwriting, show
from arfflin.common.errors import UsageError
from arfflin.common.files import write_text
from arfflin.common.options import Options, option
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.report.as_json import json_text
from arfflin.report.info import info_text

USAGE = "arfflin info FILE [OPTIONS]"


class InfoOptions(Options):
    """What to print:"""

    format: Literal["text", "json"] = option(
        "", "The output format of the summary.", default="text"
    )
    html: str | None = option(
        "",
        "Also write an HTML page to this file, with distributions by class, missing values and a "
        "scatter matrix.",
        default=None,
        metavar="FILE",
    )
    target: str | None = option(
        "-c --class",
        "The class column: a name, a number from 1, first or last. Default: last.",
        default=None,
        metavar="COLUMN",
    )

    def validate(self) -> None:
        """Refuse to mix the page with the summary."""
        if self.html == "-":
            raise UsageError("the summary goes to standard output; give the name of a file, not -")


def command(given: list[str]) -> None:
    """Run `arfflin info` with the `given` arguments."""
    words = Words(given, InfoOptions, ReadOptions)
    words.exit_if_help(USAGE, __doc__)
    [path] = words.arguments(USAGE, 1, 1)
    options = words.options(InfoOptions)
    refuse_overwriting({"--html": options.html}, [path])
    summary = Info(read(path, words.options(ReadOptions), options.target))
    if options.html:
        write_text(options.html, summary.html())
    show((json_text if options.format == "json" else info_text)(summary.description))
