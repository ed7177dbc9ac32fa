"""Each attribute's distribution by class, as bars that a template draws.

They are not drawn by matplotlib, which would take several seconds for a hundred attributes.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import pluralize
from arfflin.common.text import format_statistic
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.numerics.scaling import binary_unit
from arfflin.report.html.data_bins import commonest, labels_of, quantile_bins, renumbered
from arfflin.report.html.drawing import BLUE, GREY, PALETTE, label, short_labels
from arfflin.report.html.ticks import fitting_ticks
from arfflin.report.info import date_texts

MAX_BARS = 12
MAX_CLASS_BARS = 20
MAX_BINS = 30
AXIS_CHARACTERS = 40
BAND_COLOURS = ("#2b4c9b", "#4fa8c7", "#f0b429", "#d1451b")
OTHERS_COLOUR = "#c9d0d6"


@dataclass(frozen=True)
class Groups:
    """The rows, grouped by their class.

    Attributes:
        codes: Each row's group, of shape (rows,).
        names, colours: Those of each group.
    """

    codes: Integers
    names: list[str]
    colours: list[str]


def groups_of(data: Dataset) -> Groups:
    """Group the rows by the commonest labels of the class, or by the quarters of a numeric one."""
    if data.target_index is None or data.target.kind is Kind.RELATIONAL:
        return Groups(np.zeros(len(data), np.intp), ["all rows"], [BLUE])
    groups = _class_bands(data) if data.target.is_number else _class_labels(data)
    if not (groups.codes < 0).any():
        return groups
    codes = np.where(groups.codes < 0, len(groups.names), groups.codes)
    return Groups(codes, [*groups.names, "(missing)"], [*groups.colours, GREY])


def _class_labels(data: Dataset) -> Groups:
    labels, codes = labels_of(data, data.class_index)
    kept, others = commonest(codes, data.weights, len(PALETTE))
    names = short_labels([labels[index] for index in np.sort(kept)], 60)
    colours = list(PALETTE[: len(kept)])
    if others:
        names, colours = [*names, f"({others:,} more)"], [*colours, OTHERS_COLOUR]
    # Without others, only rows of no weight have a label that was not kept.
    return Groups(np.minimum(renumbered(codes, np.sort(kept)), len(names) - 1), names, colours)


def _class_bands(data: Dataset) -> Groups:
    bins = quantile_bins(data.y, data.weights, len(BAND_COLOURS))
    used, names = np.flatnonzero(np.bincount(bins + 1)[1:]), []
    for band in used:
        values = data.y[bins == band]
        names.append(_range_text(data.target, values.min(), values.max()))
    shades = np.linspace(0, len(BAND_COLOURS) - 1, len(used)).round().astype(int)
    return Groups(renumbered(bins, used), names, [BAND_COLOURS[shade] for shade in shades])


def _range_text(attribute: Attribute, low: float, high: float) -> str:
    """Return "low to high", with enough digits to tell the two apart, or one if they are equal."""
    if attribute.kind is Kind.DATE:
        return " to ".join(dict.fromkeys(date_texts(np.array([low, high]))))
    digits = next((d for d in range(6, 18) if f"{low:.{d - 2}g}" != f"{high:.{d - 2}g}"), 15)
    ends = (format_statistic(x, digits) if math.isfinite(x) else str(x) for x in (low, high))
    return " to ".join(dict.fromkeys(ends))


@dataclass(frozen=True)
class Scale:
    """The stretch of a numeric attribute that is drawn, cut into equal bins.

    Attributes:
        low, high: Its ends, divided by `unit`.
        unit: A power of two that keeps differences within the range of a float.
        is_date, is_whole: Whether the values are dates, and whether they are whole numbers.
    """

    low: float
    high: float
    unit: float
    bins: int
    is_date: bool
    is_whole: bool

    @classmethod
    def of(cls, attribute: Attribute, values: Floats) -> "Scale":
        """Return the scale of finite `values` (n,), without the few that would squash the rest."""
        unit = binary_unit(values)
        scaled = values / unit
        cut = math.ceil(len(values) / 200) if len(values) >= 20 else 0
        start, end = np.partition(scaled, [cut, -1 - cut])[[cut, -1 - cut]]
        if end > start:
            reach = 3 * (end - start)
            scaled = scaled[(scaled >= start - reach) & (scaled <= end + reach)]
        low, high = float(scaled.min()), float(scaled.max())
        bins = min(MAX_BINS, max(6, round(2 * len(values) ** 0.4)))
        is_whole = unit == 1 and max(-low, high) < 2**51 and bool((scaled == np.rint(scaled)).all())
        if is_whole:  # Each bin holds equally many whole numbers, or the bars would be ragged.
            count = high - low + 1
            step = 1 if count <= MAX_BINS + 1 else math.ceil(count / bins)
            bins = math.ceil(count / step)
            low, high = low - 0.5, low - 0.5 + bins * step
        elif low == high:
            low, high, bins = low - (abs(low) or 1) / 2, high + (abs(low) or 1) / 2, 1
        return cls(low, high, unit, bins, attribute.kind is Kind.DATE, is_whole)

    def positions(self, values: Any) -> Any:
        """Return where `values` lie, from 0 to 1, and NaN for those that are not on the scale."""
        with np.errstate(over="ignore"):
            found = (np.divide(values, self.unit) - self.low) / (self.high - self.low)
        return np.where((found >= 0) & (found <= 1), found, np.nan)

    def ticks(self, room: float) -> dict[float, str]:
        """Return labels by their position from 0 to 1, for an axis of `room` characters."""
        low, high = self.low * self.unit, self.high * self.unit
        ticks = fitting_ticks(low, high, room, is_date=self.is_date, is_whole=self.is_whole)
        return {float(self.positions(value)): text for value, text in ticks.items()}


@dataclass(frozen=True)
class Distribution:
    """The picture of one attribute: a histogram, a bar for each label, or only words.

    Attributes:
        facts: Phrases about the column, and about what is not drawn.
        weights: The weight of each bin or label in each group, of shape (bars, groups).
        labels: The label of each bar, or none for a histogram.
        ticks: The labels of a histogram's axis, by their position from 0 to 1.
    """

    facts: list[str]
    weights: Floats = field(default_factory=lambda: np.zeros((0, 1)))
    labels: list[str] = field(default_factory=list)
    ticks: dict[float, str] = field(default_factory=dict)

    @property
    def totals(self) -> list[str]:
        """The weight of each bar, as text."""
        return [format_statistic(total, 4) for total in self.weights.sum(axis=1)]

    @property
    def tallest(self) -> str:
        """The weight of the largest bar, as text."""
        return format_statistic(self.weights.sum(axis=1).max(), 4)

    @property
    def parts(self) -> Floats:
        """The start and length of each part of a bar, of shape (bars, groups, 2), up to 100."""
        lengths = self.weights / self.weights.sum(axis=1).max() * 100
        # A bar of a few rows among a million is still to be seen.
        lengths /= lengths.sum(axis=1, keepdims=True).clip(1e-300, 1)
        return np.stack([np.cumsum(lengths, axis=1) - lengths, lengths], axis=2).round(1)


def distribution_of(data: Dataset, index: int, groups: Groups) -> Distribution:
    """Return the distribution of the attribute at `index` in each of the `groups`."""
    attribute, column = data.attributes[index], data.column(index)
    if not (~np.isnan(column) & (data.weights > 0)).any():
        return Distribution(["no values to draw"])
    if attribute.kind is Kind.RELATIONAL:
        return Distribution(["nested tables, which are not drawn"])
    if attribute.is_number:
        return _histogram(attribute, np.where(data.weights > 0, column, np.nan), data, groups)
    labels, codes = labels_of(data, index)
    most = MAX_CLASS_BARS if index == data.target_index else MAX_BARS
    kept, others = commonest(codes, data.weights, most)
    kept = kept if others else np.sort(kept)
    facts = [pluralize(len(kept) + others, "label" if attribute.is_nominal else "text")]
    if others and len(kept) + others == np.count_nonzero((codes >= 0) & (data.weights > 0)):
        return Distribution([*facts, f"none repeats, such as {label(labels[kept[0]], 60)}"])
    bars = renumbered(codes, kept)
    if others:
        rows = pluralize(int((bars == len(kept)).sum()), "row")
        facts.append(f"not drawn: the rarest {others:,}, in {rows}")
    weights = _tally(bars, len(kept), data, groups)
    return Distribution(facts, weights, short_labels([labels[code] for code in kept], 80))


def _histogram(attribute: Attribute, column: Floats, data: Dataset, groups: Groups) -> Distribution:
    finite, infinite = column[np.isfinite(column)], int(np.isinf(column).sum())
    omitted = [pluralize(infinite, "infinite value")] if infinite else []
    if not len(finite):
        return Distribution([f"not drawn: {omitted[0]}"])
    extent = _range_text(attribute, finite.min(), finite.max())
    scale = Scale.of(attribute, finite)
    positions = scale.positions(column)
    if outliers := len(finite) - np.count_nonzero(~np.isnan(positions)):
        omitted.append(pluralize(int(outliers), "far outlier"))
    facts = [f"not drawn: {' and '.join(omitted)}"] if omitted else []
    bins = np.nan_to_num(np.minimum(positions * scale.bins, scale.bins - 1), nan=-1)
    weights = _tally(bins.astype(np.intp), scale.bins, data, groups)
    if finite.min() == finite.max():
        return Distribution(["constant", *facts], weights, [extent])
    return Distribution([extent, *facts], weights, ticks=scale.ticks(AXIS_CHARACTERS))


def _tally(bars: Integers, count: int, data: Dataset, groups: Groups) -> Floats:
    """Return the weights (count, groups) of the rows whose `bars` (rows,) are 0 to `count` - 1."""
    width = len(groups.names)
    sums = np.bincount((bars + 1) * width + groups.codes, data.weights, (count + 2) * width)
    return np.asarray(sums, dtype=float).reshape(-1, width)[1 : count + 1]
