"""The picture of permutation importance."""

from functools import partial

from matplotlib.axes import Axes

from arfflin.evaluation.importance import Importance
from arfflin.report.held_out import importance_caption
from arfflin.report.html.drawing import BLUE, GREY, INK, Picture, fit_ticks, short_labels

MAX_BARS = 15


def importance_picture(importance: Importance) -> Picture:
    """Return a bar for each of the most important predictors."""
    caption = f"{importance_caption(importance)}. The lines are one standard deviation."
    if len(importance.names) > MAX_BARS:
        caption += f" These are the first {MAX_BARS} of {len(importance.names):,}."
    return Picture("importance", "Permutation importance", caption, partial(_bars, importance))


def _bars(importance: Importance, axes: Axes) -> None:
    losses = importance.losses[:MAX_BARS] * (100 if importance.measure.is_fraction else 1)
    positions, spread = range(len(losses)), losses.std(axis=1, ddof=1)
    axes.barh(positions, losses.mean(axis=1), xerr=spread, color=BLUE, ecolor=INK)
    axes.set_yticks(positions, short_labels(importance.names[:MAX_BARS], 24))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.invert_yaxis()
    fit_ticks(axes.xaxis)
