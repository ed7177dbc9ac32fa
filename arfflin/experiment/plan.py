"""An experiment, validated in full and laid out as a flat list of jobs."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle

from arfflin.common.errors import DataError, UsageError, note, quote
from arfflin.common.files import PathLike
from arfflin.common.paths import real_path, relative_path, require_given
from arfflin.core.capabilities import target_kind
from arfflin.core.component import Component
from arfflin.core.formulas import outermost_formulas
from arfflin.core.learner import check_rows, screen
from arfflin.core.measure import Measure
from arfflin.core.resampling import Resampling
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import mark_identifiers
from arfflin.data.mostly_missing import label_mostly_missing, mostly_missing_notes
from arfflin.evaluation import advice
from arfflin.experiment import columns
from arfflin.experiment.code import identity_of
from arfflin.experiment.datasets import (
    Entry,
    drop_cached_data,
    entries_of,
    with_class_of,
    with_labels_for,
    with_shared_condition,
    with_shared_positive,
    with_unique_names,
)
from arfflin.experiment.learners import LearnerSpec, specs_of
from arfflin.experiment.scoring import Scoring, splits_digest, splits_of
from arfflin.experiment.settings import Settings, at_key, read_toml
from arfflin.formula.syntax import parse
from arfflin.registry.sources import sources, use_plugins

FROM_PYTHON = "a call from Python"


@dataclass(frozen=True, eq=False)
class Job:
    """One run of one learner on one dataset: all of its folds."""

    dataset: Entry
    spec: LearnerSpec
    run: int
    scoring: Scoring

    @cached_property
    def key(self) -> str:
        """A hash of all that the job's results depend on, by which the journal knows it."""
        parts = self.dataset.identity, self.spec.identity, self.run, self.scoring.identity
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def pickled(self) -> bytes:
        """Return what `Worker.do` needs besides the data, with any classes from a notebook."""
        return bytes(cloudpickle.dumps((self.scoring, self.run, self.spec.learner)))

    def __str__(self) -> str:
        return f"{self.spec.name} on {self.dataset.name}, run {self.run}"


def components_of(jobs: Iterable[Job]) -> list[Component]:
    """Return the learners, resamplings and measures that `jobs` use, each once."""
    used = ((j.spec.learner, j.scoring.resampling, *j.scoring.measures.values()) for j in jobs)
    return list({id(part): part for parts in used for part in parts}.values())


@dataclass(frozen=True)
class Plan:
    """An experiment that is ready to run.

    Attributes:
        settings: Its keys.
        jobs: The jobs by learner, then dataset, then run, which is the order of Weka's results.
        skipped: A sentence for each pair of a learner and a dataset that it refuses.
        results: The path of the results file, if there is one.
        owner: A name that tells this experiment from another with the same results file.
    """

    settings: Settings
    jobs: list[Job]
    skipped: list[str]
    results: Path | None
    owner: str


def make_plan(
    path: PathLike | None,
    values: Mapping[str, Any],
    measures: Sequence[str] = (),
    metric: str | None = None,
) -> Plan:
    """Check an experiment, reading every dataset, and return its plan.

    Parameters:
        path: Its TOML file, if it has one.
        values: Keys that take precedence over the file's.
        measures: Measures to add to those of the key `measures`.
        metric: The metric that will be analysed. If it names a plugin measure, that is added too.
    """
    file, folder = str(path or "the experiment"), Path(path or "").parent
    if path is not None:
        values = {"results": f"{Path(path).stem}-results.csv", **read_toml(path), **values}
    settings = Settings.checked(values, file)
    with at_key(file, "results"):
        results = _results_path(settings, folder)
    for number, plugin in enumerate(settings.plugins):
        with at_key(file, f"plugins[{number}]"):
            require_given(plugin)
            _load_plugin(folder / plugin)
    own_files = [real_path(own) for own in (results, journal_path(results))] if results else []
    further = _measures(settings, file, measures, metric)
    jobs, skipped = _jobs(settings, file, folder, own_files, further)
    owner = FROM_PYTHON
    if path and results:
        owner = relative_path(Path(path).resolve(), results.resolve().parent)
    return Plan(settings, jobs, skipped, results, owner)


def journal_path(results: Path) -> Path:
    """Return the path of the journal that belongs to a results file."""
    return results.with_name(results.name + ".journal")


def _results_path(settings: Settings, folder: Path) -> Path | None:
    if settings.results is None:
        return None
    path = folder / Path(settings.results).expanduser()
    if path.suffix.lower() not in (".csv", ".arff") or path.is_dir():
        raise UsageError(f"{settings.results} must be the name of a .csv or .arff file")
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}")
    return path


def _load_plugin(path: Path) -> None:
    use_plugins(path)
    for file in sources.add(path):
        if file.problem and path.is_file():
            raise file.problem


def _specs(settings: Settings, file: str) -> list[LearnerSpec]:
    found: dict[str, LearnerSpec] = {}
    names: set[str] = set()
    for number, item in enumerate(settings.learners):
        with at_key(file, f"learners[{number}]"):
            for spec in specs_of(item, settings.as_weka):
                spec.learner.target_kinds()
                list(map(parse, outermost_formulas(spec.learner)))
                if spec.identity in found:
                    note(f"{file}: {spec.name} is listed twice, and is run once")
                    continue
                if spec.name in names:
                    raise UsageError(f"two learners are called {spec.name}; give one a label")
                found[spec.identity] = spec
                names.add(spec.name)
    return list(found.values())


