"""The attributes' distributions in each class, as NaiveBayes uses, prints and stores them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from arfflin import Attribute, Dataset, Floats, Integers, Record, format_number, full_precision
from arfflin.learners.bayes.class_statistics import label_counts, normal_distributions
from arfflin.learners.bayes.normal_mass import interval_masses, rounding_masses

FLOOR = 1e-75
"""No likelihood counts as less than this."""


class Likelihood(Record):
    """The distribution of one `attribute` within each class."""

    attribute: Attribute

    def probabilities(self, column: np.ndarray) -> np.ndarray:
        """Return the likelihoods, of shape (classes, rows), of non-missing values (rows,)."""
        raise NotImplementedError

    def table(self) -> dict[str, list[str]]:
        """Return the rows of the model's text by name, each with a cell for each class."""
        raise NotImplementedError

    def name_width(self, table: dict[str, list[str]]) -> int:
        """Return the width that the indented names of the rows of `table` need."""
        return 2 + max(map(len, table))

    def cell_width(self, table: dict[str, list[str]]) -> int:
        """Return the width that the cells of `table` need."""
        return max(len(cell) for row in table.values() for cell in row)


class Categorical(Likelihood, stored_as="Counts"):
    """The Laplace-smoothed distribution of a nominal attribute.

    Attributes:
        counts: One more than the weight of each label in each class, of shape (labels, classes).
        totals: The sums of the counts, of shape (classes,).
    """

    counts: np.ndarray
    totals: np.ndarray

    def probabilities(self, column: np.ndarray) -> np.ndarray:
        """Return each label's smoothed frequency in each class, of shape (classes, rows)."""
        return np.asarray(self.counts.T.take(column.astype(np.intp), axis=1) / self.totals[:, None])

    def table(self) -> dict[str, list[str]]:
        """Return the counts of each label, and their totals, as cells."""
        rows = zip(
            [*self.attribute.labels, "[total]"],
            [*self.counts, self.totals],
            strict=True,
        )
        return {name: [full_precision(count) for count in row] for name, row in rows}


class Gaussian(Likelihood, stored_as="Bell"):
    """The normal distribution of a numeric attribute.

    Attributes:
        precision: The step that values are rounded to.
        means, deviations: The mean and standard deviation in each class, of shape (classes,).
        weights: The weight of each class's non-missing values, of shape (classes,).
    """

    precision: float
    means: np.ndarray
    deviations: np.ndarray
    weights: np.ndarray

    def probabilities(self, column: np.ndarray) -> np.ndarray:
        """Return the normal mass of each value's rounding interval, of shape (classes, rows)."""
        return rounding_masses(
            column, self.precision, self.means[:, None], self.deviations[:, None]
        )

    def table(self) -> dict[str, list[str]]:
        """Return the means, deviations, weights and precision as cells."""
        rows = {"mean": self.means, "std. dev.": self.deviations, "weight sum": self.weights}
        cells = {name: list(map(_cell, row.tolist())) for name, row in rows.items()}
        return cells | {"precision": [_cell(self.precision)] * len(self.means)}

    def cell_width(self, table: dict[str, list[str]]) -> int:
        """Return Weka's width, which has room for four decimals but none for a sign."""
        sizes = (max(abs(mean), self.precision) for mean in self.means.tolist())
        digits = max(1 if size < 1 else math.log10(size) for size in sizes)
        return max(int(digits) + 6, *map(len, table["weight sum"]))


def _cell(value: float) -> str:
    return _remembered_cell(value) if value else format_number(value, 4)  # -0.0 equals 0.0.


@lru_cache(maxsize=4096)
def _remembered_cell(value: float) -> str:
    """Wide data repeats the same few numbers in thousands of tables."""
    return format_number(value, 4)


