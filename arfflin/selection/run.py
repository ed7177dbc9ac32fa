"""Running an evaluator and a search on some data, and on each of its folds."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from arfflin.common.departures import (
    AS_WEKA_HINT,
    collect_departures,
    is_collecting,
    record_departure,
)
from arfflin.common.errors import DataError, PluginError, UsageError, note, quote
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core import capabilities
from arfflin.core.classes import wants_labels, with_chosen_positive
from arfflin.core.component import children
from arfflin.core.learner import Learner
from arfflin.data.class_labels import with_class_as_labels
from arfflin.data.dataset import Dataset
from arfflin.data.identifiers import identifier_note, mark_identifiers
from arfflin.data.roles import Role
from arfflin.data.rows import as_dataset
from arfflin.data.weights import with_countable_weights
from arfflin.evaluation.resamplings import CrossValidation
from arfflin.selection.base import AttributeEvaluator, Candidates, Evaluator, Search, SingleScorer
from arfflin.selection.result import Selection


def select_attributes(
    evaluator: Any,
    data: Any,
    search: Any = None,
    *,
    target: int | str | None = None,
    folds: int | None = None,
    seed: int = 1,
) -> Selection:
    """Choose the predictors of `data`, a Dataset or a DataFrame.

    Parameters:
        evaluator, search: Each a name with flags, or an instance. The search is by default `Ranker`
            for an evaluator of single attributes, and `BestFirst` for one of subsets.
        target: The class, by name or by index from 0.
        folds, seed: Also select on the training rows of so many folds, shuffled by this seed.
    """
    evaluator, data = Evaluator.from_spec(evaluator), as_dataset(data, target)
    search = search_for(evaluator, search)
    carried = [name for name in data.unused if not data.attributes[data.index(name)].is_pooled]
    if evaluator.makes_columns and folds is not None:
        cause = f"{type(evaluator).__name__} makes other columns in each fold"
        raise UsageError(f"{cause}, so they cannot be compared; leave out -x")
    with nullcontext(set[str]()) if is_collecting() else collect_departures() as reasons:
        data = _screened(evaluator, data)
        selection = (_select_new if evaluator.makes_columns else _select)(evaluator, search, data)
        if folds is not None:
            trains = CrossValidation(folds=folds).split(data, seed).trains()
            each = tuple(_select(evaluator, search, data.take(rows)) for rows in trains)
            selection = replace(selection, folds=each, seed=seed)
    for reason in sorted(reasons):
        note(f"{reason}; {AS_WEKA_HINT}")
    names = [attribute.name for attribute in selection.attributes]
    return replace(selection, carried=tuple(map(names.index, carried)))


def search_for(evaluator: Evaluator, spec: Any = None) -> Search:
    """Return the search that `spec` names, or the usual one, if it suits the `evaluator`."""
    is_single = isinstance(evaluator, AttributeEvaluator)
    usual = "Ranker" if is_single else "BestFirst"
    search = Search.from_spec(f"arfflin.{usual}" if spec is None else spec)
    if not isinstance(evaluator, search.evaluates):
        scores = "single attributes" if is_single else "subsets"
        cause = f"{type(evaluator).__name__} scores {scores}, which {type(search).__name__}"
        raise UsageError(f"{cause} cannot search; use {usual}")
    return search.with_options(as_weka=True) if evaluator.as_weka else search


def _screened(evaluator: Evaluator, data: Dataset) -> Dataset:
    """Return `data` with its class settled and its identifiers marked, or refuse it."""
    data = data if evaluator.as_weka else with_countable_weights(data)
    if not evaluator.makes_columns:
        data = _with_settled_class(evaluator, data)
    if not (evaluator.as_weka or evaluator.keep_identifiers):
        data = mark_identifiers(data)
    if names := [name for name, role in data.unused.items() if role is Role.IDENTIFIER]:
        record_departure(identifier_note(names))
    return data


def _with_settled_class(evaluator: Evaluator, data: Dataset) -> Dataset:
    inner = (learner.target_kinds() for learner in children(evaluator, Learner))
    if wants_labels(evaluator, set(evaluator.targets).intersection(*inner), data):
        data = with_class_as_labels(data)
    data = with_chosen_positive(evaluator, data)
    name, target = type(evaluator).__name__, data.target
    if capabilities.target_kind(target) not in evaluator.targets:
        remedy = "use CorrelationAttributeEval or CfsSubsetEval"
        if not target.is_nominal:
            labels = f"read it as labels with --nominal {quote(target.name)}"
            remedy = f"{remedy}, {labels}" if target.is_number else labels
        cause = f"{name} cannot take the {target.kind} class {quote(target.name)}"
        raise DataError(f"{cause}; {remedy}, or choose another class with -c", data.source)
    capabilities.require_target(name, evaluator.targets, data)
    return data


def _select_new(evaluator: Evaluator, search: Search, data: Dataset) -> Selection:
    """Return the selection among the columns that the `evaluator` makes of `data`."""
    with plugin_errors(f"{type(evaluator).__name__} with {type(search).__name__} failed to select"):
        making, merits, description, suffix = evaluator.new_columns(data)
        made = making.apply(data.take(slice(0)))
        found = search.search(SingleScorer(merits), Candidates(made, tuple(range(len(merits)))))
    lines = found.text or f"\t{search}\n"
    return Selection(
        attributes=made.attributes,
        class_index=made.target_index,
        indices=tuple(found.chosen),
        merit=found.merit,
        ranking=found.ranking,
        method=f"Search Method:\n{lines}\nAttribute Evaluator (unsupervised):\n{description}",
        making=making,
        suffix=suffix,
    )


def _select(evaluator: Evaluator, search: Search, data: Dataset) -> Selection:
    name = type(evaluator).__name__
    places = tuple(data.used_places)
    if not places:
        cause = "there is no attribute to select besides the class and any identifiers"
        if any(attribute.is_pooled for attribute in data.predictors):
            cause += "; turn text into columns with StringToWordVector first"
        raise DataError(cause, data.source)
    used = data.select([*places, data.class_index])
    capabilities.refuse_text(name, used)
    capabilities.require_finite(used)
    labelled = used.labelled()
    capabilities.require_labelled_weight(labelled.weights.sum(), used)
    used = used if evaluator.takes_unlabelled else labelled
    with plugin_errors(f"{name} with {type(search).__name__} failed to select"):
        scorer = evaluator.scorer(used)
        found = search.search(scorer, Candidates(data, places))
        if len(set(found.chosen) & set(range(len(places)))) < len(found.chosen):
            raise PluginError(f"{type(search).__name__} must choose distinct candidates, from 0")
        chosen = scorer.complete(found.chosen) if found.ranking is None else found.chosen
        description = evaluator.describe(used)
    kind = "Attribute" if isinstance(evaluator, AttributeEvaluator) else "Attribute Subset"
    target = f"({capabilities.target_kind(data.target)}): {data.class_index + 1} {data.target.name}"
    lines = found.text or f"\t{search}\n"
    return Selection(
        attributes=data.attributes,
        class_index=data.class_index,
        indices=tuple(places[number] for number in chosen),
        merit=found.merit,
        ranking=found.ranking and {places[n]: float(m) for n, m in found.ranking.items()},
        method=f"Search Method:\n{lines}\n{kind} Evaluator (supervised, Class {target}):\n"
        + description,
    )
