"""The indicator-matrix classifier as courses teach it."""

from dataclasses import replace
from typing import Any

import numpy as np

from arfflin import Dataset, Floats, SummaryFit, format_statistic, register
from arfflin.learners.linear.least_squares import LeastSquaresModel, LeastSquaresOptions
from arfflin.learners.linear.models.indicator_model import (
    NOISE,
    IndicatorModel,
    clipped_and_normalised,
    left_out_probabilities,
)
from arfflin.learners.linear.models.linear_model import OVERFITS, LinearModel, ridge_fields
from arfflin.learners.linear.models.masking import masking_notes
from arfflin.linear.solvers.choice import pick_solver
from arfflin.linear.solvers.overfitting import better_ridges, might_switch
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.summaries.layout import Form
from arfflin.linear.summaries.summary import AnySummary


def _probabilities(values: Floats) -> Floats:
    """Return probabilities from fitted indicators, both of shape (rows, classes)."""
    probabilities = clipped_and_normalised(values)
    # The largest value wins before clipping, so where clipping made a tie, or left nothing,
    # the winner is lifted just enough to stay the first largest.
    winners = values.argmax(axis=1)
    probabilities[~probabilities.any(axis=1)] = 1 / values.shape[1]
    rows = np.flatnonzero(probabilities.argmax(axis=1) != winners)
    probabilities[rows, winners[rows]] = np.nextafter(probabilities[rows].max(axis=1), 1)
    return probabilities


class LinearClassifierModel(IndicatorModel):
    """A classifier that predicts the class with the largest fitted indicator.

    Attributes:
        labels: The class labels.
        regressions: For each label, the linear model of its indicator.
        dates: The names of the date attributes, on which a boundary prints as a date.
    """

    regressions: tuple[LinearModel, ...]
    dates: tuple[str, ...] = ()

    def predict(self, data: Dataset) -> Floats:
        """Return the clipped and normalised indicators, of shape (rows, classes)."""
        return _probabilities(self.fitted_indicators(data))

    def training_notes(self, data: Dataset, evaluation: Any) -> list[str]:
        """Return a note if a class is masked in the training rows `data`."""
        has_powers = any(term.power > 1 for term in self.regressions[0].terms)
        remedy = "discriminant analysis" if has_powers else "--degree 2 or discriminant analysis"
        return masking_notes(self, data, evaluation.confusion_matrix, remedy)

    def boundary(self) -> dict[str, float] | None:
        """Return the value at which the prediction changes, by the name of the term.

        It returns None unless there are two classes and one numeric term.
        """
        second = self.regressions[-1]
        if len(self.labels) != 2 or len(second.terms) != 1 or not second.slopes[0]:
            return None
        term, threshold = second.terms[0], (0.5 - second.intercept) / second.slopes[0]
        return {term.name: float(threshold)} if term.labels is None else None

    def details(self) -> dict[str, Any]:
        """Return each class's equation for JSON, and the boundary if there are two classes."""
        each = [regression.equation_details() for regression in self.regressions]
        classes = {"classes": dict(zip(self.labels, each, strict=True))}
        return each[1] | {"boundary": self.boundary()} | classes if len(each) == 2 else classes

    def __str__(self) -> str:
        if len(self.labels) == 2:
            coding = "{} is coded 0 and {} is coded 1.".format(*self.labels)
            parts = [coding, self.regressions[1].equation(), self._boundary_text()]
        else:
            parts = ["The class with the largest fitted value wins."]
            for label, regression in zip(self.labels, self.regressions, strict=True):
                indicator = f"[{regression.target} = {label}]"
                parts.append(regression.equation(indicator, len(self.labels)))
        if self.regressions[0].chosen_ridge is not None:
            parts.append(self.regressions[0].ridge_text())
        return "\n\n".join(["Linear Regression Classifier", *parts])

    def _format_value(self, value: float, name: str) -> str:
        if name not in self.dates or not abs(value) < 1e14:
            return format_statistic(value, 8)
        return str(np.datetime64(round(value / 1000), "s"))

    def _boundary_text(self) -> str:
        model, above, below = self.regressions[1], self.labels[1], self.labels[0]
        if not model.slopes.any():
            always = above if model.intercept > 0.5 + NOISE else below
            return f"Decision boundary: none; every row is {always}."
        terms = [
            f"{format_statistic(slope)} * {name}" for name, slope in model.coefficients.items()
        ]
        left = " + ".join([*terms, format_statistic(model.intercept)]).replace("+ -", "- ")
        if largest_terms(list(model.coefficients), model.slopes, copies=2)[1]:
            left = "the fitted value"
        lines = [f"Decision boundary: {left} = 0.5"]
        for name, threshold in (self.boundary() or {}).items():
            lines.append(f"that is, {name} = {self._format_value(threshold, name)}")
            above, below = (above, below) if model.slopes[0] > 0 else (below, above)
        return "\n".join([*lines, f"Above it the class is {above}, and below it {below}."])


@register
class LinearRegressionClassifier(LeastSquaresOptions):
    """Least squares on a 0/1 indicator of each class; the largest fitted value wins."""

    targets = {"nominal"}
    drops_incomplete = "with formula"

    @property
    def _may_switch(self) -> bool:
        """Whether a tuned ridge may take the place of least squares, which no flag has shaped."""
        is_plain = self.intercept and self.degree == 1 and not self.penalize_intercept
        return self._may_choose_ridge and is_plain

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary that keeps few rows, to test a ridge on."""
        fit = super().summary_fit()
        return replace(fit, forms=fit.forms | Form.TESTABLE) if self._may_switch else fit

    def leave_one_out(self, data: Dataset) -> Floats:
        """Return each row's probabilities from all the others, or NaN where it needs a refit."""
        if self._may_switch and might_switch(_by_class(self.summary_fit().summary_of(data))):
            return np.full((len(data), len(data.target.labels)), np.nan)
        return left_out_probabilities(super().leave_one_out, _probabilities, data)

    def fit_summary(self, summary: AnySummary) -> LinearClassifierModel:
        """Return the classifier of the rows that `summary` describes."""
        labels, summaries = summary.layout.target.labels, _by_class(summary)
        regressions = self._ridges(summaries) or self.regressions(summaries)
        if len(labels) == 2:
            dates = tuple(a.name for a in summary.layout.attributes if a.date_format)
            pair = regressions[0].complement(), regressions[0]
            return LinearClassifierModel(labels=labels, regressions=pair, dates=dates)
        return LinearClassifierModel(labels=labels, regressions=tuple(regressions))

    def _ridges(self, summaries: list[AnySummary]) -> list[LeastSquaresModel]:
        """Return tuned ridge regressions if least squares would overfit, or else none."""
        solver = pick_solver(summaries[0], may_choose_ridge=True, classifies=True)
        if not self._may_switch or solver.chooses_ridge or not (ridges := better_ridges(summaries)):
            return []
        each = ridge_fields(ridges, OVERFITS)
        return [LeastSquaresModel(**fields, decimals=self.decimals) for fields in each]


def _by_class(summary: AnySummary) -> list[AnySummary]:
    """Return a summary for each class whose indicator is fitted. Of two, that is the second."""
    count = len(summary.layout.target.labels)
    return [summary.for_label(label) for label in range(count == 2, count)]
