"""Giving each label of a grouped summary its indicator, for the solvers that need all columns."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.linear.summaries.factor import r_factor


def with_indicators(summary: Any) -> Any:
    """Return the `Summary` of the same rows as the grouped `summary`, in its plain layout."""
    layout, sums = summary.layout.plain, summary.group_sums
    start, count = layout.spans[summary.layout.grouped].start, len(sums) - 1

    def widened(values: Floats, own: Any, at: int = start) -> Floats:
        return np.concatenate([values[:at], own, values[at:]])

    def expanded(rows: Floats, labels: Any) -> Floats:
        return widened(rows.T, (np.arange(count)[:, None] == labels) * rows[:, 0], 1 + start).T

    def factored(rows: Floats) -> Any:
        return r_factor(expanded(rows, np.arange(len(rows))))

    sizes, unweighted, few = sums[:-1, 0], summary.unweighted_factor, summary.few_rows
    has_others = np.count_nonzero(sums[:, 0]) > (sizes > 0)
    return replace(
        summary,
        layout=layout,
        factor=factored(summary.factor),
        unweighted_factor=None if unweighted is None else factored(unweighted),
        flagged=tuple(column + count * (column >= start) for column in summary.flagged),
        known_weight=widened(summary.known_weight, sizes),
        mean=widened(summary.mean, np.zeros(count)),
        minimum=widened(summary.minimum, ~has_others),
        maximum=widened(summary.maximum, sizes > 0),
        label_sums=widened(summary.label_sums, sums[:-1, 1:], layout.is_indicator[:start].sum()),
        few_rows=None if few is None else expanded(few, summary.few_labels),
        group_sums=None,
        few_labels=None,
    )
