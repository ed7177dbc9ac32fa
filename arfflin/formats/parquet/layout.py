"""The columns that all the parts and row groups of a Parquet table have in common."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arfflin.common.errors import DataError, note, quote, quote_list
from arfflin.data import arrow_types
from arfflin.data.attribute import Attribute, find_columns
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet.size import check_parquet_size
from arfflin.formats.source import require_modest_expansion
from arfflin.formats.table.numbers import are_codes

_PANDAS_TYPE = re.compile(rb"pandas\.(?:period|interval)")
METADATA_KEY = b"arfflin"


@dataclass(frozen=True)
class Metadata:
    """All that ARFF declares and Parquet does not."""

    relation: str
    attributes: tuple[Attribute, ...]
    target_index: int | None
    weights_column: str | None
    is_sparse: bool


@dataclass(frozen=True)
class Part:
    """One Parquet file, with the values that its partition folders give to all its rows."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[Any]]
    keys: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ParquetLayout:
    """What is decided once for a whole table, so that its blocks of rows agree."""

    name: str
    relation: str
    types: dict[str, Any]
    """Each column's simplified Arrow type. A column that is not to be read has the null type."""
    row_names: tuple[str, ...]
    """The columns that hold pandas' index."""
    metadata: Metadata | None
    long_numbers: tuple[str, ...] = ()
    """The columns of whole numbers that are read as labels, since floats would merge them."""


@contextmanager
def open_part(part: Part) -> Iterator[Any]:
    """Yield a part as a ParquetFile. Whatever goes wrong in reading is a DataError."""
    with _native_file(part) as file:
        # In nanoseconds, which are the default, Spark's INT96 dates wrap round after the year 2262.
        reopen = partial(pq.ParquetFile, file, coerce_int96_timestamp_unit="ms", pre_buffer=False)
        try:
            opened = reopen()
        except pa.ArrowNotImplementedError as error:
            raise _unknown_type(file, error) from None
        if _PANDAS_TYPE.search(opened.schema_arrow.serialize().to_pybytes()):
            # This tells Arrow of pandas' periods, which would otherwise be plain integers.
            import_module("pandas.core.arrays.arrow.extension_types")
            opened = reopen()
        yield opened


def _unknown_type(file: Any, error: Exception) -> DataError:
    """Return the error for a file that Arrow will not open, since it lacks one of its types."""
    reader = pq.ParquetReader()
    with suppress(pa.ArrowNotImplementedError):
        reader.open(file)  # This reads the footer before it fails.
    columns = reader.metadata.schema if reader.metadata and "64 bits" in str(error) else ()
    for column in columns:
        if column.length == 16 and column.logical_type.type == "NONE":
            cause = "its type Int128 cannot be read; cast it to Int64, Float64 or Decimal"
            return DataError(cause, attribute=column.path)
    return DataError(f"a column's type cannot be read ({error}); cast it to a plainer type")


def _intervals(file: Any) -> list[str]:
    """List the columns of the type INTERVAL, which Arrow takes for bytes."""
    names = [field.name for field in file.schema_arrow if field.type == pa.binary(12)]
    columns = file.schema if names else ()
    return [c.path for c in columns if c.converted_type == "INTERVAL" and c.path in names]


@contextmanager
def _native_file(part: Part) -> Iterator[Any]:
    """Yield a part as a file of Arrow's own.

    Arrow's threads may let go of what they read only while Python is shutting down. If that were a
    Python object, the process would abort.
    """
    with _parquet_errors(part.name), part.open() as file:
        if isinstance(file, pa.NativeFile):
            yield file
        else:
            with pa.OSFile(os.fsencode(file.name)) as native:
                yield native


