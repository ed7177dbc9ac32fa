"""The triangular factor of some rows, by the fastest method that loses no digits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers

TALL, WIDE = 2_000, 300
WELL_CONDITIONED = 300


def r_factor(rows: Floats, spans: Sequence[slice] = ()) -> Any:
    """Return the R factor of `rows` (n, c), of shape (min(n, c), c).

    `spans` are the indicators of any nominal attributes, and the first column is then the ones.
    Factoring cannot shorten wide rows, so there only the first column is made triangular.
    """
    if 0 < len(rows) < rows.shape[1] > WIDE:
        return _reflected(rows)
    is_tall = len(rows) > max(TALL, 4 * rows.shape[1])
    if is_tall and (factor := _r_by_cholesky(rows, spans)) is not None:
        return factor
    return np.linalg.qr(rows, mode="r") if len(rows) else rows


def _reflected(rows: Floats) -> Floats:
    """Return `rows` (n, c) after the reflection that makes their first column triangular."""
    normal = rows[:, 0].copy()
    length = np.copysign(np.linalg.norm(normal), normal[0])
    if not length:
        return rows
    normal[0] += length
    reflected = np.outer(normal @ rows, normal / (-length * normal[0])).T
    reflected += rows
    reflected[1:, 0] = 0
    return reflected


def _r_by_cholesky(rows: Floats, spans: Sequence[slice]) -> Any:
    """Return the R factor of `rows` from their Gram matrix, or None if that would lose digits.

    It is several times faster than QR, but it squares the condition number. Columns of zeros would
    rule it out, and so would indicators that sum to the ones. So the commonest label of each
    attribute gives way to the indicator of a missing label, and is restored afterwards.
    """
    with np.errstate(all="ignore"):
        gram = rows.T @ rows
        commonest = [span.start + int(gram.diagonal()[span].argmax()) for span in spans]
        unlabelled = [np.flatnonzero(rows[:, span].sum(axis=1) != rows[:, 0]) for span in spans]
        for column, indices in zip(commonest, unlabelled, strict=True):
            products = rows[indices, 0] @ rows[indices]
            shared = [np.intersect1d(indices, other, True) for other in unlabelled if len(indices)]
            products[commonest] = [np.square(rows[both, 0]).sum() for both in shared] or 0
            gram[column] = gram[:, column] = products
        norms = np.sqrt(gram.diagonal())
    is_zero = norms == 0
    if rows[:, [i for i in np.flatnonzero(is_zero).tolist() if i not in commonest]].any():
        return None
    kept = np.flatnonzero(~is_zero)
    norms = norms[kept]
    if not (len(kept) and ((norms > 1e-100) & (norms < 1e100)).all()):
        return None
    cosines = gram[np.ix_(kept, kept)] / np.outer(norms, norms)
    values = np.linalg.eigvalsh(cosines)
    if values[0] * WELL_CONDITIONED <= values[-1]:
        return None
    factor = np.zeros_like(gram)
    factor[: len(kept), kept] = np.linalg.cholesky(cosines).T * norms
    for column, span in zip(commonest, spans, strict=True):
        factor[:, column] = factor[:, 0] - factor[:, span].sum(axis=1)
    return np.linalg.qr(factor, mode="r") if spans else factor


def factor_by_fold(
    rows: Floats, folds: Integers, spans: Sequence[slice] = ()
) -> tuple[Floats, Integers]:
    """Return fewer rows with the same cross-products in each fold, and the folds of those.

    `rows` has the shape (n, c), and `folds` (n,). `spans` are the columns of any nominal
    attributes. A fold is factored only once it has twice c rows, so that merging small blocks
    costs no more than large ones.
    """
    parts = []
    for fold in range(folds.max(initial=0) + 1):
        part = rows.T.take(np.flatnonzero(folds == fold), axis=1).T
        parts.append(r_factor(part, spans) if len(part) > 2 * rows.shape[1] else part)
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def sums_by_label(codes: Integers, weights: Floats, values: Floats, count: int) -> Floats:
    """Return the weighted sums (count, c) of `values` (n, c) over the rows of each code (n,)."""
    return np.array([np.bincount(codes, weights * x, count) for x in values.T], dtype=float).T


def factor_by_label(rows: Floats, codes: Integers, count: int) -> Floats:
    """Return a row for each of `count` labels, and then the R factor of what is left of `rows`.

    `rows` (n, c) begin with the ones, and have the labels `codes` (n,). A label's row is its means
    times the root of its weight, so the result keeps the products with the labels' indicators too.
    """
    ones = rows[:, 0]
    sums = sums_by_label(codes, ones, rows, count)
    means = sums / np.where(sums[:, :1] > 0, sums[:, :1], 1)
    left = means.T[1:].take(codes, axis=1)
    left *= ones
    within = r_factor(np.subtract(rows.T[1:], left, out=left).T)
    return np.vstack(
        [means * np.sqrt(sums[:, :1]), np.column_stack([np.zeros(len(within)), within])]
    )
