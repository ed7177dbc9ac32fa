"""All that a linear learner needs from a set of rows, in a size that does not grow with them.

Each row is expanded to [1, numbers, one indicator a label, missing flags], the class among them,
and only the triangular QR factor of those rows is kept, with exact weights, minima and maxima.
Summaries merge by stacking and factoring again, as in the tall-skinny QR of Demmel, Grigori,
Hoemmen and Langou (2012). None is ever subtracted, so no test row can leave a trace in a model.

Such a factor does not suit all data, so a learner may accept other forms; `forms.py` lists them.
"""

import functools
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.data.dataset import Dataset
from arfflin.linear.summaries.factor import r_factor
from arfflin.linear.summaries.layout import Layout


class InnerFolds(NamedTuple):
    """A summary whose factor's k rows can be divided, for a learner to tune itself on.

    Attributes:
        summary: The summary. Its factor need not be triangular.
        folds: Given the number of columns, it returns the fold (k,) of each row, or None.
        role: Whether the folds are made by "group" or by "time", if either.
        has_rows: Whether the factor's rows are the weighted training rows themselves.
    """

    summary: "Summary"
    folds: Callable[[int], Integers | None]
    role: str = ""
    has_rows: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class AnySummary(ABC):
    """What every form of summary knows of the rows that have a known target.

    Attributes:
        layout: The positions of the attributes among the expanded columns.
        rows: The number of rows.
        weighted_rows: The number of rows whose weight is above 0.
        weight: The sum of the weights.
        label: The index of the class label whose indicator is the response.
    """

    layout: Layout
    rows: int
    weighted_rows: int
    weight: float
    label: int = 0

    merges_cheaply: ClassVar[bool] = True
    """Whether merging the summaries of blocks or of folds is quicker than summarising them anew."""

    @classmethod
    @abstractmethod
    def of(cls, data: Dataset, layout: Layout) -> "AnySummary":
        """Return the summary, in the columns of `layout`, of the rows with a known target."""

    @classmethod
    @abstractmethod
    def merged(cls, parts: Sequence[Any]) -> "AnySummary":
        """Return the summary of all the rows of `parts`, which have the same layout."""

    @classmethod
    def cells(cls, layout: Layout, rows: int) -> int:
        """Return about how many numbers a summary of so many `rows` holds."""
        return min(rows, layout.width) * layout.width

    @abstractmethod
    def plain(self) -> "Summary":
        """Return one factor of all columns, which may cost more but suits any learner."""

    @property
    def may_be_weighted(self) -> bool:
        """Whether some row may have a weight other than 1."""
        return self.held is None or self.held.is_weighted

    @property
    def held(self) -> Dataset | None:
        """The rows themselves, if the summary holds them."""
        return None

    def inner_folds(self, label: int | None) -> InnerFolds:
        """Return the rows to tune on. With a `label`, the class counts as that one or another."""
        summary = self.plain()
        if summary.few_rows is None:
            return InnerFolds(summary, lambda _: None)
        return InnerFolds(replace(summary, factor=summary.few_rows), lambda _: None, has_rows=True)

    def for_label(self, label: int) -> Self:
        """Return the same summary with the indicator of the class `label` as the response."""
        return replace(self, label=label)

    def __add__(self, other: "AnySummary") -> "AnySummary":
        return merge([self, other])


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary(AnySummary):
    """The sufficient statistics, for a linear model, of the rows that have a known target.

    Below, `width` is the number of expanded columns, and c is 1 + width + len(flagged).

    Attributes:
        layout, rows, weighted_rows, weight, label: As in every form of summary.
        factor: The R factor of the weighted rows, of shape (k, c) with k ≤ c. Numbers are centred
            on `mean`, and are 0 where missing. Of hundreds of columns and fewer rows,
            only the first column is triangular.
        unweighted_factor: The same without weights, or None if all weights are 1.
        few_rows: The weighted rows themselves, of shape (weighted_rows, c), or None if there are
            more than `layout.keeps_few` allows.
        flagged: The indices of the expanded columns that have missing values. The last columns of
            the factor are their missing indicators, in this order.
        known_weight: The weight of the rows that have each number or label, of shape (width,).
        mean: The weighted mean of each number, and 0 for an indicator, of shape (width,).
        minimum, maximum: The range of each expanded column, of shape (width,).
        label_sums: The weighted sum of each target column over the rows of each label, of shape
            (indicators, target columns).
    """

    factor: Floats
    unweighted_factor: Floats | None
    few_rows: Floats | None
    flagged: tuple[int, ...]
    known_weight: Floats
    mean: Floats
    minimum: Floats
    maximum: Floats
    label_sums: Floats

    @classmethod
    def of(cls, data: Dataset, layout: Layout) -> "AnySummary":
        """Return the summary, in the columns of `layout`, of the rows with a known target."""
        layout.require_factorable(len(data), data.source)
        parts = (cls._of_block(block.labelled(), layout) for _, block in data.blocks())
        return functools.reduce(operator.add, parts)

    @classmethod
    def _of_block(cls, data: Dataset, layout: Layout) -> "AnySummary":
        return unfactored(data, layout).factored(
            functools.partial(r_factor, spans=layout.label_spans)
        )

    @classmethod
    def merged(cls, parts: Sequence[Any]) -> "AnySummary":
        """Return the summary of all the rows of `parts`, which have the same layout."""
        return stacked(parts).factored(r_factor)

    def plain(self) -> "Summary":
        """Return the summary itself."""
        return self

    @property
    def may_be_weighted(self) -> bool:
        """Whether some row has a weight other than 1."""
        return self.unweighted_factor is not None

    def factored(self, factor: Callable[[Floats], Floats]) -> Self:
        """Return the summary with `factor` of its weighted rows, and of any unweighted ones."""
        unweighted = None if self.unweighted_factor is None else factor(self.unweighted_factor)
        return replace(self, factor=factor(self.factor), unweighted_factor=unweighted)

    def after_filters(self, **changes: Any) -> Self:
        """Return the summary with the fields that filters have changed, factored again."""
        return replace(self, **changes).factored(r_factor)

    def factor_fields(self) -> dict[str, Any]:
        """Return the fields of `Summary`, from which another form can be built."""
        return {field.name: getattr(self, field.name) for field in fields(Summary)}


