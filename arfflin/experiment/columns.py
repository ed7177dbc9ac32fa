"""The figures of one evaluation, under the names of Weka's Experimenter."""

import re

import numpy as np

from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.evaluation.classification import ClassificationMetrics
from arfflin.evaluation.metrics import Metrics, RegressionMetrics
from arfflin.evaluation.predictions import Predictions
from arfflin.evaluation.result import measure
from arfflin.linear.numerics import ratio

Row = dict[str, float]

TRAINING_SIZE, TEST_SIZE = "Number_of_training_instances", "Number_of_testing_instances"
TIMES = ("Elapsed_Time_training", "Elapsed_Time_testing")
ACCURACY, RMSE = "Percent_correct", "Root_mean_squared_error"
SHORT_NAMES = {
    "accuracy": ACCURACY,
    "rmse": RMSE,
    "mae": "Mean_absolute_error",
    "mse": "Mean_squared_error",
    "r2": "Coefficient_of_determination",
    "correlation": "Correlation_coefficient",
    "kappa": "Kappa_statistic",
    "auc": "Area_under_ROC",
}
_SMALLER_IS_BETTER = re.compile(
    r"(?i)error|loss|cost|mse|mae|incorrect|unclassified|false_|time|size|(?:scheme|prior)_entropy"
)


def is_larger_better(metric: str) -> bool:
    return not _SMALLER_IS_BETTER.search(metric)


def figures(metrics: Metrics, training_rows: int, *times: float) -> Row:
    row = {TRAINING_SIZE: training_rows, TEST_SIZE: metrics.instances}
    if isinstance(metrics, ClassificationMetrics):
        row |= _counts(metrics) | _errors(metrics) | _information(metrics) | _by_class(metrics)
    elif isinstance(metrics, RegressionMetrics):
        row |= _errors(metrics) | {
            "Correlation_coefficient": metrics.correlation if metrics.instances else np.nan,
            "Mean_squared_error": metrics.mse,
            "Coefficient_of_determination": metrics.r2,
        }
    return {
        name: float(value) for name, value in (row | dict(zip(TIMES, times, strict=True))).items()
    }


def _errors(metrics: Metrics) -> Row:
    return {
        "Mean_absolute_error": metrics.mae,
        RMSE: metrics.rmse,
        "Relative_absolute_error": 100 * metrics.relative_absolute_error,
        "Root_relative_squared_error": 100 * metrics.root_relative_squared_error,
    }


def _counts(metrics: ClassificationMetrics) -> Row:
    counts = {name: getattr(metrics, name) for name in ("correct", "incorrect", "unclassified")}
    return {
        **{f"Number_{name}": count for name, count in counts.items()},
        **{
            f"Percent_{name}": ratio(100 * count, metrics.instances)
            for name, count in counts.items()
        },
        "Kappa_statistic": metrics.kappa if metrics.instances else np.nan,
    }


def _information(metrics: ClassificationMetrics) -> Row:
    sums, classified = metrics.information, metrics.instances - metrics.unclassified
    prior, scheme, score = sums["prior_entropy"], sums["scheme_entropy"], sums["kb_information"]
    return {
        "SF_prior_entropy": prior,
        "SF_scheme_entropy": scheme,
        "SF_entropy_gain": prior - scheme,
        "SF_mean_prior_entropy": ratio(prior, metrics.instances),
        "SF_mean_scheme_entropy": ratio(scheme, classified),
        "SF_mean_entropy_gain": ratio(prior - scheme, classified),
        "KB_information": score,
        "KB_mean_information": ratio(score, classified),
        "KB_relative_information": ratio(100 * score, prior),
    }


def _by_class(metrics: ClassificationMetrics) -> Row:
    """Those of the first label, and then averages over all."""
    table, (tp, fp, fn, tn) = metrics.per_class, metrics.outcomes
    rates = {
        "true_positive": (table["tp_rate"], tp),
        "false_positive": (table["fp_rate"], fp),
        "true_negative": (ratio(tn, tn + fp), tn),
        "false_negative": (ratio(fn, fn + tp), fn),
    }
    others = {
        "IR_precision": table["precision"],
        "IR_recall": table["recall"],
        "F_measure": table["f_measure"],
        "matthews_correlation": table["mcc"],
        "area_under_ROC": table["roc_area"],
        "area_under_PRC": table["prc_area"],
    }
    row: Row = {}
    for name, (rate, count) in rates.items():
        row |= {f"{name.capitalize()}_rate": rate[0], f"Num_{name}s": count[0]}
    row |= {name[0].upper() + name[1:]: column[0] for name, column in others.items()}
    averaged = {f"{name}_rate": rate for name, (rate, _) in rates.items()} | others
    row |= {f"Weighted_avg_{name}": metrics.weighted_average(c) for name, c in averaged.items()}
    return row | {
        "Unweighted_macro_avg_F_measure": table["f_measure"][tp + fn > 0].mean()
        if tp.sum() + fn.sum()
        else np.nan,
        "Unweighted_micro_avg_F_measure": ratio(tp.sum(), tp.sum() + fn.sum()),
    }


def all_metrics(with_times: bool) -> list[str]:
    """The names that `figures` can give, found by scoring one made-up row of each kind."""
    names: Row = {}
    for target, guess in (
        (Attribute("y", Kind.NOMINAL, ("a",)), np.ones((1, 1))),
        (Attribute("y"), np.ones(1)),
    ):
        names |= figures(
            measure(Predictions.of(Dataset.from_columns([target], [[0]]), guess, guess)), 0, 0, 0
        )
    return [name for name in names if with_times or name not in TIMES]
