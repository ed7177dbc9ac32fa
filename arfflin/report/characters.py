"""Long lists as tables of bytes, which numpy formats and joins a whole column at a time."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.text import format_number, scaled_integers

Characters = NDArray[np.uint8]
"""A column of cells in UTF-8, of shape (bytes, rows), with `_GAP` where a cell has no byte."""
Cells = Characters | list[str]
"""A column in either form. Texts that may be long are a list, since a table would pad them all."""

LONGEST_IN_TABLE = 40
_GAP, _SLOT = 0xFF, 0xFE  # UTF-8 has no use for these bytes.
_SPACE, _ZERO = ord(" "), ord("0")


def numbers(values: Floats, decimals: int, width: int = 0) -> Characters:
    """Return `values`, of shape (rows,), as `format_number` writes them, with ? for NaN."""
    scaled, is_sure = scaled_integers(values, decimals)
    cells = _fixed_point(scaled, np.signbit(values), decimals, width)
    if is_sure.all():
        return cells
    # By their bits, because 0 and -0 are equal but are written differently.
    distinct, codes = np.unique(values[~is_sure].view(np.int64), return_inverse=True)
    texts = [
        format_number(value, decimals, width) if value == value else "?".rjust(width)
        for value in distinct.view(float).tolist()
    ]
    return replaced(cells, ~is_sure, table(texts)[:, codes])


def _fixed_point(scaled: Integers, is_negative: Mask, decimals: int, width: int) -> Characters:
    """Write `scaled` over 10**`decimals` without trailing zeros, and line up the decimal points."""
    whole_width = width - decimals - 1 if decimals else width
    largest = int(scaled.max(initial=0))
    places = max(len(str(largest)), decimals + 1)
    digits = np.empty((places, len(scaled)), np.uint8)
    rest = scaled.astype(np.min_scalar_type(largest))
    for row in digits[::-1]:
        higher = rest // 10
        row[:], rest = rest - 10 * higher, higher
    whole, fraction = digits[: places - decimals], digits[places - decimals :]
    in_whole, in_fraction = _from_first(whole > 0), _from_first(fraction[::-1] > 0)[::-1]
    in_whole[-1] = True
    length = in_whole.sum(axis=0, dtype=np.int16) + is_negative
    trailing = _either(length <= whole_width, _SPACE, _GAP)
    sign = _either(is_negative, ord("-"), _GAP)
    spaces = _either(np.arange(whole_width, 1, -1, dtype=np.int16)[:, None] > length, _SPACE, _GAP)
    point = _either(in_fraction[:1], ord("."), trailing)
    shown = _either(in_whole, whole + _ZERO, _GAP), _either(in_fraction, fraction + _ZERO, trailing)
    return np.vstack([spaces, sign, shown[0], point, shown[1]])


def _from_first(mask: Mask) -> Mask:
    """Make each column of `mask` true from its first true cell on. `accumulate` is far slower."""
    for earlier, later in itertools.pairwise(mask):
        later |= earlier
    return mask


def _either(mask: Mask, chosen: Characters | int, other: Characters | int) -> Characters:
    """Return `np.where` of bytes, by arithmetic, which has no branches to mispredict."""
    difference = np.subtract(chosen, other, dtype=np.uint8)
    return np.add(mask.view(np.uint8) * difference, other, dtype=np.uint8)


def table(texts: Sequence[str]) -> Characters:
    """Return `texts` as a column with a row for each."""
    encoded = [text.encode(errors="surrogatepass") for text in texts]
    longest = max(map(len, encoded), default=0)
    padded = b"".join(text.ljust(longest, bytes([_GAP])) for text in encoded)
    return np.frombuffer(padded, np.uint8).reshape(len(texts), longest).T


def choices(texts: Sequence[str], codes: Integers) -> Cells:
    """Return the column of `texts[code]` for each of `codes`, of shape (rows,)."""
    if max(map(len, texts)) > LONGEST_IN_TABLE:
        return [texts[code] for code in codes.tolist()]
    return table(texts).take(codes, axis=1)


def replaced(cells: Characters, rows: Mask, others: Characters) -> Characters:
    """Return `cells` with `others` in some `rows`: one cell for each of them, or one for all."""
    result = np.full((max(len(cells), len(others)), len(rows)), _GAP, np.uint8)
    result[: len(cells)] = cells
    indices = np.flatnonzero(rows)
    result[len(others) :, indices] = _GAP
    result[: len(others), indices] = others
    return result


def stacked(columns: Sequence[Characters | str], rows: int) -> Characters:
    """Return one column of the cells of `columns` in a row. A text stands in every row."""
    tables = [table([column]) if isinstance(column, str) else column for column in columns]
    return np.vstack([np.broadcast_to(each, (len(each), rows)) for each in tables])


def joined(columns: Sequence[Cells | str], rows: int) -> str:
    """Return the cells of `columns` as one text, row after row."""
    slot = np.full((1, 1), _SLOT, np.uint8)
    cells = stacked([slot if isinstance(column, list) else column for column in columns], rows)
    text = cells.T.tobytes().translate(None, bytes([_GAP]))
    if lists := [column for column in columns if isinstance(column, list)]:
        pieces = [b""] * (2 * rows * len(lists) + 1)
        pieces[::2] = text.split(bytes([_SLOT]))
        for index, texts in enumerate(lists):
            encoded = [cell.encode(errors="surrogatepass") for cell in texts]
            pieces[2 * index + 1 :: 2 * len(lists)] = encoded
        text = b"".join(pieces)
    return text.decode(errors="surrogatepass")
