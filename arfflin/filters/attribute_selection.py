"""Weka's AttributeSelection filter."""

from arfflin import (
    Dataset,
    Evaluator,
    Filter,
    Search,
    Transform,
    option,
    register,
    search_for,
    select_attributes,
)


@register
class AttributeSelection(Filter):
    """Keeps the columns that attribute selection chooses, followed by the class."""

    weka_name = "weka.filters.supervised.attribute.AttributeSelection"
    is_supervised = True

    evaluator: Evaluator = option(
        "-E",
        "The attribute evaluator, with its options.",
        default="CfsSubsetEval",
        metavar="EVALUATOR",
    )
    search: Search | None = option(
        "-S",
        "The search method, with its options. Default: BestFirst for a subset evaluator, and "
        "otherwise Ranker.",
        default=None,
        metavar="SEARCH",
    )
    keep_identifiers: bool = option(
        "", "Also score identifier columns, which are otherwise left out.", default=False
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "search", search_for(self.evaluator, self.search))

    def learns_from_class(self, kind: str) -> bool:
        """Tell whether the evaluator looks at the class."""
        return not self.evaluator.makes_columns

    def fit(self, data: Dataset) -> Transform:
        """Return the step that keeps the chosen columns of `data`."""
        return select_attributes(self.evaluator, data, self.search).transform
