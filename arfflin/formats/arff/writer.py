"""Writing ARFF that Weka reads, without rounding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arfflin.common.errors import DataError, note, quote
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind, categories
from arfflin.data.dataset import Dataset
from arfflin.formats import arrow, cell_text
from arfflin.formats.arff.declarations import header_text
from arfflin.formats.arff.tokens import PLAIN_TOKEN, quoted
from arfflin.formats.date_pattern import DatePattern, iso_pattern
from arfflin.formats.exact import with_exact_texts
from arfflin.formats.lines import dense_lines, line_pieces

_ISO_PATTERNS = ("yyyy-MM-dd", "yyyy-MM-dd'T'HH:mm:ss", "yyyy-MM-dd'T'HH:mm:ss.SSS")


def arff_pieces(parts: Iterable[Dataset], sparse: bool) -> Iterator[bytes]:
    """Yield the bytes of an ARFF file of `parts`: the header, and then dense or sparse rows."""
    declared = None
    for data in parts:
        data = replace(data, attributes=declared or data.attributes)
        exact = tuple(_with_lossless_pattern(data, index) for index in range(len(data.attributes)))
        if declared is None:
            yield header_text(data.relation, declared := exact).encode()
        elif exact != declared:
            raise DataError("later dates do not fit the pattern of the first; write CSV or Parquet")
        formatters = _formatters(data := replace(data, attributes=declared))
        spell = partial(_rows, formatters=formatters, sparse=sparse)
        yield from line_pieces(data, spell, sparse)


def rows_text(data: Dataset) -> str:
    """Return the rows of a nested table as the text of a relational cell, before it is quoted."""
    return "\n".join(_rows(data, _formatters(data), sparse=False).to_pylist()) if len(data) else ""


def _with_lossless_pattern(data: Dataset, index: int) -> Attribute:
    """Return the attribute, with another date pattern if its own would lose part of a date."""
    attribute = data.attributes[index]
    if attribute.kind is not Kind.DATE:
        return attribute
    # Weka takes six digits of S as so many milliseconds.
    attribute = replace(attribute, date_format=re.sub("S{4,}", "SSS", attribute.date_format or ""))
    column = data.column(index)
    timestamps = np.unique(column[~np.isnan(column)])
    pattern, iso = DatePattern(attribute.date_format or ""), iso_pattern(timestamps)
    spelt = pattern.pattern.replace(" ", "'T'")
    # A pattern that has all the fields of that ISO form can fail only on the most distant years.
    is_as_fine = spelt.startswith(iso) and spelt in _ISO_PATTERNS
    tried = np.r_[timestamps[:1], timestamps[-1:]] if is_as_fine else timestamps
    if np.array_equal(pattern.parse(pattern.format(tried).tolist()), tried):
        return attribute
    note(f"the dates of {quote(attribute.name)} are written as ISO 8601, which holds them whole")
    return replace(attribute, date_format=iso)


def _formatters(data: Dataset) -> list[cell_text.Speller]:
    def formatter(attribute: Attribute) -> cell_text.Speller:
        if attribute.kind is Kind.NUMERIC:
            return cell_text.numbers
        if attribute.kind is Kind.DATE:
            return cell_text.dates(attribute.date_format or "", quoted)
        texts = categories(attribute, data.pools)
        texts = list(map(rows_text, texts)) if attribute.children else texts
        return cell_text.choices(texts, quoted, PLAIN_TOKEN)

    return list(map(formatter, data.attributes))


def _rows(data: Dataset, formatters: Sequence[cell_text.Speller], sparse: bool) -> Any:
    rows = _sparse_rows(data, formatters) if sparse else dense_lines(data, formatters, ",", "?")
    return _with_weights(rows, data)


def _sparse_rows(data: Dataset, formatters: Sequence[cell_text.Speller]) -> Any:
    from scipy import sparse

    matrix = sparse.csc_array(data.values)
    plain = np.array([formatter is cell_text.numbers for formatter in formatters])
    is_exact = np.array([name in data.origin.exact for name in data.names])
    plain &= ~is_exact
    columns = np.repeat(np.arange(len(formatters)), np.diff(matrix.indptr))
    stored = plain[columns] & (matrix.data != 0)
    entries = [(matrix.indices[stored], columns[stored], cell_text.numbers(matrix.data[stored]))]
    for index in np.flatnonzero(~plain).tolist():
        values = data.column(index)
        # Weka misreads a string that is left out, so those are always written.
        rows = np.flatnonzero((values != 0) | data.attributes[index].is_pooled)
        if is_exact[index]:
            cells = with_exact_texts(data, index, formatters[index](values)).take(rows)
        else:
            cells = formatters[index](values[rows])
        entries.append((rows, np.full(len(rows), index), cells))
    all_rows, all_columns, texts = zip(*entries, strict=True)
    rows, columns = np.concatenate(all_rows), np.concatenate(all_columns)
    pairs = cell_text.joined(
        [pc.cast(arrow.from_numbers(columns), "string"), pa.concat_arrays(texts)], " ", "?"
    )
    order = np.lexsort((columns, rows))
    offsets = np.searchsorted(rows[order], np.arange(len(data) + 1))
    lists = pa.ListArray.from_arrays(
        arrow.from_numbers(offsets.astype(np.int32)), pairs.take(arrow.from_numbers(order))
    )
    return cell_text.joined(["{", pc.binary_join(lists, cell_text.constant(",")), "}"], "", "")


def _with_weights(rows: Any, data: Dataset) -> Any:
    if not data.is_weighted:
        return rows
    weights, codes = np.unique(data.weights, return_inverse=True)
    endings = ["" if weight == 1 else f",{{{format_shortest(weight)}}}" for weight in weights]
    return cell_text.joined([rows, cell_text.choices(endings)(codes * 1.0)], "", "")
