"""Fitted changes to a dataset: the one preparation that learners and filters share."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.records import Record
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset


class Transform(Record):
    """A change that was learned from training rows, and is applied alike to any rows."""

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with its columns changed, and the same rows. By default nothing changes."""
        return data

    def apply_to_training(self, data: Dataset) -> Dataset:
        """Like `apply`, for the rows to learn from. Here rows may be dropped, repeated or added."""
        return self.apply(data)

    def apply_to_batch(self, data: Dataset) -> Dataset:
        """Like `apply`, for the second file of batch mode. Here rows may be dropped."""
        return self.apply(data)

    def drops_from_batch(self) -> bool:
        """Tell whether `apply_to_batch` may drop rows."""
        return False

    def text_columns(self) -> set[str]:
        """Return the names of the columns that are read as free text, even if they hold labels.

        Other data then keeps its own texts there, where unseen labels would become missing.
        """
        return set()

    def reads_column(self, name: str) -> bool:
        """Tell whether the column `name` may decide the output, other than by passing through."""
        return True

    def stands_in(self, data: Dataset) -> Mask:
        """Return the rows (rows,) in which `apply` puts a guess in place of their own value.

        An interval knows nothing of the error of such a guess, so those rows get none.
        """
        return np.zeros(len(data), dtype=bool)


