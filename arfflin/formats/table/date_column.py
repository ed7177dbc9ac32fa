"""Reading a column as dates, in the one order of day and month that fits."""

import numpy as np

from arfflin.common.errors import note, quote
from arfflin.data.attribute import Attribute, Kind
from arfflin.formats.date_pattern import DatePattern, repaired
from arfflin.formats.table.column import Column, ColumnType
from arfflin.formats.table.dates import order_of


def read_dates(column: Column, trained_pattern: str | None) -> ColumnType:
    texts, given = column.tally.texts, column.is_given
    pattern = repaired(column.options.date_format or "") or trained_pattern
    moments = DatePattern(pattern).parse(texts.tolist()) if pattern else None
    if column.options.date_order or moments is None or np.isnan(moments[given]).any():
        order = _date_order(column, order_of(pattern or ""))
        guessed = column.tally.dates.by_order[order]
        if moments is None or np.isnan(guessed).sum() <= np.isnan(moments).sum():
            moments, pattern = guessed, column.tally.dates.pattern(order, guessed)
    if (strays := given & np.isnan(moments)).any():
        raise column.fault(
            strays,
            "{cell} is not a real date like the others; correct it, or give --missing {cell}, "
            f"--date-format, or --nominal {quote(column.name)} to read labels",
        )
    attribute = Attribute(column.name, Kind.DATE, date_format=pattern)
    return ColumnType(attribute, texts, np.where(given, moments, np.nan))


def _date_order(column: Column, trained_order: str) -> str:
    dates = column.tally.dates
    likely, asked = dates.likely_orders(), column.options.date_order
    if asked and not np.isnan(dates.by_order[asked]).all():
        return asked
    if len(likely) == 1:
        _note_short_years(column, likely[0])
        return likely[0]
    for known in (trained_order.replace("ymd", ""), column.dialect.order):
        if known in likely:
            return str(known)
    readings = np.array([dates.by_order[order] for order in likely])
    raise column.fault(
        dates.is_date & (readings != readings[0]).any(axis=0),
        "{cell} could be day-first or month-first; give "
        + " or ".join(f"--date-order {order}" for order in likely),
    )


def _note_short_years(column: Column, order: str) -> None:
    """24/01/05 could also start with its year, which few who use slashes do."""
    moments, other = (column.tally.dates.by_order[name] for name in (order, "ymd"))
    known = ~np.isnan(moments)
    if order != "ymd" and known.any() and not np.isnan(other[known]).any():
        day = DatePattern("yyyy-MM-dd").format(moments[known][:1])[0]
        example = quote(column.tally.first(known)[0])
        note(f"{column.file}: {example} is read as {day}; --date-order ymd puts the year first")
