"""Weka's MultiFilter."""

from collections.abc import Callable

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
    example = "-F Standardize -F Discretize"

    filters: tuple[Filter, ...] = option(
        "-F", "a filter with its options. Repeat the flag for each filter.", metavar="FILTER"
    )
    seed: int = option(
        "-S", "The random seed for filters that are not given a seed of their own.", default=1
    )

    def reseeded(self, seed: Callable[[], int]) -> Filter:
        """Return the filter with a new seed, if it has a filter that would use it."""
        filters = tuple(self._seeded(seed))
        return self if filters == self.filters else self.with_options(seed=seed(), filters=filters)

    def _seeded(self, seed: Callable[[], int]) -> list[Filter]:
        return [each.reseeded(seed) for each in self.filters]

    def fit(self, data: Dataset) -> Transform:
        """Fit each filter on the output of the one before, and return them as one transform."""
        return fit_filters(self._seeded(lambda: self.seed), data)[0]

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Do the same on a summary, if every filter can."""
        found = fit_filters_to_summary(self.filters, header, columns)
        return found and (found[0], found[2])
