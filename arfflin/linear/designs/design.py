"""The design matrix of a linear model, computed from a summary without reading any row."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.linear.designs.terms import NUMBER, Terms
from arfflin.linear.designs.terms import Term as Term
from arfflin.linear.designs.terms import term_matrix as term_matrix
from arfflin.linear.summaries.summary import AnySummary, Summary
from arfflin.numerics.scaling import deviation_of_scaled
from arfflin.numerics.sorting import order_by_mean

MAX_CACHED_WIDTH = 100


@dataclass(frozen=True)
class Outline:
    """What a model needs to know of its terms and its response, however it is solved.

    Attributes:
        summary: The summary that it was computed from.
        table: The terms, as arrays.
        is_constant: Whether each term is constant, of shape (terms,).
        is_filled: Whether its attribute is missing in any training row with weight.
        response_mean: The weighted mean of the response.
        response_is_constant: Whether the response has one value in all rows.
    """

    summary: AnySummary
    table: Terms
    is_constant: Mask
    is_filled: Mask
    response_mean: float
    response_is_constant: bool

    @functools.cached_property
    def terms(self) -> tuple[Term, ...]:
        """One `Term` for each column, which any model can hold and store."""
        return tuple(self.table)

    @functools.cached_property
    def stand_in_references(self) -> Integers:
        """The terms of the first labels that have rows, where the very first label has none."""
        table = self.table
        seen = np.flatnonzero((table.labels > 0) & ~self.is_constant)
        owners, firsts = np.unique(table.owners[seen], return_index=True)
        is_whole = np.bincount(table.owners[seen], table.means[seen])[owners] > 1 - 1e-12
        return seen[firsts[is_whole & ~np.isin(owners, table.owners[table.labels == 0])]]

    @property
    def means(self) -> Floats:
        """The training mean of each term, of shape (terms,)."""
        return self.table.means

    @property
    def deviations(self) -> Floats:
        """The training standard deviation of each term, of shape (terms,)."""
        return self.table.deviations


@dataclass(frozen=True)
class Design(Outline):
    """A small least-squares problem that has the same solution as that of all the rows.

    It has k rows, as many as the summary's R factor. The first holds each column's projection on
    the column of ones, so the other rows are the centred problem.

    Attributes:
        matrix: The centred terms, of shape (k, terms).
        response: The centred response, of shape (k,).
    """

    summary: Summary
    matrix: Floats
    response: Floats
    _columns: "_Columns"

    @classmethod
    def of(
        cls, summary: AnySummary, *, ordered_labels: bool = False, has_intercept: bool = True
    ) -> "Design":
        """Return the design of the rows that `summary` describes.

        Each label after the first gets an indicator, as with R's treatment contrasts.
        `ordered_labels` gives Weka's cumulative indicators instead. Without an intercept, the first
        label of the first nominal attribute gets a column too.
        """
        summary = summary.plain()
        build = _build_cached if summary.layout.width <= MAX_CACHED_WIDTH else cls._build
        return build(summary, ordered_labels, has_intercept)

    @classmethod
    def _build(cls, summary: Summary, ordered_labels: bool, has_intercept: bool) -> "Design":
        """Compute the design that `of` returns, without the cache."""
        columns = _Columns.of(summary, ordered_labels, has_intercept)
        mapped, predictors = columns.combine(summary.factor), np.arange(len(columns.terms) - 1)
        deviations = deviation_of_scaled(mapped[1:], summary.weight)
        terms = replace(columns.terms, deviations=deviations).take(predictors)
        return cls(
            summary, replace(terms, source=None), columns.is_constant[:-1], columns.is_filled[:-1],
            float(columns.terms.means[-1]), bool(columns.is_constant[-1]), mapped[:, :-1],
            mapped[:, -1], columns,
        )  # fmt: skip

    @property
    def ones(self) -> Floats:
        """The intercept's column in the same basis as `matrix`, of shape (k,)."""
        return self.summary.factor[:, 0]

    def missing_indicators(self, expanded: Floats) -> Floats:
        """Return a column for each predictor that has missing values, of shape (n, predictors).

        It is 1 in the rows that lack the value, in the basis of n rows of `expanded` columns.
        """
        layout = self.summary.layout
        nominal = set(self.table.owners[self.is_filled & (self.table.labels != NUMBER)].tolist())
        ones, body = expanded[:, 0], expanded[:, 1 : 1 + layout.width]
        unlabelled = [ones - body[:, layout.spans[i]].sum(axis=1) for i in sorted(nominal)]
        return np.column_stack([expanded[:, 1 + layout.width :], *unlabelled])

    def unweighted(self) -> tuple[Floats, Floats]:
        """Return a matrix (n, terms) and a response (n,) for the unweighted squared error.

        Under any slopes, their residuals have the same norm as the unweighted training residuals.
        """
        factor = self.summary.unweighted_factor
        if factor is None:
            return self.matrix[1:], self.response[1:]
        return self.project(factor)

    def project(self, expanded: Floats) -> tuple[Floats, Floats]:
        """Return the centred terms (n, terms) and response (n,) of n rows of expanded columns."""
        mapped = self._columns.combine(expanded)
        return mapped[:, :-1], mapped[:, -1]

    def project_response(self, expanded: Floats) -> Floats:
        """Return the response of `project` alone, of shape (n,)."""
        layout = self.summary.layout
        own = expanded[:, 1 + layout.target_span.start + self.summary.label]
        centred = own - expanded[:, 0] * self.response_mean * layout.target.is_nominal
        return centred * (not self.response_is_constant)


