"""Weka's MultiFilter."""

from arfflin import (
    Dataset,
    Filter,
    SummaryColumn,
    Transform,
    fit_filters,
    fit_filters_to_summary,
    option,
    register,
)
from arfflin.filters.columns import Fitted


@register
class MultiFilter(Filter):
    """Applies several filters in turn."""

    weka_name = "weka.filters.MultiFilter"
    ignored_flags = {"-S": 1}

    filters: tuple[Filter, ...] = option(
        "-F", "a filter with its options; may repeat.", metavar="FILTER"
    )

    def fit(self, data: Dataset) -> Transform:
        """Fit each filter on the output of the one before, and return them as one transform."""
        return fit_filters(self.filters, data)[0]

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Do the same on a summary, if every filter can."""
        found = fit_filters_to_summary(self.filters, header, columns)
        return found and (found[0], found[2])
