"""A dataset's rows as lines of text, a block at a time, for the writers of text formats."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from arfflin.common.parallel import thread_map
from arfflin.data.dataset import BLOCK_CELLS, Dataset
from arfflin.formats import cell_text
from arfflin.formats.exact import with_exact_texts

CELLS_AT_ONCE = 100_000
"""The text of so many cells stays in the processor's cache while it is put together."""
ROWS_AT_ONCE = 5_000
"""With fewer rows, the calls for each column would take longer than its cells."""
FEWEST_ROWS = 256


def line_pieces(
    data: Dataset, spell: Callable[[Dataset], Any], is_sparse: bool = False
) -> Iterator[bytes]:
    """Return the bytes of all rows in pieces.

    `spell` turns a block into an Arrow array of lines, which leave out zeros if `is_sparse`.
    """
    step = _rows_at_once(data, is_sparse)
    blocks = (data.take(slice(start, start + step)) for start in range(0, len(data), step))
    return thread_map(lambda block: cell_text.as_bytes(spell(block)), blocks)


def count_pieces(data: Dataset, is_sparse: bool) -> int:
    """Return how many pieces `line_pieces` yields."""
    return -(-len(data) // _rows_at_once(data, is_sparse))


def _rows_at_once(data: Dataset, is_sparse: bool) -> int:
    width = len(data.attributes)
    if data.is_sparse:  # Slicing rows out of sparse data goes through all of it.
        written = data.values.nnz // max(len(data), 1) + 1 if is_sparse else width
        return max(BLOCK_CELLS // int(written), FEWEST_ROWS)
    return max(CELLS_AT_ONCE // width, min(ROWS_AT_ONCE, BLOCK_CELLS // width), FEWEST_ROWS)


def dense_lines(
    data: Dataset, spellers: Sequence[cell_text.Speller], separator: str, missing: str
) -> Any:
    """Return an Arrow array with each row's cells: the exact ones, or else their spellers'."""

    def is_plain(index: int) -> bool:
        return spellers[index] is cell_text.numbers and data.names[index] not in data.origin.exact

    columns = []
    for are_plain, group in itertools.groupby(range(len(spellers)), is_plain):
        indices = list(group)
        if are_plain:
            values = data.values[:, indices[0] : indices[-1] + 1]
            dense = values.toarray() if data.is_sparse else values
            columns.append(cell_text.number_rows(dense, separator, missing))
        else:
            columns += [with_exact_texts(data, i, spellers[i](data.column(i))) for i in indices]
    return cell_text.joined(columns, separator, missing)
