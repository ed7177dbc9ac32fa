"""The columns of `standard_design` as a model's terms, with each label against a reference."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from arfflin import Dataset, Floats, Integers, Mask
from arfflin.learners.linear.models.standard_design import column_counts
from arfflin.linear.designs.terms import NUMBER, Terms
from arfflin.linear.solvers.least_squares import INPUT_PRECISION, independent_columns
from arfflin.linear.solvers.log_linear import weighted_gram

GRAM_PRECISION = 1e-6
"""Cross-products cannot show a part of a column that is smaller than this share of it."""
SAMPLED_ROWS_A_COLUMN = 200


@dataclass(frozen=True)
class Coding:
    """Which of a design's columns, after its ones, are terms. Each array has the shape (columns,).

    Attributes:
        columns: The description of every column.
        centre, scale: What standardised them.
        references: For one of three or more labels, the column of its attribute's first label that
            has rows. Other columns have -1.
        is_dependent: Whether the column follows from the terms before it.
    """

    columns: Terms
    centre: Floats
    scale: Floats
    references: Integers
    is_dependent: Mask

    @classmethod
    def of(cls, data: Dataset, design: Any, centre: Floats, scale: Floats) -> "Coding":
        """Return the coding of what `standard_design` gave for `data`, whose class is last."""
        counts = column_counts(data)
        starts, owners = np.cumsum(counts) - counts, np.repeat(np.arange(len(counts)), counts)
        is_nominal = np.array([a.is_nominal for a in data.predictors], dtype=bool)[owners]
        positions = np.arange(len(owners)) - starts[owners]
        labels = np.where(is_nominal, positions + (counts[owners] == 1), NUMBER)
        means, references = centre, np.full(len(owners), -1)
        if not isinstance(design, np.ndarray):  # Its columns are not centred.
            means = centre + scale * (data.weights @ design)[1:] / data.weights.sum()
        for owner in np.flatnonzero(counts > 1).tolist():
            own = slice(starts[owner], starts[owner] + counts[owner])
            references[own] = starts[owner] + (means[own] > 0).argmax()
        columns = Terms(data.attributes, owners, labels, np.ones_like(owners), means, scale)
        return cls(columns, centre, scale, references, np.zeros(len(owners), dtype=bool))

    @property
    def is_reference(self) -> Mask:
        """Whether each column is a reference label."""
        return np.asarray(self.references == np.arange(len(self.references)))

    @property
    def kept(self) -> Integers:
        """The indices of the columns that are terms. A label without rows is none."""
        is_unseen = (self.columns.labels != NUMBER) & (self.columns.means <= 0)
        return np.flatnonzero(~(self.is_reference | is_unseen | self.is_dependent))

    @property
    def in_design(self) -> Integers:
        """The indices in the design of its ones and of the terms."""
        return np.r_[0, 1 + self.kept]

    def names_of(self, columns: Mask) -> tuple[str, ...]:
        """Return the names of some columns."""
        return tuple(self.columns.names[index] for index in np.flatnonzero(columns).tolist())

    def without_dependent(self, design: Any, weights: Floats) -> "Coding":
        """Return the coding without the terms that follow from those before them."""
        used, is_dense = self.in_design, isinstance(design, np.ndarray)
        # Columns that are independent in some of the rows are so in all of them.
        every = max(len(weights) // (SAMPLED_ROWS_A_COLUMN * len(used)), 1) if is_dense else 1
        for step in dict.fromkeys([every, 1]):
            rows = design if step == 1 else design[::step]
            gram = weighted_gram(rows, weights[::step])[np.ix_(used, used)]
            if _is_clearly_independent(gram):
                return self
        values, vectors = np.linalg.eigh(gram)
        factor = np.sqrt(values.clip(0))[:, None] * vectors.T
        noise = np.sqrt(gram.diagonal()) * GRAM_PRECISION / INPUT_PRECISION
        dependent = np.delete(used, independent_columns(factor, noise)) - 1
        return replace(self, is_dependent=np.isin(np.arange(len(self.centre)), dependent))

    def against_references(self, slopes: Floats, intercepts: Floats) -> tuple[Floats, Floats]:
        """Return the same equations with the slope 0 for each reference label.

        `slopes` has the shape (equations, columns), and `intercepts` (equations,) are at `centre`.
        """
        shifts = slopes[:, self.references] * (self.references >= 0)
        return slopes - shifts, intercepts + shifts @ (self.is_reference - self.centre)

    def contrasts(self) -> Floats:
        """Return the matrix (1 + terms, 1 + columns) from the design's coefficients to ours.

        Those are the value at the columns' means, and each term's slope in its own units.
        """
        kept = self.kept
        rows, references = np.arange(1, 1 + len(kept)), self.references[kept]
        matrix = np.zeros((1 + len(kept), 1 + len(self.centre)))
        matrix[0] = np.r_[1, self.columns.means - self.centre]
        matrix[rows, 1 + kept] = 1
        matrix[rows[references >= 0], 1 + references[references >= 0]] = -1
        return matrix / np.r_[1, self.scale]


def _is_clearly_independent(gram: Floats) -> bool:
    try:
        return bool((np.linalg.cholesky(gram).diagonal() ** 2 > 1e-9 * gram.diagonal()).all())
    except np.linalg.LinAlgError:
        return False
