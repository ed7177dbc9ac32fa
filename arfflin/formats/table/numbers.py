"""Numbers as people write them in tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arfflin.common.arrays import Flags, Floats
from arfflin.formats.table.cells import Strings, matches, strings

NOT_AVAILABLE = (
    "NA", "N/A", "n/a", "na", "N.A.", "n.a.", "NaN", "nan", "NAN", "-nan", "NULL", "null", "Null",
    "NaT", "<NA>", ".", "\\N", "#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!",
    "#NULL!", "#ERROR!", "#SPILL!", "#CALC!", "#NV", "#WERT!", "Err:502",
)  # fmt: skip
"""Missing in a column of numbers or dates, and labels in a column of text."""

CURRENCIES = r"[$€£¥₹₩₽]|US\$|R\$|USD|EUR|GBP|CHF|CZK|Kč|kr\.?|zł"
_KNOWN_UNITS = (
    rf"{CURRENCIES}|%|‰|°[CF]?|[kmµ]?g|lbs?|oz|[kcdmµn]?m[²³23]?|ft|mi|[md]?[lL]|[mµn]?s|sec|min"
    r"|hrs?|h|[kMG]?Hz|[kM]?Wh?|[KkMGT]i?B|km/h|m/s|mph|[hkM]?Pa|bar|kcal|ppm|px"
)
_PLAIN = r"[+-]?(?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?|(?i:inf(?:inity)?))"
_PARTS = (
    rf"^(?P<open>\()?(?P<sign>[+-])? ?(?P<before>{CURRENCIES})? ?(?P<late_sign>[-(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>[eE][+-]?[0-9]+)?(?P<minus>-)?"
    rf"(?P<after> ?(?:{_KNOWN_UNITS})| [^\W\d_]{{1,12}})?(?P<close>\))?$"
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
            point[unsure], comma[unsure], units[unsure] = _dressed(texts[unsure])
        return cls({".": point, ",": comma}, units)

    @property
    def is_number(self) -> Flags:
        return ~(np.isnan(self.by_mark["."]) & np.isnan(self.by_mark[","]))

    def only_with(self, mark: str) -> Flags:
        """The texts that show which decimal mark the table has."""
        return self.is_number & np.isnan(self.by_mark["." if mark == "," else ","])

    @property
    def is_ambiguous(self) -> Flags:
        """Texts such as 1,234."""
        point, comma = self.by_mark["."], self.by_mark[","]
        return (point != comma) & ~np.isnan(point) & ~np.isnan(comma)


def _dressed(texts: Strings) -> tuple[Floats, Floats, Strings]:
    """Values with a decimal point and with a decimal comma, and the unit of each text."""
    parts = strings(texts).str.translate(_LOOK_ALIKES).str.extract(_PARTS).fillna("")
    opens = (parts.open == "(") | (parts.late_sign == "(")
    signs = [opens, parts.sign == "-", parts.late_sign == "-", parts.minus == "-"]
    negatives = np.sum(signs, axis=0)
    is_sound = (parts.digits != "") & (opens == (parts.close == ")")) & (negatives < 2)
    values = [_value(parts, is_sound, mark) * (1 - 2 * negatives) for mark in ".,"]
    return values[0], values[1], (parts.before + parts.after.str.strip()).to_numpy(dtype=object)


def _value(parts: pd.DataFrame, is_sound: pd.Series, mark: str) -> Floats:
    valid = is_sound & parts.digits.str.fullmatch(_SPELLINGS[mark])
    bare = parts.digits.str.replace(f"[^0-9{mark}]", "", regex=True).str.replace(",", ".")
    return (bare + parts.exponent).where(valid, "nan").to_numpy(dtype=object).astype(float)


def is_known_unit(units: Strings) -> Flags:
    return matches(units, _KNOWN_UNITS)


def not_available(texts: Strings) -> Flags:
    return strings(texts).isin(NOT_AVAILABLE).to_numpy()
