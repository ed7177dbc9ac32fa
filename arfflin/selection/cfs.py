"""Correlation-based feature selection, after Hall (1999)."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.options import option
from arfflin.core.register import register
from arfflin.data.dataset import Dataset
from arfflin.selection.base import WEKA_PACKAGE, Scorer, SubsetEvaluator
from arfflin.selection.correlation import Correlations
from arfflin.selection.tables import (
    SMALL,
    Codes,
    class_tables,
    ratio,
    spread_missing,
    symmetrical_uncertainties,
)


class _CfsScorer(Scorer):
    """A subset's merit is the correlation of its predictors' sum with the class.

    Only the predictors that enter a subset get their correlations with the others worked out.
    As in Weka, correlations are rounded to single precision, and an unrelated pair counts as 1.
    """

    def __init__(
        self, relevance: Floats, scales: Floats, row: Callable[[int], Floats], completes: bool
    ) -> None:
        """`relevance` has the correlations with the class, and `row` those with a predictor."""
        self._relevance, self._scales = relevance.astype(np.float32).astype(float), scales
        self._compute_row, self._completes = row, completes
        self._row = cache(self._rounded_row)
        self._last: tuple[set[int], Floats] = (set(), np.zeros(len(scales)))

    def _rounded_row(self, number: int) -> Floats:
        row = self._compute_row(number).astype(np.float32)
        row[row == 0] = row[number] = 1
        return row

    def _overlaps(self, subset: Sequence[int]) -> Floats:
        """Return each predictor's scaled correlations with those in `subset`, summed."""
        last, sums = self._last
        members = set(subset)
        # Sums of single-precision numbers are exact, but scaled ones lose digits when subtracted.
        if last - members and (self._scales != 1).any():
            last, sums = set(), np.zeros(len(sums))
        for number in sorted(members ^ last):
            scale = self._scales[number] * (1 if number in members else -1)
            sums = sums + scale * self._row(number).astype(float)
        self._last = members, sums
        return sums

    def _sums(self, subset: Sequence[int]) -> tuple[float, float]:
        """Return the covariance of the subset's sum with the class, and its variance."""
        members = list(subset)
        scales = self._scales[members]
        return float(scales @ self._relevance[members]), float(
            scales @ self._overlaps(subset)[members]
        )

    def merit(self, subset: Sequence[int]) -> float:
        covariance, variance = self._sums(subset)
        return float(ratio(abs(covariance), np.sqrt(abs(variance))))

    def neighbours(self, subset: Sequence[int], changes: Integers) -> Floats:
        covariance, variance = self._sums(subset)
        steps = self._scales[changes] * np.where(np.isin(changes, subset), -1, 1)
        variances = variance + 2 * steps * self._overlaps(subset)[changes] + steps**2
        merits = ratio(abs(covariance + steps * self._relevance[changes]), np.sqrt(abs(variances)))
        if (is_cancelled := variances < 1e-3 * variance).any():
            merits[is_cancelled] = super().neighbours(subset, changes[is_cancelled])
        return merits

    def complete(self, subset: Sequence[int]) -> list[int]:
        """Add each predictor that is closer to the class than to any of those already kept."""
        if not self._completes:
            return list(subset)
        kept, closest = set(subset), np.full(len(self._scales), -1.0)
        for number in subset:
            closest = np.maximum(closest, self._row(number))
        for number in np.argsort(-self._relevance, kind="stable").tolist():
            if number not in kept and closest[number] <= self._relevance[number]:
                kept.add(number)
                closest = np.maximum(closest, self._rounded_row(number))
        return sorted(kept)


@register
class CfsSubsetEval(SubsetEvaluator):
    """Prefers subsets whose attributes correlate with the class but not with each other."""

    weka_name = WEKA_PACKAGE + "CfsSubsetEval"
    ignored_flags = {"-D": 0}

    missing_separate: bool = option(
        "-M", "Treat a missing nominal value as a separate label.", default=False
    )
    locally_predictive: bool = option(
        "-L", "Do not add locally predictive attributes after the search.", default=True
    )
    precompute: bool = option(
        "-Z",
        "Weka's flag for precomputing correlations is accepted, and has no effect.",
        default=False,
    )
    pool_size: int = option(
        "-P", "Weka's thread pool size is accepted, and has no effect.", default=1
    )
    threads: int = option(
        "-E", "Weka's number of threads is accepted, and has no effect.", default=1
    )

    def scorer(self, data: Dataset) -> Scorer:
        if data.target.is_number:
            table = Correlations(data, self.missing_separate)
            relevance, scales = table.sizes(data.class_index)[:-1], table.scales[:-1]
            scales = ratio(scales, scales.max())  # Only their ratios count, and squares must fit.
            return _CfsScorer(
                relevance, scales, lambda number: table.sizes(number)[:-1], self.locally_predictive
            )
        codes = Codes.of(data, self.as_weka)

        def row(number: int) -> Floats:
            tables = codes.tables(codes.column(number), codes.sizes[number], data.weights)
            return self._uncertainties(codes, tables)

        relevance = self._uncertainties(codes, class_tables(codes, data))
        return _CfsScorer(relevance, np.ones(len(relevance)), row, self.locally_predictive)

    def _uncertainties(self, codes: Codes, tables: Floats) -> Floats:
        tables = tables if self.missing_separate else spread_missing(codes, tables)
        uncertainties = symmetrical_uncertainties(codes, tables)
        return np.where(uncertainties < SMALL, 0, uncertainties)

    def describe(self, data: Dataset) -> str:
        missing = "\tTreating missing values as a separate value\n" if self.missing_separate else ""
        local = "\tIncluding locally predictive attributes\n" if self.locally_predictive else ""
        return f"\tCFS Subset Evaluator\n{missing}{local}"
