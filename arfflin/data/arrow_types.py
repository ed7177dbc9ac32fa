"""Reducing Arrow's many types to numbers, dates and text."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arfflin.common.errors import DataError, quote

DATE = pa.timestamp("ms", "UTC")
LABELS = pa.dictionary(pa.int32(), pa.string())
_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
_INTERVALS = {
    12: ([("months", "<i4"), ("days", "<i4"), ("ticks", "<u4")], "ms"),
    16: ([("months", "<i4"), ("days", "<i4"), ("ticks", "<i8")], "ns"),
}
"""By their bytes, the fields of Parquet's intervals and of Arrow's, and the unit of the last."""
_UUID_DASHES = [8, 12, 16, 20]


def simplify(column: Any, name: str) -> Any:
    """Return the chunked array `column` as numbers, dates, text, labels or nulls.

    Times of day and durations become seconds. The new type depends on the old type alone, so that
    all the blocks of a file agree. Errors call the column `name`.
    """
    try:
        return _simplify(column)
    except MemoryError:
        raise
    except (pa.ArrowException, ValueError, OverflowError):
        cause = f"its cells of type {column.type} cannot be read; leave the column out"
        raise DataError(cause, attribute=name) from None


def _simplify(column: Any) -> Any:
    kind, types = column.type, pa.types
    if isinstance(kind, pa.BaseExtensionType):
        return _from_extension(column)
    if types.is_dictionary(kind):
        return _from_dictionary(column)
    if types.is_null(kind) or types.is_integer(kind) or types.is_decimal(kind):
        return column
    if types.is_floating(kind):
        return column.cast("float64")
    if types.is_interval(kind):
        return interval_seconds(column)
    if types.is_temporal(kind):
        return _from_temporal(column)
    return _as_text(column)


def _is_text(kind: Any) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _from_dictionary(column: Any) -> Any:
    values = column.type.value_type
    if _is_text(values):
        chunks = [
            pa.DictionaryArray.from_arrays(c.indices.cast("int32"), c.dictionary.cast("string"))
            for c in column.chunks
        ]
        return pa.chunked_array(chunks, LABELS)
    if pa.types.is_primitive(values):
        return column
    return _simplify(column.cast(values))


def _from_temporal(column: Any) -> Any:
    kind = column.type
    if pa.types.is_timestamp(kind) or pa.types.is_date(kind):
        return column.cast(DATE, safe=False)
    ticks = column.cast(f"int{kind.bit_width}").cast("float64", safe=False)
    return pc.divide(ticks, _PER_SECOND[kind.unit])


def interval_seconds(column: Any) -> Any:
    """Return intervals as seconds. As in SQL, a year has 365.25 days and any further month 30."""
    fields, unit = _INTERVALS[column.type.byte_width]
    chunks = []
    for chunk in filter(len, column.chunks):
        cells = np.frombuffer(chunk.buffers()[1], fields, chunk.offset + len(chunk))[chunk.offset :]
        years = np.trunc(cells["months"] / 12)
        days = 365.25 * years + 30 * (cells["months"] - 12 * years) + cells["days"]
        seconds = pa.array(86_400 * days + cells["ticks"] / _PER_SECOND[unit])
        chunks.append(pc.if_else(chunk.is_valid(), seconds, None))
    return pa.chunked_array(chunks, "float64")


def _as_text(column: Any) -> Any:
    if _is_text(column.type):
        return column.cast("string")
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, "True", "False")
    chunks = [pa.array(map(cell_text, chunk.to_pylist()), "string") for chunk in column.chunks]
    return pa.chunked_array(chunks, "string")


def _from_extension(column: Any) -> Any:
    kind = column.type
    if kind.extension_name == "pandas.period":
        starts = column.to_pandas().dt.to_timestamp()
        return _simplify(pa.chunked_array([pa.array(starts)]))
    stored = pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type)
    if kind.extension_name == "arrow.uuid":
        return pa.chunked_array([_uuid_texts(c) for c in stored.chunks if len(c)], "string")
    return _simplify(stored.cast("bool") if kind.extension_name == "arrow.bool8" else stored)


def _uuid_texts(array: Any) -> Any:
    """Spell an array of 16 bytes a cell in the usual five groups of hexadecimal digits."""
    cells = memoryview(array.buffers()[1])[16 * array.offset :][: 16 * len(array)]
    digits = np.frombuffer(cells.hex().encode(), np.uint8).reshape(-1, 32)
    spelt = np.insert(digits, _UUID_DASHES, ord("-"), axis=1).tobytes()
    texts = pa.Array.from_buffers(pa.binary(36), len(array), [None, pa.py_buffer(spelt)])
    return pc.if_else(array.is_valid(), texts.cast("binary").cast("string"), None)


def cell_text(cell: Any) -> str | None:
    """Return a nested cell as JSON, and bytes as their text or else in hexadecimal. None stays."""
    if isinstance(cell, list | tuple | dict | np.ndarray):
        return json.dumps(cell, ensure_ascii=False, default=_for_json)
    if isinstance(cell, bytes):
        text = cell.decode(errors="surrogateescape")
        return text if text.isprintable() else f"0x{cell.hex()}"
    return None if cell is None else str(cell)


def _for_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else cell_text(value)


def holds_long_numbers(kind: Any) -> bool:
    """Tell whether an Arrow type is of whole numbers, with more digits than a float has."""
    if pa.types.is_decimal(kind):
        return bool(kind.scale == 0 and kind.precision > 15)
    return kind in (pa.int64(), pa.uint64())


def as_floats(column: Any) -> Any:
    """Return a column of integers or decimals as the nearest floats, and any other as it is."""
    if pa.types.is_decimal(column.type):  # Arrow's direct cast can be off in the last bit.
        return column.cast("string").cast("float64")
    return column.cast("float64", safe=False) if pa.types.is_integer(column.type) else column


def long_numbers_note(name: str) -> str:
    """Return the clause that tells the user why the whole numbers of `name` became labels."""
    return f"{quote(name)} is read as labels, since floats cannot tell its long numbers apart"


def floats_would_merge(column: Any) -> bool:
    """Tell whether a column has different whole numbers that are one and the same float."""
    if not holds_long_numbers(column.type):
        return False
    if (pc.max(pc.abs(as_floats(column))).as_py() or 0) < 2**53:
        return False
    distinct = pc.unique(column)
    return len(pc.unique(as_floats(distinct))) < len(distinct)
