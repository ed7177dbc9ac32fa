"""A linear regression together with its training rows."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arfflin.common.arrays import Floats, Integers, Mask
from arfflin.common.parallel import thread_map
from arfflin.core.model import Model
from arfflin.core.view import LinearView
from arfflin.data.attribute import Attribute
from arfflin.data.dataset import Dataset
from arfflin.data.history import History
from arfflin.linear.designs.design import Design, term_matrix
from arfflin.linear.elimination.rules import solve_ridge
from arfflin.linear.statistics.errors import StandardErrors
from arfflin.linear.statistics.estimates import Estimates
from arfflin.linear.statistics.inference import Inference, one_minus_leverage
from arfflin.linear.statistics.significance import Significance
from arfflin.linear.summaries.factor import r_factor
from arfflin.linear.summaries.forms import summarise
from arfflin.linear.summaries.layout import Context, Layout
from arfflin.numerics.scaling import column_norms, ratio

BLOCK_CELLS = 250_000
NOT_LEAST_SQUARES = "the coefficients were not fitted by least squares"


@dataclass(frozen=True)
class Fit:
    """A linear regression on those of its training rows that have a class and a weight.

    A generalised linear model counts as the weighted regression that is alike at its optimum.

    Attributes:
        view: The model as a linear equation.
        inference: The covariance of its coefficients, and its sums of squares.
        indices: The rows' indices in the data, of shape (rows,).
        rows: Their numbers from 1, which also count any rows that --where left out.
        terms: The design matrix without the intercept, of shape (rows, terms).
        weights, fitted, residuals: The rows' weights, fitted values and residuals, of shape
            (rows,).
    """

    view: LinearView
    inference: Inference
    indices: Integers
    rows: Integers
    terms: Floats
    weights: Floats
    fitted: Floats
    residuals: Floats

    @classmethod
    def of(cls, model: Model, data: Dataset) -> "Fit | None":
        """Return the fit of `model` on `data`, or None if it is no regression on these rows."""
        if (view := model.view(data)) is None:
            return None
        prepared = view.data
        is_counted = ~np.isnan(prepared.y) & (prepared.weights > 0)
        rows = np.flatnonzero(
            is_counted if view.fills_missing else is_counted & ~view.is_incomplete(prepared)
        )
        used = prepared if len(rows) == len(prepared) else prepared.take(rows)
        if view.inference and view.inference.not_computed and view.inference.residual_df:
            view = replace(view, inference=None)  # It is computed now that it is asked for.
        if not view.inference and np.count_nonzero(view.slopes) >= len(used):
            return None
        view = view if view.inference else _with_inference(view, used, model.training_history)
        assert view.inference is not None
        fitted, weights = view.predict(used), used.weights
        residuals = used.y - fitted
        if view.family:
            weights, residuals = view.family.working(used.y, fitted)
            weights = weights * used.weights
        if not _was_fitted_on(view.inference, fitted, weights, residuals):
            return None
        terms = term_matrix(view.terms, used)
        numbers = 1 + (rows if data.origin.rows is None else data.origin.rows[rows])
        return cls(view, view.inference, rows, numbers, terms, weights, fitted, residuals)

    @property
    def scale_remark(self) -> str:
        """A sentence that names the function of the class that was fitted, if it was one."""
        name, family = self.view.data.target.name, self.view.family
        name = family.scale.format(name) if family else name
        return f"These figures are on the scale of {name}." if family or self.view.inverses else ""

    @cached_property
    def significance(self) -> Significance:
        """The coefficient table."""
        view, values = self.view, np.r_[self.view.slopes, self.view.intercept]
        estimates = Estimates(terms=view.terms, coefficients=values, inference=self.inference)
        return Significance(estimates, view.confidence)

    @cached_property
    def y(self) -> Floats:
        """The class, of shape (rows,)."""
        return self.view.data.y[self.indices]

    @cached_property
    def deviance_residuals(self) -> Floats:
        """The signed root of each row's part of the deviance, of shape (rows,)."""
        if self.view.family is None:
            return self.residuals * np.sqrt(self.weights)
        deviances = self.view.family.deviances(self.y, self.fitted).clip(0)
        return np.sign(self.residuals) * np.sqrt(deviances * self.view.data.weights[self.indices])

    @property
    def has_errors(self) -> bool:
        """Whether the residuals are more than rounding noise."""
        return self.inference.residual_df > 0 and not self.inference.is_perfect

    @cached_property
    def scaled_residuals(self) -> Floats:
        """The weighted residuals over their standard error, of shape (rows,).

        The scaling keeps their powers from overflowing.
        """
        deviation = self.inference.scale if self.has_errors else np.nan
        return self.residuals * np.sqrt(self.weights) / deviation

    @cached_property
    def _one_minus_leverage(self) -> Floats:
        def of_rows(rows: slice) -> Floats:
            return one_minus_leverage(self.inference.whitened(self.terms[rows], self.weights[rows]))

        return np.concatenate(self._by_block(of_rows))

    def _by_block(self, work: Callable[[slice], Floats]) -> list[Floats]:
        """Return `work` of each slice of the rows. Whole copies of the terms would be slower."""
        rows, columns = self.terms.shape
        step = max(BLOCK_CELLS // (columns + 1), 32 * columns)
        return list(thread_map(work, (slice(at, at + step) for at in range(0, rows, step))))

    @cached_property
    def means(self) -> Floats:
        """The weighted means of the terms, of shape (terms,)."""
        if self.inference.has_intercept and not self.view.family:
            return self.inference.centre
        return np.asarray(self.weights / self.weights.sum() @ self.terms)

    def _factor(self, weights: Floats) -> Floats:
        """Return the R factor of [1, terms - means, centred squared residuals], for `weights`."""
        squares = np.square(self.scaled_residuals) if self.has_errors else np.zeros(len(weights))
        squares -= squares.mean()
        means = self.means

        def of_rows(rows: slice) -> Floats:
            block = np.empty((len(weights[rows]), len(means) + 2), order="F")
            block[:, 0], block[:, -1] = 1, squares[rows]
            np.subtract(self.terms[rows], means, out=block[:, 1:-1])
            if (weights[rows] != 1).any():
                block *= np.sqrt(weights[rows])[:, None]
            return np.asarray(r_factor(block))

        return np.asarray(np.linalg.qr(np.vstack(self._by_block(of_rows)), mode="r"))

    @cached_property
    def factor(self) -> Floats:
        """The R factor of the weighted columns [1, terms - means], with 1 + terms columns."""
        is_weighted = (self.weights != 1).any()
        whole = self._factor(self.weights) if is_weighted else self.factor_with_squares
        return whole[: 1 + self.terms.shape[1], :-1]

    @cached_property
    def factor_with_squares(self) -> Floats:
        """The R factor of the unweighted [1, terms - means, centred squares of the residuals]."""
        return self._factor(np.ones(len(self.rows)))

    def factor_about(self, centre: Floats | float) -> Floats:
        """Return a few rows with the cross-products of the weighted `terms - centre`."""
        return self.factor[:, 1:] + self.factor[:, :1] * (self.means - centre)

    @cached_property
    def leverage(self) -> Floats:
        """The diagonal of the hat matrix, of shape (rows,)."""
        return np.nan_to_num(1 - self._one_minus_leverage, nan=1)

    @cached_property
    def has_leverage_one(self) -> Mask:
        """Whether each row alone decides a coefficient, as a mask of shape (rows,)."""
        return np.isnan(self._one_minus_leverage)

    @cached_property
    def left_out_residuals(self) -> Floats:
        """Each row's residual under the model fitted without it, of shape (rows,)."""
        return self.residuals / self._one_minus_leverage

    @cached_property
    def standardised(self) -> Floats:
        """The internally studentised residuals, like R's `rstandard`, of shape (rows,)."""
        return self.scaled_residuals / np.sqrt(self._one_minus_leverage)

    @cached_property
    def studentised(self) -> Floats:
        """The externally studentised residuals, like R's `rstudent`, of shape (rows,)."""
        df, family = self.inference.residual_df, self.view.family
        squares = np.square(
            self.deviance_residuals / self.inference.scale if self.has_errors else np.nan
        )
        sizes = np.sign(self.residuals) * np.sqrt(squares + self.leverage * self.standardised**2)
        if family and not family.has_dispersion:
            return sizes
        rest = np.maximum(squares.sum() - squares / self._one_minus_leverage, 0)
        return sizes * np.sqrt(ratio(df - 1 if df > 1 else np.nan, rest))

    @cached_property
    def cooks_distance(self) -> Floats:
        """Cook's distances (1977), of shape (rows,). They are NaN where the leverage is 1."""
        leverage_factor = ratio(self.leverage, (1 - self.leverage) * self.inference.rank)
        return self.standardised**2 * leverage_factor


def _was_fitted_on(
    inference: Inference, fitted: Floats, weights: Floats, residuals: Floats
) -> bool:
    """Tell whether `inference` describes a fit that left these `residuals` (rows,).

    A learner that wraps another may have given it other rows, weights or targets.
    """
    norm, size = (column_norms(values * np.sqrt(weights)) for values in (residuals, fitted))
    tolerance = 1e-4 * max(inference.total_norm, inference.residual_norm) + 1e-9 * size
    return bool(inference.rows == len(fitted) and abs(norm - inference.residual_norm) <= tolerance)


def _with_inference(view: LinearView, data: Dataset, history: History) -> LinearView:
    """Return `view` with the covariance that least squares on its terms would have.

    It gives tests only if the coefficients are those of least squares.
    """
    terms = [term for term, slope in zip(view.terms, view.slopes, strict=True) if slope]
    slopes = view.slopes[view.slopes != 0]
    attributes = [*(Attribute(term.name) for term in terms), data.target]
    values = [*term_matrix(terms, data).T, data.y]
    expanded = Dataset.from_columns(attributes, values, weights=data.weights)
    design = Design.of(summarise(expanded, Layout.of(expanded)))
    columns = np.flatnonzero(~design.is_constant)
    residual_norm = float(column_norms((data.y - view.predict(data)) * np.sqrt(data.weights)))
    inference = solve_ridge(design, columns, 0.0).inference
    is_shrunk = residual_norm > inference.residual_norm + 1e-9 * inference.total_norm
    role, column, _ = Context.of(data)
    inference = inference.changed(
        residual_norm=residual_norm,
        caveats=(NOT_LEAST_SQUARES,),
        withheld=NOT_LEAST_SQUARES if is_shrunk else "",
        errors=StandardErrors(role=role, column=column),
        log_weight=float(np.log(data.weights).sum()),
    )
    return replace(
        view,
        terms=tuple(
            terms[i].changed(mean=design.terms[i].mean, deviation=design.terms[i].deviation)
            for i in columns
        ),
        slopes=slopes[columns],
        intercept=view.intercept + float((slopes * design.means) @ design.is_constant),
        inference=inference.after(history),
    )
