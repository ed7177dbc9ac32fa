"""The Classify tab: fitting and testing a learner, and using its model."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from arfflin.cli import run as run_command
from arfflin.cli.run_options import OutputOptions, TestOptions
from arfflin.common.errors import ArfflinError, UsageError
from arfflin.common.options import Options, option
from arfflin.common.text import shorten
from arfflin.core.filter import Filter
from arfflin.core.formulas import outermost_formulas
from arfflin.core.learner import Learner
from arfflin.explorer import tasks, views
from arfflin.explorer.forms import Form, own_words, words_of
from arfflin.explorer.results import Entry
from arfflin.explorer.sitting import Sitting, View
from arfflin.explorer.tables import Stage, Table, split_for_saving, split_for_testing
from arfflin.explorer.tabs.tab import Tab
from arfflin.explorer.tabs.thresholds import Thresholds
from arfflin.explorer.worker import Job
from arfflin.formats.options import ReadOptions

FURTHER = "seed", "preserve_order", "repeats", "importance", "measure", "costs", "test_options"


class Testing(Options):
    """The test options of Weka's Explorer."""

    way: Literal["training", "test", "folds", "split", "resampling"] = option(
        "", "How to test.", default="folds"
    )
    folds: int = option("-x", "The number of folds.", default=10, minimum=2)
    percent: float = option("-split-percentage", "The share to train on.", default=66)
    resampling: str = option("", "A resampling with its options.", default="")
    filters_files: bool = option(
        "",
        "Take a file to test or predict as it is, and not through the filters of Preprocess.",
        default=True,
    )

    @property
    def flags(self) -> list[str]:
        """The flags of `arfflin run` for this way of testing, but for the test set's."""
        return {
            "training": ["-no-cv"],
            "test": ["-v"],
            "folds": ["-x", str(self.folds), "-v"],
            "split": ["-split-percentage", f"{self.percent:g}", "-v"],
            "resampling": [f"--resampling={self.resampling}", "-v"],
        }[self.way]


@dataclass(eq=False)
class Fitted(Entry):
    """A result that has a model.

    Attributes:
        fit: The words that fit the model alone, unless it was loaded.
        model: The path of its file, once it has one.
        stages: The data up to the file that it was fitted on.
    """

    outcome: tasks.Outcome | None = None
    fit: list[str] = field(default_factory=list)
    model: str = ""
    stages: Sequence[Stage] = ()

    @property
    def stem(self) -> str:
        """The start of the names of its files."""
        return self.title.partition(" ")[0]


