"""A dataset that stays in its file, and is worked on a piece at a time."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.cluster import dask_client
from arfflin.common.files import PathLike
from arfflin.data import fingerprint
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.dependence import Dependence, concatenate_dependences
from arfflin.data.joining import concatenate
from arfflin.data.schema import Schema
from arfflin.formats import exact, load
from arfflin.formats.chosen_rows import are_sorted_numbers, require_selected_rows
from arfflin.formats.options import ReadOptions
from arfflin.formats.parquet.parts import is_folder
from arfflin.formats.source import Source, open_source
from arfflin.formats.streaming import cutting
from arfflin.formats.streaming.cutting import EarlyCheck
from arfflin.formats.streaming.executors import ClusterExecutor, Executor, LocalExecutor
from arfflin.formats.streaming.pieces import Held, Piece

R = TypeVar("R")

SAMPLED_PIECES, SAMPLED_ROWS = 8, 2000


@dataclass(frozen=True)
class _ConfiguredPiece:
    """A piece with the user's columns, types and class, and the labels of the whole file."""

    piece: Piece
    options: ReadOptions
    target: int | str | None
    schema: Schema | None = None
    exact_types: dict[str, str] = field(default_factory=dict)

    def read(self) -> Dataset:
        data = load.apply_options(self.piece.read(), self.options, self.target)
        return exact.with_types(self.schema.apply(data) if self.schema else data, self.exact_types)


