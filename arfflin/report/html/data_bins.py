"""Sorting a column's values into bins, and finding the attributes that tell the class."""

from dataclasses import dataclass

import numpy as np

from arfflin.common.arrays import Floats, Integers, integer_codes
from arfflin.data.attribute import Kind
from arfflin.data.dataset import Dataset
from arfflin.data.retype import factorize

MAX_RANKED_ATTRIBUTES = 25_000
RANKED_CELLS = 20_000_000
RANKED_ROWS = (500, 20_000)
"""The least and the most rows that are sampled, so as to read about `RANKED_CELLS` cells."""
CLASS_BINS = 30


def labels_of(data: Dataset, index: int) -> tuple[tuple[str, ...], Integers]:
    """Return the texts of a nominal or string column, and each row's index (rows,), or -1."""
    labels, codes = factorize(data, index)
    return labels, integer_codes(codes)


def commonest(codes: Integers, weights: Floats, count: int) -> tuple[Integers, int]:
    """Return the `count` heaviest `codes` (rows,), heaviest first, and how many others occur."""
    totals = np.bincount(codes + 1, weights)[1:]
    occurring = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    return occurring[:count], max(len(occurring) - count, 0)


def renumbered(codes: Integers, kept: Integers) -> Integers:
    """Return the position in `kept` of each of `codes` (rows,), or else `len(kept)`; -1 stays."""
    positions = np.full(codes.max(initial=0) + 2, len(kept))
    positions[kept], positions[-1] = np.arange(len(kept)), -1
    return positions[codes]


def quantile_bins(column: Floats, weights: Floats, count: int) -> Integers:
    """Return each row's bin (rows,) among `count` of about equal weight, or -1 if it is missing.

    Equal values share a bin, so some bins may be empty. Up to `count` values get one each.
    """
    values, codes = np.unique(column, return_inverse=True)
    known = len(values) - int(np.isnan(values[-1:]).sum())
    bins = np.arange(known)
    if known > count:
        totals = np.bincount(codes, weights)[:known]
        middles = (np.cumsum(totals) - totals / 2) / (totals.sum() or 1)
        bins = np.minimum(middles * count, count - 1).astype(np.intp)
    return np.append(bins, -1)[codes]


@dataclass(frozen=True)
class Relevance:
    """How much each attribute alone tells about the class.

    Attributes:
        scores: The share of the class's variation that each explains, of shape (attributes,).
        rows: The number of rows that were sampled, or 0 if all were used.
        unranked: The number of attributes that were not looked at, and so score 0.
    """

    scores: Floats
    rows: int = 0
    unranked: int = 0


def relevance_of(data: Dataset) -> Relevance:
    """Return the adjusted R² of predicting the class from each attribute's bins or labels.

    A nominal class counts as its indicators, and a numeric one as its rank, so that neither a
    curve nor an outlier hides a relation. The adjustment takes away what many labels explain by
    chance, which leaves an identifier with 0.
    """
    scores = np.zeros(len(data.attributes))
    if data.target_index is None or data.target.kind is Kind.RELATIONAL:
        return Relevance(scores)
    candidates = [i for i in data.predictor_places if not data.attributes[i].children]
    if data.is_sparse:
        stored = np.diff(data.values.indptr)
        candidates.sort(key=lambda index: -stored[index])
    ranked = candidates[:MAX_RANKED_ATTRIBUTES]
    rows = np.flatnonzero(~np.isnan(data.column(data.class_index)) & (data.weights > 0))
    if not (ranked and len(rows)):
        return Relevance(scores)
    limit = int(np.clip(RANKED_CELLS // len(ranked), *RANKED_ROWS))
    if is_sampled := len(rows) > limit:
        rows = np.sort(np.random.default_rng(1).choice(rows, limit, replace=False))
    sample = data if len(rows) == len(data) else data.take(rows)
    scores[ranked] = _explained_shares(sample, ranked)
    return Relevance(scores, limit if is_sampled else 0, len(candidates) - len(ranked))


def _explained_shares(data: Dataset, indices: list[int]) -> Floats:
    """Return the score of each attribute at `indices`, for rows with a class and a weight."""
    weights = data.weights / data.weights.max()
    weights /= weights.sum()
    classes, responses = _class_responses(data, weights)
    width, totals = len(responses), np.bincount(classes, weights, len(responses))
    responses = responses - totals @ responses
    variance, rows = totals @ (responses**2).sum(axis=1), 1 / (weights @ weights)
    count, shares = int(np.clip(len(data) // 8, 2, 10)), np.zeros(len(indices))
    for position, index in enumerate(indices if variance > 1e-12 else ()):
        if data.attributes[index].is_number:
            bins = quantile_bins(data.column(index), weights, count) + 1
        else:
            bins = np.unique(labels_of(data, index)[1], return_inverse=True)[1]
        table = np.bincount(bins * width + classes, weights, (bins.max() + 1) * width)
        sizes = (table := table.reshape(-1, width)).sum(axis=1)
        table, sizes = table[sizes > 0], sizes[sizes > 0]
        if 1 < len(sizes) <= rows / 2 + 1:
            r2 = ((table @ responses) ** 2).sum(axis=1) @ (1 / sizes) / variance
            shares[position] = 1 - (1 - r2) * (rows - 1) / max(rows - len(sizes), 1)
    return shares.clip(0, 1)


def _class_responses(data: Dataset, weights: Floats) -> tuple[Integers, Floats]:
    """Return each row's bin of the class (rows,), and each bin's responses (bins, responses)."""
    if data.target.is_number:
        bins = quantile_bins(data.y, weights, CLASS_BINS)
        totals = np.bincount(bins, weights)
        return bins, (np.cumsum(totals) - totals / 2)[:, None]
    codes = labels_of(data, data.class_index)[1]
    kept, _ = commonest(codes, weights, CLASS_BINS)
    return renumbered(codes, kept), np.eye(len(kept) + 1)
