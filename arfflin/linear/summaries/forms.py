"""Which form of summary a layout stands for.

| Form | It holds | It is for |
|---|---|---|
| `Summary` | One factor | Any learner |
| `HeldRows`, or `FoldFactors` of many | What inner folds need | A learner that tunes itself |
| `SparseRows` | The rows | Wide, sparse data under a penalty |
| `GroupedSummary` | Sums by label, and a factor within them | An attribute of many labels |
"""

from arfflin.data.dataset import Dataset
from arfflin.linear.summaries.grouped import GroupedSummary
from arfflin.linear.summaries.held import HeldRows, SparseRows
from arfflin.linear.summaries.layout import Layout
from arfflin.linear.summaries.summary import AnySummary, Summary


def form_of(layout: Layout) -> type[AnySummary]:
    """Return the class of the summaries that have this layout."""
    if layout.is_sparse:
        return SparseRows
    if layout.max_held:
        return HeldRows
    return Summary if layout.grouped is None else GroupedSummary


def summarise(data: Dataset, layout: Layout) -> AnySummary:
    """Return the summary, in the columns of `layout`, of the rows of `data` with a known target."""
    return form_of(layout).of(data, layout)
