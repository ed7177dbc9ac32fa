"""Parquet, with all that ARFF declares kept in the file's metadata."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, note, quote
from arfflin.common.parallel import thread_map
from arfflin.common.paths import PathLike
from arfflin.common.progress import progress
from arfflin.data import arrow_types
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.data.origin import Origin
from arfflin.formats import arrow, cell_text, exact
from arfflin.formats.arff.header import Header
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.arff.writer import rows_text
from arfflin.formats.keys import ROW_NAME
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet.layout import (
    METADATA_KEY,
    Metadata,
    ParquetLayout,
    Part,
    find_layout,
    read_columns,
    typed_keys,
)
from arfflin.formats.parquet.parts import find_parts, partition_keys
from arfflin.formats.source import Source, reading_errors

LONG_COLUMN = 50_000
"""From so many rows on, copying a column is worth a task in a thread."""
SAMPLED_ROWS = 10_000
_UNNAMED_INDEX = re.compile(r"__index_level_[0-9]+__|__null_dask_index__")


def write_parquet(parts: Iterable[Dataset], file: BinaryIO, is_weighted: bool) -> None:
    """Write blocks of rows to `file` as Parquet, with a column of weights if `is_weighted`."""
    with ExitStack() as stack:
        writer = None
        for part in parts:
            table = _to_table(part, is_weighted)
            size = max(10_000, 2_000_000 // table.num_columns)
            if writer is None:
                encoded = [n for n in table.column_names if _suits_dictionary(table[n], size)]
                writer = pq.ParquetWriter(file, table.schema, use_dictionary=encoded)
                stack.enter_context(writer)
            starts = range(0, max(table.num_rows, 1), size)
            for start in progress(starts, "writing") if len(starts) > 1 else starts:
                writer.write_table(table.slice(start, size), row_group_size=size)


def _suits_dictionary(column: Any, group_rows: int) -> bool:
    """Tell whether a column's cells repeat. If not, a dictionary costs both time and room."""
    if pa.types.is_dictionary(column.type):  # Each row group would hold all of the labels.
        return len(column.chunk(0).dictionary) <= group_rows
    sample = column[:SAMPLED_ROWS]
    return len(sample.unique()) <= 0.9 * len(sample)


def _to_table(data: Dataset, is_weighted: bool) -> Any:
    if data.is_sparse and len(data) * len(data.attributes) > MAX_DENSE_CELLS:
        raise DataError(
            "Parquet has no sparse form, and this is too large; write ARFF", data.source
        )
    columns = {name: _to_array(data, index) for index, name in enumerate(data.names)}
    weights_column = unique_name("weight", set(data.names)) if is_weighted else None
    if weights_column:
        columns[weights_column] = arrow.from_numbers(data.weights)
    # The marks are gone from the cells, and after a filter a value may equal one by chance.
    attributes = tuple(
        replace(a, spelling=replace(a.spelling, missing=())) if a.spelling.missing else a
        for a in data.attributes
    )
    metadata = Metadata(
        data.relation, attributes, data.target_index, weights_column, data.is_sparse
    )
    return pa.Table.from_pydict(columns, metadata={METADATA_KEY: msgspec.json.encode(metadata)})


def _to_array(data: Dataset, index: int) -> Any:
    attribute, column = data.attributes[index], data.column(index)
    if attribute.kind is Kind.NUMERIC:
        cells = exact.exact_array(data, index)
        return arrow.from_numbers(column, np.isnan(column)) if cells is None else cells
    whole = arrow.from_numbers(np.nan_to_num(column).astype(np.int64), np.isnan(column))
    if attribute.kind is Kind.DATE:
        return whole.cast(pa.timestamp("ms", "UTC"))
    if attribute.is_nominal:
        labels = pa.DictionaryArray.from_arrays(
            whole.cast("int32"), arrow.from_texts(attribute.labels)
        )
        return _restore_long_numbers(labels, data.origin.exact.get(attribute.name))
    pool = data.pools[attribute.name]
    return cell_text.choices(list(map(rows_text, pool)) if attribute.children else pool)(column)


