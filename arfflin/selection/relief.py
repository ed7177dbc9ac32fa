"""ReliefF (Kononenko, 1994), and that for a numeric class (Robnik-Šikonja and Kononenko, 1997)."""

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError
from arfflin.common.options import option
from arfflin.core.register import register
from arfflin.data.dataset import MAX_DENSE_CELLS, Dataset
from arfflin.evaluation.random import JavaRandom
from arfflin.numerics.sorting import quicksort_order
from arfflin.selection.base import WEKA_PACKAGE, AttributeEvaluator
from arfflin.selection.tables import ratio

MAX_COMPARISONS = 50_000_000_000
CELLS_AT_ONCE = 50_000


class _Space:
    """The columns of some data, in which two values differ by 0 to 1.

    Attributes:
        values: Labels, and numbers scaled from 0 to 1, of shape (columns, rows).
    """

    def __init__(self, data: Dataset) -> None:
        self.values = np.ascontiguousarray(data.to_numpy().T)
        self._sizes, self._has_missing = [len(a.labels) for a in data.attributes], data.has_missing
        for column, size in zip(self.values, self._sizes, strict=True):
            if not size:
                low, high = np.fmin.reduce(column), np.fmax.reduce(column)
                column[:] = ratio(column - low, high - low)

    def differences(self, index: int, rows: Integers, others: Integers | slice) -> Floats:
        """Return how far `rows` are from `others` in one column. The two are broadcast."""
        first, second = self.values[index, rows], self.values[index, others]
        gaps, size = abs(first - second), self._sizes[index]
        if size:
            np.minimum(gaps, 1, out=gaps)
        if not self._has_missing[index]:
            return gaps
        known = np.nan_to_num(np.fmax(first, second))
        return np.where(
            np.isnan(gaps), 1 - 1 / size if size else np.maximum(known, 1 - known), gaps
        )

    def distances(self, rows: Integers) -> Floats:
        """Return the sums (rows, all rows) over the predictors, or infinity to a row itself."""
        sums = np.zeros((len(rows), self.values.shape[1]))
        step = max(1, CELLS_AT_ONCE // sums.shape[1])
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            for index in range(len(self.values) - 1):
                sums[part] += self.differences(index, rows[part, None], slice(None))
        sums[np.arange(len(rows)), rows] = np.inf
        return sums


def _nearest(distances: Floats, count: int, is_ranked: bool) -> Integers:
    """Return the `count` nearest of each row of `distances`, the nearest first.

    Among ties, these are the ones left by Weka's scan, in which a nearer candidate takes the place
    of the first of the farthest so far. All rows make that scan together. If `is_ranked`, tied
    neighbours are also in Weka's order.
    """
    rows, count = np.arange(len(distances)), min(count, distances.shape[1])
    held = np.argsort(np.isinf(distances[:, : count + 1]), axis=1, kind="stable")[:, :count]
    kept = np.take_along_axis(distances, held, axis=1)
    seen = held.max(axis=1)
    start = count
    while start < distances.shape[1]:
        # Few candidates of a stretch that is as long as all before it beat the farthest so far.
        stretch = distances[:, start : 2 * start]
        is_new = np.arange(start, start + stretch.shape[1]) > seen[:, None]
        owners, offsets = np.nonzero(is_new & (stretch < kept.max(axis=1, keepdims=True)))
        turns = np.arange(len(owners)) - owners.searchsorted(rows)[owners]
        for turn in range(turns.max(initial=-1) + 1):
            owner, offset = owners[turns == turn], offsets[turns == turn]
            worst = kept[owner].argmax(axis=1)
            wins = stretch[owner, offset] < kept[owner, worst]
            owner, offset, worst = owner[wins], offset[wins], worst[wins]
            kept[owner, worst], held[owner, worst] = stretch[owner, offset], start + offset
        start *= 2
    order = np.argsort(kept, axis=1)
    if is_ranked:
        for row in np.flatnonzero((np.diff(np.sort(kept)) == 0).any(axis=1)):
            others = np.flatnonzero(np.isfinite(kept[row]))
            order[row, : len(others)] = others[quicksort_order(kept[row, others].tolist())]
    return np.take_along_axis(held, order, axis=1)


@register
class ReliefFAttributeEval(AttributeEvaluator):
    """Scores an attribute by how well it separates nearest neighbours of different classes."""

    weka_name = WEKA_PACKAGE + "ReliefFAttributeEval"

    by_distance: bool = option("-W", "Give nearer neighbours more weight.", default=False)
    samples: int = option("-M", "The number of rows to sample. -1 uses all of them.", default=-1)
    inner_seed: int = option("-D", "The random seed for sampling rows (-M).", default=1)
    neighbours: int = option(
        "-K", "The number of nearest neighbours from each class.", default=10, minimum=1
    )
    sigma: int = option(
        "-A",
        "With -W, the sigma of the neighbours' weights. Larger values make them fall more slowly.",
        default=2,
        minimum=1,
    )

    def idle_options(self) -> tuple[str, ...]:
        return () if self.by_distance else ("sigma",)

    def merits(self, data: Dataset) -> Floats:
        rows, cells = np.arange(len(data)), len(data) * len(data.attributes)
        if 0 < self.samples <= len(data):
            rows = abs(JavaRandom(self.inner_seed).integers(self.samples)) % len(data)
        if cells > MAX_DENSE_CELLS or len(rows) * cells > MAX_COMPARISONS:
            cause = f"ReliefF would compare {len(rows) * cells:,} values, which is too many"
            raise DataError(f"{cause}; draw fewer rows with -M, or leave columns out", data.source)
        space = _Space(data)
        blocks = np.array_split(rows, min(len(rows), 1 + len(rows) * len(data) // 4_000_000))
        sums = np.sum([self._sums(data, space, block) for block in blocks], axis=0)
        if data.target.is_nominal:
            return sums[0, :-1] / len(rows)
        (alone, with_class), of_class = sums[:, :-1], sums[0, -1]
        return ratio(with_class, of_class) - ratio(alone - with_class, len(rows) - of_class)

    def _sums(self, data: Dataset, space: _Space, rows: Integers) -> Floats:
        """Return each column's weighted differences of `rows` from their neighbours, summed.

        The second row of the result (2, columns) has them times the differences of the class.
        """
        distances, width = space.distances(rows), len(data.attributes)
        classes = data.y if data.target.is_nominal else np.zeros(len(data), dtype=np.intp)
        priors, sums = np.bincount(classes) / len(data), np.zeros((2, width))
        for label in np.flatnonzero(priors):
            members = np.flatnonzero(classes == label)
            others = members[_nearest(distances[:, members], self.neighbours, self.by_distance)]
            ranks = np.arange(others.shape[1]) / self.sigma * self.by_distance
            weights = np.exp(-(ranks**2)) * (others != rows[:, None])
            weights = ratio(weights, weights.sum(axis=1, keepdims=True))
            if data.target.is_nominal:
                misses = ratio(priors[label], 1 - priors[classes[rows]])
                weights *= np.where(classes[rows] == label, -1, misses)[:, None]
            of_class = space.differences(width - 1, rows[:, None], others)
            for index in range(width):
                terms = space.differences(index, rows[:, None], others) * weights
                sums[:, index] += terms.sum(), (terms * of_class).sum()
        return sums

    def describe(self, data: Dataset) -> str:
        influence = "Equal influence nearest neighbours"
        if self.by_distance:
            influence = "Exponentially decreasing (with distance) influence for\n"
            influence += f"\tnearest neighbours. Sigma: {self.sigma}"
        return (
            "\tReliefF Ranking Filter\n"
            f"\tInstances sampled: {'all' if self.samples == -1 else self.samples}\n"
            f"\tNumber of nearest neighbours (k): {self.neighbours}\n\t{influence}\n"
        )
