"""Weka's Stacking, after Wolpert (1992)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arfflin import (
    Attribute,
    CrossValidation,
    DataError,
    Dataset,
    Floats,
    Learner,
    MetaLearner,
    Model,
    check_attributes,
    option,
    register,
    resample,
)


def _stacked(names: Sequence[str], predictions: Sequence[Floats], data: Dataset) -> Dataset:
    """Return the rows that the last learner sees: each model's predictions, and the class."""
    endings = [f":{label}" for label in data.target.labels] or [""]
    attributes = [Attribute(name + ending) for name in names for ending in endings]
    columns = [*np.column_stack(predictions).T, data.column(data.class_index)]
    stacked = Dataset.from_columns(
        [*attributes, data.target], columns, relation="Meta format", weights=data.weights
    )
    return replace(stacked, dependence=data.dependence, history=data.history)


class StackedModel(Model):
    """Several models, and a model of their predictions.

    Attributes:
        names: What the columns of each model's predictions are called.
        models: The models of the data.
        combiner: The model of their predictions.
    """

    names: tuple[str, ...]
    models: tuple[Model, ...]
    combiner: Model

    def predict(self, data: Dataset) -> Floats:
        """Return the combiner's predictions, of shape (rows,) or (rows, classes)."""
        predictions = [model.predict(data) for model in self.models]
        return self.combiner.predict(_stacked(self.names, predictions, data))

    def __str__(self) -> str:
        models = "".join(f"{model}\n\n" for model in self.models)
        return f"Stacking\n\nBase classifiers\n\n{models}\n\nMeta classifier\n\n{self.combiner}"


@register
class Stacking(MetaLearner):
    """Learns to combine several learners from their cross-validated predictions."""

    weka_name = "weka.classifiers.meta.Stacking"
    targets = {"numeric", "nominal"}
    example = "-X 3 -M IBk -B DecisionStump -B IBk"
    ignored_flags = {"-num-slots": 1}

    inner_folds: int = option(
        "-X",
        "The number of cross-validation folds that give the base learners' predictions.",
        default=10,
        minimum=2,
    )
    combiner: Learner = option(
        "-M",
        "The meta learner, which combines the base learners' predictions.",
        default="ZeroR",
        metavar="LEARNER",
    )
    inner_seed: int = option("-S", "The random seed of the inner cross-validation.", default=1)
    learners: tuple[Learner, ...] = option(
        "-B",
        'A base learner with its options, as in -B "IBk -K 3". Repeat the flag for each one.',
        default=("ZeroR",),
        metavar="LEARNER",
    )

    def require(self, data: Dataset) -> None:
        """Refuse `data` if any of the learners cannot take its attributes."""
        for learner in self.learners:
            check_attributes(learner, data)

    def fit(self, data: Dataset) -> StackedModel:
        """Return each learner's model of `data`, and the combiner's of held-out predictions."""
        data = data.labelled()
        if (
            splits := CrossValidation.inner_splits(self.inner_folds, data, self.inner_seed)
        ) is None:
            cause = "Stacking cannot make folds of one sample; it needs two rows with a class"
            raise DataError(cause, data.source)
        names = tuple(
            f"{learner.weka_name or type(learner).__name__}-{number}"
            for number, learner in enumerate(self.learners, 1)
        )
        tested = np.concatenate(splits.tests)
        places = np.concatenate(splits.positions)
        held_out = [resample(learner, data, splits).predicted[places] for learner in self.learners]
        # Weka's final models see the rows as the folds dealt them, which matters to a random one.
        dealt = data if data.dependence else data.take(tested)
        return StackedModel(
            names=names,
            models=tuple(learner.fit(dealt) for learner in self.learners),
            combiner=self.combiner.fit(_stacked(names, held_out, data.take(tested))),
        )
