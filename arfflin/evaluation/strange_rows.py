"""Rows to predict that are unlike the training rows, so that their predictions are less sure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import pluralize, quote
from arfflin.common.text import format_shortest
from arfflin.core.model import Model
from arfflin.core.training import require_training
from arfflin.data.attribute import categories
from arfflin.data.dataset import Dataset
from arfflin.data.schema import match_texts

FAR = 0.5
"""A value is far outside the training range beyond this multiple of the range's width."""
KINDS = (
    "a missing value",
    "a label unseen in training, which counts as missing",
    "a value far outside the training range",
)


@dataclass(frozen=True)
class StrangeRows:
    """The rows of one kind: how many they are, and the number and the cell of the first."""

    count: int
    first: int
    cell: str


Findings = dict[str, StrangeRows]
"""By each of `KINDS` that occurs."""


def find_strange_rows(model: Model, given: Dataset, matched: Dataset, start: int) -> Findings:
    """Return the strange rows of a block, whose first row has the index `start`.

    `given` is the block as it was read, and `matched` is the same in the model's schema.
    """
    (low, high), sources = _limits(model), match_texts(matched.names, given.names)
    used = {attribute.name for attribute in model.schema.predictors}
    is_suspect = matched.has_missing | (matched.ranges[0] < low) | (matched.ranges[1] > high)
    found, seen = Findings(), np.zeros((len(KINDS), len(given)), dtype=bool)
    for index in np.flatnonzero(is_suspect).tolist():
        if matched.names[index] not in used or (source := sources[index]) is None:
            continue
        column, is_empty = matched.column(index), np.isnan(given.column(source))
        is_unseen = np.isnan(column) & ~is_empty & matched.attributes[index].is_nominal
        is_far = (column < low[index]) | (column > high[index])
        seen |= (masks := np.array([np.isnan(column) & ~is_unseen, is_unseen, is_far]))
        for kind, mask in zip(KINDS, masks, strict=True):
            row = int(mask.argmax())
            if mask[row] and (kind not in found or start + row + 1 < found[kind].first):
                found[kind] = StrangeRows(0, start + row + 1, _cell(given, source, row))
    counts = dict(zip(KINDS, seen.sum(axis=1).tolist(), strict=True))
    return {kind: replace(rows, count=counts[kind]) for kind, rows in found.items()}


def _limits(model: Model) -> Floats:
    """Return the least and the greatest value (2, attributes) that is not far outside, or NaN."""
    if (ranges := require_training(model).ranges) is None:
        return np.full((2, len(model.schema.attributes)), np.nan)
    low, high = ranges
    margins = np.where(low < high, FAR * high - FAR * low, np.nan)
    return np.array([low - margins, high + margins])


def _cell(data: Dataset, index: int, row: int) -> str:
    """Return the name of a cell's column, and any label or number that it holds."""
    attribute, value = data.attributes[index], data.column(index)[row]
    if np.isnan(value) or attribute.date_format:
        return quote(attribute.name)
    texts = categories(attribute, data.pools)
    text = quote(texts[int(value)]) if texts else format_shortest(value)
    return f"{quote(attribute.name)} is {text}"


def strange_rows_note(blocks: Iterable[Findings], source: str) -> str:
    """Return one note on the findings of consecutive blocks, or an empty text if there are none."""
    blocks, clauses = list(blocks), []
    for kind in KINDS:
        if found := [block[kind] for block in blocks if kind in block]:
            count = sum(rows.count for rows in found)
            where = f"{'first in ' * (count > 1)}data row {found[0].first}: {found[0].cell}"
            clauses.append(f"{pluralize(count, 'row')} with {kind} ({where})")
    return f"{source or 'the data'}: predicted {'; '.join(clauses)}" if clauses else ""
