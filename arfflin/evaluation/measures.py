"""The built-in measures: the one table that the report, JSON, experiments and tuning read."""

from collections.abc import Callable, Set
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np

from arfflin.common.options import option
from arfflin.core.capabilities import TARGETS
from arfflin.core.costs import cost_matrix, cost_text
from arfflin.core.measure import Measure
from arfflin.core.predictions import Predictions, predicted_classes
from arfflin.core.register import register
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.measure_help import MEASURE_HELP
from arfflin.evaluation.metrics import RegressionMetrics
from arfflin.numerics.scaling import ratio

NUMERIC, NOMINAL = {"numeric"}, {"nominal"}
HIGHER, LOWER = True, False

BUILT_IN: dict[str, Measure] = {}
"""By name, in the order of the Experimenter's columns."""


def metrics_of(labelled: Predictions) -> Any:
    """Return the sums that the built-in measures share, for rows that all have a class."""
    return labelled.shared(_metrics)


def _metrics(labelled: Predictions) -> Any:
    kind = ClassificationMetrics if labelled.target.is_nominal else RegressionMetrics
    return kind(replace(labelled))  # Holding its own holder would keep the rows until a collection.


def _define(
    name: str,
    column: str,
    higher_is_better: bool,
    value: Callable[[Any], float] | None = None,
    targets: Set[str] = NOMINAL,
    **attributes: Any,
) -> None:
    """Register a measure that is `value` of the shared sums, or else their attribute `name`."""
    read = value or attrgetter(name)
    attributes |= {
        "__doc__": MEASURE_HELP[name],
        "__module__": __name__,
        "column": column,
        "targets": targets,
        "higher_is_better": higher_is_better,
        "score": lambda _, predictions: read(metrics_of(predictions)),
    }
    kind = globals()[name] = register(type(name, (Measure,), attributes))  # Pickle looks here.
    BUILT_IN[name] = kind()


def _counts() -> None:
    _define(
        "instances",
        "Number_of_testing_instances",
        HIGHER,
        None,
        TARGETS,
        when_empty=0.0,
        title="Total Number of Instances",
    )
    _define(
        "correct", "Number_correct", HIGHER, when_empty=0.0, title="Correctly Classified Instances"
    )
    _define(
        "incorrect",
        "Number_incorrect",
        LOWER,
        when_empty=0.0,
        title="Incorrectly Classified Instances",
    )
    _define(
        "unclassified", "Number_unclassified", LOWER, when_empty=0.0, title="UnClassified Instances"
    )
    _define("accuracy", "Percent_correct", HIGHER, is_fraction=True)
    _define(
        "error_rate",
        "Percent_incorrect",
        LOWER,
        lambda m: m.incorrect / m.instances,
        is_fraction=True,
    )
    _define(
        "unclassified_rate",
        "Percent_unclassified",
        LOWER,
        lambda m: m.unclassified / m.instances,
        is_fraction=True,
    )
    _define("kappa", "Kappa_statistic", HIGHER, title="Kappa statistic")


def _errors() -> None:
    def error(name: str, title: str, **more: Any) -> None:
        _define(name, title.replace(" ", "_"), LOWER, None, TARGETS, title=title, **more)

    error("mae", "Mean absolute error")
    error("rmse", "Root mean squared error")
    error("relative_absolute_error", "Relative absolute error", is_fraction=True)
    error("root_relative_squared_error", "Root relative squared error", is_fraction=True)
    _define(
        "correlation",
        "Correlation_coefficient",
        HIGHER,
        None,
        NUMERIC,
        title="Correlation coefficient",
    )
    error("mse", "Mean squared error")
    _define(
        "r2",
        "Coefficient_of_determination",
        HIGHER,
        None,
        NUMERIC,
        title="Coefficient of determination",
    )


