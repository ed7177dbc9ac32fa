"""The least-squares estimator as courses teach it."""

import numpy as np

from arfflin.common.errors import UsageError
from arfflin.common.options import option
from arfflin.data.dataset import Dataset, Passes
from arfflin.learners.linear_model import (
    ROBUST_HELP,
    SHRUNK,
    LinearModel,
    constants,
    reasons,
    solution_fields,
)
from arfflin.linear import refinement
from arfflin.linear.design import Design
from arfflin.linear.least_squares import Penalty, solve
from arfflin.linear.summary import Layout, Summary
from arfflin.plugin.learner import SummaryLearner
from arfflin.plugin.register import register

DEPENDENT = "it follows from the columns before it, so the data cannot tell them apart; -R keeps it"


class LeastSquaresModel(LinearModel):
    @property
    def shows_significance(self) -> bool:
        return True

    def refined(self, passes: Passes) -> "LeastSquaresModel":
        parameters = np.r_[self.intercept, self.slopes]
        if not refinement.is_called_for(self.terms, parameters, self.inference):
            return self
        better, inference = refinement.refined(self.terms, parameters, self.inference, passes)
        return self.changed(intercept=float(better[0]), slopes=better[1:], inference=inference)

    def __str__(self) -> str:
        return self.with_table(f"Least Squares Model\n\n{self.equation()}")


class LeastSquaresOptions(SummaryLearner):
    """What the regression and the classifier built on it have in common."""

    ridge: float = option("-R", "The penalty on squared coefficients.", default=0.0, minimum=0)
    intercept: bool = option("", "Fit through the origin.", default=True)
    penalize_intercept: bool = option("", "Let the ridge shrink the intercept too.", default=False)
    degree: int = option(
        "", "Add powers of each numeric attribute up to this one.", default=1, minimum=1, maximum=50
    )
    decimals: int = option(
        "-num-decimal-places", "Decimals in the model's text.", default=4, minimum=0, maximum=340
    )

    def validate(self) -> None:
        if self.penalize_intercept and not self.intercept:
            raise UsageError("--no-intercept leaves no intercept for --penalize-intercept")

    def layout(self, data: Dataset) -> Layout:
        return Layout.of(data, self.degree)

    def regression(self, summary: Summary) -> LeastSquaresModel:
        design = Design.of(summary, has_intercept=self.intercept)
        solution = solve(design, Penalty(self.ridge, self.intercept, self.penalize_intercept))
        left_out = sorted(set(range(len(design.terms))) - set(solution.columns.tolist()))
        return LeastSquaresModel(
            **solution_fields(design, solution, [SHRUNK] if self.ridge else []),
            dropped=reasons(design, left_out, DEPENDENT) | constants(design, left_out),
            decimals=self.decimals,
        )


@register
class LeastSquares(LeastSquaresOptions):
    """Ordinary least squares: nothing is selected away, and nothing is rescaled."""

    targets = {"numeric"}

    robust: bool = option("", ROBUST_HELP, default=False)
    confidence: float = option(
        "",
        "The level of the coefficients' intervals.",
        default=0.95,
        minimum=0.01,
        maximum=0.999999,
    )

    def fit_summary(self, summary: Summary) -> LeastSquaresModel:
        return self.regression(summary).changed(confidence=self.confidence)

    def finish(self, model: LeastSquaresModel, passes: Passes) -> LeastSquaresModel:
        model = model if self.ridge else model.refined(passes)
        return model.with_robust_errors(passes) if self.robust else model
