"""Summarise a data file: its attributes, their ranges and their label counts."""

from typing import Literal

from arfflin.cli.console import Words, show
from arfflin.common.options import Options, option
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.report.as_json import json_text
from arfflin.report.info import describe, info_text

USAGE = "arfflin info FILE [OPTIONS]"


class InfoOptions(Options):
    """What to print:"""

    format: Literal["text", "json"] = option("", "The form of the summary.", default="text")


def command(given: list[str]) -> None:
    """Run `arfflin info` with the `given` arguments."""
    words = Words(given, InfoOptions, ReadOptions)
    words.exit_if_help(USAGE, __doc__)
    [path] = words.arguments(USAGE, 1, 1)
    render = json_text if words.options(InfoOptions).format == "json" else info_text
    show(render(describe(read(path, words.options(ReadOptions)))))
