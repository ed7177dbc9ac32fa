"""Weka's per-class table and confusion matrix."""

import math
from collections.abc import Container, Iterable
from itertools import compress

import numpy as np

from arfflin.common.text import format_number, format_table
from arfflin.evaluation.classification import MAX_MATRIX_CLASSES, ClassificationMetrics

HEADINGS = (
    "TP Rate", "FP Rate", "Precision", "Recall", "F-Measure", "MCC", "ROC Area", "PRC Area",
)  # fmt: skip
_WIDTHS = (9, 9, 11, 9, 11, 9, 10, 10)


def per_class_table(metrics: ClassificationMetrics, hidden: Container[str] = ()) -> str:
    """Return the text table of each class's metrics and their weighted averages.

    The columns whose headings, in lower case, are in `hidden` are left out.
    """
    columns = list(metrics.per_class.values())
    averages = map(metrics.weighted_average, columns)
    is_shown = [heading.lower() not in hidden for heading in HEADINGS]

    def row(start: str, cells: Iterable[str], end: str) -> str:
        return start.ljust(17) + "".join(compress(map(str.ljust, cells, _WIDTHS), is_shown)) + end

    return "\n".join(
        [
            row("", HEADINGS, "Class"),
            *(
                row("", (_three_decimals(column[index]) for column in columns), label)
                for index, label in enumerate(metrics.labels)
            ),
            row("Weighted Avg.", map(_three_decimals, averages), ""),
        ]
    )


def _three_decimals(value: float) -> str:
    if math.isnan(value):
        return "?"
    # Unlike the rest of the report, this table rounds the shortest decimal spelling.
    return f"{float(format_number(value * (1 + 2**-52), 3)):.3f}"


def confusion_matrix(metrics: ClassificationMetrics) -> str:
    """Return the confusion matrix as text, with a row for each actual class."""
    matrix, size = metrics.confusion_matrix, len(metrics.labels)
    weights = metrics.confusion_cells[2]
    fractional = bool((weights - np.rint(weights) >= 0.01).any())
    if size > MAX_MATRIX_CLASSES:
        return _confusion_list(metrics)
    padding = 3 if fractional else 0
    digits = math.log(max(matrix.max(), 1e-3)) / math.log(10) + padding
    width = 1 + max(int(digits), int(math.log(size) / math.log(26)))
    names = [_letters(index) for index in range(size)]
    heading = "".join(f" {name.rjust(width - padding)}{' ' * padding}" for name in names)
    texts = {c: " " + format_number(c, 2 if fractional else 0, width) for c in {0.0, *weights}}
    rows = [
        "".join(map(texts.__getitem__, row)) + f" | {name.rjust(width)} = {label}"
        for row, name, label in zip(matrix.tolist(), names, metrics.labels, strict=True)
    ]
    return "\n".join([heading + "   <-- classified as", *rows])


def _confusion_list(metrics: ClassificationMetrics) -> str:
    """Return a line for each cell of the confusion matrix that is not 0."""
    labels, cells = metrics.labels, zip(*metrics.confusion_cells, strict=True)
    rows = [[labels[a], labels[p], format_number(weight, 2)] for a, p, weight in cells]
    title = f"With {len(labels):,} classes, only the cells that are not 0 are listed."
    return f"{title}\n\n{format_table([['Actual', 'Classified as', 'Instances'], *rows])}"


def _letters(index: int) -> str:
    """Return the short name of the class at `index`: a to z, then aa, ab and so on."""
    before, last = divmod(index, 26)
    return (_letters(before - 1) if before else "") + chr(ord("a") + last)
