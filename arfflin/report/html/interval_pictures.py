"""A model's coefficients or odds ratios, each as a point with its interval."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from arfflin.common.arrays import Floats
from arfflin.diagnostics.diagnose import Diagnostics
from arfflin.linear.statistics.significance import Significance
from arfflin.report.html import drawing
from arfflin.report.html.coefficient_tables import named_rows
from arfflin.report.html.drawing import BLUE, GREY, INK, Picture
from arfflin.report.html.effects import effects_of

MAX_COEFFICIENTS = 25
MAX_LOG_ODDS = 100


def coefficients_picture(diagnostics: Diagnostics, is_wide: bool) -> Picture:
    """Return the effects of a regression, each for one deviation of its column."""
    effects = [effect for effect in effects_of(diagnostics) if effect.estimate]
    estimates = filter(None, (effect.estimate for effect in effects))
    table = np.reshape([(e.estimate, e.lower, e.upper) for e in estimates], (-1, 3))
    table *= np.array([effect.deviation for effect in effects])[:, None]
    changed = "the log of the mean" if diagnostics.fit.view.family else "the class"

    def finish(axes: Axes) -> None:
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set_xlabel(f"Change in {changed} per deviation")

    names = [effect.name for effect in effects]
    draw, size, cut = _intervals(names, table, np.abs(table[:, 0]), finish, is_wide)
    caption = f"Each on one scale{_interval_remark(diagnostics.inference, 0)}{cut}"
    return Picture("coefficients", "Coefficients with intervals", caption, draw, size)


def odds_pictures(tests: Significance) -> Iterator[Picture]:
    """Yield the odds ratios of a logistic regression, if any has an interval."""
    rows = named_rows(tests, with_intercept=False)
    rows = {n: row for n, row in rows.items() if max(-row.lower, row.upper) < MAX_LOG_ODDS}

    def finish(axes: Axes) -> None:
        axes.axvline(1, color=GREY, linewidth=1)
        axes.set(xscale="log", xlabel="Odds ratio")
        decades = np.ptp(np.log10(axes.get_xlim()))
        steps = ticker.LogLocator(subs=(1, 2, 5) if decades < 3 else (1,), numticks=10)
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6) if decades < 0.8 else steps)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_locator(ticker.NullLocator())

    if rows:
        table, t = np.array([r.ratios for r in rows.values()]), [r.t for r in rows.values()]
        draw, size, cut = _intervals([*rows], table, np.abs(t), finish, is_wide=True)
        caption = f"Each for one unit, or against a reference label{_interval_remark(tests, 1)}"
        yield Picture("odds-ratios", "Odds ratios", caption + cut, draw, size)


def _interval_remark(tests: Significance, no_effect: int) -> str:
    if tests.inference.why_undefined:
        return "."
    kind = ("approximate " if tests.inference.all_caveats else "") + f"{tests.confidence:.0%}"
    return f", with its {kind} interval. One that crosses {no_effect} may have no effect."


def _intervals(
    names: Sequence[str],
    table: Floats,
    sizes: Floats,
    finish: Callable[[Axes], None],
    is_wide: bool,
) -> tuple[Callable[[Axes], None], tuple[float, float], str]:
    """Return what draws `table` (terms, 3) of estimates and ends, its size, and any remark.

    Of many terms it draws those with the greatest `sizes` (terms,).
    """
    shown = np.sort(np.argsort(-sizes, kind="stable")[:MAX_COEFFICIENTS])
    is_wide = is_wide or len(shown) > 12
    labels = drawing.short_labels([names[index] for index in shown], 44 if is_wide else 22)

    def draw(axes: Axes) -> None:
        indices = np.arange(len(shown))
        axes.hlines(indices, table[shown, 1], table[shown, 2], color=BLUE, linewidth=2)
        axes.plot(table[shown, 0], indices, "o", color=INK, markersize=5)
        axes.set_yticks(indices, labels)
        axes.set_ylim(len(shown) - 0.5, -0.5)
        finish(axes)

    cut = f" These are the {len(shown)} largest." if len(shown) < len(names) else ""
    return draw, (drawing.WIDE, 1.4 + 0.2 * len(shown)) if is_wide else (4.9, 3.7), cut