def _information() -> None:
    """Sums in bits, and their means. Only the prior's mean counts the unclassified rows."""

    def total(name: str, column: str, way: bool, title: str) -> None:
        _define(name, column, way, lambda m: m.information[name], when_empty=0.0, title=title)

    def mean(name: str, column: str, way: bool) -> None:
        def value(m: Any) -> float:
            weight = m.instances if name == "prior_entropy" else m.instances - m.unclassified
            return ratio(m.information[name], weight)

        _define(f"mean_{name}", column, way, value)

    total("prior_entropy", "SF_prior_entropy", LOWER, "Class complexity | order 0")
    total("scheme_entropy", "SF_scheme_entropy", LOWER, "Class complexity | scheme")
    total("entropy_gain", "SF_entropy_gain", HIGHER, "Complexity improvement     (Sf)")
    mean("prior_entropy", "SF_mean_prior_entropy", LOWER)
    mean("scheme_entropy", "SF_mean_scheme_entropy", LOWER)
    mean("entropy_gain", "SF_mean_entropy_gain", HIGHER)
    total("kb_information", "KB_information", HIGHER, "K&B Information Score")
    mean("kb_information", "KB_mean_information", HIGHER)
    _define(
        "relative_kb_information",
        "KB_relative_information",
        HIGHER,
        lambda m: ratio(m.information["kb_information"], m.information["prior_entropy"]),
        is_fraction=True,
        title="K&B Relative Info Score",
    )


def _by_class() -> None:
    """Measures of the positive label, and then their averages over all labels."""
    outcomes = {
        "tp": "true_positive",
        "fp": "false_positive",
        "tn": "true_negative",
        "fn": "false_negative",
    }
    rates = {f"{short}_rate": f"{long}_rate" for short, long in outcomes.items()}
    others = {
        "precision": "IR_precision",
        "recall": "IR_recall",
        "f_measure": "F_measure",
        "mcc": "matthews_correlation",
        "roc_area": "area_under_ROC",
        "prc_area": "area_under_PRC",
    }

    def positive(name: str, column: str, key: str = "", **more: Any) -> None:
        way, column = "false" not in column, column[0].upper() + column[1:]
        _define(
            name,
            column,
            way,
            lambda m: m.by_class(key or name)[m.positive],
            is_per_class=True,
            **more,
        )

    def average(name: str, column: str) -> None:
        way = not column.startswith("false")
        _define(
            f"weighted_{name}",
            f"Weighted_avg_{column}",
            way,
            lambda m: m.weighted_average(m.by_class(name)),
        )

    for short, long in outcomes.items():
        positive(f"{short}_rate", f"{long}_rate")
        positive(f"{long}s", f"Num_{long}s", short, when_empty=0.0)
    for name, column in others.items():
        positive(name, column)
    for name, column in (rates | others).items():
        average(name, column)
    _define("macro_f_measure", "Unweighted_macro_avg_F_measure", HIGHER)
    _define("micro_f_measure", "Unweighted_micro_avg_F_measure", HIGHER)


class CostMeasure(Measure):
    """A measure by a cost matrix. It needs an option, so it is not among the standard ones."""

    targets = NOMINAL
    higher_is_better = LOWER

    costs: str = option(
        "-m", 'The cost matrix: a file, or text such as "[0 1; 5 0]".', metavar="COSTS"
    )

    def __post_init__(self) -> None:
        # A file is read once, so that results name the costs themselves.
        object.__setattr__(self, "costs", cost_text(self.costs))
        super().__post_init__()

    def _total(self, predictions: Predictions) -> float:
        """Return the weighted sum of the costs.

        A row with no prediction has the highest cost of its class, and a row whose class is not in
        the matrix has the highest of all.
        """
        target, unseen = predictions.target, predictions.unseen_classes
        trained = replace(target, labels=target.labels[: len(target.labels) - unseen])
        costs = cost_matrix(self.costs, trained)
        costs = np.pad(costs, (0, unseen), constant_values=costs.max())
        costs = np.column_stack([costs, costs.max(axis=1)])
        chosen = predicted_classes(predictions.predicted)
        return float(predictions.weights @ costs[predictions.actual, chosen])


@register
class total_cost(CostMeasure):
    """The total cost of the predictions under a cost matrix."""

    title, column, when_empty = "Total Cost", "Total_cost", 0.0

    def score(self, predictions: Predictions) -> float:
        return self._total(predictions)


@register
class average_cost(CostMeasure):
    """The mean cost of a prediction under a cost matrix."""

    title, column = "Average Cost", "Average_cost"

    def score(self, predictions: Predictions) -> float:
        return self._total(predictions) / float(predictions.weights.sum())


_counts()
_errors()
_information()
_by_class()
