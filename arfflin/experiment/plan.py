"""An experiment, validated in full and laid out as a flat list of jobs."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from arfflin.common.errors import UsageError, note
from arfflin.common.files import PathLike
from arfflin.common.paths import require_given
from arfflin.core.capabilities import target_kind
from arfflin.core.learner import check_rows, screen_identifiers
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import mark_identifiers
from arfflin.evaluation import advice
from arfflin.experiment.datasets import Entry, drop_cached_data, entries_of, with_unique_names
from arfflin.experiment.learners import LearnerSpec, specs_of
from arfflin.experiment.scoring import Protocol
from arfflin.experiment.settings import Settings, at_key, default_results, read_toml
from arfflin.registry.sources import sources, use_plugins

FROM_PYTHON = "a call from Python"


@dataclass(frozen=True, eq=False)
class Job:
    """One run of one learner on one dataset: all of its folds."""

    dataset: Entry
    spec: LearnerSpec
    run: int
    protocol: Protocol

    @cached_property
    def key(self) -> str:
        parts = self.dataset.identity, self.spec.identity, self.run, self.protocol
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    def __str__(self) -> str:
        return f"{self.spec.name} on {self.dataset.name}, run {self.run}"


@dataclass(frozen=True)
class Plan:
    settings: Settings
    specs: list[LearnerSpec]
    jobs: list[Job]
    """By learner, then dataset, then run: the order of the results, as in Weka's."""
    results: Path | None
    owner: str
    """Tells this experiment from another that names the same results file."""

    @classmethod
    def from_file(cls, path: PathLike, changes: Mapping[str, Any] = {}) -> "Plan":
        values = {"results": default_results(path), **read_toml(path), **changes}
        return cls.from_values(values, Path(path))

    @classmethod
    def from_values(cls, values: Mapping[str, Any], path: Path | None = None) -> "Plan":
        file, folder = str(path or "the experiment"), path.parent if path else Path()
        settings = Settings.checked(values, file)
        with at_key(file, "results"):
            results = _results_path(settings, folder)
        for number, plugin in enumerate(settings.plugins):
            with at_key(file, f"plugins[{number}]"):
                require_given(plugin)
                _load_plugin(folder / plugin)
        specs = _specs(settings, file)
        protocol = Protocol(
            None if settings.split else settings.folds or 10,
            settings.split,
            settings.preserve_order,
        )
        own_files = [file.resolve() for file in (results, journal_path(results))] if results else []
        pairs = _pairs(settings, file, folder, own_files, specs, protocol)
        jobs = [
            Job(entry, spec, run, protocol)
            for spec in specs
            for entry, suitable in pairs
            if spec in suitable
            for run in settings.run_numbers
        ]
        owner = (
            os.path.relpath(path.resolve(), results.resolve().parent)
            if path and results
            else FROM_PYTHON
        )
        return cls(settings, specs, jobs, results, owner)


def journal_path(results: Path) -> Path:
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
    for number, item in enumerate(settings.learners):
        with at_key(file, f"learners[{number}]"):
            for spec in specs_of(item, settings.as_weka):
                spec.learner.target_kinds()
                if spec.identity in found:
                    note(f"{file}: {spec.name} is listed twice, and is run once")
                elif any(spec.name == other.name for other in found.values()):
                    raise UsageError(f"two learners are called {spec.name}; give one a label")
                found.setdefault(spec.identity, spec)
    return list(found.values())


def _pairs(
    settings: Settings,
    file: str,
    folder: Path,
    own_files: list[Path],
    specs: list[LearnerSpec],
    protocol: Protocol,
) -> list[tuple[Entry, list[LearnerSpec]]]:
    """Each dataset, with the learners for its kind of class."""
    entries: list[Entry] = []
    suitable: list[list[LearnerSpec]] = []
    for number, item in enumerate(settings.datasets):
        with at_key(file, f"datasets[{number}]"):
            for entry in entries_of(item, folder, own_files):
                if any((entry.identity, entry.path) == (e.identity, e.path) for e in entries):
                    continue
                suitable.append(_suitable(specs, entry.load(), protocol))
                entries.append(drop_cached_data(entry, entries))
    pairs = list(zip(with_unique_names(entries, folder), suitable, strict=True))
    for spec in specs:
        if not any(spec in able for able in suitable):
            cause = f"{spec.name} predicts no dataset's kind of class; remove it, or add one"
            raise UsageError(f"{file}, key learners: {cause}")
    return pairs


def _suitable(specs: list[LearnerSpec], data: Dataset, protocol: Protocol) -> list[LearnerSpec]:
    able = [c for c in specs if target_kind(data.target) in c.learner.target_kinds()]
    for spec in able or specs[:1]:  # With none able, the first one's error says why.
        check_rows(spec.learner, screen_identifiers(spec.learner, data))
    protocol.require_rows(data)
    remarks = [remark for c in able for remark in advice.weight_notes(c.learner, data)]
    for remark in dict.fromkeys([*remarks, *advice.identifier_notes(mark_identifiers(data))]):
        note(f"{data.source or data.relation}: {remark}")
    return able
