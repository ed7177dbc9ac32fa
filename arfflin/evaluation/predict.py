"""A dataset with a model's predictions beside its own columns."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import capture_notes, note
from arfflin.core.formulas import with_row_numbers
from arfflin.core.model import Model
from arfflin.core.predictions import predicted_classes
from arfflin.data.attribute import Attribute, unique_name
from arfflin.data.dataset import Dataset
from arfflin.data.origin import pandas_index
from arfflin.data.rows import Rows, as_dataset
from arfflin.evaluation.strange_rows import Findings, find_strange_rows, strange_rows_note


def predicted_blocks(model: Model, rows: Rows, interval: float | None) -> Iterator[Dataset]:
    """Yield `with_predictions` of rows in memory as one block, or of a stream block by block."""
    if isinstance(rows, Dataset):
        yield with_predictions(model, rows, interval)
        return
    model.schema.apply(rows.header, with_class=False)
    findings, work = [], partial(_quietly, model, interval)
    for block, found in rows.map_blocks(work, range(len(rows)), what="predicting"):
        findings.append(found)
        yield block
    if message := strange_rows_note(findings, rows.header.source):
        note(message)


def _quietly(
    model: Model, interval: float | None, block: Dataset, indices: range
) -> tuple[Dataset, Findings]:
    with capture_notes():
        return _predicted(model, with_row_numbers(block, indices.start), interval, indices.start)


def with_predictions(model: Model, data: Dataset, interval: float | None = None) -> Dataset:
    """Return the columns of `data`, then `predicted`, then any probabilities or intervals.

    `data` may be a DataFrame, whose index the result's `to_pandas` keeps. `interval` is the level
    of the intervals, such as 0.95. One note counts the rows with a missing value, an unseen label,
    or a number far outside the training range.
    """
    index, data = pandas_index(data), as_dataset(data)
    predicted, found = _predicted(model, data, interval, start=0)
    if message := strange_rows_note([found], data.source):
        note(message)
    if index is None:
        return predicted
    return replace(predicted, origin=replace(predicted.origin, index=index))


def _predicted(
    model: Model, data: Dataset, interval: float | None, start: int
) -> tuple[Dataset, Findings]:
    matched = model.schema.apply(data, with_class=False, names_unseen=False)
    added = _new_columns(model, matched, interval)
    found = find_strange_rows(model, data, matched, start)
    del matched  # It is as large as the result.
    taken, last = set(data.names), len(data.attributes) - 1
    added = [(replace(a, name=unique_name(a.name, taken)), column) for a, column in added]
    joined = data.with_columns({last: [(data.attributes[last], data.column(last)), *added]})
    return joined, found


def _new_columns(
    model: Model, data: Dataset, interval: float | None
) -> list[tuple[Attribute, Floats]]:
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
        like = Attribute("") if target.is_nominal else added[0][0]
        added += [
            (replace(like, name=name), np.where(np.isinf(end), np.nan, end)) for name, end in ends
        ]
    return [(a, np.rint(column)) for a, column in added] if target.date_format else added
