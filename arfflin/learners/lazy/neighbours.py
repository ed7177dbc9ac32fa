"""Finding the nearest training rows by Weka's distance, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from arfflin import Floats, Integers, Mask

PAIRS_AT_ONCE = 2_000_000
SAMPLED_ROWS = 4000
MAX_ONE_HOT_LABELS = 40
"""Up to here, a column for each label in the matrix product is faster than comparing labels."""
TREE_ROWS = 8000
TREE_ROWS_A_CORNER = 25
"""A k-d tree (Bentley, 1975) pays with `TREE_ROWS` rows, and this many for each corner of their
bounding box."""
TREE_QUERIES = 100
"""Fewer queries do not repay the building of a tree."""


@dataclass(frozen=True)
class Neighbours:
    """Pairs of a query row and a training row, sorted by query and then by distance.

    Attributes:
        queries: The index of each pair's query row, of shape (pairs,).
        rows: The index of each pair's training row, of shape (pairs,).
        squared_distances: The squared distance between the two, of shape (pairs,).
        count: The number of queries.
    """

    queries: Integers
    rows: Integers
    squared_distances: Floats
    count: int

    def nearest(self, k: int) -> "Neighbours":
        """Return the first `k` pairs of each query, and all that are tied with the k-th."""
        starts = np.searchsorted(self.queries, np.arange(self.count + 1))
        kept = (
            self.squared_distances
            <= self.squared_distances[np.minimum(starts[:-1] + k, starts[1:]) - 1][self.queries]
        )
        return Neighbours(
            self.queries[kept], self.rows[kept], self.squared_distances[kept], self.count
        )


@dataclass(frozen=True)
class NeighbourSearch:
    """A search for nearest neighbours, by a k-d tree where that pays and else by brute force.

    Either only finds candidates. Their distances are then summed as in Weka, which settles ties.

    Attributes:
        training: The training rows, of shape (rows, predictors). Numbers are scaled to the training
            range already, and labels are given by their indices.
        is_nominal: Whether each predictor is nominal, of shape (predictors,).
    """

    training: Floats
    is_nominal: Mask

    @cached_property
    def _features(self) -> Floats:
        return np.ascontiguousarray(self._expanded(self.training, as_query=False).T)

    @cached_property
    def _has_missing(self) -> Mask:
        return np.asarray(np.isnan(self.training[:, ~self.is_nominal]).any(axis=0))

    @cached_property
    def _labels(self) -> dict[int, Floats]:
        """The labels that each nominal predictor has in training, by its index."""
        return {i: np.unique(self.training[:, i]) for i in np.flatnonzero(self.is_nominal).tolist()}

    @cached_property
    def _few_labels(self) -> dict[int, Floats]:
        return {i: found for i, found in self._labels.items() if len(found) <= MAX_ONE_HOT_LABELS}

    def _one_hot(self, rows: Floats) -> list[Mask]:
        """Return the indicators (rows, labels) of each predictor that has few labels."""
        return [rows[:, [index]] == labels for index, labels in self._few_labels.items()]

    def _suits_tree(self, k: int) -> bool:
        rows, counts = len(self.training), list(map(len, self._labels.values()))
        dimensions = (~self.is_nominal).sum() + np.log2(counts).sum()
        return (
            rows >= max(TREE_ROWS, TREE_ROWS_A_CORNER * 2 ** min(dimensions, 60), 50 * k)
            and dimensions > 0
            and len(counts) == len(self._few_labels)
            and not np.isnan(self.training).any()
        )

    def _points(self, rows: Floats) -> Floats:
        """Return coordinates in which different labels are 1 apart, of shape (rows, dimensions)."""
        return np.hstack([rows[:, ~self.is_nominal], *(0.5**0.5 * c for c in self._one_hot(rows))])

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        points = self._points(self.training)
        return KDTree(points, leafsize=32, balanced_tree=False, compact_nodes=False)

    def neighbours(
        self, queries: Floats, k: int, leave_out: bool = False
    ) -> Iterator[tuple[Integers, Neighbours]]:
        """Yield indices into `queries` (rows, predictors), with those rows' `k` nearest neighbours.

        Each query comes once, in no set order. With `leave_out`, the queries are the training
        rows, and none is its own neighbour.
        """
        k, is_open = min(k, len(self.training) - leave_out), np.ones(len(queries), dtype=bool)
        if len(queries) >= TREE_QUERIES and self._suits_tree(k):
            for indices, (places, rows) in self._tree_candidates(queries, k + leave_out):
                is_open[indices] = False
                is_other = (indices[places] != rows) | (not leave_out)
                yield indices, self._exact(queries[indices], places[is_other], rows[is_other], k)
        for indices in _batches(np.flatnonzero(is_open), len(self.training)):
            part = queries[indices]
            approximate = self._approximate_distances(part)
            if leave_out:
                approximate[np.arange(len(part)), indices] = np.inf
            yield indices, self._exact(part, *self._candidates(part, approximate, k), k=k)

    def _tree_candidates(
        self, queries: Floats, k: int
    ) -> Iterator[tuple[Integers, tuple[Integers, Integers]]]:
        """Yield indices of queries, with pairs of a place among those and a training row.

        The tree is asked for more and more rows until the last is not tied with the k-th. It skips
        queries with a missing value, a new label, a huge value or a great many ties.
        """
        is_known = (np.abs(queries) < 1e100).all(axis=1)
        for index, labels in self._labels.items():
            is_known &= np.isin(queries[:, index], labels)
        remaining, points = np.flatnonzero(is_known), self._points(queries)
        # A query that is a training row is settled at once, without a search for the second best.
        attempts = [(2, 1e-9)] if k == 1 else []
        attempts += [(k + 4**n, np.inf) for n in range(9) if 4**n < len(self.training) / 30]
        for count, reach in attempts:
            unsettled = [remaining[:0]]
            for indices in _batches(remaining, count):
                distances, rows = self._tree.query(
                    points[indices], count, distance_upper_bound=reach
                )
                bounds = distances[:, [k - 1]] * (1 + 1e-11) + 1e-100
                is_settled = bounds[:, 0] < np.minimum(distances[:, -1], reach)
                unsettled.append(indices[~is_settled])
                if is_settled.any():
                    is_near = (distances <= bounds)[is_settled]
                    rows = np.sort(np.where(is_near, rows[is_settled], len(self.training)), axis=1)
                    yield indices[is_settled], (np.nonzero(is_near)[0], rows[is_near])
            remaining = np.concatenate(unsettled)

    def _expanded(self, rows: Floats, as_query: bool) -> Floats:
        """Return features whose dot product, query with training row, is the squared distance.

        Predictors with many labels do not enter it.
        """
        numbers = rows[:, ~self.is_nominal]
        missing = np.isnan(numbers)
        known, from_missing = (
            np.nan_to_num(numbers),
            np.where(missing, 1, np.maximum(numbers, 1 - numbers) ** 2),
        )
        ones, has_missing = np.ones((len(rows), 1)), self._has_missing
        squared_norms = np.square(known).sum(axis=1, keepdims=True)
        if as_query:
            return np.hstack(
                [
                    *(-1.0 * columns for columns in self._one_hot(rows)),
                    -2 * known,
                    squared_norms + len(self._few_labels),
                    ones,
                    (from_missing - known**2)[:, has_missing] - missing[:, has_missing],
                    missing,
                ]
            )
        return np.hstack(
            [
                *self._one_hot(rows),
                known,
                ones,
                squared_norms,
                missing[:, has_missing],
                from_missing - known**2,
            ]
        )

    def _approximate_distances(self, queries: Floats) -> Floats:
        """Return approximate squared distances, of shape (queries, training rows).

        One matrix product gives them, which is fast but not exact enough to settle ties.
        """
        expanded = self._expanded(queries, as_query=True)
        used = expanded.shape[1] - (0 if np.isnan(queries).any() else int((~self.is_nominal).sum()))
        squared_distances = expanded[:, :used] @ self._features[:used]
        for index in self._labels.keys() - self._few_labels.keys():
            squared_distances += queries[:, index, None] != self.training[:, index]
        return squared_distances

    def _candidates(
        self, queries: Floats, approximate: Floats, k: int
    ) -> tuple[Integers, Integers]:
        """Return the query and the training row of the pairs that may be among the `k` nearest.

        The k-th approximate distance in a sample bounds the true one, and leaves few pairs to
        check.
        """
        sample = (
            approximate
            if k == 1
            else approximate[:, :: max(1, approximate.shape[1] // max(SAMPLED_ROWS, 2 * k + 2))]
        )
        bounds = (
            approximate.min(axis=1) if k == 1 else np.partition(sample, k - 1, axis=1)[:, k - 1]
        )
        tolerance = 1e-11 * (
            queries.shape[1] + np.nansum(np.square(queries[:, ~self.is_nominal]), axis=1)
        )
        pairs = np.flatnonzero(approximate <= (bounds + tolerance)[:, None])
        return np.divmod(pairs, approximate.shape[1])

    def _exact(
        self, queries: Floats, query_indices: Integers, rows: Integers, k: int
    ) -> Neighbours:
        """Return the `k` nearest neighbours among the pairs (pairs,), by exact distances."""
        squared_distances = np.zeros(len(rows))
        for part in _batches(np.arange(len(rows)), 20 * queries.shape[1] + 1):
            a, b = queries[query_indices[part]], self.training[rows[part]]
            terms = np.where(self.is_nominal, a != b, _difference(a, b) ** 2)
            if terms.size:  # Unlike a sum, this adds from left to right.
                squared_distances[part] = terms.cumsum(axis=1)[:, -1]
        order = np.lexsort((squared_distances, query_indices))
        return Neighbours(
            query_indices[order], rows[order], squared_distances[order], len(queries)
        ).nearest(k)


def _batches(indices: Integers, pairs_each: int) -> Iterator[Integers]:
    step = max(1, PAIRS_AT_ONCE // pairs_each)
    return (indices[start : start + step] for start in range(0, len(indices), step))


def _difference(a: Floats, b: Floats) -> Floats:
    """Return `a` - `b`, where a missing number is as far away as the range allows."""
    if not np.isnan(differences := a - b).any():
        return differences
    known = np.fmax(a, b)
    return np.where(np.isnan(a - b), np.nan_to_num(np.maximum(known, 1 - known), nan=1), a - b)
