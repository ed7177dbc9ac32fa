"""Columns of cells as Arrow arrays of text, for the writers of text formats."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from arfflin.common.arrays import Floats, Integers
from arfflin.formats import arrow, packed
from arfflin.formats.date_pattern import DatePattern

Speller = Callable[[Floats], Any]
"""A formatter: it maps floats of shape (rows,) to an Arrow array of texts, with null for NaN."""
_FIRST_WITH_EXPONENT = 1e10
"""Arrow would spell the id 12345678901 as 1.2345678901e+10."""
_MANY_TEXTS = 100
"""Fewer are escaped before Arrow could compile a regular expression."""
_LEAST_WITHOUT_EXPONENT = 1e-5
"""From here up to `_FIRST_WITH_EXPONENT`, orjson spells a fraction just as Arrow does."""


def numbers(values: Floats) -> Any:
    """Return `values` as an Arrow array of the shortest texts that read back exactly.

    Integers up to 2**53 are written without an exponent, and NaN becomes null.
    """
    is_missing = np.isnan(values)
    if (integers := _as_integers(np.where(is_missing, 0, values))) is not None:
        return pc.cast(arrow.from_numbers(integers, is_missing), pa.string())
    texts = pc.cast(arrow.from_numbers(values, is_missing), pa.string())
    sizes = np.abs(values)
    if np.fmax.reduce(sizes, initial=0) < _FIRST_WITH_EXPONENT:
        return texts
    is_integer = (sizes <= 2**53) & (sizes >= _FIRST_WITH_EXPONENT) & (values == np.floor(values))
    integers = arrow.from_numbers(np.where(is_integer, values, 0).astype(np.int64), ~is_integer)
    texts = pc.coalesce(pc.cast(integers, pa.string()), texts)
    return pc.replace_substring(texts, "inf", "Infinity") if np.isinf(values).any() else texts


def _as_integers(values: Floats) -> Integers | None:
    """Return `values` as integers, or None if any would be spelt otherwise then, as -0 would."""
    if not (np.abs(values) <= 2**53).all():
        return None
    integers = values.astype(np.int64)
    return (
        integers if (integers.astype(float).view(np.int64) == values.view(np.int64)).all() else None
    )


def number_rows(values: Floats, separator: str, missing: str) -> Any:
    """Return an Arrow array of the rows of `values`, of shape (rows, columns), as `numbers` spells.

    `separator` is one character. orjson finds the shortest digits several times as fast as Arrow,
    so it writes the table, with null for each cell that it would spell in another way.
    """
    cells = np.array(values, dtype=float, order="C")
    sizes = np.abs(cells)
    is_usual = (sizes >= _LEAST_WITHOUT_EXPONENT) & (sizes < _FIRST_WITH_EXPONENT)
    others = np.flatnonzero(~is_usual | (cells == np.rint(cells)))
    integers = _as_integers(cells) if len(others) == cells.size else None
    if integers is not None:
        others = others[:0]
    fillers = joined([numbers(cells.take(others))], "", missing)
    cells.put(others, np.nan)
    text = orjson.dumps(cells if integers is None else integers, option=orjson.OPT_SERIALIZE_NUMPY)
    return _json_rows(text.replace(b",", separator.encode()) if separator != "," else text, fillers)


def _json_rows(text: bytes, fillers: Any) -> Any:
    """Return the rows of a JSON table as an Arrow array, with `fillers` in place of its nulls."""
    codes = np.frombuffer(text, np.uint8)[:-1]
    is_end = codes == ord("]")
    if len(fillers):
        is_end |= codes == ord("n")
    ends = np.flatnonzero(is_end)
    is_null = codes[ends] == ord("n")
    # Every other piece is kept. Between them lie the nulls and the brackets.
    starts = np.r_[len("[["), ends + np.where(is_null, len("null"), len("],["))][:-1]
    pieces = arrow.from_offsets(text, np.column_stack([starts, ends]).ravel())
    following = np.where(is_null, len(pieces) + np.cumsum(is_null) - 1, -1)
    order = np.column_stack([np.arange(0, len(pieces), 2), following]).ravel()
    source = pa.concat_arrays([pieces, fillers]) if len(fillers) else pieces
    kept = source.take(arrow.from_numbers(order, order < 0))
    offsets = np.frombuffer(kept.buffers()[1], np.int32)
    return arrow.from_offsets(
        kept.buffers()[2], offsets[np.r_[0, 2 * np.flatnonzero(~is_null) + 1]]
    )


def choices(texts: Sequence[str], escape: Callable[[str], str] = str, plain: str = "") -> Speller:
    """Return a formatter that maps each code to the text at that index in `texts`.

    If the regular expression `plain` is given, `escape` is applied to the texts that it does not
    match as a whole.
    """
    if plain and len(texts) < _MANY_TEXTS:
        return choices(list(map(escape, texts)))
    table = packed.as_array(texts)
    if plain:
        is_odd = pc.invert(pc.match_substring_regex(table, f"^(?:{plain})$"))
        escaped = list(map(escape, table.filter(is_odd).to_pylist()))
        table = pc.replace_with_mask(table, is_odd, arrow.from_texts(escaped)) if escaped else table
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
        texts = DatePattern(pattern).format(distinct).tolist()
        # Only the pattern's own characters can need quotes or escapes, so one date tells for all.
        if not texts or (first := quote(texts[0])) == texts[0]:
            return choices(texts)(indices)
        if first[1:-1] == texts[0]:
            return choices([f"{first[0]}{text}{first[-1]}" for text in texts])(indices)
        return choices(list(map(quote, texts)))(indices)

    return format_dates


def joined(columns: Sequence[Any], separator: str, missing: str) -> Any:
    """Join Arrow arrays or constant texts row by row, writing `missing` for null."""
    if len(columns) == 1 and not columns[0].null_count:
        return columns[0]
    return pc.binary_join_element_wise(
        *(constant(c) if isinstance(c, str) else c for c in [*columns, separator]),
        null_handling="replace",
        null_replacement=missing,
    )


def as_bytes(lines: Any) -> bytes:
    """Return an Arrow array of lines as UTF-8, with a line feed after each."""
    return arrow.text_bytes(joined([lines, "\n"], "", ""))
