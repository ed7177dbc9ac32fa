"""Dates as people write them in tables.

Texts are grouped by their shape, in which every digit is 0. A regular expression finds the fields
of each shape once, and numpy reads those of all its texts together.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.formats import calendar
from arfflin.formats.table.cells import Texts

ORDERS = ("dmy", "mdy", "ymd")
YEARS_AHEAD = 10
"""A column of two-digit years ends no later than so many years from now."""

_PART = r"0{1,4}+|[A-Z]{3,9}+"
_GAP = r"(?:st|nd|rd|th)?(?:[-/]|[.,] ?| )"
_SHAPE = re.compile(
    rf"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*+,? )?(?P<first>{_PART})(?P<gap>{_GAP})"
    rf"(?P<second>{_PART})(?:{_GAP}(?P<third>0{{1,4}}+)\.?"
    r"(?:(?:T|,? +)(?P<hour>00?)"
    r"(?::(?P<minute>00)(?::(?P<seconds>00)(?:[.,](?P<fraction>0+))?)?)?"
    r"(?: ?(?P<half>[AP])\.?M\.?)? ?(?P<zone>[A-Z]{1,4})?"
    r"(?:(?P<sign>[+-])(?P<zone_hour>00?):?(?P<zone_minute>00)?)?)?)?",
    re.I,
)
_AS_SHAPE = bytes.maketrans(b"123456789", b"000000000")
_PARTS = ("first", "second", "third")


@dataclass(frozen=True)
class Dates:
    """Texts read as dates in each order of day, month and year; NaN where that gives none."""

    by_order: dict[str, Floats]
    """Milliseconds since 1970, of shape (texts,)."""
    first_years: dict[str, int | None]
    """In each order, the first of the 100 years that two digits stand for, if any year has two."""
    is_day: Mask
    """Whether a text has the shape of a day with a four-digit year, as even 31/02/2024 does."""
    is_day_first: bool
    """Whether dots or months' names rule out that an ambiguous text starts with its month."""
    has_slashes: bool

    @classmethod
    def of(cls, texts: Sequence[str], first_year: int | None = None) -> "Dates":
        """Read `texts`. Two-digit years start at `first_year`, or else are kept together."""
        shapes = _shapes(texts)
        by_order, first_years = {}, {}
        for order in ORDERS:
            by_order[order], first_years[order] = _moments(shapes, len(texts), order, first_year)
        is_day = np.zeros(len(texts), dtype=bool)
        for shape in shapes:
            is_day[shape.rows] = bool(shape.match["third"]) and 4 in shape.lengths
        gaps = {shape.match["gap"].strip() for shape in shapes if shape.lengths[0] != 4}
        has_names = any(shape.match["second"].isalpha() for shape in shapes)
        return cls(by_order, first_years, is_day, has_names or gaps == {"."}, "/" in gaps)

    @property
    def is_date(self) -> Mask:
        """Whether each text is a date in some order."""
        return np.logical_or.reduce([~np.isnan(moments) for moments in self.by_order.values()])

    def possible_orders(self) -> list[str]:
        """Return the orders that read the most texts, or only the first if all those agree."""
        counts = {order: np.isfinite(moments).sum() for order, moments in self.by_order.items()}
        best = [order for order in ORDERS if counts[order] == max(counts.values())]
        first = self.by_order[best[0]]
        same = all(np.array_equal(first, self.by_order[order], equal_nan=True) for order in best)
        return best[-1:] if same else best

    def likely_orders(self) -> list[str]:
        """Return the possible orders that habit and even spacing leave. Several mean doubt."""
        orders = self.possible_orders()
        if "dmy" in orders and self.is_day_first:
            return ["dmy"]
        if self.has_slashes and len(orders) > 1:
            orders = [order for order in orders if order != "ymd"]
        first = self.by_order[orders[0]]
        if all(np.array_equal(first, self.by_order[order], equal_nan=True) for order in orders):
            return orders[:1]
        even = [order for order in orders if _is_even(self.by_order[order])] if orders[1:] else []
        return even if len(even) == 1 else orders


def _is_even(moments: Floats) -> bool:
    """Tell whether dates are a series with one step, of time or of months, and few omissions."""
    moments = np.unique(moments[~np.isnan(moments)])
    if len(moments) < 3:
        return False
    fields = calendar.to_fields(moments)
    months = 12 * fields["year"] + fields["month"]
    is_monthly = np.ptp(fields["day"]) == 0 and np.diff(months).all()
    steps = np.diff(months if is_monthly else moments)
    return bool(not (steps % steps.min()).any() and steps.min() >= 0.8 * steps.mean())


