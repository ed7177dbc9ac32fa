"""Weka's elimination in every leave-one-out fold, as a batch of small problems.

Each fold's factor is that of all rows, downdated by one row (Gill, Golub, Murray and Saunders,
1974). The rules themselves are those of `elimination.batch`.
"""

import numpy as np

from arfflin.common.arrays import Floats, Mask
from arfflin.linear.elimination.batch import Problems, Rules, select_each
from arfflin.linear.left_out.downdate import CLEAR, LEAST_SHARE, NULL, Downdate, LeftOutRows

BATCH_CELLS = 2**17
"""The factors of a batch have about this many cells, which keeps them in the cache."""


class _Factor:
    """A factor of [1, terms, gaps, class] over all rows, and its pseudo-inverse."""

    def __init__(self, problem: Downdate, factor: Floats) -> None:
        u, singular, vt = np.linalg.svd(factor, full_matrices=False)
        is_real = singular > NULL * singular[0]
        self.problem, self.factor, self.rank = problem, factor, int(is_real.sum())
        self.inverse = (vt[is_real].T / singular[is_real]) @ u[:, is_real].T

    def can_spare(self, block: LeftOutRows, weights: Floats) -> Mask:
        """Tell for each row, which has these `weights` (m,), whether the other rows span it."""
        whitened = block.cells @ self.inverse
        leverages = weights * np.square(whitened).sum(axis=1)
        is_inside = np.isclose(whitened @ self.factor, block.cells, atol=CLEAR**0.5).all(axis=1)
        return np.asarray((1 - leverages > LEAST_SHARE) & is_inside)

    def without_each(self, block: LeftOutRows, weights: Floats) -> Floats:
        """Return each fold's factor of [1, terms, class], of shape (m, k, q + 1)."""
        whitened = block.cells @ self.inverse * np.sqrt(weights)[:, None]
        gains = 1 / (1 + np.sqrt(1 - np.square(whitened).sum(axis=1, keepdims=True)))
        factors = self.factor - (gains * whitened)[:, :, None] * (whitened @ self.factor)[:, None]
        width, gaps = self.problem.width, self.problem.gaps
        factors[:, :, gaps] += factors[:, :, width:-1] * block.shifts[:, None]
        return np.delete(factors, slice(width, -1), axis=2)


def predictions(problem: Downdate, rules: Rules, may_keep: bool) -> Floats:
    """Return each row's prediction after elimination in its fold, or NaN, of shape (rows,).

    With `may_keep`, a fold keeps collinear columns where dropping them clearly hurts.
    """
    found, is_rescued = np.full(len(problem.data), np.nan), np.zeros(len(problem.data), bool)
    weighted, plain = _Factor(problem, problem.factor), None
    if problem.data.is_weighted:
        plain = _Factor(problem, problem.stacked_factor(is_weighted=False))
        if plain.rank != weighted.rank:  # Rounding would choose between columns that AIC does not.
            return found
    step = max(BATCH_CELLS // problem.factor.size, 1)
    for rows, block in problem.blocks():
        is_sure = weighted.can_spare(block, block.weights)
        if plain:
            is_sure &= plain.can_spare(block, block.is_labelled * 1.0)
        sure = np.flatnonzero(is_sure)
        for start in range(0, len(sure), step):
            batch = block.take(chosen := sure[start : start + step])
            folds = Problems(
                factors=weighted.without_each(batch, batch.weights) * np.sqrt(problem.weight),
                unweighted=plain.without_each(batch, batch.is_labelled * 1.0) if plain else None,
                rows=problem.rows - batch.is_labelled,
                weighted_rows=problem.weighted_rows - (batch.weights > 0),
            )
            equations, _, is_rescued[rows][chosen] = select_each(folds, rules, may_keep)
            found[rows][chosen] = problem.predict(batch, equations)
    found[np.flatnonzero(is_rescued)[:1]] = np.nan  # Its refit tells the user of the rescue.
    return found
