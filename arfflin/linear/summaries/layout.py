"""Where each attribute lies among the expanded columns of a summary."""

import enum
import functools
import itertools
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.errors import DataError, quote
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.linear.summaries.counts import are_counts

MAX_WIDTH = 8_000
"""One factor of this width takes 0.5 GB, and solving needs several."""
HELD_ROWS = 5_000
"""So many rows may be held, or twice the number of columns if that is more."""
MAX_HELD_CELLS = 200_000_000
SPARSE_WIDTH, SPARSE_CELLS = 1_000, 1_000_000
"""Sparse rows stay sparse if they have more columns than this, and more cells."""
MANY_LABELS = 40
"""An attribute with more labels than this is worth summing by label."""
MAX_GROUPED = 1_000
"""Of more labels than this, the rows are held as their cells if the learner allows that."""
LABEL_COLUMNS = 300
"""Rows are held as their cells if their labels have more columns than this, and at least half as
many besides those of a grouped attribute."""
FEW_ROWS_A_COLUMN = 25
"""With more rows than this for each column, least squares loses under 4% to any penalty."""


class Form(enum.Flag):
    """The forms of summary that a learner can fit from, besides a factor of all columns.

    `GROUPED` has sums for each label of one attribute. `SPARSE` holds sparse rows, and
    `SPARSE_IF_WIDE` does so only where they are fewer than the columns, or too wide to factor.
    `SPARSE_IF_COUNTS` does so for counts such as those of words, however few they are. `LABELS`
    holds rows whose many labels would make a dense factor. `TESTABLE` keeps the rows, in any form,
    while they are so few that a penalty may matter, so that it can be tested on them.
    """

    NONE = 0
    GROUPED = enum.auto()
    SPARSE = enum.auto()
    SPARSE_IF_WIDE = enum.auto()
    SPARSE_IF_COUNTS = enum.auto()
    LABELS = enum.auto()
    TESTABLE = enum.auto()


class Context(NamedTuple):
    """What tests need to know of some rows, besides their cells.

    Attributes:
        role, column: "group" or "time" and the name of its column, or two empty texts.
        products: The items of `Dataset.terms`.
    """

    role: str = ""
    column: str = ""
    products: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @classmethod
    def of(cls, data: Dataset) -> "Context":
        """Return the context of `data`, which may be only the header of a stream."""
        found = (str(data.dependence.role), data.dependence.name) if data.dependence else ("", "")
        return cls(*found, tuple((data.terms or {}).items()))


