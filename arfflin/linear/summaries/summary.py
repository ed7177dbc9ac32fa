"""All that a linear learner needs from a set of rows, in a size that does not grow with them.

Each row is expanded to [1, numbers, one indicator a label, missing flags], the class among them,
and only the triangular QR factor of those rows is kept, with exact weights, minima and maxima.
Summaries merge with `+`. None is ever subtracted, so no test row can leave a trace in a model.
A learner that tunes itself may ask that rows be held as they are, for as long as they are few.
Beyond that its summaries have one factor for each inner fold. Others may ask that sparse rows be
held, or that the rows be summed by the labels of one attribute; see `Form`.
"""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset
from arfflin.data.dependence import concatenate_dependences
from arfflin.linear.summaries.factor import factor_by_fold, factor_by_label, r_factor, sums_by_label
from arfflin.linear.summaries.inner_folds import hashed_folds
from arfflin.linear.summaries.layout import Layout as Layout
from arfflin.linear.summaries.layout import label_codes
from arfflin.linear.summaries.ungrouping import with_indicators


@dataclass(frozen=True, eq=False)
class Summary:
    """The sufficient statistics, for a linear model, of the rows that have a known target.

    Below, `width` is the number of expanded columns, and c is 1 + width + len(flagged).

    Attributes:
        layout: The positions of the attributes among the expanded columns.
        rows: The number of rows.
        weighted_rows: The number of rows whose weight is above 0.
        weight: The sum of the weights.
        factor: The R factor of the weighted rows, of shape (k, c) with k ≤ c. Numbers are centred
            on `mean`, and are 0 where missing. Of hundreds of columns and fewer rows,
            only the first column is triangular.
        unweighted_factor: The same without weights, or None if all weights are 1.
        few_rows: The weighted rows themselves, of shape (weighted_rows, c), or None if there are
            more than `width` of them.
        flagged: The indices of the expanded columns that have missing values. The last columns of
            the factor are their missing indicators, in this order.
        known_weight: The weight of the rows that have each number or label, of shape (width,).
        mean: The weighted mean of each number, and 0 for an indicator, of shape (width,).
        minimum, maximum: The range of each expanded column, of shape (width,).
        label_sums: The weighted sum of each target column over the rows of each label, of shape
            (indicators, target columns).
        label: The index of the class label whose indicator is the response.
        held: The rows themselves, if they are sparse or at most `layout.max_held`. The
            arrays above then describe no rows.
        folds: Beyond that, the inner fold of each row of `factor`, of shape (k,). The factor then
            stacks those of the folds, and is not triangular.
        hashes: The hashes that the rows' predictors have, as the bits of one number.
        group_sums: With `layout.grouped`, the weight and the sums of the target columns for each of
            its labels and for none, of shape (labels + 1, 1 + target columns). Both factors then
            begin with a row for each of those, as `factor_by_label` says.
        few_labels: That attribute's label in each of `few_rows`, or the count of labels for none.
    """

    layout: Layout
    rows: int
    weighted_rows: int
    weight: float
    factor: Floats
    unweighted_factor: Floats | None
    few_rows: Floats | None
    flagged: tuple[int, ...]
    known_weight: Floats
    mean: Floats
    minimum: Floats
    maximum: Floats
    label_sums: Floats
    label: int = 0
    held: Dataset | None = None
    folds: Integers | None = None
    hashes: int = 0
    group_sums: Floats | None = None
    few_labels: Integers | None = None

    def for_label(self, label: int) -> "Summary":
        """Return the same summary with the indicator of the class `label` as the response."""
        return replace(self, label=label)

    def plain(self) -> "Summary":
        """Return the same summary in `layout.plain`, which costs more but suits any learner."""
        if self.layout.is_plain:
            return self
        plain = (
            with_indicators(self) if self.held is None else summarise(self.held, self.layout.plain)
        )
        return replace(plain, label=self.label)

    def without_groups(self) -> "Summary":
        """Return the summary of a grouped layout's columns alone."""
        layout, factor = self.layout.ungrouped, r_factor(self.factor)
        return replace(self, layout=layout, factor=factor, unweighted_factor=None, group_sums=None)

    def __add__(self, other: "Summary") -> "Summary":
        return merge([self, other])


def summarise(data: Dataset, layout: Layout) -> Summary:
    """Return the summary, in the columns of `layout`, of the rows of `data` with a known target."""
    if layout.is_sparse:
        return _holding([data.labelled()], layout)
    if layout.max_held and len(labelled := data.labelled()) <= layout.max_held:
        return _holding([labelled], layout)
    return _factored(data, layout)