class Chain(Transform):
    """Applies several transforms in turn."""

    steps: tuple[Transform, ...]

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` after each step's `apply`."""
        return apply_all(self.steps, data)

    def apply_to_training(self, data: Dataset) -> Dataset:
        """Return `data` after each step's `apply_to_training`."""
        for step in self.steps:
            data = step.apply_to_training(data)
        return data

    def apply_to_batch(self, data: Dataset) -> Dataset:
        """Return `data` after each step's `apply_to_batch`."""
        for step in self.steps:
            data = step.apply_to_batch(data)
        return data

    def drops_from_batch(self) -> bool:
        """Tell whether any step may drop rows of a second file."""
        return any(step.drops_from_batch() for step in self.steps)

    def text_columns(self) -> set[str]:
        """Return the names of the columns that any step reads as free text."""
        return {name for step in self.steps for name in step.text_columns()}

    def reads_column(self, name: str) -> bool:
        """Tell whether any step may read the column `name`."""
        return any(step.reads_column(name) for step in self.steps)

    def stands_in(self, data: Dataset) -> Mask:
        """Return the rows (rows,) in which any step puts a guess in place of their own value."""
        found = super().stands_in(data)
        for step in self.steps:
            found, data = found | step.stands_in(data), step.apply(data)
        return found


def apply_all(steps: Iterable[Transform], data: Dataset) -> Dataset:
    """Return `data` after applying each of `steps` in turn."""
    for step in steps:
        data = step.apply(data)
    return data


class Keep(Transform, stored_fields={"indices": "places"}):
    """Keeps the columns at some indices, in that order."""

    indices: tuple[int, ...]

    def apply(self, data: Dataset) -> Dataset:
        """Return the columns of `data` at `indices`."""
        return data.select(self.indices)

    def reads_column(self, name: str) -> bool:
        """Return False, since a column only passes through or is removed."""
        return False


class FillMissing(Transform):
    """Puts the training mean or mode in each missing cell outside the class."""

    fills: dict[str, float]

    @classmethod
    def learn(cls, data: Dataset) -> "FillMissing":
        """Return the transform that fills in the weighted mean or mode of each predictor."""
        known = _sparse_fills(data) if data.is_sparse and data.weights.any() else {}
        fills = {
            attribute.name: known[index]
            if index in known
            else _mean_or_mode(attribute, data.column(index), data.weights)
            for index, attribute in zip(data.predictor_places, data.predictors, strict=True)
            if attribute.is_number or attribute.labels
        }
        return cls(fills=fills)

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with its missing values filled in from `fills`."""
        changes = {}
        for index in np.flatnonzero(data.has_missing).tolist():
            attribute, column = data.attributes[index], data.column(index)
            if attribute.name in self.fills and (missing := np.isnan(column)).any():
                changes[index] = [
                    (attribute, np.where(missing, self.fills[attribute.name], column))
                ]
        if not changes:
            return data
        return data.with_columns(changes).with_history(filled=tuple(data.names[i] for i in changes))

    def stands_in(self, data: Dataset) -> Mask:
        """Return whether each row has a missing value that is filled in, of shape (rows,)."""
        lacking = np.flatnonzero(data.has_missing).tolist()
        filled = [index for index in lacking if data.names[index] in self.fills]
        return np.asarray(np.isnan(data.matrix(filled)).any(axis=1))


def _sparse_fills(data: Dataset) -> dict[int, float]:
    """Return the means or modes of the columns that are mostly 0, from the stored cells alone."""
    weights = data.weights / data.weights.sum()
    means = weights @ data.values
    is_plain = (weights @ (data.values != 0) < 0.49) & np.isfinite(means)
    means[[bool(attribute.labels) for attribute in data.attributes]] = 0
    return dict(zip(np.flatnonzero(is_plain).tolist(), means[is_plain].tolist(), strict=True))


def _mean_or_mode(attribute: Attribute, column: Floats, weights: Floats) -> float:
    if not (known := ~np.isnan(column)).all():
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
        """Return `data` with indicator columns in place of the attributes in `names`."""
        if not self.names:
            return data
        wanted, taken = set(self.names), set(data.names)
        attributes, changes = list(data.attributes), {}
        for index, attribute in enumerate(data.attributes):
            if attribute.name not in wanted:
                continue
            if len(attribute.labels) == 2 and not (self.expand_binary or self.nominal):
                [name] = self._names(attribute, taken)
                attributes[index] = Attribute(name, Kind.NUMERIC)  # Its cells are 0 and 1 already.
            else:
                changes[index] = self._columns(attribute, data.column(index), taken)
        changed = data.with_attributes(tuple(attributes)).with_columns(changes)
        return changed if data.terms is None else replace(changed, terms=self._terms(data))

    def _terms(self, data: Dataset) -> dict[str, tuple[str, ...]]:
        """Return the terms of a formula's columns, with each indicator in that of its attribute."""
        terms, taken = dict(data.terms or {}), set(data.names)
        for attribute in (a for a in data.attributes if a.name in self.names):
            term = terms.get(attribute.name, (attribute.name,))
            terms |= dict.fromkeys(self._names(attribute, taken), term)
        return terms

    def labels_of(self, attribute: Attribute) -> range:
        """Return the indices of the labels of `attribute` that get a column."""
        indices = range(len(attribute.labels))
        return indices if len(indices) > 2 or self.expand_binary else indices[-1:]

    def names_for(self, data: Dataset) -> list[str]:
        """Return the names of the numeric predictors that `apply` gives, without making them."""
        wanted, taken = set(self.names), set(data.names)
        return [
            name
            for attribute in data.predictors
            for name in (
                self._names(attribute, taken) if attribute.name in wanted else [attribute.name]
            )
        ]

    def _names(self, attribute: Attribute, taken: set[str]) -> list[str]:
        labels = (attribute.labels[index] for index in self.labels_of(attribute))
        return [unique_name(f"{attribute.name}={label}", taken) for label in labels]

    def _columns(
        self, attribute: Attribute, codes: Floats, taken: set[str]
    ) -> list[tuple[Attribute, Floats]]:
        indices = self.labels_of(attribute)
        if self.nominal and len(attribute.labels) <= 2 and not self.expand_binary:
            return [(attribute, codes)]
        kind, labels = (Kind.NOMINAL, ("f", "t")) if self.nominal else (Kind.NUMERIC, ())
        missing = np.isnan(codes)
        return [
            (Attribute(name, kind, labels), np.where(missing, np.nan, codes == index))
            for name, index in zip(self._names(attribute, taken), indices, strict=True)
        ]
