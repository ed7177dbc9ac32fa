"""The model and the fitting that the regressions which tune themselves share."""

from typing import Any

import numpy as np

from arfflin import (
    Dataset,
    Floats,
    LinearView,
    Model,
    SummaryFit,
    SummaryLearner,
    TuningPath,
    UsageError,
    format_equation,
    format_shortest,
    option,
)
from arfflin.linear.designs.columns import Columns
from arfflin.linear.designs.problem import Problem
from arfflin.linear.designs.terms import NUMBER
from arfflin.linear.solvers.choice import problem_of
from arfflin.linear.solvers.tuning import Choice
from arfflin.linear.summaries.layout import Form
from arfflin.linear.summaries.summary import AnySummary

DECIMALS = 4
NOTABLE = 0.01
"""A term with this share of the largest effect is printed with three digits at least."""


class RegularisedModel(Model):
    """A linear regression with a penalty, or on components.

    Attributes:
        title: The name of the method.
        target: The name of the class.
        columns: The columns whose slope is not 0.
        slopes: Their coefficients in the data's units, of shape (columns,).
        centred_intercept: The prediction at the columns' means.
        parameter, value: The name and the value of the option that sets the model's complexity.
        is_standardised: Whether that value is for standardised columns.
        left_out: The names of the columns that vary but have the slope 0.
        path: The values that were tried, unless one was given.
        has_plain_indicators: Whether some columns were indicators that stayed 0 or 1.
    """

    title: str
    target: str
    columns: Columns
    slopes: Floats
    centred_intercept: float
    parameter: str
    value: float
    is_standardised: bool
    left_out: tuple[str, ...]
    path: TuningPath | None
    has_plain_indicators: bool = False

    @property
    def coefficients(self) -> dict[str, float]:
        """The slopes, by the names of their terms."""
        return dict(zip(self.columns.names, self.slopes.tolist(), strict=True))

    @property
    def intercept(self) -> float:
        """The prediction where every term is 0."""
        return self.centred_intercept - float(self.columns.means @ self.slopes)

    def predict(self, data: Dataset) -> Floats:
        """Return the fitted values for `data`, of shape (rows,)."""
        return self.columns.scores(data, self.slopes) + self.centred_intercept

    def view(self, data: Dataset) -> LinearView:
        """Return the equation and its path, together with the rows `data`."""
        terms = self.columns.terms(data)
        return LinearView(data, terms, self.slopes, self.intercept, path=self.path)

    def details(self) -> dict[str, Any]:
        """Return the equation, the option's value and any error curve for JSON."""
        return {
            "coefficients": self.coefficients,
            "intercept": self.intercept,
            "dropped": dict.fromkeys(self.left_out, "its coefficient is 0"),
            self.parameter: self.value,
            "standardized": self.is_standardised,
            "unscaled_indicators": self.has_plain_indicators,
            **({"tuning": self.path.as_dict()} if self.path else {}),
        }

    def __str__(self) -> str:
        decimals = decimals_for(self.slopes, self.columns)
        equation = format_equation(
            self.target, self.coefficients, self.intercept, decimals, self.columns.deviations
        )
        is_partly = self.is_standardised and self.has_plain_indicators
        name = self.parameter + " on standardised numbers and 0/1 indicators" * is_partly
        lines = [setting_text(name, self.value, self.is_standardised and not is_partly, self.path)]
        if self.left_out:
            total = len(self.slopes) + len(self.left_out)
            lines.append(f"Terms in the model: {len(self.slopes)} of {total}")
        return "\n\n".join([self.title, equation, "\n".join(lines)])


def decimals_for(slopes: Floats, columns: Columns) -> int:
    """Return enough decimals to show each of `slopes` (columns,) that has a notable effect."""
    effects = np.abs(slopes) * columns.deviations
    smallest = np.abs(slopes[effects > NOTABLE * effects.max(initial=0)]).min(initial=1)
    return max(DECIMALS, 2 - int(np.floor(np.log10(smallest))))


def setting_text(name: str, value: float, is_standardised: bool, path: TuningPath | None) -> str:
    """Return the line that gives an option's value, and says how any `path` chose it."""
    scale = " on standardised columns" if is_standardised else ""
    how = f", chosen by {path.method}" if path else ""
    how += " and the one-standard-error rule" if path and path.prefers_simple else ""
    return f"{name.capitalize()}{scale}{how}: {format_shortest(value)}"


class SelfTuning(SummaryLearner):
    """A learner whose summaries hold the rows while they are few, for its inner folds."""

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary that may hold rows, as their cells if they are sparse."""
        return SummaryFit(self.fit_summary, holds_rows=True, forms=Form.SPARSE | Form.LABELS)


class TunedRegression(SelfTuning):
    """The options and the model that `Ridge`, `Lasso`, `PCR` and `PLS` share."""

    targets = {"numeric"}
    drops_incomplete = "with formula"

    standardize: bool = option("", "Do not standardise the numeric attributes.", default=True)
    standardize_indicators: bool = option(
        "", "Standardise the 0/1 columns of labels too, as glmnet does.", default=False
    )

    def validate(self) -> None:
        """Refuse to standardise the indicators alone."""
        if self.standardize_indicators and not self.standardize:
            raise UsageError("--standardize-indicators and --no-standardize contradict; choose one")

    def problem(self, summary: AnySummary, is_tuned: bool) -> Problem:
        """Return the problem of `summary`, with its columns scaled as the options ask."""
        problem = problem_of(summary, self.standardize, is_tuned)
        return problem.with_scaled_indicators() if self.standardize_indicators else problem

    def model(
        self, summary: AnySummary, problem: Problem, choice: Choice, title: str, parameter: str
    ) -> RegularisedModel:
        """Return the model of `choice`, which sets the option `parameter`, in the data's units."""
        kept, names = np.flatnonzero(choice.slopes), problem.columns.names
        return RegularisedModel(
            title=title,
            target=summary.layout.target.title,
            columns=problem.columns.take(kept),
            slopes=choice.slopes[kept] * (problem.unit / problem.scales[kept]),
            centred_intercept=problem.response_mean,
            parameter=parameter,
            value=choice.value,
            is_standardised=problem.is_standardised,
            left_out=tuple(names[index] for index in np.flatnonzero(choice.slopes == 0).tolist()),
            path=choice.path,
            has_plain_indicators=not self.standardize_indicators
            and bool((problem.columns.labels != NUMBER).any()),
        )


class PenalisedRegression(TunedRegression):
    """The option that `Ridge` and `Lasso` share."""

    one_standard_error: bool = option(
        "",
        "Tune to the largest penalty whose error is within one standard error of the least, like "
        "glmnet's lambda.1se.",
        default=False,
    )

    def problem(self, summary: AnySummary, is_tuned: bool) -> Problem:
        """Return the problem of `summary`, with the rule by which its penalty is chosen."""
        problem = super().problem(summary, is_tuned)
        return problem.preferring_simple() if self.one_standard_error else problem
