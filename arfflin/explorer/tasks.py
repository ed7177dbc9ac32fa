"""What a worker does for an action: it runs a command's words through the command line's code."""

import contextlib
import csv
import importlib
import io
import itertools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from arfflin.cli import run as run_command
from arfflin.cli.console import Words
from arfflin.cli.main import run_words
from arfflin.common.errors import ArfflinError, note
from arfflin.common.files import write_text
from arfflin.common.input_files import guarding_files
from arfflin.common.text import format_statistic
from arfflin.core.loading import load_model
from arfflin.evaluation.curves import ThresholdCurve
from arfflin.evaluation.result import Result
from arfflin.registry.sources import use_plugins
from arfflin.report.predictions import PlainText

LISTED_ROWS, LISTED_COLUMNS = 1_000, 50
MAX_CURVES = 30
_WARM = "arfflin.explorer.views", "pyarrow.csv", "arfflin.report.html.result_page"

_last: dict[tuple[str, ...], Result] = {}
"""The latest result, by the words that made it, from which its pictures are drawn."""


def warm_up(plugins: Sequence[str], is_wanted: Callable[[], bool]) -> None:
    """Load the plugins, and import what tasks will need until the worker `is_wanted`."""
    with contextlib.suppress(ArfflinError):  # The server has named any fault.
        use_plugins(*plugins)
    for module in itertools.takewhile(lambda _: not is_wanted(), _WARM):
        importlib.import_module(module)


def command(words: list[str]) -> str:
    """Return what `arfflin` prints for `words`. An error after some output is only a note."""
    printed = io.TextIOWrapper(output := io.BytesIO(), "utf-8", write_through=True)
    try:
        with contextlib.redirect_stdout(printed), guarding_files():
            run_words(words)
    except ArfflinError as error:
        if not output.getvalue():
            raise
        note(str(error))
    return output.getvalue().decode()


@dataclass(frozen=True)
class Outcome:
    """What the page shows of `arfflin run`, besides pictures.

    Attributes:
        report, predictions: Weka's report, and the start of what `-p 0` lists.
        tested: How many rows were tested, and in which way.
        headlines: The title and the value of the main measures.
        curves: The threshold curve of each large class, by its label, with the positive first.
        has_tree, has_equation: Whether the model is a tree, and whether it has coefficients.
    """

    report: str
    predictions: str
    tested: str
    headlines: list[tuple[str, str]]
    curves: dict[str, ThresholdCurve]
    has_tree: bool
    has_equation: bool

    @property
    def figure(self) -> str:
        """The first figure of Weka's report: the correlation, or else the percent correct."""
        correlation = dict(self.headlines).get("Correlation coefficient")
        return f"r = {correlation}" if correlation else self.headlines[0][1]


def _carried_out(words: list[str]) -> tuple[Result, str]:
    _last.clear()
    with guarding_files():
        run, report = run_command.carry_out(Words(words[1:], *run_command.OPTIONS))
    _last[tuple(words)] = run.result
    return run.result, report


def run(words: list[str]) -> Outcome:
    """Return the outcome of the words of `arfflin run`."""
    from arfflin.report.html.result_page import ResultPage, headlines

    result, report = _carried_out(words)
    for message in result.notes:
        note(message)
    pieces = PlainText().pieces(result, None)
    lines = itertools.chain.from_iterable(piece.splitlines(keepends=True) for piece in pieces)
    listed, count = "".join(itertools.islice(lines, LISTED_ROWS + 1)), len(result.main.data)
    tree = result.model.tree_view()
    return Outcome(
        report=report,
        predictions=listed
        + f"\nWith -p 0, the command lists all {count:,}." * (count > LISTED_ROWS),
        tested=f"{count:,} rows, {ResultPage(result).tested}",
        headlines=headlines(result.main),
        curves=_curves(result) if result.main.data.target.is_nominal else {},
        has_tree=tree is not None and len(tree.tree) > 1,
        has_equation=not {"coefficients", "classes"}.isdisjoint(result.model.details()),
    )


def _curves(result: Result) -> dict[str, ThresholdCurve]:
    from arfflin.report.html.classification_pictures import largest_classes

    metrics = result.main.metrics
    indices = dict.fromkeys([metrics.positive, *largest_classes(metrics, MAX_CURVES).tolist()])
    curves = {metrics.labels[index]: metrics.curve(index) for index in indices}
    return {label: c.thinned() for label, c in curves.items() if c.positives and c.negatives}


def draw(words: list[str], path: str, is_tree: bool) -> list[str]:
    """Write the page of `--html` for the same `words`, or of the whole tree; list its sections."""
    from arfflin.report.html.result_page import ResultPage

    page = ResultPage(_last.get(tuple(words)) or _carried_out(words)[0])
    write_text(path, html := page.tree_html() if is_tree else page.html())
    return re.findall(r'<h2 id="(\w+)">', html)


def model_text(path: str) -> str:
    """Return the text of the model in a file."""
    return load_model(path).text()


def first_rows(path: str) -> list[list[str]]:
    """Return the cells of the first lines that `predict` wrote, with its own columns first."""
    with Path(path).open(encoding="utf-8", newline="") as file:
        lines = list(itertools.islice(csv.reader(file), LISTED_ROWS // 5 + 1))
    at = max(index for index, name in enumerate(lines[0]) if name.startswith("predicted"))
    return [[*map(_shortened, cells[at:]), *cells[:at]][:LISTED_COLUMNS] for cells in lines]


def _shortened(cell: str) -> str:
    return format_statistic(float(cell), 6) if re.fullmatch(r"-?\d+\.\d{9,}(e.*)?", cell) else cell
