"""The one way to fit and test a learner, from Python and from the command line."""

import time
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.departures import AS_WEKA_HINT, collect_departures
from arfflin.common.errors import UsageError
from arfflin.core.learner import Learner, check_rows, fit_model, screen_identifiers
from arfflin.core.measure import Measure, require_measurable
from arfflin.core.model import Model
from arfflin.core.predictions import Predictions
from arfflin.core.resampling import Resampling, make_splits
from arfflin.core.training import require_training
from arfflin.data.attribute import Attribute
from arfflin.data.identifiers import identifier_note
from arfflin.data.rows import Rows, as_rows
from arfflin.evaluation import advice
from arfflin.evaluation.baselines import baseline
from arfflin.evaluation.resample import Resampler, predict_rows
from arfflin.evaluation.resamplings import CrossValidation, PercentageSplit
from arfflin.evaluation.result import Evaluation, Result
from arfflin.evaluation.test_set import predict_test_set, require_test_columns
from arfflin.report.text import report

DEFAULT_FOLDS = 10


class PrintableResult(Result):
    """A result that prints as Weka's report, and shows itself as a page in a notebook."""

    def __str__(self) -> str:
        return report(self)

    def _repr_html_(self) -> str:
        from arfflin.report.html.result_page import ResultPage  # It needs matplotlib.

        return ResultPage(self).html(whole_page=False)


def evaluate(
    learner: Any,
    data: Any,
    *,
    target: int | str | None = None,
    folds: int | None = None,
    seed: int = 1,
    split: float | None = None,
    preserve_order: bool = False,
    resampling: Any = None,
    test: Any = None,
    cross_validate: bool = True,
    measures: Sequence[Any] = (),
    as_weka: bool = False,
) -> Result:
    """Fit `learner` on `data`, and test it there and on held-out rows.

    Parameters:
        learner: A learner, its name and flags, or a scikit-learn estimator. A fitted model is only
            tested, on `data`.
        data: A Dataset, a DataFrame or a stream.
        target: The class, by name or by index from 0. By default it is the last column.
        folds: The number of folds of cross-validation, 10 by default.
        seed: The seed for shuffling the rows.
        split: Instead of folds, the percentage of the rows to train on.
        preserve_order: Whether to make that split without shuffling.
        resampling: Instead, any resampling, its name and flags, or a scikit-learn splitter.
        test: Instead, other rows to test on. Their columns are matched by name.
        cross_validate: False gives only the error on the training rows.
        measures: Further measures, as objects, classes, or names with flags.
        as_weka: Whether to turn off the defaults that depart from Weka's answer.

    Returns:
        A `Result`, with the model of all rows and each evaluation. It prints as Weka's report.
    """
    rows = as_rows(data, target)
    if isinstance(learner, Model):
        if any(way is not None for way in (folds, split, resampling, test)):
            raise UsageError("a fitted model can only be tested on the data; give its learner")
        return _test_model(learner, rows, _measures(measures, learner.schema.target))
    learner = Learner.from_spec(learner)
    learner = learner.with_options(as_weka=True) if as_weka else learner
    _check_ways(folds, split, preserve_order, resampling, test, cross_validate)
    check_rows(learner, rows := screen_identifiers(learner, rows))
    notes: list[str] = advice.split_notes(split)
    if split is not None:
        resampling = PercentageSplit(percent=split, preserve_order=preserve_order)
    elif resampling is not None:
        resampling = Resampling.from_spec(resampling)
    elif test is not None:
        require_test_columns(rows.header, test := as_rows(test))
    elif cross_validate:
        resampling = _cross_validation(len(rows), folds, notes)
    asked = _measures(measures, rows.header.target)
    return _fit_and_test(learner, rows, resampling, seed, test, asked, notes)


