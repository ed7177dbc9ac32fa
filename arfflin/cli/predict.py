"""Apply a saved model. Prints the input's columns, then `predicted`, then any probabilities."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting
from arfflin.cli.inputs import SizeOptions, inputs_for
from arfflin.common.errors import note
from arfflin.common.options import Options, option
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.evaluation.predict import with_predictions
from arfflin.formats.keys import without_keys
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import format_for, write_parts
from arfflin.learners.helpers.linear_model import LinearModel
from arfflin.storage.model_file import load_model

if TYPE_CHECKING:
    from arfflin.formats.streaming.stream import Stream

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
    words = Words(given, PredictOptions, SizeOptions, PluginOptions, WriteOptions, ReadOptions)
    if words.wants_help:
        words.show_help(USAGE, __doc__)
        return
    words.arguments(USAGE, 0, 0)
    options, writing = words.options(PredictOptions), words.options(WriteOptions)
    is_table = format_for(options.output, writing, piped="csv") in ("csv", "tsv")
    refuse_overwriting({"-o": options.output}, [options.load, options.test])
    with plugins_in_use(words), inputs_for([options.test], words.options(SizeOptions)) as inputs:
        model = load_model(options.load)
        reading = words.options(ReadOptions).for_predicting()
        data = inputs.open(options.test, reading, like=model.schema.predictors)
        if reading.ignore:  # An ignored column is written out, but is no input to the model.
            header = data.take(slice(0)) if isinstance(data, Dataset) else data.header
            model.schema.apply(without_keys(header), with_class=False)
        parts, is_weighted = _predicted(model, data, options.interval)
        if is_table and is_weighted and writing.weights is None:
            note("the rows' weights are not in the output; --weights column adds them")
            writing = writing.with_options(weights="drop")
        write_parts(parts, is_weighted, options.output, writing, piped="csv")
    if options.interval is not None and isinstance(inner := model.innermost(), LinearModel):
        for message in inner.interval_notes():
            note(message)


def _predicted(
    model: Model, data: "Dataset | Stream", interval: float | None
) -> tuple[Iterable[Dataset], bool]:
    """The rows to write, and whether they have weights."""
    if isinstance(data, Dataset):
        return [with_predictions(model, data, interval)], data.is_weighted
    from arfflin.evaluation.streaming import predicted_parts

    return predicted_parts(model, data, interval), data.classes.is_weighted
