"""Arrow columns as numpy arrays. Arrow's own conversions would import pandas, which is slow."""

from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers

Column = Any
"""A pyarrow ChunkedArray; pyarrow is imported only where it is used."""


def _stored(array: Any, dtype: type) -> Any:
    return np.frombuffer(array.buffers()[1], dtype)[array.offset :][: len(array)]


def copy_floats(column: Any, into: Floats) -> None:
    """Fill `into` from a chunked float64 column, with NaN for null."""
    start = 0
    for array in column.chunks:
        if not len(array):
            continue
        part = into[start : start + len(array)]
        part[:] = _stored(array, np.float64)
        if array.null_count:
            bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
            part[np.flatnonzero(bits[array.offset :][: len(array)] == 0)] = np.nan
        start += len(array)


def distinct_texts(column: Any) -> tuple[list[str], Integers]:
    """The texts of a chunked dictionary column without nulls, and each row's place among them."""
    arrays = column.unify_dictionaries().chunks
    codes = np.concatenate([_stored(array.indices, np.int32) for array in arrays if len(array)])
    return arrays[0].dictionary.to_pylist(), codes


def read_delimited(data: bytes, is_number: list[bool], parsing: Any, **converting: Any) -> Any:
    """A table of float64 and dictionary columns, or None if the text is not that regular."""
    import pyarrow as pa
    from pyarrow import csv

    text = pa.dictionary(pa.int32(), pa.string())
    types = {str(place): pa.float64() if flag else text for place, flag in enumerate(is_number)}
    if data.startswith("\ufeff".encode()):  # Arrow would drop it as a byte-order mark.
        return None
    try:
        table = csv.read_csv(
            pa.py_buffer(data),
            read_options=csv.ReadOptions(column_names=list(types)),
            parse_options=csv.ParseOptions(**parsing),
            convert_options=csv.ConvertOptions(column_types=types, **converting),
        )
    except pa.ArrowInvalid:
        return None
    return table if table.num_rows else None
