"""Columns of years, months, days and times, to and from milliseconds since 1970 in UTC."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY = 86_400_000
ZONE = r"[A-Za-z]{1,4}(?:[+-]\d\d?(?::?\d\d)?)?|[+-]\d\d(?::?\d\d)?"

_ZONE_HOURS = {
    "": 0, "Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1,
    "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "IST": 5.5, "JST": 9, "KST": 9, "AEST": 10,
    "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7,
    "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_MONTH_NUMBERS = {"sept": 9} | {
    spelling.lower(): number
    for number, name in enumerate(MONTHS, 1)
    for spelling in (name, name[:3], str(number), f"{number:02}")
}
_RANGES = {
    "year": (1, 9999),
    "month": (1, 12),
    "hour": (0, 23),
    "minute": (0, 59),
    "second": (0, 59),
}


def groups_by_line(expression: re.Pattern[str], texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Return, for each group of `expression`, what it captures in each of `texts`.

    The expression must match every line exactly once.
    """
    lines = "\n".join([text.replace("\n", "?") for text in texts])
    return list(zip(*expression.findall(lines), strict=True))


def each_distinct(read: Callable[[str], float], texts: Sequence[str]) -> Floats:
    """Return `read(text)` for each text, of shape (texts,), with one call for each unique text."""
    values = {text: read(text) for text in set(texts)}
    return np.fromiter(map(values.__getitem__, texts), float, len(texts))


def whole_number(text: str) -> float:
    """Return a text of digits as a float, and NaN for any other text."""
    return float(text) if text.isdecimal() else np.nan


def month_number(text: str) -> float:
    """Return the number from 1 of a month given by name, abbreviation or number, or else NaN."""
    return _MONTH_NUMBERS.get(text.lower(), np.nan)


def full_year(text: str) -> float:
    """Return a year. As in Java, two digits mean one from 80 years ago to 20 years ahead."""
    earliest = time.gmtime().tm_year - 80
    year = whole_number(text)
    return earliest + (year - earliest) % 100 if len(text) == 2 else year


def fraction_as_milliseconds(digits: str) -> float:
    """Return the whole milliseconds in the digits that follow a second's decimal point."""
    return float(digits[:3].ljust(3, "0"))


def zone_minutes(text: str) -> float:
    """Return the offset from UTC in minutes of a zone such as CET or +01:00, or else NaN."""
    parts = re.fullmatch(r"([A-Za-z]*)(?:([+-])(\d\d?):?(\d\d)?)?", text)
    if not parts:
        return np.nan
    offset = int(parts[3] or 0) * 60 + int(parts[4] or 0)
    named = _ZONE_HOURS.get(parts[1].upper(), np.nan) * 60
    return named + (-offset if parts[2] == "-" else offset)


def to_milliseconds(fields: Mapping[str, Floats], count: int) -> Floats:
    """Return milliseconds since 1970, of shape (count,), with NaN for an invalid date.

    `fields` maps names such as "year" to arrays of shape (count,). An absent field is that of
    1970-01-01 00:00.
    """

    def field(name: str, default: int = 0) -> Floats:
        return fields.get(name, np.full(count, float(default)))

    valid = np.ones(count, dtype=bool)
    for name, (low, high) in _RANGES.items():
        valid &= (field(name, low) >= low) & (field(name, low) <= high)
    months = np.where(valid, (field("year", 1970) - 1970) * 12 + field("month", 1) - 1, 0)
    span, day = (12, field("day_of_year")) if "day_of_year" in fields else (1, field("day", 1))
    start, end = _first_days(months), _first_days(months + span)
    valid &= (day >= 1) & (day <= end - start)
    minutes = field("hour") * 60 + field("minute") - field("zone")
    timestamp = (start + day - 1) * DAY + (minutes * 60 + field("second")) * 1000
    return np.where(valid, timestamp + field("millisecond"), np.nan)


def _first_days(months: Any) -> Any:
    return months.astype(np.int64).view("M8[M]").astype("M8[D]").view(np.int64)


def to_fields(milliseconds: Floats) -> dict[str, Any]:
    """Split milliseconds since 1970 into "year", "month" and so on, each of shape (rows,)."""
    days, within = np.divmod(milliseconds.astype(np.int64), DAY)
    months = days.view("M8[D]").astype("M8[M]").view(np.int64)
    return {
        "year": months // 12 + 1970,
        "month": months % 12 + 1,
        "day": days - _first_days(months) + 1,
        "day_of_year": days - _first_days(months - months % 12) + 1,
        "weekday": (days + 3) % 7,
        "hour": within // 3_600_000,
        "minute": within // 60_000 % 60,
        "second": within // 1000 % 60,
        "millisecond": within % 1000,
    }
