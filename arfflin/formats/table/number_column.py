"""Reading a column as numbers: its decimal mark, its unit, and any stray word."""

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import quote
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute
from arfflin.data.spelling import Spelling
from arfflin.formats.table.cells import among, chosen, matches
from arfflin.formats.table.column import Column, ColumnType, Context, TextsNeededError
from arfflin.formats.table.numbers import CURRENCIES, clock_unit


def read_numbers(column: Column, context: Context) -> ColumnType:
    """Return the numeric type of a column, or raise at a cell that is no number."""
    for word in ({*column.texts} & context.marks.among_values) | column.tally.marks:
        if word not in context.marks.among_text and word not in context.marks.not_missing:
            context.missing_words.setdefault(word, []).append(column.name)
    if column.holds_times:
        return _read_times(column, context)
    mark = _decimal_mark(column, context)
    if column.tally.forms & {"." if mark == "," else ","}:
        raise TextsNeededError
    values = np.where(column.is_number, column.numbers.by_mark[mark], np.nan)
    column.require_values(context, values, "a number")
    point, comma = column.numbers.by_mark.values()
    has_marks = mark in column.tally.forms or not np.array_equal(point, comma, equal_nan=True)
    multiplied = column.is_number & column.numbers.has_magnitude
    if multiplied.any():
        column.tell(context, f"has magnitudes, so {_example(column, multiplied, values)}")
    spelling = Spelling(
        decimal=mark if has_marks or context.options.decimal else context.decimal,
        has_magnitudes=bool(multiplied.any()),
    )
    attribute = Attribute(
        column.name, unit=_common_unit(column, context, values), spelling=spelling
    )
    return column.typed(attribute, values)


def _example(column: Column, texts: Mask, values: Floats) -> str:
    return f"{quote(column.tally.first(texts)[0])} is {format_shortest(values[texts][0])}"


def _read_times(column: Column, context: Context) -> ColumnType:
    if column.tally.forms:
        raise TextsNeededError
    seconds = np.where(column.is_given, column.seconds, np.nan)
    column.require_values(context, seconds, "a time")
    example = _example(column, is_time := ~np.isnan(seconds), seconds)
    column.tell(context, f"holds times, which are read as seconds, so {example}; see --nominal")
    trained = column.wanted.spelling.clock if column.wanted else None
    unit = trained or clock_unit(chosen(column.texts, is_time), seconds[is_time])
    return column.typed(Attribute(column.name, spelling=Spelling(clock=unit)), seconds)


def _decimal_mark(column: Column, context: Context) -> str:
    if context.options.decimal:
        return context.options.decimal
    numbers, forms = column.numbers, column.tally.forms
    evidence = {
        mark: (column.is_number & numbers.only_with(mark)).sum() + (np.inf if mark in forms else 0)
        for mark in ".,"
    }
    if any(evidence.values()):
        return max(evidence, key=evidence.__getitem__)
    if not (unsure := column.is_number & numbers.is_ambiguous).any():
        return "."
    trained = column.wanted.spelling.decimal if column.wanted else None
    if mark := context.decimal or trained or _mark_by_habit(column, context, unsure):
        return mark
    cause = "{cell} could have decimals or thousands; give --decimal . or --decimal ,"
    raise column.fault(context, unsure, cause)


def _mark_by_habit(column: Column, context: Context, unsure: Mask) -> str | None:
    """Return the likely mark of a column whose every mark is followed by exactly three digits."""
    if column.tally.forms:
        raise TextsNeededError
    texts, sizes = chosen(column.texts, unsure), np.abs(column.numbers.by_mark["."])
    whole = sizes[column.is_number & ~unsure]
    if matches(texts, ".*[$£¥].*").all():
        return "."
    if not matches(texts, "[^,]*").all():
        # A writer who has decimal commas does not separate cells by commas.
        return (
            "." if context.delimiter == "," and ((whole >= 100).any() or not len(whole)) else None
        )
    # Beside 256, 16.000 is likely to be a larger number and not a smaller one.
    is_suspect = (whole > max(sizes[unsure].max(), 99)).any() and matches(texts, r".*0\D*").any()
    return None if context.delimiter == ";" or is_suspect else "."


def _common_unit(column: Column, context: Context, values: Floats) -> str:
    """Return the one unit of a column's numbers. 0 needs none, and neither does money."""
    counts, units = np.abs(values) > 0, column.numbers.units
    if not (marked := counts & ~among(units, [""])).any():
        return ""
    unit = units[int(marked.argmax())]
    may_be_bare = matches([unit], CURRENCIES)[0]
    if column.tally.forms and not may_be_bare:
        raise TextsNeededError
    others = counts & ~among(units, [unit, ""] if may_be_bare else [unit])
    if others.any():
        usual = marked & ~others
        cause = "{cell} is not in the same unit as the other cells; write them all alike"
        raise column.fault(
            context,
            usual if others.sum() >= usual.sum() else others,
            f"{cause}, or give --nominal {quote(column.name)} to read labels",
        )
    example = _example(column, marked, values)
    column.tell(context, f"is read as plain numbers, so {example}; --nominal reads labels")
    return unit
