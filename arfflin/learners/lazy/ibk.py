"""Weka's IBk, after Aha, Kibler and Albert (1991)."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from arfflin import Dataset, Learner, Model, UsageError, option, record_departure, register
from arfflin.learners.lazy.neighbours import Neighbours, NeighbourSearch
from arfflin.numerics.scaling import binary_unit, bincount_from, stable_argmin

_DEFAULT_SEARCH = (
    'weka.core.neighboursearch.LinearNNSearch -A "weka.core.EuclideanDistance -R first-last"'
)
_EXACT_SEARCH = re.compile(
    r"[\w.]*(?:LinearNNSearch|KDTree|BallTree|CoverTree)\b(?!.* -[SP]\s*(?:-|$))"
)
_OTHER_DISTANCE = re.compile(r'(?<!Euclidean)Distance\b|EuclideanDistance (?!-R first-last")')
FIXED_RANGES = "IBk keeps its training ranges, which Weka widens for each test row outside them"


class NeighbourModel(Model):
    """The training rows, and how their nearest ones vote.

    Attributes:
        k: The number of neighbours.
        weighting: Weka's name for the weighting by distance, or "" for equal votes.
        window: The most training rows that were kept, or 0 for all.
        is_nominal: Whether each predictor is nominal, of shape (predictors,).
        lowest: Each predictor's minimum, of shape (predictors,).
        widths: Each predictor's range, of shape (predictors,). It is infinite for a constant one,
            which then scales to 0.
        rows: The unscaled training rows, of shape (rows, predictors).
        targets, weights: Their classes and weights, of shape (rows,).
        class_count: The number of class labels, or 0 for a numeric class.
        as_weka: Whether test rows widen the ranges, as in Weka.
        ignored: The columns that play no part in the distance, such as dates in Weka.
    """

    k: int
    weighting: str
    window: int
    is_nominal: np.ndarray
    lowest: np.ndarray
    widths: np.ndarray
    rows: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    class_count: int
    as_weka: bool = False
    ignored: tuple[int, ...] = ()

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """Return `values`, of shape (rows, predictors), scaled to the training ranges."""
        scaled = np.ascontiguousarray((values - self.lowest) / self.widths)
        scaled[:, self.ignored] = 0
        return scaled

    def predict(self, data: Dataset) -> np.ndarray:
        """Return means of shape (rows,), or probabilities of shape (rows, classes)."""
        runs = list(self._widened(data.X))
        if self.as_weka:
            return np.concatenate([model._predict_rows(data.X[rows]) for rows, model in runs])
        if runs[-1][1] is not self:
            record_departure(FIXED_RANGES)
        return self._predict_rows(data.X)

    def _predict_rows(self, queries: np.ndarray) -> np.ndarray:
        search = NeighbourSearch(self.scaled(self.rows), self.is_nominal)
        predicted = np.empty((len(queries), self.class_count) if self.class_count else len(queries))
        for rows, neighbours in search.neighbours(self.scaled(queries), self.k):
            predicted[rows] = self.vote(neighbours)
        return predicted

    def _widened(self, queries: np.ndarray) -> Iterator[tuple[slice, "NeighbourModel"]]:
        """Yield slices of `queries`, each with a model whose ranges cover all rows so far."""
        lows, highs = (
            end.accumulate(np.vstack([end.reduce(self.rows), queries]))
            for end in (np.fmin, np.fmax)
        )
        moved = (lows[1:] != lows[:-1]) | (highs[1:] != highs[:-1])
        widens = (moved & ~np.isnan(lows[1:]) & ~self.is_nominal).any(axis=1)
        starts = sorted({0, *np.flatnonzero(widens).tolist()})
        for start, stop in zip(starts, [*starts[1:], len(queries)], strict=True):
            ranges = _ranges(lows[start + 1], highs[start + 1], self.is_nominal)
            yield slice(start, stop), self.changed(**ranges) if widens[start] else self

    def vote(self, neighbours: Neighbours) -> np.ndarray:
        """Return the neighbours' mean (queries,), or their probabilities (queries, classes)."""
        distances = np.sqrt(neighbours.squared_distances / max(self.rows.shape[1], 1))
        kernel = {
            "": 1.0,
            "inverse-distance-weighted": 1 / (distances + 0.001),
            # A row far outside the training ranges would otherwise get negative votes.
            "similarity-weighted": np.maximum(1 - distances, 1e-12),
        }
        votes, targets = (
            self.weights[neighbours.rows] * kernel[self.weighting],
            self.targets[neighbours.rows],
        )
        if not self.class_count:
            return np.bincount(neighbours.queries, votes * targets) / np.bincount(
                neighbours.queries, votes
            )
        start, cells = 1 / len(self.rows), neighbours.queries * self.class_count + targets
        class_votes = bincount_from(start, cells, votes, neighbours.count * self.class_count)
        totals = bincount_from(
            self.class_count / len(self.rows), neighbours.queries, votes, neighbours.count
        )
        return np.asarray(class_votes.reshape(neighbours.count, -1) / totals[:, None])

    def details(self) -> dict[str, int]:
        """Return k and the number of training rows for JSON."""
        return {"k": self.k, "rows": len(self.rows)}

    def __str__(self) -> str:
        kind = f"{self.k} {self.weighting}".strip()
        lines = [
            "IB1 instance-based classifier",
            f"using {kind} nearest neighbour(s) for classification",
        ]
        if self.window:
            lines.append(f"using a maximum of {self.window} (windowed) training instances")
        return "\n".join(lines) + "\n"


