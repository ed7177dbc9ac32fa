"""Deciding what a column is. Where its cells leave doubt, the user is asked, not guessed for."""

import numpy as np

from arfflin.common.arrays import Mask
from arfflin.common.errors import note, quote, quote_list
from arfflin.data.attribute import Attribute, Kind
from arfflin.formats.date_pattern import DatePattern, repaired
from arfflin.formats.table.cells import matches
from arfflin.formats.table.column import Column, ColumnType
from arfflin.formats.table.date_column import read_dates
from arfflin.formats.table.label_column import look_for_stray_rows, read_labels
from arfflin.formats.table.number_column import read_numbers
from arfflin.formats.table.numbers import ALWAYS_MISSING, MEANS_MISSING

FEW_CODES = 12
MANY_WORDS = 10


def typed(column: Column, wanted: Attribute | None) -> ColumnType:
    """As `wanted`, from the user or the training data, or else as the cells suggest."""
    kind = wanted.kind if wanted else _inferred_kind(column)
    if kind is Kind.NUMERIC:
        return read_numbers(column)
    if kind is Kind.DATE:
        return read_dates(column, wanted.date_format if wanted else None)
    if kind is Kind.NOMINAL:
        if wanted is None or wanted.labels:
            look_for_stray_rows(column, wanted.labels if wanted else ())
        return read_labels(column, wanted.labels if wanted else ())
    marks = np.array([*ALWAYS_MISSING, *column.options.missing], dtype=object)
    return ColumnType(Attribute(column.name, Kind.STRING), marks, np.full(len(marks), np.nan))


def _inferred_kind(column: Column) -> Kind:
    tally = column.tally
    words = column.is_given & ~column.is_number
    if tally.parsed_count or not words.any():
        return Kind.DATE if _fits_date_format(column) else Kind.NUMERIC
    dates = column.is_given & tally.dates.is_date
    has_long_years = matches(tally.texts[dates], r".*[0-9]{4}.*").any()
    is_mostly_dates = has_long_years and tally.rows(dates) > tally.rows(column.is_given) / 2
    are_versions = (
        not has_long_years and matches(tally.texts[dates], r"[0-9]\..*|.*\.[0-9]\..*").any()
    )
    are_all_dates = not (column.is_given & ~dates).any() and not are_versions
    if is_mostly_dates or are_all_dates or _fits_date_format(column):
        return Kind.DATE
    numbers = column.is_given & column.is_number
    if not numbers.any() or (
        tally.rows(words) > tally.rows(numbers) and words.sum() > numbers.sum()
    ):
        return Kind.NOMINAL
    if not _is_mixture_of_labels(column, numbers, words):
        return Kind.NUMERIC
    note(
        f"{column.file}: {quote(column.name)} has numbers and words "
        f"({quote_list(tally.texts[words].tolist(), 3)}), so it is read as labels"
    )
    return Kind.NOMINAL


def _fits_date_format(column: Column) -> bool:
    if not (column.options.date_format and column.is_given.any()) or column.options.date:
        return False
    pattern = DatePattern(repaired(column.options.date_format))
    return not np.isnan(pattern.parse(column.tally.texts[column.is_given].tolist())).any()


def _is_mixture_of_labels(column: Column, numbers: Mask, words: Mask) -> bool:
    """Codes such as 2, 3, 4, more; or identifiers, some of which happen to be all digits."""
    tally = column.tally
    are_whole = matches(tally.texts[numbers], "-?[0-9]+").all()
    if not are_whole or matches(tally.texts[words], MEANS_MISSING).all():
        return False
    are_codes = numbers.sum() <= FEW_CODES and (
        (tally.counts[words] > 1).all() or tally.rows(words) >= tally.rows(numbers)
    )
    return bool(are_codes) or bool(
        words.sum() >= MANY_WORDS and tally.rows(words) > tally.rows(numbers) / 10
    )
