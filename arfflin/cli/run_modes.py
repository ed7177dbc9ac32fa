"""The two things that `arfflin run` can do: fit and test a learner, or test a saved model."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

from arfflin.api.evaluate import evaluate
from arfflin.cli.console import Words
from arfflin.cli.input_mapping import InputMapping, with_absent_columns
from arfflin.cli.inputs import Inputs, SizeOptions, check_switches, inputs_for
from arfflin.cli.listed_columns import listed_columns
from arfflin.cli.run_options import OutputOptions, TestOptions
from arfflin.common.errors import DataError, UsageError, note, quote
from arfflin.common.flags import take_flags
from arfflin.common.options import options_of
from arfflin.core.component import leading_shared, split_shared
from arfflin.core.formulas import outermost_formulas, with_formula_class
from arfflin.core.learner import Learner, can_stream, check_attributes, summary_fit_of
from arfflin.core.predictions import Predictions
from arfflin.core.training import require_training
from arfflin.core.weka_flags import without_harmless
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import assume_identifiers
from arfflin.evaluation.baselines import baseline
from arfflin.evaluation.result import Result
from arfflin.formats.keys import drop_keys, numbered_names
from arfflin.formats.options import ReadOptions
from arfflin.registry.weka_classes import classes_called


@dataclass(frozen=True)
class Run:
    """The outcome of `arfflin run`.

    Attributes:
        result: The model and its evaluations.
        columns: The columns that `-p` names, if any, with a row for each prediction.
        incoming: The attributes of the test file, if there is one.
    """

    result: Result
    columns: Dataset | None
    incoming: Sequence[Attribute]


def mapping_of(words: Words) -> InputMapping | None:
    """Return the options of InputMappedClassifier, if that is the learner that `words` name."""
    shared, named = leading_shared(words.rest)
    return InputMapping.parse([*shared, *named[1:]]) if InputMapping.is_named(named) else None


def _read_options(words: Words) -> ReadOptions:
    reading = words.options(ReadOptions)
    return reading.for_predicting() if words.options(OutputOptions).listed_columns else reading


def _needs_rows(words: Words) -> str:
    """Return the first given flag that needs all the rows in memory, or an empty text."""
    if mapping_of(words):
        return "InputMappedClassifier"
    wants_importance = words.options(TestOptions).importance
    return "--importance" if wants_importance else words.options(OutputOptions).needs_rows


def _for_learner(file: Any, reading: ReadOptions) -> Any:
    return drop_keys(file) if reading.keeps_keys else file


def _run(words: Words, result: Result, numbered: Sequence[str], tested: Any, given: Any) -> Run:
    wanted = words.options(OutputOptions).listed_columns
    columns = listed_columns(wanted, numbered, tested, result) if wanted else None
    return Run(result, columns, () if given is None else given.header.attributes)


def evaluate_learner(words: Words) -> Run:
    """Fit and test the learner that `words` name, and return the outcome."""
    learner, testing, reading = (
        _learner(words),
        words.options(TestOptions),
        _read_options(words),
    )
    if words.options(OutputOptions).needs_only_model and testing.resampling is None:
        testing = replace(testing, cv=False, folds=None, repeats=1)
    if testing.train is None:
        raise UsageError("there is no training file; give one with -t")
    folds = testing.folds
    if folds is not None and (testing.test or not testing.cv):
        note(f"-x has no effect with {'-T' if testing.test else '-no-cv'}, as in Weka")
        folds = None
    obstacle = _needs_rows(words) if can_stream(learner) else str(learner)
    with inputs_for([testing.train, testing.test], words.options(SizeOptions), obstacle) as inputs:
        file = inputs.open(testing.train, reading, testing.target, check=partial(_check, learner))
        data = with_formula_class(learner, _for_learner(file, reading), testing.target is not None)
        header = data.header
        test = given = _test_set(inputs, testing, reading, header)
        if given is not None and mapping_of(words):
            test = with_absent_columns(given.header, header.attributes)
        result = evaluate(
            learner,
            data,
            folds=folds,
            seed=testing.seed,
            split=testing.split,
            preserve_order=testing.preserve_order,
            test=None if test is None else _for_learner(test, reading),
            cross_validate=testing.cv,
            resampling=testing.resampling,
            repeats=testing.repeats,
            measures=testing.measure,
            costs=testing.costs,
            importance=testing.importance,
        )
    numbered = numbered_names(file.header)
    return _run(words, result, numbered, file if test is None else test, given)


def _learner(given: Words) -> Learner:
    words = mapping.learner if (mapping := mapping_of(given)) else given.rest
    named = split_shared(words)[1]
    if not named or named[0].startswith("-"):
        raise UsageError(
            "name the learner first, as in `arfflin run LinearRegression -t data.arff`; "
            "`arfflin learners` lists them"
        )
    return Learner.from_spec(words)


def _check(learner: Learner, header: Dataset) -> None:
    """Refuse what can be refused before any row is read, above all too wide a design."""
    if outermost_formulas(learner):
        return  # The class may yet change, and the columns depend on the labels.
    if header.target.is_number and "nominal" in learner.target_kinds():
        return  # Only the rows can tell whether those numbers are labels.
    check_attributes(learner, header := assume_identifiers(header))
    if (offer := summary_fit_of(learner)) and not offer.holds_rows:
        offer.layout(header).require_factorable(None, header.source)


def _test_set(inputs: Inputs, testing: TestOptions, reading: ReadOptions, train: Dataset) -> Any:
    if testing.test is None:
        return None
    reading = reading.for_second_file(testing.test_options)
    try:
        return inputs.open(testing.test, reading, like=train.attributes)
    except DataError as error:
        cause = re.sub(r"--(?:skip-lines|header-line) \d+", r'--test-options "\g<0>"', error.cause)
        if "there is no attribute" in cause and (any(reading.where) or reading.weight_column):
            flag = "--where" if cause.startswith("--where") else "--weight-column"
            cause = f"{cause.partition(';')[0]}; --test-options {flag}= turns that off here"
        raise DataError(cause, error.file, error.line, error.attribute) from None


def evaluate_saved_model(words: Words, path: str) -> Run:
    """Test the model file at `path` on the rows of `-T`, and return the outcome.

    InputMappedClassifier may also be given `-t`, whose rows are then tested and set the baseline.
    """
    from arfflin.core.loading import load_model

    testing, mapping = words.options(TestOptions), mapping_of(words)
    judging, rest = take_flags([o for o in options_of(Learner) if o.name == "positive"], words.rest)
    shared, named = split_shared(rest)
    if testing.test is None:
        raise UsageError("-L tests a saved model; give the rows with -T")
    model = load_model(path)
    learner, schema = cast(Learner, require_training(model).learner), model.schema
    _check_name([] if mapping else named, learner, path)
    check_switches(model, path, shared)
    if testing.target is not None:
        note(f"-c has no effect with -l: the model's class is {quote(schema.target.name)}")
    with inputs_for([testing.test], words.options(SizeOptions), _needs_rows(words)) as inputs:
        reading = _read_options(words)
        given = inputs.open(testing.test, reading, like=schema.attributes)
        file = with_absent_columns(given.header, schema.attributes) if mapping else given
        test = _for_learner(file, reading)
        result = evaluate(
            model,
            test,
            measures=testing.measure,
            costs=testing.costs,
            importance=testing.importance,
            **judging,
        )
        if testing.train:
            train = inputs.open(testing.train, reading, like=schema.attributes)
            result = _with_training_rows(result, _for_learner(train, reading))
    return _run(words, result, [attribute.name for attribute in schema.attributes], file, given)


def _check_name(named: list[str], learner: Learner, path: str) -> None:
    """Refuse a name or flags beside -l, unless they are Weka's, which pays no heed to them."""
    if not named:
        return
    is_same = classes_called(named[0]) == [learner.weka_name]
    is_same = is_same or type(learner).__name__ == named[0].rpartition(".")[2]
    if is_same and not without_harmless(named[1:]):
        return
    if not named[0].startswith("weka."):
        raise UsageError(f"{path} is a model of `{learner}`; leave out `{shlex.join(named)}`")
    unused = shlex.join(named[is_same:])
    note(f"{path} is a model of `{learner}`, so `{unused}` has no effect")


def _with_training_rows(result: Result, train: Dataset) -> Result:
    """Return the test of a saved model, after one on `train`, with errors relative to ZeroR's."""
    train = with_absent_columns(train, result.model.schema.attributes)
    evaluations = {"training": evaluate(result.model, train).main, **result.evaluations}
    zero_r = baseline(evaluations["training"].data)
    for name, found in evaluations.items():
        predictions = Predictions.of(found.data, found.predictions.predicted, zero_r)
        evaluations[name] = replace(found, predictions=predictions)
    return replace(result, evaluations=evaluations)
