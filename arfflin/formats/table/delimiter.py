"""Which character separates a table's cells."""

import re
from collections import Counter

SAMPLE_LINES = 200
QUOTED_CELL = re.compile(rb'(?<![^\n\t;|, ])"(?:[^"]++|"")*+"')
DECLARATION = re.compile(rb'(?i)"?sep=(.)"?[,;\t]*\n')

_DELIMITERS = "\t;|,"
"""In order of preference, where several fit equally well."""
_TEXT_COMMA = re.compile(rb"(?<!\d),|,(?!\d)")
_DECIMAL_COMMA = re.compile(rb"\s*[-+]?\d+(?:,\d+)?\s*")
_NUMBER = re.compile(rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?")


def find_delimiter(head: bytes, suffix: str) -> str:
    """The character that gives the most lines one and the same number of cells."""
    if declared := DECLARATION.match(head):
        return declared[1].decode()
    start = QUOTED_CELL.sub(b"q", head[: head.find(b"\n", 200_000) + 1 or None])
    lines = [line for line in start.split(b"\n", SAMPLE_LINES)[:SAMPLE_LINES] if line.strip()]
    lines = [line for line in lines if not line.startswith((b"#", b"%"))] or lines
    shares = {mark: _regularity([x.count(mark.encode()) for x in lines]) for mark in _DELIMITERS}
    best = max(shares, key=shares.__getitem__)
    if best == ",":
        return _rival_of_comma(lines, shares) or best
    if shares[best]:
        return best
    if _are_spaced_numbers(lines, least=2 if suffix == ".csv" else 1):
        return " "
    return "\t" if suffix in (".tsv", ".tab") else ","


def _regularity(counts: list[int]) -> float:
    """The share of lines with the most common count other than 0; 0 if few have any."""
    tally = Counter(filter(None, counts))
    return max(tally.values()) / len(counts) if tally.total() > len(counts) / 5 else 0.0


def _rival_of_comma(lines: list[bytes], shares: dict[str, float]) -> str | None:
    """Another delimiter, if the commas are only in titles and in numbers."""
    for mark in "\t;":
        rows = [line for line in lines if mark.encode() in line]
        if shares[mark] > 0.5 and shares[","] < 1 and not any(map(_TEXT_COMMA.search, rows)):
            return mark
    is_one_column = b"," not in lines[0] and all(map(_DECIMAL_COMMA.fullmatch, lines[1:]))
    return ";" if is_one_column and len(lines[0].split()) < 3 else None


def _are_spaced_numbers(lines: list[bytes], least: int) -> bool:
    rows = [line.split() for line in lines]
    with_numbers = [row for row in rows if sum(map(bool, map(_NUMBER.fullmatch, row))) >= least]
    lengths = [len(row) - 1 for row in with_numbers]
    return bool(rows) and _regularity(lengths) * len(lengths) >= len(rows) / 2
