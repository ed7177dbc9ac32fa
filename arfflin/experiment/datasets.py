"""The datasets of an experiment: finding them, reading them, and giving them unique names."""

import glob
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arfflin.common.errors import DataError, UsageError, capture_notes, did_you_mean, quote_list
from arfflin.common.options import options_of
from arfflin.common.paths import real_path, relative_path
from arfflin.core.classes import condition_of, positive_of, wants_labels
from arfflin.core.formulas import outermost_formulas
from arfflin.core.learner import Learner
from arfflin.data.attribute import unique_name
from arfflin.data.class_labels import with_class_as_labels, with_positive
from arfflin.data.dataset import Dataset
from arfflin.data.rows import as_dataset, with_dependence
from arfflin.formats.load import read
from arfflin.formats.options import ReadOptions
from arfflin.formula.class_condition import ClassCondition
from arfflin.formula.terms import class_named_by

CACHED_CELLS = 60_000_000
"""Datasets stay in memory up to this many cells in all. Later ones are read again when needed."""


@dataclass(frozen=True)
class Entry:
    """A dataset of an experiment: how to read it, and its data if that stays in memory."""

    name: str
    identity: str
    """A text that changes with the data's content and with the choice of class."""
    path: Path | None
    options: ReadOptions
    target: str | None
    cached: Dataset | None
    has_class_codes: bool = False
    """Whether the numbers of its class are taken as labels."""
    positive: str | None = None
    """The positive label that all its learners share, if one was named."""
    condition: ClassCondition | None = None
    """What derives the class, if the formulas have a condition on their left side."""

    def load(self) -> Dataset:
        """Return the data. A file that is read again must not have changed."""
        if self.cached is not None:
            return self.cached
        assert self.path is not None
        with capture_notes():
            data = read(self.path, self.options, self.target)
        data = self.condition.apply(data) if self.condition else data
        data = with_class_as_labels(data) if self.has_class_codes else data
        data = data if self.positive is None else with_positive(data, self.positive)
        if _identity(data) != self.identity:
            raise DataError("it changed while the experiment ran; run it again", str(self.path))
        return data


def _identity(data: Dataset) -> str:
    identity, dependence = f"{data.fingerprint}:{data.target_index}", data.dependence
    if condition := data.target.spelling.condition:
        identity += f":{condition.test.text}"
    if data.target.positive is not None:
        identity += f":{data.target.positive!r}"
    return f"{identity}:{dependence.role}:{data.index(dependence.name)}" if dependence else identity


def entries_of(
    item: Any, folder: Path, own_files: Collection[Path], roles: Mapping[str, str]
) -> Iterator[Entry]:
    """Yield the datasets of one item of the key `datasets`, each with its data.

    Paths are relative to `folder`. A pattern leaves out `own_files`, which the experiment writes.
    `roles` has the group or the time of datasets that name neither.
    """
    if isinstance(item, Dataset) or hasattr(item, "columns"):
        data = with_dependence(as_dataset(item), **roles)
        yield Entry(data.relation, _identity(data), None, ReadOptions(), None, data)
        return
    values = dict(item) if isinstance(item, Mapping) else {"path": item}
    pattern, target, name = (values.pop(key, None) for key in ("path", "class", "name"))
    if not isinstance(pattern, str | os.PathLike):
        raise UsageError('give a path, or a table such as { path = "a.csv", class = "price" }')
    known = ["path", "class", "name", *(spec.name for spec in options_of(ReadOptions))]
    for key in values.keys() - set(known):
        raise UsageError(f"a dataset has no key {key!r}{did_you_mean(key, known, 'see the docs')}")
    values |= {role: str(values[role]) for role in values.keys() & {"group", "time"}} or roles
    options, target = ReadOptions.create(values), None if target is None else str(target)
    for path in _matches(os.fspath(pattern), folder, own_files):
        data = read(path, options, target)
        yield Entry(str(name or data.relation), _identity(data), path, options, target, data)


def with_class_of(entry: Entry, learners: Iterable[Learner]) -> Entry:
    """Return `entry` with the class that the learners' formulas name, unless it has chosen one."""
    if entry.target is not None:
        return entry
    data, named = entry.load(), set()
    for text in (text for learner in learners for text in outermost_formulas(learner)):
        with suppress(DataError):  # That formula is for another dataset.
            named.add(class_named_by(text, data))
    indices = sorted(index for index in named if index is not None)
    if len(indices) > 1:
        names = quote_list([data.names[index] for index in indices])
        raise UsageError(
            f"the formulas predict {names}; list the dataset once for each, with its class"
        )
    if not indices or indices == [data.target_index]:
        return entry
    data = data.with_target(indices[0])
    return replace(entry, identity=_identity(data), target=data.target.name, cached=data)


