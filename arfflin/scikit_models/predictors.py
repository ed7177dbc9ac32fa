"""What each built-in family predicts with: plain arrays, and numpy alone."""

from itertools import pairwise

import numpy as np

from arfflin.common.arrays import Floats, Integers, require_array
from arfflin.common.records import Record
from arfflin.numerics.information import softmax
from arfflin.scikit_models.trees import Trees

_BLOCK_ROWS = 2**13
_BLOCK_CELLS = 2**18


class Predictor(Record):
    """A fitted function of standardised inputs. `classes` is 0 for a numeric class."""

    def predict(self, X: Floats, classes: int) -> Floats:
        """Return probabilities of shape (rows, classes), or numbers of shape (rows, 1)."""
        raise NotImplementedError

    def validate(self, width: int, classes: int) -> None:
        """Raise `ValueError` unless the arrays fit each other, the inputs and the classes."""
        raise NotImplementedError

    def block_rows(self) -> int:
        """Return how many rows to predict at once, so that the work stays in the cache."""
        return _BLOCK_ROWS


class Forest(Predictor):
    """The mean of one tree or several."""

    trees: Trees

    def predict(self, X: Floats, classes: int) -> Floats:
        total = np.zeros((len(X), max(classes, 1)))
        for values in self.trees.predictions(_single_precision(X)):
            total += values
        return total / len(self.trees.roots)

    def validate(self, width: int, classes: int) -> None:
        self.trees.validate(width)
        require_array(self.trees.value, "f", None, max(classes, 1))


class BoostedTrees(Predictor):
    """Sums of trees. In each round, every score has one tree."""

    trees: Trees
    """Their values include the learning rate."""
    initial: Floats
    """The scores before the first round, of shape (scores,)."""

    def predict(self, X: Floats, classes: int) -> Floats:
        scores = np.repeat(self.initial[:, None], len(X), axis=1)
        for index, values in enumerate(self.trees.predictions(_single_precision(X))):
            scores[index % len(scores)] += values[:, 0]
        return _inverse_link(scores.T, classes)

    def validate(self, width: int, classes: int) -> None:
        self.trees.validate(width)
        require_array(self.trees.value, "f", None, 1)
        require_array(self.initial, "f", _score_count(classes))


class Perceptron(Predictor):
    """A network whose hidden units are rectified."""

    weights: tuple[Floats, ...]
    """For each layer, of shape (inputs, units)."""
    biases: tuple[Floats, ...]
    """For each layer, of shape (units,)."""

    def predict(self, X: Floats, classes: int) -> Floats:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            X = X @ weights
            X += biases
            np.maximum(X, 0, out=X)
        return _inverse_link(X @ self.weights[-1] + self.biases[-1], classes)

    def validate(self, width: int, classes: int) -> None:
        for weights, biases in zip(self.weights, self.biases, strict=True):
            _, width = require_array(weights, "f", width, None)
            require_array(biases, "f", width)
        require_array(self.biases[-1], "f", _score_count(classes))


class SupportVectors(Predictor):
    """A kernel machine. Classes are chosen by a vote of every pair, as in libsvm."""

    kernel: str
    """One of "rbf", "linear" and "poly", which is cubic."""
    gamma: float
    vectors: Floats
    """Sorted by class, of shape (vectors, inputs)."""
    counts: Integers
    """The number of vectors of each class, of shape (classes,)."""
    coefficients: Floats
    """Each vector's weight against each other class, of shape (max(classes - 1, 1), vectors)."""
    intercepts: Floats
    """One for each pair of classes, or one for a numeric class."""

    def predict(self, X: Floats, classes: int) -> Floats:
        kernel = self._kernel(X)
        if not classes:
            return kernel @ self.coefficients.T + self.intercepts
        bounds = pairwise([0, *self.counts.cumsum()])
        sums = np.array([self.coefficients[:, a:b] @ kernel[:, a:b].T for a, b in bounds])
        first, second = np.triu_indices(classes, 1)
        margins = sums[first, second - 1] + sums[second, first] + self.intercepts[:, None]
        winners = np.where(margins > 0, first[:, None], second[:, None])
        cells = winners + classes * np.arange(len(X))
        votes = np.bincount(cells.ravel(), minlength=len(X) * classes).reshape(-1, classes)
        return np.equal.outer(votes.argmax(axis=1), np.arange(classes)).astype(float)

    def _kernel(self, X: Floats) -> Floats:
        """Return the kernel's values, of shape (rows, vectors)."""
        products = X @ self.vectors.T
        if self.kernel == "linear":
            return products
        if self.kernel == "poly":
            products *= self.gamma
            return products * products * products
        products *= 2
        products -= np.einsum("ij,ij->i", X, X)[:, None]
        products -= np.einsum("ij,ij->i", self.vectors, self.vectors)
        products *= self.gamma
        return np.exp(products, out=products)

    def validate(self, width: int, classes: int) -> None:
        count, _ = require_array(self.vectors, "f", None, width)
        require_array(self.counts, "i", classes)
        require_array(self.coefficients, "f", max(classes - 1, 1), count)
        require_array(self.intercepts, "f", max(classes * (classes - 1) // 2, 1))
        require_array(np.asarray(self.gamma), "f")
        if self.kernel not in ("rbf", "linear", "poly"):
            raise ValueError("the kernel is unknown")
        if classes and (self.counts.min() < 0 or sum(self.counts.tolist()) != count):
            raise ValueError("the counts of vectors do not add up")

    def block_rows(self) -> int:
        return max(32, _BLOCK_CELLS // (len(self.vectors) + len(self.intercepts)))


def _single_precision(X: Floats) -> Floats:
    """Round as scikit-learn's trees do, which decides the side of a value near a threshold."""
    with np.errstate(over="ignore"):
        return X.astype(np.float32, order="C").astype(float)


def _score_count(classes: int) -> int:
    """Two classes share one score, the log odds of the second."""
    return classes if classes > 2 else 1


def _inverse_link(scores: Floats, classes: int) -> Floats:
    """Turn scores of shape (rows, scores) into probabilities, if the class is nominal."""
    if not classes:
        return scores
    if classes == 2:
        with np.errstate(over="ignore"):
            second = 1 / (1 + np.exp(-scores))
        return np.hstack([1 - second, second])
    return softmax(scores)
