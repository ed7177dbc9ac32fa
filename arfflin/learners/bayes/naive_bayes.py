"""Weka's NaiveBayes, after John and Langley (1995)."""

from typing import Any, Self

import numpy as np

from arfflin import (
    Dataset,
    Filter,
    Floats,
    Learner,
    Model,
    Transform,
    UsageError,
    format_number,
    option,
    register,
)
from arfflin.learners.bayes.kernels import Kernels
from arfflin.learners.bayes.likelihoods import FLOOR, Gaussian, Likelihood, Likelihoods

WIDE = 200
"""Sparse data with more predictors than this is scored through its stored cells."""
CACHED_CELLS = 60_000


class _Products:
    """Running products of shape (classes, rows), which no number of small factors brings to 0.

    Each keeps its binary logarithm apart, as an exponent. A sum of logarithms would do too, but it
    rounds otherwise than Weka's products, and so would settle ties differently.
    """

    def __init__(self, priors: Floats, rows: int) -> None:
        self.values = np.tile(priors[:, None], rows)
        self.exponents = np.zeros(self.values.shape, dtype=np.intc)

    def multiply(self, factors: Floats, rows: slice = slice(None)) -> None:
        """Multiply some `rows` by `factors` (classes, rows), of which none is below `FLOOR`."""
        values = self.values[:, rows]
        values *= factors
        if values.min(initial=1) < FLOOR**3:
            values[:], exponents = np.frexp(values)
            self.exponents[:, rows] += exponents

    def ratios(self) -> Floats:
        """Return numbers (classes, rows) in the ratios of each row's products."""
        if not self.exponents.any():
            return self.values
        values, exponents = np.frexp(self.values)
        exponents += self.exponents
        return np.ldexp(values, exponents - exponents.max(axis=0))


class _WekaProducts(_Products):
    """Weka rescales all classes together, so one that falls far behind becomes 0 for good."""

    def multiply(self, factors: Floats, rows: slice = slice(None)) -> None:
        values = self.values[:, rows]
        values *= factors
        if (is_small := values.max(axis=0) < FLOOR).any():
            values[:, is_small] /= FLOOR


