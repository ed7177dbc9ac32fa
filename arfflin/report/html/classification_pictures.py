"""Pictures of a model of a nominal class."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from arfflin.common.text import format_number
from arfflin.core.model import Model
from arfflin.core.predictions import predicted_classes
from arfflin.data.dataset import Dataset
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.result import Result
from arfflin.report.html import drawing
from arfflin.report.html.drawing import GREY, INK, PALETTE, Picture, label, points, sample
from arfflin.report.html.regression_pictures import drawable_predictors

MAX_WRITTEN_CLASSES = 14
CURVE_POINTS = 400
GRID_SIDE = 260


def classification_pictures(result: Result, tested: str) -> Iterator[Picture]:
    """Yield the plots of `result`. `tested` tells the captions which rows were predicted."""
    data, metrics = result.data, result.main.metrics
    has_many_classes = len(metrics.labels) > len(PALETTE)
    if drawable_predictors(data):
        caption = (
            "The background is the class that the model predicts, and the points are the rows."
        )
        caption += drawing.sample_remark(len(data))
        caption += " Colours repeat after ten classes." if has_many_classes else ""
        yield Picture(
            "decision-regions", "Decision regions", caption, partial(_regions, result.model, data)
        )
    caption = f"Predictions {tested}. The correct ones are on the diagonal."
    yield Picture("confusion-matrix", "Confusion matrix", caption, partial(_confusion, metrics))
    if np.isfinite(metrics.per_class["roc_area"]).any():
        caption = f"Each class against the rest, {tested}. Guessing follows the diagonal."
        caption += f" These are the {len(PALETTE)} first." if has_many_classes else ""
        yield Picture("roc-curves", "ROC curves", caption, partial(_roc, metrics))


def _colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def _confusion(metrics: ClassificationMetrics, axes: Axes) -> None:
    matrix, count = metrics.confusion_matrix, len(metrics.labels)
    row_fractions = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1e-300)
    axes.imshow(
        row_fractions, cmap="Blues", vmin=0, vmax=1.15, aspect="auto", interpolation="nearest"
    )
    axes.grid(False)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="Predicted", ylabel="Actual")
    if count > MAX_WRITTEN_CLASSES:
        axes.set(xlabel="Predicted class, from 0", ylabel="Actual class, from 0")
        return
    names = [label(text, 18) for text in metrics.labels]
    rotation: Any = {"rotation": 40, "ha": "right"} if max(map(len, names)) * count > 45 else {}
    axes.set_xticks(range(count), names, **rotation)
    axes.set_yticks(range(count), names)
    axes.tick_params(length=0)
    for (row, column), cell in np.ndenumerate(matrix):
        colour, size = "white" if row_fractions[row, column] > 0.6 else INK, min(11, 60 / count)
        axes.text(
            column,
            row,
            format_number(float(cell), 1),
            ha="center",
            va="center",
            color=colour,
            size=size,
        )


def _roc(metrics: ClassificationMetrics, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    lines, names = [], []
    for index, area in enumerate(metrics.per_class["roc_area"][: len(PALETTE)]):
        if np.isnan(area):
            continue
        curve = metrics.curve(index)
        x = np.r_[0, curve.false_positives] / curve.negatives
        y = np.r_[0, curve.true_positives] / curve.positives
        kept = np.unique(
            np.searchsorted(x + y, np.linspace(0, 2, CURVE_POINTS)).clip(0, len(x) - 1)
        )
        lines += axes.plot(x[kept], y[kept], color=_colour(index), linewidth=1.7)
        names.append(f"{label(metrics.labels[index], 22)} (area {area:.3f})")
    axes.legend(lines, names, loc="lower right")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")


def _regions(model: Model, data: Dataset, axes: Axes) -> None:
    attributes, classes = data.predictors, data.target.labels
    columns = [data.column(index) for index in data.predictor_places]
    grids = [drawing.span(a, c, GRID_SIDE) for a, c in zip(attributes, columns, strict=True)]
    mesh = [plane.ravel() for plane in np.meshgrid(*grids)]
    predicted = predicted_classes(model.predict(Dataset.from_columns(attributes, mesh))).reshape(
        -1, len(grids[0])
    )
    tints = 0.8 + 0.2 * np.array([*map(to_rgb, map(_colour, range(len(classes)))), (1, 1, 1)])
    if len(attributes) == 1:  # The classes themselves make the second axis.
        attributes, columns = (*attributes, data.target), [*columns, data.column(data.class_index)]
        grids.append(drawing.span(data.target, columns[1], 0))
        predicted = np.repeat(predicted, len(classes), axis=0)
    edges = [
        drawing.axis_values(a, _edges(grid)) for a, grid in zip(attributes, grids, strict=True)
    ]
    axes.pcolormesh(*edges, tints[predicted], rasterized=True)
    axes.grid(False)
    rows = sample(*columns, data.column(data.class_index))
    x, y = (
        drawing.axis_values(a, column[rows]) for a, column in zip(attributes, columns, strict=True)
    )
    points(axes, x, y, [_colour(index) for index in data.y[rows]], alpha=0.9)
    drawing.label_axis(axes.xaxis, attributes[0])
    drawing.label_axis(axes.yaxis, attributes[1])
    names = [label(text, 18) for text in classes[: len(PALETTE)]]
    handles = [axes.plot([], [], "o", color=_colour(index))[0] for index in range(len(names))]
    axes.legend(handles, names, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _edges(centres: Any) -> Any:
    half = (centres[1] - centres[0]) / 2 if len(centres) > 1 else 0.5
    return np.r_[centres - half, centres[-1] + half]
