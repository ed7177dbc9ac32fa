"""The one way to fit and test a learner, from Python and from the command line."""

from collections.abc import Sequence
from dataclasses import replace
from time import perf_counter
from typing import Any, cast

from arfflin.common.arrays import Floats
from arfflin.common.departures import AS_WEKA_HINT, collect_departures
from arfflin.common.errors import UsageError
from arfflin.core.costs import cost_matrix
from arfflin.core.formulas import with_formula_class
from arfflin.core.learner import Learner, check_rows, fit_model, screen
from arfflin.core.measure import Measure, require_measurable
from arfflin.core.model import Model
from arfflin.core.predictions import Predictions
from arfflin.core.resampling import Resampling
from arfflin.core.training import require_training, with_training
from arfflin.data.attribute import Attribute
from arfflin.data.class_labels import with_positive_label
from arfflin.data.identifiers import identifier_note
from arfflin.data.mostly_missing import mostly_missing_notes
from arfflin.data.origin import pandas_index
from arfflin.data.rows import Rows, as_rows, with_dependence
from arfflin.evaluation import advice
from arfflin.evaluation.baselines import baseline
from arfflin.evaluation.resample import predict_rows
from arfflin.evaluation.resamplings import CrossValidation, PercentageSplit
from arfflin.evaluation.result import Evaluation, Result
from arfflin.evaluation.test_set import require_test_columns, time_notes
from arfflin.evaluation.testing import Testing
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
    group: int | str | None = None,
    time: int | str | None = None,
    repeats: int = 1,
    test: Any = None,
    cross_validate: bool = True,
    measures: Sequence[Any] = (),
    costs: Any = None,
    importance: bool = False,
    as_weka: bool = False,
    formula: str | None = None,
    positive: Any = None,
    incomplete: str | None = None,
    smearing: bool = False,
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
        group: A column whose equal values keep rows together in one fold. It is no predictor.
        time: A column that orders the rows. Each fold then trains on earlier rows only, and the
            column is no predictor.
        repeats: How often to make the folds, each time with the next seed. All are pooled.
        test: Instead, other rows to test on. Their columns are matched by name.
        cross_validate: False gives only the error on the training rows.
        measures: Further measures, as objects, classes, or names with flags.
        costs: A cost matrix to score by, as rows of numbers, a file or "[0 1; 5 0]". Each row is
            for an actual label. The result then has `total_cost` and `average_cost`.
        importance: Whether to find each predictor's permutation importance on the held-out rows,
            by the first of `measures`, or else by the RMSE or the accuracy.
        as_weka: Whether to turn off the defaults that depart from Weka's answer.
        formula: The class and the terms, as in R: "log(price) ~ area + rooms * district".
        positive: The label that measures of one class, such as recall, refer to.
        incomplete: "drop" or "fill", for the training rows that lack a predictor.
        smearing: Whether a formula with a logarithm on its left side predicts the mean.

    Returns:
        A `Result`, with the model of all rows and each evaluation. It prints as Weka's report.
    """
    rows = as_rows(data, target)
    if (index := pandas_index(data)) is not None:
        rows = replace(rows.header, origin=replace(rows.header.origin, index=index))
    if isinstance(learner, Model):
        ways = folds, split, resampling, test, formula, group, time, incomplete
        if smearing or any(way is not None for way in ways):
            raise UsageError("a fitted model can only be tested on the data; give its learner")
        learner = learner if positive is None else _with_positive(learner, positive)
        asked = _measures(measures, learner.schema.target)
        matrix = None if costs is None else cost_matrix(costs, learner.schema.target)
        result = _test_model(learner, rows, Testing(asked, seed, importance=importance))
        return _with_costs(result, matrix)
    learner = Learner.from_spec(learner)
    learner = learner.with_options(as_weka=True) if as_weka else learner
    learner = learner if formula is None else learner.with_options(formula=formula)
    learner = learner if positive is None else learner.with_options(positive=positive)
    learner = learner if incomplete is None else learner.with_options(incomplete=incomplete)
    learner = learner.with_options(smearing=True) if smearing else learner
    rows = with_formula_class(learner, rows, is_chosen=target is not None)
    rows = with_dependence(rows, group, time)
    _check_ways(folds, split, preserve_order, resampling, test, cross_validate)
    check_rows(learner, rows := screen(learner, rows))
    notes: list[str] = advice.split_notes(split)
    if split is not None:
        resampling = PercentageSplit(percent=split, preserve_order=preserve_order)
    elif resampling is not None:
        resampling = Resampling.from_spec(resampling)
    elif test is not None:
        require_test_columns(rows.header, test := as_rows(test))
        notes += time_notes(rows.header, test.header)
    elif cross_validate:
        resampling = _cross_validation(rows, folds, notes)
    asked = _measures(measures, rows.header.target)
    testing = Testing(asked, seed, resampling, repeats, test, importance)
    testing.check(rows)
    matrix = None if costs is None else cost_matrix(costs, rows.header.target)
    return _with_costs(_fit_and_test(learner, rows, testing, notes), matrix)


def _with_positive(model: Model, label: Any) -> Model:
    """Return the same model, to be judged on another positive label."""
    training = require_training(model)
    target = with_positive_label(training.schema.target, label)
    attributes = (target if a.name == target.name else a for a in training.schema.attributes)
    schema = training.schema.changed(attributes=tuple(attributes))
    return with_training(model, replace(training, schema=schema))


def _with_costs(result: Result, matrix: Floats | None) -> Result:
    if matrix is None:
        return result
    evaluations = {name: replace(e, cost_matrix=matrix) for name, e in result.evaluations.items()}
    return replace(result, evaluations=evaluations)


def _fit_and_test(learner: Learner, rows: Rows, testing: Testing, notes: list[str]) -> Result:
    resampling, resampler, asked = testing.resampling, testing.resampler(rows), testing.asked
    classes, sample, started = rows.classes, rows.sample(), perf_counter()
    with collect_departures() as in_model:
        model = resampler.fit(learner) if resampler else fit_model(learner, rows)
    fitted, held_out = perf_counter(), {}
    with collect_departures() as in_tests:
        if resampling and resampler:
            predictions, own = resampler.predict_with(learner, model)
            assert predictions.seconds is not None
            seconds = perf_counter() - fitted - float(predictions.seconds.sum())
            held_out[resampling.evaluation] = testing.resampled(learner, resampler, predictions)
        else:
            own = predict_rows(model, rows)
            seconds = perf_counter() - fitted
        if testing.test is not None:
            held_out["test"] = testing.tested(model, testing.test, baseline(classes))
    training = Evaluation(Predictions.of(classes, own, baseline(classes)), classes, seconds, asked)
    evaluations = {"training": training, **held_out}
    notes = advice.weight_notes(learner, sample) + advice.group_notes(sample) + notes
    notes += advice.identifier_notes(sample, model.schema.text_columns())
    notes += [] if learner.is_baseline else advice.text_notes(sample, model.schema.identifiers)
    notes += advice.spelling_notes(sample) + mostly_missing_notes(sample)
    notes += advice.model_notes(learner, model, sample, evaluations)
    part = (
        ""
        if resampler is None
        else "in some folds "
        if len(resampler.splits) > 1
        else "for the split "
    )
    departures = advice.departure_notes(in_model, notes)
    departures += advice.departure_notes(in_tests - in_model, prefix=part)
    return _scored(learner, model, classes, evaluations, fitted - started, departures + notes)


def _test_model(model: Model, rows: Rows, testing: Testing) -> Result:
    replace(testing, test=rows).check(rows)
    learner = cast(Learner, require_training(model).learner)
    with collect_departures() as reasons:
        evaluation = testing.tested(model, rows, None)
    if model.schema.identifiers and not learner.is_baseline:
        reasons.add(identifier_note(model.schema.identifiers))
    notes = advice.departure_notes(reasons) + [
        note for note in model.notes() if AS_WEKA_HINT in note
    ]
    return _scored(learner, model, evaluation.data, {"test": evaluation}, None, notes)


def _scored(*fields: Any) -> Result:
    """Build a result, and apply the measures that were asked for, so that a fault shows at once."""
    result = PrintableResult(*fields)
    result.notes.extend(advice.caveats(result.learner))
    for evaluation in result.evaluations.values():
        evaluation.scores  # noqa: B018
    return result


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


def _cross_validation(rows: Rows, folds: int | None, notes: list[str]) -> Resampling | None:
    """Return the folds that were asked for, or by default as many of ten as the rows allow."""
    if folds is not None:
        return CrossValidation(folds=folds)
    found = CrossValidation.up_to(DEFAULT_FOLDS, rows)
    role = rows.dependence and rows.dependence.role
    if role and found is None:
        return CrossValidation()  # Its refusal names the column.
    if found is None:
        notes.append("one row cannot be cross-validated; only the training error is shown")
    elif found.folds < DEFAULT_FOLDS:
        few, way = (f"the {role}s", "") if role else (f"{len(rows)} rows", "leave-one-out ")
        using = f"{way}(-x {found.folds})" if way else f"-x {found.folds}"
        notes.append(f"{few} are too few for ten folds; using {using}")
    return found
