"""The columns of the results, and the measures behind them."""

import re
import shlex
from collections.abc import Collection

from arfflin.common.errors import UsageError, did_you_mean, quote, quote_list
from arfflin.core.component import flags_of
from arfflin.core.measure import Measure
from arfflin.evaluation.measures import BUILT_IN

TRAINING_SIZE, TEST_SIZE = "Number_of_training_instances", BUILT_IN["instances"].column
TIMES = ("Elapsed_Time_training", "Elapsed_Time_testing")
ACCURACY, RMSE = BUILT_IN["accuracy"].column, BUILT_IN["rmse"].column
NAME_COLUMN, FAILURE_COLUMN = "Learner", "Summary"
STANDARD_METRICS = (TRAINING_SIZE, *(measure.column for measure in BUILT_IN.values()), *TIMES)

_LOWER_IS_BETTER = re.compile(r"(?i)error|loss|cost|false|time|size")


def is_metric(column: str) -> bool:
    """Tell whether a column of the results holds a metric, and not a key or a text."""
    return not column.startswith("Key_") and column not in (
        NAME_COLUMN,
        FAILURE_COLUMN,
        "Date_time",
    )


def column_of(measure: Measure) -> str:
    """Return the name of a measure's column, which ends with any flags that the measure has."""
    return f"{measure.column or type(measure).__name__} {shlex.join(flags_of(measure))}".strip()


def standard_measures(kind: str) -> dict[str, Measure]:
    """Return the measures that every experiment has for a `kind` of class, by their columns."""
    return {
        measure.column: measure
        for name, measure in BUILT_IN.items()
        if kind in measure.targets
        and (kind, name) != ("nominal", "mse")  # Weka has no such column.
    }


def find_measure(metric: str) -> type[Measure] | None:
    """Return the class of the measure that has the column or the name `metric`, if there is one.

    Case does not matter, and neither do any flags after the name.
    """
    wanted = metric.partition(" -")[0].lower()
    if wanted == "auc":
        return type(BUILT_IN["roc_area"])
    for measure in BUILT_IN.values():  # These are found without importing any plugin.
        if measure.column.lower() == wanted:
            return type(measure)
    kinds = Measure.registry.everything()[0]
    kinds.sort(key=lambda kind: kind.__name__ != metric)
    return next((k for k in kinds if wanted in (k.__name__.lower(), k.column.lower())), None)


def measure_named(metric: str) -> Measure | None:
    """Return the measure that `find_measure` finds, with the options of any flags in `metric`."""
    kind, (_, dash, flags) = find_measure(metric), metric.partition(" -")
    return Measure.from_spec(f"{kind.__name__}{dash}{flags}") if kind else None


def find_column(metric: str, columns: Collection[str]) -> str:
    """Return the one of `columns` that is called `metric`, or that holds the measure so called."""
    known = {name.lower(): name for name in columns}
    if metric in columns or metric.lower() in known:
        return metric if metric in columns else known[metric.lower()]
    if (measure := measure_named(metric)) and column_of(measure) in columns:
        return column_of(measure)
    remedy = did_you_mean(metric, columns, f"there are {quote_list(list(columns)[2:])}")
    raise UsageError(f"the results have no metric {quote(metric)}{remedy}")


def higher_is_better(column: str) -> bool:
    """Return the direction of a column, from its measure or else its name, or ask for it."""
    if kind := find_measure(column):
        return kind.higher_is_better
    if _LOWER_IS_BETTER.search(column):
        return False
    raise UsageError(
        f"no known measure says which way {quote(column)} is better; give --lower-is-better or "
        "--higher-is-better, or its measure's file with --plugin"
    )
