"""Applying the rules by which training data was read to rows that were read without them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.attribute import Kind, categories
from arfflin.data.dataset import Dataset
from arfflin.data.spelling import Spelling


def with_trained_rules(data: Dataset, trained: Mapping[int, Spelling]) -> Dataset:
    """Return `data` with the missing marks, times and condition of some `trained` columns."""
    changes = {}
    for index, rules in trained.items():
        attribute = data.attributes[index]
        if attribute.spelling.follows(rules):
            continue
        if attribute.spelling.lacks_condition(rules):
            derived = rules.condition.apply(data.with_target(index))
            changes[index] = [(derived.target, derived.column(index))]
            continue
        column = without_marks(data, index, rules.missing)
        if attribute.spelling.mistakes_minutes(rules):
            column = (data.column(index) if column is None else column) / 60
        if column is not None:
            changes[index] = [(attribute, column)]
    return data.with_columns(changes)


def without_marks(data: Dataset, index: int, marks: Sequence[str]) -> Floats | None:
    """Return a column with NaN where it equals a mark as number or text, or None if nowhere."""
    attribute, column = data.attributes[index], data.column(index)
    marked: list[float] = []
    if attribute.kind is Kind.NUMERIC:
        for mark in marks:
            with suppress(ValueError):
                marked.append(float(mark))
    else:
        marked += (i for i, text in enumerate(categories(attribute, data.pools)) if text in marks)
    found = np.isin(column, marked)
    return np.where(found, np.nan, column) if found.any() else None