@dataclass(frozen=True)
class Layout:
    """The positions of the attributes among the expanded columns, not counting the leading 1.

    Attributes:
        attributes: The dataset's attributes, including the target.
        target_index: The index of the target among them.
        degree: The highest power to which numeric predictors are expanded.
        spans: The slice of expanded columns of each attribute.
        max_held: The number of rows up to which a summary holds them in place of a factor.
        is_sparse: Whether a summary holds its rows, however many, to be solved as a sparse matrix.
        is_testable: Whether a factor keeps up to `HELD_ROWS` rows beside it.
        grouped: The index of any attribute that has no columns, but a row for each label.
        context: The rows' groups or times, and the terms that a formula made their columns from.
    """

    attributes: tuple[Attribute, ...]
    target_index: int
    degree: int
    spans: tuple[slice, ...]
    max_held: int = 0
    is_sparse: bool = False
    grouped: int | None = None
    is_testable: bool = False
    context: Context = Context()  # noqa: RUF009

    @staticmethod
    def base(data: Dataset, degree: int = 1, is_testable: bool = False) -> "Layout":
        """Return the layout of one factor of all columns, however many there are."""
        key, unused = _Same(data.attributes), frozenset(data.unused)
        return _base_layout(key, data.class_index, degree, unused, is_testable, Context.of(data))

    @classmethod
    def of(
        cls,
        data: Dataset,
        degree: int = 1,
        holds_rows: bool = False,
        forms: Form = Form.NONE,
        count: int = 0,
    ) -> "Layout":
        """Return the layout of `data` with powers up to `degree`, in the best of `forms`.

        `count` is the number of rows, if `data` is only the header of a stream.
        Too many columns are an error, unless the rows are few enough or stay sparse.
        """
        rows = count or len(data)
        # Of many rows no training set is so small, and each block would keep its rows in vain.
        base = cls.base(data, degree, Form.TESTABLE in forms and rows <= 20 * HELD_ROWS)
        columns = max(base.width - int(base.widths[base.target_index]), 1)
        max_held = MAX_HELD_CELLS // columns if holds_rows else 0
        is_dependent = holds_rows and data.dependence is not None
        if not is_dependent:  # Only the rows themselves can be divided by group or time.
            max_held = min(max_held, max(HELD_ROWS, 2 * columns))
        is_wide = rows <= columns or base.width > MAX_WIDTH
        wants_sparse = Form.SPARSE in forms or (Form.SPARSE_IF_WIDE in forms and is_wide)
        is_large = columns > SPARSE_WIDTH and rows * columns > SPARSE_CELLS
        if (
            ((wants_sparse and is_large) or (Form.SPARSE_IF_COUNTS in forms and are_counts(data)))
            and data.is_sparse
            and len(data) == rows
            and degree == 1
            and not is_dependent
        ):
            return base.varied(max_held, is_sparse=True)
        if degree == 1 and base._costs_less_by_cells(forms, rows):
            return base.varied(max_held, is_sparse=True)
        layout = base.varied(max_held)
        if base.width > MAX_WIDTH and rows > layout.max_wide_rows:
            raise _too_wide_error(layout, data.source)
        if Form.GROUPED in forms and not holds_rows and rows > 2 * base.width:
            return base.by_label() or layout
        return layout

    def _costs_less_by_cells(self, forms: Form, rows: int) -> bool:
        """Tell whether `forms` let so many `rows` be held, and their labels make that pay."""
        if not self.has_many_labels or rows * self.label_counts.sum() <= SPARSE_CELLS:
            return False
        if Form.TESTABLE in forms and rows <= FEW_ROWS_A_COLUMN * self.width:
            return True
        return Form.LABELS in forms and not (Form.GROUPED in forms and self.has_one_large_attribute)

    @functools.cached_property
    def label_counts(self) -> Integers:
        """The number of indicators of each attribute but the target, of shape (attributes,)."""
        return self.widths * self.is_nominal * (np.arange(len(self.spans)) != self.target_index)

    @property
    def is_mostly_labels(self) -> bool:
        """Whether most columns are the indicators of labels, and many for each attribute."""
        return int(self.label_counts.sum()) > 4 * int(np.count_nonzero(self.widths))

    @property
    def has_many_labels(self) -> bool:
        """Whether the columns are many, and most of them are the indicators of labels."""
        return self.is_mostly_labels and int(self.label_counts.sum()) > LABEL_COLUMNS

    @property
    def has_one_large_attribute(self) -> bool:
        """Whether the attribute with the most labels is best grouped, and leaves few others."""
        largest = int(self.label_counts.max())
        is_alone = 2 * (int(self.label_counts.sum()) - largest) <= LABEL_COLUMNS
        return is_alone and largest <= MAX_GROUPED

    def by_label(self) -> "Layout | None":
        """Return the layout that groups the attribute with the most labels, if they are many."""
        largest = int(self.label_counts.argmax())
        return self.varied(0, grouped=largest) if self.label_counts[largest] > MANY_LABELS else None

    def varied(
        self, max_held: int, is_sparse: bool = False, grouped: int | None = None
    ) -> "Layout":
        """Return the layout in another form. It is made once, as all the folds ask for the same."""
        if (key := (max_held, is_sparse, grouped)) not in self._variants:
            spans = (
                self.spans
                if grouped is None
                else _spans((self.widths * (np.arange(len(self.spans)) != grouped)).tolist())
            )
            self._variants[key] = Layout(
                self.attributes,
                self.target_index,
                self.degree,
                spans,
                *key,
                self.is_testable,
                self.context,
            )
        return self._variants[key]

    @functools.cached_property
    def _variants(self) -> dict[tuple[int, bool, int | None], "Layout"]:
        return {}

    @functools.cached_property
    def ungrouped(self) -> "Layout":
        """The same columns, for a factor of them that ignores any grouped attribute."""
        return replace(self, grouped=None)

    @functools.cached_property
    def plain(self) -> "Layout":
        """The layout in which every label has a column, and no row is sparse."""
        if not self.is_sparse and self.grouped is None:
            return self
        widths = self.widths.tolist()
        if self.grouped is not None:
            widths[self.grouped] = len(self.attributes[self.grouped].labels)
        return replace(self, spans=_spans(widths), is_sparse=False, grouped=None)

    @property
    def max_wide_rows(self) -> int:
        """The most rows that a summary of more than `MAX_WIDTH` columns can have."""
        return self.max_held or min(HELD_ROWS, MAX_WIDTH**2 // max(self.width, 1))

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

    def require_factorable(self, rows: int | None, source: str = "") -> None:
        """Refuse too many columns for so many `rows`, which is None for a stream."""
        if self.width > MAX_WIDTH and (self.max_held or rows is None or rows > self.max_wide_rows):
            raise _too_wide_error(self, source)

    def keeps_few(self, rows: int) -> bool:
        """Tell whether a summary of so many weighted `rows` has them in `few_rows`."""
        width = max(self.plain.width, 1)
        most = max(width, self.is_testable * min(HELD_ROWS, 2 * SPARSE_CELLS // width))
        return rows <= most and not (self.max_held or self.is_sparse)

    def expand(self, data: Dataset, spare: int = 0) -> Floats:
        """Return ones and the expanded columns, as (rows, 1 + width). Missing numbers stay NaN.

        They are followed by so many `spare` columns, which are not filled in.
        """
        rows = np.empty((len(data), 1 + self.width + spare), order="F")
        rows[:, 0] = 1
        body = rows[:, 1 : 1 + self.width]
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
                np.equal(indices[:, None] * 1.0, column, out=body[:, span].T, casting="unsafe")
            else:
                body[:, span] = powers(column, len(indices), attribute.name).T
        return rows


class _Same:
    """A key for attributes that compares by identity, since hashing thousands would take long."""

    def __init__(self, attributes: tuple[Attribute, ...]) -> None:
        self.attributes = attributes

    def __hash__(self) -> int:
        return id(self.attributes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.attributes is self.attributes


@functools.lru_cache(maxsize=4)
def _base_layout(
    key: _Same,
    target_index: int,
    degree: int,
    unused: frozenset[str],
    is_testable: bool,
    context: Context,
) -> Layout:
    widths = [0 if a.name in unused else _width(a, degree) for a in key.attributes]
    widths[target_index] = _width(key.attributes[target_index], 1)
    return Layout(
        key.attributes,
        target_index,
        degree,
        _spans(widths),
        is_testable=is_testable,
        context=context,
    )


def _spans(widths: list[int]) -> tuple[slice, ...]:
    ends = list(itertools.accumulate(widths))
    return tuple(map(slice, [0, *ends[:-1]], ends))


def _width(attribute: Attribute, degree: int) -> int:
    """Return the number of expanded columns of `attribute`."""
    return len(attribute.labels) if attribute.is_nominal else degree


def label_codes(column: Floats, count: int) -> Integers:
    """Return a nominal `column` (rows,) as integers, with the `count` of labels for missing."""
    return np.fmin(column, count).astype(np.intp)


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


def _too_wide_error(layout: Layout, source: str) -> DataError:
    """Return the error for too many columns, which names the attribute most to blame, if any."""
    widest = layout.attributes[int(layout.widths.argmax())]
    if len(widest.labels) > layout.width / 4:
        remedy = (
            f"{quote(widest.name)} alone has {len(widest.labels):,} labels; "
            f"leave it out with --ignore {quote(widest.name)}"
        )
    else:
        remedy = "leave attributes out with --ignore, or use Ridge if the rows are sparse"
    limit = f"{MAX_WIDTH:,} with more than {layout.max_wide_rows:,} rows"
    limit += "" if layout.max_held else " or in a stream"
    cause = f"the linear model would have {layout.width:,} columns, and the limit is {limit}"
    return DataError(f"{cause}: {remedy}", source)
