"""Weka's Vote, with the rules of Kittler, Hatef, Duin and Matas (1998)."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Floats,
    Learner,
    MetaLearner,
    Model,
    check_attributes,
    option,
    record_departure,
    register,
    weka_text,
)

_TITLES = {
    "AVG": "Average",
    "PROD": "Product",
    "MAJ": "Majority Voting",
    "MIN": "Minimum",
    "MAX": "Maximum",
    "MED": "Median",
}
_RULES: dict[str, Callable[..., Any]] = {
    "AVG": np.ma.mean,
    "PROD": np.ma.prod,
    "MIN": np.ma.min,
    "MAX": np.ma.max,
    "MED": np.ma.median,
    "LOW": lambda values, axis: np.ma.sort(values, axis)[max(len(values) // 2 - 1, 0)],
}
"""LOW is what Weka takes for the median: the value before it, or the lower of the middle two."""


def combined(predictions: Floats, rule: str) -> Floats:
    """Return one prediction for each row, from `predictions` (models, rows[, classes]).

    A model that gives no answer for a row has no say in it.
    """
    is_nominal = predictions.ndim == 3
    is_silent = np.isnan(predictions)
    if is_nominal:
        is_silent |= ~(predictions.sum(axis=2, keepdims=True) > 0)
    if rule == "MAJ":
        return _majority(np.where(is_silent, 0, predictions))
    # Last digits decide which rows tie in a ROC curve, so probabilities round as Weka's do.
    reduce = np.ma.sum if is_nominal and rule == "AVG" else _RULES[rule]
    result = np.asarray(reduce(np.ma.masked_array(predictions, is_silent), axis=0).filled(np.nan))
    return _normalised(result) if is_nominal else result


def _normalised(table: Floats) -> Floats:
    """Return `table` (rows, classes) over its rows' sums, which are added from left to right."""
    totals = table.cumsum(axis=1)[:, -1:]
    return np.asarray(np.divide(table, totals, out=np.zeros_like(table), where=totals > 0))


def _majority(tables: Floats) -> Floats:
    """Give all to the class that most models like best. Mean probabilities settle a tie."""
    votes = ((tables == tables.max(axis=2, keepdims=True)) & (tables > 0)).sum(axis=0)
    is_best = votes == votes.max(axis=1, keepdims=True)
    winners = np.where(is_best.sum(axis=1) > 1, tables.sum(axis=0).argmax(axis=1), votes.argmax(1))
    return np.asarray(np.eye(votes.shape[1])[winners] * votes.any(axis=1, keepdims=True))


class EnsembleModel(Model):
    """Several models, whose predictions are combined by a rule.

    Attributes:
        description: The text that comes before the models'.
        models: The models.
        rule: One of Vote's rules.
        gap: The text after each model, or None if the models are not printed.
        renormalises: Whether probabilities are normalised a second time, as Weka's Vote does.
    """

    description: str
    models: tuple[Model, ...]
    rule: str
    gap: str | None
    renormalises: bool = False

    def predict(self, data: Dataset) -> Floats:
        """Return the combined predictions, of shape (rows,) or (rows, classes)."""
        result = combined(np.array([model.predict(data) for model in self.models]), self.rule)
        return _normalised(result) if self.renormalises else result

    def details(self) -> dict[str, object]:
        """Return the rule and the number of models for JSON."""
        return {"rule": self.rule, "models": len(self.models)}

    def __str__(self) -> str:
        shown = () if self.gap is None else self.models
        return self.description + "".join(f"{model}{self.gap}" for model in shown)


@register
class Vote(MetaLearner):
    """Combines the predictions of several learners, by default as their mean."""

    weka_name = "weka.classifiers.meta.Vote"
    targets = {"numeric", "nominal"}
    example = "-B DecisionStump -B IBk"
    ignored_flags = {"-S": 1}
    unsupported_flags = {"-P": "saved models as voters"}

    learners: tuple[Learner, ...] = option(
        "-B",
        'A base learner with its options, as in -B "IBk -K 3". Repeat the flag for each one.',
        default=("ZeroR",),
        metavar="LEARNER",
    )
    rule: Literal["AVG", "PROD", "MAJ", "MIN", "MAX", "MED"] = option(
        "-R", "The rule that combines the learners' predictions.", default="AVG"
    )
    prints_models: bool = option(
        "-do-not-print", "Do not print the individual models.", default=True
    )

    def require(self, data: Dataset) -> None:
        """Refuse a rule that does not suit the class, and what any of the learners cannot take."""
        if self.rule in (("MED",) if data.target.is_nominal else ("PROD", "MAJ")):
            cause = f"Vote -R {self.rule} is not for a {data.target.kind} class; use -R AVG"
            raise DataError(cause, data.source, attribute=data.target.name)
        for learner in self.learners:
            check_attributes(learner, data)

    def fit(self, data: Dataset) -> EnsembleModel:
        """Return a model of `data` from each learner."""
        if self.rule == "MED" and len(self.learners) > 1 and not self.as_weka:
            record_departure("Vote takes the median, where Weka takes the value below it")
        names = "".join(f"\t{weka_text(learner)}\n" for learner in self.learners)
        return EnsembleModel(
            description="Vote combines the probability distributions of these base learners:\n"
            f"{names}using the '{_TITLES[self.rule]}' combination rule \n"
            + "\nAll the models:\n\n"
            * self.prints_models,
            models=tuple(learner.fit(data) for learner in self.learners),
            rule="LOW" if self.as_weka and self.rule == "MED" else self.rule,
            gap="\n" if self.prints_models else None,
            renormalises=data.target.is_nominal,
        )
