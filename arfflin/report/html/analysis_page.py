"""An experiment's analysis as one page."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from arfflin.experiment.analysis import BETTER, WORSE, Ranking
from arfflin.report.analysis.layout import blocks_of
from arfflin.report.analysis.sheet import Sheet
from arfflin.report.html.drawing import BLUE, GREY, INK, ORANGE, WIDE, Picture, label, wrapped
from arfflin.report.html.templates import rendered

MAX_DATASET_PICTURES = 24
TABLE_CHARACTERS = 70
"""About so many fit between the learners' names and their tallies."""
LONG_WORD = 16
"""A heading with a longer word may break anywhere."""
_COLOURS = {BETTER: BLUE, WORSE: ORANGE}


def analysis_page(sheets: list[Sheet], whole_page: bool) -> str:
    """Return the HTML of `sheets` with their plots, as a fragment unless `whole_page`."""
    sections = [(sheet, list(_pictures(sheet, number))) for number, sheet in enumerate(sheets)]
    return rendered(
        "analysis.html",
        whole_page=whole_page,
        title="Comparison of learners",
        sections=sections,
        dataset_groups=_dataset_groups,
        long_word=LONG_WORD,
        max_pictures=MAX_DATASET_PICTURES,
    )


def _dataset_groups(sheet: Sheet) -> list[list[str]]:
    """Return the datasets in groups, each of which fits across the page as one table."""
    datasets, learners = sheet.table.datasets, sheet.table.learners
    widths = [max(len(sheet.mean(name, learner)) for learner in learners) for name in datasets]
    words = [max(name.split(), key=len, default="")[:LONG_WORD] for name in datasets]
    blocks = blocks_of(words, widths, TABLE_CHARACTERS, gap=3)
    return [[datasets[index] for index in block.columns] for block in blocks]


def _pictures(sheet: Sheet, number: int) -> Iterator[Picture]:
    """Yield the plots of a sheet. `number` keeps their names distinct from other sheets'."""
    table = sheet.table
    if len(table.learners) < 2:
        return
    lines = max(_name(sheet, learner).count("\n") for learner in table.learners) + 1
    if table.ranking:
        caption = (
            "Average ranks, with the best on the left. Learners that a thick line joins are closer "
            "than the critical difference (CD), so these datasets do not tell them apart."
        )
        size = WIDE, 1.5 + (0.04 + 0.1 * lines) * len(table.learners)
        draw = partial(_draw_critical_difference, sheet, table.ranking)
        yield Picture(
            f"critical-difference-{number}", "Critical-difference diagram", caption, draw, size
        )
    for index, dataset in enumerate(table.datasets[:MAX_DATASET_PICTURES]):
        caption = "Means, with the interval of each difference from the base."
        size = 4.9, 1.1 + (0.12 + 0.14 * lines) * len(table.learners)
        yield Picture(
            f"means-{number}-{index}", dataset, caption, partial(_draw_means, sheet, dataset), size
        )


def _name(sheet: Sheet, learner: str) -> str:
    return wrapped(sheet.numbered(learner), 26, lines=3)


def _draw_means(sheet: Sheet, dataset: str, axes: Axes) -> None:
    """Plot each learner's mean on `dataset`, with the interval of its difference from the base."""
    table = sheet.table
    for index, learner in enumerate(table.learners):
        if (cell := table.cells.get((dataset, learner))) is None:
            continue
        colour = _COLOURS.get(cell.verdict, GREY if index else INK)
        if index == 0:
            axes.axvline(cell.mean, color=INK, linewidth=0.8, linestyle="--")
        elif difference := cell.difference:
            ends = [
                cell.mean + end - difference.mean for end in (difference.lower, difference.upper)
            ]
            axes.plot(ends, [index, index], color=colour, linewidth=2)
        axes.plot(cell.mean, index, "o", color=colour, markersize=5.5)
    axes.set_yticks(
        range(len(table.learners)), [_name(sheet, name) for name in table.learners], size=8.5
    )
    axes.set(
        ylim=(len(table.learners) - 0.5, -0.5), xlabel=label(table.metric.replace("_", " "), 32)
    )


def cliques(ranks: list[float], distance: float) -> list[tuple[int, int]]:
    """Return the first and last index of each maximal run of `ranks` narrower than `distance`.

    `ranks` are in ascending order, and runs of one are left out.
    """
    ends = (np.searchsorted(ranks, np.add(ranks, distance)) - 1).tolist()
    return [(i, end) for i, end in enumerate(ends) if end > i and (i == 0 or end > ends[i - 1])]


def _draw_critical_difference(sheet: Sheet, ranking: Ranking, axes: Axes) -> None:
    """Draw Demšar's critical-difference diagram of the learners' average ranks."""
    ordered = sorted(ranking.average_ranks.items(), key=lambda item: item[1])
    count, ranks = len(ordered), [rank for _, rank in ordered]
    groups = cliques(ranks, ranking.critical_difference)
    margin, top = 0.04 * (count - 1), 0.4 * len(groups) + 0.8
    axes.plot([1, count], [0, 0], color=INK, linewidth=1)
    for tick in range(1, count + 1):
        axes.plot([tick, tick], [0, -0.2], color=INK, linewidth=1)
        if tick == 1 or tick % (1 + count // 16) == 0:
            axes.text(tick, -0.3, str(tick), ha="center", va="bottom")
    for index, (name, rank) in enumerate(ordered):
        is_left = index < count / 2
        depth = top + (index if is_left else count - 1 - index)
        edge = 1 - margin if is_left else count + margin
        axes.plot([rank, rank, edge], [0, depth, depth], color=GREY, linewidth=1)
        text = f"{wrapped(sheet.numbered(name), 34, lines=3)}: {rank:.2f}"
        side, shift = ("right", -margin / 3) if is_left else ("left", margin / 3)
        axes.text(edge + shift, depth, text, ha=side, va="center")
    for index, (first, last) in enumerate(groups):
        ends = [ranks[first] - margin / 5, ranks[last] + margin / 5]
        axes.plot(ends, [0.45 + 0.4 * index] * 2, color=BLUE, linewidth=3.5)
    bar_length = min(ranking.critical_difference, count - 1)
    axes.plot(
        [1, 1 + bar_length],
        [-1.5, -1.5],
        "|-" if bar_length < count - 1 else "-",
        color=BLUE,
        linewidth=1.5,
    )
    axes.text(
        1 + bar_length / 2,
        -1.65,
        f"CD = {ranking.critical_difference:.2f}",
        ha="center",
        va="bottom",
    )
    axes.set(
        xlim=(1 - 0.8 * (count - 1), count + 0.8 * (count - 1)),
        ylim=(top + (count + 1) // 2 - 0.5, -2.5),
    )
    axes.set_axis_off()
