"""Extraordinary columns, put in a form that scikit-learn's arithmetic does not spoil.

Its trees work in single precision and take a small gap or variance for none, and its solvers
square their inputs. A column is changed only where that would matter, and only in a way that the
estimator's method is free of, so ordinary data gives scikit-learn's own numbers.
"""

import warnings
from dataclasses import field
from typing import Any, Self

import numpy as np

from arfflin.common.arrays import Floats, Mask, distinct, require_array
from arfflin.common.errors import quote_list
from arfflin.common.records import Record
from arfflin.data.dataset import Dataset
from arfflin.numerics.scaling import binary_unit
from arfflin.scikit_models.invariance import (
    Freedom,
    predictor_freedom,
    standardises,
    target_freedom,
)

SMALL, HUGE = 2.0**-16, 2.0**100
FAR_OFFSET = 2.0**16
"""A column is centred if its middle is so many ranges from 0."""
UNEQUAL_SPREADS = 2.0**20
"""Least squares takes a column whose spread is so much less than another's for a constant."""
LEAST_TREE_GAP = 1e-7
"""scikit-learn's trees never split between values that are closer."""
MERGED_SHARE = 0.05
"""A column is ranked if a tree would miss more than this share of the gaps between its values."""
ROUNDING_NOISE = 2.0**-46
"""A gap below this share of its values, as from 0.3 to 0.1 + 0.2, is a tie."""
SAMPLED_ROWS, MOST_KNOTS = 4096, 1024


class Conditioning(Record):
    """How the columns that an estimator is given differ from the data's. Keys index predictors."""

    knots: dict[int, Floats] = field(default_factory=dict)
    """Ascending values, which become 0, 1, 2 and so on. Those between them are interpolated."""
    lines: dict[int, tuple[float, float]] = field(default_factory=dict)
    """The origin to subtract, and then the unit to divide by."""
    target_line: tuple[float, float] = (0.0, 1.0)

    @classmethod
    def of(cls, estimator: Any, data: Dataset, X: Any) -> Self:
        """Return what `estimator` needs for the training rows `data`, whose predictors are `X`."""
        fields: dict[str, Any] = {}
        freedom = predictor_freedom(estimator) if isinstance(X, np.ndarray) else Freedom.NONE
        if freedom is Freedom.ORDER:
            merged = np.flatnonzero(_is_merged(X, standardises(estimator))).tolist()
            fields["knots"] = {index: _knots(X[:, index]) for index in merged}
        elif freedom is not Freedom.NONE:
            fields["lines"] = _lines(X, freedom)
        if not data.target.is_nominal and (freedom := target_freedom(estimator)) != Freedom.NONE:
            origin = float(_origins(data.y.min(), data.y.max()))
            unit = binary_unit(data.y - origin, SMALL, HUGE) if freedom is Freedom.UNIT else 1.0
            fields["target_line"] = (origin, unit)
        return cls(**fields)

    def __bool__(self) -> bool:
        return bool(self.knots or self.lines) or self.target_line != (0, 1)

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the record from stored fields, and check them, since a file may hold anything."""
        record = cls(**fields)
        lines = np.array([record.target_line, *record.lines.values()])
        require_array(lines, "f", None, 2)
        if not all(require_array(knots, "f", None)[0] for knots in record.knots.values()):
            raise ValueError("a column has no knots")
        if (lines[:, 1] <= 0).any() or any(type(i) is not int or i < 0 for i in record.columns):
            raise ValueError("a column cannot be converted")
        return record

    @property
    def columns(self) -> list[int]:
        """The indices of the predictors that change."""
        return [*self.knots, *self.lines]

    def inputs(self, X: Floats) -> Floats:
        """Return the predictors `X` (rows, predictors) as the estimator is given them."""
        X = X.copy() if self.columns else X
        for index, knots in self.knots.items():
            X[:, index] = np.interp(X[:, index], knots, np.arange(len(knots)))
        for index, (origin, unit) in self.lines.items():
            X[:, index] = (X[:, index] - origin) / unit
        return X

    def training_rows(self, data: Dataset) -> Dataset:
        """Return `data` with its predictors and its class as the estimator is given them."""
        places, X = data.predictor_places, self.inputs(data.X) if self.columns else np.zeros(0)
        columns = {places[index]: X[:, index] for index in self.columns}
        if not data.target.is_nominal:
            columns[data.class_index] = (data.y - self.target_line[0]) / self.target_line[1]
        return data.with_columns({p: [(data.attributes[p], c)] for p, c in columns.items()})

    def outputs(self, predicted: Floats) -> Floats:
        """Return the estimator's predictions of a numeric class in the data's units."""
        return predicted * self.target_line[1] + self.target_line[0]

    def thresholds(self, columns: Any, thresholds: Floats) -> Floats:
        """Return a tree's `thresholds` in `columns`, both (nodes,), in the data's units."""
        thresholds = thresholds.copy()
        for index, knots in self.knots.items():
            is_own = columns == index
            thresholds[is_own] = _unranked(thresholds[is_own], knots)
        return thresholds

    def equation(self, equation: dict[str, Any], has_predictors: bool) -> dict[str, Any]:
        """Return an equation in the data's units. Its terms may be the predictors, or others."""
        slopes, intercept = np.array([*equation["coefficients"].values()]), equation["intercept"]
        for index, (origin, unit) in self.lines.items() if has_predictors else ():
            slopes[index] /= unit
            intercept -= slopes[index] * origin
        named = zip(equation["coefficients"], (slopes * self.target_line[1]).tolist(), strict=True)
        return {"coefficients": dict(named), "intercept": float(self.outputs(intercept))}

    def sentences(self, data: Dataset) -> list[str]:
        """Return what the model's text says of each kind of change."""
        (origin, unit), found = self.target_line, []
        steps = [f"less {origin!r}"] * (origin != 0) + [f"divided by {unit!r}"] * (unit != 1)
        if steps:
            found.append(f"Fitted to the class {', '.join(steps)}.")
        for changed, words in ((self.knots, "the ranks of"), (self.lines, "rescaled values of")):
            if names := [data.predictors[index].name for index in changed]:
                found.append(f"Fitted to {words} {quote_list(names)}, to lose no precision.")
        return found