@dataclass(frozen=True, eq=False)
class Likelihoods:
    """The `Likelihood` of each predictor in turn, held in whole arrays for the sake of wide data.

    Attributes:
        attributes: The predictors.
        precisions: The step that each numeric predictor is rounded to, of shape (numeric,).
        moments: Their means, deviations and weights, of shape (3, numeric, classes).
        counts: One more than the weight of each nominal predictor's labels in turn, of shape
            (all labels, classes).
        totals: Each nominal predictor's sum of those, of shape (nominal, classes).
    """

    attributes: tuple[Attribute, ...]
    precisions: np.ndarray
    moments: np.ndarray
    counts: np.ndarray
    totals: np.ndarray

    @classmethod
    def learn(cls, data: Dataset) -> "Likelihoods":
        """Return the distributions of the predictors of `data`."""
        attributes, places = data.predictors, np.array(data.predictor_places, dtype=np.intp)
        is_nominal = np.array([attribute.is_nominal for attribute in attributes], dtype=bool)
        numeric = normal_distributions(data, places[~is_nominal])
        return cls(attributes, *numeric, *label_counts(data, places[is_nominal]))

    @classmethod
    def of(cls, parts: Sequence[Likelihood], class_count: int) -> "Likelihoods":
        """Return the distributions that are given one by one."""
        numeric = [part for part in parts if isinstance(part, Gaussian)]
        nominal = [part for part in parts if isinstance(part, Categorical)]
        moments = np.array([(part.means, part.deviations, part.weights) for part in numeric])
        return cls(
            tuple(part.attribute for part in parts),
            np.array([part.precision for part in numeric]),
            moments.reshape(len(numeric), 3, class_count).transpose(1, 0, 2),
            np.vstack([np.zeros((0, class_count)), *(part.counts for part in nominal)]),
            np.array([part.totals for part in nominal]).reshape(len(nominal), class_count),
        )

    def __len__(self) -> int:
        return len(self.attributes)

    def __iter__(self) -> Iterator[Likelihood]:
        numbers = zip(self.precisions.tolist(), *self.moments, strict=True)
        totals, end = iter(self.totals), 0
        for attribute in self.attributes:
            if attribute.is_nominal:
                counts = self.counts[end : (end := end + len(attribute.labels))]
                yield Categorical(attribute=attribute, counts=counts, totals=next(totals))
            else:
                step, means, spread, weights = next(numbers)
                yield Gaussian(
                    attribute=attribute,
                    precision=step,
                    means=means,
                    deviations=spread,
                    weights=weights,
                )

    @cached_property
    def _layout(self) -> tuple[np.ndarray, ...]:
        """Each predictor's place among the numeric ones, or -1; and the same for the nominal ones.

        After those come the place of its first label in `counts`, and its weight.
        """
        is_nominal = np.array([attribute.is_nominal for attribute in self.attributes])
        sizes = np.array([len(attribute.labels) for attribute in self.attributes])
        numbers, owners = (
            np.where(kind, kind.cumsum() - 1, -1) for kind in (~is_nominal, is_nominal)
        )
        return (
            numbers,
            owners,
            sizes.cumsum() - sizes,
            np.array([a.weight for a in self.attributes]),
        )

    def factors(self, columns: Integers, values: Floats) -> Iterator[Floats]:
        """Yield for each class the likelihoods of `values` in `columns`, of shape (cells,)."""
        numbers, owners, firsts, powers = (array[columns] for array in self._layout)
        known = ~np.isnan(values)
        numeric, nominal = known & (numbers >= 0), known & (owners >= 0)
        numbers, owners = numbers[numeric], owners[nominal]
        places = firsts[nominal] + values[nominal].astype(np.intp)
        steps = self.precisions[numbers]
        rounded, masses = np.rint(values[numeric] / steps) * steps, np.ones(len(values))
        for label, (means, deviations, _) in enumerate(self.moments.transpose(2, 0, 1)):
            offsets = rounded - means[numbers]
            masses[numeric] = interval_masses(offsets, steps / 2, deviations[numbers])
            masses[nominal] = self.counts[places, label] / self.totals[owners, label]
            yield np.maximum(masses**powers if (powers != 1).any() else masses, FLOOR)
