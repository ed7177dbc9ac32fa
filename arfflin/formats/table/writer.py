"""Writing CSV and TSV."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow.compute as pc

from arfflin.common.errors import DataError, note, quote, quote_list
from arfflin.data.attribute import Attribute, Kind, categories
from arfflin.data.dataset import Dataset
from arfflin.formats import cell_text
from arfflin.formats.date_pattern import iso_pattern
from arfflin.formats.lines import dense_lines, line_pieces
from arfflin.formats.table.dates import Dates
from arfflin.formats.table.formulas import PLAIN_CELL, csv_cell
from arfflin.formats.table.missing import BLANK, NOT_AVAILABLE
from arfflin.formats.table.numbers import Numbers, are_codes, clock_seconds


def csv_pieces(data: Dataset, delimiter: str, with_header: bool, is_whole: bool) -> Iterator[bytes]:
    spellers = [_speller(data, index, is_whole) for index in range(len(data.attributes))]
    if with_header:
        yield (delimiter.join(map(csv_cell, data.names)) + "\n").encode()
    empty_row = delimiter * (len(spellers) - 1)

    def spell(block: Dataset) -> Any:
        rows = dense_lines(block, spellers, delimiter, "")
        # Readers skip a row of empty cells.
        is_empty = pc.equal(rows, cell_text.constant(empty_row))
        if not is_empty.true_count:
            return rows
        return pc.if_else(is_empty, cell_text.constant("?" + empty_row), rows)

    yield from line_pieces(data, spell)


def _speller(data: Dataset, index: int, is_whole: bool) -> cell_text.Speller:
    attribute = data.attributes[index]
    if attribute.children:
        cause = f"CSV cannot hold its tables; write ARFF, or give --ignore {quote(attribute.name)}"
        raise DataError(cause, data.source, attribute=attribute.name)
    if attribute.kind is Kind.NUMERIC:
        return cell_text.numbers
    if attribute.kind is Kind.DATE:
        # One part cannot tell whether the others have times, but the declared pattern can.
        pattern = "" if is_whole else attribute.date_format or ""
        finest = 1 if "S" in pattern else 1000 if "m" in pattern else 0
        return cell_text.dates(iso_pattern(np.r_[data.column(index), finest]), str)
    texts = data.pools[attribute.name] if attribute.is_pooled else attribute.labels
    return cell_text.choices(texts, csv_cell, PLAIN_CELL)


def note_losses(data: Dataset) -> None:
    """Say what a reader of the CSV could not get back."""
    losses: dict[str, list[str]] = {}
    for index, attribute in enumerate(data.attributes):
        for loss in _losses(data, index, attribute):
            losses.setdefault(loss, []).append(attribute.name)
    for loss, names in losses.items():
        note(f"CSV cannot hold {loss}: {quote_list(names)}; ARFF and Parquet can")


def _losses(data: Dataset, index: int, attribute: Attribute) -> Iterator[str]:
    if attribute.weight != 1:
        yield "attribute weights"
    if attribute.is_number or attribute.children:
        return
    column, texts = data.column(index), categories(attribute, data.pools)
    first_rows = np.full(len(texts), len(data))
    known = np.flatnonzero(~np.isnan(column))[::-1]
    first_rows[column[known].astype(np.intp)] = known
    codes = np.argsort(first_rows)[: np.count_nonzero(first_rows < len(data))]
    used = [texts[code] for code in codes.tolist()]
    if not {*BLANK, *NOT_AVAILABLE}.isdisjoint(used) or list(map(str.strip, used)) != used:
        yield "empty text, ?, NA and padding, which read back as missing or trimmed"
    if attribute.kind is Kind.STRING:
        yield "the type string (read it back with --string)"
    elif used and _look_like_values(used):
        yield "the fact that these numbers or dates are labels (read them back with --nominal)"
    if attribute.is_nominal and tuple(used) != attribute.labels:
        yield "the declared order of labels, or unused ones"


def _look_like_values(texts: list[str]) -> bool:
    if len(texts) > 10 and not _all_values(texts[:10]):  # Most labels show what they are at once.
        return False
    return _all_values(texts) and not are_codes(texts)


def _all_values(texts: list[str]) -> bool:
    is_value = Numbers.of(texts).is_number | Dates.of(texts).is_date
    return bool((is_value | ~np.isnan(clock_seconds(texts))).all())
