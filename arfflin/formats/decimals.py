"""Rounding the numbers of a dataset before it is written, as Weka does."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import note
from arfflin.common.parallel import thread_map
from arfflin.common.text import round_numbers
from arfflin.data.attribute import Kind
from arfflin.data.dataset import LONG_COLUMN, Dataset

T = TypeVar("T")

WEKA_DECIMALS = 6
SMALL = 1e-3
"""Six decimals would leave a column of numbers below this with three digits at most."""


def rounded(data: Dataset, decimals: int | None) -> Dataset:
    """Return `data` with its numbers and weights rounded, unless `decimals` is None."""
    if decimals is None:
        return data
    data = _with_weights(data, round_numbers(data.weights, decimals))
    if data.is_sparse:  # The cells of other kinds are whole numbers.
        return _with_stored(data, round_numbers(data.values.data, decimals))
    columns = _each_column(data, lambda index: round_numbers(data.column(index), decimals))
    return _with_numbers(data, columns)


def safely_rounded(data: Dataset, given: Dataset) -> Dataset:
    """Return `data` with Weka's six decimals, except where that would lose something.

    The numbers that were in the input `given` stay whole, and so do columns of small numbers.
    """
    data = _with_weights(data, _safely(data.weights, given.weights)[0])
    if data.is_sparse:
        inputs = given.values.data if given.is_sparse else given.values.ravel("K")
        cells, keeps_more = _safely(data.values.data, inputs)
        data = _with_stored(data, cells)
    else:
        places = {name: index for index, name in enumerate(given.names)}

        def round_column(index: int) -> tuple[Floats, bool]:
            place = places.get(data.names[index])
            return _safely(
                data.column(index), np.zeros(0) if place is None else given.column(place)
            )

        found = _each_column(data, round_column)
        keeps_more = any(keeps for _, keeps in found.values())
        data = _with_numbers(data, {index: cells for index, (cells, _) in found.items()})
    if keeps_more:
        note("some numbers keep more than six decimals; --as-weka rounds them, as Weka does")
    return data


def _safely(values: Floats, inputs: Floats) -> tuple[Floats, bool]:
    """Return `values` (n,) safely rounded, and whether any has kept more than six decimals."""
    result = round_numbers(values, WEKA_DECIMALS)
    is_changed = (result != values) & ~np.isnan(values)
    if not is_changed.any() or np.fmax.reduce(np.abs(values)) < SMALL:
        return values, bool(is_changed.any())
    # Only an input that rounding would change can equal such a value, and most files have none.
    long_inputs = inputs[(round_numbers(inputs, WEKA_DECIMALS) != inputs) & ~np.isnan(inputs)]
    is_kept = is_changed & np.isin(values, long_inputs)
    return np.where(is_changed & ~is_kept, result, values), bool(is_kept.any())


def _each_column(data: Dataset, work: Callable[[int], T]) -> dict[int, T]:
    """Return `work(index)` by the index of each numeric column."""
    indices = [index for index, a in enumerate(data.attributes) if a.kind is Kind.NUMERIC]
    each = thread_map if len(data) > LONG_COLUMN else map
    return dict(zip(indices, each(work, indices), strict=True))


def _with_numbers(data: Dataset, columns: dict[int, Floats]) -> Dataset:
    return data.with_columns({i: [(data.attributes[i], column)] for i, column in columns.items()})


def _with_weights(data: Dataset, weights: Floats) -> Dataset:
    """Return `data` with rounded `weights`, except where a row would lose all its weight."""
    return replace(data, weights=np.where(weights > 0, weights, data.weights))


def _with_stored(data: Dataset, cells: Floats) -> Dataset:
    values = data.values.copy()
    values.data = cells
    return replace(data, values=values)
