"""Holding a Parquet file to the expansion limit before it is decoded.

The sizes in a file's footer are those of encoded pages, in which a value that repeats is stored
once. So numbers are counted from the footer, and texts are measured without being repeated.
"""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from arfflin.formats.source import FREE_EXPANSION_BYTES, require_modest_expansion

CELL_BYTES = 8


def check_parquet_size(file: Any, stored: int, name: str, unread: Container[str]) -> int:
    """Return the decoded size of a seekable file, without the columns that are named in `unread`.

    The file is refused if its pages, or decoded cells, pass the limit for `stored` bytes.
    """
    parquet = pq.ParquetFile(file)
    footer = parquet.metadata
    groups = [footer.row_group(index) for index in range(footer.num_row_groups)]
    columns = {
        index: [group.column(index) for group in groups]
        for index, path in enumerate(parquet.reader.column_paths)
        if path[0] not in unread
    }
    pages = sum(chunk.total_uncompressed_size for chunks in columns.values() for chunk in chunks)
    require_modest_expansion(pages, stored, name)
    total = 0
    for index, chunks in columns.items():
        for size in _decoded_sizes(file, footer, footer.schema.column(index), chunks):
            total += size
            require_modest_expansion(total, stored, name)
    # The rows take room even if no column of them is read.
    return max(total, int(footer.num_rows) * CELL_BYTES)


def size_of_numbers(path: str) -> int | None:
    """Return a file's decoded size if its footer tells that, as it does where there is no text."""
    try:
        with Path(path).open("rb") as file:
            footer = pq.ParquetFile(file).metadata
    except (pa.ArrowException, OSError):  # Reading the file will say what is wrong with it.
        return None
    columns = map(footer.schema.column, range(footer.num_columns))
    if any("BYTE_ARRAY" in c.physical_type or c.max_repetition_level for c in columns):
        return None
    return int(footer.num_rows * footer.num_columns * CELL_BYTES)


def _decoded_sizes(file: Any, footer: Any, column: Any, chunks: list[Any]) -> Iterator[int]:
    """Yield sizes that add up to one column's, so that the caller can stop early."""
    yield sum(chunk.num_values for chunk in chunks) * max(CELL_BYTES, column.length)
    if column.physical_type != "BYTE_ARRAY" or not chunks:
        return
    if any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings):
        # Arrow cannot read these as a dictionary, but no text is longer than its chunk.
        longest = max(1, *(chunk.total_uncompressed_size for chunk in chunks))
        reader = pq.ParquetFile(file, metadata=footer)
        rows = max(16, 4 * FREE_EXPANSION_BYTES // longest)
    else:
        reader = pq.ParquetFile(file, metadata=footer, read_dictionary=[column.path])
        rows = 1 << 20
    for group in range(len(chunks)):
        for batch in reader.iter_batches(rows, row_groups=[group], columns=[column.path]):
            yield sum(map(_text_bytes, batch.columns))


def _text_bytes(array: Any) -> int:
    if isinstance(array, pa.ExtensionArray):
        return _text_bytes(array.storage)
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_text_bytes, array.flatten()))
    return _text_bytes(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)
