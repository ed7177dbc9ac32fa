"""CART stores the common `Tree`, where some files of version 2 have a forest of one."""

import numpy as np

from arfflin.storage.cart_arrays import cart_fields
from arfflin.storage.migrations.documents import Document, models, stored_record
from arfflin.storage.values import Reader


def store_cart_as_tree(document: Document) -> None:
    """Replace each `FamilyModel` of CART that has a tree. Those files kept no counts of rows."""
    read = Reader(set(), {}).value
    for model in models(document):
        old = model["parameters"]
        if model["learner"]["name"] != "CART" or old["$type"] != "arfflin.FamilyModel":
            continue
        if not old.get("predictor"):
            continue
        trees = old.pop("predictor")["trees"]
        arrays = {name: read(trees[name]) for name in ("feature", "threshold", "children", "value")}
        mean, scale = read(old.pop("input_mean")), read(old.pop("input_scale"))
        arrays["value"] = arrays["value"] * old.pop("target_scale", 1.0) + old.pop("target_mean", 0)
        rows = np.zeros(len(arrays["feature"]))
        old |= stored_record("CartModel", cart_fields(arrays, rows, mean, scale, stored_record))
