"""From version 1 to 2: the built-in scikit-learn families store plain arrays and not skops."""

from arfflin.storage.migrations.documents import Document, models, stored_record
from arfflin.storage.migrations.skops_data import read_estimator
from arfflin.storage.scikit_arrays import FAMILIES, plain_fields


def store_plain_arrays(document: Document) -> None:
    """Replace each built-in family's `ScikitModel`. Any other estimator keeps its archive."""
    for model in models(document):
        family, parameters = model["learner"]["name"], model["parameters"]
        if family in FAMILIES and parameters["$type"] == "arfflin.ScikitModel":
            estimator = read_estimator(parameters.pop("estimator")["skops"])
            parameters |= stored_record(
                "FamilyModel", plain_fields(family, estimator, stored_record)
            )
