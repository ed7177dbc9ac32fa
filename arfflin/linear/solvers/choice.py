"""Choosing the solver. This is the one place that asks which form a summary has."""

from enum import Enum, auto

import numpy as np

from arfflin.linear.designs.problem import Problem
from arfflin.linear.summaries import layout as limits
from arfflin.linear.summaries.counts import are_counts
from arfflin.linear.summaries.grouped import GroupedSummary
from arfflin.linear.summaries.held import SparseRows
from arfflin.linear.summaries.summary import AnySummary

MIN_ROWS = 3
"""With two rows, leaving one out gives the same error under every ridge."""


class Solver(Enum):
    """A way to fit a linear model. A learner that cannot take one falls back to `DENSE`."""

    DENSE = auto()
    """QR of one factor; see `least_squares.py`."""
    GROUPED = auto()
    """Least squares within the labels of one attribute; see `grouped.py`."""
    SPARSE = auto()
    """Conjugate gradients on rows that are sparse or have many labels; see `iterative.py`."""
    WIDE = auto()
    """A ridge that is chosen from dense rows, which are fewer than the columns; see `wide.py`."""
    WIDE_SPARSE = auto()
    """The same from sparse rows."""
    COUNTS = auto()
    """The same on the scale of counts; see `counts.py`."""

    @property
    def chooses_ridge(self) -> bool:
        """Whether it chooses a ridge, since least squares would fit the rows too well."""
        return self in (Solver.WIDE, Solver.WIDE_SPARSE, Solver.COUNTS)


def pick_solver(
    summary: AnySummary,
    may_choose_ridge: bool = False,
    has_intercept: bool = True,
    classifies: bool = False,
) -> Solver:
    """Return the solver that suits `summary`. Only a learner that `classifies` heeds counts."""
    may_choose_ridge = may_choose_ridge and summary.weighted_rows >= MIN_ROWS
    if isinstance(summary, SparseRows):
        if may_choose_ridge and classifies and are_counts(summary.data):
            return Solver.COUNTS
        return Solver.WIDE_SPARSE if may_choose_ridge and _is_too_wide(summary) else Solver.SPARSE
    if may_choose_ridge and _is_wide(summary, has_intercept):
        return Solver.WIDE
    return Solver.GROUPED if isinstance(summary, GroupedSummary) else Solver.DENSE


def problem_of(
    summary: AnySummary, standardise: bool = True, is_tuned: bool = True, all_classes: bool = False
) -> Problem:
    """Return the centred problem of `summary`, which is sparse if that holds such rows.

    Copies of a row are merged if it `is_tuned`. With `all_classes`, folds balance every label.
    """
    if pick_solver(summary) is Solver.SPARSE:
        return Problem.of_sparse(summary, standardise, merge_copies=is_tuned)
    return Problem.of(summary, standardise, all_classes)


def condensed(summary: AnySummary) -> AnySummary:
    """Return a summary from which a covariance follows: itself, or a factor of its rows."""
    return summary.by_label() if isinstance(summary, SparseRows) else summary


def _is_too_wide(summary: SparseRows) -> bool:
    layout = summary.layout
    has_too_many_numbers = layout.width - layout.label_counts.sum() > limits.MAX_WIDTH
    return bool(summary.weighted_rows <= len(layout.term_columns()) or has_too_many_numbers)


def _is_wide(summary: AnySummary, has_intercept: bool) -> bool:
    """Return whether a linear model of the summary would have more coefficients than rows.

    Constant attributes do not count. Labels without a row do, as each fold has other such labels,
    unless the columns that really vary are fewer than half of the rows.
    """
    layout, rows = summary.layout.plain, summary.weighted_rows
    if rows > layout.width or summary.layout.max_held:
        return False
    summary = summary.plain()
    is_seen = np.where(
        layout.is_indicator, summary.known_weight > 0, summary.minimum < summary.maximum
    )
    varying = np.bincount(layout.owners, is_seen, len(layout.spans)) - layout.is_nominal
    varying[layout.target_index] = 0
    columns = np.where(layout.is_nominal, layout.widths - 1, varying)[varying > 0].sum()
    return bool(columns + has_intercept > rows and 2 * varying[varying > 0].sum() > rows)
