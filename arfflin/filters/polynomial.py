"""Powers and products of the numeric columns."""

import functools
import itertools
from collections import Counter

import numpy as np

from arfflin import (
    Attribute,
    DataError,
    Dataset,
    Filter,
    Role,
    Transform,
    option,
    register,
    unique_name,
)
from arfflin.filters.columns import (
    columns_option,
    explicit_indices,
    named_column_error,
    select_predictors,
)

MAX_PRODUCTS = 8000


class Products(Transform):
    """A transform that adds products of columns.

    Attributes:
        factors: By the name of each new column, the indices of its factors.
        after: The index of the column that the new ones follow.
    """

    factors: dict[str, tuple[int, ...]]
    after: int

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the products inserted."""
        try:
            with np.errstate(over="raise"):
                added = [
                    (Attribute(name), functools.reduce(np.multiply, map(data.column, indices)))
                    for name, indices in self.factors.items()
                ]
        except FloatingPointError:
            raise DataError(
                "a product is too large for a number; Standardize first", data.source
            ) from None
        # A factor is needed, even if it looks like an identifier.
        used = {data.names[index] for index in itertools.chain(*self.factors.values())}
        data = data.with_roles(dict.fromkeys(used, Role.PREDICTOR))
        return data.with_columns(
            {self.after: [(data.attributes[self.after], data.column(self.after)), *added]}
        )


@register
class Polynomial(Filter):
    """Adds the powers and products of numeric columns, up to a degree."""

    is_stateless = True

    degree: int = option(
        "-D", "The maximum degree of a power or product.", default=2, minimum=1, maximum=50
    )
    interactions_only: bool = option(
        "-I", "Add only products of different columns, and no powers.", default=False
    )
    columns: str = columns_option()

    def fit(self, data: Dataset) -> Products:
        """Return the transform that adds the products of the selected columns of `data`."""
        indices = select_predictors(data, self)
        choose = (
            itertools.combinations
            if self.interactions_only
            else itertools.combinations_with_replacement
        )
        every = (product for size in range(2, self.degree + 1) for product in choose(indices, size))
        products = list(itertools.islice(every, MAX_PRODUCTS + 1))
        if len(products) > MAX_PRODUCTS:
            raise DataError(
                f"there would be over {MAX_PRODUCTS:,} products; lower -D, or narrow -R",
                data.source,
            )
        if not products and self.degree > 1 and (named := explicit_indices(data, self)):
            raise named_column_error(
                data, named[0], self, "has no other column to be multiplied by"
            )
        taken = set(data.names)
        factors = {unique_name(_name(data, product), taken): product for product in products}
        return Products(factors=factors, after=max(indices, default=0))


def _name(data: Dataset, product: tuple[int, ...]) -> str:
    powers = Counter(product).items()
    return "*".join(
        data.names[index] + (f"^{power}" if power > 1 else "") for index, power in powers
    )
