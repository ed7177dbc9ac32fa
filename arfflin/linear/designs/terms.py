"""The columns of a linear model, and its values in some rows."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.records import Record
from arfflin.data.attribute import Attribute, Kind, unique_name
from arfflin.data.dataset import Dataset
from arfflin.linear.summaries.layout import label_codes, powers

NUMBER = -1
"""The label of a column that is a number."""


class Term(Record):
    """One column of a linear model: a power of a number, or an indicator of a set of labels.

    Attributes:
        name: The name under which the coefficient is printed.
        attribute: The index of the attribute that the term is computed from.
        mean: The training mean, which also replaces a missing value.
        deviation: The training standard deviation.
        power: The exponent of a numeric attribute.
        labels: The indices of the labels for which the term is 1, or None for a number.
        column: The name of the attribute, if the term has been given it.
        is_date: Whether that attribute is a date, whose values are milliseconds.
    """

    name: str
    attribute: int
    mean: float
    deviation: float
    power: int = 1
    labels: tuple[int, ...] | None = None
    column: str = ""
    is_date: bool = False

    def values(self, data: Dataset) -> Floats:
        """Return the term's value in each row of `data`, of shape (rows,), with none missing."""
        column = data.column(self.attribute)
        if self.labels is None and self.power == 1 and not data.has_missing[self.attribute]:
            return column
        missing = np.isnan(column)
        if self.labels is not None:
            member = np.zeros(len(data.attributes[self.attribute].labels) + 1)
            member[list(self.labels)] = 1
            member[-1] = self.mean
            return member[np.where(missing, -1, column).astype(np.intp)]
        if self.power > 1:
            column = powers(column, self.power, self.name)[-1]
        return np.where(missing, self.mean, column) if missing.any() else column


def term_matrix(terms: Sequence[Term], data: Dataset) -> Floats:
    """Return the values of `terms` in the rows of `data`, of shape (rows, terms)."""
    matrix = np.empty((len(data), len(terms)), order="F")
    for index, term in enumerate(terms):
        matrix[:, index] = term.values(data)
    return matrix


@dataclass(frozen=True, eq=False)
class Terms(Sequence[Term]):
    """Terms as arrays of shape (terms,). A fold's model needs neither their names nor objects.

    Attributes:
        attributes: The dataset's attributes.
        owners: The index of each term's attribute, in increasing order.
        labels: The label for which the term is 1, or `NUMBER`.
        powers, means, deviations: As in `Term`.
        orders: The labels in order, by the index of each attribute whose terms are cumulative.
            Such a term's label is a position in that order, and it is 1 for all labels from there.
        source: The terms that these were taken from, and their indices there.
    """

    attributes: tuple[Attribute, ...]
    owners: Integers
    labels: Integers
    powers: Integers
    means: Floats
    deviations: Floats
    orders: Mapping[int, list[int]] = field(default_factory=dict)
    source: "tuple[Terms, Integers] | None" = None

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, index: Any) -> Any:
        return self._objects[index]

    def __iter__(self) -> Iterator[Term]:
        return iter(self._objects)

    def take(self, indices: Integers) -> "Terms":
        """Return the terms at the increasing `indices`."""
        names = "owners", "labels", "powers", "means", "deviations"
        arrays: dict[str, Any] = {name: getattr(self, name)[indices] for name in names}
        return replace(self, **arrays, source=(self, indices))

    @functools.cached_property
    def names(self) -> list[str]:
        """A unique name for each term."""
        if self.source:
            return [self.source[0].names[index] for index in self.source[1].tolist()]
        ordered = {
            owner: [self.attributes[owner].labels[label] for label in order]
            for owner, order in self.orders.items()
        }
        taken: set[str] = set()
        names = []
        for owner, label, power in self._keys():
            name = self.attributes[owner].name + (f"^{power}" if power > 1 else "")
            if owner in ordered:
                name += "=" + ",".join(ordered[owner][label:])
            elif label != NUMBER:
                name += "=" + self.attributes[owner].labels[label]
            names.append(unique_name(name, taken))
        return names

    def _keys(self) -> Iterator[tuple[int, int, int]]:
        return zip(self.owners.tolist(), self.labels.tolist(), self.powers.tolist(), strict=True)

    @functools.cached_property
    def _objects(self) -> tuple[Term, ...]:
        def labels(owner: int, label: int) -> tuple[int, ...] | None:
            if owner in self.orders:
                return tuple(self.orders[owner][label:])
            return None if label == NUMBER else (label,)

        return tuple(
            Term(
                name=name,
                attribute=i,
                mean=mean,
                deviation=sd,
                power=power,
                labels=labels(i, at),
                column=self.attributes[i].name,
                is_date=self.attributes[i].kind is Kind.DATE,
            )
            for name, (i, at, power), mean, sd in zip(
                self.names, self._keys(), self.means.tolist(), self.deviations.tolist(), strict=True
            )
        )

    def label_effects(self, slopes: Floats) -> Iterator[tuple[int, Floats]]:
        """Yield each nominal attribute's index, and the effects of its labels and of no label."""
        for owner in dict.fromkeys(self.owners[self.labels != NUMBER].tolist()):
            own = slice(*self.owners.searchsorted([owner, owner + 1]))
            effects = np.zeros(len(self.attributes[owner].labels) + 1)
            effects[self.labels[own]] = slopes[own]
            if owner in self.orders:
                effects[self.orders[owner]] = np.cumsum(effects[:-1])
            effects[-1] = self.means[own] @ slopes[own]
            yield owner, effects


