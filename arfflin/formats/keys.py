"""Columns that are kept only to tell rows apart: row names, and those that the user ignores."""

from dataclasses import replace

import numpy as np

from arfflin.data.dataset import Dataset
from arfflin.data.origin import Origin

ROW_NAME = "row_name"
"""The name of a table's first column, where that has none and is kept."""


def numbered_names(data: Dataset) -> tuple[str, ...]:
    """Return the names that column numbers count, which are those that `arfflin info` shows."""
    return data.names[len(data.origin.row_names) :]


def drop_keys(data: Dataset) -> Dataset:
    """Return `data` without row names and ignored columns. `origin.rows` indexes `data`."""
    keys = {*data.origin.row_names, *data.origin.ignored}
    if keys:
        data = data.select([index for index, name in enumerate(data.names) if name not in keys])
    origin = Origin(rows=np.arange(len(data)), declares_labels=data.origin.declares_labels)
    return replace(data, origin=origin)
