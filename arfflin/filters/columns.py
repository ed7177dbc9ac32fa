"""Choosing the columns that a filter works on."""

from collections.abc import Callable

import numpy as np

from arfflin import Attribute, Dataset, option
from arfflin.common.arrays import Floats
from arfflin.data.attribute import find_columns
from arfflin.plugin.capabilities import require_finite

WEKA_PACKAGE = "weka.filters.unsupervised.attribute."


def columns_option(default: str = "first-last") -> str:
    return option(
        "-R", "The columns: names, numbers or ranges.", default=default, metavar="COLUMNS"
    )


def invert_option() -> bool:
    return option("-V", "Take the columns that -R does not name.", default=False)


def named_places(data: Dataset, columns: str, invert: bool = False) -> list[int]:
    places = set(find_columns(data.names, columns, data.source))
    return [place for place in range(len(data.attributes)) if (place in places) != invert]


def predictors_where(
    wanted: Callable[[Attribute], bool],
    data: Dataset,
    columns: str = "first-last",
    invert: bool = False,
) -> list[int]:
    """Those of the named columns that are of the wanted kind. The class is left alone."""
    places = named_places(data, columns, invert)
    return [p for p in places if p != data.target_index and wanted(data.attributes[p])]


def numeric_predictors(
    data: Dataset, columns: str = "first-last", invert: bool = False
) -> list[int]:
    places = predictors_where(lambda attribute: attribute.is_number, data, columns, invert)
    require_finite(data, places)
    return places


def known_cells(data: Dataset, place: int) -> tuple[Floats, Floats]:
    """A column's values that are not missing, and their rows' weights."""
    column = data.column(place)
    known = ~np.isnan(column)
    return column[known], data.weights[known]
