"""The texts that stand for a missing value."""

from collections.abc import Sequence
from dataclasses import dataclass

from arfflin.data.attribute import Attribute
from arfflin.formats.options import ReadOptions

BLANK = ("", "?")
NOT_AVAILABLE = (
    "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "\\N", "#N/A", "#NA", "#DIV/0!",
    "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#ERROR!", "#SPILL!", "#CALC!", "#NV",
    "#WERT!", "Err:502",
)  # fmt: skip
"""What R, pandas, databases and spreadsheets write. These are missing in any column."""
NO_NUMBER = (
    "None", "none", "NONE", "-", "--", "---", "–", "—", ".", "..", "...", "na", "Na", "N.A.",
    "n.a.", "N/a", "NAN", "Nan", "-nan", "Null", "NaT",
)  # fmt: skip
"""These are missing among numbers or dates, and labels among text."""

PUNCTUATION = r"[-–—_*?.…:/#]+"
"""Any such cell is missing in a column that proves to be numbers, times or dates."""
MAY_MEAN_MISSING = rf"(?i){PUNCTUATION}|x+|nil|missing|unknown|n\.?/?[adr]\.?|error|tbd|<.*"
"""Words that may well mark a missing number, which is for the user to say."""


@dataclass(frozen=True)
class Marks:
    """The texts that are missing among text, and those that are missing among values."""

    among_text: frozenset[str]
    among_values: frozenset[str]
    not_missing: frozenset[str]

    @classmethod
    def of(cls, options: ReadOptions, like: Sequence[Attribute] | None) -> "Marks":
        """Return the usual marks, with those that the user adds and without those taken away.

        A mark such as NA that is taken away becomes a label, but stays missing among numbers.
        A file that is read `like` training data has that one's marks too.
        """
        trained = [attribute.spelling for attribute in like or ()]
        added = {mark for spelling in trained for mark in spelling.missing}
        data = frozenset(options.not_missing).union(*(s.not_missing for s in trained))
        among_text = frozenset({*BLANK, *NOT_AVAILABLE, *options.missing, *added})
        return cls(among_text - data, among_text | {*NO_NUMBER} - data, data)
