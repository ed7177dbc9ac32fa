"""A classifier made of one regression for each class."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arfflin import Attribute, Dataset, Floats, Model
from arfflin.learners.linear.models.short_notes import class_notes

NOISE = 1e-12
"""Fitted indicators that are closer than this are equal on paper."""


class IndicatorModel(Model):
    """A classifier that regresses the 0/1 indicator of each class.

    Attributes:
        labels: The class labels.
        regressions: For each label, the model of its indicator.
    """

    labels: tuple[str, ...]
    regressions: tuple[Model, ...]

    def fitted_indicators(self, prepared: Dataset) -> Floats:
        """Return each regression's predictions for `prepared`, of shape (rows, classes).

        Near ties for the largest value are made exact, so that the first label wins.
        """
        values = np.array([regression.predict(prepared) for regression in self.regressions])
        largest = values.max(axis=0)
        np.copyto(values, largest, where=values >= largest - NOISE)
        return values.T

    def notes(self) -> list[str]:
        """Return the regressions' notes. One that holds for every class is given once."""
        return class_notes(self.labels, [regression.notes() for regression in self.regressions])

    def details(self) -> dict[str, Any]:
        """Return each regression's details for JSON, by label."""
        pairs = zip(self.labels, self.regressions, strict=True)
        return {"classes": {label: regression.details() for label, regression in pairs}}


def with_indicator(data: Dataset, label: int) -> Dataset:
    """Return `data` with a numeric class that is 1 for `label` and 0 for the others."""
    numeric, codes = Attribute(data.target.name), data.column(data.class_index)
    indicator = np.where(np.isnan(codes), np.nan, codes == label)
    return data.with_columns({data.class_index: [(numeric, indicator)]})


def left_out_probabilities(
    regress: Callable[[Dataset], Floats], convert: Callable[[Floats], Floats], data: Dataset
) -> Floats:
    """Return each row's leave-one-out probabilities (rows, classes), or NaN if it needs a refit.

    `regress` gives the left-out predictions of one indicator, and `convert` the probabilities.
    """
    labels = range(len(data.target.labels))
    values = np.column_stack([regress(with_indicator(data, label)) for label in labels])
    # Rounding would decide the winner of a near tie, and the shares of values that are all near 0.
    largest = values.max(axis=1, keepdims=True)
    is_sure = ((values > largest - 1e-9).sum(axis=1) == 1) & (np.abs(largest[:, 0]) > 1e-6)
    return np.where(is_sure[:, None], convert(np.nan_to_num(values)), np.nan)


def clipped_and_normalised(values: Floats) -> Floats:
    """Return probabilities from fitted indicators, both of shape (rows, classes).

    A row with no value above 0 stays all zeros.
    """
    clipped = np.where(values > NOISE, np.minimum(values, 1), 0)
    totals = clipped.sum(axis=1, keepdims=True)
    return np.divide(clipped, totals, out=clipped, where=totals > 0)
