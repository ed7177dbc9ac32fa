"""The two filters that the framework also applies for a learner that needs them."""

from arfflin import (
    Dataset,
    FillMissing,
    Filter,
    Indicators,
    SummaryColumn,
    option,
    register,
    require_room,
)
from arfflin.filters.columns import (
    WEKA_PACKAGE,
    Fitted,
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

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Return that transform from the means and the labels' weights in a summary."""
        fills, filled = {}, list(columns)
        for index, attribute in zip(header.predictor_places, header.predictors, strict=True):
            if not len((column := columns[index]).mean):
                continue
            if attribute.is_nominal:
                mode = int(column.known_weight.argmax())
                fills[attribute.name], filled[index] = float(mode), column.filled_with_label(mode)
            else:
                fills[attribute.name] = float(column.mean[0])
                filled[index] = column.filled_with_mean()
        return FillMissing(fills=fills), filled


@register
class NominalToBinary(Filter):
    """Turns a nominal column into one 0/1 column for each label, or one for two labels."""

    weka_name = WEKA_PACKAGE + "NominalToBinary"
    is_stateless = True

    as_labels: bool = option(
        "-N", "Make the new columns nominal, with the labels f and t.", default=False
    )
    expand_binary: bool = option(
        "-A", "Make two columns, instead of one, for an attribute with two labels.", default=False
    )
    columns: str = columns_option()
    invert: bool = invert_option()

    def fit(self, data: Dataset) -> Indicators:
        """Return the transform that one-hot encodes the selected columns of `data`."""
        indices = select_predictors(data, self, nominal=True)
        require_room(data, [data.attributes[index] for index in indices])
        names = tuple(data.names[index] for index in indices)
        return Indicators(names=names, expand_binary=self.expand_binary, nominal=self.as_labels)

    def fit_summary(self, header: Dataset, columns: list[SummaryColumn]) -> Fitted:
        """Return that transform, unless it makes labels or expands an identifier."""
        indices = select_predictors(header, self, nominal=True)
        if self.as_labels or any(header.names[index] in header.unused for index in indices):
            return None
        step = Indicators(
            names=tuple(header.names[i] for i in indices), expand_binary=self.expand_binary
        )
        groups = [[column] for column in columns]
        for index in indices:
            groups[index] = list(
                map(columns[index].indicator, step.labels_of(header.attributes[index]))
            )
        return step, [column for group in groups for column in group]
