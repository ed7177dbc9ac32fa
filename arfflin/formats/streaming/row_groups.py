"""The row groups of a Parquet table, as pieces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arfflin.common.errors import capture_notes
from arfflin.data.dataset import Dataset
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet.files import read_parts
from arfflin.formats.parquet.layout import ParquetLayout, Part, open_part
from arfflin.formats.streaming.pieces import Piece, SharedFile


@dataclass(frozen=True)
class RowGroup:
    """One row group of a shared Parquet file. A file without any has the index None."""

    part: Part
    layout: ParquetLayout
    index: int | None
    options: ReadOptions

    def read(self) -> Dataset:
        """Return the row group as a Dataset."""
        with capture_notes():
            return read_parts([self.part], self.layout, self.options, self.index)


def pieces_of(parts: Sequence[Part], layout: ParquetLayout, options: ReadOptions) -> list[Piece]:
    """Return a piece for each row group of `parts`, and at least one."""
    pieces = list[Piece]()
    for part in parts:
        file = SharedFile(Path(part.name).resolve(), part.name, part.size)
        shared = replace(part, open=file.open)
        with open_part(shared) as parquet:
            count = parquet.num_row_groups
        pieces += [RowGroup(shared, layout, index, options) for index in range(count)]
    return pieces or [RowGroup(parts[0], layout, None, options)]