def unfactored(data: Dataset, layout: Layout) -> Summary:
    """Return the summary of a labelled block, whose factor is the weighted rows in their order."""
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

    # Centring first keeps the digits of columns with a large offset, such as dates.
    mean = np.where(indicators, 0.0, _mean(sums, known_weight, minimum, maximum))
    body -= mean
    cells[gaps] = 0
    scaled = rows * np.sqrt(weights)[:, None] if weighted else rows
    weighted_rows = int(np.count_nonzero(weights))
    return Summary(
        layout=layout,
        rows=len(data),
        weighted_rows=weighted_rows,
        weight=float(weights.sum()),
        factor=scaled,
        unweighted_factor=rows if weighted else None,
        few_rows=scaled[has_weight] if layout.keeps_few(weighted_rows) else None,
        flagged=tuple(flagged.tolist()),
        known_weight=known_weight,
        mean=mean,
        minimum=minimum,
        maximum=maximum,
        label_sums=label_sums,
    )


def _mean(sums: Floats, weight: Floats, minimum: Floats, maximum: Floats) -> Floats:
    """Return the column means, which are exact if constant and 0 if all values are missing."""
    mean = np.divide(sums, weight, out=np.zeros_like(sums), where=weight > 0)
    return np.where(minimum == maximum, minimum, mean)


def stacked(parts: Sequence[Summary]) -> Summary:
    """Return the summary of all the rows of `parts`, whose factor is theirs, one below another."""
    layout, weighted_rows = parts[0].layout, sum(part.weighted_rows for part in parts)
    layout.require_factorable(weighted_rows)
    known_weight = _total(part.known_weight for part in parts)
    minimum = np.min([part.minimum for part in parts], axis=0)
    maximum = np.max([part.maximum for part in parts], axis=0)
    sums = _total(part.mean * part.known_weight for part in parts)
    mean = np.where(layout.is_indicator, 0.0, _mean(sums, known_weight, minimum, maximum))
    flagged = tuple(sorted({column for part in parts for column in part.flagged}))

    def stack(factors: Iterable[Any]) -> Floats:
        pairs = zip(parts, factors, strict=True)
        return np.vstack([_recentred(*pair, mean, flagged) for pair in pairs])

    is_weighted = any(part.unweighted_factor is not None for part in parts)
    return Summary(
        layout=layout,
        rows=sum(part.rows for part in parts),
        weighted_rows=weighted_rows,
        weight=sum(part.weight for part in parts),
        factor=stack(part.factor for part in parts),
        unweighted_factor=stack(map(_unweighted, parts)) if is_weighted else None,
        few_rows=stack(p.few_rows for p in parts) if layout.keeps_few(weighted_rows) else None,
        flagged=flagged,
        known_weight=known_weight,
        mean=mean,
        minimum=minimum,
        maximum=maximum,
        label_sums=_total(part.label_sums for part in parts),
    )


def _unweighted(summary: Summary) -> Floats:
    return summary.factor if summary.unweighted_factor is None else summary.unweighted_factor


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


def merge(parts: Sequence[AnySummary]) -> AnySummary:
    """Return the summary of all the rows of `parts`, which have the same layout."""
    return parts[0].merged(parts)


def leave_one_out_summaries(parts: Sequence[AnySummary]) -> Iterable[AnySummary]:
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
