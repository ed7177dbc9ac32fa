"""Weka's NonSparseToSparse and SparseToNonSparse."""

from dataclasses import replace

import numpy as np

from arfflin import (
    MAX_DENSE_CELLS,
    DataError,
    Dataset,
    Filter,
    Transform,
    option,
    record_departure,
    register,
)
from arfflin.filters.rows import UNSUPERVISED


class ToSparse(Transform):
    """A transform that stores only the cells that are not 0. Those in `zeroed` lose their gaps."""

    zeroed: tuple[int, ...] = ()

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` as sparse rows."""
        from scipy import sparse

        values = sparse.csc_array(data.values, copy=data.is_sparse)
        if self.zeroed:
            is_zeroed = np.isin(np.arange(len(data.attributes)), self.zeroed)
            values.data[np.repeat(is_zeroed, np.diff(values.indptr)) & np.isnan(values.data)] = 0
            values.eliminate_zeros()
        return replace(data, values=values)


class ToDense(Transform):
    """A transform that stores every cell."""

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` as dense rows."""
        if not data.is_sparse:
            return data
        if len(data) * len(data.attributes) > MAX_DENSE_CELLS:
            cause = "the dense rows would not fit in memory; `arfflin convert --dense` writes them"
            raise DataError(cause, data.source)
        return replace(data, values=data.to_numpy())


@register
class NonSparseToSparse(Filter):
    """Makes the rows sparse, so that zeros and first labels are left out."""

    weka_name = UNSUPERVISED + "NonSparseToSparse"

    missing_as_zero: bool = option(
        "-M", "Replace missing values by 0 or the first label, except in the class.", default=False
    )

    def fit(self, data: Dataset) -> ToSparse:
        """Return the transform to sparse rows."""
        if not self.missing_as_zero:
            return ToSparse()
        spared = None if self.as_weka else data.target_index
        if spared is not None and data.has_missing[spared]:
            record_departure("a missing class stayed missing")
        columns = enumerate(data.attributes)
        return ToSparse(
            zeroed=tuple(i for i, a in columns if i != spared and (a.is_number or a.labels))
        )


@register
class SparseToNonSparse(Filter):
    """Makes sparse rows dense."""

    weka_name = UNSUPERVISED + "SparseToNonSparse"

    def fit(self, data: Dataset) -> ToDense:
        """Return the transform to dense rows."""
        return ToDense()
