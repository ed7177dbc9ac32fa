"""Weka's FilteredClassifier."""

from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Filter,
    Learner,
    LinearView,
    MetaLearner,
    Model,
    Transform,
    capture_notes,
    fit_filters,
    header_text,
    option,
    register,
    weka_text,
)


class FilteredModel(Model):
    """A pipeline of fitted filters and a model.

    Attributes:
        description: Weka's line that names the learner and the filters.
        relation: The name of the filtered data.
        filters: The fitted filters, as one transform.
        model: The model of the filtered data.
    """

    description: str
    relation: str
    filters: Transform
    model: Model

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the predictions for filtered `data`, of shape (rows,) or (rows, classes)."""
        return self.model.predict(self._filtered(data))

    def view(self, data: Dataset) -> LinearView | None:
        """Return the inner model's view of the filtered `data`, if it has one."""
        return self.model.view(self._filtered(data))

    def _filtered(self, data: Dataset) -> Dataset:
        with capture_notes():  # A note on unseen values would come again for every fold.
            return self.filters.apply(data)

    def notes(self) -> list[str]:
        """Return the inner model's notes."""
        return self.model.notes()

    def details(self) -> dict[str, Any]:
        """Return the inner model's details for JSON."""
        return self.model.details()

    def __str__(self) -> str:
        used = [a for a in self.model.schema.attributes if not a.is_identifier]
        header = header_text(self.relation, used)
        return f"{self.description}\n\nFiltered Header\n{header}\n\nClassifier Model\n{self.model}"


def _has_same_class(filtered: Dataset, data: Dataset) -> bool:
    is_same = filtered.target_index is not None and filtered.target == data.target
    return is_same and np.array_equal(filtered.y, data.y, equal_nan=True)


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
        """Fit the filters on `data` and the learner on their output, and return both."""
        filters, filtered = fit_filters(self.filters, data)
        # A filter that chooses training rows is judged by what it does to the others.
        if not (_has_same_class(filtered, data) or _has_same_class(filters.apply(data), data)):
            cause = "a filter changes or removes the class; leave it out of the filter's -R"
            raise DataError(cause, data.source, attribute=data.target.name)
        through = " and ".join(map(weka_text, self.filters))
        return FilteredModel(
            description=f"FilteredClassifier using {weka_text(self.base)} "
            f"on data filtered through {through}",
            relation=filtered.relation,
            filters=filters,
            model=self.base.fit(filtered),
        )
