"""What users can say about a file that they read or write."""

from collections.abc import Sequence
from typing import ClassVar, Literal

from arfflin.common.errors import UsageError
from arfflin.common.flags import split_words, take_flags
from arfflin.common.options import Options, option, options_of
from arfflin.data.attribute import Kind, find_column, find_columns
from arfflin.data.roles import require_one_role
from arfflin.formats.conditions import Condition, require_condition

_NAMED_DELIMITERS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _columns(help: str) -> tuple[str, ...]:
    return option("", help, default=(), metavar="COLUMNS")


def _column(help: str) -> str | None:
    return option("", help, default=None, metavar="COLUMN")


class ReadOptions(Options):
    """How to read the files:"""

    ignore: tuple[str, ...] = _columns("Leave out columns: names or numbers, as in id,3-last.")
    nominal: tuple[str, ...] = _columns("Read columns as labels, even if they hold numbers.")
    numeric: tuple[str, ...] = _columns("Read columns as numbers.")
    string: tuple[str, ...] = _columns("Read columns as free text.")
    date: tuple[str, ...] = _columns("Read a table's columns as dates.")
    where: tuple[str, ...] = option(
        "",
        "Keep the rows that meet a condition, as in year>=2020 or sex=f; may repeat.",
        default=(),
        metavar="CONDITION",
    )
    weight_column: str | None = _column("Weight the rows by this column, and leave it out.")
    group: str | None = _column("Keep the rows that share this column's value in one fold.")
    time: str | None = _column("Test on blocks of this time, each trained on earlier rows.")
    date_order: Literal["dmy", "mdy", "ymd"] | None = option(
        "", "The order of day, month and year in a table's dates.", default=None
    )
    date_format: str | None = option(
        "", "The Java pattern of a table's dates, as in yyyyMMdd.", default=None, metavar="PATTERN"
    )
    missing: tuple[str, ...] = option(
        "", "A further text that marks a missing cell.", default=(), metavar="TEXT"
    )
    not_missing: tuple[str, ...] = option(
        "", "A text such as NA that is data in a table, not a mark.", default=(), metavar="TEXT"
    )
    delimiter: str | None = option(
        "", "The character between cells, or tab or space.", default=None, metavar="CHARACTER"
    )
    decimal: Literal[".", ","] | None = option("", "A table's decimal mark.", default=None)
    header: bool = option("", "The table has no row of names.", default=True)
    header_line: int | None = option("", "The line that holds the names.", default=None, minimum=1)
    skip_lines: str | None = option(
        "", "Lines of a table to leave out, as in 2,40-42.", default=None, metavar="LINES"
    )
    keep_totals: bool = option("", "A last row that looks like totals is data.", default=False)
    sheet: str | None = option("", "The workbook's sheet.", default=None, metavar="NAME")
    encoding: str | None = option("", "The text encoding.", default=None, metavar="NAME")
    input_format: Literal["arff", "csv", "xlsx", "parquet"] | None = option(
        "", "The format, where the file's name and content do not tell.", default=None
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
        require_one_role(self.group or None, self.time or None)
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
        "--to", "The format, where the file's name does not tell.", default=None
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
