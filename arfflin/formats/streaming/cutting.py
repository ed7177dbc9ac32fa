"""Cutting an ARFF or Parquet file into pieces."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from arfflin.common.errors import DataError
from arfflin.common.paths import PathLike
from arfflin.data.dataset import Dataset
from arfflin.formats.arff.header import HeaderReader
from arfflin.formats.arff.reader import arff_parts
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.options import ReadOptions
from arfflin.formats.source import Source
from arfflin.formats.streaming.executors import Executor
from arfflin.formats.streaming.pieces import (
    ArffRange,
    Held,
    LineRange,
    Piece,
    SharedFile,
    Spool,
)

EarlyCheck = Callable[[Dataset], None]
"""A function that gets the attributes once they are known, to refuse them before rows are read."""


def shared_file(source: Source) -> SharedFile:
    """Return `source` as a file that workers can seek in, or raise a DataError if it is not one."""
    path = Path(source.name).resolve()
    is_cuttable = b"\n" in source.head and b"\0" not in source.head
    if (
        source.is_compressed
        or not path.is_file()
        or not (is_cuttable or source.head[:4] == b"PAR1")
    ):
        cause = "only a plain file can be read in pieces, not a pipe, gzip, UTF-16 or old Mac text"
        raise DataError(f"{cause}; `arfflin convert` it first", source.name)
    return SharedFile(path, source.name, path.stat().st_size, source.encoding)


def numbered(ranges: list[LineRange], first_line: int, executor: Executor) -> list[LineRange]:
    """Return consecutive `ranges` with their first line numbers, counted from `first_line`."""
    counts = list(executor.run([lines.line_count for lines in ranges], "counting"))
    firsts = (first_line + np.cumsum([0, *counts])).tolist()
    return [replace(lines, first_line=first) for lines, first in zip(ranges, firsts, strict=False)]


def spooled_arff(source: Source, check: EarlyCheck, keeps_exact: bool) -> list[Piece]:
    """Parse an ARFF file once into a temporary file, and return a piece for each block."""
    spool, pieces = Spool(), list[Piece]()
    for part in arff_parts(source, keeps_exact):
        if not pieces:
            check(part)
        pieces.append(spool.put(part))
    return pieces


def shared_arff(
    source: Source, executor: Executor, check: EarlyCheck, keeps_exact: bool
) -> list[Piece]:
    """Return an ARFF file as ranges of lines, which workers parse for themselves."""
    reader = HeaderReader(source.chunks(), source.name, source.stem)
    header, rest, file = reader.read(), reader.rest, shared_file(source)
    check(RowReader(header, source.name).read("", 1))
    data_line = rest.cut(rest.data.index(b"\n") + 1)[0]  # A row may share the line with @data.
    ranges = file.ranges(file.line_offset(rest.first_line + 1), file.size)
    parts: list[Piece] = [Held(data_line), *numbered(ranges, rest.first_line + 1, executor)]
    return [ArffRange(lines, header, source.name, keeps_exact) for lines in parts]


def row_groups(source: Source, options: ReadOptions) -> list[Piece]:
    """Return a piece for each row group of a Parquet file, and at least one."""
    from arfflin.formats.parquet.layout import Part, find_layout
    from arfflin.formats.streaming.row_groups import pieces_of

    file = shared_file(source)
    parts = [Part(source.name, file.size, file.open)]
    return pieces_of(parts, find_layout(parts, source.name, source.stem, options), options)


def folder_row_groups(path: PathLike, options: ReadOptions) -> list[Piece]:
    """Return a piece for each row group in a folder of Parquet parts, and at least one."""
    from arfflin.formats.parquet.files import open_folder
    from arfflin.formats.streaming.row_groups import pieces_of

    return pieces_of(*open_folder(path, options), options)