class Classify(Tab):
    """Its `test_file` is the supplied test set, if there is one."""

    title = "Classify"

    def __init__(self, sitting: Sitting) -> None:
        super().__init__(sitting)
        self.forms = {
            "learner": Form(Learner, "ZeroR"),
            "testing": Form(Testing),
            "further": Form(TestOptions, only=FURTHER),
            "rows": Form(ReadOptions, only=("group", "time")),
            "output": Form(OutputOptions, only=("entropy", "per_fold", "diagnostics")),
        }
        self.test_file: Table | None = None
        self.thresholds = Thresholds(sitting)
        self.forms["thresholds"] = self.thresholds.form
        self.roc = View(sitting, "Drawing the curves", views.roc_curves)

    def on_edit(self, path: str, value: Any) -> None:
        """Set a field. The formula stays when another learner is chosen."""
        learner = self.forms["learner"]
        formula = learner.values.get("formula")
        super().on_edit(path, value)
        if path == "learner/(kind)" and learner.kind and formula:
            learner.values["formula"] = formula

    def on_test_file(self, path: str, _: Any) -> None:
        """Take an uploaded file as the test set."""
        self.test_file, self.forms["testing"].values["way"] = Table(path), "test"

    def _fit_words(self, chosen: Learner, used: list[Stage], refitted: list[Stage]) -> list[str]:
        """Return the words that fit a learner to the last of `used`, behind `refitted` filters."""
        target = self.sitting.data.overview.class_name
        learner, overview = chosen, used[-1].overview
        if refitted:
            filters = [stage.filter for stage in refitted if stage.filter]
            # With seeds of the wrapper's choice, a saved model would not be the one that was shown.
            parts: list[Learner | Filter] = [chosen, *filters]
            is_random = any(part.reseeded(lambda: -1) != part for part in parts)
            options = {"filters": filters, "base": chosen, "keep_seeds": is_random}
            learner = Learner.from_spec({"name": "FilteredClassifier", **options})
        is_default = target == overview.names[-1] and used[-1].table.target is None
        key = None if is_default else overview.key(overview.names.index(target))
        dividing = self.forms["rows"].build()
        reading = used[-1].table.reading.with_options(group=dividing.group, time=dividing.time)
        names_class = any(text.partition("~")[0].strip() for text in outermost_formulas(chosen))
        name, *flags = own_words(learner, *run_command.OPTIONS)
        table = replace(used[-1].table, reading=reading, target=key)
        words = ["run", name, *table.words("-t", not names_class), *self.weka_switch()]
        return [*words, *flags]

    async def on_start(self, *_: Any) -> None:
        """Fit and test the learner."""
        chosen, testing = self.forms["learner"].build(), self.forms["testing"].build()
        job, as_weka = Job(f"Running {type(chosen).__name__}"), self.sitting.as_weka
        used, refitted = split_for_testing(self.sitting.stages or [self.sitting.data], as_weka)
        saved = split_for_saving(self.sitting.stages, as_weka)
        title = " ".join([str(chosen), *self.weka_switch()])
        entry = Fitted(shorten(title, 110), "", self.filter_lines(used), [], {})
        entry.fit, entry.stages = self._fit_words(chosen, *saved), saved[0]
        words = self._fit_words(chosen, used, refitted)
        flags = [*words_of(self.forms["further"].build()), *words_of(self.forms["output"].build())]
        if testing.way == "test":
            if self.test_file is None:
                raise UsageError("choose the file to test on")
            flags += ["-T", await self._filtered(self.test_file.path, used, job, entry.commands)]
        if refitted and testing.way != "training":
            job.notes.append(
                f"{_names(refitted)} was fitted again on the training rows alone, since "
                "learning from the class of the test rows would flatter the result; the switch "
                "As Weka tests on the filtered data as it stands"
            )
        tested = self.test_file if self.test_file and testing.way == "test" else used[-1].table
        await self._run(entry, _with_flags(words, [*flags, *testing.flags]), job, tested)

    async def _run(self, entry: Fitted, words: list[str], job: Job, table: Table) -> None:
        """Show the report of `words` as soon as it is there, and then draw the pictures."""
        sitting = self.sitting
        entry.outcome = outcome = await sitting.runner.run(job, tasks.run, words)
        sitting.record(line := sitting.line(words))
        entry.commands, entry.notes = [*entry.commands, line], sitting.notes_of(job)
        entry.headlines, entry.figure = outcome.headlines, outcome.figure
        entry.detail = f"{table.name}: {outcome.tested}"
        pages = ["Pictures", *["Tree"] * outcome.has_tree]
        entry.panes = {"Report": ("text", outcome.report)} | dict.fromkeys(pages, ("page", None))
        entry.panes |= {"Thresholds": ("thresholds", outcome.curves)} if outcome.curves else {}
        entry.panes["Predictions"] = "text", outcome.predictions
        entry.files["Save report"] = self.text_file(f"{entry.stem}-report.txt", outcome.report)
        self.results.add(entry)
        for title in pages:
            path = sitting.new_path(f"{entry.stem}-{title.lower()}.html")
            try:
                job = Job(f"Drawing the {title.lower()}")
                sections = await sitting.runner.run(job, tasks.draw, words, path, title == "Tree")
                entry.panes[title] = "page", Path(path).name
                entry.panes |= {s.title(): ("page", f"{Path(path).name}#{s}") for s in sections}
            except ArfflinError as error:
                entry.panes |= dict.fromkeys(
                    pages[pages.index(title) :], ("text", f"Not drawn: {error}")
                )
                return

    async def _filtered(
        self, path: str, stages: Sequence[Stage], job: Job, lines: list[str]
    ) -> str:
        """Return the path of a second file after the filters of `stages`, and add their `lines`."""
        for stage in stages[1:] if self.forms["testing"].build().filters_files else ():
            after = self.sitting.new_path(f"{Path(path).stem}-{type(stage.filter).__name__}.arff")
            words = [*stage.words, "-b", "-r", path, "-s", after]
            await self.sitting.command(job, words)
            lines[lines.index(self.sitting.line(stage.words))], path = (
                self.sitting.line(words),
                after,
            )
        return path

    def _fitted(self) -> Fitted:
        if not isinstance(entry := self.results.shown, Fitted):
            raise UsageError("choose a result that has a model")
        return entry

    async def _model_lines(self, entry: Fitted, job: Job) -> list[str]:
        """Give `entry` a model file, and return the commands that make it."""
        if not entry.fit:
            return []
        path = entry.model or self.sitting.new_path(f"{entry.stem}-{entry.number}.json")
        words = _with_flags(entry.fit, ["-no-cv", "-d", path])
        if not entry.model:
            await self.sitting.command(job, words)
            entry.model = path
            job.notes.clear()  # The result has them already.
        return [self.sitting.line(words)]

    async def on_save_model(self, *_: Any) -> None:
        """Give the browser the model of the result that is shown."""
        await self._model_lines(entry := self._fitted(), Job("Saving the model"))
        names = _names(entry.stages[1:])
        remark = f"the saved model takes rows that have passed {names}, as its training rows had"
        entry.notes += [remark] if names and remark not in entry.notes else []
        self.sitting.downloads.append(Path(entry.model).name)

    async def on_load_model(self, path: str, _: Any) -> None:
        """List an uploaded model."""
        text = await self.sitting.runner.run(Job("Loading the model"), tasks.model_text, path)
        panes = {"Model": ("text", text)}
        self.results.add(Fitted(Path(path).stem, "A loaded model", [], [], panes, model=path))

    async def on_test_model(self, path: str, _: Any) -> None:
        """Test the loaded model that is shown on the rows of an uploaded file."""
        loaded = self._fitted()
        entry = Fitted(loaded.title, "", [], [], {}, model=loaded.model)
        words = ["run", "-l", loaded.model, "-T", path]
        await self._run(entry, words, Job("Testing the model"), Table(path))

    async def on_predict(self, path: str, _: Any) -> None:
        """Predict the rows of an uploaded file with the model that is shown."""
        entry = self._fitted()
        job, output = Job("Predicting"), self.sitting.new_path(f"{Path(path).stem}-predicted.csv")
        fitting, lines = await self._model_lines(entry, job), self.filter_lines(entry.stages)
        rows = await self._filtered(path, entry.stages, job, lines)
        await self.sitting.command(
            job, words := ["predict", "-l", entry.model, "-T", rows, "-o", output]
        )
        cells = await self.sitting.runner.run(job, tasks.first_rows, output)
        self.results.add(
            Entry(
                "Predictions",
                f"{Path(path).name}, by result {entry.number}, {entry.title}",
                [*lines, *fitting, self.sitting.line(words)],
                self.sitting.notes_of(job),
                {"Predictions": ("table", cells)},
                files={"Save predictions": Path(output).name},
            )
        )

    async def on_compare(self, *_: Any) -> None:
        """Set the ticked results side by side, with their coefficients if all have some."""
        tested = [e for e in self.results.entries.values() if isinstance(e, Fitted) and e.outcome]
        if len(chosen := [e for e in tested if e.is_ticked] or tested) < 2:
            raise UsageError("tick two results or more")
        lines = [*dict.fromkeys(line for entry in chosen for line in entry.commands)]
        numbers = ", ".join(str(entry.number) for entry in chosen)
        entry = Entry(
            "Comparison", f"Results {numbers}", lines, [], {"Measures": ("comparison", chosen)}
        )
        self.results.add(entry)
        if all(each.outcome and each.outcome.has_equation for each in chosen):
            job, page = Job("Comparing coefficients"), self.sitting.new_path("coefficients.html")
            for each in chosen:
                lines += await self._model_lines(each, job)
            words = ["compare", *(each.model for each in chosen), "-o", page]
            await self.sitting.command(job, words)
            lines.append(self.sitting.line(words))
            entry.panes["Coefficients"] = "page", Path(page).name

    def roc_of(self, entries: Sequence[Fitted]) -> View | None:
        """Return the drawing of the results' ROC curves, if they share a class."""
        each = {f"{e.number} {e.title}": e.outcome.curves for e in entries if e.outcome}
        first, *_ = each.values()
        label = next((name for name in first if all(name in c for c in each.values())), None)
        curves = {name: found[label] for name, found in each.items()} if label else {}
        return self.roc.of(curves, label, key=tuple(each)) if curves else None


def _names(stages: Sequence[Stage]) -> str:
    return ", ".join(type(stage.filter).__name__ for stage in stages)


def _with_flags(fit: list[str], flags: list[str]) -> list[str]:
    """Return the words of a fit with more of the command's `flags`, before any `--`."""
    at = fit.index("--") if "--" in fit else len(fit)
    return [*fit[:at], *flags, *fit[at:]]
