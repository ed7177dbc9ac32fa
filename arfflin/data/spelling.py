"""The rules by which a column was read."""

from dataclasses import dataclass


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
