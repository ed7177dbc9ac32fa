"""Whether a command loads its files, or streams them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from arfflin.common.departures import AS_WEKA
from arfflin.common.errors import DataError, UsageError, note
from arfflin.common.options import Options, option
from arfflin.common.parallel import release_blas_threads
from arfflin.core.component import flags_of
from arfflin.core.model import Model
from arfflin.core.training import require_training
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet.parts import folder_files

if TYPE_CHECKING:
    from arfflin.formats.streaming.executors import Executor

STREAM_BYTES = 500_000_000
MEMORY_PER_BYTE = 3
"""Roughly what a run in memory needs for each byte of its file."""
TYPICAL_COMPRESSION = 3


class SizeOptions(Options):
    """For large files:"""

    stream: bool = option(
        "",
        "Process the data in blocks instead of loading it whole. Files above 500 MB are streamed "
        "without this flag.",
        default=False,
    )
    scheduler: str | None = option(
        "",
        "Stream on the Dask cluster at this address. Its workers must be able to read the files.",
        default=None,
        metavar="ADDRESS",
    )


@dataclass(frozen=True)
class Inputs:
    """Opens a command's files: as streams on `executor`, or in memory if that is None."""

    executor: "Executor | None"

    def open(
        self,
        path: str,
        options: ReadOptions,
        target: str | None = None,
        like: Sequence[Attribute] | None = None,
        check: Callable[[Dataset], None] = lambda _: None,
    ) -> Rows:
        """Return the rows of the file `path`, read with `options`.

        Parameters:
            target: The class, by name or number.
            like: The attributes that the columns should match, such as the training data's.
            check: A function that may refuse a stream's header before any row is read.
        """
        if self.executor is None:
            rows: Rows = read(path, options, target, like)
        else:
            from arfflin.formats.streaming.stream import open_stream

            rows = open_stream(path, options, self.executor, target, like, check)
        release_blas_threads(len(rows), len(rows.header.attributes))
        return rows


@contextmanager
def inputs_for(
    paths: Sequence[str | None], options: SizeOptions, obstacle: str = ""
) -> Iterator[Inputs]:
    """Yield an `Inputs` that streams if `options` ask for it or one of `paths` is large.

    `obstacle` names what needs all the rows in memory, if anything does.
    """
    sizes = {path: _size(path) for path in paths if path}
    is_asked, largest = options.stream or options.scheduler, max(sizes, key=sizes.__getitem__)
    if obstacle and is_asked:
        raise UsageError(f"{obstacle} needs all the rows in memory, so it cannot stream; {_REMEDY}")
    if obstacle and MEMORY_PER_BYTE * sizes[largest] > _memory():
        raise DataError(
            f"{obstacle} needs all the rows in memory, and there is too little; {_REMEDY}", largest
        )
    if obstacle or not (is_asked or sizes[largest] > STREAM_BYTES):
        yield Inputs(None)
        return
    from arfflin.formats.streaming.stream import open_executor

    with open_executor(options.scheduler) as executor:
        yield Inputs(executor)


_REMEDY = "least squares, Ridge and their kin stream, with the plain report or -p 0"


def _size(path: str) -> int:
    if files := folder_files(path):
        return TYPICAL_COMPRESSION * sum(file.stat().st_size for file in files if file.is_file())
    size = Path(path).stat().st_size if Path(path).is_file() else 0
    guess = size * (TYPICAL_COMPRESSION if path.lower().endswith((".gz", ".parquet")) else 1)
    if size <= STREAM_BYTES < guess and path.lower().endswith(".parquet"):
        from arfflin.formats.parquet.size import size_of_numbers

        return size_of_numbers(path) or guess
    return guess


def _memory() -> float:
    return (
        os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        if hasattr(os, "sysconf")
        else float("inf")
    )


def check_switches(model: Model, path: str, flags: Sequence[str]) -> None:
    """Tell of shared `flags` that the `model` from `path` was fitted without.

    --as-weka is no error, since a script or the environment gives it to every command.
    """
    for flag in set(flags) - set(flags_of(require_training(model).learner)):
        if flag != AS_WEKA:
            raise UsageError(f"{path} was fitted without {flag}; fit it again with that flag")
        note(f"{path} was fitted without {flag}, and predicts as it was saved")
