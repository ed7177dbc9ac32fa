"""Weka's AddClassification."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    Filter,
    Floats,
    InputFile,
    Kind,
    Learner,
    Model,
    Transform,
    load_model,
    note,
    option,
    record_departure,
    register,
    unique_name,
)
from arfflin.filters.columns import insert_columns


class AddPredictions(Transform):
    """A transform that appends what a `model` predicts. Its other fields are the options."""

    model: Model
    classification: bool
    distribution: bool
    error: bool
    remove_class: bool
    as_weka: bool

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the new columns. The last is the class, if the old one is removed."""
        taken = set(data.names)
        added = [(replace(a, name=unique_name(a.name, taken)), c) for a, c in self._columns(data)]
        result = insert_columns(data, len(data.attributes), added)
        if not self.remove_class or data.target_index is None:
            return result
        return result.select(result.predictor_places).with_target(-1)

    def _columns(self, data: Dataset) -> Iterator[tuple[Attribute, Floats]]:
        target, predicted = self.model.schema.target, self.model.predict(data)
        best = predicted
        if target.is_nominal:
            best = np.where(predicted.any(axis=1), predicted.argmax(axis=1), np.nan)
        if self.classification:
            yield replace(target, name="classification"), best
        if self.distribution:
            names = [f"distribution_{label}" for label in target.labels] or ["distribution"]
            yield from zip(map(Attribute, names), np.atleast_2d(predicted.T), strict=True)
        if self.error:
            yield self._errors(best, self.model.schema.apply(data).column(target.name))

    def _errors(self, best: Floats, actual: Floats) -> tuple[Attribute, Floats]:
        if not self.model.schema.target.is_nominal:
            return Attribute("error"), best - actual
        is_wrong = (best != actual).astype(float)
        if not self.as_weka and (is_unknown := np.isnan(actual)).any():
            record_departure("a row without a class has a missing error, and not the error yes")
            is_wrong[is_unknown] = np.nan
        return Attribute("error", Kind.NOMINAL, ("no", "yes")), is_wrong


@register
class AddClassification(Filter):
    """Adds a learner's predictions, probabilities or errors as columns."""

    weka_name = "weka.filters.supervised.attribute.AddClassification"
    is_supervised = True

    classification: bool = option(
        "-classification", "Add a column with the prediction.", default=False
    )
    remove_old_class: bool = option(
        "-remove-old-class", "Remove the original class column.", default=False
    )
    distribution: bool = option(
        "-distribution", "Add a column with the probability of each class.", default=False
    )
    error: bool = option(
        "-error",
        "Add a column that says whether the prediction is wrong, or for a number by how much.",
        default=False,
    )
    serialized: InputFile | None = option(
        "-serialized",
        "Use this model file, saved by arfflin, instead of fitting the learner of -W.",
        default=None,
        metavar="MODEL",
    )
    base: Learner = option(
        "-W",
        'The learner that makes the predictions, as in -W "IBk -K 3".',
        default="ZeroR",
        metavar="LEARNER",
    )

    def fit(self, data: Dataset) -> AddPredictions:
        """Return the transform that appends the predictions of a model of `data`."""
        if not (self.classification or self.distribution or self.error):
            note("AddClassification adds nothing without -classification, -distribution or -error")
        return AddPredictions(
            model=load_model(self.serialized) if self.serialized else self.base.fit(data),
            classification=self.classification,
            distribution=self.distribution,
            error=self.error,
            remove_class=self.remove_old_class,
            as_weka=self.as_weka,
        )
