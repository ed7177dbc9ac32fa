"""Cutting a CSV file into pieces. Its types are known only when all of them have been seen."""

from dataclasses import dataclass
from functools import partial

from arfflin.common.errors import DataError, capture_notes, note, quote
from arfflin.data.dataset import Dataset
from arfflin.formats.source import Source
from arfflin.formats.streaming.cutting import numbered, shared_file
from arfflin.formats.streaming.executors import Executor
from arfflin.formats.streaming.pieces import Held, LineRange, Piece, SharedFile, Spool
from arfflin.formats.table import split
from arfflin.formats.table.bulk import Bulk
from arfflin.formats.table.cells import Block
from arfflin.formats.table.reader import TableReader
from arfflin.formats.table.tally import Survey
from arfflin.formats.table.types import Types

MAX_TEXTS = 1_000_000
TAIL_BYTES = 4 << 20


@dataclass(frozen=True)
class _Typed:
    block: Piece
    types: Types

    def read(self) -> Dataset:
        with capture_notes():  # The survey gave the notes.
            return self.types.dataset([self.block.read()])


@dataclass(frozen=True)
class _Lines:
    lines: LineRange
    bulk: Bulk

    def read(self) -> Block:
        chunk, waiting = split.split_at_open_quote(self.lines.read(), self.bulk.syntax.delimiter)
        if waiting:
            cause = "a quoted cell runs past its line, so the file cannot be cut"
            raise DataError(
                f"{cause}; convert it to Parquet", self.bulk.body.file, waiting.first_line
            )
        return self.bulk.block(chunk)


def table_pieces(source: Source, reader: TableReader, executor: Executor | None) -> list[Piece]:
    """Survey a delimited file, here or on the workers of `executor`, and return its pieces."""
    types, pieces = reader.read(
        lambda: _shared(source, reader, executor) if executor else _spooled(source, reader)
    )
    return [_Typed(piece, types) for piece in pieces]


def _spooled(source: Source, reader: TableReader) -> list[Piece]:
    spool, pieces = Spool(), list[Piece]()
    for block in source.with_progress(reader.text_blocks(source)):
        pieces.append(spool.put(block))
        _require_few_texts(reader)
    return pieces


def _shared(source: Source, reader: TableReader, executor: Executor) -> list[Piece]:
    """The first and last lines are read here, for titles and totals; workers read the rest."""
    syntax, chunks = reader.chunks(source)
    rows = reader.start(syntax.split(next(chunks), source.name), syntax.delimiter)
    following, file, pieces = next(chunks, None), shared_file(source), list[Piece]()
    if following is not None:
        first, bulk = reader.first_block(rows, syntax)
        start = file.line_offset(following.first_line)
        end = _start_of_tail(file, start)
        ranges = [*file.ranges(start, end), LineRange(file, end, file.size)]
        *middle, tail = numbered(ranges, following.first_line, executor)
        unread = [_Lines(lines, bulk) for lines in middle]
        pieces += [Held(first), *unread]
        tasks = [partial(_surveyed, piece, reader.untyped) for piece in unread]
        for survey, notes in executor.run(tasks, "surveying"):
            reader.survey.add(survey)
            for message in notes:
                note(message)
            _require_few_texts(reader)
        rows = reader.body.data_rows(syntax.split(tail.read(), source.name))
    return [*pieces, Held(reader.last_block(rows))]


def _start_of_tail(file: SharedFile, earliest: int) -> int:
    start = max(earliest, file.size - TAIL_BYTES)
    with file.open() as opened:
        opened.seek(start)
        start += len(opened.readline()) if start > earliest else 0
        return start + split.start_of_last_lines(opened.read())


def _surveyed(piece: _Lines, untyped: frozenset[int]) -> tuple[Survey, list[str]]:
    with capture_notes() as notes:
        return Survey.of(piece.read(), untyped), notes


def _require_few_texts(reader: TableReader) -> None:
    """The survey keeps each distinct text that is no plain number, and must not outgrow memory."""
    for name, tally in zip(reader.body.heading.names, reader.survey.tallies, strict=True):
        if len(tally.index) > MAX_TEXTS:
            raise DataError(
                f"it has over {MAX_TEXTS:,} distinct cells that are not plain numbers, too many to "
                f"stream from CSV; give --ignore {quote(name)}, or use ARFF or Parquet",
                reader.file,
                attribute=name,
            )
