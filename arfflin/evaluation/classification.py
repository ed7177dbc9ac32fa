"""The counts and sums behind the built-in measures of a nominal class."""

from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.parallel import thread_map
from arfflin.core.predictions import Predictions, predicted_classes
from arfflin.evaluation.curves import ThresholdCurve, curve_areas
from arfflin.numerics.scaling import ratio

SMALLEST_PROBABILITY = 5e-324
"""What a probability of 0 counts as: 1074 bits."""
MANY_ROWS = 100_000
"""From here threads pay for the curves, until several at once would take too much memory."""
CELLS_AT_ONCE = 100_000
MAX_MATRIX_CLASSES = 1000
"""With more, reports list the cells of the confusion matrix that are not 0."""


class ClassificationMetrics:
    """Weka's statistics of some predictions whose rows all have a class. Undefined ones are NaN."""

    def __init__(self, labelled: Predictions) -> None:
        self.labelled, self.instances = labelled, float(labelled.weights.sum())
        self.labels, self.positive = labelled.target.labels, labelled.target.positive_index
        chosen = predicted_classes(labelled.predicted)
        self._classified = labelled if (chosen >= 0).all() else labelled.take(chosen >= 0)
        self._actual = self._classified.actual
        self.unclassified = float(labelled.weights[chosen < 0].sum())
        size = len(self.labels)
        cells = self._actual * size + chosen[chosen >= 0]
        counts = np.bincount(cells, self._classified.weights, size * size)
        self.confusion_matrix: Floats = counts.reshape(size, size).astype(float, copy=False)
        """Actual classes by predicted classes."""

    @cached_property
    def confusion_cells(self) -> tuple[Integers, Integers, Floats]:
        """The actual class, predicted class and weight of each cell of the matrix that is not 0."""
        cells = np.flatnonzero(self.confusion_matrix.ravel() > 0)
        return *np.divmod(cells, len(self.labels)), self.confusion_matrix.ravel()[cells]

    @property
    def positive_class(self) -> str:
        """The label that the measures of one class refer to."""
        return self.labels[self.positive]

    @cached_property
    def _class_weights(self) -> Floats:
        return np.asarray(self.confusion_matrix.sum(axis=1))

    @property
    def correct(self) -> float:
        return float(self.confusion_matrix.trace())

    @property
    def incorrect(self) -> float:
        actual, predicted, weights = self.confusion_cells
        return float(weights[actual != predicted].sum())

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
        chance = ratio(matrix.sum(axis=0) @ self._class_weights, total * total)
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

    @property
    def mae(self) -> float:
        return self._errors[0]

    @property
    def mse(self) -> float:
        return self._errors[1]

    @property
    def rmse(self) -> float:
        return self.mse**0.5

    @property
    def relative_absolute_error(self) -> float:
        return float(ratio(self.mae, self._baseline_errors[0]))

    @property
    def root_relative_squared_error(self) -> float:
        return float(ratio(self.mse, self._baseline_errors[1])) ** 0.5

    @cached_property
    def information(self) -> dict[str, float]:
        """Sums in bits: the baseline's and the model's entropy, and the K&B score."""
        rows = self._classified
        model = self._of_true_class(rows.predicted, slice(None))
        prior = self._of_true_class(rows.baselines, rows.folds)
        model_bits = -np.log2(np.maximum(model, SMALLEST_PROBABILITY))
        prior_bits = -np.log2(np.maximum(prior, SMALLEST_PROBABILITY))
        with np.errstate(divide="ignore", invalid="ignore"):
            misled = np.log2(1 - prior) - np.log2(1 - model)
        score = np.where(model >= prior, prior_bits - model_bits, misled)
        prior_sum, model_sum = float(rows.weights @ prior_bits), float(rows.weights @ model_bits)
        return {
            "prior_entropy": prior_sum,
            "scheme_entropy": model_sum,
            "entropy_gain": prior_sum - model_sum,
            "kb_information": float(rows.weights @ score),
        }

    def curve(self, label: int) -> ThresholdCurve:
        rows = self.labelled
        return ThresholdCurve.of(rows.predicted[:, label], rows.actual == label, rows.weights)

    def _areas(self, labels: range) -> list[tuple[float, float]]:
        """Return the ROC and the PRC area of each of some neighbouring classes."""
        rows = self.labelled
        scores = rows.predicted[:, labels.start : labels.stop].T.copy()
        weights = None if (rows.weights == 1).all() else rows.weights
        pairs = zip(scores, labels, strict=True)
        return [curve_areas(column, rows.actual == label, weights) for column, label in pairs]

    @cached_property
    def outcomes(self) -> tuple[Floats, Floats, Floats, Floats]:
        """For each class: true positives, false positives, false negatives, true negatives."""
        size, (actual, predicted, weights) = len(self.labels), self.confusion_cells
        wrong = weights * (actual != predicted)
        fp, fn = (np.bincount(side, wrong, size).astype(float) for side in (predicted, actual))
        # Subtracting within each row of the matrix leaves exactly 0 where nothing else is in it.
        tn, step = np.zeros(size), max(1, CELLS_AT_ONCE // size)
        for start in range(0, size, step):
            rows = np.arange(start, min(start + step, size))
            rest = self._class_weights[rows, None] - self.confusion_matrix[start : start + step]
            rest[rows - start, rows] = 0
            tn += rest.sum(axis=0)
        return self.confusion_matrix.diagonal(), fp, fn, tn

    @cached_property
    def per_class(self) -> dict[str, Floats]:
        """Each column of Weka's detailed table, with one entry a class."""
        tp, fp, fn, tn = self.outcomes
        precision, recall = ratio(tp, tp + fp), ratio(tp, tp + fn)
        undefined = np.isnan(precision + recall)
        each = thread_map if MANY_ROWS < len(self.labelled.actual) < 30 * MANY_ROWS else map
        labels, step = range(len(tp)), 1 + min(len(tp) // 16, 31)  # Columns share cache lines.
        parts = each(self._areas, (labels[start : start + step] for start in labels[::step]))
        areas = np.concatenate(list(parts))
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

    def by_class(self, name: str) -> Floats:
        """Return a count, such as "tp", a rate or a column of `per_class`, of shape (classes,)."""
        tp, fp, fn, tn = self.outcomes
        counts = {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
        if name in ("tn_rate", "fn_rate"):
            return ratio(tn, tn + fp) if name == "tn_rate" else ratio(fn, fn + tp)
        return counts[name] if name in counts else self.per_class[name]

    @property
    def macro_f_measure(self) -> float:
        """The mean F-measure of the classes that have classified rows."""
        present = self._class_weights > 0
        return float(ratio(self.per_class["f_measure"][present].sum(), present.sum()))

    @property
    def micro_f_measure(self) -> float:
        return float(ratio(self.correct, self.confusion_matrix.sum()))

    def weighted_average(self, figures: Floats) -> float:
        """Over the classes that have rows; undefined if the figure of one of them is."""
        weights = self._class_weights
        return float(ratio(figures[weights > 0] @ weights[weights > 0], weights.sum()))

    def _confusion(self) -> dict[str, Any]:
        if len(self.labels) <= MAX_MATRIX_CLASSES:
            return {"confusion_matrix": self.confusion_matrix}
        cells = dict(zip(("actual", "predicted", "weight"), self.confusion_cells, strict=True))
        return {"confusion_matrix": None, "confusion_cells": cells}

    def tables(self) -> dict[str, Any]:
        """Return the confusion matrix and the per-class table, under their keys in JSON."""
        table = self.per_class
        return {
            "labels": self.labels,
            "positive_class": self.positive_class,
            **self._confusion(),
            "per_class": {
                label: {name: column[index] for name, column in table.items()}
                for index, label in enumerate(self.labels)
            },
            "weighted_average": {name: self.weighted_average(c) for name, c in table.items()},
        }
