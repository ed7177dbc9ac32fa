"""What a worker looks up or draws for the page, from the reader's and the report's own code."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.class_labels import has_class_codes
from arfflin.data.dataset import Dataset
from arfflin.evaluation.curves import ThresholdCurve
from arfflin.explorer.tables import Overview, Table
from arfflin.formats.load import read
from arfflin.report.cells import cell_rows
from arfflin.report.info import describe

PAGE_COLUMNS = 50


@lru_cache(maxsize=1)
def _data(table: Table) -> Dataset:
    return read(table.path, table.reading, table.target)


def overview(table: Table) -> Overview:
    """Read the table, which gives its notes, and return what it has."""
    _data.cache_clear()
    data = _data(table)
    kinds = ["nominal"] if data.target.is_nominal or has_class_codes(data) else []
    return Overview(
        rows=len(data),
        names=data.names,
        kinds=tuple(str(attribute.kind) for attribute in data.attributes),
        target=data.target,
        class_index=data.class_index,
        class_kinds=(*kinds, *["numeric"] * data.target.is_number),
    )


def attribute(table: Table, index: int) -> dict[str, Any]:
    """Return the statistics of one attribute, and its distribution by class."""
    from arfflin.report.html.data_distributions import Groups, distribution_of, groups_of

    data = _data(table)
    groups, [column] = groups_of(data), describe(data.select([index]))["attributes"]
    found = distribution_of(data, index, groups)
    legend = Groups(groups.codes[:0], groups.names, groups.colours)
    return {"column": column, "found": found, "groups": legend, "target": data.target.name}


def rows(table: Table, first_row: int, first_column: int, count: int) -> list[list[str]]:
    """Return the headings and the cells of so many rows, each after its number."""
    data = _data(table)
    places = list(range(len(data.attributes))[first_column : first_column + PAGE_COLUMNS])
    part = data.take(slice(first_row, first_row + count)).select(places)
    heading, *cells = cell_rows(part)
    return [["No.", *heading], *([str(n), *row] for n, row in enumerate(cells, first_row + 1))]


@dataclass(frozen=True)
class Drawn:
    """A picture in which a click means something.

    Attributes:
        svg, caption: The picture, and the text below it.
        places: Points of it, as shares of its width and height, of shape (..., 2).
        indices: What those points stand for: rows of a plot, or attributes of a matrix.
        legend: The name of the column that gives the colours, and its groups.
    """

    svg: str
    caption: str
    places: Floats
    indices: Integers
    legend: tuple[str, Any]


def _legend(data: Dataset, groups: Any) -> tuple[str, Any]:
    return data.target.name, {"names": groups.names, "colours": groups.colours}


def matrix(table: Table, chosen: tuple[int, ...]) -> Drawn | None:
    """Return the scatter matrix of some attributes, or of the most telling, with its panels."""
    from arfflin.report.html.data_distributions import groups_of
    from arfflin.report.html.data_page import telling_attributes
    from arfflin.report.html.scatter_matrix import panel_corners, scatter_matrix

    data = _data(table)
    if len(indices := list(chosen) if len(chosen) > 1 else telling_attributes(data)) < 2:
        return None
    corners, groups = panel_corners(len(indices)), groups_of(data)
    picture = scatter_matrix(data, indices, groups, width=6.5)
    svg, places = picture.located(corners.reshape(-1, 2))
    places = places.reshape(corners.shape)
    return Drawn(svg, picture.caption, places, np.array(indices), _legend(data, groups))


def plot(table: Table, x: int, y: int, colour: int, jitter: float) -> Drawn:
    """Return the large scatter plot, with the place of each row in it."""
    from arfflin.report.html.drawing import Picture
    from arfflin.report.html.scatter_plot import Scatter

    scatter = Scatter.of(data := _data(table).with_target(colour), x, y, jitter)
    caption = scatter.caption(len(data))
    svg, places = Picture("plot", "", caption, scatter.draw, (7.6, 4.5)).located(scatter.points)
    return Drawn(svg, caption, places, scatter.rows, _legend(data, scatter.groups))


def thresholds(curve: ThresholdCurve, threshold: float) -> list[tuple[str, str, str]]:
    """Return the title, the drawing and the caption of each picture of a threshold."""
    from arfflin.report.html.threshold_pictures import threshold_pictures

    return [(p.title, p.svg(), p.caption) for p in threshold_pictures(curve, threshold)]


def roc_curves(curves: Mapping[str, ThresholdCurve], label: str) -> list[tuple[str, str, str]]:
    """Return the same for the ROC curves of several results."""
    from arfflin.report.html.threshold_pictures import roc_comparison

    picture = roc_comparison(curves, label)
    return [(picture.title, picture.svg(), picture.caption)]
