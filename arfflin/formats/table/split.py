"""Delimited text to a grid of cells."""

import io
import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from arfflin.common.arrays import Integers
from arfflin.common.errors import DataError
from arfflin.formats.source import MAX_ATTRIBUTES, MAX_LINE_BYTES, Chunk, Source, count_lines
from arfflin.formats.table.cells import Grid, Strings, strings
from arfflin.formats.table.delimiter import DECLARATION, QUOTED_CELL, find_delimiter

END_LINES = 200
MAX_GRID_CELLS = 100_000_000


def delimited_chunks(source: Source, delimiter: str | None) -> tuple[str, Iterator[Chunk]]:
    """The delimiter, and the rows. A short file is one chunk. A long one starts and ends with a
    short chunk, since those are read cell by cell for titles and totals."""
    chunks = source.chunks()
    first = next(chunks, Chunk(b"\n", 1))
    delimiter = delimiter or find_delimiter(first.data, source.suffix)
    if declared := DECLARATION.match(first.data):
        first = first.cut(declared.end())[1]
    lines = _with_short_ends(Chunk(first.data or b"\n", first.first_line), chunks)
    return delimiter, whole_rows(lines, delimiter, source.name)


def _with_short_ends(chunk: Chunk, later: Iterator[Chunk]) -> Iterator[Chunk]:
    while count_lines(chunk.data) < 3 * END_LINES and (following := next(later, None)):
        chunk = Chunk(chunk.data + following.data, chunk.first_line)
    if count_lines(chunk.data) < 3 * END_LINES:
        yield chunk
        return
    head, chunk = chunk.cut(len(chunk.data) - len(chunk.data.split(b"\n", END_LINES)[-1]))
    yield head
    for following in later:
        if start_of_last_lines(following.data):
            yield chunk
            chunk = following
        else:
            chunk = Chunk(chunk.data + following.data, chunk.first_line)
    yield from chunk.cut(start_of_last_lines(chunk.data))


def start_of_last_lines(data: bytes) -> int:
    """Where the last lines start, not counting the empty rows that spreadsheets leave there."""
    end = data[-1000:] if data[-1000:].strip(b"\n\t ,;") else data
    position = len(data) - len(end) + len(end.rstrip(b"\n\t ,;"))
    for _ in range(END_LINES):
        position = max(data.rfind(b"\n", 0, position), 0)
    return position and position + 1


def whole_rows(chunks: Iterable[Chunk], delimiter: str, file: str) -> Iterator[Chunk]:
    """The same text, cut only between rows: a quoted cell may span lines."""
    waiting = None
    for chunk in chunks:
        if waiting:
            chunk = Chunk(waiting.data + chunk.data, waiting.first_line)
        chunk, waiting = split_at_open_quote(chunk, delimiter)
        if waiting and len(waiting.data) > MAX_LINE_BYTES:
            break
        if chunk.data:
            yield chunk
    if waiting:
        cause = 'a quote opens in this row and is never closed; close it, or double it as ""'
        raise DataError(cause, file, waiting.first_line)


def split_at_open_quote(chunk: Chunk, delimiter: str) -> tuple[Chunk, Chunk | None]:
    """The complete rows of `chunk`, and the rest, which starts with a row that is left open."""
    if b'"' not in chunk.data or _quotes_pair_up_in_lines(chunk.data):
        return chunk, None
    mark = re.escape(delimiter.encode())
    cell = rb' *+(?:"(?:[^"]++|"")*+"|(?!"))[^\n%b]*+' % mark
    rows = re.compile(rb"(?:%b(?:%b%b)*+\n)*+" % (cell, mark, cell)).match(chunk.data)
    assert rows is not None
    return (chunk, None) if rows.end() == len(chunk.data) else chunk.cut(rows.end())


def _quotes_pair_up_in_lines(data: bytes) -> bool:
    array = np.frombuffer(data, np.uint8)
    quotes, line_ends = (np.flatnonzero(array == ord(mark)) for mark in '"\n')
    return not (quotes.searchsorted(line_ends) % 2).any()


def split(chunk: Chunk, delimiter: str, file: str) -> Grid:
    """Every row of `chunk`, blank ones included."""
    data = chunk.data.replace(b"\0", "\ufffd".encode())
    array = np.frombuffer(data, np.uint8)
    line_ends = np.flatnonzero(array == ord("\n"))
    marks_before = np.searchsorted(np.flatnonzero(array == ord(delimiter)), line_ends)
    width = _widest_row(data, delimiter, marks_before)
    if width > MAX_ATTRIBUTES or width * len(line_ends) > MAX_GRID_CELLS:
        line = chunk.first_line + int(np.diff(marks_before, prepend=0).argmax())
        raise DataError(f"a row of {width:,} cells is past the limit; is this a table?", file, line)
    cells = _parsed(data, delimiter, width, file)

    breaks = marks = np.zeros(len(cells), dtype=int)
    if b'"' in data:
        breaks, marks = _counts_inside(cells, "\n"), _counts_inside(cells, delimiter)
    last_lines = np.cumsum(breaks + 1) - 1
    lengths = np.diff(marks_before[last_lines], prepend=0) - marks + 1
    stripped = strings(cells.ravel()).str.strip().to_numpy(dtype=object).reshape(cells.shape)
    if delimiter == " ":
        lengths = (stripped != "").sum(axis=1)
    lines = chunk.first_line + last_lines - breaks
    return Grid(stripped[:, : max(lengths.max(initial=0), 1)], lines, lengths)


def _widest_row(data: bytes, delimiter: str, marks_before: Integers) -> int:
    """An upper bound on the number of cells in a row."""
    if b'"' in data and not _quotes_pair_up_in_lines(data):
        joined = QUOTED_CELL.sub(lambda cell: cell[0].replace(b"\n", b""), data)
        widest = max(line.count(delimiter.encode()) for line in joined.split(b"\n"))
    else:
        widest = 0
    return 1 + max(widest, int(np.diff(marks_before, prepend=0).max(initial=0)))


def _parsed(data: bytes, delimiter: str, width: int, file: str) -> Strings:
    # The first line is a full row of cells, or pandas would guess the width from the data.
    padding = delimiter.join("x" * width).encode() + b"\n"
    try:
        frame = pd.read_csv(
            io.BytesIO(padding + data),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError:
        cause = 'its quotes do not pair up; double each " that stands inside a quoted cell'
        raise DataError(cause, file) from None
    return frame.to_numpy(dtype=object)[1:]


def _counts_inside(cells: Strings, character: str) -> Integers:
    counts = strings(cells.ravel()).str.count(re.escape(character)).to_numpy(dtype=int)
    return counts.reshape(cells.shape).sum(axis=1)
