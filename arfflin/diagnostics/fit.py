"""A linear regression together with its training rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.core.model import Model
from arfflin.core.view import LinearView
from arfflin.data.dataset import Dataset
from arfflin.linear.design import Design, term_matrix
from arfflin.linear.inference import Inference, one_minus_leverage
from arfflin.linear.numerics import column_norms, ratio
from arfflin.linear.selection import solve_ridge
from arfflin.linear.summary import Layout, summarise

NOT_LEAST_SQUARES = "the coefficients were not fitted by least squares"


@dataclass(frozen=True)
class Fit:
    """Vectors have one entry for each row that has a class and a weight."""

    view: LinearView
    inference: Inference
    rows: Integers
    """The rows' numbers in the data, from 1."""
    terms: Floats
    weights: Floats
    fitted: Floats
    residuals: Floats

    @classmethod
    def of(cls, model: Model, data: Dataset) -> "Fit | None":
        """None for a model that is no linear regression on these very rows."""
        if (view := model.view(data)) is None:
            return None
        prepared = view.data
        is_counted = ~np.isnan(prepared.y) & (prepared.weights > 0)
        rows = np.flatnonzero(
            is_counted if view.fills_missing else is_counted & ~view.is_incomplete(prepared)
        )
        used = prepared if len(rows) == len(prepared) else prepared.take(rows)
        view = view if view.inference else _with_inference(view, used)
        assert view.inference is not None
        fitted = view.predict(used)
        residuals = used.y - fitted
        if not _was_fitted_on(view.inference, used, residuals):
            return None
        terms = term_matrix(view.terms, used)
        return cls(view, view.inference, rows + 1, terms, used.weights, fitted, residuals)

    @property
    def has_errors(self) -> bool:
        """Whether the residuals are more than rounding noise."""
        return self.inference.residual_df > 0 and not self.inference.is_perfect

    @cached_property
    def scaled_residuals(self) -> Floats:
        """Weighted, and in residual deviations, so that their powers cannot overflow."""
        deviation = self.inference.residual_deviation if self.has_errors else np.nan
        return self.residuals * np.sqrt(self.weights) / deviation

    @cached_property
    def _one_minus_leverage(self) -> Floats:
        inference = self.inference
        return one_minus_leverage(inference.whitened(self.terms, self.weights)[:, : inference.rank])

    @cached_property
    def leverage(self) -> Floats:
        return np.nan_to_num(1 - self._one_minus_leverage, nan=1)

    @cached_property
    def has_leverage_one(self) -> Mask:
        """The rows that the fit must pass through, since each alone decides a coefficient."""
        return np.isnan(self._one_minus_leverage)

    @cached_property
    def left_out_residuals(self) -> Floats:
        """What each row's residual would be, had the model been fitted without that row."""
        return self.residuals / self._one_minus_leverage

    @cached_property
    def standardised(self) -> Floats:
        return self.scaled_residuals / np.sqrt(self._one_minus_leverage)

    @cached_property
    def studentised(self) -> Floats:
        """Residuals in deviations that were estimated without the row itself."""
        df = self.inference.residual_df
        rest = np.maximum(df - self.standardised**2, 0)
        return self.standardised * np.sqrt(ratio(df - 1 if df > 1 else np.nan, rest))

    @cached_property
    def cooks_distance(self) -> Floats:
        leverage_factor = ratio(self.leverage, (1 - self.leverage) * self.inference.rank)
        return self.standardised**2 * leverage_factor


def _was_fitted_on(inference: Inference, data: Dataset, residuals: Floats) -> bool:
    """A learner that wraps another may have given it other rows, weights or targets."""
    norm = column_norms(residuals * np.sqrt(data.weights))
    tolerance = 1e-4 * inference.total_norm + 1e-9 * column_norms(data.y * np.sqrt(data.weights))
    return bool(inference.rows == len(data) and abs(norm - inference.residual_norm) <= tolerance)


def _with_inference(view: LinearView, data: Dataset) -> LinearView:
    """Give an equation on all predictors the uncertainty that least squares on them would have."""
    design = Design.of(summarise(data, Layout.of(data)))
    columns = np.flatnonzero((view.slopes != 0) & ~design.is_constant)
    residual_norm = float(column_norms((data.y - view.predict(data)) * np.sqrt(data.weights)))
    inference = solve_ridge(design, columns, 0.0).inference
    return replace(
        view,
        terms=tuple(design.terms[index] for index in columns),
        slopes=view.slopes[columns],
        intercept=view.intercept + float((view.slopes * design.means) @ design.is_constant),
        inference=inference.changed(residual_norm=residual_norm, caveats=(NOT_LEAST_SQUARES,)),
    )
