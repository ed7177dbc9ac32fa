"""All that a linear learner needs from a set of rows, in a size that does not grow with them.

Each row is expanded to [1, numbers, one indicator a label, missing flags], the class among them,
and only the triangular QR factor of those rows is kept, with exact weights, minima and maxima.
Summaries merge with `+`. None is ever subtracted, so no test row can leave a trace in a model.
"""

import functools
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Mask
from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset

MAX_WIDTH = 8_000
"""One factor of this width takes 0.5 GB, and solving needs several."""
TALL = 2_000
WELL_CONDITIONED = 300


@dataclass(frozen=True)
class Layout:
    """Where each attribute stands among the expanded columns, not counting the leading 1."""

    attributes: tuple[Attribute, ...]
    target_index: int
    degree: int
    spans: tuple[slice, ...]

    @classmethod
    def of(cls, data: Dataset, degree: int = 1) -> "Layout":
        widths = [
            _width(attribute, 1 if index == data.target_index else degree)
            for index, attribute in enumerate(data.attributes)
        ]
        if sum(widths) > MAX_WIDTH:
            raise _too_wide(data, widths)
        ends = np.cumsum(widths).tolist()
        spans = tuple(slice(end - width, end) for end, width in zip(ends, widths, strict=True))
        return cls(data.attributes, data.class_index, degree, spans)

    @property
    def width(self) -> int:
        return self.spans[-1].stop

    @property
    def target(self) -> Attribute:
        return self.attributes[self.target_index]

    @property
    def target_span(self) -> slice:
        return self.spans[self.target_index]

    @functools.cached_property
    def is_indicator(self) -> Mask:
        widths = [span.stop - span.start for span in self.spans]
        return np.repeat([attribute.is_nominal for attribute in self.attributes], widths)

    @functools.cached_property
    def is_plain(self) -> bool:
        """Whether each attribute is one numeric column, so that rows need no expanding."""
        is_single = all(span.stop - span.start == 1 for span in self.spans)
        return is_single and not self.is_indicator.any()

    def expand(self, data: Dataset) -> Floats:
        """The rows behind a column of ones, with missing numbers still NaN."""
        rows = np.empty((len(data), 1 + self.width), order="F")
        rows[:, 0] = 1
        body = rows[:, 1:]
        values = data.values.toarray(order="F") if data.is_sparse else data.values
        if self.is_plain:
            body[:] = values
            return rows
        for attribute, span, column in zip(self.attributes, self.spans, values.T, strict=True):
            indices = np.arange(span.stop - span.start)
            if attribute.is_nominal:
                body[:, span] = (indices[:, None] == column).T
            else:
                body[:, span] = powers(column, len(indices), attribute.name).T
        return rows


def _width(attribute: Attribute, degree: int) -> int:
    if attribute.is_identifier:
        return 0
    return len(attribute.labels) if attribute.is_nominal else degree


def powers(column: Floats, degree: int, name: str) -> NDArray[Any]:
    """Rows of `column`, its square, and so on up to `degree`."""
    try:
        with np.errstate(over="raise"):
            return np.cumprod(np.broadcast_to(column, (degree, len(column))), axis=0)
    except FloatingPointError:
        cause = f"its power {degree} is too large for a number; rescale it or lower --degree"
        raise DataError(cause, attribute=name) from None


def _too_wide(data: Dataset, widths: list[int]) -> DataError:
    widest = data.attributes[int(np.argmax(widths))]
    if len(widest.labels) > sum(widths) / 4:
        remedy = (
            f"{quote(widest.name)} alone has {len(widest.labels):,} labels; "
            f"leave it out with --ignore {quote(widest.name)}"
        )
    else:
        remedy = "leave attributes out with --ignore"
    return DataError(
        f"the linear model would have {sum(widths):,} columns, and the limit is {MAX_WIDTH:,}: "
        + remedy,
        data.source,
    )


@dataclass(frozen=True, eq=False)
class Summary:
    """Rows with a known class, summarised. The vectors have one entry an expanded column."""

    layout: Layout
    rows: int
    weighted_rows: int
    """Those whose weight is above 0."""
    weight: float
    factor: Floats
    """R of the weighted rows. Numbers are less their `mean`, and 0 where missing."""
    plain_factor: Floats | None
    """R of the same rows without weights, if any weight is not 1."""
    few_rows: Floats | None
    """The weighted rows that `factor` was made from, if there are no more of them than columns."""
    flagged: tuple[int, ...]
    """The expanded columns whose missing flags end the factor, in order."""
    known_weight: Floats
    """The weight of the rows that have the number, or the label."""
    mean: Floats
    minimum: Floats
    maximum: Floats
    label_sums: Floats
    """For each indicator, the weighted sum of each class column over its rows."""
    label: int = 0
    """Which class column is the response."""

    def for_label(self, label: int) -> "Summary":
        """The same rows, with the indicator of one class label as the response."""
        return replace(self, label=label)

    def __add__(self, other: "Summary") -> "Summary":
        return merge([self, other])


def summarise(data: Dataset, layout: Layout) -> Summary:
    """The summary of the rows of `data` whose class is known."""
    blocks = (_summarise_block(block.labelled(), layout) for _, block in data.blocks())
    return functools.reduce(operator.add, blocks)


