"""Telling when regression on indicators hides a class that could well be found."""

import numpy as np

from arfflin import Dataset, Floats, Integers, quote_list
from arfflin.learners.linear.models.indicator_model import IndicatorModel
from arfflin.numerics.scaling import ratio

LOW_RECALL, HIGH_RECALL = 1 / 3, 0.6
SAMPLE_ROWS = 20_000
MAX_CLASSES = 300


def masking_notes(
    model: IndicatorModel, data: Dataset, confusion_matrix: Floats, remedy: str
) -> list[str]:
    """Return a note if some classes are masked in the training rows `data`.

    A class is masked when the largest indicator hardly finds it, though the same fitted values do
    set it apart: that is, when discriminant analysis on them finds it well.
    """
    recall = ratio(confusion_matrix.diagonal(), confusion_matrix.sum(axis=1))
    is_hidden = recall < LOW_RECALL
    if not (2 < len(recall) <= MAX_CLASSES and is_hidden.any()):
        return []
    sample = data.take(slice(None, None, 1 + len(data) // SAMPLE_ROWS)).labelled()
    discriminant_recall = _discriminant_recall(
        model.fitted_indicators(sample), sample.y, len(recall)
    )
    masked = np.flatnonzero(is_hidden & (discriminant_recall > HIGH_RECALL)).tolist()
    if not masked:
        return []
    names = quote_list([model.labels[index] for index in masked])
    subject = f"the class {names} is" if len(masked) == 1 else f"the classes {names} are"
    return [
        f"{subject} masked: the right indicator is the largest in {recall[masked].mean():.0%} "
        f"of those rows, though they stand apart from the others; {remedy} can cure that"
    ]


def _discriminant_recall(values: Floats, classes: Integers, count: int) -> Floats:
    """Return the recall of linear discriminant analysis, of shape (count,).

    `values` has shape (rows, count), and `classes` has shape (rows,).
    """
    sizes = np.bincount(classes, minlength=count)
    sums = np.column_stack([np.bincount(classes, column, count) for column in values.T])
    centre = values.mean(axis=0)
    means = sums / np.maximum(sizes, 1)[:, None]
    within = values - means[classes]
    weighted = np.linalg.solve(
        within.T @ within / len(values) + 1e-9 * np.eye(count), (means - centre).T
    ).T
    with np.errstate(divide="ignore"):
        offsets = np.log(sizes) - (weighted * (means - centre)).sum(axis=1) / 2
    predicted = ((values - centre) @ weighted.T + offsets).argmax(axis=1)
    return np.where(sizes > 1, ratio(np.bincount(classes, predicted == classes, count), sizes), 0)
