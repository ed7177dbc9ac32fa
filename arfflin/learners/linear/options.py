"""The options that several learners of equations declare alike."""

from typing import Any

from arfflin import Learner, UsageError, option
from arfflin.linear.statistics.errors import ErrorKind
from arfflin.linear.statistics.significance import DEFAULT_CONFIDENCE, AskedTests


def decimals_option() -> Any:
    """Declare Weka's -num-decimal-places."""
    text = "The number of decimal places in the printed model."
    return option("-num-decimal-places", text, default=4, minimum=0, maximum=340)


def confidence_option() -> Any:
    """Declare --confidence, for a learner that always prints its coefficient table."""
    text = "The confidence level of the coefficients' intervals."
    return option("", text, default=DEFAULT_CONFIDENCE, minimum=0.01, maximum=0.999999)


class TestOptions(Learner):
    """The options of a learner whose coefficients can be tested."""

    errors: ErrorKind | None = option(
        "",
        "The kind of standard errors. Default: cluster with --group, and newey-west with --time.",
        default=None,
    )
    robust: bool = option(
        "", "Short for --errors hc3, which is robust to heteroscedasticity.", default=False
    )
    anova: bool = option("", "Test each attribute and interaction (type II).", default=False)
    hypothesis: tuple[str, ...] = option(
        "",
        'Test equations of the coefficients jointly, as in "a = 2 * b, c = 0". Repeat the flag for '
        "more tests.",
        default=(),
        metavar="TEXT",
    )

    def validate(self) -> None:
        """Refuse two kinds of standard errors."""
        super().validate()
        if self.robust and self.errors not in (None, "hc3"):
            raise UsageError(f"--robust and --errors {self.errors} differ; leave one out")

    @property
    def error_kind(self) -> str | None:
        """The kind of standard errors that was asked for, if any."""
        return "hc3" if self.robust else self.errors

    @property
    def asked_tests(self) -> AskedTests | None:
        """The tests to print, or None if none of these options was given."""
        if not (self.error_kind or self.anova or self.hypothesis):
            return None
        return AskedTests(anova=self.anova, hypotheses=self.hypothesis)
