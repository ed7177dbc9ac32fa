"""The columns of a linear model as arrays, so that thousands of them cost no loop."""

import numpy as np

from arfflin.common.arrays import Floats, Integers
from arfflin.common.records import Record
from arfflin.data.dataset import Dataset
from arfflin.linear.designs.terms import NUMBER, Term, sparse_terms
from arfflin.linear.summaries.layout import label_codes


class Columns(Record):
    """Numbers and indicators of single labels. Each array has the shape (columns,).

    Attributes:
        names: The names under which the coefficients are printed.
        predictors: The index of each column's attribute among the predictors.
        labels: The index of the label for which the column is 1, or `NUMBER`.
        means: The training means, which also replace missing values.
        deviations: The training standard deviations.
    """

    names: tuple[str, ...]
    predictors: Integers
    labels: Integers
    means: Floats
    deviations: Floats

    def take(self, indices: Integers) -> "Columns":
        """Return the columns at the increasing `indices`."""
        if len(indices) == len(self.names):
            return self
        return Columns(
            names=tuple(self.names[index] for index in indices.tolist()),
            predictors=self.predictors[indices],
            labels=self.labels[indices],
            means=self.means[indices],
            deviations=self.deviations[indices],
        )

    def terms(self, data: Dataset) -> tuple[Term, ...]:
        """Return each column as a term of the attributes of `data`."""
        arrays = self._attributes(data), self.labels, self.means, self.deviations
        return tuple(
            Term(
                name=name,
                attribute=attribute,
                mean=mean,
                deviation=deviation,
                labels=None if label == NUMBER else (label,),
            )
            for name, attribute, label, mean, deviation in zip(
                self.names, *(array.tolist() for array in arrays), strict=True
            )
        )

    def scores(self, data: Dataset, slopes: Floats) -> Floats:
        """Return the centred columns of `data` times `slopes` (columns, ...), as (rows, ...)."""
        attributes, is_number = self._attributes(data), self.labels == NUMBER
        if data.is_sparse:
            cells = sparse_terms(data, attributes, self.labels, self.means)
            return np.asarray(cells @ slopes - (self.means - (self.labels == 0)) @ slopes)
        numbers = data.matrix(attributes[is_number])
        numbers -= self.means[is_number]
        np.copyto(numbers, 0.0, where=np.isnan(numbers))
        total = numbers @ slopes[is_number]
        for attribute in dict.fromkeys(attributes[~is_number].tolist()):
            own, codes = attributes == attribute, data.column(attribute)
            effects = np.zeros((len(data.attributes[attribute].labels) + 1, *slopes.shape[1:]))
            effects[self.labels[own]] = slopes[own]
            effects[:-1] -= self.means[own] @ slopes[own]  # The last is for a missing label.
            total += effects[label_codes(codes, len(effects) - 1)]
        return total

    def _attributes(self, data: Dataset) -> Integers:
        return self.predictors + (self.predictors >= data.class_index)
