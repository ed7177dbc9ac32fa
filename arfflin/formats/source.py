"""Reading a file's bytes as UTF-8, in chunks of whole lines."""

import codecs
import functools
import gzip
import os
import shutil
import stat
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.common.errors import DataError, did_you_mean, note, os_cause
from arfflin.common.files import PathLike
from arfflin.common.paths import require_given
from arfflin.common.progress import progress

T = TypeVar("T")

HEAD_BYTES = 1 << 20
CHUNK_BYTES = 4 << 20
SCAN_BYTES = 1 << 18
"""Searching so much text at a time needs no new memory from the system, and stays in the cache."""
LINE_END_BYTES = 1 << 16
MAX_LINE_BYTES = 32 << 20
MAX_ATTRIBUTES = 1_000_000
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 64 << 20
"""Up to this size, a compressed file may expand by any factor."""
_LINE_FEED = np.uint8(ord("\n"))


@dataclass(frozen=True)
class Chunk:
    """Whole lines in UTF-8, each ended by a line feed."""

    data: bytes
    first_line: int

    @functools.cached_property
    def lines(self) -> int:
        """The number of lines."""
        return count_lines(self.data)

    def cut(self, position: int) -> tuple["Chunk", "Chunk"]:
        """Return the chunks before and after a byte offset, which must start a line."""
        before, after = self.data[:position], self.data[position:]
        return Chunk(before, self.first_line), Chunk(after, self.first_line + count_lines(before))

    def pieces(self, size: int) -> Iterator["Chunk"]:
        """Yield consecutive chunks of whole lines, of about `size` bytes each."""
        start, line = 0, self.first_line
        while start < len(self.data):
            end = self.data.find(b"\n", start + size) + 1 or len(self.data)
            yield Chunk(self.data[start:end], line)
            start, line = end, line + self.data.count(b"\n", start, end)


