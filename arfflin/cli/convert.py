"""Convert between ARFF, CSV and Parquet. The output's name gives its format; - is a pipe."""

from arfflin.cli.console import Words, refuse_overwriting
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import convert, format_for

USAGE = "arfflin convert IN OUT [OPTIONS]"


def command(given: list[str]) -> None:
    """Run `arfflin convert` with the `given` arguments."""
    words = Words(given, WriteOptions, ReadOptions)
    words.exit_if_help(USAGE, __doc__)
    source, destination = words.arguments(USAGE, 2, 2)
    writing = words.options(WriteOptions)
    format_for(destination, writing)
    refuse_overwriting({"the output": destination}, [source])
    convert(read(source, words.options(ReadOptions).for_copying()), destination, writing)
