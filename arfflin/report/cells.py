"""A few rows of a dataset as texts, for a table on a page."""

import numpy as np

from arfflin.common.text import format_shortest, shorten
from arfflin.data.attribute import Kind
from arfflin.data.dataset import Dataset
from arfflin.report.info import date_texts

MAX_CELL = 200


def cell_rows(data: Dataset) -> list[list[str]]:
    """Return the names and then each row's cells, with ? for missing, and any weights last."""
    columns = [[name, *_texts(data, index)] for index, name in enumerate(data.names)]
    if data.is_weighted:
        columns.append(["(weight)", *map(format_shortest, data.weights.tolist())])
    return [[shorten(cell, MAX_CELL) for cell in row] for row in zip(*columns, strict=True)]


def _texts(data: Dataset, index: int) -> list[str]:
    attribute, column = data.attributes[index], data.column(index)
    texts, is_known = np.full(len(data), "?", dtype=object), ~np.isnan(column)
    if attribute.kind is Kind.DATE:
        texts[is_known] = date_texts(column[is_known])
    elif attribute.is_number:
        texts[is_known] = [f"{value:.12g}" for value in column[is_known].tolist()]
    else:
        texts[is_known] = list(map(str, data.cells(index)[is_known]))
    return texts.tolist()
