"""A linear model's squared error on some rows, from their summary and with no pass over them."""

import numpy as np

from arfflin.common.arrays import Floats
from arfflin.core.model import Model
from arfflin.core.view import LinearView
from arfflin.data.dataset import Dataset
from arfflin.evaluation.measures import BUILT_IN
from arfflin.linear.summaries.summary import AnySummary, Summary

POWERS = {type(BUILT_IN["mse"]): 1.0, type(BUILT_IN["rmse"]): 0.5}
"""The kinds of measure that are a power of the mean squared error."""
LEAST_SHARE = 1e-4
"""Residuals below this share of the terms that they are the sum of have lost too many digits."""


@np.errstate(over="ignore", invalid="ignore")
def squared_error(model: Model, summary: AnySummary, header: Dataset) -> float | None:
    """Return the weighted sum of the model's squared errors on the rows of `summary`.

    `header` has the attributes of those rows. The result is None where only the rows can tell.
    """
    layout = summary.layout
    if not isinstance(summary, Summary) or layout.grouped is not None or layout.target.is_nominal:
        return None
    view = model.view(header)
    if view is None or view.data is not header or view.inverses:  # Its terms are of other columns.
        return None
    coefficients = _error_coefficients(view, summary)
    errors, sizes = summary.factor @ coefficients, np.abs(summary.factor) @ np.abs(coefficients)
    total, least = float(errors @ errors), LEAST_SHARE**2 * float(sizes @ sizes)
    return total if max(least, 1e-200) < total < 1e200 else None


def _error_coefficients(view: LinearView, summary: Summary) -> Floats:
    """Return the multiple of each of the factor's columns in the prediction less the class."""
    layout, target = summary.layout, summary.layout.target_span.start
    slopes, of_missing = np.zeros((2, layout.width))
    constant = view.intercept - summary.mean[target]
    slopes[target] = -1
    for term, slope in zip(view.terms, view.slopes.tolist(), strict=True):
        span = layout.spans[term.attribute]
        if term.labels is None:
            column = span.start + term.power - 1
            slopes[column] += slope
            constant += slope * summary.mean[column]
            of_missing[column] += slope * (term.mean - summary.mean[column])
        else:  # A row without a label has no indicator, and gets the term's mean.
            constant += slope * term.mean
            slopes[span] -= slope * term.mean
            slopes[span][list(term.labels)] += slope
    return np.concatenate([[constant], slopes, of_missing[list(summary.flagged)]])
