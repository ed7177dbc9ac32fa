"""Numbers whose text a float would not give back, such as 1234567890123456789 and 00501.

Readers put such lossy numbers in `Dataset.origin.exact`. Writers use a column of them only while it
still agrees with the floats, so a filter need not know of this. Arrow is imported only once one is
found.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.attribute import Kind
from arfflin.data.dataset import Dataset
from arfflin.formats import arrow
from arfflin.formats.source import leading_zeros

_LOSSY_NUMBER = r"^[+-]?(?:0[0-9]+|[0-9]{16,})(?:\.[0-9]*)?$"
_SIXTEEN_DIGITS = 1e15
_INTEGER_TYPES = ("int64", "uint64")


def may_be_fragile(text: bytes, columns: Iterable[Floats]) -> bool:
    """Tell cheaply whether `text`, which gave `columns` of floats, may hold lossy numbers."""
    if any(np.fmax.reduce(np.abs(column), initial=0) >= _SIXTEEN_DIGITS for column in columns):
        return True
    codes, zeros = np.frombuffer(text, np.uint8), leading_zeros(text)
    zeros = zeros[codes[zeros + 1] <= ord("9")]
    # The two digits of a day or an hour, as in 05/31 and 05:00, are no number.
    before = zeros[~np.isin(codes.take(zeros + 2, mode="clip"), list(b"/:-"))] - 1
    # A zero after a sign leads a cell only if the sign does, unlike in 1e-05 or 2024-05-31.
    before -= np.isin(codes[before], list(b"+-"))
    return bool((before < 0).any() or re.search(rb"[^0-9A-Za-z_/:]", codes[before].tobytes()))


def fragile_cells(texts: Sequence[str], codes: Integers | None = None) -> Any:
    """Return `texts[codes]` as an Arrow array with null for all but the lossy numbers.

    If there is no lossy number, return None.
    """
    return _lossy_cells(arrow.from_texts(texts), codes)


def _lossy_cells(texts: Any, codes: Integers | None = None) -> Any:
    import pyarrow.compute as pc

    texts = pc.utf8_trim(texts, " \t'\"")
    mask = pc.match_substring_regex(texts, _LOSSY_NUMBER)
    if not pc.any(mask).as_py():
        return None
    cells = pc.if_else(mask, texts, None)
    return cells if codes is None else cells.take(codes)


def fragile_columns(text: bytes, is_number: Sequence[bool], parsing: Any) -> dict[int, Any]:
    """Read delimited `text` again, and return its lossy numbers as Arrow arrays by column index."""
    table = arrow.read_delimited(text, [False] * len(is_number), parsing)
    found = {
        index: _lossy_cells(table.column(index).cast("string").combine_chunks())
        for index in np.flatnonzero(is_number).tolist()
    }
    return {index: cells for index, cells in found.items() if cells is not None}


def with_exact(data: Dataset, exact: Mapping[str, Any]) -> Dataset:
    """Return `data` with `exact`, Arrow arrays of shape (rows,) by name, as its exact cells."""
    return replace(data, origin=replace(data.origin, exact=exact)) if exact else data


def exact_cells(data: Dataset, index: int) -> Any:
    """Return a column's exact cells, or None if it has none or has been changed since."""
    attribute = data.attributes[index]
    cells = data.origin.exact.get(attribute.name)
    if cells is None or attribute.kind is not Kind.NUMERIC:
        return None
    import pyarrow.compute as pc

    column = data.column(index)
    cells = pc.if_else(np.isnan(column), None, cells)
    floats = cells.cast("float64", safe=False).to_numpy(zero_copy_only=False)
    # Two ways of turning a decimal into a float may differ in the last bits.
    is_same = np.isnan(floats) | np.isclose(floats, column, rtol=1e-15, atol=0)
    return cells if is_same.all() else None


def with_exact_texts(data: Dataset, index: int, texts: Any) -> Any:
    """Put a column's exact cells, if it has any, in place of those in the Arrow array `texts`."""
    if (cells := exact_cells(data, index)) is None:
        return texts
    import pyarrow.compute as pc

    return pc.coalesce(cells.cast("string"), texts)


def column_texts(data: Dataset, index: int) -> Any:
    """Return a numeric column as an Arrow array of unrounded texts, with null for missing."""
    from arfflin.formats import cell_text

    return with_exact_texts(data, index, cell_text.numbers(data.column(index)))


def exact_array(data: Dataset, index: int) -> Any:
    """Return a whole column in a type that holds its exact cells, or None if floats will do."""
    cells = exact_cells(data, index)
    if cells is None or cells.null_count == np.isnan(data.column(index)).sum():
        return cells
    texts = column_texts(data, index)  # A filter has filled the missing cells.
    return None if _lossy_cells(texts) is None else texts.cast(_lossless_types(texts)[0])


def _lossless_types(texts: Any) -> list[str]:
    """List the Arrow types that give `texts` back letter for letter, the best first."""
    found = []
    for kind in _INTEGER_TYPES:
        try:
            if texts.cast(kind).cast("string").equals(texts):
                found.append(kind)
        except ValueError:
            continue
    return [*found, "string"]


def untyped_names(data: Dataset) -> list[str]:
    """List the numeric columns whose exact cells are still text."""
    names = [name for name, cells in data.origin.exact.items() if cells.type == "string"]
    return [a.name for a in data.attributes if a.kind is Kind.NUMERIC and a.name in names]


def possible_types(names: Sequence[str], data: Dataset) -> dict[str, list[str]]:
    """List, for each named column, the Arrow types that hold all of its cells."""
    return {name: _lossless_types(column_texts(data, data.index(name))) for name in names}


def common_types(parts: Sequence[Mapping[str, list[str]]]) -> dict[str, str]:
    """Choose for each column the best of the types that are possible in every part."""
    return {
        name: next(kind for kind in kinds if all(kind in part[name] for part in parts))
        for name, kinds in parts[0].items()
    }


def with_types(data: Dataset, types: Mapping[str, str]) -> Dataset:
    """Hold every cell of the named columns exactly, in the given Arrow types."""
    typed = {name: column_texts(data, data.index(name)).cast(kind) for name, kind in types.items()}
    return with_exact(data, {**data.origin.exact, **typed}) if typed else data


def as_strings(data: Dataset, indices: Sequence[int]) -> Dataset:
    """Return `data` with those columns at `indices` that have lossy numbers as strings.

    As floats, different values could become equal.
    """
    changes, pools = {}, dict(data.pools)
    for index in indices:
        cells = exact_cells(data, index)
        if cells is not None and _lossy_cells(cells.cast("string")) is not None:
            attribute, texts = data.attributes[index], column_texts(data, index).dictionary_encode()
            pools[attribute.name] = texts.dictionary.to_pylist()
            codes = texts.indices.cast("float64").to_numpy(zero_copy_only=False)
            changes[index] = [(replace(attribute, kind=Kind.STRING), codes)]
    return replace(data.with_columns(changes), pools=pools) if changes else data
