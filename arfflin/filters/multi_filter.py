"""Weka's MultiFilter."""

from collections.abc import Iterable

from arfflin import Dataset, Filter, option, register
from arfflin.data.transform import Chain


def fit_in_turn(filters: Iterable[Filter], data: Dataset) -> tuple[Chain, Dataset]:
    """Each filter fitted on what the ones before it made of `data`, and the last one's result."""
    steps = []
    for recipe in filters:
        steps.append(recipe.fit(data))
        data = steps[-1].apply(data)
    return Chain(steps=tuple(steps)), data


@register
class MultiFilter(Filter):
    """Applies several filters in turn."""

    weka_name = "weka.filters.MultiFilter"
    ignored_flags = {"-S": 1}

    filters: tuple[Filter, ...] = option(
        "-F", "a filter with its options; may repeat.", metavar="FILTER"
    )

    def fit(self, data: Dataset) -> Chain:
        return fit_in_turn(self.filters, data)[0]
