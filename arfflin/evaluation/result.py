"""The plain records that `evaluate` fills, and that reports render."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.core.capabilities import target_kind
from arfflin.core.learner import Learner
from arfflin.core.measure import Measure, apply_measure
from arfflin.core.model import Model
from arfflin.core.model_summary import ModelSummary
from arfflin.core.predictions import Predictions
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset
from arfflin.evaluation.fold_scores import fold_scores
from arfflin.evaluation.importance import Importance
from arfflin.evaluation.measures import BUILT_IN, average_cost, metrics_of, total_cost

IN_JSON = """
    r2 correlation accuracy kappa correct incorrect unclassified mse rmse mae
    relative_absolute_error root_relative_squared_error instances
    prior_entropy scheme_entropy kb_information
    """.split()
"""The built-in measures that JSON has without being asked."""
BY_FOLD = {
    "numeric": ("instances", "rmse", "mae", "r2", "correlation"),
    "nominal": ("instances", "accuracy", "kappa", "rmse", "mae"),
}
CLASS_TABLES = (
    "labels",
    "positive_class",
    "confusion_matrix",
    "per_class",
    "weighted_average",
    "baseline_accuracy",
)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """One way of testing a model. Each measure of its kind of class is an attribute."""

    predictions: Predictions
    data: Dataset
    """The rows that were scored, one for each prediction. Of a stream or repeats, their class."""
    seconds: float
    asked: Sequence[Measure] = ()
    """The measures that were asked for besides the usual ones."""
    positions: Sequence[Integers] = ()
    """Under a resampling, the indices of each fold's predictions, in the order of its test rows."""
    title: str = ""
    """Under a resampling, what the report calls its folds."""
    splits: Sequence[Splits] = ()
    """Under a resampling, the folds of each repeat."""
    importance: Importance | None = None
    """The permutation importance of the predictors, if it was asked for."""
    cost_matrix: Floats | None = None
    """The costs to score by, of shape (actual classes, predicted classes), if any were given."""

    @cached_property
    def cost_measures(self) -> dict[str, Measure]:
        """The total and the average cost by name, if there is a cost matrix."""
        kinds = () if self.cost_matrix is None else (total_cost, average_cost)
        return {kind.__name__: kind.create({"costs": self.cost_matrix}) for kind in kinds}

    @property
    def further(self) -> dict[str, Measure]:
        """The measures that were asked for and those of the costs, by their names in `scores`."""
        return {str(measure): measure for measure in self.asked} | self.cost_measures

    @property
    def repeats(self) -> int:
        """How often the resampling was made, each time with the next seed."""
        return max(len(self.splits), 1)

    @property
    def fold_repeats(self) -> Integers:
        """The repeat, from 0, that each fold belongs to, of shape (folds,)."""
        return np.repeat(np.arange(self.repeats), list(map(len, self.splits)) or 1)

    @cached_property
    def by_fold(self) -> dict[str, Floats]:
        """The main measures and those asked for, by name, on each fold alone, of shape (folds,)."""
        names = BY_FOLD[target_kind(self.data.target)]
        measures = {name: BUILT_IN[name] for name in names} | self.further
        positions = self.positions if self.splits else [np.arange(len(self.predictions.actual))]
        return fold_scores(measures, self.predictions, positions)

    @property
    def fold_spread(self) -> dict[str, dict[str, float]]:
        """The mean and standard deviation of each of `by_fold`, over the folds that define it."""
        defined = {name: values[np.isfinite(values)] for name, values in self.by_fold.items()}
        return {
            name: {
                "mean": float(values.mean()) if len(values) else np.nan,
                "sd": float(values.std(ddof=1)) if len(values) > 1 else np.nan,
            }
            for name, values in defined.items()
        }

    @property
    def metrics(self) -> Any:
        """The sums behind the built-in measures, such as the confusion matrix."""
        return metrics_of(self.predictions.labelled)

    @cached_property
    def scores(self) -> dict[str, float]:
        """The value of each measure that was asked for, by its name and options."""
        return {name: apply_measure(m, self.predictions) for name, m in self.further.items()}

    @property
    def has_baseline(self) -> bool:
        """Whether ZeroR's predictions are known, which relative errors need."""
        return not np.isnan(self.predictions.baselines).all()

    @property
    def unlabelled_instances(self) -> float:
        """The weight of the rows that have no class, and so enter no measure."""
        return float(self.predictions.weights[np.isnan(self.predictions.actual)].sum())

    def _built_in(self) -> dict[str, Measure]:
        kind = target_kind(self.data.target)
        return {name: measure for name, measure in BUILT_IN.items() if kind in measure.targets}

    def _tables(self) -> Sequence[str]:
        return CLASS_TABLES if self.data.target.is_nominal else ()

    def score(self, name: str) -> float:
        """Return the value of a built-in measure."""
        return apply_measure(BUILT_IN[name], self.predictions)

    def as_dict(self) -> dict[str, Any]:
        """Return the measures and tables that JSON shows. Percentages are fractions here."""
        values = {name: self.score(name) for name in IN_JSON if name in self._built_in()}
        tables = self.metrics.tables() if self._tables() else {}
        if self.cost_matrix is not None:
            tables = tables | {"cost_matrix": self.cost_matrix.tolist()}
        return values | {"unlabelled_instances": self.unlabelled_instances} | tables | self.scores

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._built_in(), *self._tables(), *self.further]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or hasattr(Evaluation, name) or "data" not in vars(self):
            raise AttributeError(name)
        if name in self.scores:
            return self.scores[name]
        if name in self._built_in():
            return self.score(name)
        if name in self._tables():
            return getattr(self.metrics, name)
        raise AttributeError(f"a {self.data.target.kind} class has no measure {name!r}")


@dataclass(frozen=True, repr=False)
class Result:
    """A model of all the training data, and its evaluations.

    Measures such as `mse` and `accuracy` are those of the last evaluation: the one on held-out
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
        """The last evaluation."""
        return list(self.evaluations.values())[-1]

    def summary(self, confidence: float | None = None) -> ModelSummary:
        """Return the model's coefficient table and tests; see `Model.summary`."""
        return Model.summary(self.model, confidence)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *(name for name in dir(self.main) if name[0] != "_")})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("main", "evaluations"):
            raise AttributeError(name)
        return getattr(self.main, name)

    def __repr__(self) -> str:
        names = ", ".join(self.evaluations)
        return f"<Result of {self.learner} on {self.data.relation!r}: {names}>"
