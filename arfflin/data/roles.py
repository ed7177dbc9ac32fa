"""Columns that say how rows belong together, and so divide them into folds."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.errors import DataError, UsageError, pluralize, quote
from arfflin.data.attribute import categories
from arfflin.data.dataset import Dataset
from arfflin.data.rows import Rows
from arfflin.data.schema import recode, to_number

R = TypeVar("R", bound=Rows)

GROUP, TIME = "group", "time"


def with_role(rows: R, group: int | str | None = None, time: int | str | None = None) -> R:
    """Return `rows` with one column, given by name or index, marked as their group or their time.

    Like an identifier, that column is no predictor. The mark follows the rows into every fold, so
    that tuning inside a fold respects it too.
    """
    require_one_role(group, time)
    role, column = (GROUP, group) if time is None else (TIME, time)
    if column is None:
        return rows
    header = rows.header
    index = header.index(column)
    attributes = [
        replace(a, role="", is_identifier=None) if a.role else a for a in header.attributes
    ]
    attributes[index] = replace(attributes[index], role=role, is_identifier=True)
    return rows.with_attributes(tuple(attributes))


def require_one_role(group: object, time: object) -> None:
    """Raise a UsageError if both a group and a time are given."""
    if group is not None and time is not None:
        raise UsageError("--group and --time are different ways to make folds; choose one")


def find_role(header: Dataset) -> tuple[str, int]:
    """Return the role that a column has and its index, or else an empty text and -1."""
    return next(((a.role, i) for i, a in enumerate(header.attributes) if a.role), ("", -1))


def row_units(rows: Rows) -> Integers:
    """Return each row's group, or the rank of its time, counted from 0 and of shape (rows,).

    Groups are numbered as they first appear. Rows that lack a group are one group.
    """
    role, index = find_role(rows.header)
    values, texts = _whole_column(rows, index)
    if role == GROUP:
        _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
        return firsts.argsort().argsort()[codes]
    name, file = rows.header.names[index], rows.header.source
    if missing := np.count_nonzero(np.isnan(values)):
        remedy = f"fill it in, or leave such rows out with --where {quote(f'{name}!=?')}"
        cause = f"the time is missing in {pluralize(int(missing), 'row')}; {remedy}"
        raise DataError(cause, file, attribute=name)
    if texts:
        values = recode(values, _time_order(texts, name, file))
    return np.unique(values, return_inverse=True)[1]


def _block_column(index: int, block: Dataset) -> tuple[Floats, Sequence[Any]]:
    return block.column(index).copy(), categories(block.attributes[index], block.pools)


def _whole_column(rows: Rows, index: int) -> tuple[Floats, list[str]]:
    """Return a column's numbers, or its indices into distinct texts, of shape (rows,)."""
    attribute, read = rows.header.attributes[index], partial(_block_column, index)
    if attribute.children:
        cause = "a relational attribute cannot divide the rows; name another column"
        raise DataError(cause, rows.header.source, attribute=attribute.name)
    blocks = [read(rows)] if isinstance(rows, Dataset) else rows.map_blocks(read, what="scanning")
    if not attribute.is_pooled:
        return np.concatenate([values for values, _ in blocks]), list(attribute.labels)
    codes: dict[str, int] = {}
    parts = [
        recode(values, [codes.setdefault(text, len(codes)) for text in pool])
        for values, pool in blocks
    ]
    return np.concatenate(parts), list(codes)


def cut_between_units(units: Integers, wanted: Any) -> Integers:
    """Return positions among the rows sorted by `units`, near those `wanted` but between units."""
    starts, steps = np.cumsum(np.bincount(units))[:-1], np.arange(len(wanted))
    nearest = np.searchsorted((starts[:-1] + starts[1:]) / 2, wanted)
    # Each cut lies past the one before, and leaves room for those after it.
    spare = np.minimum(np.maximum.accumulate(nearest - steps), len(starts) - len(wanted))
    return starts[spare + steps]


def _time_order(texts: list[str], name: str, file: str) -> list[Any]:
    """Return a number for each text that sorts it in time, as for 7 or 2021-Q3."""
    if None not in (numbers := list(map(to_number, texts))):
        return numbers
    shapes = {re.sub(r"\d+", "0", text) for text in texts}
    if len(shapes) > 1 or not all(re.match(r"\D*\d{4}", text) for text in texts):
        cause = f"--time needs numbers or dates, or labels such as 2024-Q3, not {quote(texts[0])}"
        raise DataError(f"{cause}; for dates, give --date and --date-format", file, attribute=name)
    fields = np.array([re.findall(r"\d+", text) for text in texts], dtype=float)
    return np.unique(fields, axis=0, return_inverse=True)[1].ravel().tolist()
