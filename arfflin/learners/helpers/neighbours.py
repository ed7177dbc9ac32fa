"""Finding the nearest training rows by Weka's distance, in bounded memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arfflin import Floats, Integers, Mask

PAIRS_AT_ONCE = 2_000_000
SAMPLED_ROWS = 4000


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
class Search:
    """A brute-force search for nearest neighbours.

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

    def neighbours(
        self, queries: Floats, k: int, leave_out: bool = False
    ) -> Iterator[tuple[slice, Neighbours]]:
        """Yield slices of `queries` (rows, predictors), each with its `k` nearest neighbours.

        With `leave_out`, the queries are the training rows, and none is its own neighbour.
        """
        step = max(1, PAIRS_AT_ONCE // len(self.training))
        for start in range(0, len(queries), step):
            part = queries[start : start + step]
            approximate = self._approximate_distances(part)
            if leave_out:
                approximate[np.arange(len(part)), start + np.arange(len(part))] = np.inf
            yield (
                slice(start, start + step),
                self._exact(part, approximate, min(k, len(self.training) - leave_out)),
            )

    def _expanded(self, rows: Floats, as_query: bool) -> Floats:
        """Return features whose dot product, query with training row, is the squared distance.

        Only the numeric predictors enter it.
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
                    -2 * known,
                    squared_norms,
                    ones,
                    (from_missing - known**2)[:, has_missing] - missing[:, has_missing],
                    missing,
                ]
            )
        return np.hstack(
            [known, ones, squared_norms, missing[:, has_missing], from_missing - known**2]
        )

    def _approximate_distances(self, queries: Floats) -> Floats:
        """Return approximate squared distances, of shape (queries, training rows).

        One matrix product gives them, which is fast but not exact enough to settle ties.
        """
        expanded = self._expanded(queries, as_query=True)
        used = expanded.shape[1] - (0 if np.isnan(queries).any() else int((~self.is_nominal).sum()))
        squared_distances = expanded[:, :used] @ self._features[:used]
        for index in np.flatnonzero(self.is_nominal):
            squared_distances += queries[:, index, None] != self.training[:, index]
        return squared_distances

    def _exact(self, queries: Floats, approximate: Floats, k: int) -> Neighbours:
        """Return the `k` nearest neighbours by exact distances.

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
        query_indices, rows = np.divmod(
            np.flatnonzero(approximate <= (bounds + tolerance)[:, None]), approximate.shape[1]
        )
        squared_distances = np.zeros(len(rows))
        for index, is_nominal in enumerate(self.is_nominal):
            a, b = queries[query_indices, index], self.training[rows, index]
            squared_distances += a != b if is_nominal else _difference(a, b) ** 2
        order = np.lexsort((squared_distances, query_indices))
        return Neighbours(
            query_indices[order], rows[order], squared_distances[order], len(queries)
        ).nearest(k)


def _difference(a: Floats, b: Floats) -> Floats:
    """Return `a` - `b`, where a missing number is as far away as the range allows."""
    known = np.fmax(a, b)
    return np.where(np.isnan(a - b), np.nan_to_num(np.maximum(known, 1 - known), nan=1), a - b)