def _restore_long_numbers(labels: Any, cells: Any) -> Any:
    """Return the whole numbers `cells` if `labels` only spell them, and else `labels`."""
    if cells is None or not arrow_types.holds_long_numbers(cells.type):
        return labels
    return cells if cells.cast("string").equals(labels.cast("string")) else labels


def read_parquet(source: Source, options: ReadOptions) -> Dataset:
    """Return all the rows of a Parquet file as a Dataset."""
    if source.is_plain_file:
        parts = [Part(source.name, source.size, partial(Path(source.name).open, "rb"))]
    else:
        held = pa.BufferOutputStream()  # Arrow's threads must not hold on to Python's bytes.
        held.writelines(source.blocks())
        data = held.getvalue()
        parts = [Part(source.name, len(data), partial(pa.BufferReader, data))]
    return read_parts(parts, find_layout(parts, source.name, source.stem, options), options)


def read_folder(path: PathLike, options: ReadOptions) -> Dataset:
    """Return all the rows of a folder of Parquet parts as a Dataset."""
    return read_parts(*open_folder(path, options), options)


def open_folder(path: PathLike, options: ReadOptions) -> tuple[list[Part], ParquetLayout]:
    """Return the parts in a folder, and their layout."""
    with reading_errors(str(path), None):
        files = find_parts(path)
        keys = typed_keys([partition_keys(file, path) for file in files])
        parts = [
            Part(str(file), file.stat().st_size, partial(file.resolve().open, "rb"), own)
            for file, own in zip(files, keys, strict=True)
        ]
    if options.input_format not in (None, "parquet") or options.skip_lines or options.header_line:
        cause = "a folder is read as Parquet; drop --input-format, --skip-lines and --header-line"
        raise DataError(cause, str(path))
    return parts, find_layout(parts, str(path), Path(path).resolve().stem, options)


def read_parts(
    parts: Sequence[Part], layout: ParquetLayout, options: ReadOptions, group: int | None = None
) -> Dataset:
    """Return the rows of `parts`, or only those of the row group at index `group`, as a Dataset."""
    table = pa.concat_tables([read_columns(part, layout.types, group) for part in parts])
    table, row_names = _with_row_names(table, layout, options.keeps_keys)
    try:
        if layout.metadata is None:
            data = _infer_dataset(table, layout)
        else:
            data = _from_metadata(table, _declare_long_numbers(table, layout), layout.name)
    except DataError as error:
        raise DataError(error.cause, layout.name, attribute=error.attribute) from None
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        cause = "its cells do not fit the types in its metadata; write it again"
        raise DataError(cause, layout.name) from None
    origin = Origin(row_names=row_names, declares_labels=layout.metadata is not None)
    data = replace(data, source=layout.name, origin=origin)
    if options.keeps_exact:
        return exact.with_exact(data, _exact_columns(table, data, layout.long_numbers))
    return data


def _declare_long_numbers(table: Any, layout: ParquetLayout) -> Metadata:
    """Return the layout's metadata, in which its columns of long numbers are nominal."""
    assert layout.metadata is not None
    attributes = list(layout.metadata.attributes)
    for index, attribute in enumerate(attributes):
        if attribute.name in layout.long_numbers:
            labels = pc.unique(table[attribute.name]).drop_null().cast("string").to_pylist()
            attributes[index] = replace(attribute, kind=Kind.NOMINAL, labels=tuple(labels))
    return replace(layout.metadata, attributes=tuple(attributes))


def _exact_columns(table: Any, data: Dataset, long_numbers: Sequence[str]) -> dict[str, Any]:
    """Return the numeric columns that the file holds as integers, decimals or text."""
    numeric = {attribute.name for attribute in data.attributes if attribute.kind is Kind.NUMERIC}
    tests = (pa.types.is_integer, pa.types.is_decimal, pa.types.is_string)
    return {
        name: column.combine_chunks()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if (name in numeric or name in long_numbers) and any(test(column.type) for test in tests)
    }