def _summarise_block(data: Dataset, layout: Layout) -> Summary:
    weights, weighted = data.weights, data.is_weighted
    rows = layout.expand(data)
    body, indicators = rows[:, 1:], layout.is_indicator
    counted = body if weights.all() else body[weights > 0]
    minimum = np.fmin.reduce(counted, axis=0, initial=np.inf)
    maximum = np.fmax.reduce(counted, axis=0, initial=-np.inf)

    missing = np.isnan(body)
    flagged = np.flatnonzero(missing.any(axis=0))
    if len(flagged):
        np.copyto(body, 0.0, where=missing)
    sums = weights @ body
    known_weight = np.where(indicators, sums, weights.sum())
    known_weight[flagged] = weights @ ~missing[:, flagged]
    label_sums = body[:, indicators].T @ (body[:, layout.target_span] * weights[:, None])

    # Centring first keeps the digits of columns with a large offset, such as dates.
    mean = np.where(indicators, 0.0, _mean(sums, known_weight, minimum, maximum))
    body -= mean
    if len(flagged):
        np.copyto(body, 0.0, where=missing)
        rows = np.concatenate([rows.T, missing[:, flagged].T]).T
    scaled = rows * np.sqrt(weights)[:, None] if weighted else rows
    return Summary(
        layout=layout,
        rows=len(data),
        weighted_rows=int(np.count_nonzero(weights)),
        weight=float(weights.sum()),
        factor=_factor(scaled),
        few_rows=scaled[weights > 0] if np.count_nonzero(weights) <= layout.width else None,
        plain_factor=_factor(rows) if weighted else None,
        flagged=tuple(flagged.tolist()),
        known_weight=known_weight,
        mean=mean,
        minimum=minimum,
        maximum=maximum,
        label_sums=label_sums,
    )


def _mean(sums: Floats, weight: Floats, minimum: Floats, maximum: Floats) -> Floats:
    """Means that are exact for constant columns, and 0 where nothing is known."""
    mean = np.divide(sums, weight, out=np.zeros_like(sums), where=weight > 0)
    return np.where(minimum == maximum, minimum, mean)


def _factor(rows: Floats) -> Any:
    if len(rows) > max(TALL, 4 * rows.shape[1]) and (factor := _by_cholesky(rows)) is not None:
        return factor
    return np.linalg.qr(rows, mode="r") if len(rows) else rows


def _by_cholesky(rows: Floats) -> Floats | None:
    """The same factor several times sooner, from the products of the columns. That squares the
    condition number, so it is used only where even the square is small."""
    with np.errstate(all="ignore"):
        products = rows.T @ rows
        lengths = np.sqrt(products.diagonal())
    if not ((lengths > 1e-100) & (lengths < 1e100)).all():
        return None
    cosines = products / np.outer(lengths, lengths)
    smallest, *_, largest = np.linalg.eigvalsh(cosines)
    return (
        np.linalg.cholesky(cosines).T * lengths if smallest * WELL_CONDITIONED > largest else None
    )


def merge(parts: Sequence[Summary]) -> Summary:
    """The summary of all the rows of `parts`."""
    layout = parts[0].layout
    known_weight = _total(part.known_weight for part in parts)
    minimum = np.min([part.minimum for part in parts], axis=0)
    maximum = np.max([part.maximum for part in parts], axis=0)
    sums = _total(part.mean * part.known_weight for part in parts)
    mean = np.where(layout.is_indicator, 0.0, _mean(sums, known_weight, minimum, maximum))
    flagged = tuple(sorted({column for part in parts for column in part.flagged}))

    def stacked(factors: Iterable[Floats]) -> Floats:
        pairs = zip(parts, factors, strict=True)
        return np.vstack([_recentred(*pair, mean, flagged) for pair in pairs])

    plain = [part.factor if part.plain_factor is None else part.plain_factor for part in parts]
    weighted = any(part.plain_factor is not None for part in parts)
    weighted_rows = sum(part.weighted_rows for part in parts)
    few_rows = [part.few_rows for part in parts if part.few_rows is not None]
    return Summary(
        layout=layout,
        rows=sum(part.rows for part in parts),
        weighted_rows=weighted_rows,
        weight=sum(part.weight for part in parts),
        factor=_factor(stacked(part.factor for part in parts)),
        few_rows=stacked(few_rows) if weighted_rows <= layout.width else None,
        plain_factor=_factor(stacked(plain)) if weighted else None,
        flagged=flagged,
        known_weight=known_weight,
        mean=mean,
        minimum=minimum,
        maximum=maximum,
        label_sums=_total(part.label_sums for part in parts),
    )


def _total(arrays: Iterable[Floats]) -> Floats:
    return functools.reduce(np.add, arrays)


def _recentred(part: Summary, factor: Floats, mean: Floats, flagged: tuple[int, ...]) -> Floats:
    """`factor` as if its known numbers were less `mean`, and it had all of the flags."""
    flags_start = 1 + part.layout.width
    shift = part.mean - mean
    moved = np.zeros((len(factor), flags_start + len(flagged)))
    moved[:, 0] = factor[:, 0]
    known = np.repeat(factor[:, :1], part.layout.width, axis=1)
    if part.flagged:
        flags = factor[:, flags_start:]
        own = np.array(part.flagged)
        known[:, own] -= flags
        moved[:, flags_start + np.searchsorted(flagged, own)] = flags
    moved[:, 1:flags_start] = factor[:, 1:flags_start] + known * shift
    return moved


def all_but_each(parts: Sequence[Summary]) -> Iterable[Summary]:
    """For each part in turn the merger of all the others, from three merges a part."""
    later = [parts[-1]]
    for part in reversed(parts[1:-1]):
        later.append(part + later[-1])
    yield later.pop()
    earlier = parts[0]
    for part in parts[1:-1]:
        yield earlier + later.pop()
        earlier = earlier + part
    yield earlier
