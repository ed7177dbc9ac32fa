"""A model's coefficients for its input columns, in scikit-learn's shapes."""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.core.component import nested
from arfflin.core.filter import Filter
from arfflin.core.model import Model
from arfflin.core.training import require_training
from arfflin.data.dataset import Dataset


def regression_coefficients(model: Model, data: Dataset) -> tuple[Floats, float] | None:
    """Return slopes of shape (predictors,) and the intercept, or None if the model is not linear.

    `data` is the training rows. A filter may have shifted and scaled a column, which is undone.
    """
    if (view := model.view(data)) is None or view.inverses:
        return None
    columns, slopes, intercept = _numeric_columns(data), np.zeros(data.X.shape[1]), view.intercept
    for term, slope in zip(view.terms, view.slopes, strict=True):
        index = columns.get(term.name)
        line = None if index is None else _line(data.X[:, index], term.values(view.data))
        if line is None:
            return None
        slopes[index] += slope * line[0]
        intercept += slope * line[1]
    return slopes, float(intercept)


def _line(x: Floats, y: Floats) -> tuple[float, float] | None:
    """Return the slope and the intercept that give `y` from the known `x`, if there are any."""
    if (x == y).all():
        return 1.0, 0.0
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    if not len(x):
        return 0.0, 0.0
    low, high = x.argmin(), x.argmax()
    slope = (y[high] - y[low]) / (x[high] - x[low]) if low != high else 1.0
    is_straight = np.allclose(y - y[low], slope * (x - x[low]), atol=1e-9 * np.ptp(y))
    return (slope, y[low] - slope * x[low]) if is_straight else None


def class_coefficients(model: Model, data: Dataset) -> tuple[Floats, Floats] | None:
    """Return slopes of shape (classes, predictors) and intercepts of shape (classes,), or None.

    Two classes have one row, which favours the second. The equations come from the model's
    `details`, which behind a filter do not describe the input columns.
    """
    details, columns, labels = model.details(), _numeric_columns(data), data.target.labels
    equations = details.get("classes")
    is_filtered = any(isinstance(part, Filter) for part in nested(require_training(model).learner))
    if is_filtered or not equations or not isinstance(equations, dict):
        return None
    # Neither one class against the rest, nor an equation on another scale, gives such a table.
    if details.get("reference_class", "") is None or "scale" in details:
        return None
    table = np.zeros((len(labels), len(data.predictors) + 1))
    for label, equation in equations.items():
        slopes = equation.get("coefficients") if isinstance(equation, dict) else None
        if slopes is None or not slopes.keys() <= columns.keys():
            return None
        indices = [*(columns[name] for name in slopes), -1]
        table[labels.index(label), indices] = [*slopes.values(), equation["intercept"]]
    if len(labels) == 2:
        table = table[1:] - table[:1]
    elif "reference_class" in details:  # scikit-learn's log odds sum to 0 over the classes.
        table -= table.mean(axis=0)
    return table[:, :-1], table[:, -1]


def _numeric_columns(data: Dataset) -> dict[str, int]:
    return {a.name: index for index, a in enumerate(data.predictors) if a.is_number}
