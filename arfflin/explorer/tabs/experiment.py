"""The Experiment tab: several learners on several files, and who won."""

import json
from pathlib import Path
from typing import Any

from arfflin.common.errors import UsageError
from arfflin.common.options import Options, option, options_of
from arfflin.core.learner import Learner
from arfflin.data.attribute import unique_name
from arfflin.experiment.analysis import AnalysisOptions
from arfflin.explorer.forms import Form, words_of
from arfflin.explorer.results import Entry
from arfflin.explorer.sitting import Sitting
from arfflin.explorer.tables import Stage, Table, split_for_testing
from arfflin.explorer.tabs.preprocess import example_path
from arfflin.explorer.tabs.tab import Tab
from arfflin.explorer.worker import Job


class Design(Options):
    """The keys of the experiment's file that the page sets."""

    runs: int = option("", "How often each learner is tested on each file.", default=10, minimum=1)
    folds: int = option("", "The folds of each cross-validation.", default=10, minimum=2)
    split: float | None = option("", "Instead of folds, the percentage to train on.", default=None)


class Experiment(Tab):
    """What is to be compared.

    Attributes:
        datasets: The files, each with the stages that made it.
        learners: The learners, of which the first is the baseline.
    """

    title = "Experiment"

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.forms = {
            "learner": Form(Learner, "J48"),
            "design": Form(Design),
            "analysis": Form(AnalysisOptions, only=("metric", "base", "significance", "holm")),
        }
        self.forms["again"] = self.forms["analysis"]  # The page shows that form in two places.
        self.datasets: dict[Table, list[Stage]] = {}
        self.learners: list[Learner] = []
        self._runs: dict[int, tuple[str, Entry]] = {}

    def on_add_file(self, path: str, _: Any) -> None:
        """Add an uploaded file."""
        self.datasets[Table(path)] = []

    def on_add_example(self, _: str, name: str) -> None:
        """Add an example."""
        self.datasets[Table(example_path(name))] = []

    def on_add_data(self, *_: Any) -> None:
        """Add the data as Preprocess shows it, unless that would flatter the learners."""
        table = self.sitting.data.table
        stages, refitted = split_for_testing(self.sitting.stages, self.sitting.as_weka)
        if refitted:
            cause = f"{type(refitted[0].filter).__name__} has learned from the class of every row"
            raise UsageError(f"{cause}; undo it, and add FilteredClassifier with it as a learner")
        self.datasets[table] = stages

    def on_add_learner(self, *_: Any) -> None:
        """Add the learner in the form."""
        if (learner := self.forms["learner"].build()) not in self.learners:
            self.learners.append(learner)

    def on_drop_file(self, index: str, _: Any) -> None:
        """Take a file off the list."""
        del self.datasets[list(self.datasets)[int(index)]]

    def on_drop_learner(self, index: str, _: Any) -> None:
        """Take a learner off the list."""
        del self.learners[int(index)]

    def _toml(self, results: str) -> str:
        design, used = self.forms["design"].build(), set[str]()
        lines = ["datasets = [", *(f"  {_dataset(table, used)}," for table in self.datasets), "]"]
        lines += ["learners = [", *(f"  {_text(str(learner))}," for learner in self.learners), "]"]
        way = f"folds = {design.folds}" if design.split is None else f"split = {design.split}"
        return "\n".join([*lines, f"runs = {design.runs}", way, f"results = {_text(results)}", ""])

    async def on_start(self, *_: Any) -> None:
        """Write the experiment's file, and run it."""
        if not (self.datasets and self.learners):
            raise UsageError("add at least one file and one learner")
        sitting, path = self.sitting, self.sitting.new_path("experiment.toml")
        results = sitting.new_path(f"{Path(path).stem}-results.csv")
        Path(path).write_text(toml := self._toml(results), "utf-8")
        lines = [line for stages in self.datasets.values() for line in self.filter_lines(stages)]
        lines.append(f"cat > {Path(path).name} <<'END'\n{sitting.bare(toml)}END")
        sitting.record(lines[-1])
        detail = f"{len(self.learners)} learners on {len(self.datasets)} files"
        files = {"Save results": Path(results).name}
        entry = Entry("Experiment", detail, lines, [], {}, files=files)
        await self._run(entry, ["experiment", path, *self.weka_switch()], results)

    async def on_analyse(self, number: str, _: Any) -> None:
        """Compare the learners of a result again, as the form now says."""
        results, first = self._runs[int(number)]
        entry = Entry("Analysis", f"Of result {number}", first.commands, [], {}, files=first.files)
        await self._run(entry, ["analyse", results], results)

    async def _run(self, entry: Entry, words: list[str], results: str) -> None:
        page, job = self.sitting.new_path("who-won.html"), Job(f"Running the {entry.title.lower()}")
        words = [*words, *words_of(self.forms["analysis"].build()), "--html", page]
        table = await self.sitting.command(job, words)
        entry.commands = [*entry.commands, self.sitting.line(words)]
        entry.notes = self.sitting.notes_of(job)
        entry.panes = {"Who won": ("page", Path(page).name), "Report": ("text", table)}
        self.results.add(entry)
        self._runs[entry.number] = results, entry


def _text(value: Any) -> str:
    """Return a value as TOML, whose texts, numbers and lists are JSON's."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _dataset(table: Table, used: set[str]) -> str:
    values = {"path": Path(table.path).expanduser().absolute().as_posix()}
    values["name"] = unique_name(Path(table.name).stem, used)
    values |= {"class": table.target} if table.target else {}
    for spec in options_of(type(table.reading)):
        if (value := getattr(table.reading, spec.name)) != spec.default:
            values[spec.name] = value
    return f"{{ {', '.join(f'{key} = {_text(value)}' for key, value in values.items())} }}"
