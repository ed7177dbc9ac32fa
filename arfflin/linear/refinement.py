"""Winning back the digits that an ill-conditioned least-squares problem loses in floats.

The QR solution is corrected against the normal equations a few times, with the powers, the
residuals and Xᵀr in double-double arithmetic, and the factor that is at hand as the solver.
"""

import math
import operator
from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.data.dataset import Dataset, MapBlocks
from arfflin.linear.design import Term
from arfflin.linear.double_double import Pair
from arfflin.linear.inference import Inference
from arfflin.linear.numerics import binary_unit, column_norms

ILL_CONDITIONED = 1e3
CHEAP_CELLS = 100_000
"""Up to this size a pass costs next to nothing, so the loss of even two digits calls for one."""
MAX_STEPS = 10
CELLS_AT_ONCE = 30_000


def _lengths(terms: Sequence[Term]) -> Floats:
    """The typical size of each column, the ones first."""
    return np.array([1, *(math.hypot(term.mean, term.deviation) for term in terms)])


def needs_refinement(terms: Sequence[Term], parameters: Floats, inference: Inference) -> bool:
    """`parameters` are the intercept and then the slopes."""
    lengths = _lengths(terms)
    # Plain columns are centred exactly, so their offsets do no harm. Powers are rounded first.
    sizes = [
        length if t.power > 1 else t.deviation for t, length in zip(terms, lengths[1:], strict=True)
    ]
    amplification = (column_norms(inference.cov_factor[1:].T) * sizes).max(
        initial=0
    ) * inference.weight**0.5
    if amplification > ILL_CONDITIONED or inference.rows * len(lengths) > CHEAP_CELLS:
        return bool(amplification > ILL_CONDITIONED)
    shares = (np.abs(parameters) * lengths)[not inference.has_intercept :]
    return bool(max(amplification, 1) * shares.sum() > 100 * shares.min(initial=np.inf))


def refined(
    terms: Sequence[Term], parameters: Floats, inference: Inference, map_blocks: MapBlocks
) -> tuple[Floats, Inference]:
    """Better parameters and residuals, or the same ones if the steps do not converge."""
    current, lengths = Pair(parameters), _lengths(terms)
    floor = 1e-13 * (np.abs(parameters) * lengths).max() / lengths
    with np.errstate(all="ignore"):
        for _ in range(MAX_STEPS):
            gradient, squares = _gradient(terms, current, map_blocks)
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
                return exact, inference.changed(residual_norm=math.sqrt(squares))
    return parameters, inference


def _gradient(terms: Sequence[Term], parameters: Pair, map_blocks: MapBlocks) -> tuple[Pair, float]:
    """XᵀWr, and the weighted sum of squared residuals."""
    gradients, squares = zip(
        *map_blocks(partial(_part_of_gradient, terms, parameters)), strict=True
    )
    return reduce(operator.add, gradients), sum(squares)


def _part_of_gradient(terms: Sequence[Term], parameters: Pair, data: Dataset) -> tuple[Pair, float]:
    total, squares = Pair(np.zeros(len(terms) + 1)), 0.0
    for _, block in data.labelled().blocks(CELLS_AT_ONCE):
        with np.errstate(all="ignore"):
            columns = _columns(terms, block)
            residuals = Pair(block.y) - (columns * parameters[:, None]).sum()
            weighted = residuals * Pair(block.weights)
            products = columns * weighted
            total = total + Pair(products.high.T, products.low.T).sum()
            squares += float(weighted.high @ residuals.high)
    return total, squares


def _columns(terms: Sequence[Term], data: Dataset) -> Pair:
    """One row for the ones, and one for each term."""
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
