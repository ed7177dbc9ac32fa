"""Weka's ZeroR: the baseline that every other learner must beat."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.text import full_precision
from arfflin.core.capabilities import ABILITIES
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.core.register import register
from arfflin.data.dataset import Dataset
from arfflin.linear.numerics import ordered_sum


class ZeroRMean(Model):
    mean: float

    def predict(self, data: Dataset) -> Floats:
        return np.full(len(data), self.mean)

    def __str__(self) -> str:
        return f"ZeroR predicts class value: {full_precision(self.mean)}"


class ZeroRDistribution(Model):
    label: str
    probabilities: Floats

    def predict(self, data: Dataset) -> Floats:
        return np.tile(self.probabilities, (len(data), 1))

    def details(self) -> dict[str, Any]:
        return {"label": self.label, "probabilities": self.probabilities}

    def __str__(self) -> str:
        return f"ZeroR predicts class value: {self.label}"


@register
class ZeroR(Learner):
    """Predicts the mean, or the most common class, whatever the attributes say."""

    weka_name = "weka.classifiers.rules.ZeroR"
    targets = {"numeric", "nominal"}
    is_baseline = True
    handles = ABILITIES - {"unlabelled"}

    def fit(self, data: Dataset) -> Model:
        if not data.target.is_nominal:
            return ZeroRMean(mean=ordered_sum(data.y * data.weights) / ordered_sum(data.weights))
        counts = 1 + np.bincount(data.y, data.weights, len(data.target.labels))
        label = data.target.labels[counts.argmax()]
        return ZeroRDistribution(label=label, probabilities=counts / counts.sum())
