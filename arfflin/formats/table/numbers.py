"""Numbers as people write them in tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.data.spelling import HOURS, MINUTES
from arfflin.data.units import FRACTIONS
from arfflin.formats.table.cells import WHOLE, Parsed, Texts, chosen, matches

EXACT_WHOLE = 2.0**53
"""From here on, a double cannot hold every whole number."""

MANY_CODES = 10
SHORT_SECONDS = 7200
"""Times that are mostly below this are durations, which people write as 45:00 under an hour."""

CURRENCIES = (
    r"(?:[A-Z]{1,2}|Mex)?\$|[€£¥₹₩₽]|R[sp]\.?|Kč|kr\.?|zł|KSh|Ksh|Tk\.?|USD|EUR|GBP|CHF|CZK|JPY|CNY"
    r"|RMB|INR|PKR|IDR|MYR|KRW|AUD|NZD|CAD|HKD|SGD|BRL|MXN|ZAR|NGN|KES|AED|SEK|NOK|DKK|PLN|HUF"
)
MAGNITUDES = {
    **dict.fromkeys(("k", "K", "thousand"), 3),
    **dict.fromkeys(("lakh", "Lakh", "lakhs", "Lakhs", "Lac"), 5),
    **dict.fromkeys(("M", "mn", "million", "Million"), 6),
    **dict.fromkeys(("Cr", "crore", "Crore"), 7),
    **dict.fromkeys(("B", "bn", "billion", "Billion"), 9),
    **dict.fromkeys(("T", "trillion", "Trillion"), 12),
}
"""The power of ten that each word after a number stands for."""
MAGNITUDE = "|".join(MAGNITUDES)
KNOWN_UNITS = (
    rf"{CURRENCIES}|%|‰|°[CF]?|[kmµ]?g|lbs?|oz|[kcdmµn]?m[²³23]?|ft|mi|[md]?[lL]|[mµn]?s|sec|min"
    r"|hrs?|h|[kMG]?Hz|[kM]?Wh?|[KkMGT]i?B|km/h|m/s|mph|[hkM]?Pa|bar|kcal|ppm|px"
)
_PLAIN = re.compile(
    r"[+-]?(?![1-9][0-9]{0,2}\.[0-9]{3}$)"
    r"(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]+)?|(?i:inf(?:inity)?))"
)
_PARTS = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-])? ?(?P<before>{CURRENCIES}|[^\x00-\x7f])? ?(?P<late_sign>[-(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][+-]?[0-9]+)?(?P<minus>-)?"
    rf"(?P<magnitude>{MAGNITUDE})??"
    rf"(?P<after> ?(?:{KNOWN_UNITS})| [^\W\d_]{{1,12}}| ?[^\x00-\x7f][A-Z]?)?(?P<close>\))?"
)
_ACCOUNTING_ZERO = re.compile(rf"({CURRENCIES}) *-|- +({CURRENCIES})")
_MAY_BE_NUMBER = (
    r"(?s).{0,5}[0-9０-９].{0,50}|[+-]?(?i:inf(?:inity)?)|[0-9.]+|" + _ACCOUNTING_ZERO.pattern
)
_AS_SHAPE = bytes.maketrans(b"0123456789", b"2" * 10)
"""A 2 may stand wherever any digit may, even in the unit m2."""
_SPELLINGS = {
    ".": r"[0-9]*\.?[0-9]*|(?:[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})"
    r"(?:\.[0-9]*)?",
    ",": r"[0-9]*(?:,[0-9]+)?|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+(?:,[0-9]+)?",
}
_LOOK_ALIKES = str.maketrans(
    "０１２３４５６７８９．，－＋−–\u00a0\u202f\u2009’", "0123456789.,-+--   '"
)


_NOT_PLAIN = str.maketrans("", "", "0123456789.,eE+- \n")
_SHOWS_MARK = {
    mark: re.compile(
        rf"[{mark}](?:(?![0-9]{{3}} *$)|(?<![1-9].)(?<![0-9]{{2}}.)|(?<=[0-9]{{4}}.))", re.M
    )
    for mark in ".,"
}
"""A mark that cannot be one of thousands, as the one in 1.234 could."""
_PADDED = re.compile(r"\n *0[0-9]")
_CLOCK = re.compile(
    r"(?i)(-)?(?:(\d+) days?,? )?(\d{1,4}):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?: ?([ap])\.?m\.?)?"
)


def parse_plain(cells: Sequence[str], missing: frozenset[str]) -> Parsed | None:
    """Parse cells that are all plain numbers or `missing`, or return None if any leaves doubt.

    This is the quick way to what `Numbers` gives, for cells whose spelling says nothing further.
    """
    if (found := _plain(cells)) or not (marks := missing.intersection(cells)):
        return found
    known = ~np.fromiter(map(marks.__contains__, cells), bool, len(cells))
    if (found := _plain(chosen(cells, known))) is None:
        return None
    values = np.full(len(cells), np.nan)
    values[known] = found.values
    return Parsed(values, found.form, marks)


def _plain(cells: Sequence[str]) -> Parsed | None:
    text = "\n".join(("", *cells, ""))
    form = "," if "," in text else "." if "." in text else WHOLE
    if not cells or text.translate(_NOT_PLAIN):
        return None
    if _PADDED.search(text) if form == WHOLE else not _SHOWS_MARK[form].search(text):
        return None
    if form == ",":
        if "." in text or ",\n" in text:
            return None
        cells = [cell.replace(",", ".") for cell in cells]
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        return None
    return None if form == WHOLE and np.abs(values).max() >= EXACT_WHOLE else Parsed(values, form)


@dataclass(frozen=True)
class Numbers:
    """Texts read as numbers with each decimal mark. What is not a number with one is NaN there."""

    by_mark: dict[str, Floats]
    units: list[str]
    has_magnitude: Mask
    """Whether a word such as the K of 1.5K has multiplied the number."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Numbers":
        """Read each of `texts`."""
        point, comma = np.full((2, len(texts)), np.nan)
        units, powers = [""] * len(texts), np.zeros(len(texts))
        for index in np.flatnonzero(_have_shapes_of_numbers(texts)).tolist():
            point[index], comma[index], units[index], powers[index] = _parse_number(texts[index])
        return cls({".": point, ",": comma}, units, powers > 0)

    @property
    def is_number(self) -> Mask:
        return ~(np.isnan(self.by_mark["."]) & np.isnan(self.by_mark[","]))

    def only_with(self, mark: str) -> Mask:
        """Return which texts are numbers with this decimal mark alone."""
        return self.is_number & np.isnan(self.by_mark["." if mark == "," else ","])

    @property
    def is_ambiguous(self) -> Mask:
        """Texts such as 1,234."""
        point, comma = self.by_mark["."], self.by_mark[","]
        return (point != comma) & ~np.isnan(point) & ~np.isnan(comma)


