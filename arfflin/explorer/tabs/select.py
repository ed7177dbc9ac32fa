"""The Select attributes tab."""

from dataclasses import dataclass
from typing import Any

from arfflin.cli.console import PluginOptions
from arfflin.cli.select import SelectOptions
from arfflin.common.errors import UsageError
from arfflin.common.options import Options, option
from arfflin.core.filter import Filter
from arfflin.explorer.forms import Form, own_words
from arfflin.explorer.results import Entry
from arfflin.explorer.sitting import Sitting
from arfflin.explorer.tables import Table
from arfflin.explorer.tabs.preprocess import Preprocess
from arfflin.explorer.tabs.tab import Tab
from arfflin.explorer.worker import Job
from arfflin.formats.options import ReadOptions
from arfflin.selection.base import Evaluator, Search, SubsetEvaluator


class Mode(Options):
    """The attribute selection mode of Weka's Explorer."""

    way: str = option("", "On all the rows, or in folds.", default="training")
    folds: int = option("-x", "The number of folds.", default=10, minimum=2)
    seed: int = option("-n", "The random seed of the folds.", default=1)


@dataclass(eq=False)
class Selected(Entry):
    """A result, with the options of the filter that keeps what it chose from its `table`."""

    as_filter: Any = None
    table: Table | None = None


class Select(Tab):
    """It hands a selection to `preprocess` as a filter."""

    title = "Select attributes"

    def __init__(self, sitting: Sitting, preprocess: Preprocess) -> None:
        super().__init__(sitting)
        self._preprocess = preprocess
        self.forms = {
            "evaluator": Form(Evaluator, "CfsSubsetEval"),
            "search": Form(Search, "BestFirst"),
            "mode": Form(Mode),
        }

    def on_edit(self, path: str, value: Any) -> None:
        """Set a field. An evaluator of single attributes needs Ranker, and no other can use it."""
        super().on_edit(path, value)
        evaluator, search = self.forms["evaluator"].kind, self.forms["search"]
        if path.startswith("evaluator/(") and evaluator and search.kind:
            takes_subsets = issubclass(evaluator, SubsetEvaluator)
            if takes_subsets == (search.kind.__name__ == "Ranker"):
                search.choose("BestFirst" if takes_subsets else "Ranker")

    async def on_start(self, *_: Any) -> None:
        """Run the selection."""
        sitting, stages, data = self.sitting, self.sitting.stages, self.sitting.data
        evaluator, search, mode = (form.build() for form in self.forms.values())
        words = ["select", *own_words(evaluator, SelectOptions, PluginOptions, ReadOptions)]
        flags = ["-s", str(search), *data.table.words("-i"), *self.weka_switch()]
        flags += ["-x", str(mode.folds), "-n", str(mode.seed)] if mode.way == "folds" else []
        words[2:2], title = flags, type(evaluator).__name__
        report = await sitting.command(job := Job(f"Running {title}"), words)
        entry = Selected(
            title,
            f"{data.table.name}, with {type(search).__name__}",
            [*self.filter_lines(stages), sitting.line(words)],
            sitting.notes_of(job),
            {"Report": ("text", report)},
            files={"Save report": self.text_file(f"{title}-report.txt", report)},
            as_filter={"name": "AttributeSelection", "evaluator": evaluator, "search": search},
            table=data.table,
        )
        self.results.add(entry)

    async def on_keep(self, number: str, _: Any) -> None:
        """Keep only the attributes that a result's method chooses, by a filter in Preprocess."""
        if not isinstance(entry := self.results.entries.get(int(number)), Selected):
            raise UsageError("choose a result")
        if entry.table != self.sitting.data.table:
            raise UsageError("the data has changed since this result; press Start again")
        await self._preprocess.apply(Filter.from_spec(entry.as_filter))
