"""Java's date patterns, applied to whole columns."""

import functools
import re
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, quote
from arfflin.formats import calendar

MAX_PATTERN_LENGTH = 200
_TOKEN = re.compile(r"([A-Za-z])\1*|'(?:[^']|'')*'|[^A-Za-z']")
_ALIGNED_TOKEN = re.compile(r"yyyy|MM|dd|HH|mm|ss|SSS|[-/:. ]|'T'")
_FIELDS = {
    "y": "year", "M": "month", "L": "month", "d": "day", "D": "day_of_year", "H": "hour",
    "k": "hour", "K": "hour", "h": "hour", "m": "minute", "s": "second", "S": "millisecond",
    "a": "afternoon", "E": "weekday", "G": "era", "z": "zone", "Z": "zone", "X": "zone",
}  # fmt: skip
_WORDS = {"a": "[AP]M", "E": "[A-Z]{3,9}+", "G": "AD", **dict.fromkeys("zZX", calendar.ZONE)}
_FIXED = {"G": "AD", "z": "UTC", "Z": "+0000", "X": "Z"}
_PARSERS: dict[str, Callable[[str], float]] = {
    "month": calendar.month_number,
    "zone": calendar.zone_minutes,
    "afternoon": lambda text: text.upper() == "PM",
}


def repaired(pattern: str) -> str:
    """Return `pattern` with common mistakes of letter case corrected.

    Java reads YYYY-MM-DD as week-year and day of the year, and yyyy-mm-dd as having minutes.
    """
    unquoted = re.split(r"('[^']*')", pattern)
    has_month = any("M" in part or "mm" in part for part in unquoted[::2])
    for index in range(0, len(unquoted), 2):
        part = unquoted[index].replace("Y", "y")
        part = part.replace("D", "d") if has_month else part
        part = re.sub(r"(?<=[Hh]:)MM", "mm", part)
        part = re.sub(r"(?<=mm:)SS(?!S)", "ss", part)
        unquoted[index] = part
    if not any("M" in part for part in unquoted[::2]):
        return re.sub(r"(?<=[yd][-/.])mm|mm(?=[-/.][yd])|(?<=y)mm(?=d)", "MM", "".join(unquoted))
    return "".join(unquoted)


class DatePattern:
    """A Java date pattern such as yyyy-MM-dd. An invalid one raises a DataError."""

    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._tokens = [match[0] for match in _TOKEN.finditer(pattern[:MAX_PATTERN_LENGTH])]
        self._fields = [token for token in self._tokens if _is_field(token)]
        known = self._fields and all(token[0] in _FIELDS for token in self._fields)
        if "".join(self._tokens) != pattern or not known or "\n" in pattern:
            raise DataError(
                f"{quote(pattern)} is not a date pattern; write one such as yyyy-MM-dd HH:mm:ss, "
                f"from the letters {''.join(_FIELDS)}"
            )
        parts = map(_token_regex, self._tokens, [*self._tokens[1:], " "])
        self._lines = re.compile(f"^(?: *({''.join(parts)}) *$|.*)", re.M | re.I | re.A)

    def parse(self, texts: Sequence[str]) -> Floats:
        """Return milliseconds since 1970, of shape (texts,), with NaN where a text does not fit."""
        if not len(texts):
            return np.zeros(0)
        timestamps = self._parse_aligned(texts)
        if len(others := np.flatnonzero(np.isnan(timestamps))):
            timestamps[others] = self._parse_any([texts[index] for index in others.tolist()])
        return timestamps

    def _parse_aligned(self, texts: Sequence[str]) -> Floats:
        """Parse the texts that have a digit for each letter of the pattern, and give others NaN."""
        timestamps = np.full(len(texts), np.nan)
        if not all(map(_ALIGNED_TOKEN.fullmatch, self._tokens)):
            return timestamps
        layout = "".join("0" * len(t) if _is_field(t) else _literal(t) for t in self._tokens)
        fits = np.fromiter(map(len, texts), int, len(texts)) == len(layout)
        text = "".join(compress(texts, fits.tolist())).encode("ascii", "replace")
        zeros = np.frombuffer(layout.encode(), np.uint8)
        digits = (np.frombuffer(text, np.uint8).reshape(-1, len(layout)) - zeros).T.copy()
        places = iter(digits[zeros == ord("0")].astype(float))
        fields: dict[str, Any] = {
            _FIELDS[token[0]]: sum(next(places) * 10**power for power in range(len(token))[::-1])
            for token in self._fields
        }
        is_valid = (digits <= np.where(zeros == ord("0"), 9, 0)[:, None]).all(axis=0)
        timestamps[fits] = np.where(is_valid, calendar.to_milliseconds(fields, fits.sum()), np.nan)
        return timestamps

    def _parse_any(self, texts: Sequence[str]) -> Floats:
        whole, *columns = calendar.groups_by_line(self._lines, texts)
        fields = {
            _FIELDS[token[0]]: calendar.each_distinct(_field_parser(token), column)
            for token, column in zip(self._fields, columns, strict=True)
        }
        self._to_24_hours(fields)
        timestamps = calendar.to_milliseconds(fields, len(texts))
        return np.where(np.array(whole, dtype=object) == "", np.nan, timestamps)

    def _to_24_hours(self, fields: dict[str, Floats]) -> None:
        """Without AM or PM, hh runs to 23 here; Java would take 12:30 as just after midnight."""
        letters, hours = {token[0] for token in self._fields}, fields.get("hour", np.zeros(1))
        if "afternoon" in fields and letters & {"h", "K"}:
            fields["hour"] = np.where(hours <= 12, hours % 12 + 12 * fields["afternoon"], np.nan)
        elif "k" in letters:
            fields["hour"] = np.where(hours == 24, 0, hours)

    def format(self, milliseconds: Floats) -> Any:
        """Return `milliseconds` since 1970 as an array of texts in UTC, of shape (rows,)."""
        fields = calendar.to_fields(milliseconds)
        twelve_hours = "a" in {token[0] for token in self._fields}
        parts = [_format_token(token, fields, twelve_hours) for token in self._tokens]
        return functools.reduce(np.strings.add, parts, np.full(len(milliseconds), ""))


