"""Cutting a CSV file into pieces. Its types are known only when all of them have been seen."""

from dataclasses import dataclass
from functools import partial

from arfflin.common.errors import DataError, capture_notes, note, quote
from arfflin.common.progress import progress
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.formats.source import Source
from arfflin.formats.streaming.cutting import numbered, shared_file
from arfflin.formats.streaming.executors import Executor
from arfflin.formats.streaming.pieces import Held, LineRange, Piece, SharedFile, Spool
from arfflin.formats.table import split
from arfflin.formats.table.body import Body
from arfflin.formats.table.cells import Block
from arfflin.formats.table.reader import TableReader, Types
from arfflin.formats.table.tally import Survey

MAX_TEXTS = 1_000_000
TAIL_BYTES = 4 << 20


@dataclass(frozen=True)
class _Typed:
    blocks: Piece
    types: Types

    def read(self) -> Dataset:
        with capture_notes():  # The survey gave the notes.
            return concatenate(list(map(self.types.dataset, self.blocks.read())))


@dataclass(frozen=True)
class _Lines:
    lines: LineRange
    body: Body

    def read(self) -> list[Block]:
        chunk, waiting = split.split_at_open_quote(self.lines.read(), self.body.delimiter)
        if waiting:
            cause = (
                "a quoted cell runs past its line, so the file cannot be cut; convert it to Parquet"
            )
            raise DataError(cause, self.body.file, waiting.first_line)
        return self.body.blocks(chunk)


def spooled_table(source: Source, reader: TableReader) -> list[Piece]:
    spool, pieces = Spool(), []
    for block in progress(reader.text_blocks(source), "reading", source.expected_chunks):
        pieces.append(spool.put([block]))
        _require_few_texts(reader)
    types = reader.types()
    return [_Typed(piece, types) for piece in pieces]


def shared_table(source: Source, reader: TableReader, executor: Executor) -> list[Piece]:
    """The first and last lines are read here, for titles and totals; workers read the rest."""
    delimiter, chunks = split.delimited_chunks(source, reader.options.separator)
    rows, following = (
        reader.start(split.split(next(chunks), delimiter, source.name), delimiter),
        next(chunks, None),
    )
    file, pieces = shared_file(source), list[Piece]()
    if following is not None:
        pieces.append(Held([reader.first_block(rows)]))
        start = file.line_offset(following.first_line)
        end = _start_of_tail(file, start)
        *middle, tail = numbered(
            [*file.ranges(start, end), LineRange(file, end, file.size)],
            following.first_line,
            executor,
        )
        pieces += (unread := [_Lines(lines, reader.body) for lines in middle])
        for survey, notes in executor.run(
            [partial(_surveyed, piece, reader.survey.texts) for piece in unread], "surveying"
        ):
            reader.survey.extend(survey)
            for message in notes:
                note(message)
            _require_few_texts(reader)
        rows = reader.body.rows(split.split(tail.read(), delimiter, source.name))
    pieces.append(Held(list(reader.last_blocks(rows))))
    types = reader.types()
    return [_Typed(piece, types) for piece in pieces]


def _start_of_tail(file: SharedFile, earliest: int) -> int:
    start = max(earliest, file.size - TAIL_BYTES)
    with file.open() as opened:
        opened.seek(start)
        start += len(opened.readline()) if start > earliest else 0
        return start + split.start_of_last_lines(opened.read())


def _surveyed(piece: _Lines, texts: frozenset[int]) -> tuple[Survey, list[str]]:
    survey = Survey(texts=texts)
    with capture_notes() as notes:
        for block in piece.read():
            survey.add(block)
    return survey, notes


def _require_few_texts(reader: TableReader) -> None:
    """The survey keeps each distinct text that is no plain number, and must not outgrow memory."""
    if reader.survey.held_texts < 3 * MAX_TEXTS:
        return
    for name, tally in zip(reader.body.heading.names, reader.survey.tallies(), strict=True):
        if len(tally.texts) > MAX_TEXTS:
            raise DataError(
                f"it has over {MAX_TEXTS:,} distinct cells that are not plain numbers, too many to "
                f"stream from CSV; give --ignore {quote(name)}, or use ARFF or Parquet",
                reader.file,
                attribute=name,
            )
