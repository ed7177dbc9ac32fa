"""Measures of each fold alone. Of single rows, the usual ones are taken all at once."""

from collections.abc import Sequence

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.runs import Runs
from arfflin.core.measure import Measure, apply_measure
from arfflin.core.predictions import Predictions, predicted_classes
from arfflin.evaluation.measures import BUILT_IN


def fold_scores(
    measures: dict[str, Measure], predictions: Predictions, positions: Sequence[Integers]
) -> dict[str, Floats]:
    """Return each of `measures` on the predictions at each of `positions`, of shape (folds,)."""
    runs, found = Runs.of(positions), dict[str, Floats]()
    if (runs.sizes == 1).all():
        rows = predictions.take(runs.joined)
        is_counted = ~np.isnan(rows.actual) & (rows.weights > 0)
        known = {type(BUILT_IN[name]): values for name, values in _by_row(rows).items()}
        for name, measure in measures.items():
            if type(measure) in known:
                found[name] = np.where(is_counted, known[type(measure)], measure.when_empty)
    if others := {name: measure for name, measure in measures.items() if name not in found}:
        folds = map(predictions.take, runs)
        scores = [[apply_measure(measure, fold) for measure in others.values()] for fold in folds]
        found |= dict(zip(others, np.transpose(scores), strict=True))
    return {name: found[name] for name in measures}


@np.errstate(over="ignore")
def _by_row(rows: Predictions) -> dict[str, Floats]:
    """Return the usual measures of each row alone, by name, each of shape (rows,)."""
    if not rows.target.is_nominal:
        errors, zeros = np.abs(rows.predicted - rows.actual), np.zeros(len(rows.actual))
        constant = {"r2": zeros + np.nan, "correlation": zeros}
        return {"instances": rows.weights, "mae": errors, "rmse": errors} | constant
    chosen = predicted_classes(rows.predicted)
    errors = np.abs(rows.predicted - (rows.actual[:, None] == np.arange(len(rows.target.labels))))
    errors[chosen < 0] = np.nan
    return {
        "instances": rows.weights,
        "accuracy": (chosen == rows.actual) * 1.0,
        "kappa": ((chosen == rows.actual) | (chosen < 0)) * 1.0,
        "mae": errors.mean(axis=1),
        "rmse": np.sqrt(np.square(errors).mean(axis=1)),
    }