@dataclass(frozen=True, repr=False)
class Stream:
    """Rows that stay on disk as `pieces` of `sizes` rows each, and are read block by block."""

    header: Dataset
    """The attributes and the class, with no rows."""
    pieces: Sequence[Piece]
    sizes: Sequence[int]
    classes: Dataset
    """The class column and the weights, which are all that stays in memory."""
    executor: Executor
    ranges: Floats
    """The ends of each column of numbers in the whole file, of shape (2, attributes)."""
    has_missing: Mask
    """Whether each column of the whole file has a missing value, of shape (attributes,)."""
    _sums: list[Any] = field(default_factory=list, init=False)
    """What each piece adds to the fingerprint, once a pass has been made."""

    def __len__(self) -> int:
        return len(self.classes)

    def __repr__(self) -> str:
        return f"<Stream {self.header.relation!r}: {len(self)} rows in {len(self.pieces)} pieces>"

    @property
    def has_infinity(self) -> bool:
        """Whether any cell is infinite."""
        return bool(np.isinf(self.ranges).any())

    @cached_property
    def spans(self) -> list[slice]:
        """The slice of all rows that each piece holds."""
        ends = np.cumsum(self.sizes).tolist()
        return [slice(end - size, end) for end, size in zip(ends, self.sizes, strict=True)]

    @cached_property
    def dependence(self) -> Dependence | None:
        """The group or the time of every row, which takes a pass over the rows if there is one."""
        if self.header.dependence is None:
            return None
        parts = self.map_blocks(attrgetter("dependence"), what="scanning")
        return concatenate_dependences(list(parts))

    def map_blocks(self, work: Callable[..., R], *columns: Any, what: str = "") -> Iterator[R]:
        """Apply `work` to each piece, on the worker that holds it; see `Rows`.

        The first pass also hashes the rows, which saves reading them once more.
        """
        is_hashed = not self._sums
        tasks = [
            partial(
                _apply,
                work,
                piece,
                *(c[rows] for c in columns),
                hash_from=rows.start if is_hashed else None,
            )
            for piece, rows in zip(self.pieces, self.spans, strict=True)
        ]
        sums = []
        for result, piece_sums in self.executor.run(tasks, what or "refining"):
            sums.append(piece_sums)
            yield result
        self._sums.extend(sums if is_hashed else [])

    @property
    def fingerprint(self) -> str:
        """A hash of the attributes, cells and weights, the same as in memory."""
        if not self._sums:
            list(self.map_blocks(len, what="scanning"))
        return fingerprint.digest(self.header.attributes, len(self), np.sum(self._sums, axis=0))

    def take(self, rows: Integers) -> "Stream":
        """Return the rows at some indices, in the order of the file."""
        rows = np.sort(rows)
        groups = np.split(rows, rows.searchsorted([span.start for span in self.spans[1:]]))
        chosen = [
            _Subset(piece, group - span.start)
            for piece, group, span in zip(self.pieces, groups, self.spans, strict=True)
            if len(group)
        ]
        sizes = [len(piece.rows) for piece in chosen]
        return replace(self, pieces=chosen, sizes=sizes, classes=self.classes.take(rows))

    def with_attributes(self, attributes: tuple[Attribute, ...]) -> "Stream":
        """Return the same cells under other descriptions of the columns."""
        return replace(self, header=self.header.with_attributes(attributes))

    def with_target(self, attribute: int | str) -> "Stream":
        """Return the same rows with another class, which takes a pass to bring it into memory."""
        moved = self.mapped(partial(Dataset.with_target, attribute=attribute))
        parts = moved.map_blocks(_class_column, what="scanning")
        return replace(moved, classes=concatenate(list(parts)))

    def mapped(self, change: Callable[[Dataset], Dataset]) -> "Stream":
        """Return a stream whose pieces pass through `change` as they are read; see `Rows`."""
        pieces = [_Changed(piece, change) for piece in self.pieces]
        return replace(self, header=change(self.header), pieces=pieces)

    def map_class(self, change: Callable[[Dataset], Dataset]) -> "Stream":
        """Like `mapped`, for a change to the class alone; see `Rows`."""
        return replace(self.mapped(change), classes=change(self.classes))

    def sample(self) -> Dataset:
        """Return the first rows of several pieces from all over the file, in memory."""
        chosen = self.pieces[:: 1 + len(self.pieces) // SAMPLED_PIECES]
        parts = (piece.read() for piece in chosen)
        runs = [part.take(np.arange(min(len(part), SAMPLED_ROWS))) for part in parts]
        return concatenate(runs).with_attributes(self.header.attributes)


@dataclass(frozen=True)
class _Subset:
    """Some of the rows of a piece."""

    piece: Piece
    rows: Integers

    def read(self) -> Dataset:
        return self.piece.read().take(self.rows)


@dataclass(frozen=True)
class _Changed:
    """A piece whose columns are changed."""

    piece: Piece
    change: Callable[[Dataset], Dataset]

    def read(self) -> Dataset:
        return self.change(self.piece.read())


def _class_column(block: Dataset) -> Dataset:
    return block.select([block.class_index])


def _apply(
    work: Callable[..., R], piece: Piece, *columns: Any, hash_from: int | None = None
) -> tuple[R, Any]:
    """Return the result of `work`, and the piece's hash if the index of its first row is given."""
    data = piece.read()
    sums = None if hash_from is None else fingerprint.column_sums(data, hash_from)
    return work(data, *columns), sums


@contextmanager
def stream(
    path: PathLike, *, scheduler: str | None = None, target: int | str | None = None, **options: Any
) -> Iterator[Stream]:
    """Yield a file as a Stream, which `evaluate` works on without loading it whole.

    `scheduler` is the address of a Dask cluster; without it, the work is done on this machine.
    `target` and `options` are as in `load`.
    """
    with open_executor(scheduler) as executor:
        yield open_stream(path, ReadOptions.create(options), executor, target)


@contextmanager
def open_executor(scheduler: str | None) -> Iterator[Executor]:
    """Yield an executor for the Dask scheduler at an address, or a local one for None."""
    if scheduler is None:
        yield LocalExecutor()
    else:
        with dask_client(scheduler) as client:
            yield ClusterExecutor(client)


def open_stream(
    path: PathLike,
    options: ReadOptions,
    executor: Executor,
    target: int | str | None = None,
    like: Sequence[Attribute] | None = None,
    check: EarlyCheck = lambda _: None,
) -> Stream:
    """Scan a file once and return it as a Stream; the arguments are as in `load.read`.

    `check` gets a dataset without rows as soon as the attributes are known, and may raise.
    """

    def check_configured(data: Dataset) -> None:
        check(load.apply_options(data.take(slice(0)), options, target))

    if is_folder(path):
        pieces, encoding = cutting.folder_row_groups(path, options), None
    else:
        with open_source(path, options.encoding, load.code_page_of(like)) as source:
            pieces = _split_source(source, options, executor, like, check_configured)
        encoding = source.encoding
    configured = [_ConfiguredPiece(piece, options, target) for piece in pieces]
    scans = executor.run([partial(_scan_schema, piece) for piece in configured], "scanning")
    headers, classes, ranges, gaps = map(list, zip(*scans, strict=True))
    header = load.with_code_page(_merge_headers(headers, options), encoding)
    require_selected_rows(sum(map(len, classes)), options.where, header.source)
    check(header)
    kept = [number for number, part in enumerate(classes) if len(part)] or [0]
    filled = [replace(configured[number], schema=Schema.of(header)) for number in kept]
    types = _exact_types(headers, filled, executor)
    return Stream(
        header,
        [replace(piece, exact_types=types) for piece in filled],
        [len(classes[number]) for number in kept],
        _concatenate_classes(header, classes),
        executor,
        np.array([np.fmin.reduce(ranges)[0], np.fmax.reduce(ranges)[1]]),
        np.any(gaps, axis=0),
    )


def _exact_types(
    headers: list[Dataset], pieces: list[_ConfiguredPiece], executor: Executor
) -> dict[str, str]:
    """Find one type for each column that has exact cells in any piece, as Parquet needs."""
    names = sorted({name for header in headers for name in exact.untyped_names(header)})
    if not names:
        return {}
    tasks = [partial(_apply, partial(exact.possible_types, names), piece) for piece in pieces]
    return exact.common_types([types for types, _ in executor.run(tasks, "scanning")])


def _split_source(
    source: Source,
    options: ReadOptions,
    executor: Executor,
    like: Sequence[Attribute] | None,
    check: EarlyCheck,
) -> list[Piece]:
    file_format, is_local = load.format_of(source, options), isinstance(executor, LocalExecutor)
    if file_format == "arff":
        return (
            cutting.spooled_arff(source, check, options.keeps_exact)
            if is_local
            else cutting.shared_arff(source, executor, check, options.keeps_exact)
        )
    if file_format == "parquet":
        return cutting.row_groups(source, options)
    if file_format == "xlsx":
        return [Held(load.parse(source, options, like))]
    from arfflin.formats.streaming.tables import table_pieces
    from arfflin.formats.table.reader import TableReader

    reader = TableReader(source.name, source.stem, options, like)
    return table_pieces(source, reader, None if is_local else executor)


def _scan_schema(piece: _ConfiguredPiece) -> tuple[Dataset, Dataset, Floats, Mask]:
    """Return a piece's attributes without rows, its class, and its columns' ranges and gaps."""
    data = piece.read()
    empty = replace(data.take(np.arange(0)), pools=dict.fromkeys(data.pools, ()))
    weights = data.weights if data.is_weighted else np.broadcast_to(1.0, len(data))
    column = data.matrix([data.class_index])
    classes = replace(empty.select([data.class_index]), values=column, weights=weights)
    return empty, classes, data.ranges, data.has_missing


def _merge_headers(headers: list[Dataset], options: ReadOptions) -> Dataset:
    """Return one header with the labels of all pieces, which differ under --nominal."""
    distinct = list({id(header.attributes): header.attributes for header in headers}.values())
    attributes = []
    for versions in map(list, map(dict.fromkeys, zip(*distinct, strict=True))):
        labels = list(dict.fromkeys(label for version in versions for label in version.labels))
        if options.nominal and all(are_sorted_numbers(version.labels) for version in versions):
            labels.sort(key=float)
        # A piece in which a column has no value at all takes it for numbers.
        with_labels = next((version for version in versions if version.labels), versions[0])
        attributes.append(replace(with_labels, labels=tuple(labels)))
    return replace(headers[0], attributes=tuple(attributes))


def _concatenate_classes(header: Dataset, parts: list[Dataset]) -> Dataset:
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
