"""A decision tree as text, with its thresholds in the units of the data."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from arfflin import Dataset, Floats, format_shortest, format_statistic

MAX_DEPTH = 8


def tree_text(scaler: Any, estimator: Any, data: Dataset) -> str:
    """Return the top of the tree `estimator`, which was fitted on `data` after `scaler`.

    The tree's own thresholds are standardised and in single precision, so each is found again as
    the midpoint of the two training values that it lies between.
    """
    tree, X = estimator.tree_, data.X
    names, depths = [attribute.name for attribute in data.predictors], tree.compute_node_depths()

    def goes_left(node: int, values: Floats) -> Any:
        column = tree.feature[node]
        scaled = (values - scaler.mean_[column]) / scaler.scale_[column]
        return scaled.astype(np.float32).astype(float) <= tree.threshold[node]

    def lines(node: int, rows: Any) -> Iterator[str]:
        indent = "|   " * (depths[node] - 1) + "|--- "
        if tree.children_left[node] < 0:
            yield indent + _leaf(estimator, tree.value[node, 0], data)
        elif depths[node] > MAX_DEPTH + 1:
            yield f"{indent}a further branch, of {len(rows):,} rows"
        else:
            name, values = names[tree.feature[node]], X[rows, tree.feature[node]]
            is_left = goes_left(node, values)
            threshold = _midpoint(values[is_left].max(), values[~is_left].min())
            # Rounding decides the side of a value that is exactly on the threshold.
            left, right = ("<=", "> ") if goes_left(node, np.array(threshold)) else ("< ", ">=")
            yield f"{indent}{name} {left} {format_shortest(threshold)}"
            yield from lines(tree.children_left[node], rows[is_left])
            yield f"{indent}{name} {right} {format_shortest(threshold)}"
            yield from lines(tree.children_right[node], rows[~is_left])

    return "\n".join(lines(0, np.arange(len(X))))


def _midpoint(low: float, high: float) -> float:
    """Return the midpoint without the noise in its last bits, as 0.15 for 0.1 and 0.2."""
    exact = low / 2 + high / 2
    tidy = round(float(exact), 14 - int(np.floor(np.log10(max(abs(low), abs(high))))))
    return tidy if low < tidy < high else exact


def _leaf(estimator: Any, values: Floats, data: Dataset) -> str:
    if data.target.is_nominal:
        return f"class: {data.target.labels[estimator.classes_[values.argmax()]]}"
    return f"value: {format_statistic(values[0], 8)}"
