"""Weka's loaders, which print a file as ARFF, and its savers."""

from arfflin.cli.console import Words, refuse_overwriting
from arfflin.common.errors import DataError, UsageError
from arfflin.common.files import atomic_write, write_pieces
from arfflin.common.options import Options, option
from arfflin.data.attribute import ISO_DATE_TIME
from arfflin.data.dataset import Dataset
from arfflin.formats.decimals import WEKA_DECIMALS, rounded, safely_rounded
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions, WriteOptions
from arfflin.formats.save import write
from arfflin.formats.text_directory import read_text_directory
from arfflin.formats.weka_csv import read_weka_csv, weka_csv_pieces

ARFF = WriteOptions(output_format="arff").spaced()


class Precision(Options):
    """How to write numbers:"""

    decimal_places: int | None = option(
        "-decimal",
        "Round numbers to this many decimal places.",
        default=None,
        minimum=0,
        maximum=300,
    )
    as_weka: bool = option(
        "", "Write the same output as Weka, even where that loses data.", default=False
    )

    def applied(self, data: Dataset) -> Dataset:
        """Return `data` with the decimals that these options ask for."""
        if self.decimal_places is None:
            return rounded(data, WEKA_DECIMALS) if self.as_weka else safely_rounded(data, data)
        return rounded(data, self.decimal_places)


def _columns(flag: str, kind: str) -> tuple[str, ...]:
    return option(flag, f"Read these columns as {kind}.", default=(), metavar="COLUMNS")


class CsvLoading(Options):
    """How to read the table:"""

    header: bool = option("-H", "The table has no header row.", default=True)
    nominal: tuple[str, ...] = _columns("-N", "labels")
    string: tuple[str, ...] = _columns("-S", "free text")
    date: tuple[str, ...] = _columns("-D", "dates")
    numeric: tuple[str, ...] = _columns("-R", "numbers")
    labels: tuple[str, ...] = option(
        "-L",
        'Declare the labels of nominal columns, as in "2,4-6:red,green". The flag may be repeated.',
        default=(),
        metavar="SPEC",
    )
    date_format: str | None = option("-format", "The Java pattern of the dates.", default=None)
    missing: str = option("-M", "The text that marks a missing value.", default="?", metavar="TEXT")
    delimiter: str | None = option("-F", "The character between cells.", default=None)
    enclosures: str = option(
        "-E",
        "The quote characters that may enclose a cell, separated by commas.",
        default="\",'",
        metavar="QUOTES",
    )
    buffer: int = option(
        "-B", "Weka's buffer size has no effect, because all rows decide the types.", default=100
    )

    def reading(self) -> ReadOptions:
        """Return the same choices as the options of our reader."""
        if set(self.enclosures) - set("\"',\\"):
            raise UsageError(f"-E {self.enclosures}: only \" and ' can enclose a text")
        shared = ("header", "nominal", "string", "date", "numeric", "delimiter")
        has_pattern = self.date and self.date_format != ISO_DATE_TIME
        return ReadOptions.create(
            {name: getattr(self, name) for name in shared}
            | {"missing": [self.missing] if self.missing not in ("?", "") else []}
            | {"date_format": self.date_format if has_pattern else None}
        ).for_copying()


class Saving(Options):
    """What to convert:"""

    input: str = option("-i", "The file to read.", default="-", metavar="FILE")
    output: str = option("-o", "The file to write.", default="-", metavar="FILE")


class ArffSaving(Options):
    """How to write the file:"""

    compress: bool = option(
        "-compress", "Compress the output with gzip, as NAME.gz.", default=False
    )


class CsvSaving(Options):
    """How to write the table:"""

    delimiter: str = option("-F", "The text between cells.", default=",", metavar="TEXT")
    missing: str = option("-M", "The text that marks a missing value.", default="?", metavar="TEXT")
    header: bool = option("-N", "Do not write a header row.", default=True)


class TextLoading(Options):
    """What to read:"""

    folder: str | None = option(
        "-dir",
        "The folder to read, which has a subfolder for each class.",
        default=None,
        metavar="FOLDER",
    )
    file_names: bool = option("-F", "Add a column with each file's path.", default=False)
    charset: str | None = option(
        "-charset", "The text encoding of the files.", default=None, metavar="NAME"
    )
    debug: bool = option("-D", "Weka's debug flag is accepted, and has no effect.", default=False)


def _parsed(
    given: list[str], usage: str, about: str | None, paths: range, *kinds: type[Options]
) -> tuple[Words, list[str]]:
    """Return the options and the positional arguments, whose number must be in `paths`."""
    words, usage = Words(given, *kinds), f"arfflin weka.core.converters.{usage} [OPTIONS]"
    words.exit_if_help(usage, about)
    return words, words.arguments(usage, paths[0], paths[-1])


def arff_loader(given: list[str]) -> None:
    """Print a data file as ARFF."""
    words, [path] = _parsed(given, "ArffLoader FILE", arff_loader.__doc__, range(1, 2), Precision)
    data = read(path, ReadOptions().for_copying())
    write(words.options(Precision).applied(data), "-", ARFF)


def csv_loader(given: list[str]) -> None:
    """Print a table as ARFF."""
    about = csv_loader.__doc__
    words, [path] = _parsed(given, "CSVLoader FILE", about, range(1, 2), CsvLoading, Precision)
    options = words.options(CsvLoading)
    data = read_weka_csv(path, options.reading(), options.labels)
    write(words.options(Precision).applied(data), "-", ARFF)


def text_directory_loader(given: list[str]) -> None:
    """Print a folder of text files as ARFF. Each subfolder is a class."""
    about = text_directory_loader.__doc__
    words, paths = _parsed(given, "TextDirectoryLoader -dir FOLDER", about, range(2), TextLoading)
    options = words.options(TextLoading)
    if len(folders := [*paths, *filter(None, [options.folder])]) != 1:
        raise UsageError("name one folder with -dir; it holds a subfolder of texts for each class")
    encoding = ReadOptions(encoding=options.charset).encoding
    write(read_text_directory(folders[0], options.file_names, encoding), "-", ARFF)


def _to_save(words: Words, output: str) -> Dataset:
    source = words.options(Saving).input
    refuse_overwriting({"-o": output}, [source])
    return words.options(Precision).applied(read(source, ReadOptions().for_copying()))


def arff_saver(given: list[str]) -> None:
    """Write a data file as ARFF."""
    kinds = Saving, ArffSaving, Precision
    words, _ = _parsed(given, "ArffSaver -i IN -o OUT", arff_saver.__doc__, range(1), *kinds)
    output = words.options(Saving).output
    if words.options(ArffSaving).compress and output != "-":
        output = output.removesuffix(".gz") + ".gz"
    write(_to_save(words, output), output, ARFF)


def csv_saver(given: list[str]) -> None:
    """Write a data file as CSV, with Weka's quotes and its mark for missing values."""
    kinds = Saving, CsvSaving, Precision
    words, _ = _parsed(given, "CSVSaver -i IN -o OUT", csv_saver.__doc__, range(1), *kinds)
    output, options = words.options(Saving).output, words.options(CsvSaving)
    if not (separator := options.delimiter.replace("\\t", "\t")):
        raise UsageError("-F needs the text that goes between cells")
    data, as_weka = _to_save(words, output), words.options(Precision).as_weka
    if data.is_weighted:
        cause = "CSV cannot hold its rows' weights; use `arfflin convert` with --weights"
        raise DataError(cause, data.source)
    with atomic_write(output) as file:
        write_pieces(
            file, weka_csv_pieces(data, separator, options.missing, options.header, as_weka)
        )
