"""The least-squares estimator as courses teach it."""

from arfflin.common.errors import UsageError
from arfflin.common.options import option
from arfflin.data.dataset import Dataset
from arfflin.learners.linear_model import LinearModel, constants, reasons, solution_fields
from arfflin.linear.design import Design
from arfflin.linear.least_squares import Penalty, solve
from arfflin.linear.summary import Layout, Summary
from arfflin.plugin.learner import SummaryLearner
from arfflin.plugin.register import register

DEPENDENT = "it follows from the columns before it, so the data cannot tell them apart; -R keeps it"


class LeastSquaresModel(LinearModel):
    def __str__(self) -> str:
        return f"Least Squares Model\n\n{self.equation()}"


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
        design = Design.of(summary)
        solution = solve(design, Penalty(self.ridge, self.intercept, self.penalize_intercept))
        left_out = sorted(set(range(len(design.terms))) - set(solution.columns.tolist()))
        return LeastSquaresModel(
            **solution_fields(design, solution),
            dropped=reasons(design, left_out, DEPENDENT) | constants(design, left_out),
            decimals=self.decimals,
        )


@register
class LeastSquares(LeastSquaresOptions):
    """Ordinary least squares: nothing is selected away, and nothing is rescaled."""

    targets = {"numeric"}

    def fit_summary(self, summary: Summary) -> LeastSquaresModel:
        return self.regression(summary)
