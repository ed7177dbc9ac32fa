"""Small made-up datasets for the conformance suite, in the forms that learners may ask for."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.common.errors import DataError
from arfflin.core.learner import Learner, check_rows
from arfflin.data.attribute import Attribute, Kind
from arfflin.data.dataset import Dataset

ROWS = 60

Column = tuple[Attribute, Floats]


def samples(target: str) -> Iterator[Dataset]:
    """Yield datasets with a "numeric" or "nominal" class that depends on three predictors.

    The first has two numbers and a label. The others have numbers, labels or positive whole numbers
    alone, and a class that is positive or has two labels.
    """
    random = np.random.default_rng(1)
    first, second = random.normal(size=(2, ROWS))
    colours = np.arange(ROWS) % 3.0
    y = 2 * first - second + colours + random.normal(size=ROWS)
    columns = {"first": first, "second": second, "colour": colours}
    numbers = [(Attribute(name), values) for name, values in columns.items()]
    mixed = [*numbers[:2], (Attribute("colour", Kind.NOMINAL, ("red", "green", "blue")), colours)]
    labels = [_binned("first", first, 3), _binned("second", second, 3), mixed[2]]
    counts = [_counts(name, values) for name, values in columns.items()]
    classes = [(Attribute("class"), y), _counts("class", y)]
    if target == "nominal":
        classes = [_binned("class", y, 3), _binned("class", y, 2)]
    for last, predictors in itertools.product(classes, (mixed, numbers, labels, counts)):
        yield Dataset.from_columns(*zip(*predictors, last, strict=True))


def _binned(name: str, values: Floats, bins: int) -> Column:
    ranks = values.argsort().argsort()
    return Attribute(name, Kind.NOMINAL, tuple("abc"[:bins])), np.floor(ranks * bins / ROWS)


def _counts(name: str, values: Floats) -> Column:
    return Attribute(name), np.round(3 * (values - values.min())) + 1


def accepted(learner: Learner, candidates: Iterable[Dataset]) -> Iterator[Dataset]:
    """Yield those of `candidates` that the learner does not refuse before fitting."""
    for data in candidates:
        try:
            check_rows(learner, data)
        except DataError:
            continue
        yield data
