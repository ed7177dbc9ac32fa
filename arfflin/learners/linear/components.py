"""Regression on a few combinations of the columns, whose number it chooses itself.

PCR follows Massy (1965), and PLS follows Wold, Ruhe, Wold and Dunn (1984).
"""

from arfflin import option, register
from arfflin.learners.linear.models.tuned_model import RegularisedModel, TunedRegression
from arfflin.linear.solvers.components import fit_pcr, fit_pls
from arfflin.linear.summaries.summary import AnySummary

MAX_PLS_COMPONENTS = 50
"""No more are tried unasked. By then the fit is close to least squares."""


class ComponentRegression(TunedRegression):
    """The option that `PCR` and `PLS` share."""

    components: int | None = option(
        "-N",
        "The number of components. Default: tuned on the training rows.",
        default=None,
        minimum=0,
    )


@register
class PCR(ComponentRegression):
    """Principal component regression, which tunes its number of components."""

    def fit_summary(self, summary: AnySummary) -> RegularisedModel:
        """Return the regression of the rows that `summary` describes."""
        if summary.rows > summary.layout.max_wide_rows:  # The axes are dense, however the rows are.
            summary.layout.require_factorable(summary.rows)
        problem = self.problem(summary, is_tuned=self.components is None)
        choice = fit_pcr(problem, self.components)
        return self.model(summary, problem, choice, "Principal Components Regression", "components")


@register
class PLS(ComponentRegression):
    """Partial least squares regression, which tunes its number of components."""

    def fit_summary(self, summary: AnySummary) -> RegularisedModel:
        """Return the regression of the rows that `summary` describes."""
        problem = self.problem(summary, is_tuned=self.components is None)
        choice = fit_pls(problem, self.components, MAX_PLS_COMPONENTS)
        return self.model(summary, problem, choice, "Partial Least Squares", "components")
