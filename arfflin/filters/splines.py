"""A B-spline basis in place of each numeric column."""

import numpy as np

from arfflin import Attribute, Dataset, Filter, Mask, Transform, option, register, unique_name
from arfflin.filters.columns import (
    columns_option,
    explicit_indices,
    named_column_error,
    non_missing,
    select_predictors,
)
from arfflin.numerics.bases import is_beyond_knots, spline_basis


class SplineBasis(Transform):
    """A transform that replaces columns by their B-spline basis.

    Attributes:
        knots: By column index, the sorted knots with both ends, of shape (knots,).
        degree: The degree of the polynomial pieces.
    """

    knots: dict[int, np.ndarray]
    degree: int

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with each such column replaced by knots + degree - 2 columns."""
        changes, taken = {}, set(data.names)
        for index, knots in self.knots.items():
            basis = spline_basis(data.column(index), knots, self.degree)
            count = len(basis) + 1
            names = (unique_name(f"{data.names[index]}_spline{n}", taken) for n in range(1, count))
            changes[index] = list(zip(map(Attribute, names), basis, strict=True))
        return data.with_columns(changes)

    def stands_in(self, data: Dataset) -> Mask:
        """Return whether each row has a value beyond the outer knots, of shape (rows,)."""
        masks = [is_beyond_knots(data.column(index), knots) for index, knots in self.knots.items()]
        return np.any([super().stands_in(data), *masks], axis=0)


@register
class Splines(Filter):
    """Replaces numeric columns by B-splines, so that a linear model can fit smooth curves.

    The knots are quantiles of the training rows, and beyond the outer ones the curve is flat.
    A column with too few distinct values for a curve is left as it is.
    """

    knots: int = option(
        "-K",
        "The number of knots, including the two boundary knots.",
        default=4,
        minimum=2,
        maximum=1000,
    )
    degree: int = option(
        "-D", "The degree of the polynomial pieces.", default=3, minimum=1, maximum=10
    )
    columns: str = columns_option()

    def fit(self, data: Dataset) -> SplineBasis:
        """Return the basis whose knots are quantiles of the selected columns of `data`."""
        knots = {}
        for index in select_predictors(data, self):
            values, _ = non_missing(data, index)
            values = np.sort(values)
            distinct = len(values) and 1 + np.count_nonzero(values[1:] > values[:-1])
            if distinct >= self.knots + self.degree - 1:
                knots[index] = np.unique(np.quantile(values, np.linspace(0, 1, self.knots)))
            elif index in explicit_indices(data, self):
                fault = f"has only {distinct} distinct values; lower -K or -D"
                raise named_column_error(data, index, self, fault)
        return SplineBasis(knots=knots, degree=self.degree)
