"""From version 1 to 2: the built-in scikit-learn families store plain arrays and not skops."""

from typing import Any

from arfflin.storage.migrations.documents import Document, models
from arfflin.storage.migrations.scikit_arrays import FAMILIES, Fields, plain_fields
from arfflin.storage.migrations.skops_data import read_estimator
from arfflin.storage.values import stored


def store_plain_arrays(document: Document) -> None:
    """Replace each built-in family's `ScikitModel`. Any other estimator keeps its archive."""
    for model in models(document):
        family, parameters = model["learner"]["name"], model["parameters"]
        if family in FAMILIES and parameters["$type"] == "arfflin.ScikitModel":
            estimator = read_estimator(parameters.pop("estimator")["skops"])
            parameters |= _record("FamilyModel", plain_fields(family, estimator, _record))


def _record(name: str, fields: Fields) -> Document:
    return {"$type": f"arfflin.{name}"} | {key: _json(value) for key, value in fields.items()}


def _json(value: Any) -> Any:
    """A nested record is JSON already."""
    return value if isinstance(value, dict) else stored(value)
