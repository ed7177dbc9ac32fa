"""Predicting rows that a model was not fitted on, and whose columns are matched by name."""

from dataclasses import replace
from functools import partial

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, capture_notes, note, pluralize, quote, quote_list
from arfflin.core.capabilities import read_places, require_finite
from arfflin.core.formulas import with_row_numbers
from arfflin.core.model import Model
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.rows import Rows
from arfflin.data.schema import Schema, match_texts, require_class_column, require_known_classes


def require_test_columns(train: Dataset, test: Rows) -> None:
    """Refuse, before any work is done, test rows that lack a training column or the class."""
    schema = Schema.of(train, train.unused)
    schema.apply(test.header.take(slice(0)))
    require_class_column(schema, test.header)


def time_notes(train: Dataset, test: Dataset) -> list[str]:
    """Return a note if the rows have a time, and some test rows are no later than the training."""
    if not (times := train.dependence) or not times.is_time or times.labels:
        return []
    [found] = match_texts([times.name], test.names)
    if found is None or not test.attributes[found].is_number:
        return []
    latest = np.fmax.reduce(times.values, initial=-np.inf)
    if not (early := np.count_nonzero(test.column(found) <= latest)):
        return []
    cause = f"in {pluralize(int(early), 'test row')}, {quote(times.name)} is not later"
    return [f"{cause} than in all training rows, so this does not test a forecast"]


def predict_test_set(model: Model, test: Rows) -> tuple[Dataset, Floats]:
    """Return `test` with the training attributes, or a stream's class, and its predictions."""
    schema, header = model.schema, test.header
    if not len(test):
        raise DataError("there are no rows to test on", header.source)
    require_known_classes(schema.target, header)
    aligned = schema.apply(header)
    require_class_column(schema, header)
    if isinstance(test, Dataset):
        require_finite(aligned, read_places(aligned.names, schema.unused))
        return aligned, model.predict(aligned)
    used = match_texts([a.name for a in (*schema.predictors, schema.target)], header.names)
    require_finite(test, [index for index in used if index is not None])
    note_unseen_labels(schema, header)
    columns, predicted = zip(
        *test.map_blocks(partial(_predict, model), range(len(test)), what="scoring"), strict=True
    )
    require_known_classes(schema.target, classes := concatenate(list(columns)))
    with capture_notes():
        classes = Schema(attributes=(schema.target,), target_index=0).apply(classes)
    return classes, np.concatenate(predicted)


def _predict(model: Model, block: Dataset, indices: range) -> tuple[Dataset, Floats]:
    [index] = match_texts([model.schema.target.name], block.names)
    column = block.select([index or 0])
    pools = {name: pool for name, pool in block.pools.items() if name in column.names}
    with capture_notes():
        return replace(column, pools=pools), model.predict(with_row_numbers(block, indices.start))


def note_unseen_labels(schema: Schema, header: Dataset) -> None:
    """Name a stream's unseen labels once, where each of its blocks would name them again."""
    indices = match_texts([attribute.name for attribute in schema.attributes], header.names)
    for wanted, index in zip(schema.attributes, indices, strict=True):
        if index is None or wanted.name in schema.unused:
            continue
        labels = header.attributes[index].labels
        found = match_texts(labels, wanted.labels) if wanted.is_nominal else []
        if unseen := [label for label, at in zip(labels, found, strict=False) if at is None]:
            note(
                f"{header.source}: {quote(wanted.name)} has labels unseen in training "
                f"({quote_list(unseen)}); they count as missing"
            )