def _fit_and_test(
    learner: Learner,
    rows: Rows,
    resampling: Resampling | None,
    seed: int,
    test: Rows | None,
    asked: Sequence[Measure],
    notes: list[str],
) -> Result:
    resampler = Resampler(rows, make_splits(resampling, rows, seed)) if resampling else None
    classes, sample, started = rows.classes, rows.sample(), time.perf_counter()
    with collect_departures() as in_model:
        model = resampler.fit(learner) if resampler else fit_model(learner, rows)
    fitted, held_out = time.perf_counter(), {}
    with collect_departures() as in_tests:
        if resampling and resampler:
            predictions, own = resampler.predict_with(learner, model)
            held_out[resampling.evaluation] = _resampled(predictions, resampler, resampling, asked)
        else:
            own = predict_rows(model, rows)
        seconds = time.perf_counter() - fitted - sum(e.seconds for e in held_out.values())
        if test is not None:
            held_out["test"] = _tested(model, test, baseline(classes), asked)
    training = Evaluation(Predictions.of(classes, own, baseline(classes)), classes, seconds, asked)
    evaluations = {"training": training, **held_out}
    notes = advice.weight_notes(learner, sample) + notes + advice.identifier_notes(sample)
    notes += advice.model_notes(learner, model, sample, evaluations)
    part = (
        ""
        if resampler is None
        else "in some folds "
        if resampler.splits.tests[1:]
        else "for the split "
    )
    departures = advice.departure_notes(in_model, notes)
    departures += advice.departure_notes(in_tests - in_model, prefix=part)
    return _scored(learner, model, classes, evaluations, fitted - started, departures + notes)


def _test_model(model: Model, rows: Rows, asked: Sequence[Measure]) -> Result:
    learner = cast(Learner, require_training(model).learner)
    with collect_departures() as reasons:
        evaluation = _tested(model, rows, None, asked)
    if model.schema.identifiers and not learner.is_baseline:
        reasons.add(identifier_note(model.schema.identifiers))
    notes = advice.departure_notes(reasons) + [
        note for note in model.notes() if AS_WEKA_HINT in note
    ]
    return _scored(learner, model, evaluation.data, {"test": evaluation}, None, notes)


def _scored(*fields: Any) -> Result:
    """Build a result, and apply the measures that were asked for, so that a fault shows at once."""
    result = PrintableResult(*fields)
    for evaluation in result.evaluations.values():
        evaluation.scores  # noqa: B018
    return result


def _resampled(
    predictions: Predictions, resampler: Resampler, resampling: Resampling, asked: Sequence[Measure]
) -> Evaluation:
    classes, splits = resampler.rows.classes, resampler.splits
    seconds = 0.0 if predictions.seconds is None else float(predictions.seconds.sum())
    scored = classes if splits.scored is None else classes.take(splits.scored)
    return Evaluation(predictions, scored, seconds, asked, resampling, splits.positions)


def _tested(
    model: Model, test: Rows, baselines: Floats | None, asked: Sequence[Measure]
) -> Evaluation:
    """Without the training rows' `baselines` there are no relative errors."""
    started = time.perf_counter()
    data, predicted = predict_test_set(model, test)
    baselines = baseline(data) * np.nan if baselines is None else baselines
    predictions = Predictions.of(data, predicted, baselines)
    return Evaluation(predictions, data, time.perf_counter() - started, asked)


def _measures(specs: Any, target: Attribute) -> list[Measure]:
    measures = list(map(Measure.from_spec, specs if isinstance(specs, list | tuple) else [specs]))
    for measure in measures:
        require_measurable(measure, target)
    return measures


def _check_ways(
    folds: Any, split: Any, preserve_order: bool, resampling: Any, test: Any, cross_validate: bool
) -> None:
    ways = {
        "folds (-x)": folds,
        "a split (-split-percentage)": split,
        "a resampling (--resampling)": resampling,
        "a test set (-T)": test,
    }
    asked = [name for name, value in ways.items() if value is not None]
    if len(asked) > 1:
        raise UsageError(f"{asked[0]} and {asked[1]} are different ways to test; choose one")
    if not cross_validate and (folds is not None or resampling is not None):
        raise UsageError(f"{asked[0]} and -no-cv contradict each other; choose one")
    if folds is not None and (not hasattr(folds, "__index__") or folds < 2):
        raise UsageError(f"folds (-x) must be a whole number of at least 2, not {folds!r}")
    if preserve_order and split is None:
        raise UsageError("-preserve-order needs -split-percentage")


def _cross_validation(rows: int, folds: int | None, notes: list[str]) -> Resampling | None:
    if folds is None and rows == 1:
        notes.append("one row cannot be cross-validated; only the training error is shown")
        return None
    if folds is None and rows < DEFAULT_FOLDS:
        folds = rows
        notes.append(f"{folds} rows are too few for ten folds; using leave-one-out (-x {folds})")
    return CrossValidation(folds=folds or DEFAULT_FOLDS)
