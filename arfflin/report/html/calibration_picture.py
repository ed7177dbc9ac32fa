"""The picture of how often a class occurs among the rows that were given some probability of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arfflin.common.arrays import Floats, Integers
from arfflin.evaluation.result import Evaluation, Result
from arfflin.numerics.distributions import normal_quantiles
from arfflin.report.html import drawing
from arfflin.report.html.drawing import GREY, PALETTE, Picture

MAX_CLASSES = 3
MIN_BINS, MAX_BINS, ROWS_PER_BIN = 4, 10, 40
MIN_ROWS = 10
"""A bin with fewer rows joins a neighbour."""


@dataclass(frozen=True)
class Calibration:
    """One class's bins that have rows. Each attribute has the shape (bins,).

    Attributes:
        predicted: The mean probability.
        observed: The share of the rows that have the class.
        lower, upper: Wilson's 95% interval of that share.
    """

    predicted: Floats
    observed: Floats
    lower: Floats
    upper: Floats

    @classmethod
    def of(cls, evaluation: Evaluation, label: int) -> "Calibration":
        """Return bins of equal width over the probabilities of the class `label`."""
        rows = evaluation.predictions.labelled
        is_counted = (rows.weights > 0) & rows.predicted.any(axis=1)
        probabilities, weights = rows.predicted[is_counted, label], rows.weights[is_counted]
        count = np.clip(len(weights) // evaluation.repeats // ROWS_PER_BIN, MIN_BINS, MAX_BINS)
        edges = np.linspace(0, probabilities.max(initial=0), count + 1)
        bins = _joined(np.digitize(probabilities, edges[1:-1]), MIN_ROWS * evaluation.repeats)
        shares = weights / np.bincount(bins, weights)[bins]
        observed = np.bincount(bins, shares * (rows.actual[is_counted] == label)).clip(0, 1)
        # Uneven weights make fewer effective rows, and a row that is tested again is no new row.
        sizes = 1 / np.bincount(bins, shares**2) / evaluation.repeats
        predicted = np.bincount(bins, shares * probabilities).astype(float)
        return cls(predicted, observed, *_wilson(observed, sizes))


def _joined(bins: Integers, least: int) -> Integers:
    """Return each row's bin (rows,), numbered anew so that none has under `least` rows."""
    sizes = np.bincount(bins)
    numbers, held = np.zeros(len(sizes), np.intp), 0
    for index in range(1, len(sizes)):
        held += sizes[index - 1]
        if min(held, sizes[index:].sum()) >= least:
            numbers[index:], held = numbers[index] + 1, 0
    return numbers[bins]


def _wilson(shares: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    pull = normal_quantiles(np.array([0.975])) ** 2 / sizes
    centre, reach = shares + pull / 2, np.sqrt(pull * shares * (1 - shares) + pull**2 / 4)
    return (centre - reach) / (1 + pull), (centre + reach) / (1 + pull)


def calibration_pictures(result: Result, tested: str) -> Iterator[Picture]:
    """Yield the plot if any rows were held out. `tested` tells the caption which those are."""
    main, target = result.main, result.main.predictions.target
    if main is result.evaluations.get("training"):
        return
    caption = (
        f"Probabilities {tested}, in bins with 95% intervals. Where they can be taken at their "
        "word, the points follow the diagonal."
    )
    shown = [target.positive_index]
    if len(target.labels) > 2 and target.positive is None:
        shown = sorted(np.argsort(-main.confusion_matrix.sum(axis=1), kind="stable")[:MAX_CLASSES])
        if len(shown) < len(target.labels):
            caption += f" These are the {MAX_CLASSES} largest classes."
    if result.data.dependence:
        caption += " The intervals take the rows as independent, so they may be too narrow."
    curves = {target.labels[label]: Calibration.of(main, label) for label in shown}
    yield Picture("calibration", "Calibration", caption, partial(_draw, curves))


def _draw(curves: dict[str, Calibration], axes: Axes) -> None:
    top = max(np.r_[curve.predicted, curve.upper, 0.01].max() for curve in curves.values())
    axes.plot([0, top], [0, top], color=GREY, linewidth=1)
    lines = []
    for curve, colour in zip(curves.values(), PALETTE, strict=False):
        axes.vlines(curve.predicted, curve.lower, curve.upper, color=colour, alpha=0.45)
        lines += axes.plot(curve.predicted, curve.observed, "o-", color=colour, markersize=4.5)
    axes.set(xlabel="Predicted probability", ylabel="Observed share")
    drawing.legend_below(axes, lines, list(curves))
