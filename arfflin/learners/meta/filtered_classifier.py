"""Weka's FilteredClassifier."""

from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Filter,
    Learner,
    MetaLearner,
    Model,
    Transform,
    option,
    register,
)
from arfflin.common.errors import capture_notes
from arfflin.filters.multi_filter import fit_in_turn
from arfflin.formats.arff.declarations import header_text


class FilteredModel(Model):
    description: str
    relation: str
    filters: Transform
    model: Model

    def predict(self, data: Dataset) -> np.ndarray:
        return self.model.predict(self.passed_on(data))

    def wrapped_model(self) -> Model:
        return self.model

    def passed_on(self, data: Dataset) -> Dataset:
        with capture_notes():  # A note on unseen values would come again for every fold.
            return self.filters.apply(data)

    def notes(self) -> list[str]:
        return self.model.notes()

    def details(self) -> dict[str, Any]:
        return self.model.details()

    def __str__(self) -> str:
        used = [a for a in self.model.schema.attributes if not a.is_identifier]
        header = header_text(self.relation, used)
        return f"{self.description}\n\nFiltered Header\n{header}\n\nClassifier Model\n{self.model}"


@register
class FilteredClassifier(MetaLearner):
    """A learner behind filters, which are fitted on each training fold alone."""

    weka_name = "weka.classifiers.meta.FilteredClassifier"
    targets = {"numeric", "nominal"}
    example = "-F Standardize -W IBk"
    ignored_flags = {"-S": 1, "-doNotCheckForModifiedClassAttribute": 0}

    filters: tuple[Filter, ...] = option(
        "-F", 'a filter with its options, as in -F "Remove -R 1"; may repeat.', metavar="FILTER"
    )
    base: Learner = option(
        "-W", "the learner (Weka's default, J48, is not here).", metavar="LEARNER"
    )

    def fit(self, data: Dataset) -> FilteredModel:
        filters, filtered = fit_in_turn(self.filters, data)
        is_same = filtered.target_index is not None and filtered.target == data.target
        if not (is_same and np.array_equal(filtered.y, data.y, equal_nan=True)):
            cause = "a filter changes or removes the class; leave it out of the filter's -R"
            raise DataError(cause, data.source, attribute=data.target.name)
        through = " and ".join(recipe.weka_text() for recipe in self.filters)
        return FilteredModel(
            description=f"FilteredClassifier using {self.base.weka_text()} "
            f"on data filtered through {through}",
            relation=filtered.relation,
            filters=filters,
            model=self.base.fit(filtered),
        )
