"""Weka's FilteredClassifier."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from operator import attrgetter
from typing import Any

import numpy as np

from arfflin import (
    Chain,
    DataError,
    Dataset,
    Filter,
    Incomplete,
    Learner,
    LinearView,
    MapBlocks,
    MetaLearner,
    Model,
    SummaryFit,
    Transform,
    TreeView,
    capture_notes,
    check_attributes,
    fit_filters,
    fit_filters_to_summary,
    fit_model,
    header_text,
    option,
    random_for_rows,
    record_departure,
    refine_model,
    register,
    summary_fit_of,
    weka_text,
)
from arfflin.linear.summaries.by_attribute import join_summary, split_summary
from arfflin.linear.summaries.forms import summarise
from arfflin.linear.summaries.layout import Form, Layout
from arfflin.linear.summaries.summary import AnySummary

MAX_SUMMARISED_WIDTH = 1_000


class FilteredModel(Model):
    """A pipeline of fitted filters and a model.

    Attributes:
        description: Weka's line that names the learner and the filters.
        relation: The name of the filtered data.
        filters: The fitted filters, as one transform.
        model: The model of the filtered data.
        leaves_unclassified: Whether a test row that a filter would drop gets no class, as in Weka.
    """

    description: str
    relation: str
    filters: Transform
    model: Model
    leaves_unclassified: bool = False

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the predictions for filtered `data`, of shape (rows,) or (rows, classes)."""
        predicted = self.model.predict(self._filtered(data))
        if self.leaves_unclassified:
            numbered = replace(data, origin=replace(data.origin, rows=np.arange(len(data))))
            with capture_notes():
                kept = self.filters.apply_to_batch(numbered).origin.rows
            assert kept is not None
            predicted = predicted * np.isin(np.arange(len(data)), kept)[:, None]
        return predicted

    def view(self, data: Dataset) -> LinearView | None:
        """Return the inner model's view of the filtered `data`, if it has one."""
        view = self.model.view(self._filtered(data))
        with capture_notes():
            return view and view.with_guesses(self.filters.stands_in(data))

    def _filtered(self, data: Dataset) -> Dataset:
        with capture_notes():  # A note on unseen values would come again for every fold.
            return self.filters.apply(data)

    def tree_view(self) -> TreeView | None:
        """Return the inner model's tree, if it has one."""
        return self.model.tree_view()

    def notes(self) -> list[str]:
        """Return the inner model's notes."""
        return self.model.notes()

    def details(self) -> dict[str, Any]:
        """Return the inner model's details for JSON."""
        return self.model.details()

    def __str__(self) -> str:
        schema = self.model.schema
        used = [a for a in schema.attributes if a.name not in schema.unused]
        header = header_text(self.relation, used)
        return f"{self.description}\n\nFiltered Header\n{header}\n\nClassifier Model\n{self.model}"


def _has_same_class(filtered: Dataset, data: Dataset) -> bool:
    is_same = filtered.target_index is not None and filtered.target == data.target
    return is_same and np.array_equal(filtered.y, data.y, equal_nan=True)


def _is_all_summarised(data: Dataset, header: Dataset) -> bool:
    """Tell whether a small summary knows all the rows and columns that a filter learns from."""
    used = [attribute for attribute in header.attributes if attribute.name not in header.unused]
    width = sum(len(attribute.labels) or 1 for attribute in used)
    if width > min(MAX_SUMMARISED_WIDTH, len(data) / 4):
        return False
    is_labelled = not np.isnan(data.column(data.class_index)).any()
    return is_labelled and bool(data.weights.all()) and not any(a.is_pooled for a in used)


def _fills_gaps(filters: Chain, header: Dataset) -> bool:
    """Tell whether `filters` make a complete row out of one that lacks every value."""
    blank = replace(header, values=np.full((1, len(header.attributes)), np.nan), weights=np.ones(1))
    filtered = filters.apply(blank)
    return not filtered.has_missing[filtered.used_places].any()


def _leave_one_out(filters: Chain, predict: Callable[[Dataset], Any], data: Dataset) -> Any:
    return predict(filters.apply(data))


def _refine(model: FilteredModel, map_blocks: MapBlocks) -> FilteredModel:
    def map_filtered(work: Callable[[Dataset], Any]) -> Any:
        return map_blocks(lambda block: work(model.filters.apply(block)))

    return model.changed(model=refine_model(model.model, map_filtered))


