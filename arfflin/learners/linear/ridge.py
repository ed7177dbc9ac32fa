"""Ridge regression that chooses its own penalty."""

from dataclasses import replace
from functools import partial

from arfflin import Summary, SummaryFit, option, register
from arfflin.learners.helpers.tuned_model import RegularisedModel, TunedRegression
from arfflin.linear import leave_one_out
from arfflin.linear.problem import Problem
from arfflin.linear.spectrum import fit_ridge


@register
class Ridge(TunedRegression):
    """Least squares with a penalty on squared coefficients, which it chooses itself."""

    ridge: float | None = option(
        "-R",
        "The penalty, beside the sum of squared errors. Default: chosen from the training rows.",
        default=None,
        minimum=0,
    )

    def fit_summary(self, summary: Summary) -> RegularisedModel:
        """Return the ridge regression of the rows that `summary` describes."""
        problem = Problem.of(summary, self.standardize)
        choice = fit_ridge(problem, self.ridge)
        return self.model(summary, problem, choice, "Ridge Regression", "ridge")

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary, with a quick leave-one-out if the penalty is fixed."""
        if self.ridge is None:
            return super().summary_fit()
        quick = partial(leave_one_out.ridge, penalty=self.ridge, standardise=self.standardize)
        return replace(super().summary_fit(), leave_one_out=quick)
