"""A CSV file or a sheet as a Dataset: first every row is surveyed, then the types are decided."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from arfflin.common.errors import DataError, capture_notes, note, quote, quote_list
from arfflin.common.parallel import thread_map
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.data.spelling import Spelling
from arfflin.formats.options import ReadOptions
from arfflin.formats.source import Chunk, Source
from arfflin.formats.table.body import Body, is_skipped, parse_column
from arfflin.formats.table.cells import ISO_DATE, WHOLE, Block, Grid
from arfflin.formats.table.column import Column, ColumnType, Context, TextsNeededError
from arfflin.formats.table.column_types import column_type
from arfflin.formats.table.heading import SAMPLE_ROWS, find_heading
from arfflin.formats.table.margins import Margins, ReadAgainError
from arfflin.formats.table.missing import Marks
from arfflin.formats.table.names import Names
from arfflin.formats.table.split import Syntax, delimited_chunks
from arfflin.formats.table.tally import Survey
from arfflin.formats.table.types import Types, gather

T = TypeVar("T")

MAX_NOTES = 10


class TableReader:
    """Reads one table. `read` runs a pass that calls `start`, and then surveys every block."""

    def __init__(
        self, file: str, relation: str, options: ReadOptions, like: Sequence[Attribute] | None
    ) -> None:
        like = like and [attribute.as_read for attribute in like]
        self.file, self.relation, self.options, self.like = file, relation, options, like
        self.marks = Marks.of(options, like)
        self.margins = Margins(options.keep_totals)
        self._as_text: set[int] = set()

    def read(self, make_pass: Callable[[], T]) -> tuple[Types, T]:
        """Return the types, and what `make_pass` returned. It may have to run several times."""
        while True:
            notes: list[str] = []
            try:
                with capture_notes() as notes, suppress(ReadAgainError):
                    result = make_pass()
                    self.margins.check_top(self.body, self.survey)
                    if types := self._types():
                        return types, result
                notes.clear()
            finally:
                for message in notes:
                    note(message)

    def start(
        self, grid: Grid, delimiter: str, head: Grid | None = None, parse: Any = parse_column
    ) -> Grid:
        """Learn the layout, and return the rows of data in `grid`, the first rows of the file.

        `head` is the start of `grid` as texts, if its cells are not. `parse` then reads a column.
        """
        self.survey, skipped = Survey(), tuple(self.options.skipped_spans())
        head = grid if head is None else head
        head = head.take(~is_skipped(head.lines, skipped)).take(slice(SAMPLE_ROWS))
        trained = [attribute.name for attribute in self.like or ()]
        heading = find_heading(head, self.options, self.marks, self.file, trained)
        self.body = Body(
            self.file, heading, delimiter, skipped, self.marks.among_values, frozenset(), parse
        )
        rows = self.body.data_rows(grid)
        sample = rows.rows[:SAMPLE_ROWS]
        filled = [
            len(sample)
            if name and heading.header_cells
            else sum(row[i : i + 1] not in ([], [""]) for row in sample)
            for i, name in enumerate(heading.names)
        ]
        names = self._names(filled, len(sample))
        wanted = names.wanted
        if names.is_to_predict:
            self.margins.value_columns = [i for i, a in wanted.items() if a.is_number]
        texts = {index for index, attribute in wanted.items() if not attribute.is_number}
        self.untyped = frozenset({i for i in texts if wanted[i].is_pooled} | names.ignored)
        self.body = replace(self.body, as_text=frozenset(texts | self._as_text))
        return rows

    def chunks(self, source: Source) -> tuple[Syntax, Iterator[Chunk]]:
        """Return the syntax of a delimited file, and its text from the start."""
        return delimited_chunks(source.rewound(), self.options.separator, self.margins.at_once)

    def text_blocks(self, source: Source) -> Iterator[Block]:
        """Yield every block of a delimited file, from its start, and survey each."""
        syntax, chunks = self.chunks(source)
        rows = self.start(syntax.split(next(chunks), self.file), syntax.delimiter)
        if (chunk := next(chunks, None)) is not None:
            block, bulk = self.first_block(rows, syntax)
            yield block
            last = [chunk]
            for block, survey in thread_map(
                lambda c: self._in_bulk(bulk, c), _all_but_last(last, chunks)
            ):
                self.survey.add(survey)
                yield block
            rows = self.body.data_rows(syntax.split(last[0], self.file))
        yield self.last_block(rows)

    def _in_bulk(self, bulk: Any, chunk: Chunk) -> tuple[Block, Survey]:
        block = bulk.block(chunk)
        return block, Survey.of(block, self.untyped)

    def first_block(self, rows: Grid, syntax: Syntax) -> tuple[Block, Any]:
        """Return the first rows of a long file, surveyed, and the reader of the rows after them."""
        from arfflin.formats.table.bulk import Bulk

        block = self.margins.first_block(self.body, rows)
        self.survey.add(Survey.of(block, self.untyped))
        return block, Bulk.of(self.body, syntax, block, self.untyped)

    def last_block(self, rows: Grid) -> Block:
        """Return the final rows, surveyed, without footnotes and totals."""
        block = self.margins.last_block(self.body, rows, self.survey)
        self.survey.add(Survey.of(block, self.untyped))
        return block

    def _names(self, filled: list[int], rows: int) -> Names:
        return Names(self.body.heading, filled, rows, self.options, self.like, self.file)

    def _types(self) -> Types | None:
        """Decide the types, or return None after choosing further columns to be read as texts."""
        tallies = self.survey.tallies
        names = self._names([tally.filled for tally in tallies], self.survey.rows)
        if not names.data:
            raise DataError("no column has a name; is the first row the header?", self.file)
        for message in itertools.islice(names.notes(), MAX_NOTES):
            note(f"{self.file}: {message}")
        every = names.keys | names.data
        columns = {
            index: Column(name, tallies[index], names.wanted.get(index), self.marks)
            for index, name in every.items()
            if index not in names.ignored and not self._is_plain(index, names)
        }
        context, typed, needed = self._context(list(columns.values())), {}, set()
        with capture_notes() as notes:
            for index, column in columns.items():
                try:
                    typed[index] = column_type(column, context)
                except TextsNeededError:
                    needed.add(index)
        if needed:
            self._as_text |= needed
            return None
        self._note_decisions(notes, context)
        spellings = {
            form: Spelling(decimal=context.decimal if form == WHOLE else form)
            for form in (WHOLE, ".", ",")
        }
        for index in every.keys() - typed.keys():
            spelling = (
                Spelling() if index in names.ignored else spellings[min(tallies[index].forms)]
            )
            typed[index] = ColumnType(
                Attribute(every[index], spelling=spelling), None if index in names.ignored else {}
            )
        lossy = [
            i
            for i, c in columns.items()
            if self.options.keeps_exact and typed[i].attribute.kind is Kind.NUMERIC and _is_lossy(c)
        ]
        by_index = {index: typed[index] for index in every}
        return Types(by_index, self.relation, self.file, tuple(names.keys.values()), tuple(lossy))

    def _is_plain(self, index: int, names: Names) -> bool:
        """Tell whether a column is numbers in one form, so that no rule has anything to decide."""
        tally, options = self.survey.tallies[index], self.options
        if (
            tally.index
            or len(tally.forms) != 1
            or ISO_DATE in tally.forms
            or tally.marks - self.marks.among_text
        ):
            return False
        is_numeric = index not in names.wanted or names.wanted[index].kind is Kind.NUMERIC
        return is_numeric and not (options.decimal or options.date_format)

    def _context(self, columns: list[Column]) -> Context:
        """Gather what the columns show of the table's decimal mark and order of dates."""
        marks = {form for tally in self.survey.tallies for form in tally.forms} & {".", ","}
        orders = set()
        for column in columns:
            if not column.given or (column.wanted and not column.wanted.is_number):
                continue
            if 2 * column.is_number.sum() > len(column.given):
                marks |= {mark for mark in ".," if column.numbers.only_with(mark).any()}
            elif column.dates.has_slashes:
                possible = set(column.dates.possible_orders()) - {"ymd"}
                orders |= possible if len(possible) == 1 else set()
        mark, order = (found.pop() if len(found) == 1 else None for found in (marks, orders))
        return Context(
            self.file,
            self.options,
            self.marks,
            self.body.delimiter,
            self.body.heading.first_line,
            mark,
            order,
        )

    def _note_decisions(self, notes: list[str], context: Context) -> None:
        for message in notes[:MAX_NOTES]:
            note(message)
        for word, names in [] if self.like else sorted(context.missing_words.items()):
            remedy = f"--not-missing {quote(word)} makes it data"
            note(f"{self.file}: {quote(word)} is missing in {quote_list(names, 4)}; {remedy}")


def _is_lossy(column: Column) -> bool:
    return any(
        len(text) > 15 or (text.lstrip("+-")[:1] == "0" and text.lstrip("+-")[1:2].isdigit())
        for text in column.given
    )


def _all_but_last(held: list[Chunk], later: Iterator[Chunk]) -> Iterator[Chunk]:
    """Yield the chunk in `held` and those after it, except the last, which is left in `held`."""
    for following in later:
        yield held.pop()
        held.append(following)


def read_text_table(
    source: Source, options: ReadOptions, like: Sequence[Attribute] | None
) -> Dataset:
    """Return a delimited file as a Dataset, with the types of the attributes `like` if given."""
    reader = TableReader(source.name, source.stem, options, like)
    types, gathered = reader.read(
        lambda: gather(source.with_progress(reader.text_blocks(source)), source)
    )
    return types.dataset(*gathered)
