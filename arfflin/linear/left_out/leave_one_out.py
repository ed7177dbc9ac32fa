"""Leave-one-out predictions of the linear learners, with NaN for each row that needs a refit.

Each function takes rows with a numeric class, and returns an array of shape (rows,).
"""

from collections.abc import Sequence

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.design import Design, Term
from arfflin.linear.elimination.batch import Rules
from arfflin.linear.elimination.rules import Method
from arfflin.linear.left_out import elimination
from arfflin.linear.left_out.downdate import LEAST_SHARE, NULL, Downdate, Settings
from arfflin.linear.solvers.least_squares import Penalty, solve
from arfflin.linear.summaries.forms import summarise
from arfflin.linear.summaries.layout import Layout

MAX_COLUMNS = 2_000
"""Beyond this many columns, dense factors are not worth making."""


def _tall_design(data: Dataset, degree: int = 1, **options: bool) -> Design | None:
    """Return the design of all rows, or None unless each fold has more rows than columns."""
    width = sum(len(a.labels) or degree for a in data.attributes if a.name not in data.unused)
    rows = int(np.count_nonzero(data.weights[~np.isnan(data.column(data.class_index))]))
    if width > min(rows - 3, MAX_COLUMNS):
        return None
    return Design.of(summarise(data, Layout.of(data, degree)), **options)


def _varying(design: Design) -> list[Term]:
    return [design.terms[index] for index in np.flatnonzero(~design.is_constant)]


@np.errstate(all="ignore")
def least_squares(data: Dataset, penalty: Penalty, degree: int) -> Floats:
    """Return the left-out predictions of `least_squares.solve`."""
    if (design := _tall_design(data, degree, has_intercept=penalty.intercept)) is None:
        return np.full(len(data), np.nan)
    settings = Settings(penalty.ridge, penalty.intercept, penalty.penalize_intercept)
    kept = [design.terms[index] for index in solve(design, penalty).columns]
    problem = Downdate(data, kept, settings)
    found = problem.predictions()
    if not penalty.ridge and any(data.has_missing[term.attribute] for term in design.terms):
        whole = (
            problem if len(kept) == len(design.terms) else Downdate(data, design.terms, settings)
        )
        found[_filling_may_decide(whole, len(kept))] = np.nan
    return found


def _filling_may_decide(whole: Downdate, kept: int) -> Mask:
    """Tell for each row whether filled values may alone tell its fold's columns apart.

    `whole` has all the terms, of which the fit of all rows has `kept`.
    """
    first = int(not whole.settings.intercept)
    parts = [slice(first, whole.width), slice(whole.width, -1), slice(first, -1)]
    terms, gaps, both = (
        int(np.sum(np.linalg.svd(whole.factor[:, part], compute_uv=False) > 10 * NULL))
        for part in parts
    )
    if not terms == both - gaps == kept + 1 - first:
        return np.ones(len(whole.data), dtype=bool)
    return whole.leverages_with_gaps() > 1 - LEAST_SHARE


@np.errstate(all="ignore")
def ridge(data: Dataset, penalty: float, standardise: bool) -> Floats:
    """Return the left-out predictions of a ridge on the columns of `Problem`."""
    if (design := _tall_design(data)) is None:
        return np.full(len(data), np.nan)
    terms = _varying(design)
    for index in sorted({term.attribute for term in terms if term.labels}):
        if len(data.attributes[index].labels) > 2:  # Then the first label has a column too.
            mean = max(1 - sum(term.mean for term in design.terms if term.attribute == index), 0)
            terms.append(Term(name="", attribute=index, mean=mean, deviation=0.5, labels=(0,)))
    scaled = [standardise and not term.labels for term in terms]
    return Downdate(data, terms, Settings(penalty, standardised=scaled, ddof=0)).predictions()


@np.errstate(all="ignore")
def selected(
    data: Dataset, penalty: float, method: Method, drop_collinear: bool, may_keep: bool
) -> Floats:
    """Return the left-out predictions of `rules.select`, on labels ordered by the class.

    With `may_keep`, a fold keeps collinear columns where dropping them clearly hurts.
    """
    if (design := _tall_design(data, ordered_labels=True)) is None:
        return np.full(len(data), np.nan)
    if design.response_is_constant:
        return np.full(len(data), design.response_mean)
    terms = _varying(design)
    problem = Downdate(data, terms, Settings(penalty, standardised=[True] * len(terms)))
    if terms and (drop_collinear or method is not Method.NONE):
        found = elimination.predictions(problem, Rules(penalty, method, drop_collinear), may_keep)
    else:
        found = problem.predictions()
    found[_may_reorder(data, terms)] = np.nan
    return found


def _may_reorder(data: Dataset, terms: Sequence[Term]) -> Mask:
    """Tell for each row whether leaving it out may change the order of some attribute's labels."""
    y = data.column(data.class_index)
    weights, y = data.weights * ~np.isnan(y), np.nan_to_num(y)
    found = np.zeros(len(data), dtype=bool)
    for index in {term.attribute for term in terms if term.labels}:
        # Swapping two labels only turns the sign of their one column.
        if (count := len(data.attributes[index].labels)) > 2:
            rows = np.flatnonzero(~np.isnan(data.column(index)) & (weights > 0))
            found[rows] |= _moves_label(data.column(index)[rows], count, y[rows], weights[rows])
    return found


def _moves_label(codes: Floats, count: int, y: Floats, weights: Floats) -> Mask:
    """Tell for each row whether its label's mean class may meet another's, or leave a tie."""
    labels, products = codes.astype(np.intp), weights * y
    sums, totals = np.bincount(labels, products, count), np.bincount(labels, weights, count)
    means, overall = sums / totals, sums.sum() / totals.sum()
    before, after = means[labels], (sums[labels] - products) / (totals[labels] - weights)
    margin, ascending = 1e-11 * np.abs(y).max(), np.sort(means[totals > 0])

    def passes(start: Floats | float, end: Floats) -> Floats:
        last = np.searchsorted(ascending, np.maximum(start, end) + margin)
        return np.asarray(last - np.searchsorted(ascending, np.minimum(start, end) - margin))

    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lowest, labels, y)
    np.maximum.at(highest, labels, y)
    is_level = (lowest == highest)[labels] & np.isin(y, (0, 1))  # Its mean stays exactly.
    moves = (passes(before, after) > 1) & ~is_level
    moves |= totals[labels] - weights <= LEAST_SHARE * totals[labels]
    if not totals.all():  # A label without rows takes the overall mean, which moves too.
        others = (sums.sum() - products) / (totals.sum() - weights)
        moves |= (passes(overall, others) > 0) | ((before - overall) * (after - others) <= 0)
        moves |= np.abs(after - others) < margin
    return np.asarray(moves)
