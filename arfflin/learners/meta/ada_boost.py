"""Weka's AdaBoostM1, after Freund and Schapire (1996)."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from arfflin import (
    Dataset,
    Floats,
    JavaRandom,
    Mask,
    Model,
    format_number,
    full_precision,
    predicted_classes,
    register,
)
from arfflin.learners.meta.boosting import NEGLIGIBLE, WeightingBooster, require_kind
from arfflin.learners.meta.weighted_rows import heaviest_rows, sample_by_weight, with_total
from arfflin.numerics.information import softmax
from arfflin.numerics.scaling import ordered_sum

MAX_SAMPLES = 10
"""How many samples one round draws in search of a model that makes some error."""


class AdaBoostModel(Model):
    """A weighted vote of classifiers.

    Attributes:
        members: The classifiers, in the order of their fitting.
        votes: The weight of each one's vote, of shape (members,). A lone member has no need of it.
    """

    members: tuple[Model, ...]
    votes: np.ndarray

    def predict(self, data: Dataset) -> Floats:
        """Return probabilities of shape (rows, classes), whose logarithms follow the votes."""
        if len(self.members) == 1:
            return self.members[0].predict(data)
        scores, rows = np.zeros((len(data), len(data.target.labels))), np.arange(len(data))
        for member, vote in zip(self.members, self.votes, strict=True):
            scores[rows, member.predict(data).argmax(axis=1)] += vote
        return softmax(scores)

    def details(self) -> dict[str, Any]:
        """Return the number of members and their votes for JSON."""
        return {"iterations": len(self.members), "weights": self.votes}

    def __str__(self) -> str:
        if len(self.members) == 1:
            return f"AdaBoostM1: No boosting possible, one classifier used!\n{self.members[0]}\n"
        parts = [
            f"{member}\n\nWeight: {full_precision(float(format_number(vote, 2)))}\n\n"
            for member, vote in zip(self.members, self.votes, strict=True)
        ]
        return (
            f"AdaBoostM1: Base classifiers and their weights: \n\n{''.join(parts)}"
            f"Number of performed Iterations: {len(parts)}\n"
        )


@register
class AdaBoostM1(WeightingBooster):
    """Boosts a classifier by giving more weight to the rows that it misclassified."""

    weka_name = "weka.classifiers.meta.AdaBoostM1"
    targets = {"nominal"}

    def validate(self) -> None:
        """Refuse a base learner that cannot predict labels."""
        require_kind(self.base, "nominal")

    def fit(self, data: Dataset) -> AdaBoostModel:
        """Boost until a model errs on half the weight or on none, or for all the iterations."""
        data, random = data.labelled(), JavaRandom(self.seed)
        if self._draws_samples:
            data = replace(data, weights=with_total(data.weights, 1))
        members, votes = list[Model](), list[float]()
        for _ in range(self.iterations):
            model, is_wrong, error = self._round(data, random)
            if not NEGLIGIBLE <= error <= 0.5 - NEGLIGIBLE:
                if not members:
                    members, votes = [model], [1.0]
                break
            odds = (1 - error) / error
            members.append(model)
            votes.append(math.log(odds))
            weights = np.where(is_wrong, data.weights * odds, data.weights)
            data = replace(data, weights=with_total(weights, ordered_sum(data.weights)))
            data = data.with_history(is_reweighted=True)
        return AdaBoostModel(members=tuple(members), votes=np.array(votes))

    def _round(self, data: Dataset, random: JavaRandom) -> tuple[Model, Mask, float]:
        """Return the next model, the rows that it misses, and their share of the weight."""
        rows = heaviest_rows(data, self.weight_percent)
        for _ in range(MAX_SAMPLES if self._draws_samples else 1):
            if self._draws_samples:
                model = self.base.fit(sample_by_weight(rows, random))
            else:
                model = self.base.reseeded(random.integer).fit(rows)
            is_wrong = predicted_classes(model.predict(data)) != data.y
            error = ordered_sum(data.weights * is_wrong) / ordered_sum(data.weights)
            if error >= NEGLIGIBLE:
                break
        return model, is_wrong, error
