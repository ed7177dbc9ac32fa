"""The plain numbers of a wide block, parsed all at once.

Going down each of thousands of columns misses the processor's cache at every cell. This reads the
cells in the order of the file, and answers only for columns where `parse_plain` would agree.
"""

import itertools
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.formats import arrow
from arfflin.formats.source import leading_zeros
from arfflin.formats.table.cells import WHOLE, Parsed, Row, among
from arfflin.formats.table.numbers import EXACT_WHOLE

MIN_COLUMNS = 200
MIN_CELLS = 300_000
"""Fewer cells are read before Arrow could be imported."""

_DIGIT, _POINT, _SIGN, _EXPONENT, _OTHER = 1, 2, 4, 8, 16
_KINDS = {b"0123456789": _DIGIT, b".": _POINT, b"+-": _SIGN, b"eE": _EXPONENT, b"\n": 0}
_KIND_OF_BYTE = bytes(
    next((kind for members, kind in _KINDS.items() if code in members), _OTHER)
    for code in range(256)
)


def plain_columns(rows: list[Row], missing: frozenset[str]) -> dict[int, Parsed]:
    """Return by index the columns of `rows`, all texts, that are plain numbers or `missing`."""
    width = len(rows[0]) if rows else 0
    if width < MIN_COLUMNS or width * len(rows) < MIN_CELLS:
        return {}
    text = "\n".join([*map("\n".join, rows), ""]).encode()
    codes = np.frombuffer(text, np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    if len(ends) != width * len(rows):  # A quoted cell spans lines.
        return {}
    kinds = _kinds_in_cells(text, ends).reshape(-1, width)
    is_word = (kinds >= _OTHER) | (kinds & _DIGIT == 0)
    words = _cells_at(rows, is_word)
    is_plain = ~is_word.all(axis=0)
    is_plain[np.nonzero(is_word)[1][~among(words, missing)]] = False
    has_point = (kinds & _POINT > 0) & ~is_word
    is_whole = ~has_point.any(axis=0) & ~_padded(text, ends, width)
    is_plain &= is_whole | (has_point & _lack_thousands(codes, ends).reshape(-1, width)).any(axis=0)
    if (values := _parse(text, ends, is_plain & ~is_word)) is None:
        return {}
    is_plain &= ~is_whole | (np.fmax.reduce(np.abs(values), axis=0) < EXACT_WHOLE)
    marks: dict[int, set[str]] = {}
    for index, word in zip(np.nonzero(is_word)[1].tolist(), words, strict=True):
        marks.setdefault(index, set()).add(word)
    return {
        i: Parsed(values[:, i], WHOLE if is_whole[i] else ".", frozenset(marks.get(i, ())))
        for i in np.flatnonzero(is_plain).tolist()
    }


def _kinds_in_cells(text: bytes, ends: Integers) -> Any:
    """Return the bits of the kinds of byte in each cell, of shape (cells,)."""
    kinds = np.frombuffer(text.translate(_KIND_OF_BYTE), np.uint8)
    found = np.bitwise_or.reduceat(kinds, np.r_[0, ends[:-1] + 1])
    inner_signs = np.flatnonzero((kinds[1:] == _SIGN) & (kinds[:-1] == _DIGIT))  # As in a date.
    found[ends.searchsorted(inner_signs)] = _OTHER
    return found


def _cells_at(rows: list[Row], mask: Mask) -> list[str]:
    picked = (
        map(row.__getitem__, np.flatnonzero(m).tolist()) for row, m in zip(rows, mask, strict=True)
    )
    return list(itertools.chain.from_iterable(picked))


def _padded(text: bytes, ends: Integers, width: int) -> Mask:
    """Return which columns have a cell with a leading zero, of shape (width,)."""
    return np.bincount(ends.searchsorted(leading_zeros(text)) % width, minlength=width) > 0


def _lack_thousands(codes: Any, ends: Integers) -> Mask:
    """Return the cells whose point, if any, cannot be one of thousands, as that in 1.234 could."""
    point, last, earlier = (codes.take(ends - back, mode="wrap") for back in (4, 5, 6))
    return np.asarray((point != ord(".")) | ((last == ord("0")) & (earlier < ord("0"))))


def _parse(text: bytes, ends: Integers, chosen: Mask) -> Floats | None:
    """Return the `chosen` cells as floats, of shape (rows, width), or None if one is no number."""
    if not chosen.all():
        in_chosen = np.repeat(chosen.ravel(), np.diff(ends, prepend=-1))
        text = np.frombuffer(text, np.uint8)[in_chosen].tobytes()
    if (table := arrow.read_delimited(text, [True], {}, null_values=[])) is None:
        return None
    values = np.full(chosen.shape, np.nan)
    values[chosen] = arrow.to_floats(table.column(0), np.float64)
    return np.asfortranarray(values)
