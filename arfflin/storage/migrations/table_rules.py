"""Keeping the predictions of models whose tables were read by the rules of format version 1."""

import time

import numpy as np

from arfflin.data.units import POINTS
from arfflin.storage.migrations.documents import Document, attributes

JAVA_YEARS_BACK = 80


def record_spellings(document: Document) -> None:
    """Say in each attribute how its cells were understood, where a table now gives other values.

    `7%` was 7, two-digit years had Java's century, and months and times of day were labels.
    """
    in_points = {unit: points for points, (unit, _) in POINTS.items()}
    for attribute in attributes(document):
        if attribute.get("unit") in in_points:
            attribute["unit"] = in_points[attribute["unit"]]
        elif attribute["kind"] == "date":
            attribute["spelling"] = {"first_year": time.gmtime().tm_year - JAVA_YEARS_BACK}
        elif values := _label_values(attribute.get("labels", [])):
            attribute["spelling"] = {"label_values": values}


def _label_values(labels: list[str]) -> list[float | None]:
    """Return the date or the seconds that each label is now read as, or nothing for words."""
    if not any(character.isdigit() for label in labels[:10] for character in label):
        return []
    from arfflin.formats.table.dates import Dates
    from arfflin.formats.table.numbers import clock_seconds

    dates = Dates.of(labels)
    values = np.fmin(dates.by_order[dates.likely_orders()[0]], clock_seconds(labels))
    return [] if np.isnan(values).all() else [None if v != v else v for v in values.tolist()]