def _holding(blocks: Sequence[Dataset], layout: Layout) -> Summary:
    """Return a summary that only holds `blocks`, whose rows all have a known target."""
    empty = blocks[0].take(slice(0))
    if layout.is_sparse:
        from scipy import sparse

        values = sparse.vstack([block.values for block in blocks], format="csc")
    else:
        parts = [block.to_numpy() if block.is_sparse else block.values for block in blocks]
        values = parts[0] if len(parts) == 1 else np.concatenate(parts)
    weights = np.concatenate([block.weights for block in blocks])
    dependence = concatenate_dependences([block.dependence for block in blocks])
    return replace(
        summarise_block(empty, layout),
        rows=len(weights),
        weighted_rows=int(np.count_nonzero(weights)),
        weight=float(weights.sum()),
        held=replace(empty, values=values, weights=weights, dependence=dependence),
    )


def _factored(data: Dataset, layout: Layout) -> Summary:
    """Return the summary of the labelled rows of `data`, as a factor."""
    layout.require_factorable(len(data), data.source)
    blocks = (block.labelled() for _, block in data.blocks())
    each = _summarise_by_fold if layout.max_held else summarise_block
    return functools.reduce(operator.add, (each(block, layout) for block in blocks))


def _summarise_by_fold(data: Dataset, layout: Layout) -> Summary:
    """Return the summary of one labelled block, with a factor for each inner fold."""
    summary, (folds, hashes) = summarise_block(data, layout), hashed_folds(data, layout.width)
    factor, folds = factor_by_fold(summary.factor, folds, layout.label_spans)
    return replace(summary, factor=factor, folds=folds, hashes=hashes)


def summarise_block(data: Dataset, layout: Layout) -> Summary:
    """Return the summary of one block of rows, all of which have a known target.

    If the layout holds rows, the `factor` is the weighted rows themselves, in their order.
    """
    weights, weighted = data.weights, data.is_weighted
    indicators, end = layout.is_indicator, 1 + layout.width
    # There is room for a flag for each number. Memory that is never written to costs nothing.
    room = layout.expand(data, spare=int(np.count_nonzero(~indicators)))
    body, has_weight = room[:, 1:end], slice(None) if weights.all() else weights > 0
    counted = body[has_weight]
    minimum = np.fmin.reduce(counted, axis=0, initial=np.inf)
    maximum = np.fmax.reduce(counted, axis=0, initial=-np.inf)

    cells = body.T.reshape(-1)
    gaps = np.flatnonzero(np.isnan(cells))
    cells[gaps] = 0
    columns, lacking = np.divmod(gaps, max(len(data), 1))
    flagged = np.flatnonzero(counts := np.bincount(columns))
    rows, flags = room[:, : end + len(flagged)], room[:, end : end + len(flagged)]
    flags[:] = 0
    flags[lacking, flagged.searchsorted(columns)] = 1
    sums = weights @ body
    known_weight = np.where(indicators, sums, weights.sum())
    known_weight[flagged] = weights @ (1 - flags) if weighted else len(data) - counts[flagged]
    label_sums = body[:, indicators].T @ (body[:, layout.target_span] * weights[:, None])
    factor: Callable[[Floats], Floats] = functools.partial(r_factor, spans=layout.label_spans)
    group_sums = few_labels = None
    keeps_few = layout.keeps_few(weighted_rows := int(np.count_nonzero(weights)))
    if layout.grouped is not None:
        count = len(layout.attributes[layout.grouped].labels)
        codes = label_codes(data.column(layout.grouped), count)
        factor = functools.partial(factor_by_label, codes=codes, count=count + 1)
        summed = rows[:, np.r_[0, 1 + layout.target_span.start : 1 + layout.target_span.stop]]
        group_sums = sums_by_label(codes, weights, summed, count + 1)
        few_labels = codes[has_weight] if keeps_few else None

    # Centring first keeps the digits of columns with a large offset, such as dates.
    mean = np.where(indicators, 0.0, _mean(sums, known_weight, minimum, maximum))
    body -= mean
    cells[gaps] = 0
    scaled = rows * np.sqrt(weights)[:, None] if weighted else rows
    return Summary(
        layout=layout,
        rows=len(data),
        weighted_rows=weighted_rows,
        weight=float(weights.sum()),
        factor=scaled if layout.max_held else factor(scaled),
        few_rows=scaled[has_weight] if keeps_few else None,
        unweighted_factor=factor(rows) if weighted and not layout.max_held else None,
        flagged=tuple(flagged.tolist()),
        known_weight=known_weight,
        mean=mean,
        minimum=minimum,
        maximum=maximum,
        label_sums=label_sums,
        group_sums=group_sums,
        few_labels=few_labels,
    )


