"""A dataset that stays in its file, and is worked on a piece at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from arfflin.common.cluster import connected
from arfflin.common.files import PathLike
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.schema import Schema, to_number
from arfflin.formats import exact, load
from arfflin.formats.options import ReadOptions
from arfflin.formats.source import Source, open_source
from arfflin.formats.streaming import cutting
from arfflin.formats.streaming.cutting import EarlyCheck
from arfflin.formats.streaming.executors import ClusterExecutor, Executor, LocalExecutor
from arfflin.formats.streaming.pieces import Held, Piece

R = TypeVar("R")

SAMPLED_PIECES, SAMPLED_ROWS = 8, 2000


@dataclass(frozen=True)
class _Arranged:
    """A piece with the user's columns, types and class, and the labels of the whole file."""

    piece: Piece
    options: ReadOptions
    target: int | str | None
    schema: Schema | None = None
    exact_types: dict[str, str] = field(default_factory=dict)

    def read(self) -> Dataset:
        data = load.arranged(self.piece.read(), self.options, self.target)
        return exact.with_types(self.schema.apply(data) if self.schema else data, self.exact_types)


@dataclass(frozen=True, repr=False)
class Stream:
    header: Dataset
    """The attributes and the class, with no rows."""
    pieces: Sequence[Piece]
    sizes: Sequence[int]
    classes: Dataset
    """The class column and the weights, which are all that stays in memory."""
    executor: Executor

    def __len__(self) -> int:
        return len(self.classes)

    def __repr__(self) -> str:
        return f"<Stream {self.header.relation!r}: {len(self)} rows in {len(self.pieces)} pieces>"

    @cached_property
    def spans(self) -> list[slice]:
        ends = np.cumsum(self.sizes).tolist()
        return [slice(end - size, end) for end, size in zip(ends, self.sizes, strict=True)]

    def map(self, work_for: Callable[[slice], Callable[[Dataset], R]], what: str) -> Iterator[R]:
        """`work_for` is asked here what to do with some rows, and that is done where they are."""
        pairs = zip(self.pieces, self.spans, strict=True)
        return self.executor.run(
            [partial(_done, work_for(rows), piece) for piece, rows in pairs], what
        )

    def sample(self) -> Dataset:
        """Runs of rows from all over the file, read here, for the notes that look at rows."""
        chosen = self.pieces[:: 1 + len(self.pieces) // SAMPLED_PIECES]
        parts = (piece.read() for piece in chosen)
        return concatenate([part.take(np.arange(min(len(part), SAMPLED_ROWS))) for part in parts])

    def map_blocks(self, work: Callable[[Dataset], R]) -> Iterator[R]:
        return self.map(lambda _: work, "refining")


def _done(work: Callable[[Dataset], R], piece: Piece) -> R:
    return work(piece.read())


@contextmanager
def stream(
    path: PathLike, *, scheduler: str | None = None, target: int | str | None = None, **options: Any
) -> Iterator[Stream]:
    """A file for `evaluate` to work on in pieces, here or on a Dask cluster; see `load`."""
    with open_executor(scheduler) as executor:
        yield open_stream(path, ReadOptions.create(options), executor, target)


@contextmanager
def open_executor(scheduler: str | None) -> Iterator[Executor]:
    with ExitStack() as stack:
        if scheduler is None:
            yield LocalExecutor()
        else:
            yield ClusterExecutor(stack.enter_context(connected(scheduler)))


def open_stream(
    path: PathLike,
    options: ReadOptions,
    executor: Executor,
    target: int | str | None = None,
    like: Sequence[Attribute] | None = None,
    check: EarlyCheck = lambda _: None,
) -> Stream:
    def check_arranged(data: Dataset) -> None:
        check(load.arranged(data.take(slice(0)), options, target))

    with open_source(path, options.encoding) as source:
        pieces = _pieces(source, options, executor, like, check_arranged)
    arranged = [_Arranged(piece, options, target) for piece in pieces]
    scans = list(executor.run([partial(_scan_schema, piece) for piece in arranged], "scanning"))
    header = _merged_header([header for header, _ in scans], options)
    check(header)
    kept = [number for number, (_, classes) in enumerate(scans) if len(classes)] or [0]
    filled = [replace(arranged[number], schema=Schema.of(header)) for number in kept]
    types = _exact_types([header for header, _ in scans], filled, executor)
    return Stream(
        header,
        [replace(piece, exact_types=types) for piece in filled],
        [len(scans[number][1]) for number in kept],
        _all_classes(header, [classes for _, classes in scans]),
        executor,
    )


def _exact_types(
    headers: list[Dataset], pieces: list[_Arranged], executor: Executor
) -> dict[str, str]:
    """Find one type for each column that has exact cells in any piece, as Parquet needs."""
    names = sorted({name for header in headers for name in exact.untyped_names(header)})
    if not names:
        return {}
    tasks = [partial(_done, partial(exact.possible_types, names), piece) for piece in pieces]
    return exact.common_types(list(executor.run(tasks, "scanning")))


def _pieces(
    source: Source,
    options: ReadOptions,
    executor: Executor,
    like: Sequence[Attribute] | None,
    check: EarlyCheck,
) -> list[Piece]:
    found, is_local = load.format_of(source, options), isinstance(executor, LocalExecutor)
    if found == "arff":
        return (
            cutting.spooled_arff(source, check, options.keeps_exact)
            if is_local
            else cutting.shared_arff(source, executor, check, options.keeps_exact)
        )
    if found == "parquet":
        return cutting.row_groups(source, options)
    if found == "xlsx":
        return [Held(load.parsed(source, options, like))]
    from arfflin.formats.streaming.tables import shared_table, spooled_table
    from arfflin.formats.table.reader import TableReader

    reader = TableReader(source.name, source.stem, options, like)
    return spooled_table(source, reader) if is_local else shared_table(source, reader, executor)


def _scan_schema(piece: _Arranged) -> tuple[Dataset, Dataset]:
    """A piece's attributes without its rows, and its class column."""
    data = piece.read()
    empty = replace(data.take(np.arange(0)), pools=dict.fromkeys(data.pools, ()))
    weights = data.weights if data.is_weighted else np.broadcast_to(1.0, len(data))
    column = data.matrix([data.class_index])
    return empty, replace(empty.select([data.class_index]), values=column, weights=weights)


def _merged_header(headers: list[Dataset], options: ReadOptions) -> Dataset:
    """Where labels come from the cells, as under --nominal, each piece has only its own."""
    distinct = list({id(header.attributes): header.attributes for header in headers}.values())
    attributes = []
    for versions in map(list, map(dict.fromkeys, zip(*distinct, strict=True))):
        labels = list(dict.fromkeys(label for version in versions for label in version.labels))
        if options.nominal and all(_are_rising_numbers(version.labels) for version in versions):
            labels.sort(key=float)
        # A piece in which a column has no value at all takes it for numbers.
        fullest = next((version for version in versions if version.labels), versions[0])
        attributes.append(replace(fullest, labels=tuple(labels)))
    return replace(headers[0], attributes=tuple(attributes))


def _are_rising_numbers(labels: Sequence[str]) -> bool:
    return None not in map(to_number, labels) and list(labels) == sorted(labels, key=float)


def _all_classes(header: Dataset, parts: list[Dataset]) -> Dataset:
    empty = header.select([header.class_index])
    schema, values = Schema.of(empty), np.full((sum(map(len, parts)), 1), np.nan)
    if not header.target.is_pooled:
        np.concatenate([schema.apply(part).values for part in parts], out=values)
    is_weighted = any(part.is_weighted for part in parts)
    weights = (
        np.concatenate([part.weights for part in parts])
        if is_weighted
        else np.broadcast_to(1.0, len(values))
    )
    return replace(empty, values=values, weights=weights)
