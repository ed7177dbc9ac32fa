"""Fit a learner, test it, and print Weka's report."""

import re
import shlex

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting, show
from arfflin.cli.listing import component_help
from arfflin.cli.run_options import OutputOptions, TestOptions
from arfflin.common.errors import DataError, UsageError, note, shown
from arfflin.common.files import whole_file
from arfflin.data.dataset import Dataset
from arfflin.evaluation.evaluate import evaluate
from arfflin.evaluation.result import Result
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.plugin.learner import Learner
from arfflin.report import predictions
from arfflin.report.as_json import json_text, result_document
from arfflin.report.text import report

USAGE = "arfflin run LEARNER -t TRAIN [-T TEST] [OPTIONS] [-- OPTIONS OF THE LEARNER AFTER -W]"
OPTIONS = (TestOptions, OutputOptions, PluginOptions, ReadOptions)


def command(given: list[str]) -> None:
    words = Words(given, *OPTIONS)
    if words.wants_help:
        with plugins_in_use(words):
            about = component_help(Learner.registry.find(words.rest[0])) if words.rest else __doc__
        words.show_help(USAGE, about)
        return
    testing, output = words.options(TestOptions), words.options(OutputOptions)
    listing = output.listing
    outputs = {
        "-file": listing and listing.file,
        "-d": testing.save,
        "--html": output.html,
        "-threshold-file": output.threshold_file,
    }
    refuse_overwriting(
        outputs, [testing.train, testing.test, testing.load, *words.options(PluginOptions).plugin]
    )
    with plugins_in_use(words):
        run = _tested if testing.load else _evaluated
        result = run(words.rest, testing, words.options(ReadOptions))
        text = _report(result, output)
        _write_files(result, output)
        if testing.save:
            result.model.save(testing.save)
    show(text)
    if listing is not None:
        _list_predictions(result, listing, quietly=output.format == "json")
    for message in result.notes:
        note(message)


def _report(result: Result, output: OutputOptions) -> str:
    diagnosis = None
    if output.diagnostics:
        from arfflin.diagnostics.diagnose import diagnose

        diagnosis = diagnose(result)
    if output.format == "json":
        document = result_document(result, with_predictions=output.listing is not None)
        return json_text(document | ({"diagnostics": diagnosis.as_dict()} if diagnosis else {}))
    if output.listing:
        return ""
    return report(result, output.contents) + (f"{diagnosis}\n" if diagnosis else "")


def _write_files(result: Result, output: OutputOptions) -> None:
    if output.threshold_file:
        from arfflin.report.thresholds import write_thresholds

        write_thresholds(result, output.threshold_file, output.threshold_label)
    if output.html or output.plots:
        from arfflin.report.html.result_page import ResultPage

        page = ResultPage(result, output.contents)
        if output.html:
            page.write(output.html)
        if output.plots:
            page.write_plots(output.plots)


def _learner(words: list[str]) -> Learner:
    if not words or words[0].startswith("-"):
        raise UsageError(
            "name the learner first, as in `arfflin run LinearRegression -t data.arff`; "
            "`arfflin learners` lists them"
        )
    return Learner.from_words(words)


def _tested(words: list[str], testing: TestOptions, reading: ReadOptions) -> Result:
    from arfflin.plugin.model_file import load_model

    assert testing.load and testing.test
    model = load_model(testing.load)
    learner = model.require_training().learner
    if words[1:] or (words and type(learner).__name__ != words[0].rpartition(".")[2]):
        raise UsageError(
            f"{testing.load} is a model of `{learner}`; leave out `{shlex.join(words)}`"
        )
    if testing.target is not None:
        note(f"-c has no effect with -l: the model's class is {shown(model.schema.target.name)}")
    return evaluate(model, read(testing.test, reading, like=model.schema.attributes))


def _evaluated(words: list[str], testing: TestOptions, reading: ReadOptions) -> Result:
    learner = _learner(words)
    if testing.train is None:
        raise UsageError("there is no training file; give one with -t")
    data, test, folds = read(testing.train, reading, testing.target), None, testing.folds
    if testing.test is not None:
        test = _test_set(testing.test, reading.for_second_file(testing.test_options), data)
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


def _test_set(path: str, reading: ReadOptions, train: Dataset) -> Dataset:
    try:
        return read(path, reading, like=train.attributes)
    except DataError as error:
        cause = re.sub(r"--(?:skip-lines|header-line) \d+", r'--test-options "\g<0>"', error.cause)
        raise DataError(cause, error.file, error.line, error.attribute) from None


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
