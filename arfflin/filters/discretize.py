"""Weka's unsupervised Discretize, and the bins that the supervised one makes too."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Filter,
    Floats,
    Kind,
    Transform,
    format_number,
    option,
    register,
    unique_name,
)
from arfflin.filters.columns import (
    WEKA_PACKAGE,
    columns_option,
    invert_option,
    non_missing,
    select_predictors,
)


class Bins(Transform):
    """A transform that replaces numbers by the labels of their intervals.

    Attributes:
        cuts: By column index, the sorted cut points, of shape (bins - 1,).
        labels: By column index, the label of each bin.
    """

    cuts: dict[int, np.ndarray]
    labels: dict[int, tuple[str, ...]]

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the binned columns nominal. Missing values stay missing."""
        attributes, changes = list(data.attributes), {}
        values = data.values.copy() if data.is_sparse else data.values.copy(order="F")
        for index, cuts in self.cuts.items():
            old = attributes[index]
            attributes[index] = Attribute(
                old.name, Kind.NOMINAL, self.labels[index], weight=old.weight
            )
            if not data.is_sparse:
                values[:, index] = _codes(values[:, index], cuts)
            elif len(cuts) and cuts[0] < 0:  # The cells that are not stored leave the first bin.
                changes[index] = [(attributes[index], _codes(data.column(index), cuts))]
            else:
                stored = slice(*values.indptr[index : index + 2])
                values.data[stored] = _codes(values.data[stored], cuts)
        if data.is_sparse:
            values.eliminate_zeros()
        return replace(data, attributes=tuple(attributes), values=values).with_columns(changes)


class Thresholds(Transform):
    """A transform that replaces numbers by a two-label column for each cut.

    Attributes:
        cuts: By column index, the sorted cut points, of shape (cuts,).
        labels: By column index, the two labels for each cut.
        spread_weight: Whether the new columns share the old one's weight, or each have all of it.
    """

    cuts: dict[int, np.ndarray]
    labels: dict[int, tuple[tuple[str, ...], ...]]
    spread_weight: bool

    @classmethod
    def of(
        cls, cuts: dict[int, Floats], precision: int, numbered: bool, spread_weight: bool = False
    ) -> "Thresholds":
        """Return the transform for these cuts, with labels as `interval_labels` makes them."""
        labels = {
            index: tuple(interval_labels(cut, precision, numbered) for cut in points[:, None])
            for index, points in cuts.items()
        }
        return cls(cuts=cuts, labels=labels, spread_weight=spread_weight)

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the new columns. A column without a cut becomes one of one label."""
        changes, taken = dict[int, list[tuple[Attribute, Floats]]](), set(data.names)
        for index, cuts in self.cuts.items():
            old, column = data.attributes[index], data.column(index)
            if not len(cuts):
                new = Attribute(old.name, Kind.NOMINAL, interval_labels(cuts), weight=old.weight)
                changes[index] = [(new, _codes(column, cuts))]
                continue
            weight = old.weight / len(cuts) if self.spread_weight else old.weight
            changes[index] = []
            for number, labels in enumerate(self.labels[index]):
                name = unique_name(f"{old.name}_{number + 1}", taken)
                new = Attribute(name, Kind.NOMINAL, labels, weight=weight)
                changes[index].append((new, _codes(column, cuts[number : number + 1])))
        return data.with_columns(changes)


def _codes(values: Floats, cuts: Floats) -> Floats:
    return np.where(np.isnan(values), np.nan, cuts.searchsorted(values))


def interval_labels(cuts: Floats, precision: int = 6, numbered: bool = False) -> tuple[str, ...]:
    """Return Weka's label for each bin. The quotes are part of the label."""
    if not len(cuts):
        return ("'All'",)
    if numbered:
        return tuple(f"'B{number + 1}of{len(cuts) + 1}'" for number in range(len(cuts) + 1))
    ends = ["-inf", *(format_number(cut, precision) for cut in cuts)]
    return (
        *(f"'({low}-{high}]'" for low, high in itertools.pairwise(ends)),
        f"'({ends[-1]}-inf)'",
    )


def distinct_labels(cuts: Floats, precision: int, numbered: bool) -> tuple[str, ...]:
    """Return the labels for distinct `cuts`, with further decimals if two would be the same."""
    while len(set(labels := interval_labels(cuts, precision, numbered))) <= len(cuts):
        precision += 1
    return labels


def precision_option() -> Any:
    """Declare the option that rounds the numbers in the bins' labels."""
    text = "The number of decimal places in the bins' labels."
    return option("-precision", text, default=6, minimum=0, maximum=340)


class BinningFilter(Filter):
    """What both Discretize filters declare first."""

    binary: bool = option("-D", "Make a binary column for each cut point.", default=False)
    bin_numbers: bool = option(
        "-Y", "Label the bins by their numbers instead of their ranges.", default=False
    )


@register
class Discretize(BinningFilter):
    """Divides numeric columns into bins. A value on a cut point goes to the lower bin."""

    weka_name = WEKA_PACKAGE + "Discretize"
    unsupported_flags = {"-O": "choosing the number of bins"}

    equal_frequency: bool = option(
        "-F", "Use equal-frequency bins instead of equal-width bins.", default=False
    )
    invert: bool = invert_option()
    bins: int = option("-B", "The number of bins.", default=10, minimum=1, maximum=100_000)
    bin_weight: float = option(
        "-M",
        "With -F, the total row weight that each bin should hold. A value above 0 overrides -B.",
        default=-1.0,
    )
    columns: str = columns_option()
    precision: int = precision_option()

    def fit(self, data: Dataset) -> Transform:
        """Return the bins of each selected numeric column of `data`."""
        indices = select_predictors(data, self)
        cuts = {index: self._cuts(*non_missing(data, index)) for index in indices}
        if self.binary:
            return Thresholds.of(cuts, self.precision, self.bin_numbers)
        labels = {i: distinct_labels(cuts[i], self.precision, self.bin_numbers) for i in indices}
        return Bins(cuts=cuts, labels=labels)

    def _cuts(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if not len(values) or not np.ptp(values):
            return np.zeros(0)
        if not self.equal_frequency:
            return np.unique(values.min() + np.arange(1, self.bins) * (np.ptp(values) / self.bins))
        if self.bin_weight <= 0:
            return _equal_frequency_cuts(values, weights, self.bins, weights.sum() / self.bins)
        bins = int(weights.sum() / self.bin_weight) + 1
        return _equal_frequency_cuts(values, weights, bins, self.bin_weight)


def _equal_frequency_cuts(
    values: np.ndarray, weights: np.ndarray, bins: int, first_bin_weight: float
) -> np.ndarray:
    """Return at most `bins` - 1 cut points for `values` and `weights` of shape (n,).

    Each is the midpoint that comes nearest to an equal part of the remaining weight.
    """
    distinct, codes = np.unique(values, return_inverse=True)
    below = np.cumsum(np.bincount(codes, weights))
    cuts: list[int] = []
    for remaining in range(bins, 1, -1):
        first, taken = (cuts[-1] + 1, below[cuts[-1]]) if cuts else (0, 0.0)
        if first == len(distinct) - 1:
            break
        wanted = taken + (below[-1] - taken) / remaining if cuts else first_bin_weight
        cut = int(np.clip(below.searchsorted(wanted), first, len(distinct) - 2))
        cuts.append(
            cut - 1 if cut > first and wanted - below[cut - 1] < below[cut] - wanted else cut
        )
    indices = np.array(cuts, dtype=int)
    return np.unique((distinct[indices] + distinct[indices + 1]) / 2)
