"""Columns of cells as Arrow arrays of text, for the writers of text formats."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from arfflin.common.arrays import Floats
from arfflin.formats import arrow
from arfflin.formats.date_pattern import DatePattern

Speller = Callable[[Floats], Any]
"""A formatter: it maps floats of shape (rows,) to an Arrow array of texts, with null for NaN."""
_FIRST_WITH_EXPONENT = 1e10
"""Arrow would spell the id 12345678901 as 1.2345678901e+10."""


def numbers(values: Floats) -> Any:
    """Return `values` as an Arrow array of the shortest texts that read back exactly.

    Integers up to 2**53 are written without an exponent, and NaN becomes null.
    """
    texts = pc.cast(arrow.from_numbers(values, np.isnan(values)), pa.string())
    sizes = np.abs(values)
    if np.fmax.reduce(sizes, initial=0) < _FIRST_WITH_EXPONENT:
        return texts
    is_integer = (sizes <= 2**53) & (sizes >= _FIRST_WITH_EXPONENT) & (values == np.floor(values))
    integers = arrow.from_numbers(np.where(is_integer, values, 0).astype(np.int64), ~is_integer)
    texts = pc.coalesce(pc.cast(integers, pa.string()), texts)
    return pc.replace_substring(texts, "inf", "Infinity") if np.isinf(values).any() else texts


def choices(texts: Sequence[str]) -> Speller:
    """Return a formatter that maps each code to the text at that index in `texts`."""
    table = arrow.from_texts(texts)
    return lambda codes: table.take(
        arrow.from_numbers(np.nan_to_num(codes).astype(int), np.isnan(codes))
    )


def constant(text: str) -> Any:
    """Return `text` as an Arrow scalar."""
    return arrow.from_texts([text])[0]


def dates(pattern: str, quote: Callable[[str], str]) -> Speller:
    """Return a formatter that writes timestamps in a Java `pattern`, and then applies `quote`."""

    def format_dates(timestamps: Floats) -> Any:
        known = ~np.isnan(timestamps)
        distinct, codes = np.unique(timestamps[known], return_inverse=True)
        indices = np.full(len(timestamps), np.nan)
        indices[known] = codes
        return choices(list(map(quote, DatePattern(pattern).format(distinct).tolist())))(indices)

    return format_dates


def joined(columns: Sequence[Any], separator: str, missing: str) -> Any:
    """Join Arrow arrays or constant texts row by row, writing `missing` for null."""
    return pc.binary_join_element_wise(
        *(constant(c) if isinstance(c, str) else c for c in [*columns, separator]),
        null_handling="replace",
        null_replacement=missing,
    )


def as_bytes(lines: Any) -> bytes:
    """Return an Arrow array of lines as UTF-8, with a line feed after each."""
    return arrow.text_bytes(joined([lines, "\n"], "", ""))