def _ranges(low: np.ndarray, high: np.ndarray, is_nominal: np.ndarray) -> dict[str, Any]:
    """Return the fields that scale each number to its range, and leave labels as they are."""
    lowest = np.nan_to_num(low)
    widths = np.nan_to_num(high) - lowest
    return {
        "lowest": np.where(is_nominal, 0, lowest),
        "widths": np.where(is_nominal, 1, np.where(widths > 0, widths, np.inf)),
    }


@register
class IBk(Learner):
    """Predicts from the k nearest neighbours, with attributes scaled to their training range."""

    weka_name = "weka.classifiers.lazy.IBk"
    clips_wild_values = True
    targets = {"numeric", "nominal"}
    handles = {"nominal", "missing", "weights"}

    k: int = option(
        "-K",
        "The number of neighbours that vote. Rows tied with the farthest of them also vote.",
        default=1,
        minimum=1,
    )
    window: int = option(
        "-W",
        "Keep only this many of the last training rows. 0 keeps all of them.",
        default=0,
        minimum=0,
    )
    choose_k: bool = option(
        "-X",
        "Choose the number of neighbours, from 1 to -K, by leave-one-out cross-validation.",
        default=False,
    )
    squared_error: bool = option(
        "-E", "Make -X minimise the squared error instead of the absolute error.", default=False
    )
    inverse: bool = option("-I", "Weight each neighbour by 1/distance.", default=False)
    similarity: bool = option("-F", "Weight each neighbour by 1 - distance.", default=False)
    search: str = option(
        "-A",
        "Weka's neighbour search method. Only Euclidean distance is supported.",
        default=_DEFAULT_SEARCH,
    )

    def validate(self) -> None:
        """Refuse two weightings at once, and any distance but the Euclidean."""
        if self.inverse and self.similarity:
            raise UsageError("-I and -F are two ways to weigh votes; choose one")
        if not _EXACT_SEARCH.match(self.search) or _OTHER_DISTANCE.search(self.search):
            raise UsageError(
                f"IBk has only Euclidean distance on all attributes, not -A {self.search!r}"
            )

    def fit(self, data: Dataset) -> NeighbourModel:
        """Return a model that stores the rows of `data`, with k chosen if -X is given."""
        data = data.take(data.weights > 0).take(slice(-self.window or None, None))
        is_nominal = np.array([attribute.is_nominal for attribute in data.predictors], dtype=bool)
        dates = [index for index, a in enumerate(data.predictors) if a.date_format]
        model = NeighbourModel(
            k=self.k,
            weighting="inverse-distance-weighted"
            if self.inverse
            else "similarity-weighted"
            if self.similarity
            else "",
            window=self.window,
            is_nominal=is_nominal,
            **_ranges(np.fmin.reduce(data.X), np.fmax.reduce(data.X), is_nominal),
            rows=data.X,
            targets=data.y,
            weights=data.weights,
            class_count=len(data.target.labels),
            as_weka=self.as_weka,
            ignored=tuple(dates) if self.as_weka else (),
        )
        return model.changed(k=self._best_k(model)) if self.choose_k and len(data) > 1 else model

    def _best_k(self, model: NeighbourModel) -> int:
        scaled, errors = model.scaled(model.rows), np.zeros(min(self.k, len(model.rows) - 1))
        unit = binary_unit(model.targets)
        for rows, neighbours in NeighbourSearch(scaled, model.is_nominal).neighbours(
            scaled, self.k, leave_out=True
        ):
            for k in range(len(errors)):
                predicted, actual = model.vote(neighbours.nearest(k + 1)), model.targets[rows]
                losses = (
                    predicted.argmax(axis=1) != actual
                    if model.class_count
                    else np.abs(predicted - actual) / unit
                )
                errors[k] += np.sum(losses ** (1 + self.squared_error))
        return stable_argmin(errors) + 1
