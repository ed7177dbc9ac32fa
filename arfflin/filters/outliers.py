"""Weka's InterquartileRange."""

from dataclasses import replace

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Filter,
    Floats,
    Kind,
    Transform,
    UsageError,
    option,
    record_departure,
    register,
    unique_name,
)
from arfflin.filters.columns import WEKA_PACKAGE, columns_option, insert_columns, select_predictors


class FlagOutliers(Transform):
    """A transform that appends columns which tell whether values lie far outside the quartiles.

    Attributes:
        quartiles: The three quartiles, of shape (3,), by the column's index.
        factors: How many interquartile ranges away outliers begin, and extreme values.
        extremes_are_outliers, per_column, offsets: The filter's options.
        plain_rows: Whether the rows become dense and lose their weights, as in Weka.
    """

    quartiles: dict[int, Floats]
    factors: tuple[float, float]
    extremes_are_outliers: bool
    per_column: bool
    offsets: bool
    plain_rows: bool

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the new columns at the end."""
        added, overall = {}, np.zeros((2, len(data)), dtype=bool)
        for index, (low, median, high) in self.quartiles.items():
            name, column = data.names[index], data.column(index)
            overall |= (flags := self._flags(column, low, high))
            if self.per_column:
                added[f"{name}_Outlier"], added[f"{name}_ExtremeValue"] = flags
            if self.offsets:
                with np.errstate(all="ignore"):
                    added[f"{name}_Offset"] = (column - median) / (high - low)
        if not self.per_column:
            added["Outlier"], added["ExtremeValue"] = overall
        taken, pairs = set(data.names), []
        for name, cells in added.items():
            new = Attribute(unique_name(name, taken))
            if cells.dtype == bool:
                new = replace(new, kind=Kind.NOMINAL, labels=("no", "yes"))
            pairs.append((new, cells.astype(float)))
        if self.plain_rows:
            data = replace(data, values=data.to_numpy(), weights=np.ones(len(data)))
        return insert_columns(data, len(data.names), pairs)

    def _flags(self, column: Floats, low: float, high: float) -> Floats:
        """Return whether each value is an outlier, and whether it is extreme: shape (2, rows)."""
        margins = (factor * (high - low) for factor in self.factors)
        is_far, is_extreme = ((column < low - each) | (column > high + each) for each in margins)
        return np.array([is_far & (self.extremes_are_outliers | ~is_extreme), is_extreme])


@register
class InterquartileRange(Filter):
    """Adds columns that flag outliers and extreme values, by their distance from the quartiles."""

    weka_name = WEKA_PACKAGE + "InterquartileRange"

    columns: str = columns_option()
    outlier_factor: float = option(
        "-O",
        "An outlier lies more than this many interquartile ranges outside the quartiles.",
        default=3.0,
        minimum=0,
    )
    extreme_factor: float | None = option(
        "-E", "The same factor for an extreme value. Default: twice -O.", default=None
    )
    extremes_are_outliers: bool = option(
        "-E-as-O", "Also flag extreme values as outliers.", default=False
    )
    per_column: bool = option(
        "-P", "Add a pair of flags for each column, instead of one pair for all.", default=False
    )
    offsets: bool = option(
        "-M",
        "Also add each value's distance from the median, in interquartile ranges. Implies -P.",
        default=False,
    )

    def validate(self) -> None:
        """Refuse extreme values that are nearer than outliers."""
        if self.extreme_factor is not None and self.extreme_factor <= self.outlier_factor:
            raise UsageError("-E must be above -O, as extreme values lie beyond the outliers")

    def for_data(self, data: Dataset) -> Filter:
        """Return the filter with the options that others imply."""
        extreme = self.extreme_factor or 2 * self.outlier_factor or None
        return self.with_options(extreme_factor=extreme, per_column=self.per_column or self.offsets)

    def fit(self, data: Dataset) -> FlagOutliers:
        """Return the transform with the quartiles of the selected predictors of `data`."""
        indices = select_predictors(data, self)
        if not self.as_weka and data.has_missing[indices].any():
            record_departure("missing values did not count as the largest for the quartiles")
        if not self.as_weka and (data.is_weighted or data.is_sparse):
            record_departure("InterquartileRange kept the rows' weights and sparseness")
        return FlagOutliers(
            quartiles={index: self._quartiles(data.column(index)) for index in indices},
            factors=(self.outlier_factor, self.extreme_factor or 2 * self.outlier_factor),
            extremes_are_outliers=self.extremes_are_outliers,
            per_column=self.per_column or self.offsets,
            offsets=self.offsets,
            plain_rows=self.as_weka,
        )

    def _quartiles(self, column: Floats) -> Floats:
        """Return Weka's quartiles (3,), whose means of two values lie one rank above the usual."""
        values = np.sort(column if self.as_weka else column[~np.isnan(column)])
        if not (count := len(values)):
            return np.full(3, np.nan)
        half, quarter = count // 2, count // 4
        ranks = np.array([quarter, half, count - quarter - 1])
        is_between = np.array([half, count, half]) % 2 == 0
        return (values[ranks] + values.take(ranks + is_between, mode="clip")) / 2