# The learners of a grid ask for the same designs, one for each fold, again and again.
_build_cached = functools.lru_cache(maxsize=32)(Design._build)


@dataclass(frozen=True)
class _Columns:
    """The terms and last the response, as linear combinations of a summary's expanded columns.

    Attributes:
        terms: Their description, without deviations.
        is_constant, is_filled: As in `Outline`, of shape (columns,).
        sources: The expanded column of each number or single label, of shape (columns,).
        nominal: For each nominal attribute, its index, its columns here and its expanded columns.
    """

    terms: Terms
    is_constant: Mask
    is_filled: Mask
    sources: Integers
    nominal: list[tuple[int, slice, slice]]

    @classmethod
    def of(cls, summary: Summary, ordered_labels: bool, has_intercept: bool) -> "_Columns":
        """Return the columns of `summary`, coded as `Design.of` says."""
        layout, target = summary.layout, summary.layout.target_index
        sources = np.r_[
            layout.term_columns(has_intercept), layout.target_span.start + summary.label
        ]
        owners, positions = layout.owners[sources], layout.positions[sources]
        is_number = ~layout.is_indicator[sources]
        means, known = summary.mean[sources], summary.known_weight[sources]
        is_constant = summary.minimum[sources] >= summary.maximum[sources]
        orders, nominal = {}, []
        for owner in dict.fromkeys(owners[~is_number].tolist()):
            span, (first, *rest) = layout.spans[owner], np.flatnonzero(owners == owner).tolist()
            own, weights = slice(first, first + 1 + len(rest)), summary.known_weight[span]
            if is_ordered := ordered_labels and owner != target:
                sums = summary.label_sums[layout.is_indicator[: span.start].sum() :, summary.label]
                orders[owner] = order_by_mean(sums[: len(weights)], weights)
                weights = weights[orders[owner]]
            means[own], is_constant[own] = label_shares(weights, is_ordered)[:, positions[own]]
            known[own] = weights.sum()
            nominal.append((owner, own, span))
        labels, powers = np.where(is_number, NUMBER, positions), positions * is_number + 1
        terms = Terms(layout.attributes, owners, labels, powers, means, means * np.nan, orders)
        return cls(terms, is_constant, known < summary.weight * (1 - 1e-12), sources, nominal)

    def combine(self, expanded: Floats) -> Floats:
        """Map rows of expanded columns to shape (rows, columns). A constant column becomes 0."""
        body, terms = expanded[:, 1:], self.terms
        mapped = body[:, self.sources]
        for owner, own, span in self.nominal:
            if owner in terms.orders:
                tails = np.cumsum(body[:, span][:, terms.orders[owner][::-1]], axis=1)[:, ::-1]
                mapped[:, own] = tails[:, terms.labels[own]]
            mapped[:, own] -= np.outer(body[:, span].sum(axis=1), terms.means[own])
        mapped[:, self.is_constant] = 0
        return mapped


def label_shares(weights: Floats, is_cumulative: bool) -> Floats:
    """Return the mean of each label's term, and 1 if it is constant, of shape (2, labels).

    `weights` are those of the labels. A cumulative term is 1 for its label and all later ones.
    """
    inside, seen = weights, (weights > 0).astype(np.intp)
    if is_cumulative:
        inside, seen = np.cumsum(inside[::-1])[::-1], np.cumsum(seen[::-1])[::-1]
    is_whole = seen == np.count_nonzero(weights)
    shares = np.where(is_whole, seen > 0, inside / (weights.sum() or 1))
    return np.array([shares, is_whole | (seen == 0)])
