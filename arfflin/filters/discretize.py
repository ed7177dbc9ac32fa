"""Weka's unsupervised Discretize."""

import itertools

import numpy as np

from arfflin import (
    Attribute,
    DataError,
    Dataset,
    Filter,
    Kind,
    Transform,
    format_number,
    option,
    register,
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
        changes = {}
        for index, cuts in self.cuts.items():
            old, column = data.attributes[index], data.column(index)
            new = Attribute(old.name, Kind.NOMINAL, self.labels[index], weight=old.weight)
            changes[index] = [(new, np.where(np.isnan(column), np.nan, cuts.searchsorted(column)))]
        return data.with_columns(changes)


@register
class Discretize(Filter):
    """Cuts each numeric column into intervals. A value on a cut goes to the lower one."""

    weka_name = WEKA_PACKAGE + "Discretize"
    unsupported_flags = {"-O": "choosing the number of bins", "-D": "binary attributes"}

    bin_numbers: bool = option("-Y", "Name the bins by number, not by range.", default=False)
    equal_frequency: bool = option("-F", "Bins of equal weight, not equal width.", default=False)
    invert: bool = invert_option()
    bins: int = option("-B", "The number of bins.", default=10, minimum=1, maximum=100_000)
    bin_weight: float = option(
        "-M", "With -F and above 0, each bin's weight instead.", default=-1.0
    )
    columns: str = columns_option()
    precision: int = option(
        "-precision", "Decimals in the labels.", default=6, minimum=0, maximum=340
    )

    def fit(self, data: Dataset) -> Bins:
        """Return the bins of each selected numeric column of `data`."""
        indices = select_predictors(data, self)
        cuts = {index: self._cuts(*non_missing(data, index)) for index in indices}
        labels = {index: self._labels(cuts[index]) for index in indices}
        for index, names in labels.items():
            if len(set(names)) < len(names):
                cause = "two of its bins get the same label; raise -precision, or give -Y"
                raise DataError(cause, data.source, attribute=data.names[index])
        return Bins(cuts=cuts, labels=labels)

    def _cuts(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        if not len(values) or not np.ptp(values):
            return np.zeros(0)
        if not self.equal_frequency:
            return np.asarray(values.min() + np.arange(1, self.bins) * (np.ptp(values) / self.bins))
        if self.bin_weight <= 0:
            return _equal_frequency_cuts(values, weights, self.bins, weights.sum() / self.bins)
        bins = int(weights.sum() / self.bin_weight) + 1
        return _equal_frequency_cuts(values, weights, bins, self.bin_weight)

    def _labels(self, cuts: np.ndarray) -> tuple[str, ...]:
        """Return Weka's label for each bin. The quotes are part of the label."""
        if not len(cuts):
            return ("'All'",)
        if self.bin_numbers:
            return tuple(f"'B{number + 1}of{len(cuts) + 1}'" for number in range(len(cuts) + 1))
        ends = ["-inf", *(format_number(cut, self.precision) for cut in cuts)]
        return (
            *(f"'({low}-{high}]'" for low, high in itertools.pairwise(ends)),
            f"'({ends[-1]}-inf)'",
        )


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
    return np.asarray((distinct[indices] + distinct[indices + 1]) / 2)
