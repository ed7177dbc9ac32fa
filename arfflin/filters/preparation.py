"""The two filters that the framework also applies for a learner that needs them."""

from arfflin import Dataset, FillMissing, Filter, Indicators, option, register, require_room
from arfflin.filters.columns import (
    WEKA_PACKAGE,
    columns_option,
    invert_option,
    select_predictors,
)


@register
class ReplaceMissingValues(Filter):
    """Fills each missing value with its column's mean, or its most common label."""

    weka_name = WEKA_PACKAGE + "ReplaceMissingValues"

    def fit(self, data: Dataset) -> FillMissing:
        """Return the transform that imputes the means and modes of `data`."""
        select_predictors(data, self)  # An infinite value leaves no mean.
        return FillMissing.learn(data)


@register
class NominalToBinary(Filter):
    """Turns a nominal column into one 0/1 column for each label, or one for two labels."""

    weka_name = WEKA_PACKAGE + "NominalToBinary"

    as_labels: bool = option("-N", "Make the new columns nominal, {f,t}.", default=False)
    expand_binary: bool = option("-A", "Give two labels two columns.", default=False)
    columns: str = columns_option()
    invert: bool = invert_option()

    def fit(self, data: Dataset) -> Indicators:
        """Return the transform that one-hot encodes the selected columns of `data`."""
        indices = select_predictors(data, self, nominal=True)
        require_room(data, [data.attributes[index] for index in indices])
        names = tuple(data.names[index] for index in indices)
        return Indicators(names=names, expand_binary=self.expand_binary, nominal=self.as_labels)
