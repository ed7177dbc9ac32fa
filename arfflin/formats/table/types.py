"""From a table's surveyed blocks to its Dataset, without holding the numbers twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.parallel import thread_map
from arfflin.data.dataset import BLOCK_CELLS, Dataset
from arfflin.data.origin import Origin, concatenate_origins
from arfflin.formats.packed import concatenated
from arfflin.formats.source import Source
from arfflin.formats.table.cells import Block, Parsed, Texts
from arfflin.formats.table.column import ColumnType


def gather(blocks: Iterable[Block], source: Source) -> tuple[list[Block], Floats | None]:
    """Return `blocks`, and the array of shape (rows, columns) that holds their parsed cells.

    The cells are moved as they arrive, so that the parser's memory is reused for the next block.
    There is no array for a small table, or for one with more rows than were expected.
    """
    gathered: list[Block] = []
    store, rows = None, slice(0, 0)
    for block in blocks:
        width, rows = len(block.columns), slice(rows.stop, rows.stop + len(block))
        if not gathered:
            expected = min(source.expected_lines, source.size // max(width, 1))
            is_worthwhile = expected * width > BLOCK_CELLS and expected > 4 * len(block)
            store = np.empty((expected, width), order="F") if is_worthwhile else None
        if store is not None and rows.stop > len(store):
            store = None
        gathered.append(block if store is None else _moved(block, store[rows]))
    return gathered, None if store is None else store[: rows.stop]


def _moved(block: Block, store: Floats) -> Block:
    columns = list(block.columns)
    for index, column in enumerate(columns):
        if isinstance(column, Parsed):
            store[:, index] = column.values
            columns[index] = replace(column, values=store[:, index])
    return Block(columns, block.lines)


@dataclass(frozen=True)
class Types:
    """What turns any blocks of a table into rows of its Dataset."""

    by_index: dict[int, ColumnType]
    relation: str
    file: str
    row_names: tuple[str, ...]
    lossy: tuple[int, ...]
    """The numeric columns whose texts are to be kept, as a float would not give them back."""

    def dataset(self, blocks: list[Block], store: Floats | None = None) -> Dataset:
        """Return the rows of `blocks`, in the `store` from `gather` if there is one.

        The list is consumed, to free its memory.
        """
        attributes = tuple(kind.attribute for kind in self.by_index.values())
        sizes = list(map(len, blocks))
        ends = np.cumsum(sizes).tolist()
        values = self._values(ends[-1], store)
        origins = [Origin(self._exact(b), self.row_names, declares_labels=False) for b in blocks]

        def fill(number: int) -> tuple[Floats, list[Sequence[str] | None]]:
            block, blocks[number] = blocks[number], Block([], np.zeros(0, dtype=int))
            part = values[ends[number] - len(block) : ends[number]]
            pairs = zip(part.T, self.by_index.items(), strict=True)
            return part, [kind.read(block.columns[index], into) for into, (index, kind) in pairs]

        pooled = [index for index, attribute in enumerate(attributes) if attribute.is_pooled]
        pieces: dict[int, list[Sequence[str]]] = {index: [] for index in pooled}
        each = thread_map if values.size > BLOCK_CELLS else map
        for part, texts in each(fill, range(len(blocks))):
            for index, earlier in pieces.items():
                part[:, index] += sum(map(len, earlier))
                earlier.append(texts[index] or ())
        pools = {attributes[index].name: concatenated(pieces[index]) for index in pooled}
        weights, last = np.ones(len(values)), len(attributes) - 1
        origin = concatenate_origins(origins, sizes)
        return Dataset(self.relation, attributes, values, weights, last, pools, self.file, origin)

    def _values(self, rows: int, store: Floats | None) -> Floats:
        """Return room for the cells. Within `store`, columns can only move to the left."""
        indices = list(self.by_index)
        if store is not None and indices == sorted(indices) and 2 * len(indices) > store.shape[1]:
            return store[:, : len(indices)]
        return np.empty((rows, len(indices)), order="F")

    def _exact(self, block: Block) -> dict[str, Any]:
        from arfflin.formats.exact import fragile_cells

        found = {
            self.by_index[index].attribute.name: fragile_cells(column.distinct, column.codes)
            for index in self.lossy
            if isinstance(column := block.columns[index], Texts)
        }
        return {name: cells for name, cells in found.items() if cells is not None}
