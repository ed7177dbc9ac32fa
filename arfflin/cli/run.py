"""Fit a learner, test it, and print Weka's report."""

from typing import TYPE_CHECKING

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting, show
from arfflin.cli.input_mapping import InputMapping, MappingOptions
from arfflin.cli.inputs import SizeOptions
from arfflin.cli.run_modes import Run, evaluate_learner, evaluate_saved_model, mapping_of
from arfflin.cli.run_options import OutputOptions, TestOptions
from arfflin.common.errors import UsageError, note
from arfflin.common.files import atomic_write, write_pieces
from arfflin.common.flags import flags_help
from arfflin.common.options import options_of
from arfflin.core.component import split_shared
from arfflin.core.learner import Learner
from arfflin.evaluation.result import Result
from arfflin.formats.options import ReadOptions
from arfflin.report.as_json import json_text, result_document
from arfflin.report.text import TESTED, report

if TYPE_CHECKING:
    from arfflin.report.predictions import Listing

USAGE = "arfflin run LEARNER -t TRAIN [-T TEST] [OPTIONS] [-- OPTIONS OF THE LEARNER AFTER -W]"
OPTIONS = (TestOptions, OutputOptions, SizeOptions, PluginOptions, ReadOptions)


def command(given: list[str]) -> None:
    """Run `arfflin run` with the `given` arguments."""
    words = Words(given, *OPTIONS)
    if words.wants_help:
        with plugins_in_use(words):
            about = _help_for(words.plain[0]) if words.plain else __doc__
        words.exit_with_help(USAGE, about)
    (run, text), output = carry_out(words), words.options(OutputOptions)
    show(text)
    if (listing := output.listing) is not None:
        _list_predictions(run, listing, quietly=output.format == "json")
    for message in run.result.notes:
        note(message)


def carry_out(words: Words) -> tuple[Run, str]:
    """Fit, test and write the files as `words` ask, and return the outcome and its report."""
    testing, output = words.options(TestOptions), words.options(OutputOptions)
    listing = output.listing
    outputs = {
        "-file": listing and listing.file,
        "-d": testing.save,
        "--html": output.html,
        "-threshold-file": output.threshold_file,
    }
    mapping = mapping_of(words)
    model_file = testing.load or (mapping and mapping.model_file)
    refuse_overwriting(outputs, [model_file])
    with plugins_in_use(words):
        run = evaluate_saved_model(words, model_file) if model_file else evaluate_learner(words)
        result = run.result
        flags = [word for word in split_shared(words.rest)[1][1:] if word != "-i"]
        text = _report(run, output, flags, mapping)
        _write_files(result, output)
        if testing.save:
            result.model.save(testing.save)
    return run, text


def _help_for(name: str) -> str:
    from arfflin.cli.listing import component_help  # It imports every kind of plugin.

    if InputMapping.is_named([name]):
        return f"{MappingOptions.__doc__}\n\n{flags_help(options_of(MappingOptions))}"
    return component_help(Learner.registry.find(name))


def _report(run: Run, output: OutputOptions, flags: list[str], mapping: InputMapping | None) -> str:
    result, diagnostics = run.result, None
    if output.graph:
        if (graph := result.model.graph()) is None:
            raise UsageError("-g prints a tree, and this model is none; try J48, or leave out -g")
        return graph + "\n"
    if output.diagnostics:
        from arfflin.diagnostics.diagnose import diagnose

        diagnostics = diagnose(result)
    if output.format == "json":
        document = result_document(result, output.listing is not None, output.per_fold)
        return json_text(document | ({"diagnostics": diagnostics.as_dict()} if diagnostics else {}))
    attributes = result.model.schema.attributes
    table = mapping.table(attributes, run.incoming) if mapping and run.incoming else ""
    if output.listing:
        return table
    model_text = mapping.model_text(result.model.text(), attributes) if mapping else None
    text = table + report(result, output.contents, flags, model_text)
    return text + (f"{diagnostics}\n" if diagnostics else "")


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


def _list_predictions(run: Run, listing: "Listing", quietly: bool) -> None:
    if listing.file:
        with atomic_write(listing.file) as file:
            write_pieces(file, map(str.encode, listing.pieces(run.result, run.columns)))
    if not (quietly or (listing.file and listing.suppress)):
        show(f"\n\n=== Predictions {TESTED[list(run.result.evaluations)[-1]]} ===\n\n")
        for piece in listing.pieces(run.result, run.columns):
            show(piece)
        show("\n")
