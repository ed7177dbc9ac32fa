"""The rules by which a column was read."""

from dataclasses import dataclass
from typing import Any

HOURS, MINUTES = "hours", "minutes"


@dataclass(frozen=True, slots=True)
class Spelling:
    """How a table wrote a column, so that a test file is read as its training file was."""

    decimal: str | None = None
    """The decimal mark of its numbers."""
    encoding: str | None = None
    """The file's code page, if it was not Unicode."""
    first_year: int | None = None
    """The first of the 100 years that two digits stand for."""
    missing_mark: str | None = None
    """The word, such as NA, that all the missing cells of a column of labels had."""
    label_values: tuple[float | None, ...] = ()
    """For labels that a table now gives as dates or numbers, the value of each."""
    has_magnitudes: bool = False
    """Whether a word such as K or million multiplied its numbers, and so was not their unit."""
    missing: tuple[str, ...] = ()
    """The texts that the user's flags made missing."""
    not_missing: tuple[str, ...] = ()
    """The texts that the user's flags made data."""
    clock: str | None = None
    """What the 45 of the time 45:00 counts: `HOURS` or `MINUTES`."""
    date_order: str | None = None
    """The order of day, month and year that was given or that its cells needed, such as "dmy"."""
    has_given_pattern: bool = False
    """Whether the user gave the attribute's date pattern, which then comes before any guess."""
    condition: Any = None
    """Of a class that a formula derived from the column, the `ClassCondition` that did so."""

    def follows(self, trained: "Spelling") -> bool:
        """Tell whether a column's values need no change to follow the `trained` rules."""
        has_marks = self.missing == trained.missing or {*self.missing} >= {*trained.missing}
        return has_marks and not (self.mistakes_minutes(trained) or self.lacks_condition(trained))

    def lacks_condition(self, trained: "Spelling") -> bool:
        """Tell whether the `trained` class is derived from this column, which is yet to be done."""
        return trained.condition is not None and self.condition is None

    def mistakes_minutes(self, trained: "Spelling") -> bool:
        """Tell whether all its times were read as hours, and are minutes by the `trained` rules."""
        return self.clock == HOURS and trained.clock == MINUTES
