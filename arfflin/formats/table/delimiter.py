"""Which character separates a table's cells, and which one quotes them."""

import re
from collections import Counter

SAMPLE_LINES = 200
SAMPLE_BYTES = 200_000
DECLARATION = re.compile(rb'(?i)"?sep=(.)"?[,;\t]*\n')
_DELIMITERS = "\t;|,"
"""In order of preference, where several fit equally well."""
_QUOTED = re.compile(rb'(?<![^\n\t;|, ])"(?:[^"]++|"")*+"')
_SINGLE_QUOTED = re.compile(rb"(?<![^\n\t;|, ])'(?:[^'\n]++|'')*+'(?=[\n\t;|, ])")
_QUOTED_LINE = re.compile(rb'(?m)^"((?:[^"\n]++|"")*+)"$')
_TEXT_COMMA = re.compile(rb"(?<!\d),|,(?!\d)")
_DECIMAL_COMMA = re.compile(rb"\s*[-+]?\d+(?:,\d+)?\s*")
_NUMBER = re.compile(rb"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?|\?|NA")
_SPACED_NUMBERS = re.compile(rb"(?:^|\t) *(?:[-+.\d]+ +){2}[-+.\d]+(?!\S)")


def find_delimiter(head: bytes, suffix: str) -> str:
    """Return the character that gives the most lines of `head` one and the same number of cells."""
    if declared := DECLARATION.match(head):
        return declared[1].decode()
    lines = _sample_lines(_SINGLE_QUOTED.sub(b"q", _QUOTED.sub(b"q", _start(head))))
    shares = {mark: _regularity([x.count(mark.encode()) for x in lines]) for mark in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    if best == "," and shares[best]:
        best = _rival_of_comma(lines, shares) or best
    if best == "\t" and _are_spaces_better(lines, shares[best], suffix):
        return " "
    return best if shares[best] or best == ";" or suffix in (".tsv", ".tab") else ","


def find_quote(head: bytes, delimiter: str) -> str:
    """Return the single quote if only it keeps the delimiters inside cells from splitting them."""
    start = _QUOTED.sub(b"q", _start(head))
    double, single = (
        _regularity([_count(line, delimiter) for line in _sample_lines(text)])
        for text in (start, _SINGLE_QUOTED.sub(b"q", start))
    )
    return "'" if single > double else '"'


def has_quoted_lines(head: bytes, suffix: str) -> bool:
    """Tell whether whole rows are in quotes, as when a spreadsheet took each for one cell."""
    lines = _sample_lines(_start(head))
    quoted = [line for line in lines if _QUOTED_LINE.fullmatch(line)]
    if 2 * len(quoted) <= len(lines) and not any(b'""' in line[1:-1] for line in quoted):
        return False
    text = unquote_lines(b"\n".join([*lines, b""]))
    delimiter = find_delimiter(text, suffix)
    counts = [_count(line, delimiter) for line in _sample_lines(_QUOTED.sub(b"q", text))]
    return delimiter != " " and len(counts) > 1 and _regularity(counts) == 1


def unquote_lines(text: bytes) -> bytes:
    """Return `text` with each line that is one quoted cell replaced by what that cell holds."""
    return _QUOTED_LINE.sub(lambda line: line[1].replace(b'""', b'"'), text)


def _start(head: bytes) -> bytes:
    return head[: head.find(b"\n", SAMPLE_BYTES) + 1 or None]


def _sample_lines(text: bytes) -> list[bytes]:
    lines = [line for line in text.split(b"\n", SAMPLE_LINES)[:SAMPLE_LINES] if line.strip()]
    return [line for line in lines if not line.startswith((b"#", b"%"))] or lines


def _count(line: bytes, delimiter: str) -> int:
    return len(line.split()) - 1 if delimiter == " " else line.count(delimiter.encode())


def _regularity(counts: list[int]) -> float:
    """Return the share of lines with the most common count other than 0, or 0 if few have any."""
    tally = Counter(filter(None, counts))
    return max(tally.values()) / len(counts) if tally.total() > len(counts) / 5 else 0.0


def _rival_of_comma(lines: list[bytes], shares: dict[str, float]) -> str | None:
    """Return another delimiter, if the commas are only in titles and in numbers."""
    for mark in "\t;":
        rows = [line for line in lines if mark.encode() in line]
        if shares[mark] > 0.5 and shares[","] < 1 and not any(map(_TEXT_COMMA.search, rows)):
            return mark
    is_one_column = b"," not in lines[0] and all(map(_DECIMAL_COMMA.fullmatch, lines[1:]))
    return ";" if is_one_column and len(lines[0].split()) < 3 else None


def _are_spaces_better(lines: list[bytes], share_of_tabs: float, suffix: str) -> bool:
    """Tell whether runs of white space give a better table than tabs, or than one column.

    A text has spaces too, so the cells must also be numbers, unless the table is very regular.
    """
    rows = [line.split() for line in lines]
    share = _regularity([len(row) - 1 for row in rows])
    numbers = sorted(sum(map(bool, map(_NUMBER.fullmatch, row[:100]))) for row in rows)
    usual = numbers[len(rows) // 2] if rows else 0
    if not share_of_tabs:
        is_grid = share > 0.95 and len(rows[-1]) > 2 and suffix != ".csv"
        return is_grid or (share >= 0.5 and usual >= (2 if suffix == ".csv" else 1))
    leaves_several = sum(map(bool, map(_SPACED_NUMBERS.search, lines))) > len(lines) / 2
    is_numeric = usual >= 0.75 * len(rows[-1][:100])
    return (leaves_several and share > 0.5) or (is_numeric and share > share_of_tabs)