def _is_field(token: str) -> bool:
    return token[0].isascii() and token[0].isalpha()


def _literal(token: str) -> str:
    return (token[1:-1].replace("''", "'") or "'") if token[0] == "'" else token


def _is_digits(token: str) -> bool:
    is_month_name = token[0] in "ML" and len(token) > 2
    return _is_field(token) and token[0] not in _WORDS and not is_month_name


def _token_regex(token: str, following: str) -> str:
    if not _is_field(token):
        return " ++" if token == " " != following else re.escape(_literal(token))
    if not _is_digits(token):
        return f"({_WORDS.get(token[0], '[A-Z]{3,9}+')})"
    return rf"(\d{{{len(token)}}})" if _is_digits(following) else r"(\d{1,9}+)"


def _field_parser(token: str) -> Callable[[str], float]:
    if token in ("y", "yy"):
        return calendar.full_year
    if token.startswith("SSS"):
        return calendar.fraction_as_milliseconds
    return _PARSERS.get(_FIELDS[token[0]], calendar.whole_number)


def _format_token(token: str, fields: dict[str, Any], twelve_hours: bool) -> Any:
    letter, width = token[0], len(token)
    if not _is_field(token):
        return _literal(token)
    if letter in _FIXED:
        return _FIXED[letter]
    if letter == "a":
        return np.where(fields["hour"] < 12, "AM", "PM")
    numbers = fields[_FIELDS[letter]]
    if not _is_digits(token):
        names = calendar.WEEKDAYS if letter == "E" else ("", *calendar.MONTHS)
        return np.array([name if width > 3 else name[:3] for name in names])[numbers]
    if token == "yy":
        numbers = numbers % 100
    elif letter in "hK" and twelve_hours:
        numbers = (numbers - 1) % 12 + 1 if letter == "h" else numbers % 12
    elif letter == "k":
        numbers = (numbers - 1) % 24 + 1
    elif letter == "S" and width > 3:
        numbers = numbers * 10 ** min(width - 3, 6)
    return _padded(numbers, width) if len(numbers) else ""


def _padded(numbers: Any, width: int) -> Any:
    """Return whole numbers with leading zeros, from a table of their range if that is short."""
    low, high = int(numbers.min()), int(numbers.max())
    if high - low >= len(numbers):
        return np.array([str(number).zfill(width) for number in numbers.tolist()])
    return np.array([str(number).zfill(width) for number in range(low, high + 1)])[numbers - low]


def iso_pattern(milliseconds: Floats) -> str:
    """Return the shortest ISO 8601 pattern that loses nothing of these timestamps."""
    known = milliseconds[~np.isnan(milliseconds)]
    if not (known % calendar.DAY).any():
        return "yyyy-MM-dd"
    return "yyyy-MM-dd'T'HH:mm:ss" + (".SSS" if (known % 1000).any() else "")