def with_shared_condition(entry: Entry, learners: Sequence[Learner]) -> Entry:
    """Return `entry` with the class that a condition in the formulas gives, for all learners."""
    data, formulas = entry.load(), []
    for text in (text for learner in learners for text in outermost_formulas(learner)):
        with suppress(DataError):  # That formula is for another dataset.
            class_named_by(text, data)
            formulas.append(text)
    if (condition := condition_of(formulas, data)) is None:
        return entry
    condition = condition.changed(is_nominal=all("nominal" in x.target_kinds() for x in learners))
    data = condition.apply(data)
    return replace(entry, identity=_identity(data), cached=data, condition=condition)


def with_labels_for(entry: Entry, learners: Sequence[Learner]) -> Entry:
    """Return `entry` with its class as labels, if some learner needs that and all can classify.

    They then share their folds and their measures, as a comparison needs.
    """
    data, kinds = entry.load(), [learner.target_kinds() for learner in learners]
    if not all("nominal" in each for each in kinds):
        return entry
    for learner, own in zip(learners, kinds, strict=True):
        with suppress(DataError):  # Its formula is for another dataset.
            if wants_labels(learner, own, data):
                data = with_class_as_labels(data)
                return replace(entry, identity=_identity(data), cached=data, has_class_codes=True)
    return entry


def with_shared_positive(entry: Entry, learners: Iterable[Learner]) -> Entry:
    """Return `entry` with the positive label that its learners name, if they name only one.

    The other learners follow it, so that a table never compares the recalls of two classes.
    """
    data, named = entry.load(), set()
    for label in (positive_of(learner) for learner in learners):
        if label is not None:
            with suppress(DataError, UsageError):  # That label is for another dataset.
                named.add(with_positive(data, label).target.positive)
    if len(named) != 1:
        return entry
    data = with_positive(data, positive := named.pop())
    return replace(entry, identity=_identity(data), cached=data, positive=positive)


def _matches(pattern: str, folder: Path, own_files: Collection[Path]) -> list[Path]:
    literal = folder / Path(pattern).expanduser()
    if literal.is_dir():
        raise UsageError(f"{pattern} is a folder; give a pattern such as {Path(pattern, '*.arff')}")
    if literal.exists() or not glob.has_magic(pattern):
        if real_path(literal) in own_files:
            raise UsageError(f"{pattern} is also the results file; give that another name")
        return [literal]
    found = glob.glob(str(Path(pattern).expanduser()), root_dir=folder, recursive=True)  # noqa: PTH207
    paths = [folder / path for path in sorted(found)]
    if files := [path for path in paths if _is_data(path) and path.resolve() not in own_files]:
        return files
    raise UsageError(f"no file matches {pattern}; paths are relative to the experiment's file")


def _is_data(path: Path) -> bool:
    """Tell whether `path` is a file, and not the results or the journal of an experiment."""
    return path.is_file() and ".journal" not in path.name and not Path(f"{path}.journal").exists()


def drop_cached_data(entry: Entry, earlier: list[Entry]) -> Entry:
    """Return `entry`, without its data if it and the `earlier` ones would be too many cells."""
    cells = sum(other.cached.values.size for other in [*earlier, entry] if other.cached is not None)
    return replace(entry, cached=None) if cells > CACHED_CELLS and entry.path else entry


def with_unique_names(entries: list[Entry], folder: Path) -> list[Entry]:
    """Return `entries`, with the file or else the class added to each name that repeats."""
    names = Counter(entry.name for entry in entries)
    files = Counter((entry.name, entry.path) for entry in entries)
    taken: set[str] = set()

    def name_of(entry: Entry) -> str:
        parts = []
        if entry.path and names[entry.name] > files[entry.name, entry.path]:
            parts.append(Path(relative_path(entry.path, folder)).as_posix())
        if entry.target and files[entry.name, entry.path] > 1:
            parts.append(entry.target)
        return unique_name(f"{entry.name} ({', '.join(parts)})" if parts else entry.name, taken)

    return [replace(entry, name=name_of(entry)) for entry in entries]
