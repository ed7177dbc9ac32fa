"""Finding the parts of a Parquet table that is a folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from arfflin.common.errors import DataError, note, quote_list
from arfflin.common.paths import PathLike

_SUFFIXES = (".parquet", ".parq", ".pq")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_VERSION_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi", "metadata/*.avro": "Iceberg"}


def is_folder(path: PathLike) -> bool:
    """Tell whether `path` names a folder. `-` and the empty path do not."""
    return str(path).strip() not in ("", "-") and os.path.isdir(path)  # noqa: PTH112


def folder_files(path: PathLike) -> list[Path]:
    """List the files in and below a folder that may be parts, with part-10 after part-9.

    The list is empty if `path` is no folder.
    """
    try:
        return list(_walk(Path(path), set())) if is_folder(path) else []
    except OSError as error:
        raise DataError(f"cannot be read: {error.strerror}", str(error.filename)) from None


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir(), key=_natural_order):
        # Writers keep their marks, checksums and drafts under such names.
        if entry.name.startswith(".") or (entry.name.startswith("_") and "=" not in entry.name):
            continue
        if not entry.is_dir():
            yield entry
        elif entry.resolve() not in seen:
            yield from _walk(entry, seen)


def _natural_order(path: Path) -> tuple[list[int | str], str]:
    runs = re.split("([0-9]+)", path.name)
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], path.name


def find_parts(path: PathLike) -> list[Path]:
    """List a folder's Parquet files in order, with a note for the files that are left out."""
    for pattern, system in _VERSION_LOGS.items():
        if any(Path(path).glob(pattern)):
            cause = f"it is a table of {system}, whose files may hold deleted rows"
            raise DataError(f"{cause}; export it as plain Parquet", str(path))
    is_part = {file: _is_part(file) for file in folder_files(path)}
    if not any(is_part.values()):
        cause = "cannot be read: it is a folder with no Parquet parts"
        raise DataError(f"{cause}; give a data file", str(path))
    if others := [str(file.relative_to(path)) for file in is_part if not is_part[file]]:
        note(f"{path}: left out {quote_list(others)} as empty or not Parquet")
    return [file for file in is_part if is_part[file]]


def _is_part(file: Path) -> bool:
    if file.exists() and not file.is_file():  # Opening a pipe would wait for ever.
        return False
    with file.open("rb") as opened:
        start = opened.read(4)
    return start == b"PAR1" or (bool(start) and file.suffix.lower() in _SUFFIXES)


def partition_keys(part: Path, folder: PathLike) -> dict[str, str | None]:
    """Return the keys and values of the `key=value` folders between `folder` and its `part`."""
    pairs = [name.split("=", 1) for name in part.relative_to(folder).parts[:-1] if "=" in name]
    return {unquote(key): None if text == _NO_VALUE else unquote(text) for key, text in pairs}
