"""How a learner offers to fit from summaries, in one pass over the rows for all folds."""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from arfflin.common.arrays import Floats
from arfflin.core.capabilities import require_finite
from arfflin.core.incomplete import Gaps, Incomplete, Needs
from arfflin.core.model import Model
from arfflin.core.resampling import Splits
from arfflin.data.dataset import Dataset, MapBlocks
from arfflin.data.rows import Rows
from arfflin.data.transform import Transform
from arfflin.linear.summaries.forms import form_of, summarise
from arfflin.linear.summaries.layout import Form, Layout
from arfflin.linear.summaries.summary import AnySummary, merge


@dataclass(frozen=True)
class SummaryFit:
    """All that evaluation needs to fit a learner without its rows. A wrapper forwards it whole."""

    fit: Callable[[Any], Model]
    """Returns the model of the summarised rows."""
    degree: int = 1
    """The summary has the powers of each numeric attribute up to this one."""
    refine: Callable[[Any, MapBlocks], Model] | None = None
    """Adds digits or statistics to a model, by further passes over its rows. The models of folds
    go without it, so it must not change predictions beyond rounding."""
    holds_rows: bool = False
    """Whether a summary of few rows is to hold them, in `Summary.held`, in place of a factor."""
    forms: Form = Form.NONE
    """The further forms of summary that `fit` takes. `Summary.plain` converts any of them."""
    prepare: Transform | None = None
    """What each block of rows passes through before it is summarised. It has learned nothing from
    any row."""
    leave_one_out: Callable[[Dataset], Floats] | None = None
    """Returns each row's prediction by the model of all the other rows, or NaN where the row is to
    be refitted. A wrapper that changes `fit` must change this too, or set it to None."""
    incomplete: Incomplete = Incomplete.KEEP
    """What becomes of the incomplete rows before any are summarised. `summary_fit_of` sets it."""
    filters_summary: bool = False
    """Whether `fit` first learns filters from the summary, which must then have every row."""

    def gaps(self, rows: Rows) -> Gaps:
        """Return which of `rows` are incomplete when they are summarised."""
        return Gaps.find(rows, Needs(set(self._header(rows).used_places), prepare=self.prepare))

    def rows_for_folds(self, rows: Rows, splits: Splits) -> Rows | None:
        """Return `rows` as every fold trains on them, or None if each fold must be refitted."""
        if self.filters_summary:
            return rows if self.incomplete is Incomplete.KEEP or not self.gaps(rows).names else None
        gaps = self.gaps(rows)
        is_alike = gaps.is_alike_in_folds(self.incomplete, splits)
        return gaps.training_rows(self.incomplete) if is_alike else None

    def prepared(self, block: Dataset) -> Dataset:
        """Return the rows that are summarised for `block`."""
        if self.prepare is None:
            return block
        require_finite(block := self.prepare.apply(block))
        return block

    def layout(self, rows: Rows) -> Layout:
        """Return the columns that `rows` expand to."""
        return Layout.of(self._header(rows), self.degree, self.holds_rows, self.forms, len(rows))

    def _header(self, rows: Rows) -> Dataset:
        return rows.header if self.prepare is None else self.prepared(rows.header.take(slice(0)))

    def summarise(self, layout: Layout, block: Dataset) -> AnySummary:
        """Return the summary of one `block` of rows."""
        return summarise(self.prepared(block), layout)

    def summary_of(self, rows: Rows) -> AnySummary:
        """Return the summary of all of `rows`."""
        work = functools.partial(self.summarise, layout := self.layout(rows))
        if form_of(layout).merges_cheaply:
            return functools.reduce(operator.add, rows.map_blocks(work, what="fitting"))
        return work(rows) if isinstance(rows, Dataset) else merge([*rows.map_blocks(work)])

    def fit_rows(self, rows: Rows, summary: AnySummary | None = None, refine: bool = True) -> Model:
        """Return the model of `rows`, from their `summary` if that is at hand."""
        model = self.fit(self.summary_of(rows) if summary is None else summary)
        return self.refine(model, rows.map_blocks) if self.refine and refine else model
