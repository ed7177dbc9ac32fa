"""Pearson's correlations among numbers and labels. A label counts as a column of 0 and 1."""

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.options import option
from arfflin.common.text import format_number
from arfflin.core.register import register
from arfflin.data.dataset import Dataset
from arfflin.data.transform import FillMissing
from arfflin.selection.base import WEKA_PACKAGE, AttributeEvaluator
from arfflin.selection.tables import Codes, label_sums, ratio


class Correlations:
    """The correlations of any column of some data with all its columns, the class included.

    A missing value counts as the mean or the mode, or for labels may be `separate`.

    Attributes:
        numeric, nominal: The indices of the columns of each kind.
        codes: The nominal columns.
        shares: The part of the weight that each of their slots has, of shape (slots,).
        deviations: Each column's standard deviation, pooled over its labels, of shape (columns,).
            Those of extreme numbers are in other units; see `scales`.
    """

    def __init__(self, data: Dataset, separate: bool = False) -> None:
        is_nominal = np.array([attribute.is_nominal for attribute in data.attributes])
        self.numeric, self.nominal = np.flatnonzero(~is_nominal), np.flatnonzero(is_nominal)
        filled = FillMissing.learn(data).apply(data) if data.has_missing.any() else data
        filled, self._units = _in_range(filled)
        self.codes = Codes(data if separate else filled, self.nominal.tolist(), {})
        self._weights, self._is_nominal = data.weights / data.weights.sum(), is_nominal
        self._filled, self._counts = filled, data.weights
        counts = self.codes.tables(np.zeros(len(data), dtype=np.intp), 1, data.weights)[:, 0]
        self.shares = counts / self.codes.by_column(counts)[self.codes.owners]
        self._label_spreads = np.sqrt(self.shares * (1 - self.shares))
        self.deviations = np.empty(len(is_nominal))
        self.deviations[self.numeric] = self._centre_numbers(filled)
        self.deviations[self.nominal] = np.sqrt(
            self.codes.by_column(self.shares * self._label_spreads**2)
        )

    @property
    def scales(self) -> Floats:
        """The deviations (columns,) in the data's own units."""
        return self.deviations * self._units

    def _centre_numbers(self, data: Dataset) -> Floats:
        """Keep the numbers (columns, rows) with their means, and return their deviations."""
        numbers, weights = data.values[:, self.numeric].T, self._weights
        if not data.is_sparse:
            numbers -= numbers[:, :1].copy()  # A constant then has no rounding errors.
            numbers -= (numbers @ weights)[:, None]
            self._numbers, self._means = numbers, np.zeros(len(numbers))
            return np.sqrt(np.einsum("ij,ij,j->i", numbers, numbers, weights))
        self._numbers, self._means = numbers, numbers @ weights
        columns = np.repeat(np.arange(len(self.numeric)), np.diff(numbers.indptr))
        stored, size = weights[numbers.indices], len(self.numeric)
        squares = np.bincount(columns, stored * (numbers.data - self._means[columns]) ** 2, size)
        zeros = np.where(
            np.diff(numbers.indptr) < len(data), 1 - np.bincount(columns, stored, size), 0
        )
        deviations = np.sqrt(squares + np.maximum(zeros, 0) * self._means**2)
        return np.where(deviations > 1e-13 * abs(self._means), deviations, 0)

    def with_number(self, index: int) -> tuple[Floats, Floats]:
        """Return a numeric column's correlations with the numbers and with the labels' slots."""
        column = self._filled.column(index)
        scaled = ratio(column - column @ self._weights, self.deviations[index]) * self._weights
        numbers = self._numbers @ scaled - self._means * scaled.sum()
        labels = self.codes.tables(np.zeros(len(column), dtype=np.intp), 1, scaled)[:, 0]
        return ratio(numbers, self.deviations[self.numeric]), ratio(labels, self._label_spreads)

    def with_labels(self, index: int) -> tuple[Floats, Floats, Floats]:
        """Return the correlations of a nominal column's slots with the numbers and with all slots.

        Their shapes are (numeric, own slots) and (slots, own slots). Third comes the part of the
        weight that each pair of slots has.
        """
        number = int(self.nominal.searchsorted(index))
        own, labels = self.slots_of(index), self.codes.column(number)
        shares, spreads = self.shares[own], self._label_spreads[own]
        sums = label_sums(self._numbers, labels, len(own), self._weights)
        scales = np.outer(self.deviations[self.numeric], spreads)
        joint = self.codes.tables(labels, len(own), self._counts) / self._counts.sum()
        pairs = ratio(joint - np.outer(self.shares, shares), np.outer(self._label_spreads, spreads))
        return ratio(sums - np.outer(self._means, shares), scales), pairs, joint

    def slots_of(self, index: int) -> Integers:
        """Return the slots of the nominal column at `index`."""
        number = self.nominal.searchsorted(index)
        return np.arange(self.codes.firsts[number], self.codes.lasts[number] + 1)

    def pooled(self, numbers: Floats, slots: Floats) -> Floats:
        """Return a value for each column, from the numbers' values and the sums over `slots`."""
        values = np.empty(len(self.deviations))
        values[self.numeric], values[self.nominal] = numbers, self.codes.by_column(slots)
        return values

    def sizes(self, index: int) -> Floats:
        """Return the size of a column's correlation with each column, averaged over labels."""
        if not self._is_nominal[index]:
            numbers, labels = self.with_number(index)
            return self.pooled(abs(numbers), abs(labels) * self.shares)
        numbers, pairs, joint = self.with_labels(index)
        shares = self.shares[self.slots_of(index)]
        return self.pooled(abs(numbers) @ shares, (abs(pairs) * joint).sum(axis=1))


