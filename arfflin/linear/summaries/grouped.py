"""The form of summary in which one attribute of many labels has sums by label, and no columns."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset
from arfflin.linear.summaries.factor import factor_by_label, r_factor, sums_by_label
from arfflin.linear.summaries.layout import Layout, label_codes
from arfflin.linear.summaries.summary import Summary, stacked, unfactored


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupedSummary(Summary):
    """A summary whose factors begin with a row for each label, as `factor_by_label` says.

    Attributes:
        owner: The index of the attribute of those labels.
        group_sums: The weight and the sums of the target columns for each label and for none, of
            shape (labels + 1, 1 + target columns).
        few_labels: The label of each of `few_rows`, or the count of labels for none.
    """

    owner: int
    group_sums: Floats
    few_labels: Integers

    @classmethod
    def _of_block(cls, data: Dataset, layout: Layout) -> "GroupedSummary":
        owner = layout.grouped
        assert owner is not None
        count, rows = len(layout.attributes[owner].labels), unfactored(data, layout)
        codes, y = label_codes(data.column(owner), count), data.y[:, None]
        targets = y == np.arange(len(data.target.labels)) if data.target.is_nominal else y
        sums = sums_by_label(codes, data.weights, np.c_[np.ones(len(data)), targets], count + 1)
        few = codes[:0] if rows.few_rows is None else codes[data.weights > 0]
        rows = rows.factored(functools.partial(factor_by_label, codes=codes, count=count + 1))
        return cls(**rows.factor_fields(), owner=owner, group_sums=sums, few_labels=few)

    @classmethod
    def merged(cls, parts: Sequence[Any]) -> "GroupedSummary":
        """Return the summary of all the rows of `parts`, which have the same layout."""
        sums, rows = functools.reduce(np.add, (part.group_sums for part in parts)), stacked(parts)
        # The rows after the labels' own have 0 among the ones, and so count for no label.
        codes = np.concatenate([np.arange(len(part.factor)) % len(sums) for part in parts])
        rows = rows.factored(functools.partial(factor_by_label, codes=codes, count=len(sums)))
        few = codes[:0] if rows.few_rows is None else np.concatenate([p.few_labels for p in parts])
        return cls(**rows.factor_fields(), owner=parts[0].owner, group_sums=sums, few_labels=few)

    def without_groups(self) -> Summary:
        """Return the summary of the other attributes alone."""
        layout, factor = self.layout.ungrouped, r_factor(self.factor)
        changes = {"layout": layout, "factor": factor, "unweighted_factor": None}
        return Summary(**self.factor_fields() | changes)

    def plain(self) -> Summary:
        """Return the summary in which each label has its indicator."""
        layout, sums = self.layout.plain, self.group_sums
        start, count, sizes = layout.spans[self.owner].start, len(sums) - 1, sums[:-1, 0]

        def widened(values: Floats, own: Any, at: int = start) -> Floats:
            return np.concatenate([values[:at], own, values[at:]])

        def expanded(rows: Floats, labels: Any) -> Floats:
            return widened(rows.T, (np.arange(count)[:, None] == labels) * rows[:, 0], 1 + start).T

        has_others = np.count_nonzero(sums[:, 0]) > (sizes > 0)
        summary = replace(
            Summary(**self.factor_fields()),
            layout=layout,
            flagged=tuple(column + count * (column >= start) for column in self.flagged),
            known_weight=widened(self.known_weight, sizes),
            mean=widened(self.mean, np.zeros(count)),
            minimum=widened(self.minimum, ~has_others),
            maximum=widened(self.maximum, sizes > 0),
            label_sums=widened(self.label_sums, sums[:-1, 1:], layout.is_indicator[:start].sum()),
            few_rows=None if self.few_rows is None else expanded(self.few_rows, self.few_labels),
        )
        return summary.factored(lambda rows: r_factor(expanded(rows, np.arange(len(rows)))))
