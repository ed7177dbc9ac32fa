"""A summary taken apart by attribute, so that a filter can change it as it would the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.linear.summaries.layout import Layout
from arfflin.linear.summaries.summary import Summary
from arfflin.numerics.scaling import deviation_of_scaled


@dataclass(frozen=True)
class SummaryColumn:
    """What a summary knows of one attribute, which has `width` expanded columns.

    The k rows are those of all the summary's factors, one below the other.

    Attributes:
        summary: The summary that it came from.
        ones: The intercept's column, of shape (k,).
        body: The centred number or the labels' indicators, of shape (k, width).
        missing: The indicator of a missing value, of shape (k,), or None if there is none.
        known_weight, mean, minimum, maximum: As in `Summary`, of shape (width,).
        label_sums: As in `Summary`, of shape (labels, target columns).
    """

    summary: Summary
    ones: Floats
    body: Floats
    missing: Floats | None
    known_weight: Floats
    mean: Floats
    minimum: Floats
    maximum: Floats
    label_sums: Floats

    @property
    def deviation(self) -> float:
        """The weighted standard deviation of a number's known values."""
        centred = self.body[: len(self.summary.factor), 0]
        return float(deviation_of_scaled(centred, self.known_weight[0]))

    def rescaled(self, origin: float, slope: float, shift: float) -> "SummaryColumn":
        """Return the column of (x - origin) * slope + shift, for a number x."""
        if not self.known_weight[0]:
            return self
        mean, *ends = (
            (x - origin) * slope + shift for x in (self.mean, self.minimum, self.maximum)
        )
        low, high = np.minimum(*ends), np.maximum(*ends)
        return replace(self, body=self.body * slope, mean=mean, minimum=low, maximum=high)

    def filled_with_mean(self) -> "SummaryColumn":
        """Return the column of a number whose missing values are its mean."""
        return replace(
            self,
            missing=None,
            known_weight=np.array([self.summary.weight]),
            minimum=np.minimum(self.minimum, self.mean),
            maximum=np.maximum(self.maximum, self.mean),
        )

    def filled_with_label(self, label: int) -> "SummaryColumn":
        """Return the column of a nominal attribute whose missing values have the index `label`."""
        if self.missing is None:
            return self
        summary, target = self.summary, self.summary.layout.target_span
        totals = summary.known_weight[target]
        totals = totals if summary.layout.target.is_nominal else totals * summary.mean[target]
        chosen = np.arange(len(self.mean)) == label
        return replace(
            self,
            body=self.body + np.outer(self.missing, chosen),
            missing=None,
            known_weight=self.known_weight + chosen * (summary.weight - self.known_weight.sum()),
            label_sums=self.label_sums + np.outer(chosen, totals - self.label_sums.sum(axis=0)),
        )

    def indicator(self, label: int) -> "SummaryColumn":
        """Return the column of a number that is 1 for the index `label`, and 0 for other labels."""
        inside, outside = self.known_weight[label], np.delete(self.known_weight, label).sum()
        share = inside / (inside + outside) if inside else 0.0
        known = self.ones if self.missing is None else self.ones - self.missing
        seen = [value for value, weight in ((0.0, outside), (1.0, inside)) if weight]
        return replace(
            self,
            body=(self.body[:, label] - known * share)[:, None] * (len(seen) > 1),
            known_weight=np.array([inside + outside]),
            mean=np.array([share]),
            minimum=np.array([min(seen, default=np.inf)]),
            maximum=np.array([max(seen, default=-np.inf)]),
            label_sums=self.label_sums[:0],
        )


_FACTORS = ("factor", "unweighted_factor", "few_rows")
_BY_COLUMN = ("known_weight", "mean", "minimum", "maximum")


def _factors(summary: Summary) -> dict[str, Floats]:
    return {name: rows for name in _FACTORS if (rows := getattr(summary, name)) is not None}


def split_summary(summary: Any) -> list[SummaryColumn]:
    """Return the column of each attribute of a `Summary`, which has no powers."""
    layout, rows = summary.layout, np.vstack(list(_factors(summary).values()))
    ones, body = rows[:, 0], rows[:, 1 : 1 + layout.width]
    flags = dict(zip(summary.flagged, rows[:, 1 + layout.width :].T, strict=True))
    indicators_before = np.r_[0, np.cumsum(layout.is_indicator)]

    def missing(attribute: Attribute, span: slice) -> Floats | None:
        if span.start == span.stop:
            return None
        if not attribute.is_nominal:
            return flags.get(span.start)
        is_complete = summary.known_weight[span].sum() >= summary.weight * (1 - 1e-12)
        return None if is_complete else ones - body[:, span].sum(axis=1)

    return [
        SummaryColumn(
            summary,
            ones,
            body[:, span],
            missing(attribute, span),
            label_sums=summary.label_sums[slice(*indicators_before[[span.start, span.stop]])],
            **{name: getattr(summary, name)[span] for name in _BY_COLUMN},
        )
        for attribute, span in zip(layout.attributes, layout.spans, strict=True)
    ]


def join_summary(columns: Sequence[SummaryColumn], header: Dataset) -> Summary:
    """Return the summary whose attributes are those of `header`, with one of `columns` each."""
    summary = columns[0].summary
    layout = replace(
        Layout.of(header), max_held=summary.layout.max_held, is_testable=summary.layout.is_testable
    )
    flags = {
        span.start: column.missing
        for column, attribute, span in zip(columns, header.attributes, layout.spans, strict=True)
        if column.missing is not None and not attribute.is_nominal
    }
    rows = np.column_stack([columns[0].ones, *(c.body for c in columns), *flags.values()])
    fields, start = {}, 0
    for name, old in _factors(summary).items():
        fields[name], start = rows[start : start + len(old)], start + len(old)
    for name in (*_BY_COLUMN, "label_sums"):
        fields[name] = np.concatenate([getattr(column, name) for column in columns])
    return summary.after_filters(layout=layout, flagged=tuple(flags), **fields)
