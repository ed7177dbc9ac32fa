"""Weka's filters that remove training rows by position or by value."""

import math
import re
from dataclasses import replace

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Filter,
    Integers,
    JavaRandom,
    Mask,
    Transform,
    UsageError,
    factorize,
    option,
    pluralize,
    quote,
    recode,
    register,
    stratified_order,
)
from arfflin.filters.columns import ALL, label_indices, one_column

UNSUPERVISED = "weka.filters.unsupervised.instance."
SUPERVISED = "weka.filters.supervised.instance."


class RowFilter(Filter):
    """A filter that learns nothing, and only chooses or weighs the training rows."""

    def choose(self, data: Dataset) -> Dataset:
        """Return the rows to learn from."""
        raise NotImplementedError

    def fit(self, data: Dataset) -> "ChooseRows":
        """Return the transform that applies `choose` to training rows."""
        return ChooseRows(recipe=self)


class ChooseRows(Transform):
    """A transform that lets its `recipe` choose training rows, and leaves others alone."""

    recipe: RowFilter

    def apply_to_training(self, data: Dataset) -> Dataset:
        """Return the chosen rows of `data`."""
        return self.recipe.choose(data)


def _invert_option() -> bool:
    return option(
        "-V", "Invert the selection, and output the rows that would be removed.", default=False
    )


@register
class RemovePercentage(RowFilter):
    """Removes the first rows, up to a percentage."""

    weka_name = UNSUPERVISED + "RemovePercentage"
    example = "-P 10"

    percentage: float = option(
        "-P", "The percentage of rows to remove.", default=50.0, minimum=0, maximum=100
    )
    invert: bool = _invert_option()

    def choose(self, data: Dataset) -> Dataset:
        """Return the rows after the cut, or those before it."""
        cut = math.floor(len(data) * self.percentage / 100 + 0.5)
        return data.take(slice(cut) if self.invert else slice(cut, None))


@register
class RemoveRange(RowFilter):
    """Removes rows by their numbers."""

    weka_name = UNSUPERVISED + "RemoveRange"
    example = "-R 1"

    invert: bool = _invert_option()
    rows: str = option(
        "-R", "The rows to remove, as numbers from 1 or ranges such as 1-10,90-last.", default=ALL
    )

    def choose(self, data: Dataset) -> Dataset:
        """Return the rows that are not listed, or those that are."""
        is_listed = np.zeros(len(data), dtype=bool)
        for part in filter(None, self.rows.replace(" ", "").split(",")):
            text = part.replace("first", "1").replace("last", str(max(len(data), 1)))
            if not re.fullmatch("0*[1-9][0-9]{0,17}(-0*[1-9][0-9]{0,17})?", text):
                raise UsageError(f"-R takes rows such as 1-10,90-last, not {quote(part)}")
            ends = list(map(int, text.split("-")))
            is_listed[min(ends) - 1 : max(ends)] = True
        return data.take(is_listed == self.invert)


@register
class RemoveDuplicates(RowFilter):
    """Removes each row that equals an earlier one."""

    weka_name = UNSUPERVISED + "RemoveDuplicates"

    def choose(self, data: Dataset) -> Dataset:
        """Return the first of each set of equal rows, in their order."""
        groups = np.zeros(len(data), dtype=np.int64)
        for index, attribute in enumerate(data.attributes):
            column = factorize(data, index)[1] if attribute.is_pooled else data.column(index)
            values, codes = np.unique(column, return_inverse=True)
            found, groups = np.unique(groups * len(values) + codes, return_inverse=True)
            if len(found) == len(data):
                return data
        return data.take(np.sort(np.unique(groups, return_index=True)[1]))


@register
class RemoveFolds(RowFilter):
    """Outputs one cross-validation fold of the rows, or with -V all the other folds."""

    weka_name = UNSUPERVISED + "RemoveFolds"
    example = "-V"

    seed: int = option(
        "-S", "The random seed for shuffling the rows first. 0 keeps their order.", default=0
    )
    invert: bool = _invert_option()
    folds: int = option("-N", "The number of folds.", default=10, minimum=2)
    fold: int = option(
        "-F", "The number of the fold to select, counted from 1.", default=1, minimum=1
    )

    def validate(self) -> None:
        """Refuse a fold that does not exist."""
        if self.fold > self.folds:
            raise UsageError(f"there is no fold {self.fold} (-F) among {self.folds} (-N)")

    def choose(self, data: Dataset) -> Dataset:
        """Return the fold's rows, or the other folds' rows."""
        if self.folds > len(data):
            cause = f"{pluralize(len(data), 'row')} cannot make {self.folds} folds"
            raise DataError(f"{cause}; give a smaller -N", data.source)
        parts = np.array_split(self._order(data), self.folds)
        chosen = parts.pop(self.fold - 1)
        return data.take(np.concatenate(parts) if self.invert else chosen)

    def _order(self, data: Dataset) -> Integers:
        return JavaRandom(self.seed).shuffle(len(data)) if self.seed > 0 else np.arange(len(data))