def _have_shapes_of_numbers(texts: Sequence[str]) -> Mask:
    """Return which texts may be numbers. Many codes differ only in digits, so one tells for all."""
    # Bytes are translated several times as fast as strings.
    encoded = (text.encode(errors="replace") for text in texts)
    shapes = Texts.of([text.translate(_AS_SHAPE).decode() for text in encoded])
    may_be = matches(shapes.distinct, _MAY_BE_NUMBER)
    may_be[may_be] = [
        bool(_PLAIN.fullmatch(s) or _ACCOUNTING_ZERO.fullmatch(s) or _find_parts(s))
        for s in chosen(shapes.distinct, may_be)
    ]
    return may_be[shapes.codes]


def _find_parts(text: str) -> re.Match[str] | None:
    return _PARTS.fullmatch(text.translate(_LOOK_ALIKES))


def _parse_number(text: str) -> tuple[float, float, str, int]:
    """Return the value with a decimal point and with a comma, the unit and the magnitude."""
    if _PLAIN.fullmatch(text):
        return float(text), np.nan if "." in text else float(text), "", 0
    if zero := _ACCOUNTING_ZERO.fullmatch(text):
        return 0.0, 0.0, zero[1] or zero[2], 0
    if not (found := _find_parts(text)):
        return np.nan, np.nan, "", 0
    parts = found.groupdict("")
    signs = parts["open"] + parts["sign"] + parts["late_sign"] + parts["minus"]
    if len(signs) > 1 or (signs == "(") != bool(parts["close"]):
        return np.nan, np.nan, "", 0
    if parts["minus"] and parts["digits"].isdigit():
        return np.nan, np.nan, "", 0  # 12.50- is an accountant's number, but 50- is an age band.
    sign = -1 if signs in ("(", "-") else 1
    unit = parts["before"] + parts["after"].strip()
    power = MAGNITUDES.get(parts["magnitude"], 0)
    exponent = f"e{int(parts['exponent'][1:] or 0) + power - FRACTIONS.get(unit, 0)}"
    point, comma = (sign * _value(parts["digits"], exponent, mark) for mark in ".,")
    return point, comma, unit, power


