"""Weka's NumericToNominal, StringToNominal and NominalToString."""

import numpy as np

from arfflin import (
    Attribute,
    Dataset,
    DatePattern,
    Filter,
    Kind,
    Role,
    Transform,
    factorize,
    format_number,
    note,
    pluralize,
    quote,
    recode,
    register,
    with_kind,
)
from arfflin.filters.columns import (
    WEKA_PACKAGE,
    columns_option,
    explicit_indices,
    invert_option,
    is_offered,
    named_column_error,
    named_indices,
)


class Relabel(Transform):
    """A transform that makes columns nominal, given their `labels` by column index.

    A value that the training data did not have becomes missing.
    """

    labels: dict[int, tuple[str, ...]]

    @classmethod
    def learn(cls, data: Dataset, indices: list[int]) -> "Relabel":
        """Return the transform whose labels are the distinct values of these columns."""
        return cls(labels={index: _factorize_as_text(data, index)[0] for index in indices})

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the columns nominal, and note any unseen values."""
        changes = {}
        for index, labels in self.labels.items():
            (texts, codes), old = _factorize_as_text(data, index), data.attributes[index]
            indices = {label: position for position, label in enumerate(labels)}
            new = Attribute(old.name, Kind.NOMINAL, labels, weight=old.weight)
            column = recode(codes, list(map(indices.get, texts)))
            if lost := int(np.isnan(column).sum() - np.isnan(codes).sum()):
                note(f"{quote(old.name)} has {pluralize(lost, 'value')} unseen before, now missing")
            changes[index] = [(new, column)]
        return data.with_columns(changes)


def _factorize_as_text(data: Dataset, index: int) -> tuple[tuple[str, ...], np.ndarray]:
    if pattern := data.attributes[index].date_format:
        dates = DatePattern(pattern)
        return factorize(data, index, lambda moment: str(dates.format(np.array([moment]))[0]))
    return factorize(data, index, lambda number: format_number(number, 6))


@register
class NumericToNominal(Filter):
    """Makes numeric columns nominal, even the class. Labels have up to six decimals."""

    weka_name = WEKA_PACKAGE + "NumericToNominal"
    example = "-R 1"

    columns: str = columns_option()
    invert: bool = invert_option()

    def fit(self, data: Dataset) -> Relabel:
        """Return the transform that makes the selected numeric columns of `data` nominal."""
        named = explicit_indices(data, self)
        for index in named:
            if data.attributes[index].is_pooled:
                raise named_column_error(data, index, self, "is no number; use StringToNominal")
        covered = {i: data.attributes[i] for i in named_indices(data, self.columns, self.invert)}
        chosen = [i for i, a in covered.items() if a.is_number and is_offered(data, i, i in named)]
        return Relabel.learn(data, chosen)


@register
class StringToNominal(Filter):
    """Makes string columns nominal, with the labels in order of appearance."""

    weka_name = WEKA_PACKAGE + "StringToNominal"
    ignored_flags = {"-V": 0}

    columns: str = columns_option("last")

    def fit(self, data: Dataset) -> Relabel:
        """Return the transform that makes the selected string columns of `data` nominal."""
        for index in explicit_indices(data, self) if self.columns != "last" else ():
            if data.attributes[index].is_number:
                raise named_column_error(data, index, self, "is no text; use NumericToNominal")
        indices = named_indices(data, self.columns)
        return Relabel.learn(
            data, [index for index in indices if data.attributes[index].kind is Kind.STRING]
        )


class AsText(Transform):
    """A transform that makes the columns with these `names` strings."""

    names: tuple[str, ...]

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the columns as strings."""
        indices = list(map(data.index, self.names))
        # Text that was asked for is no identifier, however it varies.
        texts = [name for name in self.names if not data.role(name).divides_rows]
        return with_kind(data, indices, Kind.STRING).with_roles(
            dict.fromkeys(texts, Role.PREDICTOR)
        )

    def text_columns(self) -> set[str]:
        """Return the names of the columns."""
        return set(self.names)


@register
class NominalToString(Filter):
    """Converts nominal columns, even the class, to string columns."""

    weka_name = WEKA_PACKAGE + "NominalToString"
    example = "-C 1"

    columns: str = columns_option("last", "-C")

    def fit(self, data: Dataset) -> AsText:
        """Return the transform that makes the selected nominal columns of `data` strings."""
        covered = [data.attributes[index] for index in named_indices(data, self.columns)]
        return AsText(names=tuple(a.name for a in covered if a.kind in (Kind.NOMINAL, Kind.STRING)))
