"""Weka's AttributeSelection filter."""

from arfflin import (
    Dataset,
    Evaluator,
    Filter,
    Keep,
    Search,
    option,
    register,
    search_for,
    select_attributes,
)


@register
class AttributeSelection(Filter):
    """Keeps the columns that an evaluator and a search choose, and after them the class."""

    weka_name = "weka.filters.supervised.attribute.AttributeSelection"

    evaluator: Evaluator = option(
        "-E", "The evaluator, with its options.", default="CfsSubsetEval", metavar="EVALUATOR"
    )
    search: Search | None = option(
        "-S", "The search. Default: BestFirst, or Ranker.", default=None, metavar="SEARCH"
    )
    keep_identifiers: bool = option("", "Score columns that only name their rows.", default=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "search", search_for(self.evaluator, self.search))

    def fit(self, data: Dataset) -> Keep:
        """Return the step that keeps the chosen columns of `data`."""
        return select_attributes(self.evaluator, data, self.search).transform