class BayesModel(Model):
    """A naive Bayes classifier.

    Attributes:
        labels: The class labels.
        priors: The Laplace-smoothed class probabilities, of shape (classes,).
        likelihoods: The distribution of each predictor.
        as_weka: Whether a probability that once rounds to 0 stays so.
        bins: What turns numbers into labels first, if anything does.
    """

    labels: tuple[str, ...]
    priors: np.ndarray
    likelihoods: Likelihoods | tuple[Likelihood, ...]
    as_weka: bool = False
    bins: Transform | None = None

    def to_stored(self) -> dict[str, Any]:
        """Return the fields of a model file, which has a record for each predictor."""
        fields: dict[str, Any] = {"labels": self.labels, "priors": self.priors}
        fields["likelihoods"] = (*self.likelihoods,)
        fields |= {"bins": self.bins} if self.bins else {}
        return fields | ({"as_weka": True} if self.as_weka else {})

    @classmethod
    def from_stored(cls, fields: dict[str, Any]) -> Self:
        """Build the model from the records of its predictors."""
        if any(isinstance(part, Kernels) for part in fields["likelihoods"]):
            return super().from_stored(fields)
        likelihoods = Likelihoods.of(fields["likelihoods"], len(fields["labels"]))
        return super().from_stored(fields | {"likelihoods": likelihoods})

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the posterior probabilities for `data`, of shape (rows, classes)."""
        data, parts = self.bins.apply(data) if self.bins else data, self.likelihoods
        wide = parts if isinstance(parts, Likelihoods) and len(parts) > WIDE else None
        if wide and data.is_sparse and not self.as_weka:
            ratios = self._sparse_products(data, wide)
        else:
            products = (_WekaProducts if self.as_weka else _Products)(self.priors, len(data))
            if wide and len(data) * len(self.labels) < CACHED_CELLS / 20:
                self._multiply_short(products, data, wide)
            else:
                for likelihood, index in zip(self.likelihoods, data.predictor_places, strict=True):
                    _multiply(products, likelihood, data.column(index))
            ratios = products.ratios()
        return np.ascontiguousarray((ratios / ratios.sum(axis=0)).T)

    def _multiply_short(self, products: _Products, data: Dataset, likelihoods: Likelihoods) -> None:
        """Multiply the `products` of a few rows by the likelihoods of many columns at once."""
        places = data.predictor_places
        step = CACHED_CELLS // products.values.size
        for start in range(0, len(places), step):
            block = data.matrix(places[start : start + step]).T
            columns = np.repeat(start + np.arange(len(block)), len(data))
            factors = np.array(list(likelihoods.factors(columns, block.ravel())))
            for factor in factors.reshape(-1, *block.shape).transpose(1, 0, 2):
                products.multiply(factor)

    def _sparse_products(self, data: Dataset, likelihoods: Likelihoods) -> Floats:
        """Return numbers (classes, rows) in the ratios of the posteriors.

        The log likelihood of a row of zeros is corrected for each cell that is stored.
        """
        cells, width = data.values[:, data.predictor_places], len(likelihoods)
        columns = np.r_[np.arange(width), np.repeat(np.arange(width), np.diff(cells.indptr))]
        values = np.r_[np.zeros(width), cells.data]
        logs = np.empty((len(self.labels), len(data)))
        for label, terms in enumerate(map(np.log, likelihoods.factors(columns, values))):
            changes = terms[width:] - terms[columns[width:]]
            logs[label] = terms[:width].sum() + np.bincount(cells.indices, changes, len(data))
        logs += np.log(self.priors)[:, None]
        return np.asarray(np.exp(logs - logs.max(axis=0)))

    def details(self) -> dict[str, Any]:
        """Return the prior of each class for JSON."""
        return {"priors": dict(zip(self.labels, self.priors.tolist(), strict=True))}

    def __str__(self) -> str:
        likelihoods = list(self.likelihoods)
        tables = {likelihood.attribute.name: likelihood.table() for likelihood in likelihoods}
        priors = [f"({format_number(prior, 2)})" for prior in self.priors]
        widths = [each.cell_width(tables[each.attribute.name]) for each in likelihoods]
        width = 1 + max([*widths, *map(len, [*priors, *self.labels])])
        names = [each.name_width(tables[each.attribute.name]) for each in likelihoods]
        first = 2 + max([*names, *map(len, [*tables, "  weight sum"])])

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


def _multiply(products: _Products, likelihood: Likelihood, column: Floats) -> None:
    """Multiply `products` by the likelihoods of `column`, or by 1 where its value is missing."""
    classes = len(products.values)
    step = max(CACHED_CELLS // classes, 256)
    for start in range(0, len(column), step):
        values = column[start : start + step]
        if (missing := np.isnan(values)).any():
            factors = np.ones((classes, len(values)))
            factors[:, ~missing] = likelihood.probabilities(values[~missing])
        else:
            factors = likelihood.probabilities(values)
        if likelihood.attribute.weight != 1:
            factors **= likelihood.attribute.weight
        products.multiply(np.maximum(factors, FLOOR, out=factors), slice(start, start + step))


@register
class NaiveBayes(Learner):
    """Naive Bayes: attributes are independent within a class, and numeric ones are normal."""

    weka_name = "weka.classifiers.bayes.NaiveBayes"
    clips_wild_values = True
    targets = {"nominal"}
    handles = {"nominal", "missing", "weights", "attribute weights"}
    unsupported_flags = {"-O": "the old layout"}

    kernels: bool = option(
        "-K",
        "Model numeric attributes by a kernel density estimate instead of a normal distribution.",
        default=False,
    )
    discretize: bool = option(
        "-D", "Apply supervised discretisation to numeric attributes.", default=False
    )

    def validate(self) -> None:
        """Refuse two ways of treating numbers at once."""
        if self.kernels and self.discretize:
            raise UsageError("NaiveBayes takes either -K or -D, not both")

    def fit(self, data: Dataset) -> BayesModel:
        """Return the priors and each predictor's distribution, estimated from `data`."""
        sizes = 1 + np.bincount(data.y, data.weights, len(data.target.labels))
        bins = None
        if self.discretize:
            bins = Filter.from_spec("arfflin.SupervisedDiscretize").fit(data)
            data = bins.apply(data)
        likelihoods = Likelihoods.learn(data)
        return BayesModel(
            labels=data.target.labels,
            priors=sizes / sizes.sum(),
            likelihoods=_with_kernels(data, likelihoods) if self.kernels else likelihoods,
            as_weka=self.as_weka,
            bins=bins,
        )


def _with_kernels(data: Dataset, likelihoods: Likelihoods) -> tuple[Likelihood, ...]:
    return tuple(
        Kernels.learn(data, index, part.precision) if isinstance(part, Gaussian) else part
        for index, part in zip(data.predictor_places, likelihoods, strict=True)
    )