def _label_effects(terms: Sequence[Term], slopes: Floats, data: Dataset) -> dict[int, Floats]:
    """Return what `Terms.label_effects` yields, for any sequence of terms."""
    if isinstance(terms, Terms):
        return dict(terms.label_effects(slopes))
    tables: dict[int, Floats] = {}
    for term, slope in zip(terms, slopes.tolist(), strict=True):
        if term.labels is not None:
            if term.attribute not in tables:
                tables[term.attribute] = np.zeros(len(data.attributes[term.attribute].labels) + 1)
            tables[term.attribute][list(term.labels)] += slope
            tables[term.attribute][-1] += slope * term.mean
    return tables


def _arrays(terms: Sequence[Term]) -> tuple[Integers, Integers, Floats]:
    """Return each term's attribute, its power or 0 for an indicator, and its mean."""
    if isinstance(terms, Terms):
        return terms.owners, terms.powers * (terms.labels == NUMBER), terms.means
    return (
        np.array([term.attribute for term in terms], dtype=np.intp),
        np.array([term.power * (term.labels is None) for term in terms], dtype=np.intp),
        np.array([term.mean for term in terms]),
    )


def linear_values(terms: Sequence[Term], slopes: Floats, data: Dataset) -> Floats:
    """Return the sum of `terms` times `slopes` (terms,) in each row of `data`, as (rows,)."""
    if (
        data.is_sparse
        and isinstance(terms, Terms)
        and not terms.orders
        and (terms.powers == 1).all()
    ):
        cells = sparse_terms(data, terms.owners, terms.labels, terms.means)
        return np.asarray(cells @ slopes + slopes[terms.labels == 0].sum())
    owners, exponents, means = _arrays(terms)
    is_plain = exponents == 1
    total = number_sums(data, owners[is_plain], slopes[is_plain], means[is_plain])
    for index in np.flatnonzero(exponents > 1).tolist():
        total += slopes[index] * terms[index].values(data)
    for owner, effects in _label_effects(terms, slopes, data).items():
        total += effects[label_codes(data.column(owner), len(effects) - 1)]
    return total


def sparse_terms(data: Dataset, owners: Integers, labels: Integers, means: Floats) -> Any:
    """Return numbers and indicators of single labels in `data`, as a CSC array.

    The arguments are as in `Terms`, and `means` replace missing values. A first label is the one
    that is not stored, so its indicator is taken less 1.
    """
    from scipy import sparse

    stored = sparse.csc_array(data.values[:, owners])
    cells, counts = stored.data, np.diff(stored.indptr)
    if (labels != NUMBER).any():
        wanted = np.repeat(labels, counts)
        cells = np.where(wanted == NUMBER, cells, (cells == wanted) - 1.0 * (wanted == 0))
    if (is_missing := np.isnan(stored.data)).any():
        cells = np.where(is_missing, np.repeat(means - (labels == 0), counts), cells)
    stored.data = cells
    return stored


def number_sums(data: Dataset, columns: Integers, slopes: Floats, means: Floats) -> Floats:
    """Return the `columns` of `data` times `slopes`, as (rows,). `means` replace missing values."""
    if data.is_sparse:
        return np.asarray(
            sparse_terms(data, columns, np.full(len(columns), NUMBER), means) @ slopes
        )
    if not len(columns):
        return np.zeros(len(data))
    is_run = (np.diff(columns) == 1).all()
    block = data.values[:, columns[0] : columns[-1] + 1] if is_run else data.matrix(columns)
    # Unlike a matrix product, this gives equal rows equal sums wherever they lie, so ties stay.
    total: Floats = np.einsum("ij,j->i", block, slopes)
    if np.isnan(total).any():
        missing: Mask = np.isnan(block)
        total = np.einsum("ij,j->i", np.where(missing, means, block), slopes)
    return total