@register
class FilteredClassifier(MetaLearner):
    """Fits filters on the training rows alone, and then fits a learner to their output."""

    weka_name = "weka.classifiers.meta.FilteredClassifier"
    targets = {"numeric", "nominal"}
    example = "-F Standardize -W IBk"
    ignored_flags = {"-doNotCheckForModifiedClassAttribute": 0}

    filters: tuple[Filter, ...] = option(
        "-F",
        'A filter with its options, as in -F "Remove -R 1". Repeat the flag for more filters.',
        default=("SupervisedDiscretize",),
        metavar="FILTER",
    )
    seed: int = option(
        "-S",
        "A seed that is combined with the training data to seed a random filter or tree.",
        default=1,
    )
    keep_seeds: bool = option(
        "", "Leave the seeds of the filters and of the learner as they are.", default=False
    )
    base: Learner = option(
        "-W", "The learner to fit to the filtered data.", default="J48", metavar="LEARNER"
    )

    def target_kinds(self) -> list[str]:
        """Return what the learner predicts, less any kind that a filter's `targets` lack."""
        taken = [getattr(each, "targets", self.targets) for each in self.filters]
        return [kind for kind in super().target_kinds() if all(kind in kinds for kinds in taken)]

    def fit(self, data: Dataset) -> FilteredModel:
        """Fit the filters on `data` and the learner on their output, and return both."""
        (first, *later), base = self._seeded(data)
        settled = self.with_options(filters=(first.for_data(data), *later), base=base)
        filters, filtered = fit_filters((first, *later), data)
        # A filter that chooses training rows is judged by what it does to the others.
        if not (_has_same_class(filtered, data) or _has_same_class(filters.apply(data), data)):
            cause = "a filter changes or removes the class; leave it out of the filter's -R"
            raise DataError(cause, data.source, attribute=data.target.name)
        model = settled._model(filters, filtered, base.fit(filtered))
        if not (filters.drops_from_batch() and data.target.is_nominal):
            return model
        if not self.as_weka:
            record_departure("test rows that a filter would remove were classified too")
        return model.changed(leaves_unclassified=self.as_weka)

    def _seeded(self, data: Dataset) -> tuple[Sequence[Filter], Learner]:
        """Return the filters and the learner with the seeds that Weka draws from `data`."""
        if self.keep_seeds:
            return self.filters, self.base
        random = cache(lambda: random_for_rows(data, self.seed))
        seed = cache(lambda: random().integer())
        filters = [each.reseeded(seed) for each in self.filters]
        if self.as_weka or self.base == self.base.reseeded(lambda: 1):
            return filters, self.base.reseeded(lambda: random().integer())
        record_departure(f"{type(self.base).__name__} kept its own seed, which Weka would replace")
        return filters, self.base

    def summary_shortcut(self, data: Dataset) -> SummaryFit | None:
        """Return a fit from summaries, if the learner has one and the filters allow it.

        Stateless filters at the start act on the rows, and any others must act on the summaries.
        """
        if (base_fit := summary_fit_of(self.base)) is None or data.is_sparse:
            return None
        stateless = list(takewhile(attrgetter("is_stateless"), self.filters))
        first, header = fit_filters(stateless, data.take(slice(0)))
        later, filtered = self.filters[len(stateless) :], header
        if not _has_same_class(header, data.take(slice(0))):
            return None
        if later:
            if base_fit.degree > 1 or not _is_all_summarised(data, header):
                return None
            no_rows = split_summary(summarise(header, Layout.of(header)))
            if (found := fit_filters_to_summary(later, header, no_rows)) is None:
                return None
            filtered = found[1]
            if _fills_gaps(found[0], header):
                base_fit = replace(base_fit, incomplete=Incomplete.KEEP)
        if not _has_same_class(filtered, header) or not filtered.used_places:
            return None
        check_attributes(self.base, filtered)
        fit, refine = partial(self._fit_summary, first, header), base_fit.refine and _refine
        left_out = None if later else base_fit.leave_one_out
        return replace(
            base_fit,
            fit=fit,
            refine=refine,
            forms=base_fit.forms & Form.TESTABLE if later else base_fit.forms,
            prepare=first if stateless else None,
            filters_summary=bool(later),
            leave_one_out=left_out and partial(_leave_one_out, first, left_out),
        )

    def _fit_summary(self, first: Chain, header: Dataset, summary: AnySummary) -> FilteredModel:
        """`summary` is of rows that passed the filters `first`, which gave them this `header`."""
        steps, later = first.steps, self.filters[len(first.steps) :]
        if later and summary.held is not None:
            fitted, filtered = fit_filters(later, summary.held)
            return self._model(Chain(steps=steps + fitted.steps), filtered, self.base.fit(filtered))
        if later:
            found = fit_filters_to_summary(later, header, split_summary(summary))
            assert found is not None
            fitted, header, columns = found
            steps, summary = steps + fitted.steps, join_summary(columns, header)
            lacking = (i for i in header.used_places if columns[i].missing is not None)
            header = header.with_history(filled=tuple(header.names[index] for index in lacking))
        model = fit_model(self.base, header, summary, is_final=False)
        return self._model(Chain(steps=steps), header, model)

    def _model(self, filters: Transform, filtered: Dataset, model: Model) -> FilteredModel:
        through = " and ".join(map(weka_text, self.filters))
        return FilteredModel(
            description=f"FilteredClassifier using {weka_text(self.base)} "
            f"on data filtered through {through}",
            relation=filtered.relation,
            filters=filters,
            model=model,
        )
