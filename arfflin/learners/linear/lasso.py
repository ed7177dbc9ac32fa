"""The lasso (Tibshirani, 1996) and the elastic net (Zou and Hastie, 2005), self-tuned."""

from arfflin import (
    Equation,  # noqa: F401  # It is the model in Lasso's files of format version 1.
    UsageError,
    format_shortest,
    option,
    register,
)
from arfflin.learners.linear.models.tuned_model import PenalisedRegression, RegularisedModel
from arfflin.linear.solvers.choice import problem_of
from arfflin.linear.solvers.lasso import fit_lasso
from arfflin.linear.summaries.summary import AnySummary


@register
class Lasso(PenalisedRegression):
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
        """Refuse two ways to set the penalty, or the scale of the columns."""
        super().validate()
        if self.penalty is not None and self.alpha is not None:
            raise UsageError("-L and -A both set the penalty; give one of them")
        if self.one_standard_error and (self.penalty, self.alpha) != (None, None):
            flag = "-A" if self.penalty is None else "-L"
            raise UsageError(
                f"--one-standard-error tunes the penalty, and {flag} sets it; choose one"
            )
        if self.standardize_indicators and self.alpha is not None:
            raise UsageError("-A standardises nothing; give -L with --standardize-indicators")

    def fit_summary(self, summary: AnySummary) -> RegularisedModel:
        """Return the lasso or elastic net of the rows that `summary` describes."""
        if self.alpha is None:
            penalty, problem = self.penalty, self.problem(summary, is_tuned=self.penalty is None)
        else:
            penalty, problem = self.alpha, problem_of(summary, standardise=False, is_tuned=False)
        mix = format_shortest(self.l1_ratio)
        title = "Lasso" if self.l1_ratio == 1 else f"Elastic Net, with an L1 ratio of {mix}"
        choice = fit_lasso(problem, penalty, self.l1_ratio)
        return self.model(summary, problem, choice, title, "penalty")
