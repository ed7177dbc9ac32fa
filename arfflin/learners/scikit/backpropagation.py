"""A network of sigmoids, trained by gradient descent with momentum on batches of rows.

The method is that of Rumelhart, Hinton and Williams (1986), from the starting weights of Glorot
and Bengio (2010). It takes the same steps as scikit-learn's networks, which spend most of their
time on overhead when batches are small. Arrays have a column for each row, as numpy is slow to
reduce along a short last axis.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arfflin import Floats, Integers


class Examples(NamedTuple):
    """Rows to learn from or to score.

    Attributes:
        inputs: Of shape (inputs, rows).
        targets: What the outputs should be, of shape (outputs, rows).
        weights: Of shape (rows,).
    """

    inputs: Floats
    targets: Floats
    weights: Floats

    def take(self, rows: Integers) -> "Examples":
        """Return the examples at the indices `rows`."""
        return Examples(self.inputs[:, rows], self.targets[:, rows], self.weights[rows])


class Network:
    """A network in training. For labels, its outputs are sigmoids too, and two share one.

    Attributes:
        parameters: All weights and biases, of shape (parameters,).
        layers: Views of each layer's weights (inputs, units) and biases (units, 1).
    """

    def __init__(self, sizes: Sequence[int], is_nominal: bool, random: np.random.RandomState):
        """Draw the starting weights. `sizes` counts the inputs, and then each layer's units."""
        drawn = [
            random.uniform(-(bound := np.sqrt(2 / (inputs + units))), bound, (inputs + 1) * units)
            for inputs, units in pairwise(sizes)
        ]
        self.is_nominal, self.parameters = is_nominal, np.concatenate(drawn)
        self._gradient, self._velocity = np.zeros((2, len(self.parameters)))
        self.layers = list(_layers(self.parameters, sizes))
        self._layer_gradients = list(_layers(self._gradient, sizes))

    def step(self, batch: Examples, rate: float, momentum: float) -> Floats:
        """Move down the gradient of the mean loss. Return the errors before it: (outputs, rows)."""
        *below, outputs = self._activations(batch.inputs)
        errors = outputs - batch.targets
        deltas = errors * batch.weights
        for layer in reversed(range(len(below))):
            units, (of_weights, of_biases) = below[layer], self._layer_gradients[layer]
            np.dot(units, deltas.T, out=of_weights)
            np.add.reduce(deltas, axis=1, keepdims=True, out=of_biases)
            if layer:
                deltas = self.layers[layer][0].dot(deltas) * (units - units * units)
        self._velocity *= momentum
        self._velocity -= rate / np.add.reduce(batch.weights) * self._gradient
        self.parameters += self._velocity
        return errors

    def loss(self, errors: Floats, weights: Floats) -> float:
        """Return the mean log loss or squared error, from `errors` of shape (outputs, rows)."""
        sizes = np.abs(errors)
        losses = -np.log((1 - sizes).clip(np.finfo(float).eps)) if self.is_nominal else sizes**2
        return float(np.average(losses.sum(axis=0), weights=weights))

    def score(self, rows: Examples) -> float:
        """Return the accuracy or R² on `rows`."""
        outputs, targets = self._activations(rows.inputs)[-1], rows.targets
        if not self.is_nominal:
            spread = targets - np.average(targets[0], weights=rows.weights)
            variance = self.loss(spread, rows.weights) or 1
            return 1 - self.loss(outputs - targets, rows.weights) / variance
        if len(outputs) == 1:
            is_right = (outputs[0] > 0.5) == targets[0]
        else:
            is_right = outputs.argmax(axis=0) == targets.argmax(axis=0)
        return float(np.average(is_right, weights=rows.weights))

    def _activations(self, inputs: Floats) -> list[Floats]:
        """Return `inputs` and then each layer's outputs, of shape (units, rows)."""
        found = [inputs]
        for number, (weights, biases) in enumerate(self.layers, start=1):
            units = weights.T.dot(found[-1]) + biases
            if number < len(self.layers) or self.is_nominal:
                units = np.reciprocal(1.0 + np.exp(-units))
            found.append(units)
        return found


def _layers(flat: Floats, sizes: Sequence[int]) -> Iterator[tuple[Floats, Floats]]:
    """Yield views of `flat` as each layer's weights (inputs, units) and biases (units, 1)."""
    for inputs, units in pairwise(sizes):
        weights, biases, flat = np.split(flat, [inputs * units, (inputs + 1) * units])
        yield weights.reshape(inputs, units), biases[:, None]
