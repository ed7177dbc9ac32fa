"""Choosing a file's rows by `--where`, and weighting them by `--weight-column`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError, pluralize, quote
from arfflin.common.text import format_shortest
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset
from arfflin.data.retype import with_kind
from arfflin.data.schema import recode, to_number
from arfflin.formats.conditions import Condition


def select_rows(data: Dataset, conditions: Sequence[Condition]) -> Dataset:
    """Return the rows that meet all `conditions`, as if the file had held no others.

    Labels that came from the cells are found again. Of declared labels, only those are dropped that
    a condition rules out.
    """
    if not conditions:
        return data
    data = replace(data, origin=replace(data.origin, rows=np.arange(len(data))))
    data = data.take(np.logical_and.reduce([c.holds(data) for c in conditions]))
    if data.origin.declares_labels:
        allowed: dict[int, Integers] = {}
        for condition in (c for c in conditions if data.attributes[c.index].is_nominal):
            codes = np.flatnonzero(condition.allows(data))
            allowed[condition.index] = np.intersect1d(allowed.get(condition.index, codes), codes)
    else:
        nominal = (i for i, a in enumerate(data.attributes) if a.is_nominal)
        allowed = {i: _labels_in_use(data.attributes[i], data.column(i)) for i in nominal}
    return data.with_columns(
        {
            index: [_with_labels(data.attributes[index], data.column(index), codes)]
            for index, codes in allowed.items()
            if not data.attributes[index].spelling.label_values
        }
    )


def are_sorted_numbers(labels: Sequence[str]) -> bool:
    """Tell whether all labels are numbers in ascending order, as `--nominal` makes them."""
    return None not in map(to_number, labels) and list(labels) == sorted(labels, key=float)


def _labels_in_use(attribute: Attribute, column: Floats) -> Integers:
    """Return the indices of the labels that occur, in the order that reading would give them."""
    codes, firsts = np.unique(column[~np.isnan(column)].astype(np.intp), return_index=True)
    return codes if are_sorted_numbers(attribute.labels) else codes[np.argsort(firsts)]


def _with_labels(attribute: Attribute, column: Floats, codes: Integers) -> tuple[Attribute, Floats]:
    table = np.full(len(attribute.labels), np.nan)
    table[codes] = np.arange(len(codes))
    labels = tuple(attribute.labels[code] for code in codes.tolist())
    return replace(attribute, labels=labels), recode(column, table.tolist())


def require_selected_rows(count: int, conditions: Sequence[str], file: str) -> None:
    """Raise a DataError if `conditions` have left no row."""
    if any(conditions) and not count:
        raise DataError(f"no row meets --where {' and '.join(map(quote, conditions))}", file)


def with_weight_column(data: Dataset, index: int) -> Dataset:
    """Return `data` with each row's weight multiplied by its cell in the column at `index`."""
    attribute = data.attributes[index]
    if attribute.kind is Kind.DATE:
        cause = "dates cannot be weights; give --weight-column a column of numbers"
        raise DataError(cause, data.source, attribute=attribute.name)
    weights = with_kind(data.select([index]), [0], Kind.NUMERIC).column(0)
    if missing := np.count_nonzero(np.isnan(weights)):
        remedy = f"fill it in, or leave such rows out with --where {quote(f'{attribute.name}!=?')}"
        cause = f"the weight is missing in {pluralize(int(missing), 'row')}; {remedy}"
        raise DataError(cause, data.source, attribute=attribute.name)
    if (is_invalid := (weights < 0) | np.isinf(weights)).any():
        first = format_shortest(weights[is_invalid][0])
        cause = f"a weight must be finite and at least 0, not {first}"
        raise DataError(f"{cause}; correct the cell", data.source, attribute=attribute.name)
    return replace(data, weights=data.weights * weights)
