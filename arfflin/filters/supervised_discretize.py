"""Weka's supervised Discretize."""

from arfflin import DataError, Dataset, Transform, mdl_cuts, option, register
from arfflin.filters.columns import columns_option, invert_option, select_predictors
from arfflin.filters.discretize import (
    BinningFilter,
    Bins,
    Thresholds,
    distinct_labels,
    precision_option,
)


@register
class SupervisedDiscretize(BinningFilter):
    """Discretises numeric columns by the class, with Fayyad and Irani's MDL method."""

    weka_name = "weka.filters.supervised.attribute.Discretize"
    is_supervised = True
    targets = frozenset({"nominal"})

    better_encoding: bool = option(
        "-E",
        "Use a better MDL encoding of a cut point, which counts distinct values instead of rows.",
        default=False,
    )
    kononenko: bool = option("-K", "Use Kononenko's MDL criterion.", default=False)
    invert: bool = invert_option()
    columns: str = columns_option()
    precision: int = precision_option()
    spread_weight: bool = option(
        "-spread-attribute-weight",
        "With -D, divide a column's weight among its binary columns.",
        default=False,
    )

    def fit(self, data: Dataset) -> Transform:
        """Return the bins of each selected numeric column of `data`."""
        if not data.target.is_nominal:
            cause = "supervised Discretize needs a nominal class; choose one with -c"
            remedy = "or use the unsupervised Discretize"
            raise DataError(f"{cause}, {remedy}", data.source, attribute=data.target.name)
        indices = select_predictors(data, self)
        found = mdl_cuts(
            data,
            indices,
            better_encoding=self.better_encoding,
            kononenko=self.kononenko,
            as_weka=self.as_weka,
        )
        cuts = dict(zip(indices, found, strict=True))
        if self.binary:
            return Thresholds.of(cuts, self.precision, self.bin_numbers, self.spread_weight)
        labels = {i: distinct_labels(cuts[i], self.precision, self.bin_numbers) for i in indices}
        return Bins(cuts=cuts, labels=labels)
