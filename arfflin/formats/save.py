"""Writing a data file of any format."""

import gzip
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np

from arfflin.common.errors import DataError, UsageError, note, shown
from arfflin.common.files import PathLike, whole_file
from arfflin.data.attribute import Attribute, unique_name
from arfflin.data.dataset import Dataset
from arfflin.formats.options import WriteOptions

_BY_SUFFIX = {
    ".arff": "arff",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}


def save(data: Dataset, path: PathLike, **options: Any) -> None:
    """Write ARFF, CSV, TSV or Parquet, as the name says; with .gz at its end, compressed.

    `options` are the flags of `arfflin convert`, as keywords.
    """
    if not isinstance(data, Dataset):
        raise DataError("save takes a Dataset; see Dataset.from_pandas")
    convert(data, path, WriteOptions.create(options))


def convert(data: Dataset, path: PathLike, options: WriteOptions) -> None:
    """Write a file that is to stand for `data`, and say what it does not keep."""
    write(data, path, options)
    found = format_for(path, options)
    if found != "parquet" and data.target_index not in (None, len(data.attributes) - 1):
        note(f"{path} does not record that the class is {shown(data.target.name)}; give it with -c")
    if found in ("csv", "tsv"):
        from arfflin.formats.table.writer import note_losses

        note_losses(data)


def format_for(path: PathLike, options: WriteOptions, piped: str = "arff") -> str:
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    found = options.output_format or (piped if path == "-" else _BY_SUFFIX.get(suffix))
    if found is None:
        raise UsageError(f"end {path} in .arff, .csv, .tsv or .parquet, or name a format with --to")
    if found != "arff" and (options.portable or options.sparse):
        raise UsageError(f"--portable and --sparse are for ARFF, not {found}")
    return found


def write(data: Dataset, path: PathLike, options: WriteOptions, piped: str = "arff") -> None:
    found = format_for(path, options, piped)
    data = _settled_weights(
        data, options, can_hold=found in ("arff", "parquet") and not options.portable
    )
    with whole_file(path) as file:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed:
                write_to(cast(BinaryIO, compressed), data, found, options)
        else:
            write_to(file, data, found, options)


def write_to(file: BinaryIO, data: Dataset, found: str, options: WriteOptions) -> None:
    if found == "parquet":
        from arfflin.formats.parquet import write_parquet

        write_parquet(data, file)
    else:
        file.writelines(_text(data, found, options))


def _text(data: Dataset, found: str, options: WriteOptions) -> Iterable[bytes]:
    sparse = options.sparse or (data.is_sparse and not options.dense)
    if options.portable:
        from arfflin.formats.arff.portable import portable_arff

        return [portable_arff(data, sparse)]
    if found == "arff":
        from arfflin.formats.arff.writer import arff_pieces

        return arff_pieces(data, sparse)
    from arfflin.formats.table.writer import csv_pieces

    return csv_pieces(data, "\t" if found == "tsv" else ",")


def _settled_weights(data: Dataset, options: WriteOptions, can_hold: bool) -> Dataset:
    if not data.is_weighted or (can_hold and options.weights is None):
        return data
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
    note(f"the weights are in the first column, {shown(name)}; leave it out when you fit")
    columns = [(Attribute(name), data.weights), (data.attributes[0], data.column(0))]
    return plain.with_columns({0: columns})
