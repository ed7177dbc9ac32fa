"""Ridge regression that chooses its own penalty."""

from dataclasses import replace
from functools import partial

from arfflin import SummaryFit, UsageError, option, register
from arfflin.learners.linear.models.tuned_model import PenalisedRegression, RegularisedModel
from arfflin.linear.left_out import leave_one_out
from arfflin.linear.solvers.spectrum import fit_ridge
from arfflin.linear.summaries.layout import Form
from arfflin.linear.summaries.summary import AnySummary


@register
class Ridge(PenalisedRegression):
    """Ridge regression: least squares with a self-tuned penalty on squared coefficients."""

    ridge: float | None = option(
        "-R",
        "The weight of the penalty that is added to the sum of squared errors. Default: tuned on "
        "the training rows.",
        default=None,
        minimum=0,
    )

    def validate(self) -> None:
        """Refuse a rule for tuning a ridge that is given."""
        super().validate()
        if self.one_standard_error and self.ridge is not None:
            raise UsageError("--one-standard-error tunes the penalty, and -R sets it; choose one")

    def summary_fit(self) -> SummaryFit:
        """Return the fit from a summary that may hold rows, sparse ones too if there is a ridge."""
        fit = replace(
            super().summary_fit(), forms=Form.NONE if self.ridge == 0 else Form.SPARSE | Form.LABELS
        )
        if self.ridge is None or self.standardize_indicators:
            return fit
        quick = partial(leave_one_out.ridge, penalty=self.ridge, standardise=self.standardize)
        return replace(fit, leave_one_out=quick)

    def fit_summary(self, summary: AnySummary) -> RegularisedModel:
        """Return the ridge regression of the rows that `summary` describes."""
        problem = self.problem(summary, is_tuned=self.ridge is None)
        choice = fit_ridge(problem, self.ridge)
        return self.model(summary, problem, choice, "Ridge Regression", "ridge")
