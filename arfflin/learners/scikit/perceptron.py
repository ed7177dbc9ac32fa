"""Weka's MultilayerPerceptron (Rumelhart, Hinton and Williams, 1986), trained by scikit-learn."""

import warnings
from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Floats,
    Model,
    UsageError,
    fit_constant,
    interruptibly,
    option,
    register,
)
from arfflin.learners.scikit.weka_engines import OTHER_ENGINE, ColumnScale, EngineLearner
from arfflin.numerics.information import softmax

BATCHES, MAX_BATCH = 4, 200
"""Weka takes a step for each row, which is too slow here. An epoch has about so many steps."""
MAX_RESETS = 12


class SigmoidNetwork(Model):
    """A network whose hidden units are sigmoids.

    Attributes:
        scale: What the inputs pass through first.
        weights, biases: For each layer, of the shapes (inputs, units) and (units,).
        classes: The indices of the labels that had training rows, or none for a numeric class.
        target_scale: The scale on which a numeric class is predicted.
    """

    scale: ColumnScale
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    classes: tuple[int, ...]
    target_scale: ColumnScale | None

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
        probabilities = np.zeros((len(data), len(data.target.labels)))
        probabilities[:, self.classes] = softmax(scores)
        return probabilities

    def details(self) -> dict[str, Any]:
        """Return each layer's weights and biases for JSON."""
        return {"weights": self.weights, "biases": self.biases}

    def __str__(self) -> str:
        hidden = ", ".join(str(len(biases)) for biases in self.biases[:-1]) or "none"
        return (
            f"Multilayer perceptron\n\nInputs: {len(self.weights[0])}\n"
            f"Sigmoid nodes in the hidden layers: {hidden}\nOutput nodes: {len(self.biases[-1])}"
        )


@register
class MultilayerPerceptron(EngineLearner):
    """A neural network with Weka's flags and defaults, fitted by scikit-learn."""

    weka_name = "weka.classifiers.functions.MultilayerPerceptron"
    clips_wild_values = True
    caveat = OTHER_ENGINE.format("MultilayerPerceptron")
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
        y = data.y
        if not classes:
            target_scale = ColumnScale.of(y[:, None], data.weights, methods[self.scale_class])
            y = target_scale.apply(y[:, None])[:, 0]
        network = self._trained(data, scale.apply(data.X), y)
        return SigmoidNetwork(
            scale=scale,
            weights=tuple(network.coefs_),
            biases=tuple(network.intercepts_),
            classes=classes,
            target_scale=target_scale,
        )

    def _trained(self, data: Dataset, X: Floats, y: Any) -> Any:
        """Return scikit-learn's network. As in Weka, one that diverges starts again, slower."""
        weights = {"sample_weight": data.weights.copy()} if data.is_weighted else {}
        for attempt in range(MAX_RESETS if self.reset else 1):
            network = self._network(data, self.rate / 2**attempt)
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")  # Running all the epochs is what was asked for.
                    interruptibly(network.fit, X, y, **weights)
            except ValueError as error:
                if "non-finite" not in str(error) and "NaN" not in str(error):
                    raise DataError(f"MultilayerPerceptron: {error}", data.source) from error
            else:
                if network.loss_curve_[-1] <= 2 * network.loss_curve_[0]:
                    return network
        raise DataError("the network diverges; lower -L, and leave out -C and -I", data.source)

    def _network(self, data: Dataset, rate: float) -> Any:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        labels, batch = len(data.target.labels), min(-(-len(data) // BATCHES), MAX_BATCH)
        return (MLPClassifier if labels else MLPRegressor)(
            hidden_layer_sizes=self._layers(len(data.predictors), labels or 1),
            activation="logistic",
            solver="sgd",
            alpha=0,
            batch_size=batch,
            # A step on a batch's mean gradient stands for several of Weka's steps.
            learning_rate_init=rate * (min(batch, 8) if labels else 1),
            learning_rate="invscaling" if self.decay else "constant",
            power_t=0.25,
            momentum=self.momentum,
            nesterovs_momentum=False,
            max_iter=self.epochs,
            early_stopping=self.validation > 0,
            validation_fraction=self.validation / 100 or 0.1,
            n_iter_no_change=self.patience if self.validation else self.epochs,
            random_state=self.seed,
        )
