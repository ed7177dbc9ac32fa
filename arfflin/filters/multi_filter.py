"""Weka's MultiFilter."""

from arfflin import Dataset, Filter, Transform, fit_filters, option, register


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
