"""Linear discriminant analysis, after Fisher (1936)."""

from collections.abc import Iterator
from typing import Any

from arfflin import (
    DataError,
    Dataset,
    Floats,
    Model,
    TuningPath,
    format_number,
    option,
    register,
)
from arfflin.learners.linear.models.tuned_model import SelfTuning, decimals_for, setting_text
from arfflin.linear.designs.columns import Columns
from arfflin.linear.solvers.choice import problem_of
from arfflin.linear.solvers.discriminant import choose_shrinkage, fit_classes
from arfflin.linear.statistics.equation_text import largest_terms
from arfflin.linear.summaries.counts import are_counts
from arfflin.linear.summaries.summary import AnySummary
from arfflin.numerics.information import softmax

MAX_COUNTS = 2_000


class DiscriminantModel(Model):
    """One linear score for each class, which is its log probability but for a shared term.

    Attributes:
        labels: The class labels.
        columns: The columns that vary.
        slopes: The coefficients in the data's units, of shape (columns, classes).
        offsets: The scores at the columns' means, of shape (classes,). A class without rows has
            minus infinity.
        shrinkage: The share of the covariance that was replaced by a multiple of the identity.
        path: The shrinkages that were tried, if any.
    """

    labels: tuple[str, ...]
    columns: Columns
    slopes: Floats
    offsets: Floats
    shrinkage: float = 0.0
    path: TuningPath | None = None

    def predict(self, data: Dataset) -> Floats:
        """Return the probabilities for `data`, of shape (rows, classes)."""
        return softmax(self.columns.scores(data, self.slopes) + self.offsets)

    def _equations(self) -> Iterator[tuple[str, dict[str, float], float]]:
        """Yield each class's label, slopes by name, and intercept."""
        intercepts = (self.offsets - self.columns.means @ self.slopes).tolist()
        for label, slopes, intercept in zip(self.labels, self.slopes.T, intercepts, strict=True):
            yield label, dict(zip(self.columns.names, slopes.tolist(), strict=True)), intercept

    def details(self) -> dict[str, Any]:
        """Return each class's equation, the shrinkage and any error curve for JSON."""
        classes = {
            label: {"coefficients": slopes, "intercept": intercept}
            for label, slopes, intercept in self._equations()
        }
        tuning = {"tuning": self.path.as_dict()} if self.path else {}
        return {"classes": classes, "shrinkage": self.shrinkage, **tuning}

    def __str__(self) -> str:
        decimals = decimals_for(abs(self.slopes).max(axis=1), self.columns)
        lines = ["Linear discriminant analysis: the class with the largest score wins."]
        effects = abs(self.slopes).max(axis=1) * self.columns.deviations
        shown, cut = largest_terms(self.columns.names, effects, len(self.labels))
        for label, slopes, intercept in self._equations():
            values = [format_number(slopes[self.columns.names[i]], decimals, 12) for i in shown]
            terms = (f"{v} * {name} +" for v, name in zip(values, shown.values(), strict=True))
            lines += ["", f"{label}:", *terms, format_number(intercept, decimals, 12)]
        lines += ["", cut] if cut else []
        if self.shrinkage or self.path:
            lines += ["", setting_text("shrinkage", self.shrinkage, True, self.path)]
        return "\n".join(lines)


@register
class LDA(SelfTuning):
    """Linear discriminant analysis: normal classes that share one covariance matrix."""

    targets = {"nominal"}
    drops_incomplete = "with formula"

    shrinkage: float | None = option(
        "-S",
        "How far to shrink the covariance matrix toward a multiple of the identity, from 0 to 1. "
        "Default: 0, unless shrinkage is clearly better on the training rows.",
        default=None,
        minimum=0,
        maximum=1,
    )

    def require(self, data: Dataset) -> None:
        """Refuse many rows of many sparse counts, which it would fit slowly and badly."""
        if min(data.values.shape) > MAX_COUNTS and are_counts(data):
            cause = f"LDA takes at most {MAX_COUNTS:,} rows or columns of sparse counts"
            raise DataError(f"{cause}; use LinearRegressionClassifier or Logistic", data.source)

    def fit_summary(self, summary: AnySummary) -> DiscriminantModel:
        """Return the discriminants of the rows that `summary` describes."""
        problem = problem_of(summary, is_tuned=self.shrinkage is None, all_classes=True)
        fitted = fit_classes(problem.matrix, problem.classes, len(problem.scales))
        shrinkage, path = self.shrinkage, None
        if shrinkage is None:
            shrinkage, path = choose_shrinkage(problem, fitted)
        slopes, offsets = fitted.discriminants(shrinkage)
        return DiscriminantModel(
            labels=summary.layout.target.labels,
            columns=problem.columns,
            slopes=slopes / problem.scales[:, None],
            offsets=offsets,
            shrinkage=shrinkage,
            path=path,
        )
