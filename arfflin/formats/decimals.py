"""Rounding the numbers of a dataset before it is written, as Weka does."""

from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import note
from arfflin.common.text import round_numbers
from arfflin.data.attribute import Kind
from arfflin.data.dataset import Dataset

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
    return _with_numbers(data, {i: round_numbers(data.column(i), decimals) for i in _numeric(data)})


def safely_rounded(data: Dataset, given: Dataset) -> Dataset:
    """Return `data` with Weka's six decimals, except where that would lose something.

    The numbers that were in the input `given` stay whole, and so do columns of small numbers.
    """
    data = _with_weights(data, _safely(data.weights, given.weights))
    if data.is_sparse:
        inputs = given.values.data if given.is_sparse else given.values
        cells = {0: _safely(data.values.data, inputs)}
        data = _with_stored(data, cells[0])
    else:
        places = {name: index for index, name in enumerate(given.names)}
        cells = {
            i: _safely(
                data.column(i), given.column(places[name]) if name in places else np.zeros(0)
            )
            for i in _numeric(data)
            for name in [data.names[i]]
        }
        data = _with_numbers(data, cells)
    if any(_would_change(values).any() for values in cells.values()):
        note("some numbers keep more than six decimals; --as-weka rounds them, as Weka does")
    return data


def _would_change(values: Floats) -> np.ndarray:
    return np.asarray((round_numbers(values, WEKA_DECIMALS) != values) & ~np.isnan(values))


def _safely(values: Floats, inputs: Floats) -> Floats:
    if np.fmax.reduce(np.abs(values), initial=0) < SMALL:
        return values
    changing = np.flatnonzero(_would_change(values))
    computed = changing[~np.isin(values[changing], inputs)] if len(changing) else changing
    result = values.copy()
    result[computed] = round_numbers(values[computed], WEKA_DECIMALS)
    return result


def _numeric(data: Dataset) -> list[int]:
    return [index for index, a in enumerate(data.attributes) if a.kind is Kind.NUMERIC]


def _with_numbers(data: Dataset, columns: dict[int, Floats]) -> Dataset:
    return data.with_columns({i: [(data.attributes[i], column)] for i, column in columns.items()})


def _with_weights(data: Dataset, weights: Floats) -> Dataset:
    """Return `data` with rounded `weights`, except where a row would lose all its weight."""
    return replace(data, weights=np.where(weights > 0, weights, data.weights))


def _with_stored(data: Dataset, cells: Floats) -> Dataset:
    values = data.values.copy()
    values.data = cells
    return replace(data, values=values)
