"""Comparing the unit of a test file's column with the one that it had in training."""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, note, quote
from arfflin.data.attribute import Attribute

FRACTIONS = {"%": 2, "‰": 3}
"""The units that are part of the number, with the places by which each shifts its point."""
POINTS = {"percentage points": ("%", 100), "per mille points": ("‰", 1000)}
"""The units in which 7% is 7, with the unit that a table gives and the factor from it."""


def in_unit(column: Floats, given: Attribute, wanted: Attribute, source: str) -> Floats:
    """Return a `given` column, of shape (rows,), in the `wanted` unit, or raise a DataError.

    Plain numbers match any unit, except where they look like the points of a percentage.
    """
    unit, factor = POINTS.get(wanted.unit, (wanted.unit, 1))
    if given.unit == unit:
        return np.round(column * factor, 12)  # 0.07 times 100 is not exactly 7.
    sizes = np.abs(column[np.nan_to_num(column) != 0])
    if not len(sizes):
        return column
    here, there = (f"in {quote(u)}" if u else "plain numbers" for u in (given.unit, wanted.unit))
    cause = f"its cells are {here} here but {there} in the training data"
    if (given.unit and unit) or factor > 1 or (unit in FRACTIONS and np.median(sizes) > 1):
        raise DataError(f"{cause}; write both alike", source, attribute=given.name)
    if {given.unit, unit} & FRACTIONS.keys():
        note(f"{source or 'the data'}: {quote(given.name)}: {cause}; 7% counts as 0.07")
    return column
