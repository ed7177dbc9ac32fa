"""Random numbers that depend on a seed and on the rows, so that each fold gets its own."""

import numpy as np

from arfflin.common.text import format_number
from arfflin.data.attribute import categories
from arfflin.data.dataset import Dataset
from arfflin.evaluation.random import JavaRandom
from arfflin.formats.arff.tokens import quoted
from arfflin.formats.date_pattern import DatePattern


def random_for_rows(data: Dataset, seed: int) -> JavaRandom:
    """Return Weka's generator for `data`: `seed` picks a row, and the hash of its text is added."""
    [index] = JavaRandom(seed).below(np.array([len(data)])).tolist()
    values = data.take(slice(index, index + 1)).to_numpy()[0].tolist()
    if data.is_sparse:
        cells = (f"{i} {_cell(data, i, value)}" for i, value in enumerate(values) if value != 0)
        text = "{" + ",".join(cells) + "}"
    else:
        text = ",".join(_cell(data, i, value) for i, value in enumerate(values))
    return JavaRandom(_java_hash(text) + seed)


def _cell(data: Dataset, index: int, value: float) -> str:
    attribute = data.attributes[index]
    if np.isnan(value) or attribute.children:
        return "?"
    if attribute.date_format:
        return quoted(str(DatePattern(attribute.date_format).format(np.array([value]))[0]))
    if attribute.is_number:
        return format_number(value, 6)
    return quoted(categories(attribute, data.pools)[int(value)])


def _java_hash(text: str) -> int:
    """Return the signed hash of 32 bits that Java's `String.hashCode` gives."""
    total = 0
    for unit in np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2").tolist():
        total = (31 * total + unit) & 0xFFFFFFFF
    return (total ^ (1 << 31)) - (1 << 31)
