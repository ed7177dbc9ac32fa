"""Finding the one split that leaves the least entropy or squared error."""

import math
from dataclasses import dataclass, replace

import numpy as np

from arfflin import Dataset, Floats, Integers
from arfflin.numerics.information import x_log_x
from arfflin.numerics.scaling import binary_unit, ordered_sum

TIE = 1e-12
"""Losses that differ by less than this share of the loss without a split are equal."""
SLACK = 1000 * TIE
"""A bound rules a split out only by more than this share."""
WIDE = 30
BINS = 1024
BINNED_ROWS = 4000
"""With fewer rows, sorting them all is as fast as ruling most of them out first."""
MANY_CLASSES = 16
"""With more, a table of values by classes costs more than following the entropy row by row."""


@dataclass(frozen=True)
class _Sums:
    """What each row adds to the sufficient statistics of its branch.

    The statistics are the weight of each class, or else the sums of w, w·y and w·y².

    Attributes:
        targets: The class indices, or the centred numbers, of shape (rows,).
        weights: The weights, of shape (rows,), or None if all are 1.
        class_count: The number of classes, or 0 for a numeric class.
        scale: Roughly the loss without a split.
    """

    targets: np.ndarray
    weights: Floats | None
    class_count: int
    scale: float

    @classmethod
    def of(cls, data: Dataset) -> "_Sums":
        """Return the statistics of the rows of `data`."""
        weights, total = data.weights if data.is_weighted else None, data.weights.sum()
        if data.target.is_nominal:
            return cls(data.y, weights, len(data.target.labels), total)
        y = data.y / binary_unit(data.y)  # Losses are only compared, so any unit will do.
        return cls(y - np.average(y, weights=data.weights), weights, 0, total * np.var(y))

    def take(self, rows: Integers) -> "_Sums":
        """Return the statistics of the rows at some indices."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, targets=self.targets[rows], weights=weights)

    def by_group(self, groups: Integers, count: int) -> Floats:
        """Return the sums within `groups` (rows,), of shape (statistics, count)."""
        if self.class_count:
            cells = groups * self.class_count
            cells += self.targets
            sums = np.bincount(cells, self.weights, count * self.class_count)
            return np.ascontiguousarray(sums.reshape(count, -1).T, dtype=float)
        weighted = self.targets if self.weights is None else self.weights * self.targets
        terms = self.weights, weighted, weighted * self.targets
        return np.array([np.bincount(groups, term, count) for term in terms], dtype=float)

    def loss(self, sums: Floats) -> Floats:
        """Return the weighted entropy or the squared error of `sums` (statistics, ...)."""
        if self.class_count:
            return np.asarray(x_log_x(sums.sum(axis=0)) - x_log_x(sums).sum(axis=0))
        return np.asarray(sums[2] - np.square(sums[1]) / np.where(sums[0] > 0, sums[0], np.inf))

    def sides(self, groups: Floats) -> tuple[Floats, Floats]:
        """Return the losses left and right of each cut between `groups` (statistics, ...)."""
        left, right = groups[..., :-1].cumsum(axis=-1), groups[..., :0:-1].cumsum(axis=-1)
        return self.loss(left), self.loss(right)[..., ::-1]


def best_split(data: Dataset) -> tuple[int, float] | None:
    """Return the column and the label or midpoint of the first best split, if there is any."""
    sums = _Sums.of(data)
    best_loss, best, tie = np.inf, None, TIE * sums.scale
    for index in _promising_columns(data, sums):
        values, losses = _splits(data, index, sums, best_loss)
        if len(losses) and losses.min() < best_loss - tie:
            best_loss = losses.min()
            best = index, float(values[np.argmax(losses <= best_loss + tie)])
    if best and sums.class_count and len(data.attributes[best[0]].labels) == 2:
        return best[0], _label_to_name(data.column(best[0]), sums)
    return best


def _label_to_name(column: Floats, sums: _Sums) -> float:
    """Return which of two labels the test names. Both make the same split.

    Weka names the one whose entropy rounds lower, so the terms are added in its order.
    """
    first, second, missing = sums.by_group(np.fmin(column, 2).astype(np.intp), 3).T

    def entropy(named: Floats) -> float:
        total = weight = 0.0
        for branch in named, first + second - named, missing:
            for count in branch[branch > 0].tolist():
                total += count * math.log(count)
            size = ordered_sum(branch)
            total -= size * math.log(size) if size > 0 else 0
            weight += size
        return -total / (weight * math.log(2))

    return float(entropy(second) < entropy(first))


def _splits(data: Dataset, index: int, sums: _Sums, to_beat: float) -> tuple[np.ndarray, Floats]:
    column, attribute = data.column(index), data.attributes[index]
    if attribute.is_nominal:
        return _label_splits(column, len(attribute.labels), sums)
    return _number_splits(column, sums, to_beat)


def _promising_columns(data: Dataset, sums: _Sums) -> list[int]:
    """Return the predictors that may have the best split. Wide data is screened all at once."""
    places = np.array(data.predictor_places, dtype=np.intp)
    if len(places) < WIDE or sums.class_count > MANY_CLASSES:
        return data.predictor_places
    if data.is_sparse:
        bounds, guesses = _sparse_losses(data, sums)[:, places]
    elif len(data) < BINNED_ROWS:
        parts = np.array_split(places, min(1 + len(places) * len(data) // 30_000, len(places)))
        bounds = np.concatenate([_least_losses(data.matrix(part).T, sums) for part in parts])
        bounds[[attribute.is_nominal for attribute in data.predictors]] = -np.inf
        guesses = np.where(bounds > -np.inf, bounds, np.inf)
    else:
        return data.predictor_places
    likeliest = places[np.argsort(guesses)[:5]].tolist()
    limit = min(_splits(data, index, sums, np.inf)[1].min(initial=np.inf) for index in likeliest)
    return places[bounds <= limit + SLACK * sums.scale].tolist()


def _sparse_losses(data: Dataset, sums: _Sums) -> Floats:
    """Return a bound on each sparse column's least loss and a guess at it, as (2, attributes).

    No split parts the rows that are 0, and the best often parts those from all the others.
    """
    stored = data.values.copy()
    stored.data = np.ones(len(stored.data))
    rows = sums.by_group(np.arange(len(data)), len(data))
    others = rows @ stored
    zeros = rows.sum(axis=1, keepdims=True) - others
    if not sums.class_count:  # What rounding leaves of no weight must not be divided by.
        zeros[:, zeros[0] < 1e-3 * rows[0].sum()] = 0
    return np.cumsum([sums.loss(zeros), sums.loss(others)], axis=0)


def _least_losses(block: Floats, sums: _Sums) -> Floats:
    """Return the loss of the best cut in each row of `block`, of shape (columns, rows)."""
    order = np.argsort(block)
    values = np.take_along_axis(block, order, axis=1)
    rows = sums.by_group(np.arange(block.shape[1]), block.shape[1])
    left, right = sums.sides(rows[:, order] * ~np.isnan(values))
    losses = np.where(values[:, 1:] > values[:, :-1], left + right, np.inf)
    return np.asarray(losses.min(axis=1, initial=np.inf) + sums.loss(rows @ np.isnan(block).T))


def _label_splits(column: Floats, count: int, sums: _Sums) -> tuple[Integers, Floats]:
    """Return the labels to split at and their losses, each of shape (labels,)."""
    groups = sums.by_group(np.fmin(column, count).astype(np.intp), count + 1)
    first, missing = groups[:, :-1], groups[:, -1]
    second = first.sum(axis=1, keepdims=True) - first
    return np.arange(count), sums.loss(first) + sums.loss(second) + sums.loss(missing)


def _number_splits(column: Floats, sums: _Sums, to_beat: float) -> tuple[Floats, Floats]:
    """Return midpoints and their losses (splits,), without some that cannot be the best."""
    missing_loss = 0.0
    if (is_missing := np.isnan(column)).any():
        rows: Integers = np.flatnonzero(is_missing)
        missing_loss = float(sums.loss(sums.take(rows).by_group(0 * rows, 1))[0])
        rows = np.flatnonzero(~is_missing)
        column, sums = column[rows], sums.take(rows)
    if sums.class_count > MANY_CLASSES:
        values, losses = _splits_by_row(column, sums)
        return values, losses + missing_loss
    outside: Floats = np.zeros((sums.class_count or 3, 2))
    if len(column) >= BINNED_ROWS:
        rows, outside = _promising_rows(column, sums, to_beat - missing_loss)
        column, sums = column[rows], sums.take(rows)
    if not len(column):
        return column, column
    values, codes = np.unique(column, return_inverse=True)
    groups = sums.by_group(codes, len(values))
    groups[:, 0] += outside[:, 0]
    groups[:, -1] += outside[:, 1]
    left, right = sums.sides(groups)
    return (values[:-1] + values[1:]) / 2, left + right + missing_loss


def _splits_by_row(column: Floats, sums: _Sums) -> tuple[Floats, Floats]:
    """Return all midpoints and their entropies, at a cost that the classes do not multiply."""
    order = np.argsort(column)
    values = column[order]
    cuts = np.flatnonzero(values[1:] != values[:-1])
    left, right = (_running_entropy(sums.take(rows)) for rows in (order, order[::-1]))
    return (values[cuts] + values[cuts + 1]) / 2, left[cuts] + right[::-1][cuts + 1]


def _running_entropy(sums: _Sums) -> Floats:
    """Return the weighted entropy of the first row, the first two, and so on, of shape (rows,)."""
    weights = np.ones(len(sums.targets)) if sums.weights is None else sums.weights
    order = np.argsort(sums.targets.astype(np.int16), kind="stable")
    is_first, running = (
        np.diff(sums.targets[order], prepend=-1) != 0,
        np.r_[0, weights[order].cumsum()],
    )
    terms = x_log_x(running[1:] - np.maximum.accumulate(running[:-1] * is_first))
    changes = np.empty(len(order))
    changes[order] = np.where(is_first, terms, np.diff(terms, prepend=0))
    return np.asarray(x_log_x(weights.cumsum()) - changes.cumsum())


def _promising_rows(column: Floats, sums: _Sums, to_beat: float) -> tuple[Integers, Floats]:
    """Return the rows among which the best cut is, and the sums (statistics, 2) on either side.

    Adding rows to a branch never lowers its loss. So no cut in or beside a bin of a histogram is
    better than the one that leaves that bin's rows out, and most bins need no sorting.
    """
    low, high, nothing = float(column.min()), float(column.max()), np.zeros(0, dtype=np.intp)
    if not 1e-300 < high - low < np.inf:
        return np.arange(len(column) * (high > low)), sums.take(nothing).by_group(nothing, 2)
    scaled = column - low
    scaled *= (BINS - 1) / (high - low)
    bins = scaled.astype(np.intp)
    groups = sums.by_group(bins, BINS)
    left, right = sums.sides(groups)
    bounds = np.r_[0, left] + np.r_[right, 0]
    # Rounding may leave the last bin empty, and the cut before it is then no cut.
    limit = min(to_beat, (left + right)[:-1].min()) + SLACK * sums.scale
    if not len(promising := np.flatnonzero(bounds <= limit)):
        return nothing, groups[:, :2]
    first, last = promising[0], promising[-1]
    outside = np.column_stack([groups[:, :first].sum(axis=1), groups[:, last + 1 :].sum(axis=1)])
    return np.flatnonzero((bins >= first) & (bins <= last)), outside