def _in_range(data: Dataset) -> tuple[Dataset, Floats]:
    """Return `data` with the columns rescaled whose squares would not fit, and each one's unit."""
    ends = [data.values.min(axis=0), data.values.max(axis=0)]
    sizes = abs(np.vstack([end.toarray() if data.is_sparse else end for end in ends])).max(axis=0)
    is_extreme = (sizes > 1e100) | ((sizes > 0) & (sizes < 1e-100))
    changes = {
        index: [(data.attributes[index], data.column(index) / sizes[index])]
        for index in np.flatnonzero(is_extreme).tolist()
    }
    return data.with_columns(changes), np.where(is_extreme, sizes, 1)


@register
class CorrelationAttributeEval(AttributeEvaluator):
    """Scores an attribute by Pearson's correlation with the class, averaged over its labels."""

    weka_name = WEKA_PACKAGE + "CorrelationAttributeEval"

    detailed: bool = option("-D", "Also print each label's correlation.", default=False)

    def merits(self, data: Dataset) -> Floats:
        table, numbers, labels = _with_class(data)
        return table.pooled(numbers, labels * table.shares)[:-1]

    def describe(self, data: Dataset) -> str:
        if not (self.detailed and any(attribute.is_nominal for attribute in data.predictors)):
            return "\tCorrelation Ranking Filter"
        table, _, labels = _with_class(data)
        text = "\tCorrelation Ranking Filter\n\tDetailed output for nominal attributes"
        for index in table.nominal[table.nominal != data.class_index]:
            pairs = zip(data.attributes[index].labels, labels[table.slots_of(index)], strict=False)
            text += f"\n\n{data.names[index]}"
            text += "".join(f"\n\t{label}: {format_number(size, 6)}" for label, size in pairs)
        return text + "\n"


def _with_class(data: Dataset) -> tuple[Correlations, Floats, Floats]:
    """Return the class's correlation with each number and slot. Only two numbers keep a sign."""
    table, index = Correlations(data), data.class_index
    if data.target.is_number:
        numbers, labels = table.with_number(index)
        return table, numbers, abs(labels)
    numbers, pairs, _ = table.with_labels(index)
    shares = table.shares[table.slots_of(index)]
    return table, abs(numbers) @ shares, abs(pairs) @ shares
