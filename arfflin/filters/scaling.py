"""Weka's Normalize and Standardize."""

import numpy as np

from arfflin import Attribute, Dataset, Filter, Record, Transform, option, register
from arfflin.filters.columns import WEKA_PACKAGE, non_missing, select_predictors
from arfflin.linear.numerics import weighted_deviation


class Scale(Record):
    """An affine map, under which x becomes (x - origin) / unit * factor + shift."""

    origin: float = 0.0
    unit: float = 1.0
    factor: float = 1.0
    shift: float = 0.0


class Rescale(Transform):
    """A transform that applies `scales`, an affine map for each column index."""

    scales: dict[int, Scale]

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the columns rescaled."""
        changes = {}
        for index, scale in self.scales.items():
            old = data.attributes[index]
            values = (data.column(index) - scale.origin) / scale.unit * scale.factor + scale.shift
            changes[index] = [(Attribute(old.name, weight=old.weight), values)]  # No longer a date.
        return data.with_columns(changes)


@register
class Normalize(Filter):
    """Maps each numeric column's training range to 0 to 1."""

    weka_name = WEKA_PACKAGE + "Normalize"

    scale: float = option("-S", "The length of the new range.", default=1.0)
    translation: float = option("-T", "Its lower end.", default=0.0)

    def fit(self, data: Dataset) -> Rescale:
        """Return the transform that rescales each numeric predictor by its range in `data`."""
        return Rescale(
            scales={
                index: self._scale(non_missing(data, index)[0])
                for index in select_predictors(data, self)
            }
        )

    def _scale(self, values: np.ndarray) -> Scale:
        if not len(values) or not np.ptp(values):
            return Scale(factor=0.0)
        origin, unit = float(values.min()), float(np.ptp(values))
        return Scale(origin=origin, unit=unit, factor=self.scale, shift=self.translation)


@register
class Standardize(Filter):
    """Gives each numeric column the mean 0 and the deviation 1."""

    weka_name = WEKA_PACKAGE + "Standardize"

    def fit(self, data: Dataset) -> Rescale:
        """Return the transform that standardises each numeric predictor of `data`."""
        return Rescale(
            scales={
                index: _standard_scale(*non_missing(data, index))
                for index in select_predictors(data, self)
            }
        )


def _standard_scale(values: np.ndarray, weights: np.ndarray) -> Scale:
    values, weights, total = values[weights > 0], weights[weights > 0], weights.sum()
    if not len(values) or not np.ptp(values):
        return Scale(origin=float(values[0]) if len(values) else 0.0)
    mean = float(values @ weights / total)
    return Scale(origin=mean, unit=float(weighted_deviation(values - mean, weights)))
