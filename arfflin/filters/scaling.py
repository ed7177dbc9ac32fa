"""Weka's Normalize and Standardize."""

from dataclasses import replace

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Filter,
    Floats,
    Record,
    SummaryColumn,
    Transform,
    option,
    register,
)
from arfflin.filters.columns import WEKA_PACKAGE, Fitted, non_missing, select_predictors
from arfflin.numerics.scaling import weighted_deviation


class Scale(Record):
    """An affine map, under which x becomes (x - origin) / unit * factor + shift."""

    origin: float = 0.0
    unit: float = 1.0
    factor: float = 1.0
    shift: float = 0.0

    def apply(self, column: Floats, into: Floats) -> None:
        """Write the mapped values of `column` to `into`. Both have the shape (rows,)."""
        np.subtract(column, self.origin, out=into)
        if self.unit != 1:
            into /= self.unit
        if self.factor != 1:
            into *= self.factor
        into += self.shift


class Rescale(Transform):
    """A transform that applies `scales`, an affine map for each column index."""

    scales: dict[int, Scale]

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the columns rescaled."""
        if data.is_sparse:
            changes = {i: [(data.attributes[i], data.column(i))] for i in self.scales}
            for index, [(_, column)] in changes.items():
                self.scales[index].apply(column, into=column)
            return data.with_columns(changes).with_attributes(self._attributes(data))
        values = np.empty(data.values.shape, order="F")
        for index, (column, into) in enumerate(zip(data.values.T, values.T, strict=True)):
            self.scales.get(index, Scale()).apply(column, into)
        return replace(data, values=values, attributes=self._attributes(data))

    def _attributes(self, data: Dataset) -> tuple[Attribute, ...]:
        """A column that is rescaled is no longer a date, and has no unit."""
        return tuple(
            Attribute(old.name, weight=old.weight) if index in self.scales else old
            for index, old in enumerate(data.attributes)
        )

    def apply_to_summary(self, columns: list[SummaryColumn]) -> list[SummaryColumn]:
        """Return the summary's `columns`, rescaled."""
        scales = map(self.scales.get, range(len(columns)))
        return [
            column.rescaled(scale.origin, scale.factor / scale.unit, scale.shift)
            if scale
            else column
            for column, scale in zip(columns, scales, strict=True)
        ]


@register
class Normalize(Filter):
    """Rescales each numeric column so that its training values lie between 0 and 1."""

    weka_name = WEKA_PACKAGE + "Normalize"

    scale: float = option("-S", "The length of the new range.", default=1.0)
    translation: float = option("-T", "The lower end of the new range.", default=0.0)

    def fit(self, data: Dataset) -> Rescale:
        """Return the transform that rescales each numeric predictor by its range in `data`."""
        ranges = {index: _range(data.column(index)) for index in select_predictors(data, self)}
        return Rescale(scales={index: self._scale(*ends) for index, ends in ranges.items()})

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Return that transform from the ranges in a summary."""
        chosen = {index: columns[index] for index in select_predictors(header, self)}
        scales = {i: self._scale(c.minimum[0], c.maximum[0]) for i, c in chosen.items()}
        return (step := Rescale(scales=scales)), step.apply_to_summary(columns)

    def _scale(self, low: float, high: float) -> Scale:
        if not low < high:
            return Scale(factor=0.0)
        origin, unit = float(low), float(high - low)
        return Scale(origin=origin, unit=unit, factor=self.scale, shift=self.translation)


def _range(column: Floats) -> tuple[float, float]:
    return np.fmin.reduce(column, initial=np.inf), np.fmax.reduce(column, initial=-np.inf)


@register
class Standardize(Filter):
    """Rescales each numeric column to mean 0 and standard deviation 1."""

    weka_name = WEKA_PACKAGE + "Standardize"

    def fit(self, data: Dataset) -> Rescale:
        """Return the transform that standardises each numeric predictor of `data`."""
        return Rescale(
            scales={
                index: _standard_scale(*non_missing(data, index))
                for index in select_predictors(data, self)
            }
        )

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Return that transform from the means and deviations in a summary."""
        chosen = {index: columns[index] for index in select_predictors(header, self)}
        scales = {
            index: Scale(
                origin=float(c.mean[0]), unit=c.deviation if c.minimum < c.maximum else 1.0
            )
            for index, c in chosen.items()
        }
        return (step := Rescale(scales=scales)), step.apply_to_summary(columns)


@register
class Center(Filter):
    """Subtracts the training mean from each numeric column."""

    weka_name = WEKA_PACKAGE + "Center"

    def fit(self, data: Dataset) -> Rescale:
        """Return the transform that subtracts the mean in `data` from each numeric predictor."""
        chosen = {i: _standard_scale(*non_missing(data, i)) for i in select_predictors(data, self)}
        return Rescale(scales={i: Scale(origin=scale.origin) for i, scale in chosen.items()})


def _standard_scale(values: Floats, weights: Floats) -> Scale:
    if not weights.all():
        values, weights = values[weights > 0], weights[weights > 0]
    if not len(values) or not np.ptp(values):
        return Scale(origin=float(values[0]) if len(values) else 0.0)
    mean = float(values @ weights / weights.sum())
    [deviation] = weighted_deviation((values - mean)[:, None], weights)
    return Scale(origin=mean, unit=float(deviation))
