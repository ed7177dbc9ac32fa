"""The kernel estimate of a number's distribution in each class, after John and Langley (1995)."""

import numpy as np

from arfflin import Dataset, Floats, format_number
from arfflin.learners.bayes.likelihoods import Likelihood
from arfflin.learners.bayes.normal_mass import interval_masses

MOST_ERROR = 0.01
"""The sum over kernels stops when the others can add no more than this part of it."""
MOST_DIVISOR = 1e30
"""Dividing by a greater precision would bring every class down to the floor of a likelihood."""
FEW_PAIRS, MOST_AHEAD = 600, 24
"""So many pairs of a value and a kernel take about as long as one more round of calls."""


class Kernels(Likelihood):
    """A normal curve around each distinct value of a numeric attribute, in each class.

    Attributes:
        precision: The step that values are rounded to.
        centres, weights: For each class, the sorted values and their weights, each (kernels,).
        deviations: The curves' standard deviation in each class, of shape (classes,).
    """

    precision: float
    centres: tuple[np.ndarray, ...]
    weights: tuple[np.ndarray, ...]
    deviations: np.ndarray

    @classmethod
    def learn(cls, data: Dataset, index: int, precision: float) -> "Kernels":
        """Return the kernels of column `index`, whose width falls with the root of the weight."""
        column, centres, weights = data.column(index), [], []
        is_known = ~np.isnan(column) & (data.weights > 0)
        deviations = np.full(len(data.target.labels), precision / 6)
        for label in range(len(deviations)):
            rows = is_known & (data.y == label)
            steps, codes = np.unique(np.rint(column[rows] / precision), return_inverse=True)
            centres.append(steps * precision + 0.0)  # That turns -0 into 0.
            weights.append(np.bincount(codes, data.weights[rows]).astype(float))
            if len(steps):
                width = np.ptp(centres[-1]) / np.sqrt(weights[-1].sum())
                deviations[label] = max(width, precision / 6)
        return cls(
            attribute=data.attributes[index],
            precision=precision,
            centres=tuple(centres),
            weights=tuple(weights),
            deviations=deviations,
        )

    def probabilities(self, column: np.ndarray) -> np.ndarray:
        """Return the mass of the step around each value, of shape (classes, rows)."""
        values, codes = np.unique(
            np.rint(column / self.precision) * self.precision, return_inverse=True
        )
        return np.array([self._masses(values, c) for c in range(len(self.centres))])[:, codes]

    def _masses(self, values: Floats, label: int) -> Floats:
        """All values add up their kernels together: first upwards, and then downwards."""
        centres, weights = self.centres[label], self.weights[label]
        half, deviation, total = self.precision / 2, self.deviations[label], weights.sum()
        # Weka divides by the precision, except for a class without values. Only the ratio matters.
        if not len(centres):
            return interval_masses(values, half, deviation) * min(self.precision, 1)
        sums, taken = np.zeros((2, len(values)))
        nearest, last = centres.searchsorted(values), len(centres) - 1
        for step, first in ((1, nearest), (-1, nearest - 1)):
            rows = np.flatnonzero((first >= 0) & (first <= last))
            first = first[rows]
            while len(rows):
                # A few values look at several kernels at once, in arrays of (kernels, rows).
                ahead = min(1 + FEW_PAIRS // len(rows), MOST_AHEAD)
                places = first + step * np.arange(ahead)[:, None]
                offsets = centres.take(places, mode="clip") - values[rows]
                masses = interval_masses(offsets, half, deviation)
                added = weights.take(places, mode="clip")
                new_sums = _running(sums[rows], masses * added)
                new_taken = _running(taken[rows], added)
                goes_on = masses * (total - new_taken) >= new_sums * MOST_ERROR
                goes_on &= (masses > 0) & (places != (last if step > 0 else 0))
                counts = np.logical_and.accumulate(goes_on).sum(axis=0)
                ends = np.minimum(counts, ahead - 1), np.arange(len(rows))
                sums[rows], taken[rows] = new_sums[ends], new_taken[ends]
                rows, first = rows[counts == ahead], first[counts == ahead] + step * ahead
        return np.asarray(sums / (total * np.clip(self.precision, 1, MOST_DIVISOR)))

    def name_width(self, table: dict[str, list[str]]) -> int:
        """Return Weka's width for the rows' names, which here leaves out their indent."""
        return max(map(len, table))

    def table(self) -> dict[str, list[str]]:
        """Return the number of kernels, their width, the precision and each kernel as cells."""
        rows = {
            "[# kernels]": [str(len(centres)) for centres in self.centres],
            "[std. dev]": [format_number(deviation, 4) for deviation in self.deviations],
            "[precision]": [format_number(self.precision, 4)] * len(self.centres),
        }
        for number in range(max(map(len, self.centres))):
            rows[f"K{number + 1}: mean (weight)"] = [
                f"{format_number(centres[number], 4)} ({format_number(weights[number], 4)})"
                if number < len(centres)
                else ("--" if len(centres) else "0")
                for centres, weights in zip(self.centres, self.weights, strict=True)
            ]
        return rows


def _running(before: Floats, terms: Floats) -> Floats:
    """Return the sums after each of `terms` (terms, sums) is added in turn. It uses up `terms`."""
    terms[0] += before
    return terms.cumsum(axis=0) if len(terms) > 1 else terms
