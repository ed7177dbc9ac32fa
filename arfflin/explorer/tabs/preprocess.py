"""The Preprocess tab: opening a file, looking at it, filtering it and saving it."""

import importlib.resources
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from arfflin.cli import filter as filter_command
from arfflin.common.errors import ArfflinError, UsageError
from arfflin.common.options import options_of
from arfflin.core.filter import Filter
from arfflin.explorer import tasks, views
from arfflin.explorer.forms import Form, own_words
from arfflin.explorer.sitting import Sitting, View
from arfflin.explorer.tables import WITH_CLASS, Stage, Table, learns_from_class
from arfflin.explorer.tabs.tab import Tab
from arfflin.explorer.worker import Job
from arfflin.formats.options import ReadOptions

EXAMPLES = {
    "weather.nominal.arff": "14 days, and whether to play",
    "weather.numeric.arff": "The same days, with two numbers",
    "iris.arff": "150 flowers of three species",
    "diabetes.arff": "768 patients, in two classes",
    "cpu.arff": "209 computers, and their speed",
    "homes.csv": "400 made-up homes, as a CSV file",
}
SAVED_FORMATS = "arff", "csv", "parquet"
LISTED_ATTRIBUTES = 200


def example_path(name: str) -> str:
    """Return the path of one of the `EXAMPLES`."""
    if name not in EXAMPLES:
        raise UsageError("choose an example")
    return Path(str(importlib.resources.files("arfflin_examples") / name)).as_posix()


