"""A dataset with a model's predictions beside its own columns."""

from dataclasses import replace

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import capture_notes
from arfflin.core.model import Model, winners
from arfflin.data.attribute import Attribute, unique_name
from arfflin.data.dataset import Dataset


def with_predictions(model: Model, data: Dataset, interval: float | None = None) -> Dataset:
    """The columns of `data`, then `predicted`, then any class probabilities or intervals."""
    target, predicted = model.schema.target, model.predict(data)
    added: list[tuple[Attribute, Floats]] = [
        (replace(target, name="predicted", weight=1), predicted)
    ]
    if target.is_nominal:
        chosen = winners(predicted)
        added = [(added[0][0], np.where(chosen < 0, np.nan, chosen))]
        names = (f"probability_{label}" for label in target.labels)
        added += zip(map(Attribute, names), predicted.T, strict=True)
    if interval is not None:
        with capture_notes():  # Predicting gave the notes on the data already.
            ends = model.intervals(data, interval).items()
        added += [
            (replace(added[0][0], name=name), np.where(np.isinf(end), np.nan, end))
            for name, end in ends
        ]
    if target.date_format:
        added = [(attribute, np.rint(column)) for attribute, column in added]
    taken, last = set(data.names), len(data.attributes) - 1
    added = [(replace(a, name=unique_name(a.name, taken)), column) for a, column in added]
    return data.with_columns({last: [(data.attributes[last], data.column(last)), *added]})