def _measures(
    settings: Settings, file: str, more: Sequence[str], metric: str | None
) -> dict[str, Measure]:
    """Return the measures that were asked for, by their columns."""
    with at_key(file, "measures"):
        asked = list(map(Measure.from_spec, settings.measures))
    asked += map(Measure.from_spec, more)
    implied = columns.measure_named(metric) if metric else None
    if implied and implied.column not in columns.STANDARD_METRICS:
        asked.append(implied)
    taken = columns.standard_measures("nominal") | columns.standard_measures("numeric")
    for measure in asked:
        column = columns.column_of(measure)
        if taken.setdefault(column, measure) != measure or not columns.is_metric(column):
            name = type(measure).__name__
            raise UsageError(f"{file}: the column {column} is taken; give {name} another `column`")
    return {columns.column_of(measure): measure for measure in asked}


def _jobs(
    settings: Settings, file: str, folder: Path, own_files: list[Path], further: dict[str, Measure]
) -> tuple[list[Job], list[str]]:
    """Return the jobs, and a sentence for each pair of a learner and a dataset that it refuses."""
    specs = _specs(settings, file)
    with at_key(file, "resampling"):
        resampling = settings.make_resampling()
    entries: list[Entry] = []
    scorings: list[dict[str, Scoring]] = []
    skipped: list[str] = []
    kinds, learners = set(), [spec.learner for spec in specs]
    for number, item in enumerate(settings.datasets):
        with at_key(file, f"datasets[{number}]"):
            for entry in entries_of(item, folder, own_files, settings.roles):
                entry = with_shared_condition(with_class_of(entry, learners), learners)
                entry = with_labels_for(entry, learners)
                entry = with_shared_positive(entry, learners)
                if any((entry.identity, entry.path) == (e.identity, e.path) for e in entries):
                    continue
                able = _accepting(specs, data := entry.load(), skipped)
                kinds.add(target_kind(data.target))
                entries.append(drop_cached_data(entry, entries))
                scorings.append({})
                if able:
                    scoring = _scoring(data, resampling, further, settings.run_numbers(data))
                    scorings[-1] = dict.fromkeys(able, scoring)
    if not any(scorings):
        raise DataError(f"{file}: nothing can run: {skipped[0]}")
    for spec in specs:
        if kinds.isdisjoint(spec.learner.target_kinds()):
            cause = f"{spec.name} predicts no dataset's kind of class; remove it, or add one"
            if "numeric" in kinds:
                cause += (
                    ". To classify whole numbers, list the classifiers apart from the regressors"
                )
            raise UsageError(f"{file}, key learners: {cause}")
    pairs = list(zip(with_unique_names(entries, folder), scorings, strict=True))
    jobs = [
        Job(entry, spec, run, by_learner[spec.name])
        for spec in specs
        for entry, by_learner in pairs
        if spec.name in by_learner
        for run in by_learner[spec.name].runs
    ]
    return jobs, skipped


def _accepting(specs: list[LearnerSpec], data: Dataset, skipped: list[str]) -> list[str]:
    """Return the names of the learners that take `data`, and add each refusal to `skipped`.

    Learners for the other kind of class are left out in silence, unless there are no others.
    """
    able, remarks, source = [], [], data.source or data.relation
    for spec in [s for s in specs if target_kind(data.target) in s.learner.target_kinds()] or specs:
        try:
            check_rows(spec.learner, screened := screen(spec.learner, data))
            if screened.target.kind is not data.target.kind:
                raise UsageError("other learners regress on this class; list the classifiers apart")
        except (DataError, UsageError) as error:
            skipped.append(f"{spec.name} on {source}: {str(error).removeprefix(f'{source}: ')}")
        else:
            able.append(spec.name)
            remarks += advice.weight_notes(spec.learner, data) + advice.caveats(spec.learner)
            if label := screened.target.positive:
                remarks.append(f"the measures of one class, such as recall, are of {quote(label)}")
    remarks += mostly_missing_notes(label_mostly_missing(data))
    for remark in dict.fromkeys([*remarks, *advice.identifier_notes(mark_identifiers(data))]):
        note(f"{source}: {remark}")
    return able


def _scoring(
    data: Dataset, resampling: Resampling, further: dict[str, Measure], runs: range
) -> Scoring:
    """Return how `data` is scored. Its first folds are made now, so that a fault shows at once."""
    kind, splits = target_kind(data.target), splits_of(resampling, data, 1)
    digest = splits_digest(splits)  # The text of a splitter may abbreviate its arrays.
    if len(runs) > 1 and digest == splits_digest(splits_of(resampling, data, 2)):
        source = data.source or data.relation
        note(f"{source}: every run has the same split, so no test is valid; set runs = 1")
    suitable = {column: measure for column, measure in further.items() if kind in measure.targets}
    identity = repr([digest, *map(identity_of, [resampling, *suitable.values()])])
    return Scoring(
        resampling, columns.standard_measures(kind) | suitable, len(splits), runs, identity
    )
