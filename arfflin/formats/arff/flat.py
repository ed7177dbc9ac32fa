"""ARFF rows as one long Arrow column of cells, which suits sparse rows and very wide ones.

Each function returns None for text that is not plainly regular, and leaves it to the tokenizer.
"""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.formats import arrow


class Cells(NamedTuple):
    """The stored cells of some rows, in order."""

    texts: Any
    """An Arrow array of shape (cells,)."""
    columns: Integers
    """Each cell's attribute, of shape (cells,)."""
    starts: Integers
    """Each row's first cell, and the end of the last row, of shape (rows + 1,)."""


def dense_cells(data: bytes, width: int) -> Cells | None:
    """Return the cells of lines that have `width` values between commas."""
    texts, counts = _split(_lines(data), ",")
    if (counts != width).any():
        return None
    return Cells(texts, np.tile(np.arange(width), len(counts)), np.r_[0, np.cumsum(counts)])


def sparse_cells(data: bytes, width: int) -> Cells | None:
    """Return the cells of lines such as {1 x, 3 y}, whose indices rise and are below `width`."""
    lines = _lines(data)
    if pc.and_(pc.starts_with(lines, "{"), pc.ends_with(lines, "}")).false_count:
        return None
    inner = _trim(pc.binary_slice(lines.view("binary"), 1, -1).view("string"))
    is_filled, counts = _is_filled(inner), np.zeros(len(lines), dtype=int)
    pairs, counts[is_filled] = _split(chosen(inner, is_filled), ",")
    words, lengths = _split(pairs, " ", max_splits=1)
    is_index = np.arange(len(words)) % 2 == 0
    if (lengths != 2).any() or (indices := numbers(chosen(words, is_index))) is None:
        return None
    if not ((indices >= 0) & (indices < width) & (indices == np.floor(indices))).all():
        return None
    columns = indices.astype(np.intp)
    if (np.diff(np.repeat(np.arange(len(lines)), counts) * width + columns) <= 0).any():
        return None
    return Cells(chosen(words, ~is_index), columns, np.r_[0, np.cumsum(counts)])


def numbers(texts: Any) -> Floats | None:
    """Return an Arrow array of bare numbers and ? as floats, of shape (texts,)."""
    is_missing = pc.equal(texts, arrow.from_texts(["?"])[0])
    try:
        known = (
            pc.if_else(is_missing, pa.nulls(1, "string")[0], texts)
            if is_missing.true_count
            else texts
        )
        floats = known.cast("float64")
    except pa.ArrowInvalid:
        return None
    values = np.empty(len(texts))
    arrow.copy_floats(pa.chunked_array([floats]), values)
    # Arrow takes spellings such as nan(1) that the tokenizer refuses.
    return values if np.count_nonzero(np.isnan(values)) == floats.null_count else None


def chosen(texts: Any, mask: Mask) -> Any:
    """Return the cells of an Arrow array where `mask` is true."""
    return texts if mask.all() else texts.take(arrow.from_numbers(np.flatnonzero(mask)))


def factorize(texts: Any) -> tuple[list[str], Integers]:
    """Return the distinct texts of an Arrow array, and each cell's index among them."""
    return arrow.factorize(pa.chunked_array([texts.dictionary_encode()]))


def _lines(data: bytes) -> Any:
    lines = _split(arrow.from_offsets(data, np.array([0, len(data)])), "\n")[0]
    return chosen(lines, _is_filled(lines))


def _split(texts: Any, separator: str, max_splits: int | None = None) -> tuple[Any, Integers]:
    """Return the trimmed parts of all `texts` in one array, and how many each text has."""
    lists = pc.split_pattern(texts, separator, max_splits=max_splits)
    return _trim(lists.flatten()), arrow.lengths(lists)


def _trim(texts: Any) -> Any:
    return pc.ascii_trim(texts, " \t")


def _is_filled(texts: Any) -> Mask:
    return arrow.lengths(texts) > 0