class Preprocess(Tab):
    """What the user has chosen to see, and the stages to go back to.

    Attributes:
        unread: The path of a file that could not be read, to try other options on.
        selected, ticked: The attribute that is shown, and those that are to be removed.
        search: Only attributes whose names have this text are listed.
        pane, corner: What the right side shows, and the first row and column of its table.
    """

    title = "Preprocess"

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        reading = {spec.name for spec in options_of(ReadOptions)} - {"group", "time"}
        self.forms = {"reading": Form(ReadOptions, only=reading), "filter": Form(Filter)}
        self.earlier: list[list[Stage]] = []
        self.unread = self.search = ""
        self.selected, self.ticked, self.filters_class = 0, set[int](), False
        self.pane, self.corner = "Attribute", {"row": 0, "column": 0}
        self.attribute = View(sitting, "Summarising", views.attribute)
        self.rows = View(sitting, "Looking up rows", views.rows)
        self.page = View(sitting, "Drawing all attributes", tasks.command)
        self._pages: dict[Table, str] = {}

    def _show(self, stages: list[Stage], can_undo: bool = True) -> None:
        if can_undo and self.sitting.stages:
            self.earlier.append(self.sitting.stages)
        names = self.sitting.data.overview.names if self.sitting.stages else ()
        self.sitting.stages = stages
        if (now := stages[-1].overview.names) != names:
            kept = names[self.selected] if names else None
            self.selected = now.index(kept) if kept in now else 0
            self.ticked, self.search, self.corner = set(), "", {"row": 0, "column": 0}

    async def _stage(self, table: Table, job: Job, **more: Any) -> Stage:
        overview = await self.sitting.reader.run(job, views.overview, table)
        return Stage(table, overview, self.sitting.notes_of(job), **more)

    async def on_open(self, path: str, _: Any = None) -> None:
        """Open a new file. Only the server gives this a path; the page sends the file itself."""
        self.forms["reading"].take(ReadOptions())
        await self._read(Table(path))

    async def on_example(self, name: str, value: Any) -> None:
        """Open an example."""
        await self.on_open(example_path(value or name))

    async def on_read(self, *_: Any) -> None:
        """Read the file again, by the options in the form."""
        path = self.unread or self.sitting.stages[0].table.path
        await self._read(Table(path, self.forms["reading"].build()))

    async def _read(self, table: Table) -> None:
        self.unread = table.path
        self._show([await self._stage(table, Job(f"Reading {table.name}"))])
        self.unread = ""

    async def on_class(self, _: str, value: str) -> None:
        """Choose the class, by its index or else by its name."""
        *before, data = self.sitting.stages
        key = data.overview.key(int(value[1:])) if re.fullmatch(r"#\d+", value) else value
        found = await self._stage(replace(data.table, target=key or None), Job("Reading"))
        if self.sitting.data is data:
            self._show([*before, replace(data, table=found.table, overview=found.overview)], False)

    def on_undo(self, *_: Any) -> None:
        """Go back to the data before the last filter, or before the last file was opened."""
        if self.earlier:
            self._show(self.earlier.pop(), can_undo=False)
            self.forms["reading"].take(self.sitting.stages[0].table.reading)
            self.unread = ""

    async def on_apply(self, *_: Any) -> None:
        """Apply the filter in the form."""
        await self.apply(self.forms["filter"].build(), self.filters_class)

    async def on_remove(self, *_: Any) -> None:
        """Remove the ticked attributes."""
        names = self.sitting.data.overview.names
        if not self.ticked:
            raise UsageError("tick the attributes to remove")
        options = {"name": "Remove", "columns": ",".join(str(i + 1) for i in sorted(self.ticked))}
        if any(stage.learned_from for stage in self.sitting.stages):
            # In a fold, an earlier filter may have chosen other columns.
            expression = "|".join(re.escape(names[index]) for index in sorted(self.ticked))
            options = {"name": "RemoveByName", "expression": f"({expression})"}
        await self.apply(Filter.from_spec(options))

    async def apply(self, recipe: Filter, with_class: bool = False) -> None:
        """Pass the data through a filter, into a file of its own."""
        sitting, stages, data = self.sitting, self.sitting.stages, self.sitting.data
        name = type(recipe).__name__
        path = sitting.new_path(f"{Path(stages[0].table.name).stem}-{len(stages)}-{name}.arff")
        # Under --as-weka the command has no class unless given one, and rounds as Weka's does.
        table = replace(data.table, target=data.overview.key(data.overview.class_index))
        words = ["filter", *own_words(recipe, *filter_command.OPTIONS), *table.words("-i")]
        words += [WITH_CLASS] * with_class
        words += [*self.weka_switch(), *["-decimal", "300"] * sitting.as_weka, "-o", path]
        await sitting.command(job := Job(f"Applying {name}"), words, sitting.reader)
        has_learned = learns_from_class(recipe, data.overview) and not with_class
        learned_from = data.overview.class_name if has_learned else None
        made = {"filter": recipe, "words": words, "learned_from": learned_from}
        stage = await self._stage(Table(path), job, **made)
        if (target := data.overview.class_name) in stage.overview.names[:-1]:
            key = stage.overview.key(stage.overview.names.index(target))
            stage = await self._stage(Table(path, target=key), job, **made)
        if sitting.stages is not stages:
            raise ArfflinError(f"the data changed while {name} ran; apply it again")
        self._show([*stages, stage])

    async def on_save(self, suffix: str, _: Any) -> None:
        """Give the browser the data as a file."""
        if suffix not in SAVED_FORMATS:
            raise UsageError("choose a format")
        table = self.sitting.data.table
        path = self.sitting.new_path(f"{Path(table.name).stem}-saved.{suffix}")
        words = ["convert", *table.words(with_class=False), path]
        await self.sitting.command(Job("Saving the data"), words, self.sitting.reader)
        self.sitting.downloads.append(Path(path).name)

    def _matching(self) -> list[int]:
        names, text = self.sitting.data.overview.names, self.search.casefold()
        return [index for index, name in enumerate(names) if text in name.casefold()]

    @property
    def listed(self) -> tuple[list[int], int]:
        """The indices of the attributes to list, and the number that match the search."""
        found = self._matching()
        return found[:LISTED_ATTRIBUTES], len(found)

    def on_tick(self, which: str, is_ticked: Any) -> None:
        """Tick one attribute, or all, none or the others of those that match the search."""
        found = set(self._matching())
        if which.isdigit():
            (self.ticked.add if is_ticked else self.ticked.discard)(int(which))
        else:
            self.ticked = {"all": self.ticked | found, "invert": self.ticked ^ found}.get(
                which, set()
            )

    def on_select(self, index: str, _: Any) -> None:
        """Show an attribute."""
        self.selected, self.pane = int(index), "Attribute"

    def on_search(self, _: str, text: str) -> None:
        """List only some attributes."""
        self.search = text

    def on_pane(self, title: str, _: Any) -> None:
        """Show the attribute, all attributes or the rows."""
        self.pane = title

    def on_corner(self, name: str, number: str) -> None:
        """Move the table of rows to the row or the column of this number."""
        overview = self.sitting.data.overview
        count = overview.rows if name == "row" else len(overview.names)
        self.corner[name] = max(min(int(number) if number.isdigit() else 1, count) - 1, 0)

    def on_filters_class(self, _: str, is_on: bool) -> None:
        """Say whether filters treat the class as any other attribute."""
        self.filters_class = is_on

    @property
    def all_attributes(self) -> tuple[View, str]:
        """The work on the page of `arfflin info --html`, and the name of its file."""
        table = self.sitting.data.table
        if table not in self._pages:
            self._pages[table] = self.sitting.new_path("attributes.html")
        path = self._pages[table]
        return self.page.of(["info", *table.words(), "--html", path]), Path(path).name
