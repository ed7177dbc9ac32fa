"""The checks that every way of evaluating a learner gives what refitting it gives."""

import tempfile
from pathlib import Path

import numpy as np

from arfflin.api.evaluate import evaluate
from arfflin.common.arrays import Floats
from arfflin.common.errors import PluginError
from arfflin.core.learner import Learner, summary_fit_of
from arfflin.core.resampling import Resampling, Splits, make_splits
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.evaluation.leave_one_out import offered_predictions
from arfflin.evaluation.resamplings import CrossValidation, PercentageSplit
from arfflin.formats.save import save
from arfflin.formats.streaming.stream import stream

_FOLDS, _SPLIT, _SEED = CrossValidation(folds=3), PercentageSplit(percent=70), 1


class ConformanceError(PluginError, AssertionError):
    """A learner failed one or more checks."""


def expect(condition: object, problem: str) -> None:
    """Fail the running check with the message `problem`, unless `condition` holds."""
    if not condition:
        raise ConformanceError(problem)


def agree(first: Floats, second: Floats) -> bool:
    """Tell whether two arrays of predictions are equal up to rounding."""
    return np.allclose(first, second, rtol=1e-6, atol=1e-7 * np.abs(second).max())


def class_hidden(learner: Learner, data: Dataset) -> None:
    """Check that predictions for test rows stay the same after other fits have seen their class.

    It must be the first check, so that the first predictions are for rows that no fit has seen.
    """
    [(train, test)] = make_splits(_SPLIT, data, _SEED)
    model = learner.fit(data.take(train))
    unseen = model.predict(data.take(test))
    shuffled = data.column(data.class_index).copy()
    shuffled[test] = np.roll(shuffled[test], 1)
    problem = "its predictions change once a fit has seen the test rows; keep no state between fits"
    altered = data.with_columns({data.class_index: [(data.target, shuffled)]})
    expect(agree(_evaluated(learner, data, _SPLIT), _evaluated(learner, altered, _SPLIT)), problem)
    for later in (model, learner.fit(data.take(train))):
        expect(agree(later.predict(altered.take(test)), unseen), problem)


def paths_agree(learner: Learner, data: Dataset) -> None:
    """Check that folds, a split, a test set and a stream all give what refitting gives."""
    [(train, test)] = make_splits(_SPLIT, data, _SEED)
    by_fold, by_split = _refitted(learner, data, _FOLDS), _refitted(learner, data, _SPLIT)
    tested = evaluate(learner, data.take(train), test=data.take(test))
    paths = {
        "cross-validation": (_evaluated(learner, data, _FOLDS), by_fold),
        "a split": (_evaluated(learner, data, _SPLIT), by_split),
        "a test set": (tested.predictions.predicted, by_split),
    }
    if summary_fit_of(learner):
        paths["a stream"] = _streamed(learner, data), by_fold
    for name, (found, refitted) in paths.items():
        remedy = "a model must depend on its training rows alone, and refine must not change it"
        expect(agree(found, refitted), f"{name} and refitting predict differently; {remedy}")
    _check_leave_one_out(learner, data)


def _check_leave_one_out(learner: Learner, data: Dataset) -> None:
    """Check that any quick leave-one-out gives what refitting gives, on some of the rows."""
    offer = summary_fit_of(learner)
    found = offered_predictions(learner, data) if offer else None
    if found is None:
        return
    sure = np.flatnonzero(np.isfinite(found.reshape(len(data), -1)).all(axis=1))
    for train, test in Splits.leaving_out(sure[:: len(sure) // 30 + 1], len(data)):
        refitted = learner.fit(data.take(train)).predict(data.take(test))
        remedy = "leave_one_out must return NaN for a row that it is not sure of"
        problem = f"leave-one-out and refitting predict differently; {remedy}"
        expect(agree(found[test], refitted), problem)


def _evaluated(learner: Learner, rows: Rows, resampling: Resampling) -> Floats:
    return evaluate(learner, rows, resampling=resampling, seed=_SEED).predictions.predicted


def _streamed(learner: Learner, data: Dataset) -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        save(data, path := Path(folder, "rows.arff"))
        with stream(path, target=data.class_index) as rows:
            return _evaluated(learner, rows, _FOLDS)


def _refitted(learner: Learner, data: Dataset, resampling: Resampling) -> Floats:
    """Return the predictions of a plain `fit` on each fold, in the order that `evaluate` uses."""
    splits = make_splits(resampling, data, _SEED)
    parts = [learner.fit(data.take(train)).predict(data.take(test)) for train, test in splits]
    return np.concatenate(parts)[splits.positions.joined.argsort()]
