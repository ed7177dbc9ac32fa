"""Which of a table's columns are data, what they are called, and what is asked of each."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from arfflin.common.errors import DataError, quote, quote_list
from arfflin.data.attribute import Attribute, Kind, find_columns, unique_name
from arfflin.data.schema import match_texts
from arfflin.formats.keys import ROW_NAME
from arfflin.formats.options import ReadOptions
from arfflin.formats.table.heading import Heading

_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.1")


@dataclass(frozen=True)
class Names:
    """The columns of a table, by their index in a row."""

    heading: Heading
    filled: Sequence[int]
    """How many cells of each column are not empty."""
    rows: int
    options: ReadOptions
    like: Sequence[Attribute] | None
    file: str

    def _why_left_out(self, index: int) -> str:
        heading, name = self.heading, self.heading.names[index]
        if name and not name.startswith(("Unnamed: ", "...")):
            is_trailing = not heading.header_cells and index >= heading.row_length
            return "is empty" if is_trailing and not self.filled[index] else ""
        if not name and not self.filled[index]:
            return "is empty"
        if self._is_index(index):
            is_named = ROW_NAME in (self.options.group, self.options.time)
            return (
                "" if is_named else "has no name, so it is left out as an index; name it to keep it"
            )
        if not name and index >= heading.row_length and self.filled[index] < self.rows / 2:
            return "has no name and few cells, so it is left out as remarks"
        return ""

    def _is_index(self, index: int) -> bool:
        """pandas and R write their row names in a first column without a name."""
        name = self.heading.names[index]
        is_first = index == 0 or name.startswith("Unnamed: 0")
        return self.heading.width > 1 and is_first and bool(_INDEX_NAME.fullmatch(name))

    @cached_property
    def data(self) -> dict[int, str]:
        """The name of each column of data. Names are made up or numbered where they must be."""
        given = {i: name for i, name in enumerate(self.heading.names) if not self._why_left_out(i)}
        is_named_alike = all(re.fullmatch("att[0-9]+", a.name) for a in self.like or ())
        if self.like and not self.heading.header_cells and not is_named_alike:
            return dict(zip(given, self._by_position(self.like, len(given)), strict=True))
        taken: set[str] = set()
        given = {i: ROW_NAME if self._is_index(i) else name for i, name in given.items()}
        return {i: unique_name(name or f"att{i + 1}", taken) for i, name in given.items()}

    def _by_position(self, like: Sequence[Attribute], count: int) -> list[str]:
        """Return training's names. The class, if it was last, may be absent or be there besides."""
        names = [attribute.name for attribute in like]
        if abs(count - len(names)) > 1:
            cause = f"it has {count} columns and no names, where training had {quote_list(names)}"
            raise DataError(cause, self.file)
        return [*names, unique_name("class", set(names))][:count]

    @cached_property
    def keys(self) -> dict[int, str]:
        """The names of the index columns, where those are to be shown beside predictions."""
        indices = range(self.heading.width) if self.options.keeps_keys else ()
        found = [i for i in indices if i not in self.data and self.filled[i] and self._is_index(i)]
        taken = set(self.data.values()) if found else set()
        return {index: unique_name(ROW_NAME, taken) for index in found}

    def _named_by(self, lists: Sequence[str]) -> list[int]:
        indices, names = list(self.data), list(self.data.values())
        return [indices[at] for columns in lists for at in find_columns(names, columns, self.file)]

    def _chosen_by(self, choose: Callable[[Sequence[str], str], set[int]]) -> set[int]:
        indices = list(self.data)
        return {indices[at] for at in choose(list(self.data.values()), self.file)}

    @cached_property
    def ignored(self) -> set[int]:
        """The columns whose cells are never looked at."""
        return set() if self.options.keeps_keys else self._chosen_by(self.options.unread)

    @cached_property
    def wanted(self) -> dict[int, Attribute]:
        """What the training data or the options say that a column is."""
        as_text = {**self.keys, **(self.data if self.like else {})}
        typed = self._chosen_by(self.options.consulted)
        wanted = {i: Attribute(name, Kind.STRING) for i, name in as_text.items() if i not in typed}
        indices, like = list(self.data), self.like or ()
        found = match_texts([attribute.name for attribute in like], list(self.data.values()))
        wanted |= {indices[at]: a for at, a in zip(found, like, strict=True) if at is not None}
        for kind, lists in self.options.forced_kinds():
            wanted |= {index: Attribute(self.data[index], kind) for index in self._named_by(lists)}
        unread = self._chosen_by(self.options.unread)
        wanted |= {index: Attribute(self.data[index], Kind.STRING) for index in unread}
        return {
            index: attribute for index, attribute in wanted.items() if index not in self.ignored
        }

    @property
    def is_to_predict(self) -> bool:
        """Whether the rows are shown beside predictions, or lack a column such as the class."""
        if not self.like:
            return False
        found = match_texts([attribute.name for attribute in self.like], list(self.data.values()))
        return self.options.keeps_keys or None in found

    def notes(self) -> Iterator[str]:
        """Yield a note for each column that is left out, renamed or empty."""
        for index, given in enumerate(self.heading.names if self.heading.header_cells else ()):
            if index not in self.data:
                if self.filled[index] and index not in self.keys:
                    yield f"column {index + 1} {self._why_left_out(index)}"
            elif self.data[index] != given:
                fault = f"repeats the name {quote(given)}" if given else "has no name"
                yield f"column {index + 1} {fault}, so it is called {quote(self.data[index])}"
            elif not self.filled[index] and self.rows and not self.like:
                yield f"column {index + 1} ({quote(given)}) has no values"
