"""Parquet, with all that ARFF declares kept in the file's metadata."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arfflin.common.errors import DataError, note, quote
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.data.origin import Origin
from arfflin.formats import exact, spelling
from arfflin.formats.arff.header import Header
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.arff.writer import rows_text
from arfflin.formats.keys import ROW_NAME
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet_size import check_parquet_size
from arfflin.formats.source import Source

METADATA_KEY = b"arfflin"


@dataclass(frozen=True)
class _Metadata:
    relation: str
    attributes: tuple[Attribute, ...]
    target_index: int | None
    weights_column: str | None
    is_sparse: bool


def write_parquet(parts: Iterable[Dataset], file: BinaryIO, is_weighted: bool) -> None:
    """Write blocks of rows to `file` as Parquet, with a column of weights if `is_weighted`."""
    with ExitStack() as stack:
        writer = None
        for part in parts:
            table = _to_table(part, is_weighted)
            writer = writer or stack.enter_context(pq.ParquetWriter(file, table.schema))
            writer.write_table(table, row_group_size=max(10_000, 2_000_000 // table.num_columns))


def _to_table(data: Dataset, is_weighted: bool) -> Any:
    if data.is_sparse and len(data) * len(data.attributes) > MAX_DENSE_CELLS:
        raise DataError(
            "Parquet has no sparse form, and this is too large; write ARFF", data.source
        )
    columns = {name: _to_array(data, index) for index, name in enumerate(data.names)}
    weights_column = unique_name("weight", set(data.names)) if is_weighted else None
    if weights_column:
        columns[weights_column] = pa.array(data.weights)
    metadata = _Metadata(
        data.relation, data.attributes, data.target_index, weights_column, data.is_sparse
    )
    return pa.table(columns, metadata={METADATA_KEY: msgspec.json.encode(metadata)})


def _to_array(data: Dataset, index: int) -> Any:
    attribute, column = data.attributes[index], data.column(index)
    if attribute.kind is Kind.NUMERIC:
        cells = exact.exact_array(data, index)
        return pa.array(column, mask=np.isnan(column)) if cells is None else cells
    whole = pa.array(np.nan_to_num(column).astype(np.int64), mask=np.isnan(column))
    if attribute.kind is Kind.DATE:
        return whole.cast(pa.timestamp("ms", "UTC"))
    if attribute.is_nominal:
        return pa.DictionaryArray.from_arrays(
            whole.cast("int32"), pa.array(attribute.labels, "string")
        )
    pool = data.pools[attribute.name]
    return spelling.choices(list(map(rows_text, pool)) if attribute.children else pool)(column)


@contextmanager
def _parquet_errors(file: str) -> Iterator[None]:
    try:
        yield
    except MemoryError:  # Arrow's own is an ArrowException too, but says nothing of the file.
        raise
    except (pa.ArrowException, OSError):
        raise DataError("the Parquet data is damaged or cut short; fetch it again", file) from None


def read_parquet(source: Source, options: ReadOptions) -> Dataset:
    """Return all the rows of a Parquet file as a Dataset."""
    data = b"".join(source.blocks())
    with _parquet_errors(source.name):
        file = pa.BufferReader(data)
        check_parquet_size(file, len(data), source.name)
        return table_dataset(_open(file).read(), source.name, source.stem, options)


def _open(file: Any) -> Any:
    # In nanoseconds, which are the default, Spark's INT96 dates wrap round after the year 2262.
    return pq.ParquetFile(file, coerce_int96_timestamp_unit="ms")


def count_row_groups(file: BinaryIO, size: int, name: str) -> int:
    """Count the row groups of a file of `size` bytes, if it keeps to the expansion limit."""
    with _parquet_errors(name):
        check_parquet_size(file, size, name)
        return int(_open(file).num_row_groups)


def read_row_group(
    file: BinaryIO, index: int, name: str, relation: str, options: ReadOptions
) -> Dataset:
    """Return the row group at `index` as a Dataset. Errors call the file `name`."""
    with _parquet_errors(name):
        parquet = _open(file)
        table = parquet.read_row_group(index) if parquet.num_row_groups else parquet.read()
        return table_dataset(table, name, relation, options)


def table_dataset(table: Any, file: str, relation: str, options: ReadOptions) -> Dataset:
    """Return an Arrow table as a Dataset, with the types in its metadata or else inferred ones."""
    if (metadata := _read_metadata(table)) is None:
        data = _infer_dataset(table, file, relation, options.keeps_keys)
        # The row names are known by their new names from here on.
        renamed = dict(zip(_stored_index(table), data.origin.row_names, strict=False))
        table = table.rename_columns([renamed.get(name, name) for name in table.column_names])
    else:
        data = _from_metadata(table, metadata, file)
    return exact.with_exact(data, _exact_columns(table, data)) if options.keeps_exact else data


def _exact_columns(table: Any, data: Dataset) -> dict[str, Any]:
    """Return the numeric columns that the file holds as integers, decimals or text."""
    numeric = {attribute.name for attribute in data.attributes if attribute.kind is Kind.NUMERIC}
    tests = (pa.types.is_integer, pa.types.is_decimal, pa.types.is_string)
    return {
        name: column.combine_chunks()
        for name, column in zip(table.column_names, table.columns, strict=True)
        if name in numeric and any(test(column.type) for test in tests)
    }


def _from_metadata(table: Any, metadata: _Metadata, file: str) -> Dataset:
    pools: dict[str, Any] = {}
    columns = [_from_array(table[a.name], a, pools, file) for a in metadata.attributes]
    weights = table[metadata.weights_column].to_numpy() if metadata.weights_column else None
    data = Dataset.from_columns(
        metadata.attributes, columns, relation=metadata.relation, weights=weights, pools=pools
    )
    if metadata.is_sparse:
        from scipy import sparse

        data = replace(data, values=sparse.csc_array(data.values))
    return replace(data, target_index=metadata.target_index, source=file)


def _read_metadata(table: Any) -> _Metadata | None:
    """Return arfflin's metadata, or None if it is absent or no longer fits the columns."""
    try:
        metadata = msgspec.json.decode((table.schema.metadata or {})[METADATA_KEY], type=_Metadata)
    except (KeyError, msgspec.DecodeError):
        return None
    names = [attribute.name for attribute in metadata.attributes]
    extra = [metadata.weights_column] if metadata.weights_column else []
    is_current = table.column_names == names + extra
    return metadata if is_current and metadata.target_index in (None, *range(len(names))) else None


