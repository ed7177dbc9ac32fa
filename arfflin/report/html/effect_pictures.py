"""Pictures of the effect of each curved term or interaction."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arfflin.common.errors import pluralize
from arfflin.common.text import format_statistic
from arfflin.data.attribute import Kind, categories, unique_name
from arfflin.data.dataset import Dataset
from arfflin.evaluation.result import Result
from arfflin.report.html import drawing
from arfflin.report.html.drawing import GREY, PALETTE, Picture
from arfflin.report.html.effect_curves import MAX_LINES, EffectCurves, Line

MAX_PLOTS = 8
RUG_MARKS = 150


def effect_pictures(result: Result) -> Iterator[Picture]:
    """Yield a plot for each of the first curved terms and interactions of the model."""
    curves, data, taken = EffectCurves(result), result.data, set[str]()
    for number, columns in enumerate(curves.subjects[:MAX_PLOTS], 1):
        if not (lines := curves.lines(*columns)):
            continue
        names = [data.names[index] for index in columns]
        caption = _caption(curves, columns, lines)
        if number == MAX_PLOTS and (further := len(curves.subjects) - MAX_PLOTS):
            caption += f" The page leaves out {pluralize(further, 'further effect')}."
        words = "-by-".join(re.sub(r"\W+", "-", name.lower())[:20] for name in names)
        title = "Effect of " + " by ".join(drawing.short_labels(names, 42 // len(names)))
        draw = partial(_draw, curves, columns[0], _named(data, lines))
        yield Picture(unique_name(f"effect-of-{words}", taken), title, caption, draw)


def _caption(curves: EffectCurves, columns: tuple[int, ...], lines: list[Line]) -> str:
    data = curves.result.data
    caption = "The prediction, with any other column at its median or its commonest label."
    if any(np.isfinite(line.band).any() for line in lines):
        shapes = "Bars" if curves.is_discrete(columns[0]) else "Bands"
        caption += f" {shapes} are 95% confidence intervals."
    if not curves.is_discrete(columns[0]):
        caption += " The marks below show where the rows lie."
    drawn = [len(lines[0].grid), *(len({n.setting[i] for n in lines}) for i in columns[1:])]
    for index, count in zip(columns, drawn, strict=True):
        values = data.column(index)
        if curves.is_discrete(index) and count < len(np.unique(values[~np.isnan(values)])):
            caption += f" Only {count} labels of {drawing.label(data.names[index])} are drawn."
    return caption


def _named(data: Dataset, lines: list[Line]) -> list[tuple[str, Line]]:
    """Return the lines to draw, each with one number a point, and their names in the legend."""
    target = data.target
    if len(target.labels) > 2 and target.positive is None and not lines[0].setting:
        [line], sizes = lines, np.bincount(data.labelled().y)
        labels = sorted(np.argsort(-sizes, kind="stable")[:MAX_LINES])
        return [(target.labels[k], replace(line, predicted=line.predicted[:, k])) for k in labels]
    if target.is_nominal:
        lines = [replace(n, predicted=n.predicted[:, target.positive_index]) for n in lines]
    return [(", ".join(_text(data, *cell) for cell in n.setting.items()), n) for n in lines]


def _text(data: Dataset, index: int, value: float) -> str:
    """Return a value of the column at `index` as a legend or a tick shows it."""
    attribute = data.attributes[index]
    if np.isnan(value):
        return "?"
    if attribute.kind is Kind.DATE:
        return str(np.datetime_as_string(np.datetime64(int(value), "ms"), "auto"))
    if attribute.is_number:
        return format_statistic(value, 4)
    return str(categories(attribute, data.pools)[int(value)])


def _draw(curves: EffectCurves, along: int, named: list[tuple[str, Line]], axes: Axes) -> None:
    data, (names, lines) = curves.result.data, zip(*named, strict=True)
    handles, is_discrete = [], curves.is_discrete(along)
    for number, (line, colour) in enumerate(zip(lines, PALETTE, strict=False)):
        if is_discrete:  # The lines stand a little apart, so that their bars do not overlap.
            x = np.arange(len(line.grid)) + 0.07 * (number - (len(lines) - 1) / 2)
            axes.vlines(x, *line.band, color=colour, alpha=0.6)
            handles += axes.plot(x, line.predicted, "o-", color=colour, linewidth=1, markersize=5)
        else:
            axes.fill_between(line.grid, *line.band, color=colour, alpha=0.16, linewidth=0)
            handles += axes.plot(line.grid, line.predicted, color=colour, linewidth=1.8)
    if is_discrete:
        axes.set_xlabel(drawing.wrapped(data.names[along], 36))
        drawing.name_ticks(axes.xaxis, [_text(data, along, x) for x in lines[0].grid], 3.8)
        axes.set_xlim(-0.5, len(lines[0].grid) - 0.5)
    else:
        drawing.label_axis(axes.xaxis, data.attributes[along])
        _rug(data, along, axes)
    if not data.target.is_nominal:
        drawing.label_axis(axes.yaxis, data.target, "Predicted ")
    elif names[0] and not lines[0].setting:
        axes.set_ylabel("Probability")
    else:
        positive = data.target.labels[data.target.positive_index]
        axes.set_ylabel(drawing.wrapped(f"Probability of {data.target.title} = {positive}", 36))
    if any(names):
        title = ", ".join(data.names[index] for index in lines[0].setting) or data.target.name
        drawing.legend_below(axes, handles, names, title)


def _rug(data: Dataset, index: int, axes: Axes) -> None:
    values = data.column(index)[data.weights > 0]
    marks = np.unique(np.nanquantile(values, np.linspace(0, 1, RUG_MARKS), method="inverted_cdf"))
    place = axes.get_xaxis_transform()
    axes.plot(marks, np.full(len(marks), 0.015), "|", color=GREY, alpha=0.6, transform=place)
    axes.margins(y=0.08)
