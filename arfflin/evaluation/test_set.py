"""Predicting rows that a model was not fitted on, and whose columns are matched by name."""

from dataclasses import replace
from functools import partial

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError, capture_notes, note, pluralize, quote, quote_list
from arfflin.core.capabilities import read_places, require_finite
from arfflin.core.formulas import with_row_numbers
from arfflin.core.model import Model
from arfflin.core.training import require_training
from arfflin.data.class_labels import match_classes, with_class_attribute
from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.rows import Rows
from arfflin.data.schema import Schema, match_texts, require_class_column


def require_test_columns(train: Dataset, test: Rows) -> None:
    """Refuse, before any work is done, test rows that lack a training column or the class."""
    schema = Schema.of(train, train.unused)
    schema.apply(test.header.take(slice(0)), with_class=False)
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
    require_class_column(schema, header)
    if isinstance(test, Dataset):
        classes = _matched_classes(model, _class_column(schema, test))
        aligned = _with_classes(schema.apply(test, with_class=False), classes)
        require_finite(aligned, read_places(aligned.names, schema.unused))
        return aligned, model.predict(aligned)
    schema.apply(header, with_class=False)
    used = match_texts([a.name for a in (*schema.predictors, schema.target)], header.names)
    require_finite(test, [index for index in used if index is not None])
    _note_unseen_labels(schema, header)
    columns, predicted = zip(
        *test.map_blocks(partial(_predict, model), range(len(test)), what="scoring"), strict=True
    )
    return _matched_classes(model, concatenate(list(columns))), np.concatenate(predicted)


def _with_classes(test: Dataset, classes: Dataset) -> Dataset:
    """Return `test` with the one column of `classes` as its class, copied only if that differs."""
    if np.array_equal(test.column(test.class_index), classes.column(0), equal_nan=True):
        return with_class_attribute(test, classes.target)
    return test.with_columns({test.class_index: [(classes.target, classes.column(0))]})


def _class_column(schema: Schema, test: Dataset) -> Dataset:
    [index] = match_texts([schema.target.name], test.names)
    column = test.select([index or 0])
    return replace(column, pools={k: pool for k, pool in test.pools.items() if k in column.names})


def _matched_classes(model: Model, given: Dataset) -> Dataset:
    """Return the test rows' class. A row of a class that the model cannot predict is an error."""
    target = model.schema.target
    as_weka = getattr(require_training(model).learner, "as_weka", False)
    classes = match_classes(target, given, adds_unseen=not as_weka)
    if unseen := classes.target.labels[len(target.labels) :]:
        rows = pluralize(int(np.count_nonzero(classes.y >= len(target.labels))), "row")
        cause = f"the class has labels unseen in training ({quote_list(unseen)})"
        note(f"{given.source or 'the data'}: {cause}; they count as errors in {rows}")
    return classes


def _predict(model: Model, block: Dataset, indices: range) -> tuple[Dataset, Floats]:
    with capture_notes():
        predicted = model.predict(with_row_numbers(block, indices.start))
    return _class_column(model.schema, block), predicted


def _note_unseen_labels(schema: Schema, header: Dataset) -> None:
    """Name a stream's unseen labels once, where each of its blocks would name them again."""
    indices = match_texts([attribute.name for attribute in schema.predictors], header.names)
    for wanted, index in zip(schema.predictors, indices, strict=True):
        labels = () if index is None else header.attributes[index].labels
        found = match_texts(labels, wanted.labels) if wanted.is_nominal else []
        if unseen := [label for label, at in zip(labels, found, strict=False) if at is None]:
            note(
                f"{header.source}: {quote(wanted.name)} has labels unseen in training "
                f"({quote_list(unseen)}); they count as missing"
            )
