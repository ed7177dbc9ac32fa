"""A CSV file or a sheet as a Dataset: first every row is surveyed, then the types are decided."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.errors import DataError, note, quote, quote_list
from arfflin.common.parallel import thread_map
from arfflin.data.attribute import Attribute, Kind, find_columns, unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.joining import collect
from arfflin.data.origin import Origin
from arfflin.data.schema import match_texts
from arfflin.formats.exact import fragile_cells
from arfflin.formats.keys import ROW_NAME
from arfflin.formats.options import ReadOptions
from arfflin.formats.source import Chunk, Source
from arfflin.formats.table import foot, split
from arfflin.formats.table.body import PLAIN_NUMBER, Body, is_skipped
from arfflin.formats.table.cells import Block, Grid, Texts, matches
from arfflin.formats.table.column import Column, ColumnType, Dialect
from arfflin.formats.table.column_types import typed
from arfflin.formats.table.heading import final_names, find_heading, is_index_name
from arfflin.formats.table.numbers import is_absent
from arfflin.formats.table.tally import Survey, Tally

MAX_NOTES = 10


@dataclass(frozen=True)
class Types:
    """What turns any block of a table into rows of its Dataset."""

    by_index: dict[int, ColumnType]
    relation: str
    file: str
    keeps_exact: bool
    row_names: tuple[str, ...]

    def dataset(self, block: Block) -> Dataset:
        attributes = tuple(kind.attribute for kind in self.by_index.values())
        values, pools = np.empty((len(block.lines), len(attributes)), order="F"), {}
        for position, (index, kind) in enumerate(self.by_index.items()):
            column = block.columns[index]
            if kind.attribute.is_pooled and isinstance(column, Texts):
                values[:, position], pools[kind.attribute.name] = kind.read_strings(column)
            else:
                values[:, position] = kind.read(column)
        weights, last = np.ones(len(values)), len(attributes) - 1
        origin = Origin(self._exact(block) if self.keeps_exact else {}, self.row_names)
        return Dataset(self.relation, attributes, values, weights, last, pools, self.file, origin)

    def _exact(self, block: Block) -> dict[str, Any]:
        found = {}
        for index, kind in self.by_index.items():
            column, cells = block.columns[index], block.exact.get(index)
            if kind.attribute.kind is Kind.NUMERIC and isinstance(column, Texts):
                cells = fragile_cells(column.distinct.tolist(), column.codes)
            if cells is not None:
                found[kind.attribute.name] = cells
        return found


class TableReader:
    """Call `start` on the first rows, survey every block, and then ask for the `types`."""

    def __init__(
        self, file: str, relation: str, options: ReadOptions, like: Sequence[Attribute] | None
    ) -> None:
        self.file, self.relation, self.options, self.like = file, relation, options, like
        self.survey = Survey()

    def start(self, head: Grid, delimiter: str) -> Grid:
        """Learn the layout, and return the rows of data among `head`."""
        skipped = tuple(self.options.skipped_spans())
        heading = find_heading(head.take(~is_skipped(head.lines, skipped)), self.options, self.file)
        self.body = Body(
            self.file, delimiter, heading, skipped, keeps_exact=self.options.keeps_exact
        )
        return self.body.rows(head)

    def text_blocks(self, source: Source) -> Iterator[Block]:
        """Every block of a delimited file, surveyed."""
        delimiter, chunks = split.delimited_chunks(source, self.options.separator)
        rows = self.start(split.split(next(chunks), delimiter, self.file), delimiter)
        if (chunk := next(chunks, None)) is not None:
            yield self.first_block(rows)
            last = [chunk]
            for blocks in thread_map(self.body.blocks, _all_but_last(last, chunks)):
                for block in blocks:
                    self.survey.add(block)
                    yield block
            rows = self.body.rows(split.split(last[0], delimiter, self.file))
        yield from self.last_blocks(rows)

    def first_block(self, rows: Grid) -> Block:
        """The first rows of a long file, which show how the others may be read."""
        block = self._surveyed(rows)
        self._expect_plain_numbers()
        return block

    def last_blocks(self, rows: Grid) -> Iterator[Block]:
        """The final rows, without footnotes and totals."""
        yield self._surveyed(rows.take(slice(-foot.FOOT_ROWS)))
        end, above = rows.take(slice(-foot.FOOT_ROWS, None)), self.survey.tallies()
        end = foot.without_footnotes(end, above, self.body.heading.row_length, self.file)
        if not self.options.keep_totals:
            end = foot.Foot(
                self.body.checked(end), above, self.survey.rows, self.file
            ).without_totals()
        yield self._surveyed(end)

    def _surveyed(self, rows: Grid) -> Block:
        block = self.body.checked(rows).block()
        self.survey.add(block)
        return block

    def _expect_plain_numbers(self) -> None:
        """Let Arrow parse the columns whose first rows leave no doubt."""
        tallies, options = self.survey.tallies(), self.options
        dialect = Dialect.of(tallies, self.body.delimiter)
        known_mark = options.decimal or dialect.mark or ("." if dialect.delimiter != ";" else None)
        mark = known_mark or "."
        wanted = self._wanted(self._names(tallies))
        self.survey.texts = frozenset(p for p, a in wanted.items() if a and a.kind is Kind.STRING)
        self.survey.texts |= frozenset(self._row_names(tallies))
        plain = [False] * len(tallies)
        for index, attribute in wanted.items():
            tally = tallies[index]
            given = ~is_absent(tally.texts, options.missing)
            is_clear = bool(options.decimal) or not tally.numbers.is_ambiguous.any()
            plain[index] = bool(
                (attribute.kind is Kind.NUMERIC if attribute else not options.date_format)
                and given.any()
                and matches(tally.texts[given], PLAIN_NUMBER[mark]).all()
                and (is_clear or tally.numbers.only_with(mark).any())
            )
        self.body = replace(self.body, plain=tuple(plain), mark=known_mark, missing=options.missing)

    def _names(self, tallies: list[Tally]) -> dict[int, str]:
        """The columns that are part of the data, by their place in a row."""
        given = enumerate(self.body.heading.names)
        names = {index: name for index, name in given if not self._why_left_out(index, tallies)}
        is_named_alike = all(re.fullmatch("att[0-9]+", a.name) for a in self.like or ())
        if self.like and not self.options.header and not is_named_alike:
            return dict(zip(names, _by_position(self.like, len(names), self.file), strict=True))
        return final_names(names)

    def _why_left_out(self, index: int, tallies: list[Tally]) -> str:
        heading, tally = self.body.heading, tallies[index]
        name = heading.names[index]
        if not name and tally.is_empty:
            return "is empty"
        if heading.width > 1 and heading.header_cells and is_index_name(index, name):
            return "has no name, so it is left out as an index"
        if not name and index >= heading.row_length and tally.filled < self.survey.rows / 2:
            return "has no name and few cells, so it is left out as remarks"
        return ""

    def _row_names(self, tallies: list[Tally]) -> dict[int, Attribute]:
        """Return the index columns that would be left out, if they are wanted as keys."""
        if not self.options.keeps_keys:
            return {}
        names = self._names(tallies)
        taken = set(names.values())
        return {
            index: Attribute(unique_name(ROW_NAME, taken), Kind.STRING)
            for index, name in enumerate(self.body.heading.names)
            if index not in names and is_index_name(index, name) and not tallies[index].is_empty
        }

    def _column_notes(self, names: dict[int, str], tallies: list[Tally]) -> Iterator[str]:
        keys = self._row_names(tallies)
        for index, given in enumerate(self.body.heading.names if self.options.header else ()):
            column = f"{self.file}: column {index + 1}"
            if index not in names:
                if not tallies[index].is_empty and index not in keys:
                    yield f"{column} {self._why_left_out(index, tallies)}"
            elif names[index] != given:
                fault = f"repeats the name {quote(given)}" if given else "has no name"
                yield f"{column} {fault}, so it is called {quote(names[index])}"
            elif tallies[index].is_empty and self.survey.rows and not self.like:
                yield f"{column} ({quote(given)}) has no values"

    def _wanted(self, names: dict[int, str]) -> dict[int, Attribute | None]:
        """What the training data or the options say that each column is."""
        indices, texts = list(names), list(names.values())
        wanted: dict[int, Attribute | None] = dict.fromkeys(names)
        if self.like:
            wanted = {index: Attribute(name, Kind.STRING) for index, name in names.items()}
            found = match_texts([attribute.name for attribute in self.like], texts)
            wanted |= {
                indices[at]: a for at, a in zip(found, self.like, strict=True) if at is not None
            }
        for kind, lists in [*self.options.forced_kinds(), (Kind.STRING, self.options.ignore)]:
            for columns in lists:
                for position in find_columns(texts, columns, self.file):
                    wanted[indices[position]] = Attribute(texts[position], kind)
        return wanted

    def types(self) -> Types:
        tallies = self.survey.tallies()
        names = self._names(tallies)
        if not names:
            raise DataError("no column has a name; is the first row the header?", self.file)
        for message in itertools.islice(self._column_notes(names, tallies), MAX_NOTES):
            note(message)
        dialect = Dialect.of(tallies, self.body.delimiter)
        keys = self._row_names(tallies)
        wanted = {**keys, **self._wanted(names)}
        names |= {index: attribute.name for index, attribute in keys.items()}
        by_index = {
            index: typed(Column(names[index], tallies[index], self.options, dialect, self.file), a)
            for index, a in wanted.items()
        }
        row_names = tuple(names[index] for index in keys)
        return Types(by_index, self.relation, self.file, self.options.keeps_exact, row_names)

    def dataset(self, blocks: Iterable[Block]) -> Dataset:
        waiting = list(blocks)[::-1]
        types = self.types()
        return collect(
            (types.dataset(waiting.pop()) for _ in range(len(waiting))), self.survey.rows
        )


def _all_but_last(held: list[Chunk], later: Iterator[Chunk]) -> Iterator[Chunk]:
    """The chunk in `held` and those after it, except the last, which is left in `held`."""
    for following in later:
        yield held.pop()
        held.append(following)


def _by_position(like: Sequence[Attribute], count: int, file: str) -> list[str]:
    """Training's names. The class, if it was last, may be absent or be there besides."""
    names = [attribute.name for attribute in like]
    if abs(count - len(names)) > 1:
        cause = f"it has {count} columns and no names, where training had {quote_list(names)}"
        raise DataError(cause, file)
    return [*names, unique_name("class", set(names))][:count]
