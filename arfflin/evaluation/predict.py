"""A dataset with a model's predictions beside its own columns."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import capture_notes
from arfflin.core.formulas import with_row_numbers
from arfflin.core.model import Model
from arfflin.core.predictions import predicted_classes
from arfflin.data.attribute import Attribute, unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows, as_dataset
from arfflin.evaluation.test_set import note_unseen_labels


def predicted_blocks(model: Model, rows: Rows, interval: float | None) -> Iterable[Dataset]:
    """Return `with_predictions` of rows in memory as one block, or of a stream block by block."""
    if isinstance(rows, Dataset):
        return [with_predictions(model, rows, interval)]
    model.schema.apply(rows.header, with_class=False)
    note_unseen_labels(model.schema, rows.header)
    return rows.map_blocks(partial(_quietly, model, interval), range(len(rows)), what="predicting")


def _quietly(model: Model, interval: float | None, block: Dataset, indices: range) -> Dataset:
    with capture_notes():
        return with_predictions(model, with_row_numbers(block, indices.start), interval)


def with_predictions(model: Model, data: Dataset, interval: float | None = None) -> Dataset:
    """Return the columns of `data`, then `predicted`, then any probabilities or intervals.

    `data` may be a DataFrame. `interval` is the level of the intervals, such as 0.95.
    """
    data = as_dataset(data)
    target, predicted = model.schema.target, model.predict(data)
    added: list[tuple[Attribute, Floats]] = [
        (replace(target, name="predicted", weight=1), predicted)
    ]
    if target.is_nominal:
        chosen = predicted_classes(predicted)
        added = [(added[0][0], np.where(chosen < 0, np.nan, chosen))]
        names = (f"probability_{label}" for label in target.labels)
        added += zip(map(Attribute, names), predicted.T, strict=True)
    if interval is not None:
        with capture_notes():  # Predicting gave the notes on the data already.
            ends = model.intervals(data, interval).items()
        added += [
            (replace(added[0][0], name=name), np.where(np.isinf(end), np.nan, end))
            for name, end in ends
        ]
    if target.date_format:
        added = [(attribute, np.rint(column)) for attribute, column in added]
    taken, last = set(data.names), len(data.attributes) - 1
    added = [(replace(a, name=unique_name(a.name, taken)), column) for a, column in added]
    return data.with_columns({last: [(data.attributes[last], data.column(last)), *added]})
