"""Fit a learner, test it, and print Weka's report."""

from arfflin.cli.console import Words, refuse_overwriting, show
from arfflin.cli.learners import component_help
from arfflin.cli.run_options import OutputOptions, TestOptions
from arfflin.common.errors import UsageError, note
from arfflin.common.files import whole_file
from arfflin.evaluation.evaluate import evaluate
from arfflin.evaluation.result import Result
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.plugin.learner import Learner
from arfflin.report import predictions
from arfflin.report.as_json import json_text, result_document
from arfflin.report.text import report

USAGE = "arfflin run LEARNER -t TRAIN [-T TEST] [OPTIONS] [-- OPTIONS OF THE LEARNER AFTER -W]"
OPTIONS = (TestOptions, OutputOptions, ReadOptions)


def command(given: list[str]) -> None:
    words = Words(given, *OPTIONS)
    if words.wants_help:
        about = component_help(Learner.registry.find(words.rest[0])) if words.rest else __doc__
        return words.show_help(USAGE, about)
    testing, output = words.options(TestOptions), words.options(OutputOptions)
    listing = output.listing
    refuse_overwriting({"-file": listing and listing.file}, [testing.train, testing.test])
    result = _evaluated(_learner(words.rest), testing, words.options(ReadOptions))
    if output.format == "json":
        show(json_text(result_document(result, with_predictions=listing is not None)))
    elif listing is None:
        show(report(result, output.contents))
    if listing is not None:
        _list_predictions(result, listing, quietly=output.format == "json")
    for message in result.notes:
        note(message)
    return None


def _learner(words: list[str]) -> Learner:
    if not words or words[0].startswith("-"):
        raise UsageError(
            "name the learner first, as in `arfflin run LinearRegression -t data.arff`; "
            "`arfflin learners` lists them"
        )
    return Learner.from_words(words)


def _evaluated(learner: Learner, testing: TestOptions, reading: ReadOptions) -> Result:
    if testing.train is None:
        raise UsageError("there is no training file; give one with -t")
    data, test, folds = read(testing.train, reading, testing.target), None, testing.folds
    if testing.test is not None:
        test = read(testing.test, reading.for_second_file(), like=data.attributes)
    if folds is not None and (test is not None or not testing.cv):
        note(f"-x has no effect with {'-no-cv' if test is None else '-T'}, as in Weka")
        folds = None
    return evaluate(
        learner,
        data,
        folds=folds,
        seed=testing.seed,
        split=testing.split,
        preserve_order=testing.preserve_order,
        test=test,
        cross_validate=testing.cv,
    )


def _list_predictions(result: Result, listing: predictions.Listing, quietly: bool) -> None:
    if listing.file:
        with whole_file(listing.file) as file:
            file.writelines(piece.encode() for piece in listing.pieces(result.main))
    if not (quietly or (listing.file and listing.suppress)):
        listing.places(result.main.data)  # A wrong column must fail before anything is printed.
        show(predictions.heading(list(result.evaluations)[-1]))
        for piece in listing.pieces(result.main):
            show(piece)
        show("\n")
