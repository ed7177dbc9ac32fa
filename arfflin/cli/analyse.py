"""Compare the learners in an experiment's results file, written by arfflin or by Weka."""

from typing import Literal

from arfflin.api.analyse import PrintableAnalysis, analyse
from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting, show
from arfflin.common.files import write_text
from arfflin.common.options import Options, option
from arfflin.experiment.analysis import AnalysisOptions

USAGE = "arfflin analyse RESULTS [OPTIONS]"


class TableOptions(Options):
    """What to print:"""

    format: Literal["text", "csv", "markdown", "latex", "json"] = option(
        "", "The output format of the tables.", default="text"
    )
    deviations: bool = option("-V", "Show standard deviations beside the means.", default=False)
    decimals: int | None = option(
        "", "The number of decimal places of the means.", default=None, minimum=0, maximum=15
    )
    html: str | None = option(
        "", "Also write an HTML page with plots to this file.", default=None, metavar="FILE"
    )


def command(given: list[str]) -> None:
    """Run `arfflin analyse` with the words that follow it."""
    words = Words(given, AnalysisOptions, TableOptions, PluginOptions)
    words.exit_if_help(USAGE, __doc__)
    [path] = words.arguments(USAGE, 1, 1)
    style = words.options(TableOptions)
    refuse_overwriting({"--html": style.html}, [path])
    with plugins_in_use(words):
        analysis = analyse(path, **words.options(AnalysisOptions).option_values())
    present(analysis, style)


def present(analysis: PrintableAnalysis, style: TableOptions) -> None:
    """Print `analysis`, and write its page if `style` asks for one."""

    def text(format: str) -> str:
        return analysis.text(format, deviations=style.deviations, decimals=style.decimals)

    if style.html:
        write_text(style.html, text("html"))
    show(text(style.format))
