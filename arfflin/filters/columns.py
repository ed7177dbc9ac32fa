"""Choosing the columns that a filter works on."""

import numpy as np

from arfflin import (
    Attribute,
    DataError,
    Dataset,
    Filter,
    Floats,
    Role,
    SummaryColumn,
    Transform,
    UsageError,
    find_columns,
    note,
    option,
    quote,
    quote_list,
    require_finite,
)

WEKA_PACKAGE = "weka.filters.unsupervised.attribute."
ALL = "first-last"
Fitted = tuple[Transform, list[SummaryColumn]] | None
"""What `fit_summary` returns."""


def columns_option(default: str = ALL, flag: str = "-R") -> str:
    """Return the option that selects columns, with this `default`."""
    return option(
        flag,
        "The columns to act on, given as names, numbers or ranges.",
        default=default,
        metavar="COLUMNS",
    )


def invert_option() -> bool:
    """Return the option `-V`, which inverts the selection of `-R`."""
    return option(
        "-V", "Invert the selection, and act on the columns that -R does not name.", default=False
    )


def named_indices(data: Dataset, columns: str, invert: bool = False) -> list[int]:
    """Return the sorted indices that `columns` selects in `data`, or the others if `invert`."""
    indices = set(find_columns(data.names, columns, data.source))
    return [index for index in range(len(data.attributes)) if (index in indices) != invert]


def label_indices(data: Dataset, index: int, labels: str) -> list[int]:
    """Return the indices of a column's `labels`, given as names, numbers from 1 or ranges."""
    attribute = data.attributes[index]
    try:
        return find_columns(attribute.labels, labels)
    except DataError:
        cause = f"{quote(labels)} is not among its labels; give numbers from 1 to "
        cause += f"{len(attribute.labels)}, or any of {quote_list(attribute.labels)}"
        raise DataError(cause, data.source, attribute=attribute.name) from None


def one_column(data: Dataset, column: str) -> int:
    """Return the index of the one column that a name, a number from 1, first or last selects."""
    if len(indices := find_columns(data.names, column, data.source)) != 1:
        raise UsageError(f"-C takes one column, not {quote(column)}")
    return indices[0]


def explicit_indices(data: Dataset, filter_: Filter) -> list[int]:
    """Return the indices of the columns that the filter's -R names singly, not in a range."""
    values = filter_.option_values()
    columns = values.get("columns", "")
    if values.get("invert") or filter_.as_weka:
        return []
    parts = [columns] if columns in data.names else columns.split(",")
    found = [find_columns(data.names, part, data.source) for part in parts if part != ALL]
    return [indices[0] for indices in found if len(indices) == 1]


def named_column_error(data: Dataset, index: int, filter_: Filter, fault: str) -> DataError:
    """Return the error for a column that -R names but the filter cannot change."""
    cause = f"{type(filter_).__name__} cannot change it, as it {fault}"
    return DataError(cause, data.source, attribute=data.names[index])


def select_predictors(data: Dataset, filter_: Filter, nominal: bool = False) -> list[int]:
    """Return the indices of the numeric, or else `nominal`, predictors that -R covers.

    A range skips the class and columns of other kinds. Such a column that is named by itself is
    refused with the reason. See also `is_offered`.
    """
    values, named = filter_.option_values(), explicit_indices(data, filter_)
    covered = named_indices(data, values.get("columns", ALL), values.get("invert", False))
    chosen = []
    for index in covered:
        attribute = data.attributes[index]
        is_wanted = attribute.is_nominal if nominal else attribute.is_number
        if index in named and index == data.target_index:
            raise named_column_error(
                data, index, filter_, "is the class; give -c none, or another class"
            )
        if index in named and not is_wanted:
            remedy = "give --nominal" if nominal else "put NominalToBinary first"
            fault = f"is {attribute.kind}; {remedy}, or leave it out of -R"
            raise named_column_error(data, index, filter_, fault)
        if is_wanted and index != data.target_index and is_offered(data, index, index in named):
            chosen.append(index)
    if not nominal:
        require_finite(data, chosen)
    return chosen


def is_offered(data: Dataset, index: int, is_named: bool) -> bool:
    """Tell whether a filter gets a column that its -R covers, or that it names by itself.

    It gets an identifier only by name, and never a group or a time.
    """
    role = data.role(index)
    if is_named and role.divides_rows:
        remedy = "name it in --formula to predict from it"
        note(f"{quote(data.names[index])} is the rows' {role}, so no filter changes it; {remedy}")
    return role in (Role.PREDICTOR, Role.CLASS) or (is_named and not role.divides_rows)


def non_missing(data: Dataset, index: int) -> tuple[Floats, Floats]:
    """Return the non-missing values of column `index` and their weights, each of shape (n,)."""
    column = data.column(index)
    known = ~np.isnan(column)
    return (column, data.weights) if known.all() else (column[known], data.weights[known])


def insert_columns(data: Dataset, index: int, added: list[tuple[Attribute, Floats]]) -> Dataset:
    """Return `data` with the `added` columns, each of shape (rows,), from `index` on."""
    width = len(data.attributes)
    grown = data.with_columns({width - 1: [(data.attributes[-1], data.column(-1)), *added]})
    order = [*range(index), *range(width, width + len(added)), *range(index, width)]
    return grown if index == width else grown.select(order)
