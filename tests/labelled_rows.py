"""Rows with attributes of many labels, for the tests of the linear learners."""

import numpy as np

from arfflin import Attribute, Dataset
from arfflin.data.attribute import Kind
from arfflin.linear.summaries import layout


def nominal(name, count):
    return Attribute(name, Kind.NOMINAL, tuple(f"{name}{index}" for index in range(count)))


def shops(seed, rows=600, sizes=(60, 45), noise=1.0, gaps=False, nested=False, classes=0):
    """Return two nominal attributes and a number. Odd seeds give weights."""
    random = np.random.default_rng(seed)
    item, shop = (random.permutation(rows) % size for size in sizes)
    shop = item % sizes[1] if nested else shop
    x = random.normal(size=rows)
    y = random.normal(size=sizes[0])[item] + random.normal(size=sizes[1])[shop] + x
    y += noise * random.normal(size=rows)
    y = y.argsort().argsort() * classes // rows if classes else y
    shop, item = shop.astype(float), item.astype(float)
    if gaps:
        item[:9], shop[5:20], x[30] = np.nan, np.nan, np.nan
    attributes = [nominal("shop", sizes[1]), Attribute("x"), nominal("item", sizes[0])]
    target = nominal("y", classes) if classes else Attribute("y")
    weights = random.integers(1, 4, rows) if seed % 2 else None
    return Dataset.from_columns([*attributes, target], [shop, 1e5 + x, item, y], weights=weights)


def by_cells(patch):
    patch.setattr(layout, "LABEL_COLUMNS", 20)
    patch.setattr(layout, "SPARSE_CELLS", 5)
