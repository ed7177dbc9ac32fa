"""Dates as people write them in tables."""

import re
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.formats import calendar
from arfflin.formats.date_pattern import iso_pattern
from arfflin.formats.table.cells import Strings, matches

_PART = r"(\d{1,4}+|[A-Z]{3,9}+)"
_GAP = r"(?:st|nd|rd|th)?([-/]|[.,] ?| )"
_DATE = re.compile(
    rf"^(?:(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*+,? )?{_PART}{_GAP}{_PART}{_GAP}(\d{{1,4}}+)\.?"
    r"(?:(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?(?: ?([AP]M))?"
    rf"(?: ?({calendar.ZONE}))?)?$|.*)",
    re.M | re.I | re.A,
)
_CANDIDATE = r"(?i)(?:[a-z]+,? )?[a-z0-9]{1,9}[-/., ]+[a-z0-9]{1,9}[-/., ]+[0-9].{0,40}"
ORDERS = ("dmy", "mdy", "ymd")


@dataclass(frozen=True)
class Dates:
    """Texts read as dates in each order of day, month and year; NaN where that gives none."""

    by_order: dict[str, Floats]
    is_shaped: Mask
    """Whether a text has the shape of a date, as 31/02/2024 does."""
    separator: str
    has_month_names: bool

    @classmethod
    def of(cls, texts: Strings) -> "Dates":
        by_order = {order: np.full(len(texts), np.nan) for order in ORDERS}
        is_shaped = matches(texts, _CANDIDATE)
        indices = np.flatnonzero(is_shaped)
        if not len(indices):
            return cls(by_order, is_shaped, "", False)
        first, gap, second, _, third, *clock = calendar.groups_by_line(
            _DATE, texts[indices].tolist()
        )
        time = _time_of_day(*clock)
        for order in ORDERS:
            parts = dict(zip(order, (first, second, third), strict=True))
            fields = {
                "day": calendar.each_distinct(_day, parts["d"]),
                "month": calendar.each_distinct(calendar.month_number, parts["m"]),
                "year": calendar.each_distinct(_year, parts["y"]),
            }
            by_order[order][indices] = calendar.to_milliseconds(fields | time, len(indices))
        is_shaped[indices] = np.array(first, dtype=object) != ""
        return cls(by_order, is_shaped, gap[0].strip(), first[0].isalpha() or second[0].isalpha())

    @property
    def is_date(self) -> Mask:
        return np.logical_or.reduce([~np.isnan(moments) for moments in self.by_order.values()])

    def likely_orders(self) -> list[str]:
        """The orders that read the most texts. More than one means that the texts do not tell."""
        counts = {
            order: int((~np.isnan(moments)).sum()) for order, moments in self.by_order.items()
        }
        best = [order for order in ORDERS if counts[order] == max(counts.values())]
        if "dmy" in best and (self.separator == "." or self.has_month_names):
            return ["dmy"]  # Nobody writes the month first with dots.
        if self.separator == "/" and len(best) > 1:
            best = [order for order in best if order != "ymd"]
        first = self.by_order[best[0]]
        same = all(np.array_equal(first, self.by_order[order], equal_nan=True) for order in best)
        return best[:1] if same else best

    def pattern(self, order: str, moments: Floats) -> str:
        """A Java pattern that records the order, so that a test file is read alike."""
        iso = iso_pattern(moments)
        if order == "ymd" or self.has_month_names:
            return iso
        day = "dd/MM/yyyy" if order == "dmy" else "MM/dd/yyyy"
        return iso.replace("yyyy-MM-dd", day).replace("'T'", " ")


def order_of(pattern: str) -> str:
    return "".join(dict.fromkeys(re.findall("[dMy]", pattern))).lower()


def _day(text: str) -> float:
    return calendar.whole_number(text) if len(text) <= 2 else np.nan


def _year(text: str) -> float:
    return calendar.full_year(text) if len(text) in (2, 4) else np.nan


def _time_of_day(*columns: tuple[str, ...]) -> dict[str, Floats]:
    *clock, fraction, half, zone = columns
    hour, minute, second = (calendar.each_distinct(lambda t: float(t or 0), c) for c in clock)
    afternoon = calendar.each_distinct(lambda t: {"AM": 0, "PM": 1}.get(t.upper(), np.nan), half)
    return {
        "hour": np.where(np.isnan(afternoon) | (hour > 12), hour, hour % 12 + 12 * afternoon),
        "minute": minute,
        "second": second,
        "millisecond": calendar.each_distinct(calendar.fraction_as_milliseconds, fraction),
        "zone": calendar.each_distinct(calendar.zone_minutes, zone),
    }
