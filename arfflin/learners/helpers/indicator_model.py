"""A classifier made of one regression for each class."""

from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Model, quote

NOISE = 1e-12
"""Fitted indicators that are closer than this are equal on paper."""


class IndicatorModel(Model):
    labels: tuple[str, ...]
    regressions: tuple[Model, ...]
    """For each label, a model of its 0/1 indicator."""

    def fitted_indicators(self, prepared: Dataset) -> Floats:
        """Rows by labels, with ties for the largest made exact so that the first label wins."""
        values = np.array([regression.predict(prepared) for regression in self.regressions])
        largest = values.max(axis=0)
        np.copyto(values, largest, where=values >= largest - NOISE)
        return values.T

    def notes(self) -> list[str]:
        """A note that holds for every class is given once."""
        each = [regression.notes() for regression in self.regressions]
        common = [note for note in each[0] if all(note in notes for notes in each)]
        return common + [
            f"class {quote(label)}: {note}"
            for label, notes in zip(self.labels, each, strict=True)
            for note in notes
            if note not in common
        ]

    def details(self) -> dict[str, Any]:
        pairs = zip(self.labels, self.regressions, strict=True)
        return {"classes": {label: regression.details() for label, regression in pairs}}


def clipped_and_normalised(values: Floats) -> Floats:
    """Probabilities from fitted indicators. A row with none above 0 stays all zeros."""
    clipped = np.where(values > NOISE, np.minimum(values, 1), 0)
    totals = clipped.sum(axis=1, keepdims=True)
    return np.divide(clipped, totals, out=clipped, where=totals > 0)
