"""The figures of one evaluation, under the names of Weka's Experimenter."""

import re
from collections.abc import Iterable

from arfflin.core.capabilities import target_kind
from arfflin.core.measure import apply_measure
from arfflin.core.predictions import Predictions
from arfflin.evaluation.measures import BUILT_IN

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


def higher_is_better(metric: str) -> bool:
    return not _SMALLER_IS_BETTER.search(metric)


def scores(predictions: Predictions, training_rows: int, seconds: Iterable[float]) -> Row:
    """Return one fold's row of the results, from its predictions and its two times."""
    kind = target_kind(predictions.target)
    row = {TRAINING_SIZE: float(training_rows)}
    for name, measure in BUILT_IN.items():
        if kind in measure.targets and (kind, name) != (
            "nominal",
            "mse",
        ):  # Weka has no such column.
            row[measure.column] = apply_measure(measure, predictions) * (
                100 if measure.is_fraction else 1
            )
    return row | dict(zip(TIMES, map(float, seconds), strict=True))


def all_metrics(with_times: bool) -> list[str]:
    """Return the names of the columns that `scores` can give."""
    columns = [measure.column for measure in BUILT_IN.values()]
    return [TRAINING_SIZE, *columns, *(TIMES if with_times else ())]
