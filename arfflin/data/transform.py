"""Fitted changes to a dataset: the one preparation that learners and filters share."""

from collections.abc import Iterable

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.records import Record
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset


class Transform(Record):
    """What was learned from training rows, to be applied unchanged to any rows."""

    def apply(self, data: Dataset) -> Dataset:
        raise NotImplementedError


def apply_all(steps: Iterable[Transform], data: Dataset) -> Dataset:
    for step in steps:
        data = step.apply(data)
    return data


class Keep(Transform):
    """Keeps the columns at some indices, in that order."""

    places: tuple[int, ...]

    def apply(self, data: Dataset) -> Dataset:
        return data.select(self.places)


class FillMissing(Transform):
    """Puts the training mean or mode in each missing cell outside the class."""

    fills: dict[str, float]

    @classmethod
    def learn(cls, data: Dataset) -> "FillMissing":
        fills = {
            attribute.name: _typical_value(attribute, data.column(place), data.weights)
            for place, attribute in zip(data.predictor_places, data.predictors, strict=True)
            if attribute.is_number or attribute.labels
        }
        return cls(fills=fills)

    def apply(self, data: Dataset) -> Dataset:
        changes = {}
        for place, attribute in enumerate(data.attributes):
            column = data.column(place)
            if attribute.name in self.fills and (gaps := np.isnan(column)).any():
                changes[place] = [(attribute, np.where(gaps, self.fills[attribute.name], column))]
        return data.with_columns(changes)


def _typical_value(attribute: Attribute, column: Floats, weights: Floats) -> float:
    known = ~np.isnan(column)
    column, weights = column[known], weights[known]
    if not weights.any():
        return 0.0
    if attribute.is_nominal:
        return float(np.bincount(column.astype(np.intp), weights).argmax())
    if column.min() == column.max():  # An average could differ in its last bit.
        return float(column[0])
    return float(np.average(column, weights=weights))


class Indicators(Transform):
    """Turns nominal attributes into 0/1 columns: one for each label, or one for two labels."""

    names: tuple[str, ...]
    expand_binary: bool = False
    nominal: bool = False

    def apply(self, data: Dataset) -> Dataset:
        wanted, taken = set(self.names), set(data.names)
        changes = {
            place: self._columns(attribute, data.column(place), taken)
            for place, attribute in enumerate(data.attributes)
            if attribute.name in wanted
        }
        return data.with_columns(changes)

    def _columns(
        self, attribute: Attribute, codes: Floats, taken: set[str]
    ) -> list[tuple[Attribute, Floats]]:
        places = range(len(attribute.labels))
        if len(places) <= 2 and not self.expand_binary:
            if self.nominal:
                return [(attribute, codes)]
            places = places[-1:]
        kind, labels = (Kind.NOMINAL, ("f", "t")) if self.nominal else (Kind.NUMERIC, ())
        gaps = np.isnan(codes)
        return [
            (
                Attribute(
                    unique_name(f"{attribute.name}={attribute.labels[place]}", taken), kind, labels
                ),
                np.where(gaps, np.nan, codes == place),
            )
            for place in places
        ]