@dataclass(frozen=True)
class _Shape:
    """The texts of one shape, by index and as characters of shape (texts, length)."""

    rows: Integers
    characters: Integers
    match: re.Match[str]

    @property
    def lengths(self) -> list[int]:
        """The digits in each part of the date; 0 for a month's name or for no third part."""
        return [(self.match[part] or "").count("0") for part in _PARTS]

    def number(self, group: str, digits: int = 4) -> Floats:
        """Return a field's first digits as a number for each text, or 0 if the shape lacks it."""
        start, stop = self.match.span(group)
        values = np.zeros(len(self.rows))
        for index in range(start, min(stop, start + digits)):
            values = 10 * values + (self.characters[:, index] - ord("0"))
        return values

    def parts(self, order: str) -> dict[str, str]:
        """Return the group for each of "d", "m" and "y", or nothing if `order` cannot be meant."""
        lengths, has_name = self.lengths, self.match["first"].isalpha()
        if self.match["third"]:
            order = "ymd" if lengths[0] == 4 else "mdy" if has_name else order
        elif 4 in lengths or has_name:
            order = "ym" if lengths[0] == 4 else "my"
        else:
            return {}
        sizes = dict(zip(order, lengths, strict=False))
        fits = sizes["y"] in (2, 4) and sizes["m"] <= 2 and 1 <= sizes.get("d", 1) <= 2
        # 2021-1 and 2021.01 are more often a term's code and a number than a month.
        is_month = (sizes["m"] != 1 and self.match["gap"] in "-/") or not sizes["m"]
        return dict(zip(order, _PARTS, strict=False)) if fits and ("d" in sizes or is_month) else {}

    def fields(self, parts: dict[str, str]) -> dict[str, Floats]:
        """Return the fields that `calendar.to_milliseconds` takes."""
        match, hour, month = self.match, self.number("hour"), self.match[parts["m"]]
        if match["half"]:
            hour = np.where(hour > 12, hour, hour % 12 + 12 * (match["half"].upper() == "P"))
        offset = 60 * self.number("zone_hour") + self.number("zone_minute")
        ones = np.ones(len(self.rows))
        return {
            "year": self.number(parts["y"]),
            "month": calendar.month_number(month) * ones
            if month.isalpha()
            else self.number(parts["m"]),
            "day": self.number(parts["d"]) if "d" in parts else ones,
            "hour": hour,
            "minute": self.number("minute"),
            "second": self.number("seconds"),
            "millisecond": self.number("fraction", 3)
            * 10 ** max(3 - len(match["fraction"] or ""), 0),
            "zone": calendar.zone_minutes(match["zone"] or "")
            + (-offset if match["sign"] == "-" else offset),
        }


def _shapes(texts: Sequence[str]) -> list[_Shape]:
    data = "\0".join(texts).encode("ascii", "replace")
    shapes = Texts.of(data.translate(_AS_SHAPE).decode().split("\0"))
    found = {
        code: match for code, match in enumerate(map(_SHAPE.fullmatch, shapes.distinct)) if match
    }
    if not found or len(shapes.codes) != len(texts):
        return []
    array = np.frombuffer(data, np.uint8)
    starts = np.r_[0, np.flatnonzero(array == 0) + 1]
    order = np.argsort(shapes.codes, kind="stable")
    groups = np.split(order, np.cumsum(np.bincount(shapes.codes))[:-1])
    windows = np.lib.stride_tricks.sliding_window_view
    return [
        _Shape(groups[code], windows(array, match.end())[starts[groups[code]]], match)
        for code, match in found.items()
    ]


def _moments(
    shapes: list[_Shape], count: int, order: str, first_year: int | None
) -> tuple[Floats, int | None]:
    """Return each text's date in one order, and the first year that two digits stand for."""
    read = [
        (shape, parts, shape.fields(parts)) for shape in shapes if (parts := shape.parts(order))
    ]
    short = [fields for shape, parts, fields in read if len(shape.match[parts["y"]]) == 2]
    if short:
        first_year = first_year or _first_year(np.concatenate([fields["year"] for fields in short]))
        for fields in short:
            fields["year"] = first_year + (fields["year"] - first_year) % 100
    moments = np.full(count, np.nan)
    for shape, parts, fields in read:
        if "d" not in parts:  # Other pairs of numbers are ranges and codes.
            fields["year"] = np.where(abs(fields["year"] - 1900) <= 300, fields["year"], np.nan)
        moments[shape.rows] = calendar.to_milliseconds(fields, len(shape.rows))
    return moments, first_year if short else None


def _first_year(years: Floats) -> int:
    """Return where the century starts that keeps two-digit `years` together.

    It starts in the middle of their largest gap, which leaves room for a test file's dates.
    """
    distinct = np.unique(years).astype(int)
    gaps = np.diff(distinct, append=distinct[0] + 100)
    limit = time.gmtime().tm_year + YEARS_AHEAD
    last = limit - (limit - int(distinct[gaps.argmax()])) % 100
    return last + int(gaps.max()) // 2 - 99


def order_of(pattern: str) -> str:
    """Return the order of day, month and year in a Java date pattern, such as "dmy"."""
    return "".join(dict.fromkeys(re.findall("[dMy]", pattern))).lower()
