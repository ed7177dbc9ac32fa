"""Handing weighted rows to another learner: as they are, the heaviest alone, or as a sample."""

from dataclasses import replace

import numpy as np

from arfflin import Dataset, Floats, Integers, JavaRandom
from arfflin.numerics.scaling import ordered_sum


def sample_by_weight(data: Dataset, random: JavaRandom) -> Dataset:
    """Return as many rows as `data` has, each of weight 1, drawn in proportion to its weights."""
    size = len(data)
    shares, aliases = _alias_table(size * (data.weights / ordered_sum(data.weights)))
    points = size * random.uniforms(size)
    cells = points.astype(np.intp)
    rows = np.where(points < shares[cells] + cells, cells, aliases[cells])
    return unweighted(data.take(rows)).with_history(is_resampled=True)


def unweighted(data: Dataset) -> Dataset:
    """Return `data` with a weight of 1 for each row."""
    return replace(data, weights=np.ones(len(data)))


def _alias_table(shares: Floats) -> tuple[Floats, Integers]:
    """Return Walker's table for `shares` (rows,) of mean 1: what each cell keeps, and its alias.

    The cells are filled in Ripley's order. Rounding decides where a donor runs out, so the sums
    must be taken one by one for a seed to give Weka's sample.
    """
    light = np.flatnonzero(shares < 1)
    order = np.r_[light, np.flatnonzero(shares >= 1)[::-1]].tolist()
    kept, aliases, turn = shares.tolist(), list(range(len(shares))), len(light)
    for cell in order[:-1] if turn else ():
        if turn == len(order):
            break
        donor = aliases[cell] = order[turn]
        kept[donor] += kept[cell] - 1
        turn += kept[donor] < 1
    return np.array(kept), np.array(aliases)


def heaviest_rows(data: Dataset, percent: float) -> Dataset:
    """Return the heaviest rows that hold over `percent` of the weight, with all that tie."""
    if percent >= 100:
        return data
    order = np.argsort(data.weights, kind="stable")[::-1]
    weights = data.weights[order]
    is_enough = weights.cumsum() > ordered_sum(data.weights) * (percent / 100)
    return data.take(order[weights >= weights[is_enough].max(initial=0)])


def with_total(weights: Floats, total: float) -> Floats:
    """Return `weights` (rows,) scaled to the sum `total`."""
    return weights * total / ordered_sum(weights)
