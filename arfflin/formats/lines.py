"""A dataset's rows as lines of text, a block at a time, for the writers of text formats."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from arfflin.common.parallel import thread_map
from arfflin.common.progress import progress
from arfflin.data.dataset import BLOCK_CELLS, Dataset
from arfflin.formats import spelling
from arfflin.formats.exact import with_exact_texts

CELLS_AT_ONCE = 100_000
"""The text of so many cells stays in the processor's cache while it is put together."""
ROWS_AT_ONCE = 5_000
"""With fewer rows, the calls for each column would take longer than its cells."""


def line_pieces(
    data: Dataset, spell: Callable[[Dataset], Any], is_sparse: bool = False
) -> Iterator[bytes]:
    """Yield the bytes of all rows, where `spell` turns a block into an Arrow array of lines.

    `is_sparse` tells that the lines leave out zeros.
    """
    size = len(data) * len(data.attributes)
    cells = min(max(CELLS_AT_ONCE, ROWS_AT_ONCE * len(data.attributes)), BLOCK_CELLS)
    if data.is_sparse:  # Slicing rows out of sparse data goes through all of it.
        cells = BLOCK_CELLS
    if is_sparse and data.is_sparse:
        cells *= max(1, size // max(data.values.nnz, len(data), 1))
    blocks = (block for _, block in data.blocks(cells) if len(block))
    pieces = thread_map(lambda block: spelling.as_bytes(spell(block)), blocks)
    total = -(-len(data) // len(next(data.blocks(cells))[1])) if size > cells else 1
    yield from progress(pieces, "writing", total) if total > 1 else pieces


def dense_lines(
    data: Dataset, spellers: Sequence[spelling.Speller], separator: str, missing: str
) -> Any:
    """Return an Arrow array with each row's cells: the exact ones, or else their spellers'."""

    def is_plain(index: int) -> bool:
        return spellers[index] is spelling.numbers and data.names[index] not in data.origin.exact

    columns = []
    for are_plain, group in itertools.groupby(range(len(spellers)), is_plain):
        indices = list(group)
        if are_plain:
            values = data.values[:, indices[0] : indices[-1] + 1]
            dense = values.toarray() if data.is_sparse else values
            columns.append(spelling.number_rows(dense, separator, missing))
        else:
            columns += [with_exact_texts(data, i, spellers[i](data.column(i))) for i in indices]
    return spelling.joined(columns, separator, missing)
