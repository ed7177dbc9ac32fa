"""One large scatter plot of two attributes, coloured by class, and the same with errors marked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.core.predictions import predicted_classes
from arfflin.data.dataset import Dataset
from arfflin.evaluation.result import Result
from arfflin.report.html import drawing
from arfflin.report.html.data_bins import relevance_of
from arfflin.report.html.data_distributions import Groups, groups_of
from arfflin.report.html.drawing import INK, Picture
from arfflin.report.html.scatter_matrix import Side, drawn_rows, side_of

MAX_MARKED_ROWS = 800
"""Among more rows the rings of the errors would hide each other."""


@dataclass(frozen=True)
class Scatter:
    """Some rows of a dataset on two axes.

    Attributes:
        rows: The indices of the rows that are drawn, of shape (points,).
        across, up: The axes, with a position for each of those rows.
        groups: The colours of all the rows.
    """

    rows: Integers
    across: Side
    up: Side
    groups: Groups

    @classmethod
    def of(
        cls, data: Dataset, x: int, y: int, jitter: float | None, most: int = drawing.MAX_POINTS
    ) -> "Scatter":
        """Return the plot of the attributes at `x` and `y`; see `side_of` for `jitter`."""
        random = np.random.default_rng(1)
        rows = drawn_rows(data, most, random)
        across, up = (side_of(data, index, rows, 24, random, jitter) for index in (x, y))
        return cls(rows, across, up, groups_of(data))

    @property
    def points(self) -> Floats:
        """Where each row lies on the axes, of shape (points, 2), or NaN if it is not drawn."""
        return np.c_[self.across.positions, self.up.positions]

    def caption(self, rows: int) -> str:
        """Return what is left out of so many `rows`."""
        drawn = int(np.isfinite(self.points).all(axis=1).sum())
        causes = "a random sample, " * (len(self.rows) < rows)
        left_out = f"Of {rows:,} rows, {drawn:,} are drawn: {causes}without gaps or far outliers."
        return left_out if drawn < rows else ""

    def draw(self, axes: Axes, is_wrong: Mask | None = None) -> None:
        """Draw the points, with a ring around those of all the rows that `is_wrong` marks."""
        colours = to_rgba_array(self.groups.colours)[self.groups.codes[self.rows]]
        style = {"s": 16, "alpha": 0.7} if len(self.rows) < 1500 else {}
        drawing.points(axes, self.across.positions, self.up.positions, colours, **style)
        for axis, side in ((axes.xaxis, self.across), (axes.yaxis, self.up)):
            axis.set_ticks(list(side.ticks), list(side.ticks.values()))
            axis.set_label_text(drawing.wrapped(side.name, 36))
        axes.set(xlim=(-0.05, 1.05), ylim=(-0.05, 1.05))
        if max(map(len, self.across.ticks.values()), default=0) * len(self.across.ticks) > 50:
            axes.tick_params("x", labelrotation=30)
        if is_wrong is not None:
            wrong = self.points[is_wrong[self.rows]]
            ring: Any = {"facecolors": "none", "edgecolors": INK, "linewidths": 0.7}
            axes.scatter(wrong[:, 0], wrong[:, 1], 50, zorder=4, **ring)
            dots = [axes.plot([], [], "o", color=colour)[0] for colour in self.groups.colours]
            drawing.legend_below(axes, dots, self.groups.names)


def error_pictures(result: Result, tested: str) -> Iterator[Picture]:
    """Yield a classifier's errors on the two attributes that tell most, if there are two."""
    data, predictions = result.main.data, result.main.predictions
    used = {attribute.name for attribute in result.model.schema.predictors}
    places = [i for i in data.predictor_places if data.names[i] in used]
    places = [index for index in places if not data.attributes[index].is_pooled]
    if len(places) < 2 or not data.weights.any():
        return
    scores = relevance_of(data).scores
    x, y = sorted(places, key=lambda index: -scores[index])[:2]
    scatter = Scatter.of(data, x, y, None, MAX_MARKED_ROWS)
    is_wrong = (predicted_classes(predictions.predicted) != data.y) & (data.y >= 0)
    caption = f"Rings mark the rows that were misclassified {tested}. {scatter.caption(len(data))}"
    yield Picture("errors", "Errors", caption.strip(), lambda axes: scatter.draw(axes, is_wrong))
