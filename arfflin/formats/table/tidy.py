"""Removes the bytes that `split` passes over and Arrow would not: padding, and comment lines.

Every line keeps its line feed, so that the rows keep their line numbers.
"""

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Integers, Mask
from arfflin.formats.source import Chunk
from arfflin.formats.table.body import Body
from arfflin.formats.table.heading import is_comment
from arfflin.formats.table.split import Syntax

Bytes = NDArray[np.uint8]
_SPACE, _LINE_FEED = b" \n"


def tidied(chunk: Chunk, syntax: Syntax, body: Body) -> Chunk | None:
    """Return a chunk with the same rows of data, or None if there is nothing safe to remove."""
    data = chunk.data.replace(b"\t", b" ") if syntax.delimiter == " " else chunk.data
    # A line feed in front lets the first line be treated as all others are.
    array = np.frombuffer(b"\n" + data, np.uint8)
    quotes = np.flatnonzero(array == ord(syntax.quote))
    if syntax.delimiter == " ":
        unwanted = None if len(quotes) else _alignment(array)
    else:
        unwanted = _padding_of_quotes(array, quotes, syntax.delimiter)
    if unwanted is None:
        return None
    ends = np.flatnonzero(array == _LINE_FEED)
    is_outside = quotes.searchsorted(ends) % 2 == 0
    is_marked = np.isin(array[ends[:-1] + 1], list(b"#%")) & is_outside[:-1] & is_outside[1:]
    for start, end in zip(ends[:-1][is_marked], ends[1:][is_marked], strict=True):
        (row,) = syntax.split(Chunk(data[start:end], chunk.first_line), body.file).rows
        if not is_comment(row, body.heading.width):
            break  # These are cells such as #1001, and there may be one in every line.
        unwanted[start + 1 : end] = True
    kept = array[~unwanted][1:].tobytes()
    return None if kept == chunk.data else Chunk(kept, chunk.first_line)


def _alignment(array: Bytes) -> Mask:
    """Mark all spaces but one between two cells, and all at either end of a line."""
    is_space = array == _SPACE
    edges = np.flatnonzero(is_space[1:] != is_space[:-1])
    before, last = edges[::2], edges[1::2]
    is_space[last[(array[before] != _LINE_FEED) & (array[last + 1] != _LINE_FEED)]] = False
    return is_space


def _padding_of_quotes(array: Bytes, quotes: Integers, delimiter: str) -> Mask | None:
    """Mark the spaces before each opening quote, or return None if a quote is inside a bare cell.

    Without such a quote, every other quote opens a cell or is the second of a doubled pair.
    """
    unwanted = np.zeros(len(array), dtype=bool)
    before = quotes[::2] - 1
    before = before[array[before] != array[before + 1]]
    while len(before):
        if not np.isin(array[before], [_SPACE, _LINE_FEED, ord(delimiter)]).all():
            return None
        before = before[array[before] == _SPACE]
        unwanted[before] = True
        before -= 1
    return unwanted
