"""Reading a data file of any format."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from arfflin.common.errors import DataError, note, pluralize, quote
from arfflin.common.files import PathLike
from arfflin.data.attribute import Attribute, Kind, find_column, find_columns
from arfflin.data.dataset import Dataset
from arfflin.data.joining import collect
from arfflin.data.retype import with_kind, with_marks, with_missing
from arfflin.data.rows import as_dataset, with_dependence
from arfflin.data.schema import Schema
from arfflin.formats import exact
from arfflin.formats.chosen_rows import require_selected_rows, select_rows, with_weight_column
from arfflin.formats.conditions import Condition
from arfflin.formats.keys import numbered_names
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet.parts import is_folder
from arfflin.formats.source import Source, is_unicode, open_source

_ARFF_START = re.compile(rb"(?im)^[ \t]*@(?:relation|attribute)[ \t'\"]")
_BY_SIGNATURE = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx", b"\xd0\xcf\x11\xe0": "xlsx"}
_UNSUPPORTED = {
    rb"%PDF-": "a PDF document; save the table as CSV",
    rb"\xac\xed\x00\x05": "a Java object, such as a Weka model; give a data file",
    rb"\x89PNG|\xff\xd8\xff": "a picture; give a data file",
    rb"BZh[1-9]1AY|\xfd7zXZ|7z\xbc\xaf|\x28\xb5\x2f\xfd": "compressed, and not by gzip; unpack it",
    rb"(?i)\s*<(?:!doctype|html|\?xml)": "a web page or XML; download the raw ARFF or CSV file",
    rb'\s*(?:\[\s*[\[{]|\{\s*")': "JSON; save the table as CSV",
}


def load(
    path: PathLike,
    *,
    target: int | str | None = None,
    like: Any = None,
    **options: Any,
) -> Dataset:
    """Read an ARFF, CSV, workbook or Parquet file into a Dataset; `-` is standard input.

    `target` is the class, by name or by index from 0. `like` is a model, or a training set as a
    Dataset or a DataFrame, by whose types and rules a table is parsed. `options` are the reading
    flags of the command line, as keywords.
    """
    if isinstance(schema := getattr(like, "schema", None), Schema):
        attributes: Sequence[Attribute] | None = schema.attributes
    else:
        attributes = None if like is None else as_dataset(like).attributes
    return read(path, ReadOptions.create(options), target, attributes)


def read(
    path: PathLike,
    options: ReadOptions,
    target: int | str | None = None,
    like: Sequence[Attribute] | None = None,
) -> Dataset:
    """Return a file as a Dataset, like `load`, but from parsed options and training attributes."""
    if is_folder(path):
        from arfflin.formats.parquet.files import read_folder

        data = read_folder(path, options)
    else:
        with open_source(path, options.encoding, code_page_of(like)) as source:
            data = with_code_page(parse(source, options, like), source.encoding)
    rows = len(data)
    for condition in [] if like else _conditions(data, options):  # A test file may lack a label.
        condition.require_known_labels(data)
    data = apply_options(data, options, target)
    require_selected_rows(len(data), options.where, data.source)
    if any(options.where):
        note(f"{data.source}: --where kept {len(data):,} of {pluralize(rows, 'row')}")
    types = exact.possible_types(exact.untyped_names(data), data)
    return exact.with_types(data, exact.common_types([types]))


def code_page_of(attributes: Sequence[Attribute] | None) -> str | None:
    """Return the code page of the file that `attributes` came from, unless it was Unicode."""
    return next(filter(None, (attribute.spelling.encoding for attribute in attributes or ())), None)


def with_code_page(data: Dataset, encoding: str | None) -> Dataset:
    """Return `data` with its file's code page in its attributes, for reading a test file."""
    if encoding is None or is_unicode(encoding):
        return data
    spelt = (replace(a, spelling=replace(a.spelling, encoding=encoding)) for a in data.attributes)
    return replace(data, attributes=tuple(spelt))


def format_of(source: Source, options: ReadOptions) -> str:
    """Return "arff", "csv", "xlsx" or "parquet", as `options` say or else as `source` shows."""
    file_format = options.input_format or _detect_format(source)
    if file_format in ("arff", "parquet") and (options.skip_lines or options.header_line):
        raise DataError("--skip-lines and --header-line are for CSV and workbooks", source.name)
    return file_format


