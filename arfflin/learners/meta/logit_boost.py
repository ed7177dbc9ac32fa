"""Weka's LogitBoost, after Friedman, Hastie and Tibshirani (2000)."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfflin import Dataset, Floats, JavaRandom, Model, UsageError, format_number, option, register
from arfflin.learners.meta.boosting import WeightingBooster, require_kind, with_response
from arfflin.learners.meta.weighted_rows import heaviest_rows, sample_by_weight
from arfflin.numerics.information import softmax
from arfflin.numerics.scaling import ordered_sum

TWO_CLASSES = (
    "Two-class case: second classifier predicts additive inverse of first classifier "
    "and is not explicitly computed.\n\n"
)


class LogitBoostModel(Model):
    """A sum of regressions for each class's log-odds.

    Attributes:
        class_name, labels: The class and its labels.
        start: The scores before any regression, of shape (classes,).
        members: Each iteration's regressions in turn: one for each class, or one for two classes.
        shrinkage: What each regression's prediction is multiplied by.
        has_priors: Whether `start` was estimated, and so is printed.
    """

    class_name: str
    labels: tuple[str, ...]
    start: np.ndarray
    members: tuple[Model, ...]
    shrinkage: float
    has_priors: bool

    def _heading(self, index: int) -> str:
        return f"\n\tClass {index + 1} ({self.class_name}={self.labels[index]})"

    def _rounds(self) -> list[tuple[Model, ...]]:
        size = _regression_count(len(self.labels))
        return [self.members[first : first + size] for first in range(0, len(self.members), size)]

    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, classes)."""
        scores = np.tile(self.start, (len(data), 1))
        data = with_response(data, np.zeros(len(data)))
        for models in self._rounds():
            scores += _step(models, data, self.shrinkage, len(self.labels))
        return softmax(scores)

    def details(self) -> dict[str, Any]:
        """Return the number of iterations for JSON."""
        return {"iterations": len(self._rounds())}

    def __str__(self) -> str:
        text = "LogitBoost: Base classifiers and their weights: \n"
        if self.has_priors:
            lines = [
                f"{self._heading(i)}: {format_number(x, 2)}\n" for i, x in enumerate(self.start)
            ]
            text = f"Initial Fs: \n{''.join(lines)}\n{text}"
        for number, models in enumerate(self._rounds(), 1):
            text += f"\nIteration {number}"
            for index, model in enumerate(models):
                text += f"{self._heading(index)}\n\n"
                text += f"{model}\n{TWO_CLASSES if len(self.labels) == 2 else ''}"
        return f"{text}Number of performed iterations: {len(self._rounds())}\n"


def _regression_count(classes: int) -> int:
    return 1 if classes == 2 else classes


def _step(models: Sequence[Model], data: Dataset, shrinkage: float, classes: int) -> Floats:
    """Return what one iteration's `models` add to the scores, of shape (rows, classes)."""
    steps = shrinkage * np.column_stack([model.predict(data) for model in models])
    if classes == 2:
        steps = steps * [1, -1]
    return (steps - steps.mean(axis=1, keepdims=True)) * (classes - 1) / classes


@register
class LogitBoost(WeightingBooster):
    """Additive logistic regression, by boosting any learner for a numeric class."""

    weka_name = "weka.classifiers.meta.LogitBoost"
    targets = {"nominal"}
    ignored_flags = {**WeightingBooster.ignored_flags, "-O": 1, "-E": 1}

    estimated_priors: bool = option(
        "-use-estimated-priors",
        "Start from the class frequencies instead of from equal priors.",
        default=False,
    )
    tolerance: float = option(
        "-L",
        "Stop when the mean log-likelihood changes by less than this.",
        default=-sys.float_info.max,
    )
    shrinkage: float = option(
        "-H",
        "The shrinkage, or learning rate, which scales each iteration's step.",
        default=1.0,
        minimum=0,
    )
    max_response: float = option(
        "-Z", "The maximum absolute value of the working response z.", default=3.0
    )

    def validate(self) -> None:
        """Refuse a base learner that cannot predict numbers, and a bound that leaves none."""
        require_kind(self.base, "numeric")
        if self.max_response <= 0:
            raise UsageError(f"max_response (-Z) must be above 0, not {self.max_response}")

    def require(self, data: Dataset) -> None:
        """Refuse `data` if the base learner cannot take its predictors."""
        super().require(with_response(data, np.zeros(len(data))))

    def fit(self, data: Dataset) -> LogitBoostModel:
        """Take Newton steps on the likelihood of `data`, each by weighted regressions."""
        data, random, members = data.labelled(), JavaRandom(self.seed), list[Model]()
        classes, start = len(data.target.labels), self._start(data)
        numeric, scores = with_response(data, np.zeros(len(data))), np.tile(start, (len(data), 1))
        probabilities = softmax(scores)
        for _ in range(self.iterations):
            models = [
                self._regression(data, label, probabilities[:, label], random)
                for label in range(_regression_count(classes))
            ]
            members += models
            scores += _step(models, numeric, self.shrinkage, classes)
            before, probabilities = probabilities, softmax(scores)
            if abs(_log_loss(data, before) - _log_loss(data, probabilities)) < self.tolerance:
                break
        return LogitBoostModel(
            class_name=data.target.name,
            labels=data.target.labels,
            start=start,
            members=tuple(members),
            shrinkage=self.shrinkage,
            has_priors=self.estimated_priors,
        )

    def _start(self, data: Dataset) -> Floats:
        if not self.estimated_priors:
            return np.zeros(len(data.target.labels))
        logs = np.log1p(np.bincount(data.y, data.weights, len(data.target.labels)))
        return logs - logs.mean()

    def _regression(self, data: Dataset, label: int, shares: Floats, random: JavaRandom) -> Model:
        """Fit the working response of one class, whose probabilities are `shares` (rows,)."""
        is_label, bound = data.y == label, self.max_response
        with np.errstate(divide="ignore", over="ignore"):
            response = np.where(is_label, 1 / shares, -1 / (1 - shares)).clip(-bound, bound)
        weights = data.weights * ((is_label - shares) / response)
        if (total := ordered_sum(weights)) > 1e-290:
            weights *= ordered_sum(data.weights) / total
        else:  # Every row is certain already, so nothing is left to fit.
            response, weights = np.zeros(len(data)), data.weights
        rows = replace(with_response(data, response), weights=weights)
        rows = rows.with_history(is_reweighted=True)
        if self.weight_percent < 100:
            return self.base.fit(heaviest_rows(rows, self.weight_percent))
        return self.base.fit(sample_by_weight(rows, random) if self._draws_samples else rows)


def _log_loss(data: Dataset, probabilities: Floats) -> float:
    own = np.maximum(probabilities[np.arange(len(data)), data.y], sys.float_info.min)
    return float(-np.average(np.log(own), weights=data.weights))
