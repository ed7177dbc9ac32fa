"""Reading a column as numbers: its decimal mark, its unit, and any stray word."""

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import note, quote
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute
from arfflin.formats.table.cells import matches
from arfflin.formats.table.column import Column, ColumnType
from arfflin.formats.table.numbers import CURRENCIES


def read_numbers(column: Column) -> ColumnType:
    values = np.where(column.is_number, column.tally.numbers.by_mark[_decimal_mark(column)], np.nan)
    if (strays := column.is_given & np.isnan(values)).any():
        raise column.fault(
            strays,
            "{cell} is not a number like the others; correct it, or give --missing {cell} "
            f"if it means missing, or --nominal {quote(column.name)} to read labels",
        )
    attribute = Attribute(column.name, unit=_common_unit(column, values))
    return ColumnType(attribute, column.tally.texts, np.where(column.is_given, values, np.nan))


def _decimal_mark(column: Column) -> str:
    numbers, tally = column.tally.numbers, column.tally
    if column.options.decimal:
        return column.options.decimal
    evidence = {mark: tally.rows(column.is_given & numbers.only_with(mark)) for mark in ".,"}
    if any(evidence.values()):
        return max(evidence, key=evidence.__getitem__)
    unsure = column.is_given & numbers.is_ambiguous
    if not unsure.any():
        return "."
    if mark := column.dialect.mark or _mark_by_habit(column, unsure):
        return mark
    raise column.fault(
        unsure, "{cell} could have decimals or thousands; give --decimal . or --decimal ,"
    )


def _mark_by_habit(column: Column, unsure: Mask) -> str | None:
    """For a column whose every mark is followed by exactly three digits."""
    texts, delimiter = column.tally.texts, column.dialect.delimiter
    whole = np.abs(column.tally.numbers.by_mark["."][column.is_given & ~unsure])
    if matches(texts[unsure], ".*[$£¥].*").all():
        return "."
    if not matches(texts[unsure], "[^,]*").all():
        return "." if delimiter == "," and (whole >= 100).any() else None
    # Beside 256, 16.000 is likely to be a larger number and not a smaller one.
    largest = np.abs(column.tally.numbers.by_mark["."][unsure]).max()
    is_suspect = (whole > max(largest, 99)).any() and matches(texts[unsure], r".*0\D*").any()
    return None if delimiter == ";" or is_suspect else "."


def _common_unit(column: Column, values: Floats) -> str:
    units = column.tally.numbers.units
    counts = column.is_given & (values != 0)
    if not (marked := counts & (units != "")).any():
        return ""
    unit: str = units[marked][0]
    may_be_bare = matches([unit], CURRENCIES)[0]
    others = counts & (units != unit) & (marked | (not may_be_bare))
    if others.any() or (column.tally.parsed_count and not may_be_bare):
        usual = marked & ~others
        is_rare = column.tally.rows(others) + column.tally.parsed_count >= column.tally.rows(usual)
        raise column.fault(
            usual if is_rare else others,
            "{cell} is not in the same unit as the other cells; write them all alike, "
            f"or give --nominal {quote(column.name)} to read labels",
        )
    example = column.tally.first(marked)[0]
    note(
        f"{column.file}: {quote(column.name)} is read without its unit, "
        f"so {quote(example)} is {format_shortest(values[marked][0])}"
    )
    return unit
