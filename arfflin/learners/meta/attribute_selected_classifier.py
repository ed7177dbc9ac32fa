"""Weka's AttributeSelectedClassifier."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Evaluator,
    Learner,
    LinearView,
    MetaLearner,
    Model,
    Search,
    Transform,
    TreeView,
    fit_constant,
    header_text,
    option,
    register,
    search_for,
    select_attributes,
)


class SelectedModel(Model):
    """A model of some of the columns.

    Attributes:
        report: Weka's report of the selection, and the header of the columns that are left.
        names: The names of the chosen predictors.
        keep: The step that gives them and the class.
        model: The model of those columns.
    """

    report: str
    names: tuple[str, ...]
    keep: Transform
    model: Model

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the inner model's predictions, of shape (rows,) or (rows, classes)."""
        return self.model.predict(self.keep.apply(data))

    def view(self, data: Dataset) -> LinearView | None:
        """Return the inner model's view of the chosen columns, if it has one."""
        view = self.model.view(self.keep.apply(data))
        return view and view.with_guesses(self.keep.stands_in(data))

    def tree_view(self) -> TreeView | None:
        """Return the inner model's tree, if it has one."""
        return self.model.tree_view()

    def notes(self) -> list[str]:
        """Return the inner model's notes."""
        return self.model.notes()

    def details(self) -> dict[str, Any]:
        """Return the inner model's details and the chosen names for JSON."""
        return self.model.details() | {"selected_attributes": list(self.names)}

    def __str__(self) -> str:
        return f"AttributeSelectedClassifier:\n\n{self.report}\n\nClassifier Model\n{self.model}"


@register
class AttributeSelectedClassifier(MetaLearner):
    """Selects attributes on the training rows alone, and then fits a learner to them."""

    weka_name = "weka.classifiers.meta.AttributeSelectedClassifier"
    targets = {"numeric", "nominal"}

    evaluator: Evaluator = option(
        "-E",
        "The attribute evaluator, with its options.",
        default="CfsSubsetEval",
        metavar="EVALUATOR",
    )
    search: Search | None = option(
        "-S",
        "The search method, with its options. Default: BestFirst for a subset evaluator, and "
        "otherwise Ranker.",
        default=None,
        metavar="SEARCH",
    )
    base: Learner = option(
        "-W", "The learner to fit to the selected attributes.", default="J48", metavar="LEARNER"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "search", search_for(self.evaluator, self.search))

    def target_kinds(self) -> list[str]:
        """Return the kinds of class that both the evaluator and the learner take."""
        return [kind for kind in super().target_kinds() if kind in self.evaluator.targets]

    def fit(self, data: Dataset) -> SelectedModel:
        """Select among the predictors of `data`, and fit the learner on those chosen."""
        selection = select_attributes(self.evaluator, data, self.search)
        assert selection.class_index is not None
        keep, shown = selection.transform, (*selection.indices, selection.class_index)
        suffix = f"-weka.filters.unsupervised.attribute.Remove-V-R{_ranges(shown)}"
        reduced = keep.apply(data).with_history(is_selected=not self.evaluator.makes_columns)
        reduced = replace(reduced, relation=data.relation + selection.suffix + suffix)
        header = header_text(reduced.relation, [selection.attributes[index] for index in shown])
        return SelectedModel(
            report=f"{selection}\n\nHeader of reduced data:\n{header}",
            names=tuple(selection.names),
            keep=keep,
            model=self._fit_base(reduced),
        )

    def _fit_base(self, data: Dataset) -> Model:
        try:
            return self.base.fit(data)
        except DataError:
            if data.predictors:
                raise
            return fit_constant(data)  # Nothing was chosen, and this learner needs a predictor.


def _ranges(indices: Sequence[int]) -> str:
    """Return the numbers from 1 of some columns, with each run as a range, as in 1,4-5."""
    groups = groupby(enumerate(indices), lambda pair: pair[1] - pair[0])
    runs = [[index + 1 for _, index in group] for _, group in groups]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
