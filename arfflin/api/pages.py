"""A result as a page in a file, or as matplotlib figures."""

from typing import Any

from matplotlib.figure import Figure

from arfflin.api.analyse import PrintableAnalysis
from arfflin.api.compare import Comparison
from arfflin.api.info import Info, info
from arfflin.common.errors import UsageError
from arfflin.common.files import PathLike, write_text
from arfflin.evaluation.result import Result
from arfflin.report.html.result_page import ResultPage


def write_html(result: Any, path: PathLike) -> None:
    """Write one self-contained page about `result` to `path`.

    `result` is what `evaluate`, `analyse`, `compare` or `info` returned, or else a Dataset or a
    DataFrame, which stands for its `info`.
    """
    if isinstance(result, Result):
        page = ResultPage(result).html()
    elif isinstance(result, PrintableAnalysis | Comparison):
        page = result.text("html")
    else:
        page = (result if isinstance(result, Info) else info(result)).html()
    write_text(path, page)


def plots(result: Result) -> dict[str, Figure]:
    """Return the plots of what `evaluate` returned, by the names of `write_plots`' files.

    Each is a new matplotlib figure, which a notebook shows and `savefig` writes.
    """
    if not isinstance(result, Result):
        raise UsageError(f"plots takes what evaluate returns, not a {type(result).__name__}")
    return {picture.name: picture.figure() for picture in ResultPage(result).pictures}
