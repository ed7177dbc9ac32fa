"""Compare the learners in an experiment's results, ours or Weka's."""

from typing import Literal

from arfflin.cli.console import Words, refuse_overwriting, show
from arfflin.common.files import write_text
from arfflin.common.options import Options, option
from arfflin.experiment.analysis import Analysis, AnalysisOptions, analysis_of
from arfflin.experiment.records import Records

USAGE = "arfflin analyse RESULTS [OPTIONS]"


class TableOptions(Options):
    """What to print:"""

    format: Literal["text", "csv", "markdown", "latex", "json"] = option(
        "", "The form of the tables.", default="text"
    )
    deviations: bool = option("-V", "Add standard deviations.", default=False)
    decimals: int | None = option("", "Decimals of the means.", default=None, minimum=0, maximum=15)
    html: str | None = option("", "Also write a page with plots.", default=None, metavar="FILE")


def command(given: list[str]) -> None:
    words = Words(given, AnalysisOptions, TableOptions)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
        return
    [path] = words.arguments(USAGE, 1, 1)
    style = words.options(TableOptions)
    refuse_overwriting({"--html": style.html}, [path])
    present(analysis_of(Records.of(path), words.options(AnalysisOptions)), style)


def present(analysis: Analysis, style: TableOptions) -> None:
    def text(format: str) -> str:
        return analysis.text(format, deviations=style.deviations, decimals=style.decimals)

    if style.html:
        write_text(style.html, text("html"))
    show(text(style.format))
