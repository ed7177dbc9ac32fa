"""Writing a data file of any format."""

import gzip
import itertools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np

from arfflin.common.errors import DataError, UsageError, note, quote
from arfflin.common.files import PathLike, atomic_write, write_pieces
from arfflin.common.paths import require_given
from arfflin.common.progress import progress
from arfflin.data.attribute import Attribute, unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.rows import as_dataset
from arfflin.formats.options import WriteOptions

_BY_SUFFIX = {
    ".arff": "arff",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}


def save(data: Any, path: PathLike, **options: Any) -> None:
    """Write a Dataset or a DataFrame as ARFF, CSV, TSV or Parquet, as the suffix of `path` says.

    A further .gz compresses it. `options` are the flags of `arfflin convert`, as keywords.
    """
    convert(as_dataset(data), path, WriteOptions.create(options))


def convert(data: Dataset, path: PathLike, options: WriteOptions) -> None:
    """Write `data` to `path`, with a note on anything that the format does not keep."""
    write(data, path, options)
    file_format = format_for(path, options)
    if file_format != "parquet" and data.target_index not in (None, len(data.attributes) - 1):
        name = "the output" if str(path) == "-" else path
        note(f"{name} does not record that the class is {quote(data.target.name)}; give it with -c")
    if file_format in ("csv", "tsv"):
        from arfflin.formats.table.writer import note_losses

        note_losses(data)


def format_for(path: PathLike, options: WriteOptions, piped: str = "arff") -> str:
    """Return the format to write: that of `options`, of the suffix, or `piped` for `-`."""
    require_given(path)
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    by_name = _BY_SUFFIX.get(suffix, "arff" if options.is_spaced else None)  # Weka takes any name.
    file_format = options.output_format or (piped if path == "-" else by_name)
    if file_format is None:
        raise UsageError(f"end {path} in .arff, .csv, .tsv or .parquet, or name a format with --to")
    if file_format != "arff" and (options.portable or options.sparse):
        raise UsageError(f"--portable and --sparse are for ARFF, not {file_format}")
    return file_format


def write(data: Dataset, path: PathLike, options: WriteOptions, piped: str = "arff") -> None:
    """Write `data` to `path`, whole or not at all. `piped` is the default format for `-`."""
    write_parts([data], data.is_weighted, path, options, piped)


def write_parts(
    parts: Iterable[Dataset],
    is_weighted: bool,
    path: PathLike,
    options: WriteOptions,
    piped: str = "arff",
) -> None:
    """Write blocks of rows as one file, like `write`, without holding them all in memory."""
    file_format = format_for(path, options, piped)
    can_hold = file_format in ("arff", "parquet") and not options.portable
    if is_weighted and (options.weights or not can_hold):
        parts = (_without_weights(part, options, n == 0) for n, part in enumerate(parts))
        is_weighted = False
    with atomic_write(path) as file, ExitStack() as stack:
        is_compressed = str(path).lower().endswith(".gz")
        if file.isatty() and (is_compressed or file_format == "parquet"):
            raise UsageError("a terminal cannot show Parquet or gzip; write to a file or a pipe")
        if is_compressed:
            file = cast(BinaryIO, stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0)))
        if file_format == "parquet":
            from arfflin.formats.parquet.files import write_parquet

            write_parquet(parts, file, is_weighted)
        else:
            write_pieces(file, text_pieces(iter(parts), file_format, options, not file.isatty()))


def text_pieces(
    parts: Iterator[Dataset], file_format: str, options: WriteOptions, shows_bar: bool = False
) -> Iterator[bytes]:
    """Yield the bytes of `parts` as one file in `file_format`: "arff", "csv" or "tsv"."""
    first, *second = itertools.islice(parts, 2)
    sparse = options.sparse or (first.is_sparse and not options.dense)
    pieces = _pieces(
        itertools.chain([first], second, parts), file_format, options, sparse, not second
    )
    if shows_bar and not second:  # A stream has its own bar.
        from arfflin.formats.lines import count_pieces

        if (count := count_pieces(first, sparse and file_format == "arff")) > 1:
            pieces = iter(progress(pieces, "writing", count + 1))
    yield from pieces


def _pieces(
    parts: Iterator[Dataset], file_format: str, options: WriteOptions, sparse: bool, is_whole: bool
) -> Iterator[bytes]:
    if options.portable:
        from arfflin.formats.arff.portable import portable_arff

        yield portable_arff(concatenate(list(parts)), sparse)
    elif file_format == "arff":
        from arfflin.formats.arff.writer import arff_pieces

        pieces = arff_pieces(parts, sparse)
        yield next(pieces) + b"\n" * options.is_spaced
        yield from pieces
    else:
        from arfflin.formats.table.writer import csv_pieces

        for index, part in enumerate(parts):
            yield from csv_pieces(part, "\t" if file_format == "tsv" else ",", index == 0, is_whole)


def _without_weights(data: Dataset, options: WriteOptions, is_first: bool) -> Dataset:
    if options.weights is None:
        raise DataError(
            "its rows have weights, which this format cannot hold; write ARFF or Parquet, "
            "or give --weights column or --weights drop",
            data.source,
        )
    plain = replace(data, weights=np.ones(len(data)))
    if options.weights == "drop":
        return plain
    name = unique_name("weight", set(data.names))
    if is_first:
        note(f"the weights are in the first column, {quote(name)}; leave it out when you fit")
    columns = [(Attribute(name), data.weights), (data.attributes[0], data.column(0))]
    return plain.with_columns({0: columns})
