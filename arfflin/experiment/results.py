"""The table of results: one row for each dataset, learner, run and fold."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.experiment.columns import FAILURE_COLUMN, NAME_COLUMN, TEST_SIZE, TIMES, TRAINING_SIZE
from arfflin.experiment.plan import Job
from arfflin.experiment.worker import Outcome
from arfflin.formats.options import WriteOptions
from arfflin.formats.save import format_for, text_pieces


def results_table(outcomes: Iterable[tuple[Job, Outcome]], with_times: bool) -> Dataset:
    """Return the table of `outcomes`. A failed job has no metrics, and its cause in Summary."""
    texts: list[dict[str, Any]] = []
    metrics: list[dict[str, float]] = []
    for job, outcome in outcomes:
        is_split = job.scoring.resampling.evaluation == "split"
        for fold, row in enumerate(outcome.rows or [{}] * job.scoring.folds, 1):
            keys = {"Key_Dataset": job.dataset.name, "Key_Run": str(job.run)}
            keys |= {} if is_split else {"Key_Fold": str(fold)}
            ending = {NAME_COLUMN: job.spec.name, FAILURE_COLUMN: outcome.failure or None}
            texts.append(keys | job.spec.keys | ending)
            metrics.append(row)
    names = dict.fromkeys([TRAINING_SIZE, TEST_SIZE, *(name for row in metrics for name in row)])
    numeric = [name for name in names if name not in TIMES] + list(TIMES if with_times else ())
    numbers = [(Attribute(name), [row.get(name, np.nan) for row in metrics]) for name in numeric]
    *keys_columns, learner, failure = (_nominal(name, texts) for name in texts[0])
    pools = {FAILURE_COLUMN: failure[0].labels}
    last = Attribute(FAILURE_COLUMN, Kind.STRING), failure[1]
    attributes, columns = zip(*keys_columns, *numbers, learner, last, strict=True)
    return Dataset.from_columns(attributes, columns, relation="InstanceResultListener", pools=pools)


def _nominal(name: str, rows: list[dict[str, Any]]) -> tuple[Attribute, list[float]]:
    labels = tuple(dict.fromkeys(row[name] for row in rows if row[name] is not None))
    indices = {label: float(index) for index, label in enumerate(labels)}
    return Attribute(name, Kind.NOMINAL, labels), [indices.get(row[name], np.nan) for row in rows]


def results_bytes(table: Dataset, path: Path) -> bytes:
    """Return `table` as CSV or ARFF, whichever the name of `path` asks for."""
    options = WriteOptions()
    return b"".join(text_pieces(iter([table]), format_for(path, options), options))
