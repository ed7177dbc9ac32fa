"""Weka's NaiveBayes."""

from typing import Any

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Learner,
    Model,
    Record,
    format_number,
    full_precision,
    register,
)
from arfflin.linear.numerics import bincount_from

FLOOR = 1e-75
DEFAULT_PRECISION = 0.01


class Likelihood(Record):
    """The distribution of one `attribute` within each class."""

    attribute: Attribute

    def probabilities(self, column: np.ndarray) -> np.ndarray:
        """Return the likelihoods, of shape (rows, classes), of non-missing values (rows,)."""
        raise NotImplementedError

    def table(self) -> dict[str, list[str]]:
        """Return the rows of the model's text by name, each with a cell for each class."""
        raise NotImplementedError

    def cell_width(self) -> int:
        """Return the width that the cells of `table` need."""
        return max(len(cell) for row in self.table().values() for cell in row)


class Categorical(Likelihood, stored_as="Counts"):
    """The Laplace-smoothed distribution of a nominal attribute.

    Attributes:
        counts: One more than the weight of each label in each class, of shape (labels, classes).
        totals: The sums of the counts, of shape (classes,).
    """

    counts: np.ndarray
    totals: np.ndarray

    def probabilities(self, column: np.ndarray) -> np.ndarray:
        """Return each label's smoothed frequency in each class, of shape (rows, classes)."""
        return np.asarray((self.counts / self.totals)[column.astype(np.intp)])

    def table(self) -> dict[str, list[str]]:
        """Return the counts of each label, and their totals, as cells."""
        rows = zip(
            [*self.attribute.labels, "[total]"],
            [*self.counts, self.totals],
            strict=True,
        )
        return {
            name: [full_precision(float(f"{count:.12g}")) for count in row] for name, row in rows
        }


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
        """Return the normal mass of each value's rounding interval, of shape (rows, classes)."""
        from scipy.special import ndtr

        offsets, half = _rounded(column, self.precision)[:, None] - self.means, self.precision / 2
        return np.asarray(
            ndtr((offsets + half) / self.deviations) - ndtr((offsets - half) / self.deviations)
        )

    def table(self) -> dict[str, list[str]]:
        """Return the means, deviations, weights and precision as cells."""
        precisions = np.full(len(self.means), self.precision)
        rows = {
            "mean": self.means,
            "std. dev.": self.deviations,
            "weight sum": self.weights,
            "precision": precisions,
        }
        return {name: [format_number(value, 4) for value in row] for name, row in rows.items()}

    def cell_width(self) -> int:
        """Return Weka's width, which has room for four decimals but none for a sign."""
        sizes = np.abs(self.means)
        digits = np.where((sizes > 0) & (sizes <= 0.1), 1, np.log10(np.maximum(sizes, 1)))
        return max(int(digits.max()) + 6, *map(len, self.table()["weight sum"]))


def _rounded(values: np.ndarray, precision: float) -> np.ndarray:
    return np.asarray(np.rint(values / precision) * precision)


class BayesModel(Model):
    """A naive Bayes classifier.

    Attributes:
        labels: The class labels.
        priors: The Laplace-smoothed class probabilities, of shape (classes,).
        likelihoods: The distribution of each predictor.
    """

    labels: tuple[str, ...]
    priors: np.ndarray
    likelihoods: tuple[Likelihood, ...]

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the posterior probabilities for `data`, of shape (rows, classes)."""
        products = np.tile(self.priors, (len(data), 1))
        for likelihood, index in zip(self.likelihoods, data.predictor_places, strict=True):
            column = data.column(index)
            known = ~np.isnan(column)
            products[known] *= np.maximum(
                likelihood.probabilities(column[known]) ** likelihood.attribute.weight, FLOOR
            )
            products[products.max(axis=1) < FLOOR] /= FLOOR
        return np.asarray(products / products.sum(axis=1, keepdims=True))

    def details(self) -> dict[str, Any]:
        """Return the prior of each class for JSON."""
        return {"priors": dict(zip(self.labels, self.priors.tolist(), strict=True))}

    def __str__(self) -> str:
        tables = {likelihood.attribute.name: likelihood.table() for likelihood in self.likelihoods}
        priors = [f"({format_number(prior, 2)})" for prior in self.priors]
        widths = [likelihood.cell_width() for likelihood in self.likelihoods]
        width = 1 + max([*widths, *map(len, [*priors, *self.labels])])
        names = [
            *tables,
            *(f"  {name}" for table in tables.values() for name in table),
            "  weight sum",
        ]
        first = 2 + max(map(len, names))

        def line(name: str, row: Any, indent: int = 0) -> str:
            return name.ljust(first + indent) + "".join(cell.rjust(width) for cell in row)

        lines = [
            "Naive Bayes Classifier\n",
            line("", ["Class"]),
            line("Attribute", self.labels),
            line("", priors),
        ]
        lines.append("=" * (first + 1 + width * len(priors)))
        for attribute, table in tables.items():
            lines += [attribute, *(line(f"  {name}", row, 1) for name, row in table.items()), ""]
        return "\n".join(lines) + "\n"


@register
class NaiveBayes(Learner):
    """Treats the attributes as independent within each class, and numbers as normal."""

    weka_name = "weka.classifiers.bayes.NaiveBayes"
    targets = {"nominal"}
    handles = {"nominal", "missing", "weights", "attribute weights"}
    unsupported_flags = {
        "-K": "kernel densities",
        "-D": "supervised discretisation",
        "-O": "the old layout",
    }

    def fit(self, data: Dataset) -> BayesModel:
        """Return the priors and each predictor's distribution, estimated from `data`."""
        sizes = 1 + np.bincount(data.y, data.weights, len(data.target.labels))
        likelihoods = tuple(_likelihood(data, index) for index in data.predictor_places)
        return BayesModel(
            labels=data.target.labels, priors=sizes / sizes.sum(), likelihoods=likelihoods
        )


def _likelihood(data: Dataset, index: int) -> Likelihood:
    attribute, count, known = (
        data.attributes[index],
        len(data.target.labels),
        ~np.isnan(data.column(index)),
    )
    values, classes, weights = data.column(index)[known], data.y[known], data.weights[known]
    if attribute.is_nominal:
        size, cells = len(attribute.labels), values.astype(np.intp) * count + classes
        counts = bincount_from(1, cells, weights, size * count).reshape(size, count)
        return Categorical(
            attribute=attribute, counts=counts, totals=bincount_from(size, classes, weights, count)
        )
    steps = np.diff(np.unique(values))
    precision = float(steps.cumsum()[-1] / len(steps)) if len(steps) else DEFAULT_PRECISION
    values, totals = _rounded(values, precision), np.bincount(classes, weights, count) * 1.0

    def averages(terms: np.ndarray) -> np.ndarray:
        return np.asarray(
            np.bincount(classes, weights * terms, count) / np.where(totals > 0, totals, 1)
        )

    means = averages(values)
    deviations = np.sqrt(averages(np.square((values - means[classes]) / precision)))
    deviations = np.maximum(deviations * precision, precision / 6)
    return Gaussian(
        attribute=attribute, precision=precision, means=means, deviations=deviations, weights=totals
    )
