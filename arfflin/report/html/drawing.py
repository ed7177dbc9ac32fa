"""The style and helpers that all plots share."""

import io
import re
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from arfflin.common.arrays import Floats, Integers
from arfflin.common.text import shorten
from arfflin.data.attribute import Attribute, Kind
from arfflin.report.html.short_labels import one_line
from arfflin.report.html.short_labels import short_labels as short_labels
from arfflin.report.html.ticks import fitting_ticks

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
CHARACTERS_PER_INCH = 12
"""About so many digits or letters of a tick's label fit in an inch."""
WIDE = 10.1
"""The width in inches of a picture that takes a whole row of the page."""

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
        return self.located(np.zeros((0, 2)))[0]

    def located(self, points: Floats) -> tuple[str, Floats]:
        """Return `svg`, and where `points` (n, 2) of the axes lie in it, from the top left to 1."""
        figure = self.figure(has_title=False)
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        text = self._render(figure, "svg", metadata=metadata).decode()
        svg = re.sub(r"<style.*?</style>", "", text[text.index("<svg") :], count=1, flags=re.S)
        shares = (figure.axes[0].transData + figure.transFigure.inverted()).transform(points)
        return svg, shares * [1, -1] + [0, 1]

    def png(self) -> bytes:
        """Return the plot, with its title, as the content of a PNG file."""
        return self._render(self.figure(), "png")

    def figure(self, has_title: bool = True) -> Figure:
        """Return the plot as a new matplotlib figure."""
        with _style_context(self.name):
            figure = _NotebookFigure(self.size, layout="constrained")
            self.draw(figure.subplots())
            for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
                if type(axis.get_major_formatter()) is ticker.ScalarFormatter and (
                    type(axis.get_major_locator()) is ticker.AutoLocator
                ):
                    fit_ticks(axis)
                axis.get_major_ticks()  # Ticks take the style that holds when they are first made.
            if has_title:
                figure.suptitle(self.title, fontweight="bold")
        return figure

    def _render(self, figure: Figure, format: str, **savefig_options: Any) -> bytes:
        with _style_context(self.name):
            figure.savefig(file := io.BytesIO(), format=format, dpi=150, **savefig_options)
        return file.getvalue()


class _NotebookFigure(Figure):
    """A figure that a notebook shows even though pyplot was never imported."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png")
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
    return shorten(one_line(text), limit)


def wrapped(text: str, width: int, lines: int = 2) -> str:
    """Return `text` as `label` does, but on up to so many `lines` of `width` characters."""
    parts = textwrap.wrap(label(text, 1000), width, break_on_hyphens=False)
    return "\n".join([*parts[: lines - 1], shorten(" ".join(parts[lines - 1 :]), width)]).strip()


def sample(*columns: Floats) -> Integers:
    """Return the indices of the rows to draw, given `columns` of shape (rows,).

    These are the rows that are finite in all columns. Beyond `MAX_POINTS`, they are a seeded sample
    together with each column's extremes.
    """
    known = np.flatnonzero(np.isfinite(columns).all(axis=0))
    if len(known) <= MAX_POINTS:
        return known
    extremes = [_extremes(column[known]) for column in columns]
    chosen = np.random.default_rng(1).choice(len(known), MAX_POINTS, replace=False)
    return known[np.unique(np.concatenate([chosen, *extremes]))]


def _extremes(values: Floats, count: int = 10) -> Integers:
    """Return the indices of the `count` least and the `count` greatest of `values` (rows,)."""
    # Values that are not extreme among the first few thousand need no partitioning.
    first = np.sort(values[:MAX_POINTS])
    rows = np.flatnonzero((values <= first[count]) | (values >= first[-count - 1]))
    return rows[np.argpartition(values[rows], [count, -count])[np.r_[:count, -count:0]]]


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


class _FittedLocator(ticker.Locator):
    """Places as many ticks as have room, once the layout has given the axis its length."""

    def __init__(self, is_date: bool) -> None:
        self.is_date = is_date
        self.labels: dict[float, str] = {}

    def __call__(self) -> list[float]:
        axis: Any = self.axis
        box, is_across = axis.axes.bbox, axis.axis_name == "x"
        inches = (box.width if is_across else box.height) / axis.axes.figure.dpi
        # Labels that lie above one another need only their height.
        room = inches * CHARACTERS_PER_INCH * (1 if is_across else 3)
        low, high = sorted(axis.get_view_interval())
        self.labels = fitting_ticks(low, high, room, is_date=self.is_date)
        return list(self.labels)


def fit_ticks(axis: Any, is_date: bool = False) -> None:
    """Give `axis` ticks that do not overprint, of numbers or of milliseconds as dates."""
    axis.set_major_locator(locator := _FittedLocator(is_date))
    axis.set_major_formatter(lambda value, _: locator.labels.get(value, ""))


def name_ticks(axis: Any, texts: Sequence[str], inches: float, limit: int = 20) -> None:
    """Put `texts` at 0, 1, 2 and so on, slanted if they would touch on an axis of `inches`."""
    names, room = short_labels(texts, limit), inches * CHARACTERS_PER_INCH / len(texts)
    is_crowded = axis.axis_name == "x" and max(map(len, names)) + 1 > room
    slant = {"rotation": 45 if room > 3 else 90, "ha": "right", "va": "center"}
    style = slant | {"rotation_mode": "anchor"} if is_crowded else {}
    axis.set_ticks(range(len(names)), names, size=9.5 if len(names) < 12 else 8, **style)


def label_axis(axis: Any, attribute: Attribute, prefix: str = "") -> None:
    """Label `axis` with `prefix` and the name of `attribute`, and tick its dates or labels."""
    axis.set_label_text(wrapped(prefix + attribute.name, 36))
    if attribute.kind is Kind.DATE:
        fit_ticks(axis, is_date=True)
    if 0 < len(attribute.labels) <= 20:
        name_ticks(axis, attribute.labels, axis.figure.get_figwidth() - 1.7)


def legend_below(axes: Axes, handles: list[Any], texts: Sequence[str], title: str = "") -> None:
    """Name the `handles` under a narrow plot, where the legend hides nothing."""
    names = short_labels(texts, 26)
    across = min(len(names), 64 // (max(map(len, names)) + 6))
    style: Any = {"title": label(title, 50), "title_fontsize": 8.5, "columnspacing": 1.2}
    axes.figure.legend(handles, names, loc="outside lower center", ncols=across, **style)


def span(attribute: Attribute, column: Floats, count: int) -> Floats:
    """Return `count` evenly spaced values a little beyond the range of `column`.

    For a nominal attribute it returns the index of each label.
    """
    if attribute.is_nominal:
        return np.arange(len(attribute.labels), dtype=float)
    finite = column[np.isfinite(column)]
    low, high = finite.min(), finite.max()
    margin = 0.05 * (high - low) or 0.5
    return np.linspace(low - margin, high + margin, count)
