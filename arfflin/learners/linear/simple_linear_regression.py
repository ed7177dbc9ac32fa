"""Weka's SimpleLinearRegression."""

from dataclasses import replace

import numpy as np

from arfflin import (
    DataError,
    Dataset,
    Learner,
    LinearView,
    format_number,
    full_precision,
    is_final_fit,
    option,
    quote,
    register,
)
from arfflin.learners.linear.linear_regression import WekaLinearModel, regression_analysis
from arfflin.learners.linear.models.linear_model import (
    solution_fields,
)
from arfflin.learners.linear.options import TestOptions
from arfflin.linear.designs.design import Design
from arfflin.linear.solvers.least_squares import Penalty, solve
from arfflin.linear.statistics.inference import SELECTED
from arfflin.linear.summaries.forms import summarise
from arfflin.linear.summaries.layout import Layout
from arfflin.numerics.scaling import binary_unit, stable_argmin


class LineModel(WekaLinearModel):
    """A linear model of at most one term. It adds this to the fields of `WekaLinearModel`.

    Attributes:
        when_missing: The prediction for a row that lacks the attribute.
    """

    when_missing: float

    def predict(self, data: Dataset) -> np.ndarray:
        """Return the fitted values for `data`, of shape (rows,)."""
        if not self.terms:
            return np.full(len(data), self.intercept)
        column = data.column(self.terms[0].attribute)
        return np.where(
            np.isnan(column), self.when_missing, self.slopes[0] * column + self.intercept
        )

    def view(self, data: Dataset) -> LinearView:
        """Return the equation on `data`, which does not cover rows that lack the attribute."""
        return replace(super().view(data), fills_missing=False)

    def __str__(self) -> str:
        if not self.terms:
            return f"Predicting constant {full_precision(self.intercept)}"
        [(name, slope)], decimals = self.coefficients.items(), self.decimals
        constant = ("+ " if self.intercept > 0 else "- ") + format_number(
            abs(self.intercept), decimals
        )
        parts = [
            f"Linear regression on {name}",
            f"{format_number(slope, decimals)} * {name} {constant}",
            f"Predicting {format_number(self.when_missing, decimals)} if attribute value "
            f"is missing.",
        ]
        if self.additional_stats and not self.shows_significance:
            parts.append(regression_analysis(self, estimate_decimals=4, decimals=5))
        return self.with_table("\n\n".join(parts)).rstrip("\n") + "\n"


@register
class SimpleLinearRegression(TestOptions, Learner):
    """Linear regression on the single attribute that fits best."""

    weka_name = "weka.classifiers.functions.SimpleLinearRegression"
    targets = {"numeric"}
    drops_incomplete = "with formula"
    handles = {"missing", "weights"}

    additional_stats: bool = option(
        "-additional-stats",
        "Print standard errors, t statistics, R^2 and the F statistic.",
        default=False,
    )
    decimals: int | None = option(
        "",
        "The number of decimal places in the printed model. Default: 2.",
        default=None,
        minimum=0,
        maximum=340,
    )

    def require(self, data: Dataset) -> None:
        """Refuse `data` if it has a nominal predictor."""
        if nominal := [attribute.name for attribute in data.predictors if attribute.is_nominal]:
            remedy = (
                f"give --ignore {quote(nominal[0])}, or put it behind the filter NominalToBinary"
            )
            cause = f"SimpleLinearRegression takes only numeric attributes; {remedy}"
            raise DataError(cause, data.source, attribute=nominal[0])

    def fit(self, data: Dataset) -> LineModel:
        """Return the line on the attribute of `data` that leaves the least squared error."""
        y = data.y / binary_unit(data.y)  # The errors are only compared, so any unit will do.
        errors = np.array([_squared_error(data, index, y) for index in data.predictor_places])
        usable = np.isfinite(errors).any()
        chosen = [data.predictor_places[stable_argmin(errors, 1e-12)]] if usable else []
        missing = np.isnan(data.matrix(chosen)).any(axis=1) & (data.weights > 0)
        known = data.select([*chosen, data.class_index]).take(~missing)
        design = Design.of(summarise(known, Layout.of(known)))
        caveats = [SELECTED] if len(errors) > 1 else []
        fields = solution_fields(design, solve(design, Penalty()), caveats)
        fields["terms"] = tuple(term.changed(attribute=chosen[0]) for term in fields["terms"])
        rest = data.take(missing) if missing.any() else data
        mean = float(np.average(rest.y, weights=rest.weights))
        model = LineModel(
            **fields,
            dropped={},
            decimals=2 if self.decimals is None else self.decimals,
            when_missing=0.0 if self.as_weka and not missing.any() else mean,
            additional_stats=self.additional_stats,
        )
        fitted = data.take(~missing) if missing.any() else data
        return model.with_tests(self, fitted.map_blocks) if is_final_fit() else model


def _squared_error(data: Dataset, index: int, target: np.ndarray) -> float:
    """Return the residual sum of squares of `target` (rows,) on the column `index`.

    The rows that lack a value are predicted by their own mean.
    """
    column, has_weight = data.column(index), data.weights > 0
    known, missing = ~np.isnan(column) & has_weight, np.isnan(column) & has_weight
    if not known.any() or not np.ptp(column[known]):
        return np.inf
    x, y = (_centred(values[known], data.weights[known]) for values in (column, target))
    rest = _centred(target[missing], data.weights[missing]) if missing.any() else np.zeros(0)
    x = x / np.abs(x).max()
    return float(np.square(y - x * (x @ y) / (x @ x)).sum() + rest @ rest)


def _centred(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.asarray((values - np.average(values, weights=weights)) * np.sqrt(weights))
