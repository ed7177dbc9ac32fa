"""Sandwich estimates of a covariance, from one pass over the training rows.

HC3 is that of MacKinnon and White (1985), and clustered errors are those of Liang and Zeger (1986).
Those of Newey and West (1987) take the rows of one time together, as Driscoll and Kraay (1998) do.
The corrections for few rows are the defaults of R's package sandwich.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.data.dataset import BLOCK_CELLS, MAX_DENSE_CELLS, Dataset, MapBlocks
from arfflin.data.dependence import Dependence, concatenate_dependences
from arfflin.data.roles import Role
from arfflin.linear.designs.terms import Term, term_matrix
from arfflin.linear.statistics.inference import Inference, one_minus_leverage
from arfflin.linear.summaries.factor import r_factor
from arfflin.linear.summaries.layout import label_codes
from arfflin.numerics.scaling import binary_unit, ratio

BUDGET = 2e11
"""So many multiplications take about half a minute."""
TOO_DEAR = "there are so many coefficients and groups or times that they would take long"

T = TypeVar("T", bound=Inference)
Sums = tuple[Dependence | None, Floats]
Working = Callable[[Dataset], tuple[Floats, Floats]]
"""It gives the weights (rows,) and residuals (rows,) or (rows, equations) of some fitted rows."""


def with_sandwich(
    inference: T,
    terms: Sequence[Term],
    working: Working,
    map_blocks: MapBlocks,
    budget: float = BUDGET,
) -> T:
    """Return `inference` with the covariance that its `errors` name, unless that is classical."""
    errors = inference.errors
    if errors.kind == "classical" or inference.why_undefined:
        return inference
    unit = binary_unit(np.array([inference.residual_norm]))

    def scaled(block: Dataset) -> tuple[Dataset, Floats, Floats]:
        rows = block.labelled()
        rows = rows if rows.weights.all() else rows.take(rows.weights > 0)
        weights, residuals = working(rows)
        return rows, weights, residuals / unit

    if errors.kind == "hc3":
        meat = np.vstack(list(map_blocks(lambda b: _hc3_part(inference, terms, *scaled(b)))))
    else:
        limit = min(MAX_DENSE_CELLS / 4 / inference.rank, budget / inference.rank**2)
        # Only labels can give each time a mean of its own, and a series has very many times.
        may_absorb = errors.kind == "cluster" or any(term.labels for term in terms)
        add_up = partial(_score_sums, inference.centre, terms, limit, may_absorb)
        parts = map_blocks(lambda block: add_up(*scaled(block)))
        if (sums := _merged(parts, limit)) is None:
            return inference.changed(withheld=TOO_DEAR)
        lags = int(4 * (len(sums) / 100) ** (2 / 9)) if errors.kind == "newey-west" else 0
        sums, totals = np.hsplit(sums, [len(inference.cov_factor)])
        errors = errors.changed(units=len(sums), lags=lags)
        inference = inference.changed(errors=errors, absorbed=_absorbed(inference.bread, totals))
        meat = _moving_sums(sums @ inference.bread, lags) * _correction(inference) ** 0.5
    if np.isnan(meat).any():
        return inference.changed(robust_cov_factor=inference.cov_factor * np.nan)
    return inference.changed(robust_cov_factor=inference.bread @ r_factor(meat).T * unit)


def _hc3_part(
    inference: Inference, terms: Sequence[Term], rows: Dataset, weights: Floats, residuals: Floats
) -> Floats:
    """Return R factors (k, rank) of a block's whitened scores, or NaN for a leverage of 1."""
    step, factors = max(BLOCK_CELLS // inference.rank, 5 * inference.rank), []
    for part, block in rows.blocks(step * len(rows.attributes)):
        basis = inference.whitened(term_matrix(terms, block), weights[part])
        basis *= (residuals[part] * np.sqrt(weights[part]) / one_minus_leverage(basis))[:, None]
        factors.append(basis[:1] * np.nan if np.isnan(basis).any() else r_factor(basis))
    return np.vstack(factors)


def _score_sums(
    centre: Floats,
    terms: Sequence[Term],
    limit: float,
    with_totals: bool,
    rows: Dataset,
    weights: Floats,
    residuals: Floats,
) -> Sums | None:
    """Return a block's groups or times, and the scores (units, parameters) summed over each.

    `with_totals`, one equation's scores are followed by the weighted sums of [1, terms - centre].
    Without groups or times, each row is a time of its own. More units than `limit` give None.
    """
    units, codes = None, np.arange(len(rows))
    if rows.dependence:
        values, codes = np.unique(rows.dependence.values, return_inverse=True)
        units = replace(rows.dependence, values=values)
    if (count := int(codes.max(initial=-1)) + 1) > limit:
        return None
    add_up = partial(_term_sums, terms, centre, rows, codes, count)
    factors = [*np.atleast_2d(residuals.T), *[1] * (with_totals and residuals.ndim == 1)]
    return units, np.hstack([add_up(weights * factor) for factor in factors])


def _absorbed(bread: Floats, totals: Floats) -> Floats | None:
    """Return `Inference.absorbed`, from the weighted `totals` (units, 1 + terms) of the columns."""
    if not totals.size:
        return None
    means = np.nan_to_num(ratio(totals @ bread, np.sqrt(totals[:, :1])))
    # A unit's indicator lies in the span of the columns if its leverage as a whole is 1.
    means = means[np.isnan(one_minus_leverage(means))]
    return (
        bread @ (np.random.default_rng(1).normal(size=len(means)) @ means) if len(means) else None
    )


def _term_sums(
    terms: Sequence[Term], centre: Floats, rows: Dataset, codes: Integers, count: int, by: Floats
) -> Floats:
    """Return the sums (count, 1 + terms) of [1, terms - centre] times `by` (rows,), by code."""
    sums, by_label = np.empty((count, 1 + len(terms)), order="F"), {}
    sums[:, 0] = np.bincount(codes, by, count)
    for index, term in enumerate(terms):
        if term.labels is None:
            sums[:, 1 + index] = np.bincount(codes, by * (term.values(rows) - centre[index]), count)
            continue
        if term.attribute not in by_label:  # One count serves all the labels of an attribute.
            width = len(rows.attributes[term.attribute].labels) + 1
            cells = label_codes(rows.column(term.attribute), width - 1) * count + codes
            by_label[term.attribute] = np.bincount(cells, by, width * count).reshape(width, count)
        table = by_label[term.attribute]
        own = table[list(term.labels)].sum(axis=0) + term.mean * table[-1]
        sums[:, 1 + index] = own - centre[index] * sums[:, 0]
    return sums


def _merged(parts: Iterable[Sums | None], limit: float) -> Floats | None:
    """Return the sums of all blocks for each group, or for each time in order, if they fit."""
    units: Dependence | None = None
    held: list[Floats] = []
    for part in parts:
        if part is None:
            return None
        units, held = concatenate_dependences([units, part[0]]), [*held, part[1]]
        if units and units.role is Role.GROUP:  # The same groups may come in every block.
            units, held = _one_for_each(units, np.vstack(held))
        if sum(map(len, held)) > limit:
            return None
    return np.vstack(_one_for_each(units, np.vstack(held))[1] if units else held)


def _one_for_each(units: Dependence, sums: Floats) -> tuple[Dependence, list[Floats]]:
    """Return the distinct `units` in order, and `sums` (rows, parameters) added up for each."""
    order = np.argsort(units.ranks, kind="stable")
    is_first: Mask = np.diff(units.ranks[order], prepend=-1) > 0
    added = sums[order] if is_first.all() else np.add.reduceat(sums[order], is_first.nonzero()[0])
    return units.take(order[is_first]), [added]


def _moving_sums(scores: Floats, lags: int) -> Floats:
    """Return rows whose cross-products are those of `scores` (times, k) under Bartlett's kernel."""
    if not lags:
        return scores
    totals = np.cumsum(np.pad(scores, ((lags + 1, lags), (0, 0))), axis=0)
    return (totals[lags + 1 :] - totals[: -lags - 1]) / (lags + 1) ** 0.5


def _correction(inference: Inference) -> float:
    """Return the factor on the covariance that makes up for having few rows or groups."""
    rows, groups = inference.rows, inference.errors.units
    if inference.errors.kind == "newey-west":
        return rows / inference.residual_df
    for_rows = 1 if inference.family else (rows - 1) / inference.residual_df
    return for_rows * groups / max(groups - 1, 1)
