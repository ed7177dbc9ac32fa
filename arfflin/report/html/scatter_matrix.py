"""A scatter plot for each pair of a few attributes, coloured by class."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset
from arfflin.report.html import drawing
from arfflin.report.html.data_bins import commonest, labels_of, renumbered
from arfflin.report.html.data_distributions import Groups, Scale
from arfflin.report.html.drawing import Picture

MAX_ROWS = 2000
MAX_LABELS = 9
MARGIN = 0.06
PITCH = 1 + 3 * MARGIN


@dataclass(frozen=True)
class Side:
    """One attribute as an axis from 0 to 1.

    Attributes:
        positions: Where each drawn row lies, of shape (rows,), or NaN.
        ticks: The labels, by their position.
        is_jittered: Whether the rows were moved a little, to part those of equal value.
    """

    name: str
    positions: Floats
    ticks: dict[float, str]
    is_jittered: bool


def scatter_matrix(data: Dataset, indices: list[int], groups: Groups, width: float = 0) -> Picture:
    """Return the matrix of the attributes at `indices`, at least two, in so many inches."""
    counted, random = np.count_nonzero(data.weights), np.random.default_rng(1)
    rows = drawn_rows(data, MAX_ROWS, random)
    width = width or (drawing.WIDE if len(indices) > 2 else 6.5)
    room = drawing.CHARACTERS_PER_INCH * (width - 1.5) / len(indices)
    sides = [side_of(data, index, rows, room, random) for index in indices]
    caption = "Each pair of attributes, without missing values and far outliers."
    if any(side.is_jittered for side in sides):
        caption += " Labels and small whole numbers are jittered, to part their rows."
    if len(rows) < counted:
        caption += f" Of {counted:,} rows, a random {len(rows):,} are drawn."
    caption += " A point does not show its row's weight." if data.is_weighted else ""
    draw = partial(_draw, sides, to_rgba_array(groups.colours)[groups.codes[rows]], int(room))
    return Picture("scatter-matrix", "Scatter matrix", caption, draw, (width, 0.85 * width))


def drawn_rows(data: Dataset, most: int, random: np.random.Generator) -> Integers:
    """Return up to `most` rows with a weight, shuffled so that no class hides the others."""
    counted = np.flatnonzero(data.weights > 0)
    return random.choice(counted, min(len(counted), most), replace=False)


def panel_corners(count: int) -> Floats:
    """Return the top left and bottom right of each panel, as (rows, columns, 2, 2), on the axes."""
    x, y = np.meshgrid(np.arange(count) * PITCH, np.arange(count)[::-1] * PITCH)
    return np.stack([x, y], axis=2)[:, :, None] + np.array([[0, 1], [1, 0]])


def side_of(
    data: Dataset,
    index: int,
    rows: Integers,
    room: float,
    random: np.random.Generator,
    amount: float | None = None,
) -> Side:
    """Return an axis with `room` characters. `amount`, from 0 to 1, jitters any attribute."""
    attribute, jitter = data.attributes[index], random.uniform(-0.3, 0.3, len(rows))
    jitter *= 1 if amount is None else 1.5 * amount
    if attribute.is_number:
        column = data.column(index)
        finite = column[np.isfinite(column) & (data.weights > 0)]
        scale = Scale.of(attribute, finite if len(finite) else np.zeros(1))
        is_jittered = bool(amount) or (scale.is_whole and scale.high - scale.low <= 15)
        positions = scale.positions(column[rows]) + (jitter / scale.bins if is_jittered else 0)
        return Side(attribute.name, positions, scale.ticks(2.2 * room), is_jittered)
    labels, codes = labels_of(data, index)
    kept, others = commonest(codes, data.weights, MAX_LABELS)
    names = drawing.short_labels([labels[code] for code in np.sort(kept)], 14)
    names += [f"({others:,} more)"] if others else []
    bins = renumbered(codes, np.sort(kept))[rows]
    positions = np.where(bins < 0, np.nan, bins + 0.5 + jitter) / max(len(names), 1)
    ticks = {(position + 0.5) / len(names): name for position, name in enumerate(names)}
    return Side(attribute.name, positions, ticks, is_jittered=True)


def _draw(sides: list[Side], colours: Floats, room: int, axes: Axes) -> None:
    """Draw all the panels side by side on one `axes`, which is far quicker than one for each."""
    count, pitch = len(sides), PITCH
    for row, up in enumerate(reversed(sides)):
        for column, across in enumerate(sides):
            x, y = column * pitch, row * pitch
            outline = np.array([[0, 1, 1, 0], [0, 0, 1, 1]]) * (1 + 2 * MARGIN) - MARGIN
            shade = "#f1f5f9" if up is across else "none"
            axes.fill(x + outline[0], y + outline[1], facecolor=shade, edgecolor="#d8dee3")
            if up is across:
                name = drawing.wrapped(up.name, room - 3, lines=4)
                axes.text(x + 0.5, y + 0.5, name, ha="center", va="center", weight="bold")
    pairs = [(i, j) for i in range(count) for j in range(count) if i != j]
    xs = np.concatenate([sides[i].positions + i * pitch for i, _ in pairs])
    ys = np.concatenate([sides[j].positions + (count - 1 - j) * pitch for _, j in pairs])
    size, alpha = (22, 0.85) if len(colours) < 60 else (9, 0.7) if len(colours) < 600 else (4, 0.6)
    drawing.points(axes, xs, ys, np.tile(colours, (len(pairs), 1)), s=size, alpha=alpha)
    for axis, order in ((axes.xaxis, sides), (axes.yaxis, sides[::-1])):
        ticks = {
            at + panel * pitch: text
            for panel, side in enumerate(order)
            for at, text in side.ticks.items()
        }
        axis.set_ticks(list(ticks), list(ticks.values()), size=8)
    axes.tick_params("x", labelrotation=90)
    ends = -1.5 * MARGIN, count * pitch - 1.5 * MARGIN
    axes.set(xlim=ends, ylim=ends)
    axes.grid(False)
    axes.spines[:].set_visible(False)
