"""Where each attribute lies among the expanded columns of a summary."""

import functools
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.roles import find_role

MAX_WIDTH = 8_000
"""One factor of this width takes 0.5 GB, and solving needs several."""
HELD_ROWS = 5_000
"""So many rows may be held, or twice the number of columns if that is more."""
MAX_HELD_CELLS = 200_000_000


@dataclass(frozen=True)
class Layout:
    """The positions of the attributes among the expanded columns, not counting the leading 1.

    Attributes:
        attributes: The dataset's attributes, including the target.
        target_index: The index of the target among them.
        degree: The highest power to which numeric predictors are expanded.
        spans: The slice of expanded columns of each attribute.
        max_held: The number of rows up to which a summary holds them in place of a factor.
    """

    attributes: tuple[Attribute, ...]
    target_index: int
    degree: int
    spans: tuple[slice, ...]
    max_held: int = 0

    @classmethod
    def of(cls, data: Dataset, degree: int = 1, holds_rows: bool = False) -> "Layout":
        """Return the layout of `data` with powers up to `degree`.

        Too many columns are an error, unless `holds_rows` is set and the rows are few enough.
        """
        widths = [
            _width(attribute, 1 if index == data.target_index else degree)
            for index, attribute in enumerate(data.attributes)
        ]
        columns = max(sum(widths) - widths[data.class_index], 1)
        max_held = MAX_HELD_CELLS // columns if holds_rows else 0
        if not find_role(data)[0]:  # Only the rows themselves can be divided by group or time.
            max_held = min(max_held, max(HELD_ROWS, 2 * columns))
        if sum(widths) > MAX_WIDTH and not (holds_rows and len(data) <= max_held):
            raise _too_wide_error(data, widths, max_held)
        ends = np.cumsum(widths).tolist()
        spans = tuple(map(slice, [0, *ends[:-1]], ends))
        return cls(data.attributes, data.class_index, degree, spans, max_held)

    @property
    def width(self) -> int:
        """The number of expanded columns."""
        return self.spans[-1].stop

    @property
    def target(self) -> Attribute:
        """The target attribute."""
        return self.attributes[self.target_index]

    @property
    def target_span(self) -> slice:
        """The slice of the target's expanded columns."""
        return self.spans[self.target_index]

    @functools.cached_property
    def widths(self) -> Integers:
        """The number of expanded columns of each attribute, of shape (attributes,)."""
        return np.diff([0, *(span.stop for span in self.spans)])

    @functools.cached_property
    def is_nominal(self) -> Mask:
        """Whether each attribute is nominal, of shape (attributes,)."""
        return np.array([attribute.is_nominal for attribute in self.attributes])

    @functools.cached_property
    def is_indicator(self) -> Mask:
        """Whether each expanded column is the indicator of a label, of shape (width,)."""
        return np.repeat(self.is_nominal, self.widths)

    @functools.cached_property
    def owners(self) -> Integers:
        """The index of each expanded column's attribute, of shape (width,)."""
        return np.repeat(np.arange(len(self.spans)), self.widths)

    @functools.cached_property
    def positions(self) -> Integers:
        """Each expanded column's label, or else its power less 1, of shape (width,)."""
        return np.arange(self.width) - (np.cumsum(self.widths) - self.widths)[self.owners]

    @functools.cached_property
    def label_spans(self) -> list[slice]:
        """The indicators of each nominal attribute, counting the leading 1 as a column."""
        nominal = itertools.compress(self.spans, self.is_nominal & (self.widths > 0))
        return [slice(span.start + 1, span.stop + 1) for span in nominal]

    def term_columns(self, has_intercept: bool = True) -> Integers:
        """Return the predictors' expanded columns, but for the first label of each attribute.

        Without an intercept, the first nominal attribute keeps that label too.
        """
        is_predictor = self.owners != self.target_index
        firsts = np.flatnonzero(is_predictor & self.is_indicator & (self.positions == 0))
        is_predictor[firsts[not has_intercept :]] = False
        return np.flatnonzero(is_predictor)

    def require_factorable(self, data: Dataset) -> None:
        """Refuse to factor the rows of `data` if the columns are too many."""
        if self.width > MAX_WIDTH:
            raise _too_wide_error(data, self.widths.tolist(), self.max_held)

    def keeps_few(self, rows: int) -> bool:
        """Tell whether a summary of so many weighted `rows` has them in `few_rows`."""
        return rows <= self.width and not self.max_held

    def expand(self, data: Dataset) -> Floats:
        """Return ones and the expanded columns, as (rows, 1 + width). Missing numbers stay NaN."""
        rows = np.empty((len(data), 1 + self.width), order="F")
        rows[:, 0] = 1
        body = rows[:, 1:]
        values = data.values.toarray(order="F") if data.is_sparse else data.values
        others = np.flatnonzero(self.is_nominal | (self.widths != 1)).tolist()
        # The plain numbers between two other attributes are copied at once.
        for before, after in itertools.pairwise([-1, *others, len(self.spans)]):
            if before + 1 < after:
                run = slice(self.spans[before + 1].start, self.spans[after - 1].stop)
                body[:, run] = values[:, before + 1 : after]
        for index in others:
            attribute, span, column = self.attributes[index], self.spans[index], values[:, index]
            indices = np.arange(span.stop - span.start)
            if attribute.is_nominal:
                body[:, span] = (indices[:, None] == column).T
            else:
                body[:, span] = powers(column, len(indices), attribute.name).T
        return rows


def _width(attribute: Attribute, degree: int) -> int:
    """Return the number of expanded columns of `attribute`."""
    if attribute.is_identifier:
        return 0
    return len(attribute.labels) if attribute.is_nominal else degree


def powers(column: Floats, degree: int, name: str) -> NDArray[Any]:
    """Return the powers 1 to `degree` of `column` (rows,), of shape (degree, rows).

    An overflow raises a `DataError` that names the attribute `name`.
    """
    try:
        with np.errstate(over="raise"):
            return np.cumprod(np.broadcast_to(column, (degree, len(column))), axis=0)
    except FloatingPointError:
        cause = f"its power {degree} is too large for a number; rescale it or lower the degree"
        raise DataError(cause, attribute=name) from None


def _too_wide_error(data: Dataset, widths: list[int], max_held: int) -> DataError:
    """Return the error for too many columns, which names the attribute most to blame, if any."""
    widest = data.attributes[int(np.argmax(widths))]
    if len(widest.labels) > sum(widths) / 4:
        remedy = (
            f"{quote(widest.name)} alone has {len(widest.labels):,} labels; "
            f"leave it out with --ignore {quote(widest.name)}"
        )
    else:
        remedy = "leave attributes out with --ignore"
    limit = f"{MAX_WIDTH:,}" + (f" with more than {max_held:,} rows" if max_held else "")
    cause = f"the linear model would have {sum(widths):,} columns, and the limit is {limit}"
    return DataError(f"{cause}: {remedy}", data.source)
