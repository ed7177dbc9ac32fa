"""Generalised linear models of counts and of positive amounts."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from arfflin import (
    OFFSET,
    DataError,
    Dataset,
    Floats,
    Indicators,
    Learner,
    LinearView,
    Model,
    Term,
    format_equation,
    is_final_fit,
    option,
    quote,
    register,
)
from arfflin.learners.linear.models.coding import Coding
from arfflin.learners.linear.models.likelihood_tests import Optimum
from arfflin.learners.linear.models.linear_model import CONSTANT, DEPENDENT, per_day
from arfflin.learners.linear.models.short_notes import dropped_notes
from arfflin.learners.linear.models.standard_design import (
    column_counts,
    has_many_labels,
    select_columns,
    standard_design,
    varying_columns,
)
from arfflin.learners.linear.options import TestOptions, confidence_option, decimals_option
from arfflin.linear.designs.terms import linear_values
from arfflin.linear.solvers.log_linear import LogLinear
from arfflin.linear.statistics.estimates import Estimates
from arfflin.linear.statistics.families import LOG_LINKS
from arfflin.linear.statistics.significance import AskedTests, Significance
from arfflin.linear.statistics.significance_text import significance_text

MAX_COLUMNS = 5_000


class GLMModel(Model):
    """A linear equation for the logarithm of the class's mean.

    Attributes:
        target, family: The name of the class, and that of its distribution.
        kept: The indices of the predictors that vary, of any offset, and of the class. The terms
            refer to these columns.
        terms, slopes: The columns of the design matrix, and their coefficients of shape (terms,).
        intercept: The constant term.
        offset: The column that is added as it stands, if there is one.
        dropped: By name, why each column that is not in the model was left out.
        decimals: The number of decimals in the equation.
        confidence, asked: The level of the coefficients' intervals, and the further tests.
        estimates: The coefficients with their covariance, unless the model only scores a fold.
    """

    target: str
    family: str
    kept: tuple[int, ...]
    terms: tuple[Term, ...]
    slopes: Floats
    intercept: float
    offset: Term | None
    dropped: dict[str, str]
    decimals: int
    confidence: float
    asked: AskedTests
    estimates: Estimates | None

    @property
    def coefficients(self) -> dict[str, float]:
        """The slopes, by the names of their terms."""
        return dict(zip((term.name for term in self.terms), self.slopes.tolist(), strict=True))

    def predict(self, data: Dataset) -> Floats:
        """Return the mean of the class in each row of `data`, of shape (rows,)."""
        data = select_columns(data, self.kept)
        eta = linear_values(self.terms, self.slopes, data) + self.intercept
        return LOG_LINKS[self.family].mean(eta + self.offset.values(data) if self.offset else eta)

    def view(self, data: Dataset) -> LinearView | None:
        """Return the equation together with the prepared rows `data`."""
        if self.estimates is None:
            return None
        view = LinearView.of(self.estimates, select_columns(data, self.kept), self.confidence)
        return replace(view, offset=self.offset)

    def significance(self, confidence: float | None = None) -> Significance | None:
        """Return the coefficient table and the tests, with intervals at level `confidence`."""
        if self.estimates is None:
            return None
        estimates = self.estimates.after(self.training_history)
        return Significance(estimates, confidence or self.confidence, self.asked)

    def notes(self) -> list[str]:
        """Return one note for each reason why columns were dropped."""
        return dropped_notes(self.dropped, self.coefficients)

    def details(self) -> dict[str, Any]:
        """Return the equation and the coefficient table for JSON."""
        found: dict[str, Any] = {"family": self.family, "coefficients": self.coefficients}
        found |= {"intercept": self.intercept, "dropped": self.dropped}
        return found | ({"inference": tests.as_dict()} if (tests := self.significance()) else {})

    def __str__(self) -> str:
        left = f"log(mean of {self.target})" + (f" - {OFFSET}" if self.offset else "")
        products = self.estimates.inference.products if self.estimates else {}
        slopes, deviations = per_day(self.terms, self.slopes, products)
        parts = [
            f"Generalised Linear Model ({self.family}, log link)",
            format_equation(left, slopes, self.intercept, self.decimals, deviations),
        ]
        return "\n\n".join([*parts, *map(significance_text, filter(None, [self.significance()]))])


@register
class GLM(TestOptions, Learner):
    """A generalised linear model with a log link, for counts or for positive amounts."""

    targets = {"numeric"}
    handles = {"nominal", "weights", "offset"}
    drops_incomplete = "always"

    family: Literal["poisson", "gamma"] = option(
        "",
        "The distribution of the class: poisson for counts and rates, whose errors are by default "
        "hc3 so as to allow for overdispersion, or gamma for positive amounts.",
        default="poisson",
    )
    confidence: float = confidence_option()
    decimals: int = decimals_option()

    def require(self, data: Dataset) -> None:
        """Refuse a class that the family cannot have, and too many columns for a Hessian."""
        is_wrong = data.y <= 0 if self.family == "gamma" else data.y < 0
        if is_wrong.any():
            row, name = int(is_wrong.argmax()), data.target.name
            number = 1 + (row if data.origin.rows is None else data.origin.rows[row])
            other = "LeastSquares" if (data.y < 0).any() else "--family poisson, which allows 0"
            cause = (
                f"data row {number} is {data.y[row]:g}, which the {self.family} family cannot be"
            )
            raise DataError(f"{cause}; use {other}", data.source, attribute=name)
        if (counts := column_counts(data)).sum() > MAX_COLUMNS:
            widest = quote(data.predictors[int(counts.argmax())].name)
            remedy = f"give --ignore {widest}" if counts.max() > 1 else "leave attributes out"
            cause = f"GLM would have {counts.sum():,} columns, and the limit is {MAX_COLUMNS:,}"
            raise DataError(f"{cause}; {remedy}", data.source)

    def fit(self, data: Dataset) -> GLMModel:
        """Return the model that maximises the likelihood of `data`."""
        offsets = [data.index(OFFSET)] if OFFSET in data.names else []
        places, varies = sorted({*data.predictor_places} - {*offsets}), varying_columns(data)
        useful = [index for index in places if varies[index]]
        predictors = select_columns(data, [*useful, data.class_index])
        indicators = Indicators(names=tuple(a.name for a in predictors.predictors if a.is_nominal))
        expanded = predictors if has_many_labels(predictors) else indicators.apply(predictors)
        design, centre, scale = standard_design(expanded, keeps_sparse=data.is_sparse)
        coding = Coding.of(predictors, design, centre, scale).without_dependent(
            design, data.weights
        )
        known = data.column(OFFSET) if offsets else np.zeros(len(data))
        whole = LogLinear(LOG_LINKS[self.family], design, data.y, data.weights, known)
        best = whole.on_columns(coding.in_design).solve()

        kept, slopes = (*useful, *offsets, data.class_index), best[1:] / scale[coding.kept]
        offset = Term(name=OFFSET, attribute=len(useful), mean=0, deviation=0) if offsets else None
        estimates = None
        if is_final_fit():
            rows = select_columns(data, kept)
            estimates = _optimum(whole, best, rows, coding, offset).estimates(self)
        constant = [data.names[index] for index in places if not varies[index]]
        return GLMModel(
            target=data.target.title,
            family=self.family,
            kept=kept,
            terms=tuple(coding.columns.take(coding.kept)),
            slopes=slopes,
            intercept=float(best[0] - slopes @ centre[coding.kept]),
            offset=offset,
            dropped=dict.fromkeys(constant, CONSTANT)
            | dict.fromkeys(coding.names_of(coding.is_dependent), DEPENDENT),
            decimals=self.decimals,
            confidence=self.confidence,
            asked=self.asked_tests or AskedTests(),
            estimates=estimates,
        )


def _optimum(
    whole: LogLinear, best: Floats, data: Dataset, coding: Coding, offset: Term | None
) -> Optimum:
    """Return what the tests need of `best`, which is the solution on the terms of `coding`."""

    def refit(columns: Any) -> float:
        return (smaller := whole.on_columns(columns)).deviance(smaller.solve())

    problem = whole.on_columns(coding.in_design)
    return Optimum(
        family=whole.family,
        data=data,
        coding=coding,
        columns=coding.in_design,
        coefficients=best[None],
        information=problem.information(best),
        penalty=0.0,
        deviance=problem.deviance(best),
        refit=refit,
        offset=offset,
    )
