"""Iterative refinement, which restores the digits that an ill-conditioned fit loses.

The QR solution is corrected against the normal equations a few times. The powers, the residuals and
Xᵀr are computed in double-double arithmetic, and the fit's covariance factor is the solver.
"""

import math
import operator
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.dataset import Dataset, MapBlocks
from arfflin.linear.designs.design import Term
from arfflin.linear.designs.terms import Terms
from arfflin.linear.statistics.inference import Inference
from arfflin.numerics.double_double import Pair
from arfflin.numerics.scaling import binary_unit, column_norms

ILL_CONDITIONED = 1e3
CHEAP_CELLS = 100_000
"""Up to this size a pass is cheap, so a small coefficient that lost three digits calls for one."""
MAX_STEPS = 10
BLOCK_CELLS = 30_000


def _sizes(terms: Sequence[Term]) -> tuple[Floats, Floats, Any]:
    """Return the terms' means, deviations and powers, each of shape (terms,)."""
    if isinstance(terms, Terms):
        return terms.means, terms.deviations, terms.powers
    means, deviations, powers = np.reshape(
        [(t.mean, t.deviation, t.power) for t in terms], (-1, 3)
    ).T
    return means, deviations, powers


def _column_scales(terms: Sequence[Term]) -> Floats:
    """Return the typical magnitude of the ones and of each term, of shape (1 + terms,)."""
    return np.concatenate([[1], np.hypot(*_sizes(terms)[:2])])


def needs_refinement(terms: Sequence[Term], parameters: Floats, inference: Inference) -> bool:
    """Return whether a fit may have lost enough digits to be worth more passes over the rows.

    `parameters`, of shape (1 + terms,), are the intercept and then the slopes.
    """
    scales = _column_scales(terms)
    # Plain columns are centred exactly, so their offsets do no harm. Powers are rounded first.
    _, deviations, powers = _sizes(terms)
    sizes = np.where(powers > 1, scales[1:], deviations)
    relative_errors = column_norms(inference.cov_factor[1:].T) * sizes
    amplification = relative_errors.max(initial=0) * inference.weight**0.5
    if amplification > ILL_CONDITIONED or inference.rows * len(scales) > CHEAP_CELLS:
        return bool(amplification > ILL_CONDITIONED)
    contributions = (np.abs(parameters) * scales)[not inference.has_intercept :]
    loss = max(amplification, 1) * column_norms(contributions)
    return bool(loss > ILL_CONDITIONED * contributions.min(initial=np.inf))


def refined(
    terms: Sequence[Term], parameters: Floats, inference: Inference, map_blocks: MapBlocks
) -> tuple[Floats, Inference]:
    """Return more accurate `parameters` (1 + terms,), and `inference` with their residual norm.

    `map_blocks` applies a function to each block of training rows. If the steps do not converge,
    the arguments are returned unchanged.
    """
    current, scales = Pair(parameters), _column_scales(terms)
    floor = 1e-13 * (np.abs(parameters) * scales).max() / scales
    with np.errstate(all="ignore"):
        for _ in range(MAX_STEPS):
            gradient, rss = _gradient(terms, current, map_blocks)
            centred = gradient - Pair(np.r_[0, inference.centre]) * gradient[0]
            step = inference.cov_factor @ (centred.high @ inference.cov_factor)
            current = current + Pair(step)
            shift = (Pair(inference.centre) * Pair(step[1:])).sum()
            current = current - Pair(np.eye(1, len(step))[0]) * shift
            step[0] -= shift.high
            if (np.abs(step) <= 1e-15 * np.maximum(np.abs(current.high), floor)).all():
                # What is left of a term that is 0 on paper is the rounding of the data.
                exact = np.where(np.abs(current.high) < 1e-2 * floor, 0.0, current.high)
                if binary_unit(np.array([inference.total_norm])) != 1:
                    return exact, inference  # The squares may have left the range of a double.
                return exact, inference.changed(residual_norm=math.sqrt(rss))
    return parameters, inference


def _gradient(terms: Sequence[Term], parameters: Pair, map_blocks: MapBlocks) -> tuple[Pair, float]:
    """Return XᵀWr, of shape (1 + terms,), and the weighted residual sum of squares."""
    gradients, block_rss = zip(
        *map_blocks(partial(_block_gradient, terms, parameters)), strict=True
    )
    return reduce(operator.add, gradients), sum(block_rss)


def _block_gradient(terms: Sequence[Term], parameters: Pair, data: Dataset) -> tuple[Pair, float]:
    """Return what the rows of `data` add to the two results of `_gradient`."""
    total, rss = Pair(np.zeros(len(terms) + 1)), 0.0
    for _, block in data.labelled().blocks(BLOCK_CELLS):
        with np.errstate(all="ignore"):
            columns = _exact_columns(terms, block)
            residuals = Pair(block.y) - (columns * parameters[:, None]).sum()
            weighted = residuals * Pair(block.weights)
            products = columns * weighted
            total = total + Pair(products.high.T, products.low.T).sum()
            rss += float(weighted.high @ residuals.high)
    return total, rss


def _exact_columns(terms: Sequence[Term], data: Dataset) -> Pair:
    """Return the ones and the terms in double-double precision, of shape (1 + terms, rows)."""
    high, low = np.ones((len(terms) + 1, len(data))), np.zeros((len(terms) + 1, len(data)))
    for index, term in enumerate(terms, 1):
        high[index] = term.values(data)
        if term.power > 1:
            power = base = Pair(data.column(term.attribute))
            for _ in range(term.power - 1):
                power = power * base
            known = ~np.isnan(base.high)
            high[index, known], low[index, known] = power.high[known], power.low[known]
    return Pair(high, low)
