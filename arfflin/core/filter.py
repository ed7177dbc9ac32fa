"""The recipe that learns, from some rows, a change to apply to any rows."""

import functools
import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from arfflin.common.arrays import Mask
from arfflin.common.errors import PluginError
from arfflin.common.plugin_errors import plugin_errors
from arfflin.core.component import Component, as_weka_option, weka_words
from arfflin.core.hooks import wrap_hook
from arfflin.core.weka_flags import FILTER_FLAGS
from arfflin.data.attribute import Kind
from arfflin.data.class_labels import with_class_attribute
from arfflin.data.dataset import Dataset
from arfflin.data.history import History
from arfflin.data.retype import with_kind
from arfflin.data.roles import Role
from arfflin.data.rows import as_dataset, with_dependence
from arfflin.data.schema import Schema
from arfflin.data.transform import Chain, Transform
from arfflin.data.weights import with_countable_weights
from arfflin.linear.summaries.by_attribute import SummaryColumn
from arfflin.registry import substitutes
from arfflin.registry.lookup import Registry

SummaryColumns = list[SummaryColumn]


class Filter(Component):
    """Declare options as fields, and write a `fit` that returns a `Transform`."""

    registry: ClassVar[Registry[Any]] = Registry(
        "filter", "filter", FILTER_FLAGS, substitutes.FILTERS
    )

    is_stateless: ClassVar[bool] = False
    """Whether `fit` reads only the attributes, so that all folds can share its transform."""
    is_supervised: ClassVar[bool] = False
    """Whether it learns from the class, which flatters tests on the same rows; see `History`."""
    _fits_summaries: ClassVar[bool] = False

    as_weka: bool = as_weka_option()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if has_own_fit := wrap_hook(cls, "fit", _wrap_fit):
            cls.is_stateless = vars(cls).get("is_stateless", False)
        if has_own_fit or "fit_summary" in vars(cls):
            cls._fits_summaries = "fit_summary" in vars(cls)

    def fit(self, data: Dataset) -> Transform:
        """Return what is learned from `data`. Callers may also give a DataFrame, and `target=`."""
        raise PluginError(f"{type(self).__name__} has no fit method")

    def fit_summary(
        self, header: Dataset, columns: SummaryColumns
    ) -> tuple[Transform, SummaryColumns] | None:
        """Return what `fit` would learn from summarised rows, and the columns that it makes.

        `header` has the attributes and no rows, and `columns` has an entry for each. A filter that
        is a linear map may write this, and a subclass's own `fit` switches it off.
        """
        return None

    def learns_from_class(self, kind: str) -> bool:
        """Tell whether it learns from a class of this `kind`, "nominal" or "numeric"."""
        return self.is_supervised

    def for_data(self, data: Dataset) -> "Filter":
        """Return the filter with those options spelt out that `data` decides, for its name."""
        return self

    def reseeded(self, seed: Callable[[], int]) -> "Filter":
        """Return the filter with `seed()` as its seed, if what contains it is to choose that."""
        return self


class FittedFilter(Transform):
    """A filter's transform, for any data that has the columns which it was fitted on."""

    name: str
    suffix: str
    """What the relation's name gains, as in Weka."""
    schema: Schema
    step: Transform
    is_supervised: bool = False

    def apply(self, data: Dataset) -> Dataset:
        changed = self._run(self.step.apply, data)
        if len(changed) != len(data):
            remedy = "choose training rows in apply_to_training"
            raise PluginError(f"{self.name}'s apply must keep the rows that it is given; {remedy}")
        return changed

    def apply_to_training(self, data: Dataset) -> Dataset:
        data = as_dataset(data)
        if type(self.step).apply_to_training is Transform.apply_to_training:
            changed, history = self.apply(data), History(is_selected=self.is_supervised)
        else:
            changed, history = self._choose_rows(data)
        history |= History(filled=_filled_columns(data, changed))
        return replace(changed, history=data.history | changed.history | history)

    def _choose_rows(self, data: Dataset) -> tuple[Dataset, History]:
        """Return the training rows, and what following each of them shows the step to have done."""
        numbered = replace(data, origin=replace(data.origin, rows=np.arange(len(data))))
        changed = self._run(self.step.apply_to_training, numbered)
        rows = changed.origin.rows
        if rows is None and len(changed) != len(data):
            return changed, History(is_resampled=True)
        rows = np.arange(len(data)) if rows is None else rows
        counts = np.bincount(rows, minlength=len(data))
        is_resampled = bool((counts > 1).any() or (self.is_supervised and not counts.all()))
        is_reweighted = not np.array_equal(changed.weights, data.weights[rows])
        is_selected = self.is_supervised and changed.attributes != data.attributes
        followed = None if data.origin.rows is None else data.origin.rows[rows]
        changed = replace(changed, origin=replace(changed.origin, rows=followed))
        return changed, History((), is_selected, is_resampled, is_reweighted)

    def apply_to_batch(self, data: Dataset) -> Dataset:
        if type(self.step).apply_to_batch is Transform.apply_to_batch:
            return self.apply(data)
        return self._run(self.step.apply_to_batch, data)

    def drops_from_batch(self) -> bool:
        return self.step.drops_from_batch()

    def text_columns(self) -> set[str]:
        return self.step.text_columns()

    def reads_column(self, name: str) -> bool:
        return (
            any(a.name == name for a in self.schema.attributes) and name not in self.schema.unused
        )

    def stands_in(self, data: Dataset) -> Mask:
        return self.step.stands_in(self.schema.apply(data))

    def _run(self, method: Callable[[Dataset], Dataset], data: Dataset) -> Dataset:
        data = self.schema.apply(as_dataset(data))
        with plugin_errors(f"{self.name} failed"):
            changed = method(data)
        if not isinstance(changed, Dataset):
            raise PluginError(f"{self.name} returned {type(changed).__name__}, not a Dataset")
        # What was known of the data stays, even if the step has built a new dataset.
        for restore in (self._with_roles, self._with_dependence, _with_positive):
            changed = restore(changed, data)
        return replace(changed, relation=changed.relation + self.suffix)

    def _with_roles(self, changed: Dataset, data: Dataset) -> Dataset:
        # An identifier that the filter has changed is a new column, whose role is open again.
        reopened = {name for name, role in data.unused.items() if role is Role.IDENTIFIER}
        reopened -= self.schema.unused.keys() | {
            name for name, role in changed.roles.items() if role is Role.PREDICTOR
        }
        return changed.with_roles({**data.roles, **changed.roles, **dict.fromkeys(reopened)})

    def _with_dependence(self, changed: Dataset, data: Dataset) -> Dataset:
        if changed.dependence or not (known := data.dependence):
            return changed
        if len(changed) == len(data):
            return replace(changed, dependence=known)
        if known.name not in changed.names:
            cause = f"{self.name} made rows that have no {known.role}"
            raise PluginError(f"{cause}; choose them with data.take, or keep the column")
        return with_dependence(changed, **{known.role: known.name})


