"""The few columns of a stream that a formula must see whole, as for the quantiles of a spline."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from arfflin.data.dataset import Dataset
from arfflin.data.joining import concatenate
from arfflin.data.rows import Rows
from arfflin.formula.expressions import Expression


def whole_columns(rows: Rows, expressions: Iterable[Expression]) -> Dataset:
    """Return a dataset in memory on which `expressions` have the values that they have in `rows`.

    Of a stream it has only their columns and the class, or no rows if there is no expression.
    """
    header, indices = rows.header, {index for each in expressions for index in each.indices}
    if isinstance(rows, Dataset) or not indices:
        return header
    from scipy import sparse

    kept = sorted(indices | {header.class_index})
    found = concatenate([*rows.map_blocks(partial(Dataset.select, indices=kept), what="scanning")])
    # The other columns stay as empty ones, since expressions know their columns by index.
    cells, width = sparse.csc_array(found.values), len(header.attributes)
    starts = cells.indptr[np.searchsorted(kept, np.arange(width + 1))]
    values = sparse.csc_array((cells.data, cells.indices, starts), shape=(len(found), width))
    return replace(header, values=values, weights=found.weights, pools=found.pools)