def _from_array(column: Any, attribute: Attribute, pools: dict[str, Any], file: str) -> Any:
    if attribute.kind is Kind.DATE:
        column = column.cast(pa.timestamp("ms", "UTC")).cast("int64")
    elif not attribute.is_number:
        texts = column.cast("string")
        choices: Any = pc.unique(texts).drop_null() if attribute.is_pooled else attribute.labels
        column = pc.index_in(texts, pa.array(choices, "string"))
        if column.null_count > texts.null_count:
            raise DataError("a cell is not one of its labels", file, attribute=attribute.name)
        if attribute.is_pooled:
            pools[attribute.name] = choices.to_pylist()
        if attribute.children:
            nested = RowReader(
                Header(attribute.name, attribute.children, len(attribute.children) - 1), file
            )
            pools[attribute.name] = [nested.read(text, 1) for text in pools[attribute.name]]
    return column.cast("float64", safe=False).to_numpy()


def _infer_dataset(table: Any, file: str, relation: str, keeps_keys: bool) -> Dataset:
    frame, row_names = table.to_pandas(), list[str]()
    if keeps_keys:
        frame, row_names = _with_row_names(frame, table)
    if any(frame.index.names):
        note(f"{file}: the index {quote(str(frame.index.names[0]))} is left out")
    try:
        data = Dataset.from_pandas(frame, relation=relation)
    except DataError as error:
        raise DataError(error.cause, file, attribute=error.attribute) from None
    return replace(data, source=file, origin=Origin(row_names=tuple(row_names)))


def _stored_index(table: Any) -> list[str]:
    """List the columns that hold pandas' index. A plain count of the rows has none."""
    described = (table.schema.pandas_metadata or {}).get("index_columns", [])
    return [name for name in described if isinstance(name, str) and name in table.column_names]


def _with_row_names(frame: Any, table: Any) -> tuple[Any, list[str]]:
    """Move an index that pandas stored as columns to the front of `frame`, and name those."""
    if not _stored_index(table):
        return frame, []
    taken = set(map(str, frame.columns))
    names = [unique_name(str(name or ROW_NAME), taken) for name in frame.index.names]
    return frame.reset_index(names=names), names
