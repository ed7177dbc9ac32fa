"""The data of a sitting: a file, and the filters that it has passed, each of which wrote a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from arfflin.core.component import nested
from arfflin.core.filter import Filter
from arfflin.explorer.forms import words_of
from arfflin.formats.options import ReadOptions


@dataclass(frozen=True)
class Table:
    """A file, the options to read it by, and its class as `-c` takes it, or None for the last."""

    path: str
    reading: ReadOptions = field(default_factory=ReadOptions)
    target: str | None = None

    @property
    def name(self) -> str:
        """The file's name without its folder."""
        return re.split(r"[/\\]", self.path.rstrip("/\\"))[-1]

    def words(self, flag: str = "", with_class: bool = True) -> list[str]:
        """Return the words that give a command this table, with its path after `flag`."""
        target = ["-c", self.target] if with_class and self.target else []
        glued = [f"--class={self.target}"] if target and target[1].startswith("-") else target
        return [*filter(None, [flag]), self.path, *words_of(self.reading), *glued]


@dataclass(frozen=True)
class Overview:
    """What a table holds.

    Attributes:
        names, kinds: Those of each attribute.
        class_kinds: The kinds of class that a learner may take the class for.
    """

    relation: str
    rows: int
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    class_index: int
    class_kinds: tuple[str, ...]

    @property
    def class_name(self) -> str:
        """The name of the class."""
        return self.names[self.class_index]

    def key(self, index: int) -> str:
        """Return what `-c` takes for an attribute: its name, unless that reads as a place."""
        name = self.names[index]
        is_place = re.fullmatch("first|last|", name) or (
            re.fullmatch("[0-9]+", name) and int(name) <= len(self.names)
        )
        return str(index + 1) if is_place else name


@dataclass(frozen=True)
class Stage:
    """The data as it was opened, or after one more filter.

    Attributes:
        notes: What the reader and the filter said.
        filter, words: The filter that made it from the stage before, and that command.
        learned_from: The name of the class, if the filter learned from it.
    """

    table: Table
    overview: Overview
    notes: Sequence[str] = ()
    filter: Filter | None = None
    words: Sequence[str] = ()
    learned_from: str | None = None


def learns_from_class(recipe: Filter) -> bool:
    """Tell whether a filter, or any inside it, learns from the class."""
    return any(getattr(part, "is_supervised", False) for part in nested(recipe))


def split_for_testing(stages: Sequence[Stage], as_weka: bool) -> tuple[list[Stage], list[Stage]]:
    """Return the stages whose files a test may use, and those whose filters it must fit again.

    The second begin with the first filter that learned from what is now the class.
    """
    target = stages[-1].overview.class_name
    learned = [at for at, stage in enumerate(stages) if stage.learned_from == target]
    cut = learned[0] if learned and not as_weka else len(stages)
    return list(stages[:cut]), list(stages[cut:])
