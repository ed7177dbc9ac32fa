"""Ridge regression that chooses its own penalty."""

from dataclasses import replace
from functools import partial

from arfflin import SummaryFit, option, register
from arfflin.learners.linear.models.tuned_model import RegularisedModel, TunedRegression
from arfflin.linear.left_out import leave_one_out
from arfflin.linear.solvers.choice import problem_of
from arfflin.linear.solvers.spectrum import fit_ridge
from arfflin.linear.summaries.layout import Form
from arfflin.linear.summaries.summary import AnySummary


@register
class Ridge(TunedRegression):
    """Ridge regression: least squares with a self-tuned penalty on squared coefficients."""

    ridge: float | None = option(
        "-R",
        "The weight of the penalty that is added to the sum of squared errors. Default: tuned on "
        "the training rows.",
        default=None,
        minimum=0,
    )

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary that may hold rows, sparse ones too if there is a ridge."""
        fit = replace(
            super().summary_fit(), forms=Form.NONE if self.ridge == 0 else Form.SPARSE | Form.LABELS
        )
        if self.ridge is None:
            return fit
        quick = partial(leave_one_out.ridge, penalty=self.ridge, standardise=self.standardize)
        return replace(fit, leave_one_out=quick)

    def fit_summary(self, summary: AnySummary) -> RegularisedModel:
        """Return the ridge regression of the rows that `summary` describes."""
        problem = problem_of(summary, self.standardize, is_tuned=self.ridge is None)
        choice = fit_ridge(problem, self.ridge)
        return self.model(summary, problem, choice, "Ridge Regression", "ridge")
