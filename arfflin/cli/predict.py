"""Apply a saved model. Prints the input's columns, then `predicted`, then any probabilities."""

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting
from arfflin.common.errors import note
from arfflin.common.options import Options, option
from arfflin.evaluation.predict import with_predictions
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import format_for, write
from arfflin.learners.linear_model import LinearModel
from arfflin.plugin.model import Model
from arfflin.plugin.model_file import load_model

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
    words = Words(given, PredictOptions, PluginOptions, WriteOptions, ReadOptions)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
        return
    words.arguments(USAGE, 0, 0)
    options, writing = words.options(PredictOptions), words.options(WriteOptions)
    is_table = format_for(options.output, writing, piped="csv") in ("csv", "tsv")
    refuse_overwriting({"-o": options.output}, [options.load, options.test])
    with plugins_in_use(words):
        model = load_model(options.load)
        data = read(options.test, words.options(ReadOptions), like=model.schema.predictors)
        predicted = with_predictions(model, data, options.interval)
        if options.interval is not None:
            _note_interval_limits(model.innermost())
    if is_table and data.is_weighted and writing.weights is None:
        note("the rows' weights are not in the output; --weights column adds them")
        writing = writing.with_options(weights="drop")
    write(predicted, options.output, writing, piped="csv")


def _note_interval_limits(model: Model) -> None:
    if isinstance(model, LinearModel):
        if reason := model.inference.why_undefined:
            note(f"the intervals are undefined because {reason}")
        elif model.inference.caveats:
            note(f"the intervals are approximate: {'; '.join(model.inference.caveats)}")
