"""The triangular factor of some rows, by the fastest method that loses no digits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers

TALL = 2_000
WELL_CONDITIONED = 300


def r_factor(rows: Floats) -> Any:
    """Return the R factor of `rows` (n, c), of shape (min(n, c), c)."""
    if len(rows) > max(TALL, 4 * rows.shape[1]) and (factor := _r_by_cholesky(rows)) is not None:
        return factor
    return np.linalg.qr(rows, mode="r") if len(rows) else rows


def _r_by_cholesky(rows: Floats) -> Floats | None:
    """Return the R factor of `rows` from their Gram matrix, or None if that would lose digits.

    It is several times faster than QR, but it squares the condition number.
    """
    with np.errstate(all="ignore"):
        gram = rows.T @ rows
        norms = np.sqrt(gram.diagonal())
    if not ((norms > 1e-100) & (norms < 1e100)).all():
        return None
    cosines = gram / np.outer(norms, norms)
    smallest, *_, largest = np.linalg.eigvalsh(cosines)
    return np.linalg.cholesky(cosines).T * norms if smallest * WELL_CONDITIONED > largest else None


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
        parts.append(_r_factor_with_labels(part, spans) if len(part) > 2 * rows.shape[1] else part)
    return np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts])


def _r_factor_with_labels(rows: Floats, spans: Sequence[slice]) -> Any:
    """Return a factor of `rows` (n, c), which has the indicators of labels in each of `spans`.

    Indicators that sum to the first column would rule out the faster method, so one of each such
    set is left out of the factoring and then restored.
    """
    spans = [span for span in spans if np.array_equal(rows[:, span].sum(axis=1), rows[:, 0])]
    if not spans or len(rows) <= TALL:
        return r_factor(rows)
    kept = np.delete(np.arange(rows.shape[1]), [span.start for span in spans])
    factor = np.zeros((min(len(rows), len(kept)), rows.shape[1]))
    factor[:, kept] = r_factor(rows[:, kept])
    for span in spans:
        factor[:, span.start] = factor[:, 0] - factor[:, span].sum(axis=1)
    return factor