@contextmanager
def _parquet_errors(file: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:  # Arrow's own is an ArrowException too, but says nothing of the file.
        raise
    except DataError as error:
        raise DataError(error.cause, error.file or file, attribute=error.attribute) from None
    except (pa.ArrowException, OSError):
        raise DataError("the Parquet data is damaged or cut short; fetch it again", file) from None


def read_columns(part: Part, types: dict[str, Any], group: int | None = None) -> Any:
    """Return a part, or one of its row groups, as an Arrow table with exactly these `types`."""
    with open_part(part) as file:
        names = [n for n in file.schema_arrow.names if types.get(n, pa.null()) != pa.null()]
        table = file.read(names) if group is None else file.read_row_group(group, names)
        stored = set(names)
        for name in stored.intersection(_intervals(file)):
            seconds = arrow_types.interval_seconds(table[name])
            table = table.set_column(table.column_names.index(name), name, seconds)
        columns = {}
        for name, kind in types.items():
            if kind == pa.null() or not table.num_rows:
                columns[name] = pa.nulls(table.num_rows, kind)
            elif name in stored:
                columns[name] = _cast(arrow_types.simplify(table[name], name), kind, name)
            else:
                columns[name] = _cast(pa.repeat(part.keys[name], table.num_rows), kind, name)
        return pa.Table.from_pydict(columns)


def _cast(column: Any, kind: Any, name: str) -> Any:
    if column.type == kind:
        return column
    try:
        return (arrow_types.as_floats(column) if kind == pa.float64() else column).cast(kind)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cause = f"its cells do not fit {kind}, as in the other parts; write all parts alike"
        raise DataError(cause, attribute=name) from None


def typed_keys(keys: Sequence[dict[str, str | None]]) -> list[dict[str, Any]]:
    """Return the parts' partition values as Arrow scalars: numbers or dates, if all of them are."""
    names = dict.fromkeys(name for own in keys for name in own)
    columns = {name: _parse(pa.array([own.get(name) for own in keys], "string")) for name in names}
    return [{name: columns[name][index] for name in own} for index, own in enumerate(keys)]


def _parse(texts: Any) -> Any:
    if are_codes(pc.unique(texts).drop_null().to_pylist()):
        return texts
    for kind in ("int64", "float64", "date32", "timestamp[ms]"):
        with suppress(pa.ArrowInvalid):
            values = texts.cast(kind)
            if len(pc.unique(values)) == len(pc.unique(texts)):  # 01 and 1 are two partitions.
                return values if kind.endswith("64") else values.cast(arrow_types.DATE)
    return texts


def find_layout(
    parts: Sequence[Part], name: str, relation: str, options: ReadOptions
) -> ParquetLayout:
    """Return the layout of the table `name`, once its parts are known to agree and to be modest."""
    footers = [(part, *_read_footer(part)) for part in parts]
    # A writer cannot tell the types of a part without rows, and may give it no columns at all.
    filled = [(part, schema) for part, schema, rows in footers if rows] or [footers[0][:2]]
    schemas = [schema for _, schema in filled]
    row_names, metadata = _stored_index(schemas[0]), _common_metadata(schemas)
    hidden = {*row_names, metadata and metadata.weights_column}
    numbered = [column for column in schemas[0].names if column not in hidden]
    ignored = {numbered[index] for index in options.unread(numbered, name)}
    unread = set() if options.keeps_keys else {*ignored, *row_names}
    _require_same_columns(filled, unread)
    types = {
        column: pa.null() if column in unread else _common_type(filled, column)
        for column in schemas[0].names
    }
    _check_size(parts, unread, name)
    layout = ParquetLayout(name, relation, types, row_names, metadata)
    if options.keeps_exact and not options.keeps_keys:  # A copy keeps the numbers and their digits.
        return layout
    settled = ignored | _named(numbered, options.numeric, name)
    long = [c for c in numbered if c not in settled and _would_merge(parts, c, types[c])]
    for column in set(long) - _named(numbered, options.nominal + options.string, name):
        note(f"{name}: {arrow_types.long_numbers_note(column)} (--numeric rounds them)")
    return replace(layout, long_numbers=tuple(long))


def _named(names: Sequence[str], lists: Sequence[str], file: str) -> set[str]:
    return {names[index] for text in lists for index in find_columns(names, text, file)}


def _read_footer(part: Part) -> tuple[Any, int]:
    """Return a part's schema, with its partition keys last, and its number of rows."""
    with open_part(part) as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        for name in _intervals(file):
            schema = schema.set(schema.names.index(name), pa.field(name, pa.float64()))
    if len(set(schema.names)) < len(schema):
        twice = next(name for name in schema.names if schema.names.count(name) > 1)
        raise DataError(f"two columns are called {quote(twice)}; rename one", part.name)
    for name, value in part.keys.items():
        if name not in schema.names:  # Polars stores the keys in the files as well.
            schema = schema.append(pa.field(name, value.type))
    return schema, rows


def _require_same_columns(filled: list[tuple[Part, Any]], unread: set[str]) -> None:
    first, wanted = filled[0][0], set(filled[0][1].names) - unread
    for part, schema in filled[1:]:
        given = set(schema.names) - unread
        changes = {"lacks": wanted - given, "adds": given - wanted}
        if found := [f"{verb} {quote_list(sorted(n))}" for verb, n in changes.items() if n]:
            cause = f"its columns differ from those of {first.name}: it {' and '.join(found)}"
            raise DataError(f"{cause}; keep one table in a folder", part.name)


def _common_type(filled: list[tuple[Part, Any]], name: str) -> Any:
    common, first = pa.null(), ""
    owners = {str(schema.field(name).type): (part, schema) for part, schema in filled[::-1]}
    for part, schema in sorted(owners.values(), key=lambda pair: pair[0].name):
        given = schema.field(name).type
        with _parquet_errors(part.name):
            kind = arrow_types.simplify(pa.chunked_array([], given), name).type
        if (common := _wider(common, kind)) is None:
            cause = f"it is {given} here but {first}; write all parts alike, or give --ignore"
            raise DataError(cause, part.name, attribute=name)
        if not first and kind != pa.null():
            first = f"{given} in {part.name}"
    return common


def _wider(one: Any, other: Any) -> Any:
    """Return the type that holds the cells of two simplified types, or None if there is none."""
    if {one, other} == {arrow_types.LABELS, pa.string()}:
        return pa.string()
    schemas = [pa.schema({"": kind}) for kind in (one, other)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return None


def _check_size(parts: Sequence[Part], unread: set[str], name: str) -> None:
    decoded, stored = 0, sum(part.size for part in parts)
    for part in parts:
        with _native_file(part) as file:
            decoded += check_parquet_size(file, stored, name, unread)
        require_modest_expansion(decoded, stored, name)


def _would_merge(parts: Sequence[Part], name: str, kind: Any) -> bool:
    if not arrow_types.holds_long_numbers(kind) or all(_is_small(part, name) for part in parts):
        return False
    column = pa.concat_tables([read_columns(part, {name: kind}) for part in parts])[name]
    return arrow_types.floats_would_merge(column)


def _is_small(part: Part, name: str) -> bool:
    """Tell whether the footer's statistics show that floats hold all of a column's numbers."""
    with open_part(part) as file:
        if [name] not in (paths := file.reader.column_paths):
            return False
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        found = [group.column(paths.index([name])).statistics for group in groups]
        return all(s and s.has_min_max and max(-s.min, s.max) <= 2**53 for s in found)


def _stored_index(schema: Any) -> tuple[str, ...]:
    """List the columns that hold pandas' index. A plain count of the rows has none."""
    described = (schema.pandas_metadata or {}).get("index_columns", [])
    return tuple(name for name in described if isinstance(name, str) and name in schema.names)


def _common_metadata(schemas: list[Any]) -> Metadata | None:
    """Return arfflin's metadata with the labels of all parts, or None unless all have it alike."""
    found = [metadata for metadata in map(_read_metadata, schemas) if metadata]
    kinds = {tuple((a.name, a.kind) for a in metadata.attributes) for metadata in found}
    if len(found) < len(schemas) or len(kinds) > 1:
        return None
    attributes = tuple(
        replace(same[0], labels=tuple(dict.fromkeys(label for a in same for label in a.labels)))
        for same in zip(*(metadata.attributes for metadata in found), strict=True)
    )
    return replace(found[0], attributes=attributes)


def _read_metadata(schema: Any) -> Metadata | None:
    """Return arfflin's metadata, or None if it is absent or no longer fits the columns."""
    try:
        metadata = msgspec.json.decode((schema.metadata or {})[METADATA_KEY], type=Metadata)
    except (KeyError, msgspec.DecodeError):
        return None
    names = [attribute.name for attribute in metadata.attributes]
    extra = [metadata.weights_column] if metadata.weights_column else []
    is_current = schema.names == names + extra
    return metadata if is_current and metadata.target_index in (None, *range(len(names))) else None