def _filled_columns(data: Dataset, changed: Dataset) -> tuple[str, ...]:
    """Return the names of the columns that have missing values in `data`, but not in `changed`."""
    if not data.has_missing.any() or len(changed) != len(data):
        return ()
    complete = set(itertools.compress(changed.names, ~changed.has_missing))
    return tuple(n for n in itertools.compress(data.names, data.has_missing) if n in complete)


def _with_positive(changed: Dataset, data: Dataset) -> Dataset:
    if None in (changed.target_index, data.target_index) or changed.target.positive:
        return changed
    is_lost = data.target.positive and changed.target == data.target
    return with_class_attribute(changed, data.target) if is_lost else changed


def fit_filters(filters: Iterable[Filter], data: Dataset) -> tuple[Chain, Dataset]:
    """Fit each filter on what the ones before it made of the training rows `data`.

    Returns the fitted filters as one transform, and the training rows as the last one left them.
    """
    chain, filtered = _fit_each(recipes := tuple(filters), data)
    late = {name for step in chain.steps[1:] for name in step.text_columns()}
    texts = [i for i, a in enumerate(data.attributes) if a.name in late and a.is_nominal]
    if texts and data.has_open_labels:
        # An earlier filter would take these texts of a table for labels, and lose the unseen ones.
        return _fit_each(recipes, with_kind(data, texts, Kind.STRING))
    return chain, filtered


def _fit_each(filters: Iterable[Filter], data: Dataset) -> tuple[Chain, Dataset]:
    steps = []
    for recipe in filters:
        steps.append(recipe.fit(data))
        data = steps[-1].apply_to_training(data)
    return Chain(steps=tuple(steps)), data


def fit_filters_to_summary(
    filters: Iterable[Filter], header: Dataset, columns: SummaryColumns
) -> tuple[Chain, Dataset, SummaryColumns] | None:
    """Like `fit_filters`, for a summary's `columns`. It is None if some filter needs the rows."""
    steps = []
    for recipe in filters:
        with plugin_errors(f"{type(recipe).__name__} failed to fit"):
            found = recipe.fit_summary(header, columns) if recipe._fits_summaries else None
        if found is None:
            return None
        steps.append(_fitted(recipe, found[0], header))
        lacking = _incomplete(header, columns)
        header, columns = steps[-1].apply(header), found[1]
        filled = lacking.intersection(header.names) - _incomplete(header, columns)
        header = header.with_history(filled=tuple(n for n in header.names if n in filled))
    return Chain(steps=tuple(steps)), header, columns


def _incomplete(header: Dataset, columns: SummaryColumns) -> set[str]:
    pairs = zip(header.names, columns, strict=True)
    return {name for name, column in pairs if column.missing is not None}


def _wrap_fit(fit: Callable[[Any, Dataset], Transform]) -> Any:
    @functools.wraps(fit)
    def wrapped(recipe: Filter, data: Any, *, target: int | str | None = None) -> Transform:
        data = as_dataset(data, target)
        data = data if recipe.as_weka else with_countable_weights(data)
        with plugin_errors(f"{type(recipe).__name__} failed to fit"):
            return _fitted(recipe, fit(recipe, data), data)

    return wrapped


def _fitted(recipe: Filter, step: Transform, data: Dataset) -> FittedFilter:
    name = type(recipe).__name__
    if not isinstance(step, Transform):
        raise PluginError(f"{name}.fit returned {type(step).__name__}, not a Transform")
    schema = Schema.of(data, _passed_over(step, data)).with_texts(step.text_columns())
    suffix = "-" + "".join(weka_words(recipe.for_data(data)))
    is_nominal = data.target_index is not None and data.target.is_nominal
    learned = recipe.learns_from_class("nominal" if is_nominal else "numeric")
    return FittedFilter(name=name, suffix=suffix, schema=schema, step=step, is_supervised=learned)


def _passed_over(step: Transform, data: Dataset) -> list[str]:
    """Return the unused columns that no output depends on, so that other data may lack them."""
    if not data.unused:
        return []
    result = step.apply(data.take(slice(1)))
    kept = {id(a) for a in result.attributes if result.roles.get(a.name) is not Role.PREDICTOR}
    removed = {
        name for name in data.unused.keys() - set(result.names) if not step.reads_column(name)
    }
    return [
        a.name
        for a in data.attributes
        if a.name in data.unused
        and (id(a) in kept or a.name in removed or data.unused[a.name].divides_rows)
    ]
