"""What a path stands for, and whether it may be written."""

import os
import re
import stat
import tempfile
from pathlib import Path

from arfflin.common.errors import ArfflinError, UsageError

PathLike = str | os.PathLike[str]

JOURNAL_ID = b"arff"
"""The application id in the SQLite header of an experiment's journal."""
_MAX_LINKS = 40


def require_given(value: PathLike | None, what: str = "the path") -> None:
    """Raise a UsageError for an empty path or address, most often an unset shell variable."""
    if value is not None and not str(value).strip():
        raise UsageError(f"{what} is empty; give it a value")


def real_path(path: PathLike, action: str = "open") -> Path:
    """Return `path` with its links resolved, or refuse the `action` if they form a loop.

    `Path.resolve` raises a RuntimeError for a loop, or from Python 3.13 nothing at all.
    """
    real = Path(os.path.realpath(path))
    if real.is_symlink():
        raise ArfflinError(f"cannot {action} {path}: its symbolic links form a loop")
    return real


def relative_path(path: PathLike, folder: PathLike) -> str:
    """Return `path` from `folder`, or whole if it is on another of Windows' drives."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return str(Path(path).absolute())


def descriptor_of(path: PathLike) -> int | None:
    """Return the file descriptor that a path such as /dev/stdout, or a link to one, names."""
    folders = rf"/dev/fd|/proc/{os.getpid()}(?:/task/[0-9]+)?/fd"
    current = Path(path)
    # Links are followed one at a time, because the last one leads on to the redirected file.
    for _ in range(_MAX_LINKS):
        folder = os.path.realpath(current.parent)
        if re.fullmatch(folders, folder) and re.fullmatch("[0-9]{1,9}", current.name):
            return int(current.name)
        if not current.is_symlink():
            break
        current = Path(folder, current.readlink())
    return None


def is_same_file(first: PathLike | int, second: PathLike | int) -> bool:
    """Tell whether two paths or descriptors are one regular file, or would be once written."""
    one, other = _status(first), _status(second)
    if one and other:
        return stat.S_ISREG(one.st_mode) and os.path.samestat(one, other)
    if one or other or isinstance(first, int) or isinstance(second, int):
        return False
    left, right = (Path(os.path.realpath(path)) for path in (first, second))
    if left.name.casefold() != right.name.casefold():
        return False
    one, other = _status(left.parent), _status(right.parent)
    is_same_folder = bool(one and other and os.path.samestat(one, other))
    return is_same_folder and (left.name == right.name or ignores_case(left.parent))


def _status(file: PathLike | int) -> os.stat_result | None:
    try:
        return os.fstat(file) if isinstance(file, int) else Path(file).stat()
    except OSError:
        return None


def ignores_case(folder: Path) -> bool:
    """Tell whether names that differ only in letter case are one file in `folder`."""
    try:
        with tempfile.NamedTemporaryFile(prefix=".case", dir=folder) as probe:
            return (folder / Path(probe.name).name.upper()).exists()
    except OSError:
        return False


def require_writable(path: PathLike) -> None:
    """Refuse a read-only file, which a rename, or the superuser, could replace all the same."""
    file = Path(path)
    if file.is_file() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
        raise ArfflinError(f"{path} is read-only; make it writable, or choose another name")


def require_replaceable(path: PathLike) -> None:
    """Refuse to replace a read-only file or an experiment's journal."""
    require_writable(path)
    if _is_journal(Path(os.path.realpath(path))):
        raise ArfflinError(f"{path} is an experiment's journal; choose another name")


def _is_journal(path: Path) -> bool:
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    # After a kill, the latest jobs and even the id may be in SQLite's write-ahead log alone.
    if path.name.lower().endswith(".journal-wal"):
        return True
    with path.open("rb") as file:
        header = file.read(72)
    is_ours = header[68:] == JOURNAL_ID or path.suffix.lower() == ".journal"
    return header.startswith(b"SQLite format 3\0") and is_ours
