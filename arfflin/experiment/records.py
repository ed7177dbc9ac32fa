"""A results table, ours or Weka's, in the form that the analysis needs."""

import io
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, capture_notes, note, quote_list
from arfflin.common.files import PathLike
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.retype import factorize, with_kind
from arfflin.experiment.columns import NAME_COLUMN, STANDARD_METRICS
from arfflin.formats.load import format_of, read
from arfflin.formats.options import ReadOptions
from arfflin.formats.source import open_source

_SCHEME = ("Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID")
_WEKA_QUOTES = re.compile(rb"(?m)(?:^|,)'(?:[^'\\\n]|\\.)*'(?:,|\r?$)")
_UNINFORMATIVE = re.compile(r"weka\.(?:[a-z]\w*\.)+| ?-num-decimal-places \d+| -R 1\.0E-8")


@dataclass(frozen=True)
class Records:
    """A table of results, with the dataset, the learner and the trial of each row."""

    table: Dataset
    datasets: list[str]
    learners: list[str]
    trials: list[tuple[str, str]]
    """Each row's run and fold."""

    @classmethod
    def of(cls, results: Any) -> "Records":
        """Return the records of a results file at some path, a DataFrame or a Dataset."""
        if hasattr(results, "iloc"):
            results = Dataset.from_pandas(results)
        table = results if isinstance(results, Dataset) else _read(results)
        for name in ("Key_Dataset", "Key_Run", "Key_Scheme"):
            if name not in table.names:
                raise DataError(f"it has no column {name}, so it is no results file", table.source)
        if not len(table):
            raise DataError("it has no results", table.source)
        trials = list(zip(_texts(table, "Key_Run"), _texts(table, "Key_Fold"), strict=True))
        learners = _learner_names(table)
        return cls(
            table,
            _unique_dataset_names(_texts(table, "Key_Dataset"), learners, trials),
            learners,
            trials,
        )

    def numbers(self, name: str) -> Floats:
        """Return a column, of shape (rows,), with NaN wherever it is absent or not finite."""
        if name not in self.table.names:
            return np.full(len(self.table), np.nan)
        column = with_kind(self.table.select([self.table.index(name)]), [0], Kind.NUMERIC).column(0)
        return np.where(np.isfinite(column), column, np.nan)


def _read(path: PathLike) -> Dataset:
    options = ReadOptions(keep_totals=True)
    with open_source(path) as source:
        is_csv = format_of(source, options) == "csv"
        first_line = source.head.partition(b"\n")[0]
        if is_csv and NAME_COLUMN.encode() not in first_line and _WEKA_QUOTES.search(source.head):
            return _read_weka_csv(source.whole_text(), source.name)
    # As if for a model of the known metrics, so that a table's other columns stay text.
    with capture_notes():
        return read(path, options, like=list(map(Attribute, STANDARD_METRICS)))


def _read_weka_csv(data: bytes, file: str) -> Dataset:
    import pandas as pd

    try:
        frame = pd.read_csv(
            io.BytesIO(data),
            quotechar="'",
            escapechar="\\",
            dtype=str,
            keep_default_na=False,
            na_values="?",
        )
    except ValueError as error:
        raise DataError(f"it is not a results file of Weka's: {str(error).strip()}", file) from None
    return Dataset.from_pandas(frame)


def _texts(table: Dataset, name: str) -> list[str]:
    if name not in table.names:
        return [""] * len(table)
    labels, codes = factorize(table, table.index(name))
    return np.array([*labels, ""], dtype=object)[np.nan_to_num(codes, nan=-1).astype(int)].tolist()


def _learner_names(table: Dataset) -> list[str]:
    """Return each row's learner: our own name, or Weka's without packages and common options."""
    keys = list(zip(*(_texts(table, name) for name in (*_SCHEME, NAME_COLUMN)), strict=True))
    taken: set[str] = set()
    names = {
        key: unique_name(key[-1] or _UNINFORMATIVE.sub("", f"{key[0]} {key[1]}").strip(), taken)
        for key in dict.fromkeys(keys)
    }
    return [names[key] for key in keys]


def _unique_dataset_names(
    datasets: list[str], learners: list[str], trials: list[tuple[str, str]]
) -> list[str]:
    """Return each row's dataset. Weka gives namesakes one key, so a repeated trial parts them."""
    seen: Counter[Any] = Counter()
    names = []
    for key in zip(datasets, learners, trials, strict=True):
        seen[key] += 1
        names.append(key[0] if seen[key] == 1 else f"{key[0]} ({seen[key]})")
    if repeated := list(dict.fromkeys(key[0] for key, count in seen.items() if count > 1)):
        note(
            f"trials repeat in {quote_list(repeated)}, so each repeat counts as a dataset "
            f"of its own"
        )
    return names
