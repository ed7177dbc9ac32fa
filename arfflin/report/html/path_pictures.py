"""Pictures of how a model chose its penalty or its number of components."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from arfflin.common.text import format_shortest
from arfflin.evaluation.result import Result
from arfflin.linear.solvers.tuning import TuningPath
from arfflin.report.html.drawing import BLUE, GREY, INK, PALETTE, Picture, short_labels

NAMED_TERMS = 8


def path_pictures(result: Result) -> Iterator[Picture]:
    """Yield the error curve and the coefficients' path, if the model of `result` has them."""
    view = result.model.view(result.data.take(slice(0)))
    if view is None or (path := view.path) is None:
        return
    choice = f"The dashes mark the choice, {format_shortest(path.chosen)}."
    if view.inverses:
        choice += f" The scale is that of {view.data.target.name}."
    yield Picture(
        "error-curve",
        f"Choice of {path.parameter}",
        f"The error by {path.method} inside the training rows, with a band of one standard error. "
        + choice,
        partial(_errors, path),
        size=(10.0, 2.9),
    )
    if path.terms:
        yield Picture(
            "coefficient-path",
            "Path of the coefficients",
            "The effect of one standard deviation of each of the terms that matter most. "
            "The model grows more complex to the right. " + choice,
            partial(_coefficients, path),
            size=(10.0, 3.9),
        )


def _errors(path: TuningPath, axes: Axes) -> None:
    low, high = path.errors - path.standard_errors, path.errors + path.standard_errors
    axes.fill_between(path.values, low, high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(path.values, path.errors, color=BLUE, marker="o", markersize=2.5)
    # The most complex models can be so bad that they would flatten the rest of the curve.
    if high.max() > 2 * high[0] > 0:
        axes.set_ylim(max(low.min() - 0.1 * high[0], 0), 2 * high[0])
    axes.set_ylabel(path.measure.capitalize())
    _mark_values(path, axes)


def _coefficients(path: TuningPath, axes: Axes) -> None:
    named, others = np.hsplit(path.coefficients, [NAMED_TERMS])
    axes.plot(path.values, others, color=GREY, linewidth=0.7, alpha=0.6)
    lines = [
        axes.plot(path.values, column, color=colour, linewidth=1.6)[0]
        for column, colour in zip(named.T, PALETTE, strict=False)
    ]
    names = short_labels(path.terms[:NAMED_TERMS], 36)
    axes.legend(lines, names, loc="center left", bbox_to_anchor=(1, 0.5))
    reach = 4 * np.abs(path.coefficients[path.values == path.chosen]).max()
    if reach:
        axes.set_ylim(*np.clip(axes.get_ylim(), -reach, reach))
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set_ylabel("Coefficient × standard deviation")
    _mark_values(path, axes)


def _mark_values(path: TuningPath, axes: Axes) -> None:
    """Set up the horizontal axis, with the simplest model on the left, and mark the choice."""
    if path.is_logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.xaxis.set_inverted(bool(path.values[0] > path.values[-1]))
    axes.axvline(path.chosen, color=INK, linestyle="--", linewidth=1)
    axes.set_xlabel(path.parameter.capitalize())
