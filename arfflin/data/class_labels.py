"""The labels of a class: numbers that are codes, the positive label, and those new in a test."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from arfflin.common.arrays import Floats, distinct
from arfflin.common.errors import DataError, UsageError, quote, quote_list
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.data.retype import factorize
from arfflin.data.rows import Rows
from arfflin.data.schema import Schema
from arfflin.data.trained_rules import with_trained_rules

R = TypeVar("R", bound=Rows)

MAX_CODES = 20
"""More whole numbers than this are counts or measurements, and not codes of classes."""

LABELS_REMEDY = "if its numbers are labels, name the class after --nominal"


def has_class_codes(rows: Rows) -> bool:
    """Tell whether the class is numeric, but holds only a few whole numbers."""
    if rows.header.target.kind is not Kind.NUMERIC:
        return False
    values = _class_values(rows)
    is_whole = np.isfinite(values).all() and (values == np.floor(values)).all()
    return bool(is_whole and 0 < len(values) <= MAX_CODES)


def _class_values(rows: Rows) -> Floats:
    column = rows.classes.column(rows.classes.class_index)
    return distinct(column[~np.isnan(column)]) + 0.0


def with_class_as_labels(rows: R) -> R:
    """Return `rows` with the numbers of their class as labels, in numeric order."""
    values = _class_values(rows)
    labels = tuple(map(format_shortest, values.tolist()))
    target = replace(rows.header.target, kind=Kind.NOMINAL, labels=labels, date_format=None)
    return rows.map_class(partial(_coded, target, values))


def _coded(target: Attribute, values: Floats, block: Dataset) -> Dataset:
    column = block.column(block.class_index)
    codes = np.where(np.isnan(column), np.nan, values.searchsorted(column))
    block = block.with_columns({block.class_index: [(target, codes)]})
    return replace(block, origin=replace(block.origin, declares_labels=False))


def with_positive(rows: R, label: Any) -> R:
    """Return `rows` with `label` as the positive label of their class."""
    return rows.map_class(
        partial(with_class_attribute, target=with_positive_label(rows.header.target, label))
    )


def with_positive_label(target: Attribute, label: Any) -> Attribute:
    """Return the class `target` with `label` as its positive label, or refuse that."""
    if not target.is_nominal:
        cause = f"--positive names a label, and the class {quote(target.name)} is {target.kind}"
        raise UsageError(f"{cause}; leave it out, or use a classifier with --nominal")
    return replace(target, positive=target.labels[target.label_index(label, "--positive")])


def with_class_attribute(data: Dataset, target: Attribute) -> Dataset:
    """Return the same cells, with `target` as the description of the class."""
    index = data.class_index
    return data.with_attributes((*data.attributes[:index], target, *data.attributes[index + 1 :]))


def rarest_label(classes: Dataset) -> str | None:
    """Return the label with the least weight above 0, whatever the order of the rows.

    Of equally rare labels it is the last in the alphabet, as yes, true and 1 are.
    """
    labels, known = classes.target.labels, classes.y >= 0
    weights = np.bincount(classes.y[known], classes.weights[known], len(labels))
    least = weights[weights > 0].min(initial=np.inf)
    is_rarest = (weights > 0) & (weights <= least * (1 + 1e-9))
    return max((labels[index] for index in np.flatnonzero(is_rarest)), default=None)


def match_classes(target: Attribute, given: Dataset, adds_unseen: bool) -> Dataset:
    """Return the one column of `given`, the class of test rows, in the labels of `target`.

    With `adds_unseen`, a label that training lacked follows the others. Otherwise it is missing.
    It is an error if no row has a label of `target`.
    """
    given = with_trained_rules(given, {0: target.spelling})
    matched = Schema(attributes=(target,), target_index=0).apply(given, names_unseen=False)
    matched = with_class_attribute(matched, target)
    is_unseen = np.isnan(matched.column(0)) & ~np.isnan(given.column(0))
    if not (target.is_nominal and is_unseen.any()):
        return matched
    texts, codes = factorize(given, 0)
    found, ranks = np.unique(codes[is_unseen], return_inverse=True)
    unseen = [texts[int(code)] for code in found.tolist()]
    if np.isnan(matched.column(0)).all():
        cause = f"its labels are {quote_list(unseen)} here but {quote_list(target.labels)}"
        raise DataError(f"{cause} in training; spell them alike", given.source, None, target.name)
    if not adds_unseen:
        return matched
    column = matched.column(0).copy()
    column[is_unseen] = len(target.labels) + ranks
    return matched.with_columns({0: [(replace(target, labels=(*target.labels, *unseen)), column)]})
