"""Reading an ARFF file in blocks of rows."""

import itertools
from collections.abc import Iterator

from arfflin.common.parallel import thread_map
from arfflin.data.dataset import Dataset
from arfflin.formats.arff.bulk import read_bulk
from arfflin.formats.arff.header import HeaderReader
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.source import Chunk, Source

BULK_BYTES = 400_000
"""Below this size the tokenizer finishes before Arrow could be imported."""
MANY_ATTRIBUTES = 2000
BULK_BYTES_PER_ATTRIBUTE = 1000
"""With few rows of very many attributes, Arrow's cost for each column outweighs its speed."""
TOKENIZER_BYTES = 1 << 20
"""Tokens take many times the room of their text, so the tokenizer gets small pieces."""


def arff_parts(source: Source, keeps_exact: bool = False) -> Iterator[Dataset]:
    """Yield the file's rows in order, in at least one block. The first block may be empty."""
    chunks = source.chunks()
    header_reader = HeaderReader(chunks, source.name, source.stem)
    reader = RowReader(header_reader.read(), source.name, keeps_exact)
    all_chunks = itertools.chain([header_reader.rest], chunks)
    parsed = thread_map(lambda chunk: list(chunk_parts(chunk, reader)), all_chunks)
    for parts in source.with_progress(parsed):
        yield from parts


def chunk_parts(chunk: Chunk, reader: RowReader) -> Iterator[Dataset]:
    """Yield the rows of `chunk` in blocks, through Arrow where it can and the tokenizer if not."""
    if (whole := _try_bulk(chunk, reader)) is not None:
        yield whole
        return
    for piece in chunk.pieces(TOKENIZER_BYTES):
        part = _try_bulk(piece, reader) if len(piece.data) < len(chunk.data) else None
        yield reader.read(piece.data.decode(), piece.first_line) if part is None else part


def _try_bulk(chunk: Chunk, reader: RowReader) -> Dataset | None:
    width = len(reader.attributes)
    is_wide = width > MANY_ATTRIBUTES and len(chunk.data) < BULK_BYTES_PER_ATTRIBUTE * width
    return read_bulk(chunk.data, reader, is_wide) if len(chunk.data) >= BULK_BYTES else None
