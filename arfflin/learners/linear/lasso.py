"""The lasso (Tibshirani, 1996) and the elastic net (Zou and Hastie, 2005), self-tuned."""

from arfflin import (
    Equation,  # noqa: F401  # It is the model in Lasso's files of format version 1.
    UsageError,
    format_shortest,
    option,
    register,
)
from arfflin.learners.linear.models.tuned_model import RegularisedModel, TunedRegression
from arfflin.linear.solvers.choice import problem_of
from arfflin.linear.solvers.lasso import fit_lasso
from arfflin.linear.summaries.summary import AnySummary


@register
class Lasso(TunedRegression):
    """Least squares with a self-tuned L1 penalty, which sets some coefficients to 0."""

    penalty: float | None = option(
        "-L",
        "The weight of the penalty that is added to half the mean squared error. Default: tuned on"
        " the training rows.",
        default=None,
        minimum=0,
    )
    alpha: float | None = option(
        "-A",
        "The penalty on unstandardised columns, like scikit-learn's alpha. It is the same as -L "
        "with --no-standardize.",
        default=None,
        minimum=0,
    )
    l1_ratio: float = option(
        "-M",
        "The L1 share of the penalty. A value below 1 gives an elastic net.",
        default=1.0,
        minimum=0.001,
        maximum=1,
    )

    def validate(self) -> None:
        """Refuse two penalties."""
        if self.penalty is not None and self.alpha is not None:
            raise UsageError("-L and -A both set the penalty; give one of them")

    def fit_summary(self, summary: AnySummary) -> RegularisedModel:
        """Return the lasso or elastic net of the rows that `summary` describes."""
        penalty = self.penalty if self.alpha is None else self.alpha
        problem = problem_of(summary, self.standardize and self.alpha is None, penalty is None)
        mix = format_shortest(self.l1_ratio)
        title = "Lasso" if self.l1_ratio == 1 else f"Elastic Net, with an L1 ratio of {mix}"
        choice = fit_lasso(problem, penalty, self.l1_ratio)
        return self.model(summary, problem, choice, title, "penalty")
