"""The two things that `arfflin run` can do: fit and test a learner, or test a saved model."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from arfflin.api.evaluate import evaluate
from arfflin.cli.console import Words
from arfflin.cli.inputs import Inputs, SizeOptions, inputs_for
from arfflin.cli.listed_columns import listed_columns
from arfflin.cli.run_options import OutputOptions, TestOptions
from arfflin.common.errors import DataError, UsageError, note, quote
from arfflin.core.component import flags_of, split_shared
from arfflin.core.formulas import outermost_formulas, with_formula_class
from arfflin.core.learner import Learner, check_attributes, summary_fit_of
from arfflin.core.training import require_training
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import assume_identifiers
from arfflin.evaluation.result import Result
from arfflin.formats.keys import drop_keys, numbered_names
from arfflin.formats.options import ReadOptions


@dataclass(frozen=True)
class Run:
    """The outcome of `arfflin run`.

    Attributes:
        result: The model and its evaluations.
        columns: The columns that `-p` names, if any, with a row for each prediction.
    """

    result: Result
    columns: Dataset | None


def _read_options(words: Words) -> ReadOptions:
    reading = words.options(ReadOptions)
    return reading.for_predicting() if words.options(OutputOptions).listed_columns else reading


def _needs_rows(words: Words) -> str:
    """Return the first given flag that needs all the rows in memory, or an empty text."""
    wants_importance = words.options(TestOptions).importance
    return "--importance" if wants_importance else words.options(OutputOptions).needs_rows


def _for_learner(file: Any, reading: ReadOptions) -> Any:
    return drop_keys(file) if reading.keeps_keys else file


def _run(words: Words, result: Result, numbered: Sequence[str], tested: Any) -> Run:
    wanted = words.options(OutputOptions).listed_columns
    return Run(result, listed_columns(wanted, numbered, tested, result) if wanted else None)


def evaluate_learner(words: Words) -> Run:
    """Fit and test the learner that `words` name, and return the outcome."""
    learner, testing, reading = (
        _learner(words.rest),
        words.options(TestOptions),
        _read_options(words),
    )
    if testing.train is None:
        raise UsageError("there is no training file; give one with -t")
    if words.options(OutputOptions).needs_only_model and testing.resampling is None:
        testing = replace(testing, cv=False, folds=None, repeats=1)
    folds = testing.folds
    if folds is not None and (testing.test or not testing.cv):
        note(f"-x has no effect with {'-T' if testing.test else '-no-cv'}, as in Weka")
        folds = None
    obstacle = _needs_rows(words) if summary_fit_of(learner) else str(learner)
    obstacle = "--formula" if outermost_formulas(learner) else obstacle
    with inputs_for([testing.train, testing.test], words.options(SizeOptions), obstacle) as inputs:
        file = inputs.open(testing.train, reading, testing.target, check=partial(_check, learner))
        data = with_formula_class(learner, _for_learner(file, reading), testing.target is not None)
        header = data.header
        test = _test_set(inputs, testing, reading, header)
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
            importance=testing.importance,
        )
    numbered = numbered_names(file.header)
    return _run(words, result, numbered, file if test is None else test)


def _learner(given: list[str]) -> Learner:
    shared, words = split_shared(given)
    if not words or words[0].startswith("-"):
        raise UsageError(
            "name the learner first, as in `arfflin run LinearRegression -t data.arff`; "
            "`arfflin learners` lists them"
        )
    return Learner.from_spec([*words, *shared])


def _check(learner: Learner, header: Dataset) -> None:
    """Refuse what can be refused before any row is read, above all too wide a design."""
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


def evaluate_saved_model(words: Words) -> Run:
    """Test the model file of `-l` on the rows of `-T`, and return the outcome."""
    from arfflin.core.loading import load_model

    testing, (shared, named) = words.options(TestOptions), split_shared(words.rest)
    assert testing.load and testing.test
    model = load_model(testing.load)
    learner = require_training(model).learner
    if named[1:] or (named and type(learner).__name__ != named[0].rpartition(".")[2]):
        raise UsageError(
            f"{testing.load} is a model of `{learner}`; leave out `{shlex.join(named)}`"
        )
    for flag in set(shared) - set(flags_of(learner)):
        raise UsageError(f"{testing.load} was fitted without {flag}; fit it again with that flag")
    if testing.target is not None:
        note(f"-c has no effect with -l: the model's class is {quote(model.schema.target.name)}")
    with inputs_for([testing.test], words.options(SizeOptions), _needs_rows(words)) as inputs:
        reading = _read_options(words)
        file = inputs.open(testing.test, reading, like=model.schema.attributes)
        test = _for_learner(file, reading)
        result = evaluate(model, test, measures=testing.measure, importance=testing.importance)
    return _run(words, result, [attribute.name for attribute in model.schema.attributes], file)
