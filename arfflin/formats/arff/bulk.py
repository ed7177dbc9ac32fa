"""Regular rows through Arrow, admitted only where it agrees with `rows`.

Arrow is given no quoting rules. It splits at every separator and parses bare numbers. Each
distinct text between separators must then be exactly one token to the real tokenizer, which also
reads it. Anything else, errors included, is left to `rows`.

Sparse rows, and few rows of very many attributes, are split into one long column of cells instead.
"""

import re
from contextlib import suppress

import numpy as np

from arfflin.data.dataset import Dataset
from arfflin.formats import arrow, exact
from arfflin.formats.arff import cells
from arfflin.formats.arff.cells import BadCell, Tokens
from arfflin.formats.arff.rows import RowReader
from arfflin.formats.arff.tokens import ROW_TOKEN, is_quoted, simple_texts

_COMMENT_LINE = re.compile(rb"\n[ \t]*+%.*+")
_FIRST_ROW = re.compile(rb"\S.*")
_MISSING = ["?", " ?", "? ", " ? ", "\t?"]


class _Irregular(Exception):
    pass


def read_bulk(data: bytes, reader: RowReader, is_wide: bool = False) -> Dataset | None:
    """Return the rows in `data` as parsed by Arrow, or None if `reader` must tokenize them."""
    with suppress(_Irregular, BadCell):
        if b"%" in data:
            data = _COMMENT_LINE.sub(b"", b"\n" + data)
        if (first := _FIRST_ROW.search(data)) is None:
            return None
        is_sparse = first[0].startswith(b"{")
        if is_sparse or is_wide:
            return _read_cells(data, reader, is_sparse)
        return _read(*_normalize(data, first[0]), reader)
    return None


def _read(data: bytes, separator: str, weighted: bool, reader: RowReader) -> Dataset:
    is_number = reader.is_numeric.tolist()
    parsing = {"delimiter": separator, "quote_char": False}
    table = arrow.read_delimited(
        data, is_number + [False] * weighted, parsing, null_values=_MISSING
    )
    if table is None:
        raise _Irregular
    values = np.empty((table.num_rows, len(is_number)), order="F")
    pools = reader.new_pools()
    for index, column in enumerate(table.columns[: len(is_number)]):
        if is_number[index]:
            arrow.copy_floats(column, values[:, index])
            # Arrow takes spellings such as nan(1) that the tokenizer refuses.
            if np.count_nonzero(np.isnan(values[:, index])) != column.null_count:
                raise _Irregular
        else:
            texts, codes = arrow.factorize(column)
            values[:, index] = reader.column(index, _single_tokens(texts), pools)[codes]
    weights = np.ones(table.num_rows)
    if weighted:
        texts, codes = arrow.factorize(table.columns[-1])
        weights = _weights(texts)[codes]
    rows = reader.dataset(values, weights, pools)
    if not (reader.keeps_exact and exact.may_be_fragile(data, values.T)):
        return rows
    found = exact.fragile_columns(data, is_number + [False] * weighted, parsing)
    return exact.with_exact(rows, {rows.names[index]: found[index] for index in found})


def _read_cells(data: bytes, reader: RowReader, is_sparse: bool) -> Dataset:
    from arfflin.formats.arff import flat

    width = len(reader.attributes)
    if (found := (flat.sparse_cells if is_sparse else flat.dense_cells)(data, width)) is None:
        raise _Irregular
    is_number, pools = reader.is_numeric[found.columns], reader.new_pools()
    if (numbers := flat.numbers(flat.chosen(found.texts, is_number))) is None:
        raise _Irregular
    if reader.keeps_exact and exact.may_be_fragile(data, [numbers]):
        raise _Irregular
    values = np.empty(len(is_number))
    values[is_number] = numbers
    if not is_number.all():
        texts, codes = flat.factorize(flat.chosen(found.texts, ~is_number))
        tokens = _single_tokens(texts)[codes]
        values[~is_number] = reader.values(tokens, found.columns[~is_number], pools)
    shape = len(found.starts) - 1, width
    if not is_sparse:
        return reader.dataset(np.asfortranarray(values.reshape(shape)), np.ones(shape[0]), pools)
    from scipy import sparse

    matrix = sparse.csr_array((values, found.columns, found.starts), shape).tocsc()
    return reader.dataset(matrix, np.ones(shape[0]), pools)


def _normalize(data: bytes, first: bytes) -> tuple[bytes, str, bool]:
    """Return the rows, their separator, and whether they end in weights, as the `first` shows."""
    separator = next((mark for mark in ",\t " if mark.encode() in first), ",")
    if first.endswith(b","):
        data = data.replace(b",\n", b"\n")
    weighted = b"}" in data and b"}\n" in data and separator == ","
    if weighted:
        data = re.sub(rb"\n\n+", b"\n", data.lstrip(b"\n"))
        data = data.replace(b"\n", b",{1}\n").replace(b"},{1}\n", b"}\n")
    return data, separator, weighted


def _tokenize(texts: list[str], count: int) -> Tokens:
    """Return tokens of shape (texts, count), if each text has that many and no comment."""
    lines = "\n".join([*texts, ""])
    found = ROW_TOKEN.findall(lines)
    if len(found) != (count + 1) * len(texts) or "" in found:
        raise _Irregular
    table = np.array(found, dtype=object).reshape(-1, count + 1)
    has_comment = "%" in lines and any("%" in token and not is_quoted(token) for token in found)
    if has_comment or (table[:, -1] != "\n").any():
        raise _Irregular
    return table[:, :-1]


def _single_tokens(texts: list[str]) -> Tokens:
    if simple_texts(texts) is not None:
        return np.array(texts, dtype=object)
    tokens = _tokenize(texts, 1)[:, 0]
    if ((tokens == "{") | (tokens == "}")).any():
        raise _Irregular
    return tokens


def _weights(texts: list[str]) -> np.ndarray:
    table = _tokenize(texts, 3)
    weights = cells.numbers(table[:, 1])
    if (table[:, ::2] != ["{", "}"]).any() or not (np.isfinite(weights) & (weights >= 0)).all():
        raise _Irregular
    return weights
