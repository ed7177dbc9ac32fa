"""Apply a saved model. Prints the input's columns, then `predicted`, then any probabilities."""

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting
from arfflin.cli.inputs import SizeOptions, check_switches, inputs_for
from arfflin.common.errors import capture_notes, note
from arfflin.common.options import Options, option
from arfflin.core.loading import load_model
from arfflin.evaluation.predict import predicted_blocks
from arfflin.formats.keys import drop_keys
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import format_for, write_parts

USAGE = "arfflin predict -l MODEL -T FILE [-o OUT] [OPTIONS]"


class PredictOptions(Options):
    """What to predict:"""

    load: str = option("-l", "the model file, as saved by `arfflin run -d`.", metavar="MODEL")
    test: str = option("-T", "the rows to predict; they need no class column.", metavar="FILE")
    interval: float | None = option(
        "", "Add confidence and prediction intervals at this level, such as 0.95.", default=None
    )
    output: str = option(
        "-o", "Write this file instead of printing CSV.", default="-", metavar="FILE"
    )


def command(given: list[str]) -> None:
    """Run `arfflin predict` with the `given` arguments."""
    words = Words(given, PredictOptions, SizeOptions, PluginOptions, WriteOptions, ReadOptions)
    words.exit_if_help(USAGE, __doc__)
    words.arguments(USAGE, 0, 0)
    options, writing = words.options(PredictOptions), words.options(WriteOptions)
    is_table = format_for(options.output, writing, piped="csv") in ("csv", "tsv")
    refuse_overwriting({"-o": options.output}, [options.load, options.test])
    with plugins_in_use(words), inputs_for([options.test], words.options(SizeOptions)) as inputs:
        model = load_model(options.load)
        check_switches(model, options.load, words.rest)
        reading = words.options(ReadOptions).for_predicting()
        data = inputs.open(options.test, reading, like=model.schema.predictors)
        if reading.ignore:  # An ignored column is written out, but is no input to the model.
            model.schema.apply(drop_keys(data.header.take(slice(0))), with_class=False)
        parts = predicted_blocks(model, data, options.interval)
        is_weighted = data.classes.is_weighted
        if is_table and is_weighted and writing.weights is None:
            note("the rows' weights are not in the output; --weights column adds them")
            writing = writing.with_options(weights="drop")
        write_parts(parts, is_weighted, options.output, writing, piped="csv")
    if options.interval is not None:
        with capture_notes():  # Predicting gave the notes on the data already.
            view = model.view(model.schema.apply(data.sample(), with_class=False))
        for message in view.interval_notes() if view else []:
            note(message)
