"""Arrow columns to and from numpy arrays.

Arrow's own conversions would import pandas, which is slow.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers, Mask

Column = Any
"""A pyarrow ChunkedArray; pyarrow is imported only where it is used."""


def _buffer_view(array: Any, dtype: type) -> Any:
    return np.frombuffer(array.buffers()[1], dtype)[array.offset :][: len(array)]


def copy_floats(column: Any, into: Floats) -> None:
    """Fill `into`, of shape (rows,), from a chunked float64 column, with NaN for null."""
    start = 0
    for array in column.chunks:
        if not len(array):
            continue
        part = into[start : start + len(array)]
        part[:] = _buffer_view(array, np.float64)
        if array.null_count:
            part[_null_indices(array)] = np.nan
        start += len(array)


def to_floats(column: Any, dtype: type, divisor: int = 1) -> Floats:
    """Return a column of one chunk, stored as `dtype`, as floats with NaN for null.

    Whole numbers are first divided by `divisor`, rounding down. Complete floats are not copied.
    """
    [array] = column.chunks
    stored = _buffer_view(array, dtype)
    values = (stored // divisor if divisor > 1 else stored).astype(float, copy=array.null_count > 0)
    if array.null_count:
        values[_null_indices(array)] = np.nan
    return values


def to_mask(column: Column) -> Mask:
    """Return a chunked Boolean column without nulls as an array of shape (rows,)."""
    return _buffer_view(column.cast("uint8").combine_chunks(), bool)


def _null_indices(array: Any) -> Integers:
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return np.flatnonzero(bits[array.offset :][: len(array)] == 0)


def factorize(column: Any) -> tuple[list[str], Integers]:
    """Return a chunked dictionary column's texts, and their indices, of shape (rows,).

    The column must have no nulls.
    """
    arrays = column.unify_dictionaries().chunks
    codes = np.concatenate(
        [_buffer_view(array.indices, np.int32) for array in arrays if len(array)]
    )
    return arrays[0].dictionary.to_pylist(), codes


def read_delimited(data: bytes, is_number: list[bool], parsing: Any, **converting: Any) -> Any:
    """Parse delimited text into an Arrow table, or return None if it is irregular or empty.

    A column is float64 where `is_number` says so, and a dictionary of texts otherwise. `parsing`
    and `converting` are the keywords of Arrow's ParseOptions and ConvertOptions.
    """
    import pyarrow as pa
    from pyarrow import csv

    text = pa.dictionary(pa.int32(), pa.string())
    types = {str(index): pa.float64() if flag else text for index, flag in enumerate(is_number)}
    if data.startswith("\ufeff".encode()):  # Arrow would drop it as a byte-order mark.
        return None
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            # Callers read several chunks at once, so one thread and one block do here.
            read_options=csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(types)
            ),
            parse_options=csv.ParseOptions(**parsing),
            convert_options=csv.ConvertOptions(column_types=types, **converting),
        )
    except pa.ArrowInvalid:
        return None
    return table if table.num_rows else None


def from_numbers(values: NDArray[Any], is_missing: Mask | None = None) -> Any:
    """Return `values`, of shape (rows,), as an Arrow array with null where `is_missing` is true."""
    import pyarrow as pa

    known = (
        None if is_missing is None else pa.py_buffer(np.packbits(~is_missing, bitorder="little"))
    )
    buffers = [known, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_texts(texts: Sequence[str]) -> Any:
    """Return `texts` as an Arrow string array."""
    whole = "".join(texts)
    lengths = map(len, texts if whole.isascii() else map(str.encode, texts))
    ends = np.cumsum(np.fromiter(lengths, np.int64, len(texts)))
    return from_offsets(whole.encode(), np.r_[0, ends])


def from_offsets(text: Any, offsets: NDArray[Any]) -> Any:
    """Return the Arrow array of the texts between consecutive `offsets` in a buffer of UTF-8."""
    import pyarrow as pa

    buffers = pa.py_buffer(offsets.astype(np.int32)), pa.py_buffer(text)
    return pa.StringArray.from_buffers(len(offsets) - 1, *buffers)


def text_bytes(texts: Any) -> bytes:
    """Return the concatenated UTF-8 bytes of an Arrow string array."""
    offsets = np.frombuffer(texts.buffers()[1], np.int32)[texts.offset :]
    return (
        bytes(memoryview(texts.buffers()[2])[offsets[0] : offsets[len(texts)]])
        if len(texts)
        else b""
    )


def lengths(array: Any) -> Integers:
    """Return the bytes in each text of an Arrow array, or the items in each list."""
    offsets = np.frombuffer(array.buffers()[1], np.int32)[array.offset :]
    return np.diff(offsets[: len(array) + 1]).astype(np.intp)