def _detect_format(source: Source) -> str:
    """Return the format by content first and by suffix second, since files are often misnamed."""
    if file_format := _BY_SIGNATURE.get(source.head[:4]):
        return file_format
    for signature, what in _UNSUPPORTED.items():
        if re.match(signature, source.head):
            raise DataError(f"it is {what}", source.name)
    if source.suffix == ".arff":
        return "arff"
    start = source.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n")
    return "arff" if b"@" in start and _ARFF_START.search(start) else "csv"


def parse(source: Source, options: ReadOptions, like: Sequence[Attribute] | None) -> Dataset:
    """Return all the rows of `source`, parsing a table with the types of `like` if it is given."""
    file_format = format_of(source, options)
    if file_format == "arff":
        from arfflin.formats.arff.reader import arff_parts

        return collect(arff_parts(source, options.keeps_exact), source.expected_lines)
    if file_format == "parquet":
        from arfflin.formats.parquet.files import read_parquet

        return read_parquet(source, options)
    if file_format == "xlsx":
        from arfflin.formats.table.workbook import read_workbook

        return read_workbook(source, options, like)
    from arfflin.formats.table.reader import read_text_table

    return read_text_table(source, options, like)


def apply_options(data: Dataset, options: ReadOptions, target: int | str | None) -> Dataset:
    """Return `data` with the types, rows, weights, class and columns that the user asked for."""
    data = select_rows(_with_types(data, options), _conditions(data, options))
    group, time, weights = (
        _column_index(data, name) if name else None
        for name in (options.group, options.time, options.weight_column)
    )
    ignored = set(_indices(data, options.ignore))
    if weights is not None:
        data, ignored = with_weight_column(data, weights), ignored | {weights}
    dividing = {index for index in (group, time) if index is not None}
    # Labels have one code in all the pieces of a stream, and strings do not.
    strings = [index for index in dividing if data.attributes[index].kind is Kind.STRING]
    data = with_kind(data, strings, Kind.NOMINAL)
    data = with_dependence(_with_class(data, target, ignored, dividing), group, time)
    if options.keeps_keys:
        return _with_ignored_keys(data, ignored - dividing)
    return data.select(_kept(data, ignored - dividing)) if ignored else data


def _with_types(data: Dataset, options: ReadOptions) -> Dataset:
    if options.missing:
        data = with_missing(data, options.missing)
    for kind, lists in options.forced_kinds():
        # Listing columns with -p must not change the labels that a learner sees.
        if kind is Kind.STRING or (kind is Kind.NOMINAL and not options.keeps_keys):
            data = exact.as_strings(data, _indices(data, lists))
        if lists:
            data = with_kind(data, _indices(data, lists), kind)
    if options.missing or options.not_missing:
        data = with_marks(data, options.missing, options.not_missing)
    return data


def _conditions(data: Dataset, options: ReadOptions) -> list[Condition]:
    first, found = len(data.origin.row_names), options.conditions(numbered_names(data), data.source)
    return [replace(condition, index=first + condition.index) for condition in found]


def _kept(data: Dataset, ignored: set[int]) -> list[int]:
    numbered = range(len(data.origin.row_names), len(data.attributes))
    if kept := [index for index in numbered if index not in ignored]:
        return kept
    raise DataError("--ignore leaves no attribute", data.source)


def _with_class(
    data: Dataset, target: int | str | None, ignored: set[int], dividing: set[int]
) -> Dataset:
    """Choose the class. By default it is the last column that has no other use."""
    if target is None:
        is_taken = data.target_index in ignored | dividing
        return data.with_target(_kept(data, ignored | dividing)[-1]) if is_taken else data
    if (index := _column_index(data, target)) in ignored:
        cause = f"the class {quote(data.names[index])} is also ignored, or holds the weights"
        raise DataError(cause, data.source)
    return data.with_target(index)


def _indices(data: Dataset, lists: Sequence[str]) -> list[int]:
    names, first = numbered_names(data), len(data.origin.row_names)
    return [first + index for text in lists for index in find_columns(names, text, data.source)]


def _with_ignored_keys(data: Dataset, ignored: set[int]) -> Dataset:
    """Record the ignored columns in the origin. Drop only nested tables, which cannot be keys."""
    origin = replace(data.origin, ignored=tuple(data.names[index] for index in sorted(ignored)))
    kept = [i for i, a in enumerate(data.attributes) if not (a.children and i in ignored)]
    return replace(data if len(kept) == len(data.attributes) else data.select(kept), origin=origin)


def _column_index(data: Dataset, target: int | str) -> int:
    if isinstance(target, str):
        return len(data.origin.row_names) + find_column(numbered_names(data), target, data.source)
    if not -len(data.names) <= target < len(data.names):
        raise DataError(f"there is no attribute at index {target}", data.source)
    return data.index(target)
