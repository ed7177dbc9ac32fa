"""Quadratic discriminants: `arfflin run QDA --plugin plugins/qda.py -t datasets/iris.arff`."""

import numpy as np

from arfflin import Dataset, Learner, Model, Record, format_table, option, quote_list, register

MIN_VARIANCE = 1e-9
"""A class that is flat in some direction gets this variance there, so that it has a density."""


class Normal(Record):
    """One class's share of the rows, and its normal distribution of standardised attributes."""

    prior: float
    mean: np.ndarray
    variances: np.ndarray
    axes: np.ndarray
    """The eigenvectors of the covariance, of shape (attributes, attributes)."""

    def score(self, X: np.ndarray) -> np.ndarray:
        """Return the log of the prior times the density, up to a constant, of shape (rows,)."""
        distances = (((X - self.mean) @ self.axes) ** 2 / self.variances).sum(axis=1)
        return np.log(self.prior) - (distances + np.log(self.variances).sum()) / 2


class Quadratics(Model):
    names: tuple[str, ...]
    centre: np.ndarray
    scale: np.ndarray
    normals: dict[str, Normal]
    """By label, for the classes that have training rows."""

    def predict(self, data: Dataset) -> np.ndarray:
        X, labels = (data.X - self.centre) / self.scale, data.target.labels
        scores = np.full((len(data), len(labels)), -np.inf)
        for label, normal in self.normals.items():
            scores[:, labels.index(label)] = normal.score(X)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def notes(self) -> list[str]:
        flat = [label for label, n in self.normals.items() if (n.variances <= MIN_VARIANCE).any()]
        cause = f"the covariance of {quote_list(flat)} is singular, so probabilities are extreme"
        return [f"{cause}; try -R 0.1"] if flat else []

    def __str__(self) -> str:
        columns = [["", "(prior)", *self.names]]
        for label, normal in self.normals.items():
            means = self.centre + self.scale * normal.mean
            columns.append([label, *(f"{value:.6g}" for value in [normal.prior, *means])])
        table = format_table(list(zip(*columns, strict=True)))
        return f"Quadratic discriminant analysis: each class's prior and means\n\n{table}"


@register
class QDA(Learner):
    """Quadratic discriminant analysis: normal classes, each with its own covariance matrix."""

    targets = {"nominal"}
    handles = {"weights"}

    shrinkage: float = option(
        "-R",
        "How far to shrink each covariance toward the identity, on standardised attributes.",
        default=0.0,
        minimum=0,
        maximum=1,
    )

    def fit(self, data: Dataset) -> Quadratics:
        shares = data.weights / data.weights.sum()
        centre = shares @ data.X
        deviations = np.sqrt(shares @ (data.X - centre) ** 2)
        scale = np.where(np.ptp(data.X[shares > 0], axis=0) > 0, deviations, 1)
        X = (data.X - centre) / scale
        normals = {
            label: self._normal(X[data.y == index], shares[data.y == index])
            for index, label in enumerate(data.target.labels)
            if shares[data.y == index].any()
        }
        names = tuple(attribute.name for attribute in data.predictors)
        return Quadratics(names=names, centre=centre, scale=scale, normals=normals)

    def _normal(self, X: np.ndarray, shares: np.ndarray) -> Normal:
        """Return the maximum-likelihood normal of one class's rows, with its covariance shrunk."""
        prior = float(shares.sum())
        mean = shares @ X / prior
        variances, axes = np.linalg.eigh(((X - mean).T * shares) @ (X - mean) / prior)
        variances = (1 - self.shrinkage) * variances + self.shrinkage
        return Normal(prior=prior, mean=mean, variances=variances.clip(MIN_VARIANCE), axes=axes)
