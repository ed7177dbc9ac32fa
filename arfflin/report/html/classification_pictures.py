"""Pictures of a model of a nominal class."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError
from arfflin.common.text import format_number, format_statistic
from arfflin.core.formulas import without_omitted
from arfflin.core.model import Model
from arfflin.core.predictions import predicted_classes
from arfflin.data.dataset import Dataset
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.result import Result
from arfflin.report.html import drawing
from arfflin.report.html.calibration_picture import calibration_pictures
from arfflin.report.html.drawing import GREY, INK, PALETTE, Picture, points, sample
from arfflin.report.html.regression_pictures import drawable_predictors, predictable
from arfflin.report.html.scatter_plot import error_pictures

MAX_CLASSES = 30
MAX_NARROW_CLASSES = 7
GRID_SIDE = 260


def classification_pictures(result: Result, tested: str) -> Iterator[Picture]:
    """Yield the plots of `result`. `tested` tells the captions which rows were predicted."""
    data, metrics = without_omitted(result.data), result.main.metrics
    has_many_classes = len(metrics.labels) > len(PALETTE)
    if drawable_predictors(data):
        caption = (
            "The background is the class that the model predicts, and the points are the rows."
        )
        caption += drawing.sample_remark(len(data))
        caption += " Colours repeat after ten classes." if has_many_classes else ""
        most = max(len(attribute.labels) for attribute in data.attributes)
        size = (drawing.WIDE, 5.8) if most > MAX_NARROW_CLASSES else (4.9, 3.7)
        draw = partial(_regions, result.model, data)
        yield Picture("decision-regions", "Decision regions", caption, draw, size)
    yield _confusion_picture(metrics, tested)
    yield from error_pictures(result, tested)
    if np.isfinite(metrics.per_class["roc_area"]).any():
        caption = f"Each class against the rest, {tested}. Guessing follows the diagonal."
        caption += f" These are the {len(PALETTE)} largest classes." if has_many_classes else ""
        size = (drawing.WIDE, 4.4) if len(metrics.labels) > MAX_NARROW_CLASSES else (4.9, 3.7)
        yield Picture("roc-curves", "ROC curves", caption, partial(_roc, metrics), size)
    yield from calibration_pictures(result, tested)


def _colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def largest_classes(metrics: ClassificationMetrics, count: int) -> Integers:
    """Return the indices of the `count` classes with the most rows, in ascending order."""
    return np.sort(np.argsort(-metrics.confusion_matrix.sum(axis=1), kind="stable")[:count])


def _confusion_picture(metrics: ClassificationMetrics, tested: str) -> Picture:
    matrix, names = metrics.confusion_matrix, list(metrics.labels)
    caption = f"Predictions {tested}. The correct ones are on the diagonal."
    if len(names) > MAX_CLASSES:
        kept = largest_classes(metrics, MAX_CLASSES - 1)
        for _ in ("rows", "columns"):
            matrix = np.vstack([matrix[kept], np.delete(matrix, kept, 0).sum(axis=0)]).T
        names = [*(names[index] for index in kept), f"({len(names) - len(kept):,} others)"]
        caption += " The smallest classes are added up, so the last cell also holds errors."
    is_wide = len(names) > MAX_NARROW_CLASSES
    size = (drawing.WIDE, 3 + 0.25 * len(names)) if is_wide else (4.9, 3.7)
    draw = partial(_confusion, matrix, names, is_wide)
    return Picture("confusion-matrix", "Confusion matrix", caption, draw, size)


def _confusion(matrix: Floats, names: list[str], is_wide: bool, axes: Axes) -> None:
    row_fractions = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
    axes.imshow(
        row_fractions, cmap="Blues", vmin=0, vmax=1.15, aspect="auto", interpolation="nearest"
    )
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="Predicted", ylabel="Actual")
    limit, width = (28, drawing.WIDE) if is_wide else (16, 4.9)
    inches = width - 0.5 - min(limit, max(map(len, names))) / drawing.CHARACTERS_PER_INCH
    for axis in (axes.xaxis, axes.yaxis):
        drawing.name_ticks(axis, names, inches, limit)
    axes.tick_params(length=0)
    borders = np.arange(len(names) - 1) + 0.5
    for lines in (axes.hlines, axes.vlines):
        lines(borders, -0.5, len(names) - 0.5, color="#e3eaf1", linewidth=0.6)
    cells = {at: _count_text(float(n)) for at, n in np.ndenumerate(matrix) if n or not is_wide}
    # A digit is 0.64 of the font's size wide, and an inch has 72 points.
    size = min(10, 100 * inches / len(names) / max(map(len, cells.values()), default=1))
    for (row, column), text in cells.items():
        colour = "white" if row_fractions[row, column] > 0.6 else INK
        axes.text(
            column, row, text, ha="center", va="center", color=colour, size=size, in_layout=False
        )


def _count_text(weight: float) -> str:
    return format_number(weight, 1) if 1 <= weight < 100 else format_statistic(weight, 2)


def _roc(metrics: ClassificationMetrics, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    lines, names = [], []
    is_wide = len(metrics.labels) > MAX_NARROW_CLASSES
    shown = largest_classes(metrics, len(PALETTE)).tolist()
    short = drawing.short_labels([metrics.labels[index] for index in shown], 44 if is_wide else 22)
    for position, index in enumerate(shown):
        if np.isnan(area := metrics.per_class["roc_area"][index]):
            continue
        lines += axes.plot(
            *metrics.curve(index).thinned().rates, color=_colour(position), linewidth=1.7
        )
        names.append(f"{short[position]} (area {area:.3f})")
    beside: Any = {"loc": "center left", "bbox_to_anchor": (1.02, 0.5)}
    axes.legend(lines, names, **beside if is_wide else {"loc": "lower right"})
    axes.set(xlabel="False positive rate", ylabel="True positive rate")


def _regions(model: Model, data: Dataset, axes: Axes) -> None:
    attributes, classes = data.predictors, data.target.labels
    columns = [data.column(index) for index in data.predictor_places]
    grids = [drawing.span(a, c, GRID_SIDE) for a, c in zip(attributes, columns, strict=True)]
    defined = map(partial(predictable, model), grids, columns)
    mesh = Dataset.from_columns(attributes, [plane.ravel() for plane in np.meshgrid(*defined)])
    predicted: Any = np.full(len(mesh), -1)
    with suppress(DataError):  # A formula such as log(a - b) is undefined in a part of the plane.
        predicted = predicted_classes(model.predict(mesh))
    predicted = predicted.reshape(-1, len(grids[0]))
    tints = 0.8 + 0.2 * np.array([*map(to_rgb, map(_colour, range(len(classes)))), (1, 1, 1)])
    if len(attributes) == 1:  # The classes themselves make the second axis.
        attributes, columns = (*attributes, data.target), [*columns, data.column(data.class_index)]
        grids.append(drawing.span(data.target, columns[1], 0))
        predicted = np.repeat(predicted, len(classes), axis=0)
    axes.pcolormesh(*map(_edges, grids), tints[predicted], rasterized=True)
    axes.grid(False)
    rows = sample(*columns, data.column(data.class_index))
    x, y = (column[rows] for column in columns)
    points(axes, x, y, [_colour(index) for index in data.y[rows]], alpha=0.9)
    drawing.label_axis(axes.xaxis, attributes[0])
    drawing.label_axis(axes.yaxis, attributes[1])
    names = drawing.short_labels(classes[: len(PALETTE)], 16)
    handles = [axes.plot([], [], "o", color=_colour(index))[0] for index in range(len(names))]
    across = 5 if len(classes) > MAX_NARROW_CLASSES else 3
    axes.figure.legend(handles, names, loc="outside lower center", ncols=across, columnspacing=1)


def _edges(centres: Any) -> Any:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return np.r_[centres - half, centres[-1] + half]
