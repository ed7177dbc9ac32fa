"""A class that a formula derives from one column by a condition, as in `I(price > 9) ~ .`."""

from dataclasses import replace

import numpy as np

from arfflin.data.attribute import Attribute, Kind
from arfflin.data.class_labels import match_classes
from arfflin.data.dataset import Dataset
from arfflin.data.spelling import Spelling
from arfflin.data.transform import Transform
from arfflin.formula.expressions import Expression

LABELS = "FALSE", "TRUE"


class ClassCondition(Transform, stored_as="FormulaClassCondition"):
    """Derives the class, in whose spelling it stays, so that test rows are derived alike.

    Attributes:
        original: The column as the training rows had it.
        test: The condition, on data that has only that column.
        is_nominal: Whether the class is FALSE and TRUE, and not 0 and 1.
    """

    original: Attribute
    test: Expression
    is_nominal: bool = True

    @property
    def target(self) -> Attribute:
        """The derived class, which keeps the name of its column."""
        target = Attribute(self.original.name, spelling=Spelling(condition=self))
        if not self.is_nominal:
            return target
        return replace(target, kind=Kind.NOMINAL, labels=LABELS, positive=LABELS[1])

    def apply(self, data: Dataset) -> Dataset:
        """Return `data` with the derived class, which is missing wherever the column is."""
        given = data.select([data.class_index])
        column = match_classes(self.original, given, adds_unseen=True)
        values = np.where(np.isnan(column.column(0)), np.nan, self.test.values(column))
        return data.with_columns({data.class_index: [(self.target, values)]})
