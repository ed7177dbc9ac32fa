"""Weka's MultilayerPerceptron (Rumelhart, Hinton and Williams, 1986), trained in batches."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Floats,
    Learner,
    Model,
    ScikitLearner,
    UsageError,
    fit_constant,
    option,
    register,
)
from arfflin.learners.scikit.backpropagation import Examples, Network
from arfflin.learners.scikit.network_text import network_text
from arfflin.learners.scikit.weka_engines import ColumnScale
from arfflin.numerics.information import softmax

BATCHES, MAX_BATCH = 4, 200
"""Weka takes a step for each row, which is too slow here. An epoch has about so many steps."""
MAX_RESETS = 12
LEAST_PROGRESS = 1e-4
"""A validation score that rises by less than this has not improved."""
NEVER = -100.0
"""The printed threshold of a class without training rows, whose sigmoid is as good as 0."""


class SigmoidNetwork(Model):
    """A network whose hidden units are sigmoids.

    Attributes:
        scale: What the inputs pass through first.
        weights, biases: For each layer, of the shapes (inputs, units) and (units,).
        classes: The indices of the labels that had training rows, or none for a numeric class.
        target_scale: The scale on which a numeric class is predicted.
        names, labels: Those of the inputs and of all classes. A file without names holds a network
            whose outputs are a softmax, which Weka's layout cannot show.
    """

    scale: ColumnScale
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    classes: tuple[int, ...]
    target_scale: ColumnScale | None
    names: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()

    def predict(self, data: Dataset) -> Floats:
        """Return numbers of shape (rows,), or probabilities of shape (rows, labels)."""
        units = self.scale.apply(data.X)
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            units = (1 + np.tanh((units @ weights + biases) / 2)) / 2
        scores = units @ self.weights[-1] + self.biases[-1]
        if self.target_scale:
            return self.target_scale.undo(scores[:, 0])
        if len(self.classes) == 2:  # They share one score, the log odds of the second.
            scores = np.column_stack([np.zeros(len(data)), scores])
        elif self.names:  # As in Weka, the sigmoids are divided by their sum.
            scores = -np.logaddexp(0, -scores)
        probabilities = np.zeros((len(data), len(data.target.labels)))
        probabilities[:, self.classes] = softmax(scores)
        return probabilities

    def details(self) -> dict[str, Any]:
        """Return each layer's weights and biases for JSON."""
        return {"weights": self.weights, "biases": self.biases}

    def _printed_layers(self) -> list[tuple[Floats, Floats]]:
        """Return the weights and thresholds of the same network with a node for every class."""
        weights, biases = list(self.weights), list(self.biases)
        weights[0] = np.where(self.scale.factor[:, None] == 0, 0, weights[0])  # Constant inputs.
        if self.labels:
            signs = np.array([-1, 1] if len(self.classes) == 2 else [1])
            weights[-1], own = np.zeros((len(weights[-1]), len(self.labels))), weights[-1]
            biases[-1] = np.full(len(self.labels), NEVER)
            weights[-1][:, self.classes] = own * signs
            biases[-1][list(self.classes)] = self.biases[-1] * signs
        return list(zip(weights, biases, strict=True))

    def __str__(self) -> str:
        if self.names:
            return network_text(self._printed_layers(), self.names, self.labels)
        hidden = ", ".join(str(len(biases)) for biases in self.biases[:-1]) or "none"
        return (
            f"Multilayer perceptron\n\nInputs: {len(self.weights[0])}\n"
            f"Sigmoid nodes in the hidden layers: {hidden}\nOutput nodes: {len(self.biases[-1])}"
        )