class Source:
    """An open file, already decompressed. `file` must be able to seek.

    `code_page` is the encoding to take if the text turns out not to be Unicode.
    """

    def __init__(
        self, file: Any, name: str, encoding: str | None, code_page: str | None = None
    ) -> None:
        self.name, self.encoding, self._code_page = name, encoding, code_page
        self._stored, self._start = file, file.tell()
        self.is_compressed = file.read(2) == b"\x1f\x8b"
        self.rewound()

    def rewound(self) -> "Source":
        """Go back to the start of the file, and return this source."""
        self._stored.seek(self._start)
        self._file = (
            gzip.GzipFile(fileobj=self._stored, mode="rb") if self.is_compressed else self._stored
        )
        self.head = self._read(HEAD_BYTES)
        return self

    def _read(self, size: int) -> bytes:
        """Read on to the end of a line, so that no letter is cut in two before it is decoded."""
        if self.is_compressed:
            block: bytes = self._file.read(size)
            return block if block.isascii() else block + self._file.readline(LINE_END_BYTES)
        # Looking ahead for the line's end saves copying the block to cut it there.
        start = self._file.tell()
        self._file.seek(start + size)
        size += len(self._file.readline(LINE_END_BYTES))
        self._file.seek(start)
        return bytes(self._file.read(size))

    @property
    def is_plain_file(self) -> bool:
        """Whether `name` opens the same bytes again, unlike that of a pipe or a compressed file."""
        return getattr(self._stored, "name", None) == str(Path(self.name)) and self.size > 0

    @property
    def suffix(self) -> str:
        """The file's suffix in lower case, not counting .gz."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        """The file's name without its folder, its suffix and .gz."""
        path = Path(self.name)
        return (Path(path.stem) if path.suffix.lower() == ".gz" else path).stem

    @functools.cached_property
    def size(self) -> int:
        """The size in bytes, or 0 for a pipe or a compressed file."""
        path = Path(self.name)
        return path.stat().st_size if not self.is_compressed and path.is_file() else 0

    def with_progress(self, results: Iterable[T]) -> Iterable[T]:
        """Return `results`, about one for each chunk, with a progress bar unless they are few."""
        if len(self.head) < HEAD_BYTES:
            return results
        return progress(results, "reading", self.size // CHUNK_BYTES + 4 if self.size else None)

    @property
    def expected_lines(self) -> int:
        """A slight overestimate of the number of lines, from `head`, or 0 if there is none."""
        sample = self.head[HEAD_BYTES // 2 :]
        return int(1.1 * self.size * count_lines(sample) / len(sample)) if sample else 0

    def blocks(self) -> Iterator[bytes]:
        """Yield the decompressed bytes in blocks, without decoding them."""
        block, total = self.head, 0
        while block:
            total += len(block)
            require_modest_expansion(total, self._stored.tell(), self.name)
            yield block
            block = self._read(CHUNK_BYTES)

    def chunks(self) -> Iterator[Chunk]:
        """Yield the text as chunks of whole UTF-8 lines, with line feeds as their line ends."""
        rest, line = b"", 1
        for block in self._utf8_blocks():
            # A final CR may be half of a CRLF, so it waits for the next block.
            end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
            if len(rest) + (block.find(b"\n") + 1 if end else len(block)) > MAX_LINE_BYTES:
                cause = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MiB"
                raise DataError(f"{cause}; is this a table?", self.name, line)
            if not end:
                rest += block
                continue
            is_whole = not rest and end == len(block)
            data = block if is_whole else b"".join([rest, memoryview(block)[:end]])
            chunk = Chunk(_normalize_newlines(data), line)
            rest, line = block[end:], line + chunk.lines
            yield chunk
        if rest:
            yield Chunk(_normalize_newlines(rest + b"\n"), line)

    def whole_text(self) -> bytes:
        """Return all of `chunks` as one string of bytes."""
        return b"".join(chunk.data for chunk in self.chunks())

    def _utf8_blocks(self) -> Iterator[bytes]:
        blocks = self.blocks()
        for block in blocks:
            if self.encoding or not _is_ascii_text(block):
                self.encoding = self.encoding or _detect_encoding(block, self.name, self._code_page)
                decoder = codecs.getincrementaldecoder(self.encoding)()
                yield decoder.decode(block).removeprefix("\ufeff").encode()
                yield from (decoder.decode(later).encode() for later in blocks)
                yield decoder.decode(b"", final=True).encode()
            else:
                yield block


def count_lines(data: bytes) -> int:
    """Return the number of line feeds in `data`, several times faster than `bytes.count`."""
    codes = np.frombuffer(data, np.uint8)
    parts = (codes[start : start + SCAN_BYTES] for start in range(0, len(codes), SCAN_BYTES))
    return sum(int(np.count_nonzero(part == ord("\n"))) for part in parts)


def leading_zeros(data: bytes) -> Integers:
    """Return the offsets of the zeros that follow no digit or point, and precede a digit or x."""
    codes, found = np.frombuffer(data, np.uint8), [np.zeros(0, np.intp)]
    for start in range(0, len(codes) - 1, SCAN_BYTES):
        part = (
            codes[start - 1 : start + SCAN_BYTES + 1]
            if start
            else np.r_[_LINE_FEED, codes[: SCAN_BYTES + 1]]
        )
        is_digit = part - np.uint8(ord("0")) < 10
        is_first = (part[1:-1] == ord("0")) > (is_digit[:-2] | (part[:-2] == ord(".")))
        is_first &= is_digit[2:] | (part[2:] | 0x20 == ord("x"))
        found.append(start + np.flatnonzero(is_first))
    return np.concatenate(found)


def _is_ascii_text(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def _detect_encoding(block: bytes, name: str, code_page: str | None) -> str:
    import chardet

    sample = b"".join(line for line in block.splitlines(keepends=True) if not _is_ascii_text(line))
    found = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    encoding = "utf-8" if found in (None, "ascii") else str(found)
    if not (is_unicode(encoding) or code_page):
        note(f"{name}: read as {encoding} text; if letters look wrong, give --encoding")
    return encoding if is_unicode(encoding) else code_page or encoding


def is_unicode(encoding: str) -> bool:
    """Tell whether an encoding is a form of Unicode, and not a code page."""
    return encoding.lower().startswith("utf")


def _normalize_newlines(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def require_modest_expansion(expanded: int, stored: int, name: str) -> None:
    """Raise a DataError if `stored` bytes expand to more bytes than the limit allows."""
    if expanded > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * stored):
        cause = f"it expands to more than {MAX_EXPANSION} times its size, which is the limit"
        raise DataError(f"{cause}; if you trust it, unpack it and give the plain table", name)


@contextmanager
def open_source(
    path: PathLike, encoding: str | None = None, code_page: str | None = None
) -> Iterator[Source]:
    """Open a file, or standard input for `-`. Whatever goes wrong in reading is a DataError."""
    require_given(path)
    name = "standard input" if str(path) == "-" else str(path)
    with reading_errors(name, encoding), ExitStack() as stack:
        try:
            file: Any = (
                sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            )
        except FileNotFoundError:
            raise no_such_file(path) from None
        # A table may have to be read twice. On Windows a pipe claims to be seekable.
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            pipe, file = (
                file,
                stack.enter_context(tempfile.SpooledTemporaryFile(FREE_EXPANSION_BYTES)),
            )
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        yield Source(file, name, encoding, code_page)


@contextmanager
def reading_errors(name: str, encoding: str | None) -> Iterator[None]:
    """Turn errors of reading, decompressing and decoding the file `name` into DataErrors."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise DataError("the gzip data is damaged or cut short; fetch it again", name) from None
    except OSError as error:
        raise DataError(f"cannot be read: {os_cause(error)}", name) from None
    except UnicodeError:
        cause = f"it is not {encoding} text" if encoding else "its encoding was guessed wrongly"
        raise DataError(f"{cause}; name the encoding, as in --encoding cp1252", name) from None


def no_such_file(path: PathLike) -> DataError:
    """Return the error for a missing file, which suggests a similar name in its folder."""
    folder = Path(path).parent
    neighbours = [entry.name for entry in folder.glob("*")] if folder.is_dir() else []
    remedy = did_you_mean(Path(path).name, neighbours, "check the path")
    return DataError(f"there is no such file{remedy}", str(path))
