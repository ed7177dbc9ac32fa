"""Linear discriminant analysis: `arfflin run LDA --plugin plugins/lda.py -t datasets/iris.arff`."""

import numpy as np

from arfflin import Dataset, Learner, Model, format_number, register


class Discriminants(Model):
    names: tuple[str, ...]
    labels: tuple[str, ...]
    centre: np.ndarray
    slopes: np.ndarray
    """The coefficients, of shape (attributes, classes)."""
    offsets: np.ndarray
    """The scores at the centre, of shape (classes,). A class without rows has minus infinity."""

    def predict(self, data: Dataset) -> np.ndarray:
        scores = (data.X - self.centre) @ self.slopes + self.offsets
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def __str__(self) -> str:
        lines = ["Linear discriminant analysis: the class with the largest score wins."]
        constants = self.offsets - self.centre @ self.slopes
        for label, slopes, constant in zip(self.labels, self.slopes.T, constants, strict=True):
            terms = zip(slopes, self.names, strict=True)
            lines += ["", f"{label}:", *(f"{format_number(s, 4, 12)} * {n} +" for s, n in terms)]
            lines.append(format_number(constant, 4, 12))
        return "\n".join(lines)


@register
class LDA(Learner):
    """Linear discriminant analysis: normal classes that share one covariance matrix."""

    targets = {"nominal"}
    handles = {"weights"}

    def fit(self, data: Dataset) -> Discriminants:
        members = np.eye(len(data.target.labels))[data.y] * data.weights[:, None]
        sizes = members.sum(axis=0)
        centre = np.average(data.X, axis=0, weights=data.weights)
        centred = data.X - centre
        means = members.T @ centred / np.where(sizes > 0, sizes, 1)[:, None]

        # Scaling first lets the pseudo-inverse tell a dependent column from a small one.
        within = (centred - means[data.y]) * np.sqrt(data.weights / sizes.sum())[:, None]
        scale = np.where(np.ptp(data.X, axis=0) > 0, np.ptp(data.X, axis=0), np.inf)
        inverse = np.linalg.pinv((within / scale).T @ (within / scale), rcond=1e-12, hermitian=True)
        slopes = inverse @ (means / scale).T / scale[:, None]

        with np.errstate(divide="ignore"):
            offsets = np.log(sizes / sizes.sum()) - (means * slopes.T).sum(axis=1) / 2
        names = tuple(attribute.name for attribute in data.predictors)
        return Discriminants(
            names=names, labels=data.target.labels, centre=centre, slopes=slopes, offsets=offsets
        )
