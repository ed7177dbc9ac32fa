"""Blocks of a file's rows. A piece is a small object that reads its rows when they are needed."""

import io
import itertools
import os
import pickle
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from arfflin.common.errors import ArfflinError, DataError
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.formats.arff.header import Header
from arfflin.formats.arff.reader import chunk_parts
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.source import Chunk, Source, count_lines, reading_errors

MIN_RANGE_BYTES, MAX_RANGE_BYTES = 1 << 15, 16 << 20


class Piece(Protocol):
    """A reference to one block of a file."""

    def read(self) -> Any:
        """Return the block: a Dataset, or text or cells that are still to be converted."""


@dataclass(frozen=True)
class Held:
    """A few rows that were read already, such as the first and last of a table."""

    rows: Any

    def read(self) -> Any:
        """Return the rows."""
        return self.rows


class Spool:
    """Parsed rows in a temporary file that has no name, and so cannot be left behind."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()

    def put(self, rows: Any) -> "Spooled":
        """Append `rows` to the file, and return the piece that reads them back."""
        try:
            with self._lock:
                start = self._file.seek(0, os.SEEK_END)
                pickle.dump(rows, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
                return Spooled(self, start, self._file.tell() - start)
        except OSError as error:
            cause = f"cannot keep the parsed rows in {tempfile.gettempdir()}: {error.strerror}"
            raise ArfflinError(f"{cause}; set TMPDIR to a folder with more room") from None

    def get(self, start: int, size: int) -> Any:
        """Return the rows that were stored in `size` bytes at the offset `start`."""
        with self._lock:
            self._file.seek(start)
            stored = self._file.read(size)
        return pickle.loads(stored)


@dataclass(frozen=True)
class Spooled:
    """A block of rows that is stored in a Spool."""

    spool: Spool
    start: int
    size: int

    def read(self) -> Any:
        """Return the rows from the spool."""
        return self.spool.get(self.start, self.size)


@dataclass(frozen=True)
class SharedFile:
    """A file that every worker must find, unchanged, under the same path."""

    path: Path
    name: str
    size: int
    encoding: str | None = None

    def open(self) -> io.BufferedReader:
        """Return the file opened for reading, or raise a DataError if it is absent or resized."""
        try:
            if self.path.stat().st_size == self.size:
                return self.path.open("rb")
            cause = "a worker finds a file of another size there; did it change?"
        except OSError as error:
            cause = f"a worker cannot read {self.path} ({error.strerror}); put it on shared storage"
        raise DataError(cause, self.name)

    def line_offset(self, line: int) -> int:
        """Return the byte offset of a line, counted from 1. It reads all earlier lines."""
        with self.open() as file:
            for _ in range(line - 1):
                file.readline()
            return file.tell()

    def ranges(self, start: int, end: int) -> list["LineRange"]:
        """Split the bytes from `start` to `end` into ranges of whole lines, and return those."""
        step = min(max((end - start) // 16, MIN_RANGE_BYTES), MAX_RANGE_BYTES)
        edges = [start]
        with self.open() as file:
            while edges[-1] < end:
                file.seek(edges[-1] + step)
                file.readline()
                edges.append(min(file.tell(), end))
        return [LineRange(self, *pair) for pair in itertools.pairwise(edges)]


@dataclass(frozen=True)
class LineRange:
    """The whole lines between two byte offsets of a shared file."""

    file: SharedFile
    start: int
    end: int
    first_line: int = 1

    def _bytes(self) -> bytes:
        with self.file.open() as file:
            file.seek(self.start)
            return file.read(self.end - self.start)

    def line_count(self) -> int:
        """Return the number of lines in the range."""
        return count_lines(self._bytes())

    def read(self) -> Chunk:
        """Return the lines as a chunk of UTF-8."""
        # Pieces cannot each guess an encoding: where the top of the file did not tell, it is UTF-8.
        data, name = self._bytes(), self.file.name
        encoding = None if data.isascii() else self.file.encoding or "utf-8"
        with reading_errors(name, encoding):
            return Chunk(Source(io.BytesIO(data), name, encoding).whole_text(), self.first_line)


@dataclass(frozen=True)
class ArffRange:
    """Some lines of an ARFF file's rows, with the header that is needed to parse them."""

    lines: Piece
    header: Header
    file: str
    keeps_exact: bool

    def read(self) -> Dataset:
        """Return the lines parsed as a Dataset."""
        reader = RowReader(self.header, self.file, self.keeps_exact)
        return concatenate(list(chunk_parts(self.lines.read(), reader)) or [reader.read("", 1)])