def _value(digits: str, exponent: str, mark: str) -> float:
    if digits.isdigit():
        return float(digits + exponent)
    if not re.fullmatch(_SPELLINGS[mark], digits):
        return np.nan
    return float(re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".") + exponent)


def fragile_digits(texts: Sequence[str]) -> list[str]:
    """Return the runs of digits of which a float would lose a leading zero or a last digit."""
    suspects = (text for text in texts if len(text) > 15 or text[:1] == "0")
    return [t for t in suspects if t.isascii() and t.isdigit() and f"{float(t):.0f}" != t]


def are_codes(texts: Sequence[str]) -> bool:
    """Tell whether distinct texts are all digits, and too long for floats or padded with zeros.

    A column is padded if its leading zeros bring cells to the width of the others. A few that do
    not, or that stand beside as many shorter cells, are slips in a column of numbers.
    """
    fragile = fragile_digits(texts)
    if not fragile or not all(text.isascii() and text.isdigit() for text in texts):
        return False
    if any(fragile_digits([text.lstrip("0")]) for text in fragile):
        return True
    widths = list(set(map(len, fragile)))
    lengths = np.array([len(text) for text in texts if text != "0"])
    is_usual = len(fragile) >= MANY_CODES or np.isin(lengths, widths).mean() >= 0.5
    return bool(is_usual and len(fragile) > (lengths < min(widths)).sum())


def clock_seconds(texts: Sequence[str], trained: str | None = None) -> Floats:
    """Read times of day and durations as seconds, with NaN for any other text.

    Two parts are what they were in the `trained` column. Otherwise they are hours and minutes,
    unless they have a fraction or stand beside texts with three, as the times of a race do.
    """
    found = [_CLOCK.fullmatch(text) if ":" in text else None for text in texts]
    clocks = list(filter(None, found))
    are_minutes = trained == MINUTES if trained else any(clock[5] or clock[6] for clock in clocks)
    are_minutes = are_minutes and not any(clock[7] for clock in clocks)
    seconds = np.full(len(texts), np.nan)
    seconds[list(compress(range(len(texts)), found))] = [_seconds(c, are_minutes) for c in clocks]
    return seconds


def clock_unit(times: Sequence[str], seconds: Floats) -> str | None:
    """Return what the first of two parts counts among `times`, as far as those show it."""
    if matches(times, r"(?i).*[ap]\.?m\.?").any():
        return None
    if matches(times, r"[^:]*:\d\d").all():
        return HOURS
    is_short = np.median(np.abs(seconds)) < SHORT_SECONDS
    return MINUTES if is_short or matches(times, "[^:]*:[^:]*").any() else None


def _seconds(clock: re.Match[str], are_minutes: bool) -> float:
    sign, days, hour, minute, second, fraction, half = clock.groups("")
    if not second and (are_minutes or (fraction and not half)):
        hour, minute, second = "0", hour, minute
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour)
    whole = ((int(days or 0) * 24 + hours) * 60 + int(minute)) * 60 + int(second or 0)
    return float(f"{sign}{whole}.{fraction[1:]}")