def _mean(sums: Floats, weight: Floats, minimum: Floats, maximum: Floats) -> Floats:
    """Return the column means, which are exact if constant and 0 if all values are missing."""
    mean = np.divide(sums, weight, out=np.zeros_like(sums), where=weight > 0)
    return np.where(minimum == maximum, minimum, mean)


def merge(parts: Sequence[Summary]) -> Summary:
    """Return the summary of all the rows of `parts`, which have the same layout."""
    layout = parts[0].layout
    held = [part.held for part in parts if part.held is not None]
    if len(held) == len(parts) and (layout.is_sparse or sum(map(len, held)) <= layout.max_held):
        return _holding(held, layout)
    parts = [part if part.held is None else _factored(part.held, layout) for part in parts]
    known_weight = _total(part.known_weight for part in parts)
    minimum = np.min([part.minimum for part in parts], axis=0)
    maximum = np.max([part.maximum for part in parts], axis=0)
    sums = _total(part.mean * part.known_weight for part in parts)
    mean = np.where(layout.is_indicator, 0.0, _mean(sums, known_weight, minimum, maximum))
    flagged = tuple(sorted({column for part in parts for column in part.flagged}))

    def stacked(factors: Iterable[Floats]) -> Floats:
        pairs = zip(parts, factors, strict=True)
        return np.vstack([_recentred(*pair, mean, flagged) for pair in pairs])

    plain = [
        part.factor if part.unweighted_factor is None else part.unweighted_factor for part in parts
    ]
    weighted = any(part.unweighted_factor is not None for part in parts)
    weighted_rows = sum(part.weighted_rows for part in parts)
    layout.require_factorable(weighted_rows)
    few_rows = [part.few_rows for part in parts if part.few_rows is not None]
    few_labels = [part.few_labels for part in parts if part.few_labels is not None]
    has_few_labels = few_labels and layout.keeps_few(weighted_rows)
    group_sums = [part.group_sums for part in parts if part.group_sums is not None]

    def factored(factors: list[Floats]) -> Any:
        if not group_sums:
            return r_factor(stacked(factors))
        count = len(group_sums[0])  # The rows after the labels' own count for no label.
        codes = np.concatenate([np.arange(len(factor)) % count for factor in factors])
        return factor_by_label(stacked(factors), codes, count)

    factors, folds = [part.factor for part in parts], None
    if layout.max_held:
        each = [part.folds for part in parts if part.folds is not None]
        factor, folds = factor_by_fold(stacked(factors), np.concatenate(each))
    else:
        factor = factored(factors)
    return Summary(
        layout=layout,
        rows=sum(part.rows for part in parts),
        weighted_rows=weighted_rows,
        weight=sum(part.weight for part in parts),
        factor=factor,
        few_rows=stacked(few_rows) if layout.keeps_few(weighted_rows) else None,
        unweighted_factor=factored(plain) if weighted else None,
        flagged=flagged,
        known_weight=known_weight,
        mean=mean,
        minimum=minimum,
        maximum=maximum,
        label_sums=_total(part.label_sums for part in parts),
        few_labels=np.concatenate(few_labels) if has_few_labels else None,
        group_sums=_total(group_sums) if group_sums else None,
        folds=folds,
        hashes=functools.reduce(operator.or_, (part.hashes for part in parts)),
    )


def _total(arrays: Iterable[Floats]) -> Floats:
    return functools.reduce(np.add, arrays)


def _recentred(part: Summary, factor: Floats, mean: Floats, flagged: tuple[int, ...]) -> Floats:
    """Return a `factor` of `part` centred on `mean`, with the missing indicators of `flagged`."""
    flags_start = 1 + part.layout.width
    shift = part.mean - mean
    recentred = np.zeros((len(factor), flags_start + len(flagged)))
    recentred[:, 0] = factor[:, 0]
    known = np.repeat(factor[:, :1], part.layout.width, axis=1)
    if part.flagged:
        flags = factor[:, flags_start:]
        own = np.array(part.flagged)
        known[:, own] -= flags
        recentred[:, flags_start + np.searchsorted(flagged, own)] = flags
    recentred[:, 1:flags_start] = factor[:, 1:flags_start] + known * shift
    return recentred


def leave_one_out_summaries(parts: Sequence[Summary]) -> Iterable[Summary]:
    """Yield, for each of two or more parts in turn, the merged summary of all the others.

    Prefix and suffix sums make that three merges a part.
    """
    suffixes = [parts[-1]]
    for part in reversed(parts[1:-1]):
        suffixes.append(part + suffixes[-1])
    yield suffixes.pop()
    prefix = parts[0]
    for part in parts[1:-1]:
        yield prefix + suffixes.pop()
        prefix = prefix + part
    yield prefix
