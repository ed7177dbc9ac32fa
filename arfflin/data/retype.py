"""Changing the kind of a column."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.data.schema import as_numbers, recode
from arfflin.data.spelling import Spelling
from arfflin.data.trained_rules import without_marks


def factorize(
    data: Dataset, index: int, spell: Callable[[float], str] = format_shortest
) -> tuple[tuple[str, ...], Floats]:
    """Return a column's unique texts, and each row's index among them, of shape (rows,).

    Numbers are sorted and formatted by `spell`. Strings are in order of appearance. A missing value
    has the index NaN.
    """
    attribute, column = data.attributes[index], data.column(index)
    if attribute.is_nominal:
        return attribute.labels, column
    if attribute.children:
        raise DataError("a relational attribute has no text", data.source, attribute=attribute.name)
    values, firsts, codes = np.unique(column, return_index=True, return_inverse=True)
    known = values[~np.isnan(values)].tolist()
    if attribute.is_number:
        texts = [spell(value + 0.0) for value in known]
        labels = tuple(dict.fromkeys(texts))
    else:
        texts = [data.pools[attribute.name][int(value)] for value in known]
        labels = tuple(dict.fromkeys(texts[i] for i in np.argsort(firsts[: len(known)])))
    indices = {label: position for position, label in enumerate(labels)}
    return labels, recode(codes * 1.0, [indices[text] for text in texts])


def with_kind(data: Dataset, indices: Sequence[int], kind: Kind) -> Dataset:
    """Return `data` with the columns at `indices` converted to `kind`, which cannot be a date."""
    changes, pools = {}, dict(data.pools)
    for index in indices:
        old = data.attributes[index]
        if old.kind is kind:
            continue
        new = Attribute(old.name, kind, weight=old.weight)
        if kind is Kind.DATE:
            cause = "--date is for CSV and workbooks; in this file, declare it a date"
            raise DataError(cause, data.source, attribute=old.name)
        if kind is Kind.NUMERIC and old.is_number:
            changes[index] = [(new, data.column(index))]
            continue
        texts, column = factorize(data, index)
        if kind is Kind.NUMERIC:
            column = as_numbers(column, texts, new, data.source)
        elif kind is Kind.STRING:
            pools[old.name] = texts
        else:
            new = replace(new, labels=texts)
        changes[index] = [(new, column)]
    return replace(data.with_columns(changes), pools=pools) if changes else data


def with_marks(data: Dataset, missing: Sequence[str], not_missing: Sequence[str]) -> Dataset:
    """Return `data` with the user's marks in the spelling of each column, for a model to keep."""

    @cache
    def marked(old: Spelling) -> Spelling:
        every = tuple(dict.fromkeys([*old.missing, *missing]))
        return replace(old, missing=every, not_missing=tuple(not_missing))

    attributes = (replace(a, spelling=marked(a.spelling)) for a in data.attributes)
    return data.with_attributes(tuple(attributes))


def with_missing(data: Dataset, marks: Sequence[str]) -> Dataset:
    """Return `data` with every cell that equals one of `marks`, as number or text, missing."""
    columns = ((i, without_marks(data, i, marks)) for i in range(len(data.attributes)))
    return data.with_columns({i: [(data.attributes[i], c)] for i, c in columns if c is not None})
