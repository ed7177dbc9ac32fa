"""Reading a column as dates, in the one order of day and month that fits."""

import time

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import quote
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.spelling import Spelling
from arfflin.formats import calendar
from arfflin.formats.date_pattern import DatePattern, iso_pattern, repaired
from arfflin.formats.table.cells import ISO_DATE, WHOLE, chosen, matches
from arfflin.formats.table.column import FEW_VALUES, Column, ColumnType, Context, TextsNeededError
from arfflin.formats.table.dates import order_of

_DAY_PATTERNS = {"dmy": "dd/MM/yyyy", "mdy": "MM/dd/yyyy"}


def holds_dates(column: Column, context: Context) -> bool:
    """Tell whether nearly all of a column's cells are dates, or most are days with full years."""
    options, given, forms = context.options, column.given, column.tally.forms
    if options.date_format and not options.date and (given or forms <= {WHOLE, ISO_DATE}):
        if forms:
            raise TextsNeededError
        if given and not np.isnan(DatePattern(repaired(options.date_format)).parse(given)).any():
            return True
    if forms == {ISO_DATE} and not given:
        return True
    if ISO_DATE in forms:
        if forms - {ISO_DATE} or not column.dates.is_date[column.is_given].all():
            raise TextsNeededError
        return True
    if forms or not given or not column.dates.is_date.any():
        return False
    if column.dates.is_day.any():
        return bool(2 * column.dates.is_date.sum() > len(given))
    others = chosen(column.texts, column.is_given & ~column.dates.is_date)
    are_strays = (
        len(given) - len(others) > FEW_VALUES
        and column.is_nearly_all(column.dates.is_date)
        and not matches(others, r"\d+(?:\W\d+)+").any()  # Beside 2021-13, 2021-12 is a week.
    )
    return (not others or are_strays) and not _only_look_like_dates(column)


def _only_look_like_dates(column: Column) -> bool:
    """Tell versions such as 1.2.10, seasons such as 2010-11 and days such as Jan-31 from dates."""
    given = chosen(column.texts, column.dates.is_date)
    fields = calendar.to_fields(
        np.fmin.reduce(list(column.dates.by_order.values()))[column.dates.is_date]
    )
    are_seasons = (
        matches(given, r"\d{4}.\d\d").all()
        and ((fields["year"] + 1) % 100 == fields["month"]).all()
    )
    could_be_days = matches(given, r"\D+(?:0[1-9]|[12]\d|3[01])").all()
    return bool(
        matches(given, r"\d\..*|.*\.\d\..*").any()
        or are_seasons
        or (could_be_days and fields["year"].max() > time.gmtime().tm_year)
    )


def read_dates(column: Column, context: Context) -> ColumnType:
    """Return the date type of a column, or raise at a cell that is no date."""
    trained, order = column.wanted or Attribute(""), context.options.date_order
    pattern = repaired(context.options.date_format or "") or trained.date_format
    is_given = bool(context.options.date_format) or trained.spelling.has_given_pattern
    if is_given and column.tally.forms:
        raise TextsNeededError
    spelling = Spelling(date_order=order, has_given_pattern=is_given)
    moments = np.full(len(column.texts), np.nan)
    if pattern and (is_given or not column.dates.is_date[column.is_given].all()):
        moments = DatePattern(pattern).parse(column.texts)
    if not pattern or np.isnan(moments[column.is_given]).any():
        known = trained.spelling.date_order or order_of(pattern or "").replace("ymd", "")
        found = _date_order(column, context, known)
        guessed = column.dates.by_order[found]
        if np.isnan(guessed).sum() <= np.isnan(moments).sum():
            moments, pattern = guessed, _pattern(column, found, np.r_[guessed, column.tally.sample])
            first_year = column.dates.first_years[found]
            spelling = Spelling(first_year=first_year, date_order=found if first_year else order)
    column.require_values(context, moments, "a real date")
    attribute = Attribute(column.name, Kind.DATE, date_format=pattern, spelling=spelling)
    return column.typed(attribute, np.where(column.is_given, moments, np.nan))


def _pattern(column: Column, order: str, moments: Floats) -> str:
    """Return a Java pattern that records the order, so that a test file is read alike."""
    iso = iso_pattern(moments)
    if order == "ymd" or not matches(column.given, r"\d\d?\W+\d\d?\W+\d.*").any():
        return iso
    return iso.replace("yyyy-MM-dd", _DAY_PATTERNS[order]).replace("'T'", " ")


def _date_order(column: Column, context: Context, trained_order: str) -> str:
    dates, asked = column.dates, context.options.date_order
    if asked and not np.isnan(dates.by_order[asked]).all():
        return asked
    possible, likely = dates.possible_orders(), dates.likely_orders()
    for known in (
        trained_order,
        context.date_order if dates.has_slashes else "",
    ):
        if known in possible:
            return str(known)
    readings = np.array([dates.by_order[order] for order in possible])
    differ = dates.is_date & (readings != readings[0]).any(axis=0)
    if len(likely) > 1:
        flags = " or ".join(f"--date-order {order}" for order in likely)
        raise column.fault(
            context, differ, f"{{cell}} could be day-first or month-first; give {flags}"
        )
    if (differ.any() and not dates.is_day_first) or dates.first_years[likely[0]]:
        shown = differ if differ.any() else dates.is_date
        day = DatePattern("yyyy-MM-dd").format(dates.by_order[likely[0]][shown][:1])[0]
        example = f"{quote(column.tally.first(shown)[0])} is {day}"
        column.tell(context, f"is read so that {example}; see --date-order and --date-format")
    return likely[0]
