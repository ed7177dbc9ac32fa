"""The model that predicts without a look at the attributes: ZeroR's."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.text import full_precision
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.numerics.scaling import ordered_sum


class Mean(Model, stored_as="ZeroRMean"):
    """Predicts the weighted mean of a numeric class."""

    mean: float

    def predict(self, data: Dataset) -> Floats:
        return np.full(len(data), self.mean)

    def __str__(self) -> str:
        return f"ZeroR predicts class value: {full_precision(self.mean)}"


class Prior(Model, stored_as="ZeroRDistribution"):
    """Predicts the labels' shares, after adding 1 to the weight of each."""

    label: str
    probabilities: Floats

    def predict(self, data: Dataset) -> Floats:
        return np.tile(self.probabilities, (len(data), 1))

    def details(self) -> dict[str, Any]:
        return {"label": self.label, "probabilities": self.probabilities}

    def __str__(self) -> str:
        return f"ZeroR predicts class value: {self.label}"


def fit_constant(data: Dataset) -> Model:
    """Return ZeroR's model of the rows of `data` that have a class."""
    data = data.labelled()
    if not data.target.is_nominal:
        return Mean(mean=ordered_sum(data.y * data.weights) / ordered_sum(data.weights))
    counts = 1 + np.bincount(data.y, data.weights, len(data.target.labels))
    return Prior(label=data.target.labels[counts.argmax()], probabilities=counts / counts.sum())
