"""Apply a filter to a file. Without -i and -o it reads standard input and prints ARFF."""

from arfflin.cli.console import PluginOptions, Words, plugins_in_use, refuse_overwriting
from arfflin.cli.listing import component_help, listing
from arfflin.common.departures import AS_WEKA_HINT, collect_departures
from arfflin.common.errors import UsageError, note
from arfflin.common.input_files import InputFile
from arfflin.common.options import Options, option
from arfflin.core.classes import wants_labels
from arfflin.core.filter import Filter
from arfflin.data.class_labels import with_class_as_labels
from arfflin.data.dataset import Dataset
from arfflin.formats.decimals import WEKA_DECIMALS, rounded, safely_rounded
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import convert, format_for

USAGE = "arfflin filter NAME [-i IN] [-o OUT] [-b -r IN -s OUT] [OPTIONS]"


class FilterOptions(Options):
    """What to filter:"""

    input: InputFile = option(
        "-i", "The file to fit the filter on, and to filter.", default="-", metavar="FILE"
    )
    output: str = option(
        "-o", "The file to write the filtered data to.", default="-", metavar="FILE"
    )
    target: str | None = option(
        "-c --class",
        "The class column, which most filters leave unchanged, or none. Default: last.",
        default=None,
        metavar="COLUMN",
    )
    unset_class: bool = option(
        "-unset-class-temporarily", "Filter the class too, as -c none does.", default=False
    )
    batch: bool = option(
        "-b",
        "Use batch mode: fit the filter on -i, and also apply it to the file after -r.",
        default=False,
    )
    second_input: InputFile | None = option(
        "-r", "In batch mode (-b), the second file to filter.", default=None, metavar="FILE"
    )
    second_output: str | None = option(
        "-s",
        "In batch mode (-b), the file to write the second file's filtered data to.",
        default=None,
        metavar="FILE",
    )
    decimal_places: int | None = option(
        "-decimal",
        "Round numbers to this many decimal places.",
        default=None,
        minimum=0,
        maximum=300,
    )

    def validate(self) -> None:
        """Refuse an incomplete batch mode, and two inputs or outputs on one pipe."""
        if len({self.batch, self.second_input is not None, self.second_output is not None}) > 1:
            raise UsageError("batch mode needs all three of -b, -r FILE and -s FILE")
        if self.input == self.second_input == "-" or self.output == self.second_output == "-":
            raise UsageError("in batch mode only one input, and one output, can be a pipe")


OPTIONS = (FilterOptions, PluginOptions, WriteOptions, ReadOptions)


def weka_command(given: list[str]) -> None:
    """Run a filter whose Weka name is the command, with no class unless -c gives one."""
    command(given, stands_in=True)


def command(given: list[str], stands_in: bool = False) -> None:
    """Run `arfflin filter` with the `given` arguments; `stands_in` is for `weka_command`."""
    words = Words(given, *OPTIONS)
    if words.wants_help or not words.plain:
        with plugins_in_use(words):
            about = (
                component_help(Filter.registry.find(words.plain[0]))
                if words.plain
                else f"{__doc__}\n\n{listing(Filter)}"
            )
        words.exit_with_help(USAGE, about)
    options, reading, writing = (
        words.options(FilterOptions),
        words.options(ReadOptions).for_copying(),
        words.options(WriteOptions),
    )
    writing = writing.spaced() if stands_in else writing
    outputs = {"-o": options.output, "-s": options.second_output}
    refuse_overwriting(outputs)
    paths = list(filter(None, outputs.values()))
    for path in paths:
        format_for(path, writing)
    with plugins_in_use(words):
        filter_ = Filter.from_spec(words.rest)
        options = _with_weka_defaults(options) if filter_.as_weka else options
        if options.unset_class or (stands_in and options.target is None):
            options = options.with_options(target="none")
        inputs = [_first_input(options, reading)]
        if options.second_input:
            inputs.append(
                read(options.second_input, reading.for_second_file(), like=inputs[0].attributes)
            )
        if _takes_class_as_labels(filter_, inputs[0]):
            inputs[0] = with_class_as_labels(inputs[0])
        with collect_departures() as reasons:
            fitted = filter_.fit(inputs[0])
            filtered = [fitted.apply_to_training(inputs[0])]
            filtered += map(fitted.apply_to_batch, inputs[1:])
    for reason in sorted(reasons):
        note(f"{reason}; {AS_WEKA_HINT}")
    if stands_in and options.decimal_places is None:
        results = list(map(safely_rounded, filtered, inputs))
    else:
        results = [rounded(data, options.decimal_places) for data in filtered]
    if inputs[0].target_index is not None and results[0].target_index is None:
        note(
            "the class was removed; the next command takes the last column for it, unless given -c"
        )
    for result, path in zip(results, paths, strict=True):
        convert(result, path, writing)


def _takes_class_as_labels(filter_: Filter, data: Dataset) -> bool:
    """Tell whether `filter_` needs labels, and the class of `data` has a few whole numbers."""
    kinds = getattr(filter_, "targets", ())
    return data.target_index is not None and wants_labels(filter_, kinds, data)


def _with_weka_defaults(options: FilterOptions) -> FilterOptions:
    """Return `options` with Weka's defaults: no class without -c, and six decimals."""
    decimals = WEKA_DECIMALS if options.decimal_places is None else options.decimal_places
    return options.with_options(target=options.target or "none", decimal_places=decimals)


def _first_input(options: FilterOptions, reading: ReadOptions) -> Dataset:
    if options.target == "none":
        return read(options.input, reading).with_target(None)
    return read(options.input, reading, options.target)
