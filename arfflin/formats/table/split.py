"""Delimited text to rows of cells. What Python's csv module reads is what a cell is."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from arfflin.common.errors import DataError
from arfflin.formats.source import MAX_ATTRIBUTES, MAX_LINE_BYTES, Chunk, Source
from arfflin.formats.table.cells import Grid
from arfflin.formats.table.delimiter import (
    DECLARATION,
    find_delimiter,
    find_quote,
    has_quoted_lines,
    unquote_lines,
)

END_LINES = 200
SHORT_BYTES = 500_000
"""Up to this size, reading cell by cell takes less time than importing Arrow."""


@dataclass(frozen=True)
class Syntax:
    """The characters that separate and quote cells. A space stands for any run of white space."""

    delimiter: str = ","
    quote: str = '"'
    has_quoted_lines: bool = False

    def unquoted(self, chunk: Chunk) -> Chunk:
        """Return `chunk` without any quotes that the file has around whole rows."""
        if not self.has_quoted_lines:
            return chunk
        return Chunk(unquote_lines(chunk.data), chunk.first_line)

    def split(self, chunk: Chunk, file: str) -> Grid:
        """Return every row of `chunk`, blank ones included."""
        text = self.unquoted(chunk).data.decode().replace("\0", "\ufffd")
        if self.delimiter == " ":
            text = "\n".join(map(str.strip, text.replace("\t", " ").split("\n")))
        rows = self._rows(text)
        spans = np.ones(len(rows), dtype=int)
        if len(rows) != chunk.lines:
            spans += ["".join(row).count("\n") for row in rows]
        grid = Grid(rows, chunk.first_line + np.cumsum(spans) - spans)
        if (width := max(map(len, rows), default=0)) > MAX_ATTRIBUTES:
            line = int(grid.lines[list(map(len, rows)).index(width)])
            raise DataError(
                f"a row of {width:,} cells is past the limit; is this a table?", file, line
            )
        return grid

    def _rows(self, text: str) -> list[list[str]]:
        if self.quote not in text and " " not in text:  # Then the csv module would only split.
            lines = text.removesuffix("\n").split("\n") if text else []
            return [line.split(self.delimiter) if line else [] for line in lines]
        csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
        file = io.StringIO(text, newline="\n")
        return list(
            csv.reader(file, delimiter=self.delimiter, quotechar=self.quote, skipinitialspace=True)
        )


def delimited_chunks(
    source: Source, delimiter: str | None, at_once: bool
) -> tuple[Syntax, Iterator[Chunk]]:
    """Return the file's syntax, and its text in chunks of whole rows.

    A short file is one chunk, as is any that is read `at_once`. A long one starts and ends with a
    short chunk, since those are read cell by cell for titles and totals.
    """
    chunks = source.chunks()
    first = next(chunks, Chunk(b"\n", 1))
    is_quoted = has_quoted_lines(first.data, source.suffix)
    head = unquote_lines(first.data) if is_quoted else first.data
    delimiter = delimiter or find_delimiter(head, source.suffix)
    syntax = Syntax(delimiter, find_quote(head, delimiter), is_quoted)
    if declared := DECLARATION.match(first.data):
        first = first.cut(declared.end())[1]
    lines = _with_short_ends(Chunk(first.data or b"\n", first.first_line), chunks, at_once)
    return syntax, whole_rows(lines, delimiter, source.name) if syntax.quote == '"' else lines


def _with_short_ends(chunk: Chunk, later: Iterator[Chunk], at_once: bool) -> Iterator[Chunk]:
    parts, lines = [chunk.data], chunk.lines
    while at_once or lines < 3 * END_LINES or sum(map(len, parts)) < SHORT_BYTES:
        if (following := next(later, None)) is None:
            yield Chunk(b"".join(parts), chunk.first_line)
            return
        parts.append(following.data)
        lines += following.lines
    chunk = Chunk(b"".join(parts), chunk.first_line)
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
    """Return where the last lines start, not counting the empty rows that spreadsheets leave."""
    end = data[-1000:] if data[-1000:].strip(b"\n\t ,;") else data
    position = len(data) - len(end) + len(end.rstrip(b"\n\t ,;"))
    for _ in range(END_LINES):
        position = max(data.rfind(b"\n", 0, position), 0)
    return position and position + 1


def whole_rows(chunks: Iterable[Chunk], delimiter: str, file: str) -> Iterator[Chunk]:
    """Yield the same text, cut only between rows: a quoted cell may span lines."""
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
    """Return the complete rows of `chunk`, and any rest, which starts with a row left open."""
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
