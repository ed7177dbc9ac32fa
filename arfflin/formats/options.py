"""What users can say about a file that they read or write."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from arfflin.common.errors import UsageError
from arfflin.common.flags import split_words, take_flags
from arfflin.common.options import Options, option, options_of
from arfflin.data.attribute import Kind, find_column, find_columns
from arfflin.data.rows import require_one_dependence
from arfflin.formats.conditions import Condition, require_condition

_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _columns(help: str) -> tuple[str, ...]:
    return option("", help, default=(), metavar="COLUMNS")


def _column(help: str) -> str | None:
    return option("", help, default=None, metavar="COLUMN")


class ReadOptions(Options):
    """How to read the files:"""

    ignore: tuple[str, ...] = _columns(
        "Leave out these columns, given as names or numbers, as in id,3-last."
    )
    nominal: tuple[str, ...] = _columns("Read these columns as nominal, even if they hold numbers.")
    numeric: tuple[str, ...] = _columns("Read these columns as numeric.")
    string: tuple[str, ...] = _columns("Read these columns as strings, which hold free text.")
    date: tuple[str, ...] = _columns("Read these columns of a table as dates.")
    where: tuple[str, ...] = option(
        "",
        "Keep only the rows that meet a condition, as in year>=2020 or sex=f. The flag may be "
        "repeated.",
        default=(),
        metavar="CONDITION",
    )
    weight_column: str | None = _column(
        "Weight the rows by this column, which is then not a predictor."
    )
    group: str | None = _column("Keep the rows that share this column's value in one fold.")
    time: str | None = _column(
        "Order the rows by this column, and test each block with a model of the earlier rows."
    )
    date_order: Literal["dmy", "mdy", "ymd"] | None = option(
        "", "The order of day, month and year in a table's dates.", default=None
    )
    date_format: str | None = option(
        "", "The Java pattern of a table's dates, as in yyyyMMdd.", default=None, metavar="PATTERN"
    )
    missing: tuple[str, ...] = option(
        "", "Also read this text as a missing value.", default=(), metavar="TEXT"
    )
    not_missing: tuple[str, ...] = option(
        "",
        "Read this text, such as NA, as data in a table instead of as a missing value.",
        default=(),
        metavar="TEXT",
    )
    delimiter: str | None = option(
        "",
        "The character between cells, or the word tab or space.",
        default=None,
        metavar="CHARACTER",
    )
    decimal: Literal[".", ","] | None = option("", "A table's decimal mark.", default=None)
    header: bool = option("", "The table has no header row.", default=True)
    header_line: int | None = option(
        "", "The number of the line that holds the column names.", default=None, minimum=1
    )
    skip_lines: str | None = option(
        "", "Skip these lines of a table, as in 2,40-42.", default=None, metavar="LINES"
    )
    keep_totals: bool = option(
        "", "Keep a last row that looks like totals, which is otherwise left out.", default=False
    )
    sheet: str | None = option("", "The sheet of a workbook to read.", default=None, metavar="NAME")
    encoding: str | None = option(
        "", "The text encoding of the input.", default=None, metavar="NAME"
    )
    input_format: Literal["arff", "csv", "xlsx", "parquet"] | None = option(
        "", "The input format, if the file's name and content do not show it.", default=None
    )

    keeps_exact: ClassVar[bool] = False
    """Whether numbers that a float would round or respell are also kept as they were given."""
    keeps_keys: ClassVar[bool] = False
    """Whether row names and ignored columns stay in the dataset; see `Origin`."""

    def for_copying(self) -> "ReadOptions":
        """Return these options for a file whose columns are to be written out again."""
        return _Copying.create(self.option_values() | {"group": None, "time": None})

    def for_predicting(self) -> "ReadOptions":
        """Return these options for a file whose columns are to be shown beside predictions."""
        return _Predicting.create(self.option_values())

    def validate(self) -> None:
        """Raise a UsageError for a value that is invalid, or for flags that contradict."""
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, ValueError):
                raise UsageError(
                    f"there is no encoding {self.encoding!r}; try utf-8, utf-16 or cp1252"
                ) from None
        separator = self.separator
        if separator is not None and (len(separator.encode()) != 1 or separator in '"\r\n'):
            raise UsageError(f"--delimiter must be one ASCII character, not {self.delimiter!r}")
        if self.header_line and not self.header:
            raise UsageError("--header-line and --no-header contradict each other; choose one")
        self.skipped_spans()
        require_one_dependence(self.group or None, self.time or None)
        for text in filter(None, self.where):
            require_condition(text)

    def conditions(self, names: Sequence[str], file: str) -> list[Condition]:
        """Return the conditions of `where` on the columns `names`."""
        return [Condition.parse(text, names, file) for text in self.where if text]

    def consulted(self, names: Sequence[str], file: str) -> set[int]:
        """Return the indices in `names` of the columns that choose, weight or divide the rows.

        They are read, with types of their own, even where they are ignored.
        """
        named = filter(None, (self.weight_column, self.group, self.time))
        indices = {find_column(names, name, file) for name in named}
        return indices | {condition.index for condition in self.conditions(names, file)}

    def unread(self, names: Sequence[str], file: str) -> set[int]:
        """Return the indices in `names` of the ignored columns that nothing consults."""
        ignored = {index for text in self.ignore for index in find_columns(names, text, file)}
        return ignored - self.consulted(names, file)

    @property
    def separator(self) -> str | None:
        """The character that `delimiter` stands for, or None if it is to be detected."""
        return _NAMED_DELIMITERS.get(self.delimiter or "", self.delimiter)

    def forced_kinds(self) -> list[tuple[Kind, tuple[str, ...]]]:
        """Return each kind with the lists of columns that the user wants read as that kind."""
        kinds = (Kind.NOMINAL, Kind.NUMERIC, Kind.STRING, Kind.DATE)
        return [(kind, getattr(self, kind.value)) for kind in kinds]

    def skipped_spans(self) -> list[tuple[int, int]]:
        """Return the first and last line number of each range in `skip_lines`."""
        parts = [part.split("-", 1) for part in (self.skip_lines or "").split(",") if part]
        try:
            return [(int(part[0]), int(part[-1])) for part in parts]
        except ValueError:
            raise UsageError(
                f"--skip-lines takes line numbers, as in 2,40-42, not {self.skip_lines!r}"
            ) from None

    def for_second_file(self, flags: str = "") -> "ReadOptions":
        """Return the options for a test file, with the reading `flags` that are its own.

        Options that refer to lines or columns are reset, since its layout may differ.
        """
        own, rest = take_flags(options_of(ReadOptions), split_words(flags))
        if rest:
            raise UsageError(f"{rest[0]} is not one of the flags for reading a file")
        columns = dict.fromkeys(("ignore", "nominal", "numeric", "string", "date"), ())
        lines = dict.fromkeys(("header_line", "skip_lines", "input_format", "group", "time"))
        return self.with_options(**{**columns, **lines, **own})


class _Copying(ReadOptions):
    keeps_exact = True


class _Predicting(_Copying):
    keeps_keys = True


class WriteOptions(Options):
    """How to write the file:"""

    output_format: Literal["arff", "csv", "tsv", "parquet"] | None = option(
        "--to", "The output format, if the file's name does not show it.", default=None
    )
    sparse: bool = option("", "Write sparse ARFF rows.", default=False)
    dense: bool = option("", "Write dense ARFF rows, even of sparse data.", default=False)
    portable: bool = option(
        "", "Write only ARFF that liac-arff reads, and check that it does.", default=False
    )
    weights: Literal["column", "drop"] | None = option(
        "", "What to do with row weights, which CSV and portable ARFF cannot hold.", default=None
    )

    is_spaced: ClassVar[bool] = False
    """Whether a blank line follows @data, as it does from Weka's filters and loaders."""

    def spaced(self) -> "WriteOptions":
        """Return these options for ARFF with a blank line after @data."""
        return _Spaced.create(self.option_values())

    def validate(self) -> None:
        """Raise a UsageError for flags that contradict each other."""
        if self.sparse and self.dense:
            raise UsageError("--sparse and --dense contradict each other; choose one")


class _Spaced(WriteOptions):
    is_spaced = True
