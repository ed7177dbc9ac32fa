"""An experiment's settings, as a TOML file or Python gives them."""

import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec

from arfflin.common.errors import ArfflinError, DataError, UsageError, did_you_mean
from arfflin.common.files import PathLike
from arfflin.core.resampling import Resampling
from arfflin.data.dataset import Dataset
from arfflin.evaluation.resamplings import CrossValidation, PercentageSplit
from arfflin.formats.source import open_source

_NonEmptyList = Annotated[list[Any], msgspec.Meta(min_length=1)]


class Settings(msgspec.Struct, frozen=True):
    """The validated keys of an experiment.

    Attributes:
        datasets, learners: What to compare. Every learner runs on every dataset.
        plugins: The plugins to load first.
        runs, repeats: Two names for how often the resampling is repeated.
        group, time: The column that divides the rows, in datasets that name none of their own.
        folds: The number of cross-validation folds.
        split: The percentage of rows to train on, instead of cross-validation.
        preserve_order: Whether that split keeps the order of the rows.
        resampling: Any other resampling, or a scikit-learn splitter.
        measures: The measures to add to the standard ones.
        results: The path of the results file.
        time_limit: The seconds that one job may take.
        timings: Whether the results include times.
        as_weka: Whether to give Weka's answers even where the default differs.
    """

    datasets: _NonEmptyList
    learners: _NonEmptyList
    plugins: list[str] = []
    runs: Annotated[int, msgspec.Meta(ge=1, le=100_000)] | None = None
    repeats: Annotated[int, msgspec.Meta(ge=1, le=100_000)] | None = None
    group: str | int | None = None
    time: str | int | None = None
    folds: Annotated[int, msgspec.Meta(ge=2)] | None = None
    split: Annotated[float, msgspec.Meta(gt=0, lt=100)] | None = None
    preserve_order: bool = False
    resampling: Any = None
    measures: list[Any] = []
    results: str | None = None
    time_limit: Annotated[float, msgspec.Meta(gt=0, le=1e8)] | None = None
    timings: bool = False
    as_weka: bool = False

    @classmethod
    def checked(cls, values: Mapping[str, Any], file: str) -> "Settings":
        """Return the settings in `values`, or raise an error that names `file` and the key."""
        known = cls.__struct_fields__
        for key in values.keys() - set(known):
            remedy = did_you_mean(key, known, f"the keys are {', '.join(known)}")
            raise UsageError(f"{file}: there is no key {key!r}{remedy}")
        for key in {"datasets", "learners"} - values.keys():
            raise UsageError(f'{file}: the key {key} is missing; add {key} = ["..."]')
        try:
            settings = msgspec.convert(dict(values), cls)
        except msgspec.ValidationError as error:
            cause, _, key = str(error).replace("`", "").partition(" - at $.")
            raise UsageError(f"{file}, key {key}: {cause.replace(' | null', '')}") from None
        ways = [k for k in ("folds", "split", "resampling") if getattr(settings, k) is not None]
        if len(ways) > 1:
            raise UsageError(f"{file}: the keys {' and '.join(ways)} are ways to test; keep one")
        if settings.runs and settings.repeats:
            raise UsageError(f"{file}: the keys runs and repeats mean the same; keep one")
        if settings.preserve_order and not settings.split:
            raise UsageError(f"{file}, key preserve_order: it needs the key split")
        return settings

    def make_resampling(self) -> Resampling:
        """Return the resampling that the keys `resampling`, `split` or `folds` stand for."""
        if self.resampling is not None:
            return Resampling.from_spec(self.resampling)
        if self.split:
            return PercentageSplit(
                percent=self.split, preserve_order=self.preserve_order, stratify=True
            )
        return CrossValidation(folds=self.folds or 10)

    def run_numbers(self, data: Dataset) -> range:
        """Return the run numbers, from 1: by default ten, or one if nothing is shuffled."""
        if data.dependence and data.dependence.is_time and self.resampling is None:
            return range(1, 2)
        return range(1, 1 + (self.runs or self.repeats or (1 if self.preserve_order else 10)))

    @property
    def roles(self) -> dict[str, str]:
        """The reading options that the keys `group` and `time` stand for."""
        given = {"group": self.group, "time": self.time}
        return {role: str(column) for role, column in given.items() if column is not None}


def read_toml(path: PathLike) -> dict[str, Any]:
    """Return the keys and values of the TOML file at `path`. Bad syntax raises a `DataError`."""
    with open_source(path) as source:
        text = source.whole_text().decode()
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        hint = "; write paths with / or in single quotes" if "\\" in text else ""
        raise DataError(f"this is not valid TOML: {error}{hint}", str(path)) from None


@contextmanager
def at_key(file: str, key: str) -> Iterator[None]:
    """Prefix any `ArfflinError` raised in the block with the `file` and `key` that it concerns."""
    try:
        yield
    except ArfflinError as error:
        raise type(error)(f"{file}, key {key}: {error}") from None
