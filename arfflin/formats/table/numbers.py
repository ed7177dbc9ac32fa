"""Numbers as people write them in tables."""

import re
from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.formats.table.cells import Strings, among, matches

ALWAYS_MISSING = ("", "?")

NOT_AVAILABLE = (
    "NA", "N/A", "n/a", "na", "N.A.", "n.a.", "NaN", "nan", "NAN", "-nan", "NULL", "null", "Null",
    "NaT", "<NA>", ".", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!",
    "#NULL!", "#ERROR!", "#SPILL!", "#CALC!", "#NV", "#WERT!", "Err:502",
)  # fmt: skip
"""Missing in a column of numbers or dates, and labels in a column of text."""

MEANS_MISSING = r"(?i)[-–—_x*?]+|none|nil|missing|unknown|n\.?/?[adr]\.?|error|tbd|<.*"
"""Words that may well mark a missing number, which is for the user to say."""

CURRENCIES = r"[$€£¥₹₩₽]|US\$|R\$|USD|EUR|GBP|CHF|CZK|Kč|kr\.?|zł"
_KNOWN_UNITS = (
    rf"{CURRENCIES}|%|‰|°[CF]?|[kmµ]?g|lbs?|oz|[kcdmµn]?m[²³23]?|ft|mi|[md]?[lL]|[mµn]?s|sec|min"
    r"|hrs?|h|[kMG]?Hz|[kM]?Wh?|[KkMGT]i?B|km/h|m/s|mph|[hkM]?Pa|bar|kcal|ppm|px"
)
_PLAIN = r"[+-]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][+-]?[0-9]+)?|(?i:inf(?:inity)?))"
_PARTS = re.compile(
    rf"(?P<open>\()?(?P<sign>[+-])? ?(?P<before>{CURRENCIES}|[^\x00-\x7f])? ?(?P<late_sign>[-(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][+-]?[0-9]+)?(?P<minus>-)?"
    rf"(?P<after> ?(?:{_KNOWN_UNITS})| [^\W\d_]{{1,12}}| ?[^\x00-\x7f][A-Z]?)?(?P<close>\))?"
)
_SPELLINGS = {
    ".": r"[0-9]*\.?[0-9]*|(?:[1-9][0-9]{0,2}(?:[,' ][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})"
    r"(?:\.[0-9]*)?",
    ",": r"[0-9]*(?:,[0-9]+)?|[1-9][0-9]{0,2}(?:[.' ][0-9]{3})+(?:,[0-9]+)?",
}
_LOOK_ALIKES = str.maketrans(
    "０１２３４５６７８９．，－＋−–\u00a0\u202f\u2009’", "0123456789.,-+--   '"
)


@dataclass(frozen=True)
class Numbers:
    """Texts read as numbers in both conventions. What is not a number in one is NaN there."""

    by_mark: dict[str, Floats]
    units: Strings

    @classmethod
    def of(cls, texts: Strings) -> "Numbers":
        plain = matches(texts, _PLAIN)
        point, units = np.full(len(texts), np.nan), np.full(len(texts), "", dtype=object)
        point[plain] = texts[plain].astype(float)
        comma = np.where(matches(texts, r"[^.]*"), point, np.nan)
        # The rest can be slow, so it is spared what surely is a plain number or surely is none.
        unsure = ~plain & matches(texts, r"(?s).{0,5}[0-9０-９].{0,50}")
        unsure |= matches(texts, r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
        if unsure.any():
            found = map(_parse_formatted_numbers, texts[unsure])
            point[unsure], comma[unsure], units[unsure] = zip(*found, strict=True)
        return cls({".": point, ",": comma}, units)

    @property
    def is_number(self) -> Mask:
        return ~(np.isnan(self.by_mark["."]) & np.isnan(self.by_mark[","]))

    def only_with(self, mark: str) -> Mask:
        """The texts that show which decimal mark the table has."""
        return self.is_number & np.isnan(self.by_mark["." if mark == "," else ","])

    @property
    def is_ambiguous(self) -> Mask:
        """Texts such as 1,234."""
        point, comma = self.by_mark["."], self.by_mark[","]
        return (point != comma) & ~np.isnan(point) & ~np.isnan(comma)


def _parse_formatted_numbers(text: str) -> tuple[float, float, str]:
    """The value with a decimal point and with a decimal comma, and the unit."""
    found = _PARTS.fullmatch(text.translate(_LOOK_ALIKES))
    parts = found.groupdict("") if found else {}
    signs = "".join(parts.get(name, "") for name in ("open", "sign", "late_sign", "minus"))
    if not parts or len(signs) > 1 or (signs == "(") != bool(parts["close"]):
        return np.nan, np.nan, ""
    sign = -1 if signs in ("(", "-") else 1
    point, comma = (sign * _value(parts["digits"], parts["exponent"], mark) for mark in ".,")
    return point, comma, parts["before"] + parts["after"].strip()


def _value(digits: str, exponent: str, mark: str) -> float:
    if not re.fullmatch(_SPELLINGS[mark], digits):
        return np.nan
    return float(re.sub(f"[^0-9{mark}]", "", digits).replace(",", ".") + exponent)


def is_known_unit(units: Strings) -> Mask:
    return matches(units, _KNOWN_UNITS)


def not_available(texts: Strings) -> Mask:
    return among(texts, NOT_AVAILABLE)


def is_absent(texts: Strings, further_marks: tuple[str, ...] = ()) -> Mask:
    """The texts that are missing in a column of numbers or dates."""
    return among(texts, (*ALWAYS_MISSING, *NOT_AVAILABLE, *further_marks))