def _from_metadata(table: Any, metadata: Metadata, file: str) -> Dataset:
    pools: dict[str, Any] = {}
    columns = [_from_array(table[a.name], a, pools, file) for a in metadata.attributes]
    data = _dataset(metadata.relation, metadata.attributes, columns, pools)
    if metadata.weights_column:
        weights = _stacked([table[metadata.weights_column].cast("float64", safe=False)])[:, 0]
        checked = Dataset.from_columns([Attribute("")], [weights], weights=weights)
        data = replace(data, weights=checked.weights)
    if metadata.is_sparse:
        from scipy import sparse

        data = replace(data, values=sparse.csc_array(data.values))
    return replace(data, target_index=metadata.target_index, source=file)


def _dataset(
    relation: str, attributes: Sequence[Attribute], columns: Sequence[Any], pools: dict[str, Any]
) -> Dataset:
    values = _stacked(columns)
    weights, last = np.ones(len(values)), len(attributes) - 1
    return Dataset(relation, tuple(attributes), values, weights, last, pools)


def _stacked(columns: Sequence[Any]) -> Floats:
    """Copy chunked float64 columns into an array of shape (rows, columns), with NaN for null."""
    values = np.empty((len(columns[0]), len(columns)), order="F")
    each = thread_map if len(values) > LONG_COLUMN else map
    list(each(lambda i: arrow.copy_floats(columns[i], values[:, i]), range(len(columns))))
    return values


def _from_array(column: Any, attribute: Attribute, pools: dict[str, Any], file: str) -> Any:
    if attribute.kind is Kind.DATE:
        column = column.cast(pa.timestamp("ms", "UTC")).cast("int64")
    elif not attribute.is_number:
        texts = column.cast("string")
        declared = arrow.from_texts(attribute.labels)
        choices = pc.unique(texts).drop_null() if attribute.is_pooled else declared
        column = pc.index_in(texts, choices)
        if column.null_count > texts.null_count:
            raise DataError("a cell is not one of its labels", file, attribute=attribute.name)
        if attribute.is_pooled:
            pools[attribute.name] = choices.to_pylist()
        if attribute.children:
            nested = RowReader(
                Header(attribute.name, attribute.children, len(attribute.children) - 1), file
            )
            pools[attribute.name] = [nested.read(text, 1) for text in pools[attribute.name]]
    return column if column.type == pa.float64() else column.cast("float64", safe=False)


def _infer_dataset(table: Any, layout: ParquetLayout) -> Dataset:
    if not table.num_columns:
        raise DataError("it has no columns")
    pairs = [
        _infer(name, column.cast("string") if name in layout.long_numbers else column)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    attributes, columns = zip(*pairs, strict=True)
    return _dataset(layout.relation, attributes, columns, {})


def _infer(name: str, column: Any) -> tuple[Attribute, Any]:
    """Return a column's attribute and chunked floats, as `Dataset.from_pandas` would decide."""
    column = arrow_types.as_floats(column)
    if column.type == pa.float64():
        return Attribute(name), column
    if column.type == arrow_types.DATE:
        return Attribute(name, Kind.DATE), column.cast("int64").cast("float64", safe=False)
    if column.type in (pa.string(), arrow_types.LABELS) and column.null_count < len(column):
        chunks = column.dictionary_encode().unify_dictionaries().chunks
        codes = pa.chunked_array([chunk.indices.cast("float64") for chunk in chunks])
        return Attribute(name, Kind.NOMINAL, tuple(chunks[0].dictionary.to_pylist())), codes
    # Only the rare types are worth importing pandas for.
    data = Dataset.from_pandas(pa.table({name: column}).to_pandas())
    return data.attributes[0], pa.chunked_array([arrow.from_numbers(data.column(0))])


def _with_row_names(
    table: Any, layout: ParquetLayout, keeps_keys: bool
) -> tuple[Any, tuple[str, ...]]:
    """Drop the columns of pandas' index, or move them to the front and return their new names."""
    others = [name for name in table.column_names if name not in layout.row_names]
    if not keeps_keys:
        if named := [name for name in layout.row_names if not _UNNAMED_INDEX.fullmatch(name)]:
            note(f"{layout.name}: the index {quote(named[0])} is left out")
        return table.select(others), ()
    taken = set(others)
    names = [
        unique_name(ROW_NAME if _UNNAMED_INDEX.fullmatch(n) else n, taken) for n in layout.row_names
    ]
    return table.select([*layout.row_names, *others]).rename_columns(names + others), tuple(names)
