"""Columns of labels that a table marks as NA in nearly every row.

There the mark says that a row has no such thing, as a house has no pool. Filling it in from the few
other rows would invent nearly the whole column, so learners take the mark as one more label.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from arfflin.common.arrays import Integers
from arfflin.common.errors import quote, quote_list
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows

R = TypeVar("R", bound=Rows)

MOSTLY = 0.9


def label_mostly_missing(rows: R) -> R:
    """Return `rows` with the mark as a label in each such predictor. This is decided only once."""
    attributes, target = rows.header.attributes, rows.header.target_index
    marked = [i for i, a in enumerate(attributes) if a.spelling.missing_mark and i != target]
    if not (indices := [i for i in marked if _is_undecided(attributes[i])]):
        return rows
    counts = np.sum([*rows.map_blocks(partial(_count_missing, indices), what="scanning")], axis=0)
    is_label = (MOSTLY * len(rows) < counts) & (counts < len(rows))
    return rows.mapped(partial(_decide, dict(zip(indices, is_label.tolist(), strict=True))))


def _is_undecided(attribute: Attribute) -> bool:
    return attribute.is_nominal and attribute.spelling.missing_mark not in attribute.labels


def _count_missing(indices: Sequence[int], block: Dataset) -> Integers:
    return np.isnan(block.matrix(indices)).sum(axis=0)


def _decide(is_label: dict[int, bool], block: Dataset) -> Dataset:
    attributes, changes = list(block.attributes), {}
    for index, old in ((index, block.attributes[index]) for index in is_label):
        if is_label[index]:
            new = replace(old, labels=(*old.labels, old.spelling.missing_mark or ""))
            changes[index] = [(new, np.nan_to_num(block.column(index), nan=len(old.labels)))]
        else:  # Without the mark, no fold decides again.
            attributes[index] = replace(old, spelling=replace(old.spelling, missing_mark=None))
    return block.with_attributes(tuple(attributes)).with_columns(changes)


def mostly_missing_notes(header: Dataset) -> list[str]:
    """Return a note for each mark that has become a label of some used columns."""
    names: dict[str, list[str]] = {}
    for attribute in header.attributes:
        mark = attribute.spelling.missing_mark
        if mark and mark in attribute.labels and attribute.name not in header.unused:
            names.setdefault(mark, []).append(attribute.name)
    return [
        f"{quote(mark)} fills over {MOSTLY:.0%} of {quote_list(columns)}, so the model takes it "
        f"as a label there; --missing {quote(mark)} keeps it missing"
        for mark, columns in names.items()
    ]
