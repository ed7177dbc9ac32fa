"""Writing a page to a file."""

from typing import Any

from arfflin.api.analyse import PrintableAnalysis
from arfflin.api.info import Info, info
from arfflin.common.files import PathLike, write_text
from arfflin.evaluation.result import Result
from arfflin.report.html.result_page import ResultPage


def write_html(result: Any, path: PathLike) -> None:
    """Write one self-contained page about `result` to `path`.

    `result` is what `evaluate`, `analyse` or `info` returned, or else a Dataset or a DataFrame,
    which stands for its `info`.
    """
    if isinstance(result, Result):
        page = ResultPage(result).html()
    elif isinstance(result, PrintableAnalysis):
        page = result.text("html")
    else:
        page = (result if isinstance(result, Info) else info(result)).html()
    write_text(path, page)
