"""The data of a sitting: a file, and the filters that it has passed, each of which wrote a file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from arfflin.core.component import nested
from arfflin.core.filter import Filter
from arfflin.data.attribute import Attribute
from arfflin.explorer.forms import words_of
from arfflin.formats.options import ReadOptions

WITH_CLASS = "-unset-class-temporarily"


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

    rows: int
    names: tuple[str, ...]
    kinds: tuple[str, ...]
    target: Attribute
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


def learns_from_class(recipe: Filter, overview: Overview) -> bool:
    """Tell whether a filter, or any inside it, learns from the class of a table."""
    filters = [part for part in nested(recipe) if isinstance(part, Filter)]
    return any(each.learns_from_class(kind) for each in filters for kind in overview.class_kinds)


def split_for_testing(stages: Sequence[Stage], as_weka: bool) -> tuple[list[Stage], list[Stage]]:
    """Return the stages whose files a test may use, and those whose filters it must fit again.

    The second begin with the first filter that learned from what is now the class.
    """
    target = stages[-1].overview.class_name
    learned = [at for at, stage in enumerate(stages) if stage.learned_from == target]
    cut = learned[0] if learned and not as_weka else len(stages)
    return list(stages[:cut]), list(stages[cut:])


def split_for_saving(stages: Sequence[Stage], as_weka: bool) -> tuple[list[Stage], list[Stage]]:
    """Return the stages whose file a saved model is fitted on, and those whose filters it holds.

    It holds all that it can, so that it takes new rows in the form of the file that was opened.
    """
    cut = len(split_for_testing(stages, as_weka)[0])
    while cut > 1 and not as_weka and _fits_in_model(stages[cut - 1], stages[cut - 2].overview):
        cut -= 1
    return list(stages[:cut]), list(stages[cut:])


def _fits_in_model(stage: Stage, before: Overview) -> bool:
    """Tell whether the stage's filter leaves the class alone, as FilteredClassifier demands."""
    return stage.overview.target == before.target and WITH_CLASS not in stage.words
