"""The rows after `@data`, by the full grammar. The lines of a chunk are worked on together."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.errors import DataError, pluralize, quote
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.formats import exact
from arfflin.formats.arff import cells
from arfflin.formats.arff.cells import BadCell, Tokens
from arfflin.formats.arff.header import Header
from arfflin.formats.arff.tokens import ROW_TOKEN, is_quoted, text_of
from arfflin.formats.arrow import from_numbers


@dataclass
class _Lines:
    """The tokens of the lines that have any. Line i has those from `starts[i]` to `ends[i]`."""

    tokens: Tokens
    starts: Integers
    ends: Integers
    numbers: Integers

    @classmethod
    def of(cls, text: str, first_line: int) -> "_Lines":
        tokens = np.array([*filter(None, ROW_TOKEN.findall(text)), "\n"], dtype=object)
        ends = np.flatnonzero(tokens == "\n")
        starts = np.r_[0, ends[:-1] + 1]
        filled = np.flatnonzero(ends > starts)
        return cls(tokens, starts[filled], ends[filled], first_line + filled)

    def spans(self, step: Integers) -> tuple[Integers, Integers, Integers]:
        """Return the row, the position within the row and the index of every `step`-th token."""
        counts = (self.ends - self.starts) // step
        rows = np.repeat(np.arange(len(counts)), counts)
        within = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        return rows, within, self.starts[rows] + within * step[rows]


class RowReader:
    """A parser for the dense and sparse rows that follow `header` in `file`."""

    def __init__(self, header: Header, file: str, keeps_exact: bool = False) -> None:
        self.keeps_exact = keeps_exact
        self.header, self.file, self.attributes = header, file, header.attributes
        groups: dict[Any, int] = {}
        keys = (
            a.name if a.is_pooled else (a.kind, a.labels, a.date_format) for a in self.attributes
        )
        self._group_of = np.array([groups.setdefault(key, len(groups)) for key in keys])
        """Attributes of one type are converted together, however many there are."""
        self._readers: dict[int, Callable[[Tokens], Floats]] = {}

    def read(self, text: str, first_line: int) -> Dataset:
        """Return the rows in `text` as a Dataset. Errors count lines from `first_line`."""
        lines = _Lines.of(text, first_line)
        weights = self._take_weights(lines)
        is_sparse = self._take_braces(lines)
        self._check_lengths(lines, is_sparse)
        rows, columns, indices = lines.spans(1 + is_sparse)
        if is_sparse.any():
            indexed = is_sparse[rows]
            columns[indexed] = self._indices(lines, rows[indexed], indices[indexed])
            indices[indexed] += 1
        pools = self.new_pools()
        try:
            values = self.values(lines.tokens[indices], columns, pools)
        except BadCell as bad:
            name = self.attributes[columns[bad.position]].name
            raise self._error(lines, rows[bad.position], bad.cause, name) from None
        shape = len(weights), len(self.attributes)
        if is_sparse.any():
            from scipy import sparse

            data = self.dataset(sparse.csc_array((values, (rows, columns)), shape), weights, pools)
        else:
            data = self.dataset(np.asfortranarray(values.reshape(shape)), weights, pools)
        if self.keeps_exact and exact.may_be_fragile(text.encode(), [values]):
            return self._with_exact(data, lines.tokens[indices], rows, columns)
        return data

    def _with_exact(
        self, data: Dataset, tokens: Tokens, rows: Integers, columns: Integers
    ) -> Dataset:
        """Keep the text of the lossy numbers among `tokens`, which lie at `rows` and `columns`."""
        if (cells := exact.fragile_cells(tokens.tolist())) is None:
            return data
        lossy, found = np.flatnonzero(cells.is_valid()), {}
        for index in np.unique(columns[lossy]).tolist():
            if self.attributes[index].kind is Kind.NUMERIC:
                members = lossy[columns[lossy] == index]
                positions = np.full(len(data), -1)
                positions[rows[members]] = members
                found[data.names[index]] = cells.take(from_numbers(positions, positions < 0))
        return exact.with_exact(data, found)

    def dataset(self, values: Any, weights: Floats, pools: dict[str, list[Any]]) -> Dataset:
        """Return a Dataset of `values`, of shape (rows, attributes), under this header."""
        header = self.header
        return Dataset(
            header.relation, self.attributes, values, weights, header.target_index, pools, self.file
        )

    def new_pools(self) -> dict[str, list[Any]]:
        """Return a pool for each string or relational attribute.

        Each starts with the value that a sparse row means by leaving the cell out.
        """
        return {
            attribute.name: [self._pool_item(attribute, "''")]
            for attribute in self.attributes
            if attribute.is_pooled
        }

    def column(self, index: int, tokens: Tokens, pools: dict[str, list[Any]]) -> Floats:
        """Return the floats, of shape (tokens,), of the attribute at `index`, adding to `pools`."""
        attribute, group = self.attributes[index], int(self._group_of[index])
        if attribute.kind is Kind.STRING:
            return cells.pooled_texts(tokens, cells.string, pools[attribute.name])
        if attribute.is_pooled:
            pool = pools[attribute.name]
            return cells.pooled(tokens, lambda token: self._pool_item(attribute, token), pool)
        if group not in self._readers:
            self._readers[group] = cells.column_reader(attribute)
        return self._readers[group](tokens)

    @cached_property
    def is_numeric(self) -> Mask:
        """Whether each attribute is numeric, of shape (attributes,)."""
        return np.array([attribute.kind is Kind.NUMERIC for attribute in self.attributes])

    @cached_property
    def _nested(self) -> dict[str, "RowReader"]:
        return {
            a.name: RowReader(Header(a.name, a.children, len(a.children) - 1), self.file)
            for a in self.attributes
            if a.children
        }

    def _pool_item(self, attribute: Attribute, token: str) -> Any:
        if attribute.kind is Kind.STRING:
            return cells.string(token)
        text = text_of(token).replace("\r", "\n")
        try:
            return self._nested[attribute.name].read(text, 1)
        except DataError as error:
            inner = "" if error.attribute is None else f", attribute {quote(error.attribute)}"
            raise DataError(f"in its row {error.line}{inner}: {error.cause}") from None

    def values(self, tokens: Tokens, columns: Integers, pools: dict[str, list[Any]]) -> Floats:
        """Return the floats of `tokens`, which lie in `columns`, both of shape (tokens,)."""
        groups = self._group_of[columns]
        order = np.argsort(groups, kind="stable")
        values = np.empty(len(tokens))
        errors = []
        for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            try:
                if len(members):
                    values[members] = self.column(columns[members[0]], tokens[members], pools)
            except BadCell as bad:
                errors.append(BadCell(bad.cause, members[bad.position]))
        if errors:
            raise min(errors, key=lambda error: error.position)
        return values

    def _error(self, lines: _Lines, row: int, cause: str, name: str | None = None) -> DataError:
        return DataError(cause, self.file, int(lines.numbers[row]), name)

    def _take_weights(self, lines: _Lines) -> Floats:
        tokens, ends = lines.tokens, lines.ends
        rows = np.flatnonzero((ends - lines.starts > 3) & (tokens[ends - 1] == "}"))
        rows = rows[tokens[ends[rows] - 3] == "{"]
        weights = np.ones(len(ends))
        try:
            weights[rows] = cells.numbers(tokens[ends[rows] - 2])
        except BadCell as bad:
            weights[rows[bad.position]] = np.nan
        if (wrong := ~(np.isfinite(weights) & (weights >= 0))).any():
            row = int(wrong.argmax())
            cause = f"the weight {quote(tokens[ends[row] - 2])} is not a number of at least 0"
            raise self._error(lines, row, f"{cause}; correct it")
        ends[rows] -= 3
        return weights

    def _take_braces(self, lines: _Lines) -> Mask:
        """Narrow sparse rows to what their braces enclose, and say which they are."""
        tokens = lines.tokens
        is_sparse = (tokens[lines.starts] == "{") & (tokens[lines.ends - 1] == "}")
        lines.starts += is_sparse
        lines.ends -= is_sparse
        braces = np.r_[0, np.cumsum((tokens == "{") | (tokens == "}"))]
        if (stray := braces[lines.ends] > braces[lines.starts]).any():
            cause = "a brace is unmatched or out of place; write {index value, ...}, or quote it"
            raise self._error(lines, int(stray.argmax()), cause)
        return is_sparse

    def _check_lengths(self, lines: _Lines, is_sparse: Mask) -> None:
        lengths = lines.ends - lines.starts
        wrong = np.where(is_sparse, lengths % 2 == 1, lengths != len(self.attributes))
        if not wrong.any():
            return
        row = int(wrong.argmax())
        if is_sparse[row]:
            cause = "a sparse row needs pairs of index and value; quote text that has spaces"
            raise self._error(lines, row, cause)
        tokens = lines.tokens[lines.starts[row] : lines.ends[row]]
        width = len(self.attributes)
        cause = f"the row has {pluralize(len(tokens), 'value')} for {pluralize(width, 'attribute')}"
        name = self.attributes[self._first_bad_column(tokens)].name
        raise self._error(lines, row, f"{cause}; {_length_remedy(tokens, width)}", name)

    def _first_bad_column(self, tokens: Tokens) -> int:
        """Return the index of the first attribute that a row of the wrong length does not fit."""
        count = min(len(tokens), len(self.attributes))
        try:
            self.values(tokens[:count], np.arange(count), self.new_pools())
        except BadCell as bad:
            return bad.position
        return min(count, len(self.attributes) - 1)

    def _indices(self, lines: _Lines, rows: Integers, positions: Integers) -> Integers:
        tokens, width = lines.tokens[positions], len(self.attributes)
        try:
            indices = cells.numbers(tokens)
        except BadCell as bad:
            indices = np.where(np.arange(len(tokens)) == bad.position, np.nan, 0)
        if (wrong := ~((indices >= 0) & (indices < width) & (indices == np.floor(indices)))).any():
            cause = f"the index {quote(tokens[wrong.argmax()])} is not from 0 to {width - 1}"
            raise self._error(lines, rows[wrong.argmax()], f"{cause}; indices count from 0")
        keys = np.sort(rows * width + indices.astype(np.intp), kind="stable")
        if len(repeated := keys[1:][keys[1:] == keys[:-1]]):
            row, index = divmod(int(repeated[0]), width)
            cause = f"the index {index} occurs twice in the row; remove one"
            raise self._error(lines, row, cause, self.attributes[index].name)
        return indices.astype(np.intp)


def _length_remedy(tokens: Tokens, width: int) -> str:
    first, last = tokens[0], tokens[-1]
    if first.lower() in ("@relation", "@attribute", "@data"):
        return f"{quote(first)} belongs before the rows, so are two files joined here?"
    if len(tokens) > width:
        return "quote text that has spaces or commas, and write decimals with a point"
    if ";" in first:
        return "separate values with commas, not semicolons"
    if is_quoted(last) and not last[1:].endswith(last[0]):
        return f"close the quote in {quote(last)}"
    if "%" in last and not is_quoted(last):
        return f"the % in {quote(last)} starts a comment, so quote the text"
    return "write ? for a missing value, as an empty field does not count"
