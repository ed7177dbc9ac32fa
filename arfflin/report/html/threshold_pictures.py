"""What one threshold on a class's probability does, on its ROC curve and on its cost curve.

The cost curve is that of Drummond and Holte (2006).
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arfflin.evaluation.curves import ThresholdCurve
from arfflin.report.html import drawing
from arfflin.report.html.drawing import BLUE, GREY, ORANGE, PALETTE, Picture

SIZE = 4.6, 3.0


def threshold_pictures(curve: ThresholdCurve, threshold: float) -> list[Picture]:
    """Return the ROC curve and the cost curve, with `threshold` marked on both."""
    tp, fp = curve.counts(threshold)
    rates = fp / curve.negatives, tp / curve.positives

    def roc(axes: Axes) -> None:
        _roc({"": curve}, axes)
        axes.plot(*rates, "o", color=ORANGE, markersize=8, clip_on=False)

    def costs(axes: Axes) -> None:
        (false, true), shares = curve.rates, np.linspace(0, 1, 201)[:, None]
        least = (false * (1 - shares) + (1 - true) * shares).min(axis=1)
        axes.plot([0, 0.5, 1], [0, 0.5, 0], color=GREY, linewidth=1)
        axes.plot(shares, least, color=BLUE, linewidth=1.7)
        axes.plot([0, 1], [rates[0], 1 - rates[1]], color=ORANGE, linewidth=1.7)
        axes.set(xlabel="Probability cost of the class", ylabel="Normalised expected cost")
        axes.set(xlim=(0, 1), ylim=(0, 0.55))

    about = "The line is this threshold, and the curve is the best one for each balance of costs."
    return [
        Picture("roc-curve", "ROC curve", "The dot is this threshold.", roc, SIZE),
        Picture("cost-curve", "Cost curve", about, costs, SIZE),
    ]


def roc_comparison(curves: Mapping[str, ThresholdCurve], label: str) -> Picture:
    """Return the ROC curves of several models for the class `label`."""
    caption = f"For the class {drawing.label(label)}. Guessing follows the diagonal."
    return Picture("roc-comparison", "ROC curves", caption, partial(_roc, curves))


def _roc(curves: Mapping[str, ThresholdCurve], axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
    pairs = zip(curves.values(), PALETTE, strict=False)
    lines = [axes.plot(*curve.rates, color=colour, linewidth=1.7)[0] for curve, colour in pairs]
    if len(lines) > 1:
        axes.legend(lines, drawing.short_labels(list(curves), 26), loc="lower right")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