def _origins(low: Any, high: Any) -> Any:
    """Return the middle of each range that lies far from 0, and 0 for the others."""
    middle, half = low / 2 + high / 2, high / 2 - low / 2
    is_far = np.abs(middle) / (2 * FAR_OFFSET) > np.where(half > 0, half, HUGE)
    return np.where(is_far, middle, 0.0)


def _lines(X: Floats, freedom: Freedom) -> dict[int, tuple[float, float]]:
    """Return an origin and a unit, which is a power of two, for each column that needs one."""
    low, high = np.fmin.reduce(X), np.fmax.reduce(X)
    origins, units, halves = _origins(low, high), np.ones(len(low)), high / 2 - low / 2
    if freedom is Freedom.UNIT and (varies := halves > 0).any():
        spreads = _spreads(X[:, varies], halves[varies])
        least, most = spreads.min(), spreads.max()
        if least < SMALL or halves[varies].max() > HUGE or most / UNEQUAL_SPREADS > least:
            units[varies] = np.ldexp(0.5, np.frexp(spreads)[1])
    changed = np.flatnonzero((origins != 0) | (units != 1)).tolist()
    return {index: (float(origins[index]), float(units[index])) for index in changed}


def _sorted_sample(X: Floats) -> Floats:
    """Return each column's values in some evenly spaced rows, ascending, with missing ones last."""
    return np.sort(X[:: len(X) // SAMPLED_ROWS + 1], axis=0)


def _spreads(X: Floats, halves: Floats) -> Floats:
    """Return half the range of each column's middle values, which a wild one leaves as it is.

    `halves` (columns,) has half the whole range, for where that is 0 or lets squares overflow.
    """
    values = _sorted_sample(X)
    middle = values[len(values) * 3 // 4] / 2 - values[len(values) // 4] / 2
    return np.where(middle > 0, np.fmax(middle, halves / HUGE), halves)


def _is_merged(X: Floats, is_standardised: bool) -> Mask:
    """Tell for each column whether a tree would take too many of its values for the same."""
    values = _sorted_sample(X)
    with warnings.catch_warnings(action="ignore"):  # Overflow is among the things looked for.
        seen = (values - np.nanmean(X, 0)) / np.nanstd(X, 0) if is_standardised else values
        is_gap = np.diff(values, axis=0) > ROUNDING_NOISE * np.abs(values[1:])
        is_lost = is_gap & ~(np.diff(seen.astype(np.float32), axis=0) > LEAST_TREE_GAP)
    is_huge = np.fmax(np.fmax.reduce(X), -np.fmin.reduce(X)) > (
        HUGE**4 if is_standardised else HUGE
    )
    return np.asarray(is_huge | (is_lost.sum(axis=0) > MERGED_SHARE * is_gap.sum(axis=0)))


def _knots(column: Floats) -> Floats:
    """Return the distinct values, or evenly spaced ones among them if there are very many."""
    values = distinct(column[~np.isnan(column)])
    is_gap = np.diff(values / 2) > ROUNDING_NOISE * np.abs(values[1:] / 2)
    values = values[np.r_[True, is_gap]]
    if len(values) <= MOST_KNOTS:
        return values
    # An end may be wild, and would squeeze together the values that share its stretch.
    inner = np.linspace(1, len(values) - 2, MOST_KNOTS - 2).astype(np.intp)
    return values[np.r_[0, inner, -1]]


def _unranked(ranks: Floats, knots: Floats) -> Floats:
    """Return the greatest value that has at most each rank, as near as rounding allows."""
    places = np.arange(len(knots))
    values = np.interp(ranks, places, knots)
    return np.where(np.interp(values, knots, places) > ranks, np.nextafter(values, -np.inf), values)
