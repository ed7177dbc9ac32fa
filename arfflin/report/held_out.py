"""The optional tables on held-out rows: each fold's measures, and each predictor's importance."""

import numpy as np

from arfflin.common.text import format_number, format_statistic
from arfflin.core.measure import Measure
from arfflin.evaluation.importance import SHUFFLES, Importance
from arfflin.evaluation.measures import BUILT_IN
from arfflin.evaluation.result import Evaluation

_DECIMALS = 4


def _heading(name: str, measure: Measure | None) -> str:
    return f"{name} %" if measure and measure.is_fraction else name


def _cell(value: float, measure: Measure | None) -> str:
    scale = 100 if measure and measure.is_fraction else 1
    return format_number(scale * value, _DECIMALS) if np.isfinite(value) else "?"


def fold_rows(evaluation: Evaluation) -> list[list[str]]:
    """Return a table of each fold's measures and their spread, with its headings first."""
    columns = evaluation.by_fold
    asked = {str(measure): measure for measure in evaluation.asked}
    measures = [asked.get(name) or BUILT_IN.get(name) for name in columns]
    values = np.column_stack(list(columns.values()))
    labels = [str(fold + 1) for fold in range(len(values))]
    if evaluation.repeats > 1:
        repeats = evaluation.fold_repeats
        within = np.arange(len(values)) - np.searchsorted(repeats, repeats)
        labels = [f"{r + 1}.{fold + 1}" for r, fold in zip(repeats, within, strict=True)]
    spread = [list(statistics.values()) for statistics in evaluation.fold_spread.values()]
    lines = zip([*labels, "Mean", "SD"], [*values, *np.transpose(spread)], strict=True)
    return [
        ["Fold", *map(_heading, columns, measures)],
        *([label, *map(_cell, line, measures)] for label, line in lines),
    ]


def importance_caption(importance: Importance) -> str:
    """Return the sentence that says what the table of importances shows."""
    way = "Fall" if importance.measure.higher_is_better else "Rise"
    unit = ", in percentage points," if importance.measure.is_fraction else ""
    return (
        f"{way} in {importance.measure}{unit} when the attribute is shuffled among "
        f"{importance.rows:,} held-out rows, over {SHUFFLES} shuffles"
    )


def importance_rows(importance: Importance) -> list[list[str]]:
    """Return a table of the predictors, the most important first, with its headings first."""
    scale = 100 if importance.measure.is_fraction else 1
    return [
        ["Attribute", "Mean", "SD"],
        *(
            [name, *(format_statistic(scale * value, 4) for value in statistics.values())]
            for name, statistics in importance.as_dict().items()
        ),
    ]
