"""The style and helpers that all plots share."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arfflin.common.arrays import Floats, Integers
from arfflin.common.text import escape_controls, shorten
from arfflin.data.attribute import Attribute, Kind

INK, BLUE, ORANGE, GREY = "#22303c", "#1f6fb2", "#d55e00", "#8a96a0"
PALETTE = (
    BLUE,
    ORANGE,
    "#009e73",
    "#cc79a7",
    "#e6a400",
    "#56b4e9",
    "#6b4c9a",
    "#7f4f24",
    "#94a800",
    INK,
)
MAX_POINTS = 5000
MAX_VECTOR_POINTS = 400
"""More points than this are drawn as pixels, which keeps a page small."""

_STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "font.size": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e9edf0",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
}


@dataclass(frozen=True)
class Picture:
    """A plot that is drawn on demand.

    Attributes:
        name: An identifier that is unique within a page.
        title, caption: The text above and below the plot.
        draw: The function that draws on matplotlib axes.
        size: The width and height in inches.
    """

    name: str
    title: str
    caption: str
    draw: Callable[[Axes], None]
    size: tuple[float, float] = (4.9, 3.7)

    def svg(self) -> str:
        """Return the plot as an `<svg>` element to embed in a page."""
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        text = self._render("svg", metadata=metadata).decode()
        return re.sub(r"<style.*?</style>", "", text[text.index("<svg") :], count=1, flags=re.S)

    def png(self) -> bytes:
        """Return the plot, with its title, as the content of a PNG file."""
        return self._render("png")

    def _render(self, format: str, **savefig_options: Any) -> bytes:
        with _style_context(self.name):
            figure = Figure(self.size, layout="constrained")
            self.draw(figure.subplots())
            if format == "png":
                figure.suptitle(self.title, fontweight="bold")
            figure.savefig(file := io.BytesIO(), format=format, dpi=150, **savefig_options)
        return file.getvalue()


@contextmanager
def _style_context(name: str) -> Iterator[None]:
    """Apply the package's style in place of the user's matplotlib settings, such as LaTeX text.

    Warnings about missing glyphs are silenced, since the browser supplies the fonts.
    """
    with matplotlib.rc_context(), warnings.catch_warnings(action="ignore"):
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE | {"svg.hashsalt": name})
        yield


def label(text: str, limit: int = 36) -> str:
    """Return `text` on one line of at most `limit` characters, with control characters escaped."""
    return shorten(escape_controls(" ".join(text.split())), limit)


def sample(*columns: Floats) -> Integers:
    """Return the indices of the rows to draw, given `columns` of shape (rows,).

    These are the rows that are finite in all columns. Beyond `MAX_POINTS`, they are a seeded sample
    together with each column's extremes.
    """
    known = np.flatnonzero(np.isfinite(columns).all(axis=0))
    if len(known) <= MAX_POINTS:
        return known
    extremes = [np.argpartition(c[known], [10, -10])[np.r_[:10, -10:0]] for c in columns]
    chosen = np.random.default_rng(1).choice(len(known), MAX_POINTS, replace=False)
    return known[np.unique(np.concatenate([chosen, *extremes]))]


def sample_remark(rows: int) -> str:
    """Return a sentence for the caption if only a sample of so many `rows` is drawn, or ""."""
    remark = f" Of {rows:,} rows, {MAX_POINTS:,} and the extremes are drawn."
    return remark if rows > MAX_POINTS else ""


def points(axes: Axes, x: Any, y: Any, colour: Any = BLUE, **style: Any) -> Any:
    """Draw and return a scatter plot of `x` and `y` (points,), with smaller dots if many."""
    is_dense = len(x) > MAX_VECTOR_POINTS
    defaults = (
        {"s": 7, "alpha": 0.35} if is_dense else {"s": 34 if len(x) < 40 else 18, "alpha": 0.75}
    )
    return axes.scatter(
        x, y, color=colour, linewidths=0, rasterized=is_dense, zorder=3, **defaults | style
    )


def axis_values(attribute: Attribute, values: Floats) -> Any:
    """Return `values` of `attribute` as matplotlib takes them, with dates as `datetime64`."""
    return values.astype("M8[ms]") if attribute.kind is Kind.DATE else values


def label_axis(axis: Any, attribute: Attribute) -> None:
    """Label `axis` with the name of `attribute`, and set ticks for its dates or labels."""
    axis.set_label_text(label(attribute.name, 50))
    if attribute.kind is Kind.DATE:
        locator = dates.AutoDateLocator(minticks=2, maxticks=6)  # type: ignore[no-untyped-call]
        axis.set_major_locator(locator)
        axis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    if 0 < len(attribute.labels) <= 20:
        axis.set_ticks(range(len(attribute.labels)), [label(text, 12) for text in attribute.labels])


def span(attribute: Attribute, column: Floats, count: int) -> Floats:
    """Return `count` evenly spaced values a little beyond the range of `column`.

    For a nominal attribute it returns the index of each label.
    """
    if attribute.is_nominal:
        return np.arange(len(attribute.labels), dtype=float)
    low, high = np.nanmin(column), np.nanmax(column)
    margin = 0.05 * (high - low) or 0.5
    return np.linspace(low - margin, high + margin, count)
