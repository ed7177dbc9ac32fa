"""The figures of a nominal class."""

from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.parallel import thread_map
from arfflin.core.model import winners
from arfflin.evaluation.curves import ThresholdCurve
from arfflin.evaluation.metrics import Metrics
from arfflin.evaluation.predictions import Predictions
from arfflin.linear.numerics import ratio

SMALLEST_PROBABILITY = 5e-324
"""What a probability of 0 counts as: 1074 bits."""
MANY_ROWS = 100_000
"""From here threads pay for the curves, until several at once would take too much memory."""


class ClassificationMetrics(Metrics):
    FIGURES = ("accuracy", "kappa", "correct", "incorrect", "unclassified", *Metrics.FIGURES)

    def __init__(self, predictions: Predictions) -> None:
        super().__init__(predictions)
        self.labels = predictions.target.labels
        chosen = winners(self.labelled.predicted)
        self._classified = self.labelled.take(chosen >= 0)
        self._actual = self._classified.actual.astype(np.intp)
        self.unclassified = float(self.labelled.weights[chosen < 0].sum())
        size = len(self.labels)
        cells = self._actual * size + chosen[chosen >= 0]
        counts = np.bincount(cells, self._classified.weights, size * size)
        self.confusion_matrix: Floats = counts.reshape(size, size) * 1.0
        """Actual classes by predicted classes."""

    @property
    def correct(self) -> float:
        return float(self.confusion_matrix.trace())

    @property
    def incorrect(self) -> float:
        return float(self.confusion_matrix[~np.eye(len(self.labels), dtype=bool)].sum())

    @property
    def accuracy(self) -> float:
        return float(ratio(self.correct, self.instances))

    @property
    def baseline_accuracy(self) -> float:
        """ZeroR's, from the same training rows."""
        rows = self.labelled
        is_right = rows.baselines.argmax(axis=1)[rows.folds] == rows.actual
        return float(ratio(rows.weights @ is_right, self.instances))

    @property
    def kappa(self) -> float:
        matrix, total = self.confusion_matrix, self.confusion_matrix.sum()
        chance = ratio(matrix.sum(axis=0) @ matrix.sum(axis=1), total * total)
        if not chance < 1:
            return 1.0
        gain = self.correct / total - chance
        return float(gain / (1 - chance)) if abs(gain) > 1e-14 else 0.0

    def _mean_errors(self, rows: Floats, indices: Integers | slice, weight: float) -> Any:
        """Errors against the 0/1 indicators, where row `indices[i]` is the i-th prediction."""
        right = self._of_true_class(rows, indices)
        absolute = np.einsum("ij->i", rows)[indices] - right + (1 - right)
        squared = np.einsum("ij,ij->i", rows, rows)[indices] - right**2 + (1 - right) ** 2
        sums = [self._classified.weights @ errors for errors in (absolute, squared)]
        return tuple(ratio(sums, weight * len(self.labels)).tolist())

    def _of_true_class(self, rows: Floats, indices: Integers | slice) -> Floats:
        return rows[np.arange(len(rows))[indices], self._actual]

    @cached_property
    def _errors(self) -> tuple[float, float]:
        weight = self.instances - self.unclassified
        return self._mean_errors(self._classified.predicted, slice(None), weight)

    @cached_property
    def _baseline_errors(self) -> tuple[float, float]:
        # As in Weka, the sum skips unclassified rows but is divided by the full weight.
        return self._mean_errors(self._classified.baselines, self._classified.folds, self.instances)

    @cached_property
    def information(self) -> dict[str, float]:
        """Sums in bits: the baseline's and the model's entropy, and the K&B score."""
        rows = self._classified
        model = self._of_true_class(rows.predicted, slice(None))
        prior = self._of_true_class(rows.baselines, rows.folds)
        model_bits = -np.log2(np.maximum(model, SMALLEST_PROBABILITY))
        prior_bits = -np.log2(prior)
        with np.errstate(divide="ignore", invalid="ignore"):
            misled = np.log2(1 - prior) - np.log2(1 - model)
        score = np.where(model >= prior, prior_bits - model_bits, misled)
        return {
            "prior_entropy": float(rows.weights @ prior_bits),
            "scheme_entropy": float(rows.weights @ model_bits),
            "kb_information": float(rows.weights @ score),
        }

    def curve(self, label: int) -> ThresholdCurve:
        rows = self.labelled
        return ThresholdCurve.of(rows.predicted[:, label], rows.actual == label, rows.weights)

    def _areas(self, label: int) -> tuple[float, float]:
        curve = self.curve(label)
        return curve.roc_area, curve.prc_area

    @cached_property
    def outcomes(self) -> tuple[Floats, Floats, Floats, Floats]:
        """For each class: true positives, false positives, false negatives, true negatives."""
        matrix = self.confusion_matrix
        others = 1 - np.eye(len(matrix))
        wrong = matrix * others
        neither = (others @ matrix * others).sum(axis=1)
        return matrix.diagonal(), wrong.sum(axis=0), wrong.sum(axis=1), neither

    @cached_property
    def per_class(self) -> dict[str, Floats]:
        """Each column of Weka's detailed table, with one entry a class."""
        tp, fp, fn, tn = self.outcomes
        precision, recall = ratio(tp, tp + fp), ratio(tp, tp + fn)
        undefined = np.isnan(precision + recall)
        each = thread_map if MANY_ROWS < len(self.labelled.actual) < 30 * MANY_ROWS else map
        areas = np.array(list(each(self._areas, range(len(self.labels)))))
        return {
            "tp_rate": recall,
            "fp_rate": ratio(fp, fp + tn),
            "precision": precision,
            "recall": recall,
            "f_measure": np.where(undefined, np.nan, ratio(2 * tp, 2 * tp + fp + fn)),
            "mcc": ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
            "roc_area": areas[:, 0],
            "prc_area": areas[:, 1],
        }

    def weighted_average(self, figures: Floats) -> float:
        """Over the classes that have rows; undefined if the figure of one of them is."""
        weights = self.confusion_matrix.sum(axis=1)
        return float(ratio(figures[weights > 0] @ weights[weights > 0], weights.sum()))

    def as_dict(self) -> dict[str, Any]:
        table = self.per_class
        return super().as_dict() | {
            "labels": self.labels,
            "confusion_matrix": self.confusion_matrix,
            "per_class": {
                label: {name: column[index] for name, column in table.items()}
                for index, label in enumerate(self.labels)
            },
            "weighted_average": {name: self.weighted_average(c) for name, c in table.items()},
            **self.information,
        }
