"""Reading a column as labels."""

import unicodedata
from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import note, pluralize, quote
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.formats.table import foot
from arfflin.formats.table.cells import Strings, Texts, among, matches
from arfflin.formats.table.column import Column, ColumnType
from arfflin.formats.table.formulas import restored


def read_labels(column: Column, trained: tuple[str, ...]) -> ColumnType:
    texts = column.tally.texts
    missing = column.is_missing
    if column.is_given.any() and not (column.is_given & ~column.tally.numbers.is_number).any():
        # Among numeric codes, NA is no label.
        missing = missing | (~column.is_given & ~among(texts, trained))
        texts = _same_codes_alike(texts, column.tally.numbers.by_mark["."])
    spelt = [unicodedata.normalize("NFC", restored(text)) for text in texts[~missing]]
    labels = Texts.of(spelt)
    values = np.full(len(texts), np.nan)
    values[~missing] = labels.codes
    attribute = replace(Attribute(column.name, Kind.NOMINAL), labels=tuple(labels.distinct))
    return ColumnType(attribute, column.tally.texts, values)


def look_for_stray_rows(column: Column, trained: tuple[str, ...]) -> None:
    """Comments and subtotals that have as many cells as the data has."""
    tally = column.tally
    is_new = ~among(tally.texts, trained)
    comments = is_new & matches(tally.texts, "# .* .*|# [a-z]{3,}")
    if 0 < tally.rows(comments) <= comments.sum() <= tally.counts.sum() / 3:
        line = tally.first(comments)[1]
        remedy = f"give --skip-lines {line}, or --nominal {quote(column.name)} if it is data"
        raise column.fault(comments, "{cell} looks like a comment; " + remedy)
    groups = matches(tally.texts, ".+ Total") & (tally.counts == 1)
    found = is_new & (matches(tally.texts, foot.TOTAL) | groups)
    if column.options.keep_totals or not found.any():
        return
    label, line = tally.first(found)
    if (rows := tally.rows(found)) == found.sum() or "sub" in label.lower():
        raise foot.unsure_total(label, line, column.file)
    note(
        f"{column.file}: {pluralize(rows, 'row')} with {quote(label)} in "
        f"{quote(column.name)} count "
        "as data; leave totals out with --skip-lines"
    )


def _same_codes_alike(texts: Strings, values: Floats) -> Strings:
    """pandas writes the code 1 as 1.0 once a column has a gap."""
    is_whole = matches(texts, r"-?[0-9]+\.0+")
    respelt = texts.copy()
    respelt[is_whole] = [format_shortest(value) for value in values[is_whole]]
    return respelt
