"""What `evaluate` returns."""

from dataclasses import dataclass, field
from typing import Any

from arfflin.common.arrays import Integers
from arfflin.core.learner import Learner
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.metrics import Metrics, RegressionMetrics
from arfflin.evaluation.predictions import Predictions


def measure(predictions: Predictions) -> Metrics:
    if predictions.target.is_nominal:
        return ClassificationMetrics(predictions)
    return RegressionMetrics(predictions)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """One way of testing a model. Its figures are those of `metrics`."""

    metrics: Metrics
    data: Dataset
    """The rows that were scored."""
    seconds: float
    order: Integers | None = None
    """The rows fold by fold, under cross-validation."""

    @property
    def predictions(self) -> Predictions:
        return self.metrics.predictions

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "metrics":
            raise AttributeError(name)
        if not hasattr(self.metrics, name):
            raise AttributeError(f"a {self.data.target.kind} class has no figure {name!r}")
        return getattr(self.metrics, name)


@dataclass(frozen=True, repr=False)
class Result:
    """A model of all the training data, and its evaluations.

    Figures such as `mse` and `accuracy` are those of the last evaluation: the one on held-out
    rows, if there is one.
    """

    learner: Learner
    model: Model
    data: Dataset
    evaluations: dict[str, Evaluation]
    """By name: "training", and then one of "cross_validation", "split" and "test"."""
    seconds: float | None
    """The time that fitting `model` took, if it was fitted here."""
    notes: list[str] = field(default_factory=list)

    @property
    def main(self) -> Evaluation:
        return list(self.evaluations.values())[-1]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("main", "evaluations"):
            raise AttributeError(name)
        return getattr(self.main, name)

    def __str__(self) -> str:
        from arfflin.report.text import report

        return report(self)

    def _repr_html_(self) -> str:
        from arfflin.report.html.result_page import result_fragment

        return result_fragment(self)

    def __repr__(self) -> str:
        return (
            f"<Result of {self.learner} on {self.data.relation!r}: {', '.join(self.evaluations)}>"
        )