@register
class MultilayerPerceptron(Learner):
    """A neural network with Weka's flags and defaults, trained on batches of rows."""

    weka_name = "weka.classifiers.functions.MultilayerPerceptron"
    targets = {"numeric", "nominal"}
    handles = {"weights"}
    clips_wild_values = True
    is_thread_safe = False  # Its steps are so short that threads would only wait for each other.
    caveat = (
        "MultilayerPerceptron learns from batches of rows, so its figures can differ from Weka's"
    )
    example = "-N 10"
    ignored_flags = {"-A": 0, "-resume": 0}
    unsupported_flags = {"-G": "a window to draw the network in", "-B": "labels as numbers"}

    rate: float = option("-L", "The learning rate.", default=0.3, minimum=1e-12, maximum=1)
    momentum: float = option(
        "-M", "The momentum of the weight updates.", default=0.2, minimum=0, maximum=1
    )
    epochs: int = option("-N", "The number of epochs.", default=500, minimum=1)
    validation: int = option(
        "-V",
        "The percentage of rows held out as a validation set for early stopping.",
        default=0,
        minimum=0,
        maximum=99,
    )
    seed: int = option("-S", "The random seed.", default=0, minimum=0, maximum=2**32 - 1)
    patience: int = option(
        "-E",
        "With -V, stop after this many epochs without improvement on the validation set.",
        default=20,
        minimum=1,
    )
    hidden: str = option(
        "-H",
        "The number of nodes in each hidden layer, as in 4,2, or 0 for no layer. The letter i "
        "stands for the number of inputs, o for the number of classes, t for i + o, and a for t / "
        "2.",
        default="a",
        metavar="LAYERS",
    )
    scale_class: bool = option("-C", "Do not scale a numeric class.", default=True)
    scale_inputs: bool = option("-I", "Do not scale the attributes.", default=True)
    reset: bool = option(
        "-R", "Do not restart with half the learning rate when training diverges.", default=True
    )
    decay: bool = option("-D", "Lower the learning rate as training goes on.", default=False)

    def validate(self) -> None:
        """Refuse hidden layers that are malformed."""
        self._layers(inputs=2, outputs=2)

    def require(self, data: Dataset) -> None:
        """Refuse data without a predictor, and -V without scikit-learn, which picks its rows."""
        if self.validation:
            ScikitLearner.require_extra()
        if len(data.attributes) < 2:
            raise DataError("a network needs an attribute besides the class", data.source)

    def _layers(self, inputs: int, outputs: int) -> tuple[int, ...]:
        words = [word.strip() for word in self.hidden.split(",")]
        named = {"a": (inputs + outputs) // 2, "i": inputs, "o": outputs, "t": inputs + outputs}
        sizes = tuple(int(word) if word.isdecimal() else named.get(word, 0) for word in words)
        if words != ["0"] and not all(sizes):
            raise UsageError(f"-H takes sizes such as 4,2, or a, i, o, t or 0, not {self.hidden!r}")
        return sizes if all(sizes) else ()

    def fit(self, data: Dataset) -> Model:
        """Return the network for `data`."""
        data = data.take(data.weights > 0) if data.is_weighted else data
        classes = tuple(np.unique(data.y).tolist()) if data.target.is_nominal else ()
        if not np.ptp(data.y):
            return fit_constant(data)
        methods = {True: "centred range", False: "none"}
        scale, target_scale = ColumnScale.of(data.X, data.weights, methods[self.scale_inputs]), None
        if classes:
            targets = data.y == np.array(classes[1:] if len(classes) == 2 else classes)[:, None]
        else:
            target_scale = ColumnScale.of(data.y[:, None], data.weights, methods[self.scale_class])
            targets = target_scale.apply(data.y[:, None]).T
        # Batches are gathered fastest where each row's cells lie together.
        inputs = np.asfortranarray(scale.apply(data.X).T)
        network = self._trained(data, Examples(inputs, targets.astype(float), data.weights))
        return SigmoidNetwork(
            scale=scale,
            weights=tuple(weights.copy() for weights, _ in network.layers),
            biases=tuple(biases.flatten() for _, biases in network.layers),
            classes=classes,
            target_scale=target_scale,
            names=tuple(attribute.name for attribute in data.predictors),
            labels=data.target.labels,
        )

    def _trained(self, data: Dataset, rows: Examples) -> Network:
        """Return the trained network. As in Weka, one that diverges starts again, slower."""
        labels, batch = len(data.target.labels), min(-(-len(data) // BATCHES), MAX_BATCH)
        hidden = self._layers(len(rows.inputs), labels or 1)
        # A step on a batch's mean gradient stands for several of Weka's steps.
        rate = self.rate * (min(batch, 8) if labels else 1)
        for attempt in range(MAX_RESETS if self.reset else 1):
            random = np.random.RandomState(self.seed)
            network = Network([len(rows.inputs), *hidden, len(rows.targets)], labels > 0, random)
            training, held_out = self._held_apart(data, rows, random)
            epochs = self._epochs(network, training, batch, rate / 2**attempt, random)
            with np.errstate(all="ignore"):
                first, last = self._run(network, epochs, held_out)
            if last <= 2 * first and np.isfinite(network.parameters).all():
                return network
        raise DataError("the network diverges; lower -L, and leave out -C and -I", data.source)

    def _held_apart(
        self, data: Dataset, rows: Examples, random: np.random.RandomState
    ) -> tuple[Examples, Examples | None]:
        """Return the rows to train on, and with -V those to validate on."""
        if not self.validation:
            return rows, None
        from sklearn.model_selection import train_test_split

        has_two_classes = data.target.is_nominal and len(rows.targets) == 1
        try:
            training, held_out = train_test_split(
                np.arange(len(data)),
                test_size=self.validation / 100,
                stratify=data.y if has_two_classes else None,
                random_state=random,
            )
        except ValueError as error:
            raise DataError(f"MultilayerPerceptron: {error}", data.source) from error
        if len(held_out) < 2:
            raise DataError("-V holds out only one row; raise it, or leave it out", data.source)
        return rows.take(training), rows.take(held_out)

    def _epochs(
        self,
        network: Network,
        rows: Examples,
        batch: int,
        rate: float,
        random: np.random.RandomState,
    ) -> Iterator[Callable[[], float]]:
        """Train `network`, and after each epoch yield what computes its loss."""
        order = np.arange(len(rows.weights))
        for epoch in range(self.epochs):
            random.shuffle(order := order.copy())
            slowing = (epoch * len(order) + 1) ** 0.25 if self.decay else 1
            errors = [
                network.step(rows.take(order[start : start + batch]), rate / slowing, self.momentum)
                for start in range(0, len(order), batch)
            ]
            yield partial(network.loss, np.concatenate(errors, axis=1), rows.weights[order])

    def _run(
        self, network: Network, epochs: Iterator[Callable[[], float]], held_out: Examples | None
    ) -> tuple[float, float]:
        """Run `epochs`, and return the first loss and the last.

        With rows `held_out`, stop once their score stalls, and go back to where it was best.
        """
        best, best_score, stalled = network.parameters.copy(), -np.inf, 0
        for epoch, loss in enumerate(epochs):
            if not epoch:
                first = loss()
            if held_out:
                score = network.score(held_out)
                stalled = 0 if score >= best_score + LEAST_PROGRESS else stalled + 1
                if score > best_score:
                    best, best_score = network.parameters.copy(), score
            if stalled > self.patience or not np.isfinite(network.parameters).all():
                break
        if held_out:
            network.parameters[:] = best
        return first, loss()