@register
class StratifiedRemoveFolds(RemoveFolds):
    """Outputs one stratified fold of the rows, or with -V all the other folds."""

    weka_name = SUPERVISED + "StratifiedRemoveFolds"

    def _order(self, data: Dataset) -> Integers:
        order = super()._order(data)
        if not data.target.is_nominal:
            return order
        return order[stratified_order(data.y[order], self.folds)]


class DropMatches(Transform):
    """A transform that drops the rows whose value in one column matches.

    Attributes:
        index: The column.
        limit: In a numeric column, values below this are dropped, or the others if `invert`.
        kept_labels: In a nominal column, the indices of the labels that stay.
        drops_missing: Whether rows without a value are dropped.
        prunes_labels: Whether the attribute loses the other labels.
        filters_batch: Whether the second file of batch mode loses such rows too.
    """

    index: int
    limit: float
    invert: bool
    kept_labels: tuple[int, ...]
    drops_missing: bool
    prunes_labels: bool
    filters_batch: bool

    def apply(self, data: Dataset) -> Dataset:
        """Return all rows of `data`. A label that the attribute loses becomes missing."""
        old = data.attributes[self.index]
        if not (self.prunes_labels and old.is_nominal):
            return data
        positions = {label: position for position, label in enumerate(self.kept_labels)}
        column = recode(data.column(self.index), list(map(positions.get, range(len(old.labels)))))
        new = replace(old, labels=tuple(old.labels[label] for label in self.kept_labels))
        return data.with_columns({self.index: [(new, column)]})

    def apply_to_training(self, data: Dataset) -> Dataset:
        """Return the rows of `data` that do not match."""
        return self.apply(data.take(self._is_kept(data)))

    def apply_to_batch(self, data: Dataset) -> Dataset:
        """Return the rows that do not match, or all of them under -F."""
        return self.apply_to_training(data) if self.filters_batch else self.apply(data)

    def drops_from_batch(self) -> bool:
        """Tell whether the second file of batch mode loses rows."""
        return self.filters_batch

    def _is_kept(self, data: Dataset) -> Mask:
        column = data.column(self.index)
        if data.attributes[self.index].is_nominal:
            is_kept = np.isin(column, self.kept_labels)
        else:
            is_kept = (column < self.limit) == self.invert
        return np.where(np.isnan(column), not self.drops_missing, is_kept)


@register
class RemoveWithValues(Filter):
    """Removes the rows that have certain labels, or a number below a limit."""

    weka_name = UNSUPERVISED + "RemoveWithValues"
    exemptions = {"units": "its threshold is in the units of the column"}
    example = "-C 2 -S -1 -L 1"

    limit: float = option(
        "-S", "For a numeric column, remove the rows whose value is below this.", default=0.0
    )
    column: str = option(
        "-C",
        "The column whose values decide which rows are removed.",
        default="last",
        metavar="COLUMN",
    )
    labels: str = option(
        "-L",
        "For a nominal column, remove the rows with these labels, given as names, numbers or "
        "ranges.",
        default=ALL,
    )
    invert: bool = option(
        "-V",
        "Invert the match, and remove the rows with the other labels or numbers.",
        default=False,
    )
    match_missing: bool = option(
        "-M", "Also remove the rows whose value is missing.", default=False
    )
    prune_labels: bool = option(
        "-H", "Also remove the dropped labels from the header.", default=False
    )
    first_batch_only: bool = option(
        "-F", "In batch mode, remove no rows from the second file (-r).", default=False
    )

    def fit(self, data: Dataset) -> DropMatches:
        """Return the transform that drops the matching rows."""
        index = one_column(data, self.column)
        attribute, kept = data.attributes[index], list[int]()
        if attribute.is_pooled:
            cause = "RemoveWithValues needs numbers or labels; put StringToNominal first"
            raise DataError(cause, data.source, attribute=attribute.name)
        if attribute.is_nominal:
            listed = label_indices(data, index, self.labels)
            kept = listed if self.invert else sorted({*range(len(attribute.labels))} - {*listed})
        return DropMatches(
            index=index,
            limit=self.limit,
            invert=self.invert,
            kept_labels=tuple(kept),
            drops_missing=self.match_missing,
            prunes_labels=self.prune_labels,
            filters_batch=not self.first_batch_only,
        )
