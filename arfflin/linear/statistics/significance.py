"""A model's coefficient table, with its overall statistics and the tests that were asked for."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from arfflin.common.records import Record
from arfflin.linear.statistics.estimates import Estimate, Estimates, JointTest
from arfflin.linear.statistics.inference import Inference

DEFAULT_CONFIDENCE = 0.95
NOT_ESTIMABLE = "some columns follow from others, so their coefficients cannot be told apart"
UNBOUNDED = "some rows can be separated perfectly, so some coefficients are unbounded"
ABSORBED = "some coefficients rest on the mean of a single group or time, whose error is unknown"
FEW_UNITS = "there are fewer groups or times than coefficients to test"
FIT_STATISTICS = "rows", "log_likelihood", "aic", "bic", "deviance"


class AskedTests(Record):
    """What a model's table is to have besides the coefficients.

    Attributes:
        anova: Whether to test each variable and interaction.
        hypotheses: Equations to test, such as "a = 2 * b, c = 0".
    """

    anova: bool = False
    hypotheses: tuple[str, ...] = ()


@dataclass(frozen=True)
class Significance:
    """A coefficient table, like R's `summary.lm`. An undefined statistic is NaN.

    It also has the statistics of `inference` as attributes, such as `r2`, `aic` and `caveats`.

    Attributes:
        estimates: The coefficients and their covariance.
        confidence: The level of the intervals.
        asked: The further tests to give.
    """

    estimates: Estimates
    confidence: float = DEFAULT_CONFIDENCE
    asked: AskedTests = AskedTests()  # noqa: RUF009

    @property
    def inference(self) -> Inference:
        """The covariance and the goodness of fit."""
        return self.estimates.inference

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "estimates" or hasattr(Significance, name):
            raise AttributeError(name)
        return getattr(self.inference, name)

    @cached_property
    def equations(self) -> list[dict[str, Estimate]]:
        """For each equation, the row of each slope by its name, and last that of any intercept."""
        rows, names = self.estimates.rows(self.confidence), self.estimates.names
        shown = names if self.inference.has_intercept else names[:-1]
        return [dict(zip(shown, rows[at:], strict=False)) for at in range(0, len(rows), len(names))]

    @cached_property
    def coefficients(self) -> dict[str, Estimate]:
        """The row of each slope of the first equation, by the name of its term."""
        return {term.name: self.equations[0][term.name] for term in self.estimates.terms}

    @property
    def intercept(self) -> Estimate | None:
        """The row of its intercept, or None if the model has none."""
        return [*self.equations[0].values()][-1] if self.inference.has_intercept else None

    @cached_property
    def overall(self) -> JointTest:
        """The test that every slope is 0."""
        return self.estimates.overall_test()

    @property
    def f(self) -> float:
        """The statistic of that test."""
        return self.overall.statistic

    @property
    def f_p(self) -> float:
        """Its p-value."""
        return self.overall.p

    @cached_property
    def anova(self) -> dict[str, JointTest]:
        """The test of each variable and interaction, if those were asked for."""
        return self.estimates.anova() if self.asked.anova else {}

    @cached_property
    def hypotheses(self) -> dict[str, JointTest]:
        """The test of each hypothesis that was asked for."""
        return {text: self.estimates.hypothesis(text) for text in self.asked.hypotheses}

    @property
    def robust(self) -> bool:
        """Whether the standard errors are a sandwich estimate: HC3, clustered or Newey-West."""
        return self.inference.robust_cov_factor is not None

    @property
    def exact(self) -> bool:
        """Whether the tests are exact under independent normal errors of equal variance."""
        inference = self.inference
        is_plain = inference.errors.kind == "classical" and inference.family is None
        return is_plain and not (inference.all_caveats or inference.withheld)

    @property
    def undefined_because(self) -> str:
        """The reason why some statistics are NaN, or ""."""
        inference, estimates = self.inference, self.estimates
        if inference.why_undefined:
            return inference.why_undefined
        if inference.absorbed is not None:
            return ABSORBED
        if np.isnan(estimates.standard_errors).any():
            return UNBOUNDED if inference.family else NOT_ESTIMABLE
        return FEW_UNITS if 0 < inference.errors.units <= inference.model_df else ""

    def as_dict(self) -> dict[str, Any]:
        """Return the table of one equation and `statistics`, under the keys of the JSON report."""
        slopes = {name: asdict(row) for name, row in self.coefficients.items()}
        intercept = asdict(self.intercept) if self.intercept else None
        return {"coefficients": slopes, "intercept": intercept} | self.statistics()

    def statistics(self) -> dict[str, Any]:
        """Return all but the coefficients, under the keys of the JSON report."""
        inference = self.inference
        found = {"confidence": self.confidence, "errors": inference.errors.kind}
        found |= {"robust": self.robust, "test_freedom": inference.test_df}
        found |= {"residual_freedom": inference.residual_df, "model_freedom": inference.model_df}
        own = ("residual_deviation", "r2", "adjusted_r2", "f", "f_p")
        own_names = ("null_deviance", "dispersion") if inference.family else own
        found |= {name: getattr(self, name) for name in (*own_names, *FIT_STATISTICS)}
        found |= {"overall": asdict(self.overall), "caveats": inference.all_caveats}
        found |= {"undefined_because": self.undefined_because, "exact": self.exact}
        if self.asked.anova:
            found["anova"] = {name: asdict(test) for name, test in self.anova.items()}
        if self.hypotheses:
            tests = self.hypotheses.items()
            found["hypotheses"] = [{"hypothesis": text} | asdict(test) for text, test in tests]
        return found
